import { setTimeout as sleep } from "node:timers/promises";
import { geminiRateLimit, geminiReply, startModelServer } from "@/testing/model-server";
import { wordVector } from "@/testing/scripted-models";
import { everydayScript } from "../harness/everyday-script";
import { pick, type Random } from "../harness/random";
import type { SodaEnv } from "../soda/start";
import { createTraps, type Traps } from "./traps";

export type ModelFault = "model stalls" | "model rate-limits" | "model returns junk" | "model is down";

export interface FaultyModel {
  env: SodaEnv;
  language: Traps<ModelFault>;
  embedder: Traps<ModelFault>;
  close(): Promise<void>;
}

const TIMEOUT_MS = 5000;
/** Long enough that kills and deletions find steps under way. */
const THINKING_MS = 40;

const JUNK = [
  () => geminiReply(""),
  () => geminiReply('{"facts": [{"quo', "MAX_TOKENS"),
  () => geminiReply("", "SAFETY"),
  () => geminiReply('{"summary": 7, "facts": "none", "verdicts": 0}'),
  () => new Response("<html>Sign in to this network</html>"),
];

/** A scripted model and embedder behind Gemini's API, whose next calls can be made to fail. */
export async function startFaultyModel(random: Random, onStrike: (fault: ModelFault) => void): Promise<FaultyModel> {
  const language = createTraps(onStrike);
  const embedder = createTraps(onStrike);

  async function failure(fault: ModelFault | undefined): Promise<Response | undefined> {
    await sleep(random() * (fault === "model stalls" ? 2 * TIMEOUT_MS : THINKING_MS), null, { ref: false });
    if (fault === "model rate-limits") return geminiRateLimit("2s");
    if (fault === "model is down") return new Response("Overloaded", { status: 503 });
    return fault === "model returns junk" ? pick(random, JUNK)?.() : undefined;
  }

  const server = await startModelServer({
    reply: async (call) => (await failure(language.spring())) ?? everydayScript(call),
    embed: async (texts, size) => (await failure(embedder.spring())) ?? texts.map((text) => wordVector(text, size)),
  });
  const models = { EMBEDDING_MODEL: "google:gemini-embedding-001@64", MODEL_TIMEOUT_MS: String(TIMEOUT_MS) };
  return { env: { ...server.googleEnv, ...models }, language, embedder, close: server.close };
}
