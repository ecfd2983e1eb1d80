import { setImmediate as nextTurn } from "node:timers/promises";
import type { QueryOptions, Results, Transaction } from "@electric-sql/pglite";
import { hotStatements } from "./prepared";
import { PreparingPGlite } from "./preparing-pglite";

/** Statements run on the thread that serves requests, which gets a turn this often. */
const BUSY_MS = 10;
/**
 * Node.js accepts one new connection in each turn of its event loop. So a transaction that has run this long gives it many
 * turns at a time. A server that is only busy gives one, since each turn also starts one more waiting request.
 */
const MANY_TURNS = { afterMs: 100, turns: 32 };
/** A shorter transaction is waited for. */
const LONG_MS = 20;

/**
 * The embedded database has one connection, so a merge that takes seconds would hold up every recall. Here a read of
 * another dataset runs between the merge's statements, inside its transaction. All that it could see uncommitted belongs
 * to the datasets under change, so a read that turns out to concern one of those is thrown away, and waits its turn.
 */
export class SharingPGlite extends PreparingPGlite {
  /** The ids and names of the only datasets that the open transaction changes, once it has proved long. */
  private changing: Set<unknown> | null = null;
  private openedAt = Infinity;
  private timer: NodeJS.Timeout | undefined;
  private readonly waiting = new Set<() => void>();
  /** When statements began to run with no turn of the event loop between them. */
  private busySince: number | null = null;
  private resting: Promise<void> | null = null;

  /** Says that the open transaction changes no other datasets than these, given by both id and name. */
  confine(datasets: string[]): void {
    this.timer = setTimeout(() => {
      this.changing = new Set(datasets);
      for (const tryBetween of this.waiting) tryBetween();
    }, LONG_MS);
  }

  override transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
    return super.transaction((tx) => {
      this.openedAt = performance.now();
      return work(tx).finally(() => {
        clearTimeout(this.timer);
        this.changing = null;
        this.openedAt = Infinity;
      });
    });
  }

  override async _runExclusiveQuery<T>(statement: () => Promise<T>): Promise<T> {
    if (this.busySince !== null && performance.now() - this.busySince > BUSY_MS) this.resting ??= this.rest();
    await this.resting;
    if (this.busySince === null) {
      this.busySince = performance.now();
      setImmediate(() => (this.busySince = null));
    }
    return super._runExclusiveQuery(statement);
  }

  override async query<Row>(text: string, params: unknown[] = [], options?: QueryOptions): Promise<Results<Row>> {
    if (!hotStatements.get(text)?.readsOneDataset) return super.query(text, params, options);
    await this._checkReady();
    const read = (): Promise<Results<Row>> => this.run<Row>(text, params, options);
    return new Promise((resolve, reject) => {
      const tryBetween = (): void => {
        this.runExclusive(() => this.readBetween(params, read)).then(
          (found) => found && this.waiting.delete(tryBetween) && resolve(found),
          // It fails again in its turn, unless the fault was the transaction's.
          () => {},
        );
      };
      this.waiting.add(tryBetween);
      if (this.changing) tryBetween();
      this._runExclusiveTransaction(async () => {
        if (this.waiting.delete(tryBetween)) resolve(await this.runExclusive(read));
      }).catch(reject);
    });
  }

  private async rest(): Promise<void> {
    const turns = performance.now() - this.openedAt > MANY_TURNS.afterMs ? MANY_TURNS.turns : 1;
    for (let turn = 0; turn < turns; turn++) await nextTurn();
    this.resting = null;
  }

  private async readBetween<Row>(params: unknown[], read: () => Promise<Results<Row>>): Promise<Results<Row> | null> {
    const { changing } = this;
    const isChanging = (values: object): boolean => Object.values(values).some((value) => changing?.has(value));
    if (!changing || isChanging(params)) return null;
    // An error in the read would otherwise undo the transaction around it.
    await this.runPlain("savepoint read_between");
    try {
      const found = await read();
      // With no row, what was asked for may just have been deleted.
      return found.rows.length === 0 || (found.rows as object[]).some(isChanging) ? null : found;
    } finally {
      await this.runPlain("rollback to read_between; release read_between");
    }
  }
}
