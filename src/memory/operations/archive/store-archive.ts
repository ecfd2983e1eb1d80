import { randomInt } from "node:crypto";
import { and, eq, getTableColumns, inArray, isNotNull, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { ArchiveHeader } from "@/contract/archive";
import { insertMany, isAnyOf } from "@/db/many";
import { datasets } from "@/db/schema/datasets";
import { episodes } from "@/db/schema/episodes";
import type { Change } from "@/memory/core/change-dataset";
import { wakeNextEpisode } from "@/memory/episodes/queue";
import { scrubTombstones } from "@/memory/erasure/erase-facts";
import { recomputeTimeline } from "@/memory/facts/timeline/recompute-timeline";
import { maskRestoredSecrets } from "../secrets/mask-stored-secrets";
import { type Batch, readArchive, refusal } from "./read-archive";
import type { Row } from "./section-columns";
import { type Section, sections } from "./sections";

export type Rename = (id: string) => string;

const RANDOM_DIGITS = 10;

/**
 * Gives new ids by XORing the random end of each with one mask. Ids keep their order in time, which breaks ties, and a
 * link can be renamed without a lookup table.
 */
export function freshNames(): Rename {
  const mask = BigInt(randomInt(1, 16 ** RANDOM_DIGITS));
  return (id) => {
    const end = BigInt(`0x${id.slice(-RANDOM_DIGITS)}`) ^ mask;
    return id.slice(0, -RANDOM_DIGITS) + end.toString(16).padStart(RANDOM_DIGITS, "0");
  };
}

function linkedIds(rows: Row[], column: string): Set<string> {
  return new Set(rows.flatMap((row) => (row[column] === null ? [] : [row[column] as string])));
}

/** A foreign key would accept any dataset's row, so each link is looked for among this dataset's own. */
async function checkLinks({ tx, datasetId }: Change, kind: string, ids: Set<string>, line: number): Promise<void> {
  if (ids.size === 0) return;
  const { table, of } = sections.find((section) => section.kind === kind) as Section;
  const found = await tx.$count(table, and(isAnyOf(getTableColumns(table).id as PgColumn, ids), of(datasetId)));
  if (found < ids.size) throw refusal(`A row at or after line ${line} names a ${kind} that the archive does not hold.`);
}

/** Returns the checks of links to rows of the same kind, which may come later. */
async function storeBatch(change: Change, batch: Batch, rename: Rename): Promise<(() => Promise<void>)[]> {
  const { section, rows, line } = batch;
  const links = Object.entries(section.links ?? {});
  const idColumns = ["id", ...links.map(([column]) => column)];
  for (const row of rows) {
    for (const column of idColumns) if (typeof row[column] === "string") row[column] = rename(row[column]);
    Object.assign(row, { datasetId: change.datasetId, version: change.version });
  }
  const later: (() => Promise<void>)[] = [];
  for (const [column, kind] of links) {
    const ids = linkedIds(rows, column);
    if (kind === section.kind) later.push(() => checkLinks(change, kind, ids, line));
    else await checkLinks(change, kind, ids, line);
  }
  await insertMany(change.tx, section.table, rows);
  return later;
}

/**
 * An archive holds no half-finished extraction, so unfinished episodes are queued again, and the judge's go back a
 * step.
 */
async function restartSteps(change: Change): Promise<void> {
  const ofDataset = eq(episodes.datasetId, change.datasetId);
  await change.tx
    .update(episodes)
    .set({ step: "extract" })
    .where(and(ofDataset, eq(episodes.step, "judge")));
  await change.tx
    .update(episodes)
    .set({ status: "pending", dueAt: change.at })
    .where(and(ofDataset, isNotNull(episodes.step), inArray(episodes.status, ["pending", "processing"])));
  await wakeNextEpisode(change);
}

/** Stores an archive's rows in the changed dataset, or throws. Returns how many there were of each kind. */
export async function storeArchive(
  first: Change,
  { header, text, rename }: { header: ArchiveHeader; text: AsyncIterable<string>; rename: Rename },
): Promise<Record<string, number>> {
  // Nothing that happens next may be recorded before what the archive holds, whatever this server's clock says.
  const at = new Date(Math.max(first.at.getTime(), Date.parse(header.exportedAt)));
  let change = { ...first, at };
  const counts: Record<string, number> = {};
  const later: (() => Promise<void>)[] = [];
  let lacksUntilOffsets = false;
  for await (const batch of readArchive(text)) {
    // Recall reads each version in one piece, so every batch has its own.
    change = { ...change, version: change.version + 1 };
    later.push(...(await storeBatch(change, batch, rename)));
    if (batch.section.kind === "fact") {
      const factIds = batch.rows.flatMap(({ id, deletedAt }) => (deletedAt ? [] : [id as string]));
      change.emit({ type: "facts.changed", factIds });
    }
    if (batch.section.kind === "span") lacksUntilOffsets ||= batch.rows.some((row) => row.untilOffset === undefined);
    counts[batch.section.kind] = (counts[batch.section.kind] ?? 0) + batch.rows.length;
  }
  for (const check of later) await check();
  // The migration that added the column fills it in the same way.
  if (lacksUntilOffsets) await change.tx.execute(sql`select fill_until_offsets(${change.datasetId}::uuid)`);

  const { version } = change;
  const staleTimeline = header.version === 1 && Boolean(counts.fact);
  await change.tx
    .update(datasets)
    .set({ version, changedAt: at, timelineConfidence: header.timelineConfidence, staleTimeline })
    .where(eq(datasets.id, change.datasetId));
  // This project may ask for another confidence than the archive's did.
  if (counts.fact) await recomputeTimeline(change, []);
  // An archive of format 1 holds hashes from which deleted facts could be guessed.
  await scrubTombstones(change);
  await maskRestoredSecrets(change);
  await restartSteps(change);
  change.wake({ kind: "embeddings" });
  return counts;
}
