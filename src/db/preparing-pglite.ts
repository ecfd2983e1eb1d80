import { PGlite, parse, protocol, type QueryOptions, type Results } from "@electric-sql/pglite";
import { hotStatements } from "./prepared";

const { serialize } = protocol;

type Replies = Awaited<ReturnType<PGlite["execProtocolStream"]>>;

interface Statement {
  name: string;
  paramTypes: number[];
  /** What Postgres said of its columns. Asking again at each run took longer than reading the rows. */
  columns: Replies;
}

/** PGlite parses and plans every query anew, in six exchanges. This keeps hot statements, and runs them in one. */
export class PreparingPGlite extends PGlite {
  private readonly statements = new Map<string, Statement>();

  override async query<Row>(text: string, params: unknown[] = [], options?: QueryOptions): Promise<Results<Row>> {
    if (!hotStatements.has(text)) return super.query(text, params, options);
    await this._checkReady();
    // The same two locks as any query, so that it never lands inside another caller's transaction.
    return this._runExclusiveTransaction(() => this.runExclusive(() => this.runHot<Row>(text, params, options)));
  }

  private exchange(...messages: Uint8Array[]): Promise<Replies> {
    return this.execProtocolStream(Buffer.concat([...messages, serialize.sync()]));
  }

  private async prepare(text: string): Promise<Statement> {
    const name = `hot_${this.statements.size}`;
    const described = await this.exchange(serialize.parse({ name, text }), serialize.describe({ type: "S", name }));
    const columns = described.filter((reply) => reply.name === "rowDescription");
    const statement = { name, paramTypes: parse.parseDescribeStatementResults(described), columns };
    this.statements.set(text, statement);
    return statement;
  }

  /** For a caller that has the connection to itself, as `runHot` is. */
  protected runPlain(text: string): Promise<unknown> {
    return this.execProtocolStream(serialize.query(text));
  }

  protected async runHot<Row>(text: string, params: unknown[], options?: QueryOptions): Promise<Results<Row>> {
    const { name, paramTypes, columns } = this.statements.get(text) ?? (await this.prepare(text));
    const values = paramTypes.map((type, position) => {
      const value = params[position] ?? null;
      return value === null ? null : (this.serializers[type] ?? String)(value);
    });
    const bind = serialize.bind({ statement: name, values });
    const replies = await this.exchange(bind, serialize.execute({}));
    return parse.parseResults([...columns, ...replies], this.parsers, options)[0] as Results<Row>;
  }
}
