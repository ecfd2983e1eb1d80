import { PGlite, parse, protocol, type QueryOptions, type Results, type Transaction } from "@electric-sql/pglite";
import { hasManyKeys, hotStatements, recentStatements } from "./prepared";

const { serialize } = protocol;

type Replies = Awaited<ReturnType<PGlite["execProtocolStream"]>>;

interface Statement {
  name: string;
  paramTypes: number[];
  /** What Postgres said of its columns. Asking again at each run took longer than reading the rows. */
  columns: Replies;
}

/** PGlite runs every query in six exchanges. This runs one that it has seen in a single exchange, and keeps the plans of hot ones. */
export class PreparingPGlite extends PGlite {
  private readonly statements = new Map<string, Statement>();
  private readonly paramTypes = recentStatements<number[]>();

  override async query<Row>(text: string, params: unknown[] = [], options?: QueryOptions): Promise<Results<Row>> {
    await this._checkReady();
    // The same two locks as PGlite's own query, so that it never lands inside another caller's transaction.
    return this._runExclusiveTransaction(() => this.runExclusive(() => this.run<Row>(text, params, options)));
  }

  override transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return super.transaction((tx) => {
      const queryIfOpen = tx.query;
      tx.query = (text, params = [], options) =>
        tx.closed ? queryIfOpen(text) : this.runExclusive(() => this.run(text, params, options));
      return work(tx);
    });
  }

  private exchange(...messages: Uint8Array[]): Promise<Replies> {
    return this.execProtocolStream(Buffer.concat([...messages, serialize.sync()]));
  }

  private async describe(name: string, text: string): Promise<Statement> {
    const described = await this.exchange(serialize.parse({ name, text }), serialize.describe({ type: "S", name }));
    const columns = described.filter((reply) => reply.name === "rowDescription");
    return { name, paramTypes: parse.parseDescribeStatementResults(described), columns };
  }

  private bind(statement: string, paramTypes: number[], params: unknown[]): Uint8Array {
    const values = paramTypes.map((type, position) => {
      const value = params[position] ?? null;
      return value === null ? null : (this.serializers[type] ?? String)(value);
    });
    return serialize.bind({ statement, values });
  }

  private async runHot(text: string, params: unknown[]): Promise<Replies> {
    const statement = this.statements.get(text) ?? (await this.describe(`hot_${this.statements.size}`, text));
    this.statements.set(text, statement);
    const { name, paramTypes, columns } = statement;
    return columns.concat(await this.exchange(this.bind(name, paramTypes, params), serialize.execute({})));
  }

  private async runOnce(text: string, params: unknown[]): Promise<Replies> {
    const paramTypes =
      params.length === 0 ? [] : (this.paramTypes.get(text) ?? (await this.describe("", text)).paramTypes);
    this.paramTypes.set(text, paramTypes);
    const bind = this.bind("", paramTypes, params);
    return this.exchange(serialize.parse({ text }), bind, serialize.describe({ type: "P" }), serialize.execute({}));
  }

  /** For a caller that has the connection to itself, as `run` is. */
  protected runPlain(text: string): Promise<unknown> {
    return this.execProtocolStream(serialize.query(text));
  }

  protected async run<Row>(text: string, params: unknown[], options?: QueryOptions): Promise<Results<Row>> {
    const isHot = hotStatements.has(text) && !hasManyKeys(params);
    const replies = await (isHot ? this.runHot(text, params) : this.runOnce(text, params));
    return parse.parseResults(replies, this.parsers, options)[0] as Results<Row>;
  }
}
