import { and, eq, inArray, isNotNull, isNull, notExists, or, sql } from "drizzle-orm";
import { groupBy } from "@/contract/group-by";
import { findSecrets, type Secret } from "@/contract/secrets/find-secrets";
import { type Mask, replaceSecrets } from "@/contract/secrets/mask";
import { defaultSettings, resolveSettings } from "@/contract/settings/settings";
import { NO_VECTOR } from "@/db/columns";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { checkpointJobs, checkpoints } from "@/db/schema/checkpoints";
import { datasets } from "@/db/schema/datasets";
import { episodes } from "@/db/schema/episodes";
import { entities, facts, tellings } from "@/db/schema/facts";
import { passages } from "@/db/schema/passages";
import { projects } from "@/db/schema/projects";
import { recalls } from "@/db/schema/recalls";
import { schedules } from "@/db/schema/schedules";
import { messages, threads } from "@/db/schema/threads";
import { subquery } from "@/db/subquery";
import { type Change, changeDataset, unlessForgotten } from "@/memory/core/change-dataset";
import type { Services } from "@/memory/core/context";
import { queuedAt } from "@/memory/episodes/queue";
import { discardExtractions } from "@/memory/episodes/rebuild-summaries";
import { keysOf, searchWords } from "@/memory/facts/claims/wording";
import { threadIdsOf } from "@/memory/log/live-messages";
import { rewritePassages } from "@/memory/passages/index-passages";
import { findStoredSecrets, type StoredSecrets } from "./find-stored-secrets";

// What was stored without masking, by the first release or while the setting was off, is masked where it stands. No
// model is called, and no fact or summary is lost. Messages, notes and the facts that an app wrote stay as they are.

const DATASETS_AT_ONCE = 200;
const MESSAGES_AT_ONCE = 100;
/** So many characters in a row that a secret also has are a copy of it. */
const COPY_CHARS = 12;

/**
 * Finds secrets, and copies of the known ones. A message says "my API key is 8f3a61c0…", the fact that was made from it
 * has only "8f3a61c0…" for its object, and a quote may hold half of that.
 */
function finderOf(known: Set<string>): (text: string) => Secret[] {
  const pieces = new Set<string>();
  for (const value of known) {
    const isPhrase = /^[a-z]+,?\s[a-z,\s]+$/.test(value);
    for (let at = 0; at + COPY_CHARS <= value.length; at++) {
      const piece = value.slice(at, at + COPY_CHARS);
      // Other plain words, as in "BEGIN PRIVATE KEY", may be anyone's.
      if (isPhrase || /\d|[a-z][A-Z]/.test(piece)) pieces.add(piece);
    }
  }
  return (text) => {
    const copies: Secret[] = [];
    for (let start = 0; start + COPY_CHARS <= text.length; start++) {
      const end = start + COPY_CHARS;
      if (pieces.has(text.slice(start, end))) copies.push({ kind: "secret", start, end });
    }
    return findSecrets(text, copies);
  };
}

/** The row's fields with every string in them masked, or null if that changes nothing. */
function masked<Fields extends object>(fields: Fields, mask: Mask): Fields | null {
  const json = JSON.stringify(fields, (_, value) => (typeof value === "string" ? mask(value) : value));
  return json === JSON.stringify(fields) ? null : JSON.parse(json);
}

/** Only of messages that have passages: a reply that the first release stored may be one that must not be quoted. */
async function maskPassages(change: Change, messageIds: string[]): Promise<void> {
  for (let at = 0; at < messageIds.length; at += MESSAGES_AT_ONCE) {
    const quoted = await change.tx
      .selectDistinct({ id: passages.messageId })
      .from(passages)
      .where(isAnyOf(passages.messageId, messageIds.slice(at, at + MESSAGES_AT_ONCE)));
    await rewritePassages(
      change,
      quoted.map(({ id }) => id),
    );
  }
}

/** A telling whose episode was deleted looks like one that an app wrote with a source, except that no episode covers it now. */
const wasExtracted = sql<boolean>`${tellings.episodeId} is not null or exists (
  select from ${messages} join ${schedules} on ${schedules.threadId} = ${messages.threadId}
  where ${messages.id} = ${tellings.messageId} and ${messages.sequence} <= ${schedules.coveredSequence} and not exists (
    select from ${episodes} where ${episodes.threadId} = ${messages.threadId}
      and ${messages.sequence} between ${episodes.fromSequence} and ${episodes.toSequence}))`;

async function maskFacts(change: Change, mask: Mask, maskQuote: Mask): Promise<void> {
  const { tx, datasetId, version } = change;
  const told = await tx
    .select({ id: tellings.id, factId: tellings.factId, quote: tellings.quote, text: tellings.text, wasExtracted })
    .from(tellings)
    .innerJoin(facts, eq(facts.id, tellings.factId))
    .where(eq(facts.datasetId, datasetId));
  const changedIds = new Set<string>();
  for (const { id, factId, wasExtracted, quote, text } of told) {
    const changed = { ...masked({ quote }, maskQuote), ...(wasExtracted && masked({ text }, mask)) };
    if (Object.keys(changed).length === 0) continue;
    await tx.update(tellings).set(changed).where(eq(tellings.id, id));
    changedIds.add(factId);
  }

  const tellingsOf = groupBy(told, ({ factId }) => factId);
  const { subject, predicate, object, text } = facts;
  const stored = await tx
    .select({ id: facts.id, words: { subject, predicate, object, text } })
    .from(facts)
    .where(and(eq(facts.datasetId, datasetId), isNull(facts.deletedAt)));
  for (const { id, words } of stored) {
    const wording = masked(words, mask);
    if (!wording || tellingsOf.get(id)?.some((telling) => !telling.wasExtracted)) continue;
    await tx
      .update(facts)
      .set({
        ...wording,
        ...keysOf(wording),
        words: searchWords(wording, wording.text),
        ...(wording.subject !== words.subject && { subjectEntityId: null }),
        ...(wording.object !== words.object && { objectEntityId: null, objectType: null }),
        ...NO_VECTOR,
      })
      .where(eq(facts.id, id));
    changedIds.add(id);
  }
  await tx.update(facts).set({ version }).where(isAnyOf(facts.id, changedIds));
  change.emit({ type: "facts.changed", factIds: changedIds });
}

/** One that a fact still names is the app's own. */
async function dropSecretEntities({ tx, datasetId }: Change, mask: Mask): Promise<void> {
  const all = await tx
    .select({ id: entities.id, name: entities.name })
    .from(entities)
    .where(eq(entities.datasetId, datasetId));
  const ids = all.filter(({ name }) => mask(name) !== name).map(({ id }) => id);
  const naming = subquery
    .select({ id: facts.id })
    .from(facts)
    .where(or(eq(facts.subjectEntityId, entities.id), eq(facts.objectEntityId, entities.id)));
  const dropped = await tx
    .delete(entities)
    .where(and(isAnyOf(entities.id, ids), notExists(naming)))
    .returning({ id: entities.id });
  const droppedIds = dropped.map(({ id }) => id);
  await tx.delete(entities).where(isAnyOf(entities.mergedInto, droppedIds));
}

async function maskEpisodes(change: Change, mask: Mask): Promise<void> {
  const { tx, datasetId, version } = change;
  const ofDataset = eq(episodes.datasetId, datasetId);
  const stored = await tx
    .select({ id: episodes.id, summary: episodes.summary, keyLearnings: episodes.keyLearnings })
    .from(episodes)
    .where(ofDataset);
  for (const { id, ...words } of stored) {
    const changed = masked(words, mask);
    if (!changed) continue;
    await tx
      .update(episodes)
      .set({ ...changed, ...NO_VECTOR, version })
      .where(eq(episodes.id, id));
  }
  // Steps under way have read the secrets.
  await discardExtractions(change);
  await tx
    .update(episodes)
    .set(queuedAt(change, "summarise"))
    .where(and(ofDataset, eq(episodes.step, "summarise"), isNotNull(episodes.attempt)));
}

async function maskCheckpoints({ tx, datasetId }: Change, mask: Mask): Promise<void> {
  const ofDataset = threadIdsOf(datasetId);
  const { id, threadId, summary, previews, text } = checkpoints;
  const stored = await tx
    .select({ id, threadId, summary, previews, text })
    .from(checkpoints)
    .where(inArray(threadId, ofDataset));
  const changedIds = new Set<string>();
  for (const { id, threadId, ...words } of stored) {
    const changed = masked(words, mask);
    if (!changed) continue;
    await tx.update(checkpoints).set(changed).where(eq(checkpoints.id, id));
    changedIds.add(threadId);
  }
  await tx
    .update(threads)
    .set({
      compactionVersion: sql`${threads.compactionVersion} + 1`,
      promptChangedSequence: sql`${threads.lastSequence}`,
    })
    .where(isAnyOf(threads.id, changedIds));
  // A summary under way loses its claim, and starts again.
  await tx
    .update(checkpointJobs)
    .set({ draft: null, claimId: null })
    .where(inArray(checkpointJobs.threadId, ofDataset));
}

async function maskQueries({ tx, datasetId }: Change, mask: Mask): Promise<void> {
  const logged = await tx
    .select({ id: recalls.id, query: recalls.query })
    .from(recalls)
    .where(eq(recalls.datasetId, datasetId));
  for (const { id, query } of logged) {
    const changed = masked({ query }, mask);
    if (changed) await tx.update(recalls).set(changed).where(eq(recalls.id, id));
  }
}

async function maskEveryStore(change: Change, { values, messageIds }: StoredSecrets): Promise<void> {
  const find = finderOf(values);
  const mask: Mask = (text) => replaceSecrets(text, find(text));
  await maskPassages(change, messageIds);
  await maskFacts(change, mask, (quote) => replaceSecrets(quote, find(quote), { inPlace: true }));
  await dropSecretEntities(change, mask);
  await maskEpisodes(change, mask);
  await maskCheckpoints(change, mask);
  await maskQueries(change, mask);
  change.wake({ kind: "embeddings" });
}

async function withMaskingOn(db: Queryable, datasetIds: string[]): Promise<string[]> {
  const rows = await db
    .select({ id: datasets.id, overrides: projects.settings })
    .from(datasets)
    .innerJoin(projects, eq(projects.id, datasets.projectId))
    .where(isAnyOf(datasets.id, datasetIds));
  return rows.filter((row) => resolveSettings(defaultSettings, row.overrides).privacy.maskSecrets).map(({ id }) => id);
}

/** For a restore, which does this before anything can read the rows. */
export async function maskRestoredSecrets(change: Change): Promise<void> {
  const found = await findStoredSecrets(change.tx, await withMaskingOn(change.tx, [change.datasetId]));
  for (const secrets of found.values()) await maskEveryStore(change, secrets);
}

/** Masks each dataset that is marked as `unmasked`. If it is stopped, the next call goes on from there. */
export async function maskStoredSecrets(given: Pick<Services, "db" | "caches" | "log" | "now">): Promise<void> {
  // Start-up calls it before there are models or a runner, whose first sweep finds what must be embedded again.
  const services: Services = { models: { language: () => null, embedder: null }, wake() {}, ...given };
  const { db, log } = services;
  for (;;) {
    const due = await db
      .select({ id: datasets.id })
      .from(datasets)
      .where(sql`${datasets.unmasked}`)
      .limit(DATASETS_AT_ONCE);
    if (due.length === 0) return;
    const ids = due.map(({ id }) => id);
    const found = await findStoredSecrets(db, await withMaskingOn(db, ids));
    for (const [id, secrets] of found) {
      await unlessForgotten(changeDataset(services, id, (change) => maskEveryStore(change, secrets)));
    }
    // Rows are locked in the order of their ids, as everywhere that takes several.
    const locked = db.select({ id: datasets.id }).from(datasets).where(isAnyOf(datasets.id, ids)).orderBy(datasets.id);
    await db
      .update(datasets)
      .set({ unmasked: false })
      .where(inArray(datasets.id, locked.for("no key update")));
    log.info({ searched: ids.length, masked: found.size }, "Searched stored datasets for secrets.");
  }
}

export async function markUnmasked(db: Queryable, projectId: string): Promise<void> {
  await db.update(datasets).set({ unmasked: true }).where(eq(datasets.projectId, projectId));
}

/** For a project that has just turned masking on. */
export async function maskProjectSecrets(services: Services, projectId: string): Promise<void> {
  await services.recallLog?.flush();
  await markUnmasked(services.db, projectId);
  await maskStoredSecrets(services);
}
