import { type Attempt, commitStep } from "@/memory/episodes/attempt";
import type { Statement } from "@/memory/facts/statement";
import { judgeMoved } from "./judge/judge-moved";
import { learn } from "./judge/learn";

type DateField = "saidAt" | "validAt" | "validUntil";
/** A statement as it comes back from JSON. */
type Parked = Omit<Statement, DateField> & { saidAt: string; validAt: string | null; validUntil: string | null };

function revive({ saidAt, validAt, validUntil, ...statement }: Parked): Statement {
  return {
    ...statement,
    saidAt: new Date(saidAt),
    validAt: validAt === null ? null : new Date(validAt),
    validUntil: validUntil === null ? null : new Date(validUntil),
  };
}

/** The third step: the facts and the episode's progress commit in one transaction, so neither can happen twice. */
export async function judgeStatements(attempt: Attempt): Promise<void> {
  const { ctx, episode, settings, model } = attempt;
  if (episode.statements === null) return judgeMoved(attempt);
  const { abortSignal, onUsage } = attempt.call("judge");
  await learn(ctx, {
    datasetId: episode.datasetId,
    episodeId: episode.id,
    statements: (episode.statements as Parked[]).map(revive),
    settings,
    model,
    abortSignal,
    onUsage,
    onCommit: (change) => commitStep(change, attempt, episode.resumeAt ? "extract" : null, { statements: null }),
  });
}
