import { describeError } from "@/db/describe-error";
import type { Services } from "@/memory/core/context";
import type { Wording } from "@/memory/facts/claims/wording";
import { factText } from "@/memory/facts/fact-text";
import type { Call } from "@/models/models";
import { isNotLoaded } from "@/models/waits";
import type { Vectors } from "./find-candidates";

const DEADLINE_MS = 20_000;

/** Null with no embedder, or one that fails or is late: slots and keywords then nominate alone. */
export async function embedClaims(services: Services, claims: Wording[], call: Call): Promise<Vectors | null> {
  const { embedder } = services.models;
  if (!embedder || claims.length === 0) return null;
  const texts = claims.map(factText);
  const deadline = AbortSignal.timeout(DEADLINE_MS);
  const abortSignal = call.abortSignal ? AbortSignal.any([call.abortSignal, deadline]) : deadline;
  try {
    const { projectId, datasetId } = call;
    const vectors = await embedder.embed(texts, "document", { projectId, datasetId, purpose: "embed", abortSignal });
    const byText = new Map(texts.map((text, index) => [text, vectors[index]]));
    return { model: embedder.name, of: (claim) => byText.get(factText(claim)) };
  } catch (error) {
    call.abortSignal?.throwIfAborted();
    if (isNotLoaded(error)) return null;
    services.log.warn({ error: describeError(error) }, "New facts could not be embedded, so keywords nominate alone.");
    return null;
  }
}
