import { and, eq, getTableColumns, type SQL } from "drizzle-orm";
import type { PgColumn, PgTable } from "drizzle-orm/pg-core";
import { MINUTE_MS } from "@/contract/time";
import { newId } from "@/db/columns";
import type { Queryable } from "@/db/database";
import type { Services } from "./context";

/** A live process renews its lease, so this is how long a dead one's work waits. */
const LEASE_MS = MINUTE_MS;
const RENEWAL_MS = LEASE_MS / 4;

type Update<Table extends PgTable> = Partial<Table["$inferInsert"]>;
type Field<Table extends PgTable> = keyof Table["$inferSelect"] & string;

/** A table whose rows are work that one process does at a time. */
export interface LeasedTable<Table extends PgTable> {
  table: Table;
  key: PgColumn;
  /** Names the lease that holds the row. */
  holder: Field<Table>;
  /**
   * The columns that say when the row is next due. A lease sets them to its own end, so if its process dies, the work
   * falls due again.
   */
  expiries: Field<Table>[];
}

export function leaseEnd(from: Date): Date {
  return new Date(from.getTime() + LEASE_MS);
}

/** The right to work on one row. It is lost when another process takes the row, or anything clears its holder. */
export class Lease<Table extends PgTable> {
  private readonly id = newId();

  constructor(
    private readonly leased: LeasedTable<Table>,
    readonly key: string,
  ) {}

  /** The columns of a row that this lease holds from `at`. */
  columns(at: Date): Update<Table> {
    const { holder, expiries } = this.leased;
    return Object.fromEntries([[holder, this.id], ...expiries.map((field) => [field, leaseEnd(at)])]);
  }

  /** Takes the row and returns it, if it is due. Of processes that ask at once, one gets it. */
  async take(db: Queryable, at: Date, isDue: SQL | undefined): Promise<Table["$inferSelect"] | undefined> {
    const [row] = await db
      .update(this.leased.table as PgTable)
      .set(this.columns(at))
      .where(and(eq(this.leased.key, this.key), isDue))
      .returning();
    return row;
  }

  /** The row, while this lease holds it. */
  get row(): SQL | undefined {
    const { table, key, holder } = this.leased;
    return and(eq(key, this.key), eq(getTableColumns(table)[holder] as PgColumn, this.id));
  }

  /** False, with nothing written, if the lease was lost. */
  async update(db: Queryable, update: Update<Table>): Promise<boolean> {
    const { table, key } = this.leased;
    const written = await db
      .update(table as PgTable)
      .set(update)
      .where(this.row)
      .returning({ key });
    return written.length > 0;
  }

  release(db: Queryable, update: Update<Table>): Promise<boolean> {
    return this.update(db, { ...update, [this.leased.holder]: null });
  }

  /** Renews the lease for as long as `work` takes. */
  async keepWhile<T>({ db, now }: Services, work: () => Promise<T>, onLost?: () => void): Promise<T> {
    const renew = async (): Promise<void> => {
      if (!(await this.update(db, this.columns(now())))) onLost?.();
    };
    // If the database is away, the next renewal may get through.
    const renewal = setInterval(() => renew().catch(() => {}), RENEWAL_MS).unref();
    try {
      return await work();
    } finally {
      clearInterval(renewal);
    }
  }
}
