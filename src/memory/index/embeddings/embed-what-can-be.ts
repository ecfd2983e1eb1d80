import type { Call, Embedder } from "@/models/models";
import { isWait } from "@/models/waits";

const HARMLESS_TEXT = "Good morning.";

/** A text's vector, or null if the model will not take it. */
type Outcome = Float32Array | null;

/**
 * Embeds texts, finding by halves any that the model refuses. A text is blamed only if it fails twice, and a harmless
 * one passes after each failure. Otherwise the model is at fault, and its error is thrown.
 */
export function embedWhatCanBe(embedder: Embedder, texts: string[], call: Call): Promise<Outcome[]> {
  async function attempt(part: string[], failedAlone = false): Promise<Outcome[]> {
    try {
      return await embedder.embed(part, "document", call);
    } catch (error) {
      if (isWait(error)) throw error;
      await embedder.embed([HARMLESS_TEXT], "document", call);
      if (part.length === 1) return failedAlone ? [null] : attempt(part, true);
      const middle = Math.floor(part.length / 2);
      return [...(await attempt(part.slice(0, middle))), ...(await attempt(part.slice(middle)))];
    }
  }
  return attempt(texts);
}
