import { and, eq, isNotNull, isNull, max, or } from "drizzle-orm";
import type { FactKind, VoidReason } from "@/contract/facts";
import type { Queryable } from "@/db/database";
import { isAnyOf } from "@/db/many";
import { facts, tellings, verdicts } from "@/db/schema/facts";
import { TRAIT, traitsOf } from "@/memory/core/text/traits/traits";
import type { Draft, Drafts } from "@/memory/facts/claims/draft-claims";
import { kinshipOf, shareRoot } from "@/memory/facts/claims/guards";
import { isBare } from "@/memory/facts/claims/terms";
import { factIdOf } from "@/memory/facts/commit";
import type { Statement } from "@/memory/facts/statement";
import { type Conflict, pairOf } from "@/memory/facts/verdicts";
import { describeDates } from "../extraction-prompt";
import type { How } from "../extraction-reply";
import { loadKnownFacts } from "../known";
import type { ExtractedStatement } from "../to-statements";
import type { Nominee } from "./nominate";

// What extraction says that a statement changes, from the check of its evidence to the tellings and verdicts that
// record it. "The move fell through" cancels a plan and names it, so it is taken as it is, and becomes a telling that
// voids the plan. "I eat fish again" replaces "is vegetarian" under another predicate, so the judge is asked first,
// and it then becomes a verdict between the two facts.

interface Target extends Nominee {
  kind: FactKind;
  inProfile?: boolean | null;
  sensitive?: boolean | null;
  validAt: Date;
  /** When it was last told. */
  saidAt: Date;
  /** Set if it is a statement of the same batch. */
  statement?: Statement;
}

export interface ResolvedLink {
  statement: ExtractedStatement;
  draft: Draft<ExtractedStatement>;
  how: How;
  target: Target;
}

/** The links whose targets are still there. One may have been deleted or edited since the model saw it. */
export async function resolveLinks(
  db: Queryable,
  batch: Drafts<ExtractedStatement>,
  now: Date,
): Promise<ResolvedLink[]> {
  const items = batch.drafts.flatMap((draft) => draft.items.map((statement) => ({ statement, draft })));
  const links = items.flatMap((item) => (item.statement.links ?? []).map((link) => ({ ...item, link })));
  if (links.length === 0) return [];
  const ids = links.flatMap(({ link }) => ("factId" in link ? link.factId : []));
  const stored = await loadKnownFacts(db, isAnyOf(facts.id, ids), now);
  const lastTold = await db
    .select({ id: tellings.factId, at: max(tellings.saidAt) })
    .from(tellings)
    .where(and(isAnyOf(tellings.factId, ids), isNull(tellings.withdrawnAt)))
    .groupBy(tellings.factId);

  function storedTarget(factId: string, at: Date): Target | undefined {
    const fact = stored.find(({ id }) => id === factId);
    const saidAt = lastTold.find(({ id }) => id === factId)?.at ?? at;
    return fact && { ...fact, saidAt, validAt: fact.span.validAt, dates: describeDates(fact, at) };
  }

  function batchTarget(statementId: number): Target | undefined {
    const { statement, draft } = items.find((item) => item.statement.id === statementId) ?? {};
    if (!statement || !draft) return undefined;
    const { kind = "state", inProfile, sensitive, saidAt } = statement;
    return {
      ...draft,
      id: factIdOf(draft),
      exclusive: false,
      kind,
      inProfile,
      sensitive,
      validAt: statement.validAt ?? saidAt,
      saidAt,
      statement,
    };
  }

  return links.flatMap(({ statement, draft, link }) => {
    const target = "factId" in link ? storedTarget(link.factId, statement.saidAt) : batchTarget(link.statementId);
    if (!target) return [];
    // To speak of a plan as something that holds or happened is to say that it came about.
    const confirms = link.how === "repeats" && target.kind === "plan" && statement.kind !== "plan";
    const resolved = { statement, draft, target, how: confirms ? "replaces" : link.how };
    return isPossible(resolved) ? [resolved] : [];
  });
}

/** Whether the statement says that its own claim is over, and so brings no fact in place of another. */
function isEnding({ kind, validUntil, saidAt, ends }: Statement): boolean {
  return kind !== "event" && validUntil !== null && (ends || validUntil <= saidAt);
}

function isPossible({ statement, draft, how, target }: ResolvedLink): boolean {
  if (how === "repeats") return true;
  // A new allergy ends no other that its words do not name, whatever a model and its second opinion say.
  const words = statement.sentences ?? "";
  const addsAllergy = how !== "corrects" && !isEnding(statement) && traitsOf(words) & TRAIT.allergy;
  if (addsAllergy && draft.slot === target.slot && !shareRoot(words, target.object)) return false;
  // "I lived in Paris until 2012" takes the place of no other home, and what happened does not end.
  if (how === "replaces" && isEnding(statement) && draft.objectKey !== target.objectKey) return false;
  if (target.kind === "event" && how === "replaces" && target.validAt <= statement.saidAt) {
    // Only another account of the same event can take its place. A later visit, or a new state, leaves it true.
    return statement.kind === "event" && (statement.validAt ?? target.saidAt) <= target.saidAt;
  }
  if (target.kind === "event") return how !== "ends";
  // A plan with no day displaces nothing yet.
  return target.kind === "plan" || statement.kind !== "plan" || statement.occasion !== "unknown";
}

/** A statement that retires more facts than this is suspect, so the judge checks each. */
const MOST_UNCHECKED = 3;
/** Words that add a value to those that are known. */
const ALSO = /(?<!\p{L})(?:also|too|as well|auch|aussi|también|também|anche|ook|тоже|также)(?!\p{L})|也|も/iu;

/** Whether a link may retire its target only if the judge agrees. It need not where code can see why it holds. */
export function needsSecondOpinion({ statement, draft, how, target }: ResolvedLink): boolean {
  if (how === "repeats") return false;
  const quote = statement.source?.quote ?? "";
  // To lose an allergy is the worst that can happen here.
  const isVital = (target.inProfile && target.sensitive) || traitsOf(statement.sentences ?? quote) & TRAIT.allergy;
  if (isVital || (statement.links?.length ?? 0) > MOST_UNCHECKED) return true;
  const isInSameWords = target.statement?.source?.messageId === statement.source?.messageId;
  const namesIt = !isInSameWords && shareRoot(quote, target.object);
  if (target.kind === "plan" && namesIt) return false;
  if (target.kind === "plan" && !isEnding(statement) && shareRoot(draft.object, target.object)) return false;
  if (draft.slot !== target.slot) return true;
  if (isEnding(statement)) {
    return (
      !namesIt && !(draft.objectKey === target.objectKey && !target.inProfile && shareRoot(quote, target.predicate))
    );
  }
  if (ALSO.test(quote)) return true;
  if (isBare(draft.predicate)) return !namesIt && kinshipOf(draft, target) !== "object";
  return !statement.oneValue && !namesIt && !shareRoot(draft.object, target.object);
}

function voidReasonOf({ statement, draft, how, target }: ResolvedLink): VoidReason | undefined {
  if (how === "corrects" || target.kind === "event") return "corrected";
  if (target.kind !== "plan") return undefined;
  const cameAbout = how === "replaces" || (how === "ends" && shareRoot(draft.object, target.object));
  if (!isEnding(statement)) return cameAbout ? "replaced" : "cancelled";
  // A plan that ends after its day did take effect, as in "we have left Edinburgh again".
  return how === "ends" && target.validAt <= statement.saidAt ? undefined : "cancelled";
}

/** The telling by which a link ends or voids its target. Null where a verdict does the work. */
function tellingFor(link: ResolvedLink): ExtractedStatement | null {
  const { statement, draft, target } = link;
  const isOuter = target.scope !== statement.scope;
  // A fact of an outer scope is hidden here by ending it here, and holds on everywhere else.
  const voids = isOuter ? undefined : voidReasonOf(link);
  if (!voids && !isEnding(statement) && (!isOuter || statement.kind === "plan")) return null;
  if (voids === "replaced" && target.id === factIdOf(draft)) return null;
  const { scope, confidence, saidAt, utcOffset, source } = statement;
  const end = isEnding(statement)
    ? { validUntil: statement.validUntil, validUntilPrecision: statement.validUntilPrecision }
    : { validUntil: statement.validAt ?? saidAt, validUntilPrecision: statement.validAtPrecision };
  return {
    subject: { name: target.subject, entityId: target.subjectEntityId },
    predicate: target.predicate,
    object: { name: target.object, type: target.objectType, entityId: target.objectEntityId },
    occasion: target.occasion,
    ...{ scope, confidence, saidAt, utcOffset, source, voids, validAt: null },
    ...(voids ? { validUntil: null, ends: false } : { ...end, ends: true }),
  };
}

/**
 * The statements to commit, once it is known which links count. A statement that ends a fact is replaced by a telling
 * of that fact, in the fact's own words. If the judge refused the link, the statement is dropped.
 */
export function withEndings(
  statements: ExtractedStatement[],
  links: ResolvedLink[],
  accepted: ResolvedLink[],
): ExtractedStatement[] {
  const linked = new Set(links.filter(({ how }) => how !== "repeats").map(({ statement }) => statement));
  const own = statements.filter((statement) => !isEnding(statement) || !linked.has(statement));
  return [...own, ...accepted.flatMap((link) => (link.how === "repeats" ? [] : (tellingFor(link) ?? [])))];
}

/**
 * The verdicts by which statements replace their targets. Another value in place of a plan or a mistake also replaces
 * whatever that one did: after "Sorry, we moved to Leicester, not Leeds", the user does not live in Bristol again.
 */
export async function conflictsFor(
  db: Queryable,
  accepted: ResolvedLink[],
  factIds: Map<Statement, string>,
): Promise<Conflict[]> {
  const replacing = accepted
    .filter(
      ({ statement, how, target }) => how !== "repeats" && !isEnding(statement) && target.scope === statement.scope,
    )
    .filter((link) => voidReasonOf(link) !== "cancelled")
    .map((link) => ({
      ...link,
      id: factIds.get(link.statement) ?? link.draft.id,
      targetId: (link.target.statement && factIds.get(link.target.statement)) ?? link.target.id,
    }));
  const conflicts = replacing.map(({ id, targetId, statement, draft, target }) => {
    const isLater = target.saidAt > statement.saidAt && target.kind !== "plan";
    return {
      ...pairOf(id, targetId),
      kinship: kinshipOf(draft, target),
      saidUntil: isLater ? target.saidAt : statement.saidAt,
    };
  });

  const voiding = replacing.filter(
    (link) => voidReasonOf(link) && link.draft.slot === link.target.slot && link.statement.occasion !== "unknown",
  );
  const voidedIds = voiding.map(({ targetId }) => targetId);
  const isOfVoided = or(isAnyOf(verdicts.factId, voidedIds), isAnyOf(verdicts.otherFactId, voidedIds));
  const isNamed = and(isOfVoided, eq(verdicts.conflict, true), isNotNull(verdicts.saidUntil));
  const earlier = [...conflicts, ...(voiding.length > 0 ? await db.select().from(verdicts).where(isNamed) : [])];
  const inherited = voiding.flatMap(({ id, targetId, statement }) =>
    earlier
      .filter(({ factId, otherFactId }) => factId === targetId || otherFactId === targetId)
      .map(({ factId, otherFactId, kinship }) => ({
        ...pairOf(id, factId === targetId ? otherFactId : factId),
        kinship,
        saidUntil: statement.saidAt,
      })),
  );
  return [...conflicts, ...inherited].filter(({ factId, otherFactId }) => factId !== otherFactId);
}
