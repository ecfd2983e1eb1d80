import { type Case, EARLIER_TIME, LATER_TIME, SCORING_TIME } from "./case";
import type { CaseResult } from "./result";
import { ScratchDataset, type ScratchSoda } from "./scratch-soda";

/** Runs one case through the pipeline, in a dataset of its own. */
export async function runCase(soda: ScratchSoda, { name, earlier, later }: Case): Promise<CaseResult> {
  const scratch = new ScratchDataset(soda, name, SCORING_TIME);
  if (earlier) await scratch.extract(await scratch.store(earlier, EARLIER_TIME));
  await scratch.extract(await scratch.store(later, LATER_TIME));
  const listed = await scratch.api.listFacts({ dataset: name, includeInvalidated: true, limit: 200 });
  const facts = listed.facts.reverse().map((fact) => {
    const { subject, predicate, object, kind, confidence, validAt, validUntil, sources } = fact;
    const isTrue = sources.every(({ messageId, quote }) => quote && scratch.said.get(messageId)?.includes(quote));
    const happened = kind === "event" && fact.invalidAt === null;
    const dates = { validAt, validUntil: happened ? null : validUntil };
    return { subject, predicate, object, confidence, ...dates, quoted: sources.length > 0 && isTrue };
  });
  return { model: soda.model.name, name, facts, ...(await scratch.cost()) };
}
