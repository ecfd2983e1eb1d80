import type { Settings } from "@/contract/settings/settings";
import { changeDataset } from "@/memory/core/change-dataset";
import { type Attempt, commitStep } from "@/memory/episodes/attempt";
import { type Line, loadEarlier, loadTranscript } from "@/memory/log/transcript";
import type { Call, LanguageModel } from "@/models/models";
import { isTooLong } from "@/models/waits";
import { extractionPrompt, factsWithin, promptBudget } from "./extraction-prompt";
import { extractionReply } from "./extraction-reply";
import { knownEntities, knownFacts } from "./known";
import { lineTokens } from "./render-lines";
import { type Part, takePart } from "./take-part";
import { type ExtractedStatement, toStatements } from "./to-statements";

/** If the reply to a smaller part is still cut off, the model is rambling, and splitting again will not help. */
const SMALLEST_SPLIT_TOKENS = 160;

/** The second step: statements from the raw messages, in one call. They wait on the episode's row for the judge. */
export async function extract(attempt: Attempt): Promise<void> {
  const { ctx, episode, settings, model } = attempt;
  const budget = promptBudget(model, settings);
  const transcript = await loadTranscript(ctx, episode, settings);

  // Facts take many more tokens than the words that state them, so a dense part is halved until its reply fits.
  async function read(tokens: number): Promise<{ statements: ExtractedStatement[]; next: Part["next"] }> {
    const { lines, next } = takePart(transcript, episode.resumeAt, tokens);
    try {
      return { statements: await statementsIn(attempt, lines, budget.context), next };
    } catch (error) {
      const taken = Math.min(
        lines.reduce((sum, line) => sum + lineTokens(line), 0),
        tokens,
      );
      if (!isTooLong(error) || taken < SMALLEST_SPLIT_TOKENS) throw error;
      return read(Math.floor(taken / 2));
    }
  }

  const { statements, next } = await read(budget.messages);
  await changeDataset(ctx, episode.datasetId, (change) =>
    commitStep(change, attempt, "judge", { statements, resumeAt: next }),
  );
}

async function statementsIn(attempt: Attempt, lines: Line[], contextTokens: number): Promise<ExtractedStatement[]> {
  const { ctx, episode, settings, model } = attempt;
  const [first] = lines;
  const citable = lines.filter((line) => line.citable);
  if (!first || citable.length === 0) return [];
  const texts = citable.map((line) => line.text);
  const at = first.createdAt;
  const [earlier, entities, ranked] = await Promise.all([
    loadEarlier(ctx, episode, first, settings),
    knownEntities(attempt, texts.join("\n")),
    knownFacts(attempt, texts, at),
  ]);
  const known = factsWithin(ranked, contextTokens, at);
  const { summary, scope } = episode;
  const prompt = extractionPrompt({ lines, earlier, known, entities, summary, at, contextTokens, settings });
  return toStatements(await model.object(prompt, extractionReply, attempt.call("extract")), { lines, known, scope });
}

/** What a model finds in one sentence of a user's, by the pipeline's own prompt and checks. Nothing is stored. */
export async function extractSample(
  model: LanguageModel,
  settings: Settings,
  text: string,
  call: Call,
): Promise<ExtractedStatement[]> {
  const at = new Date();
  const said = { role: "user", speaker: "user", createdAt: at, utcOffset: 0 };
  const lines = [{ ...said, messageId: "", sequence: 1, text, start: 0, citable: true, tellsDeeds: false }];
  const nothingKnown = { earlier: [], known: [], entities: [], summary: null, contextTokens: 0 };
  const prompt = extractionPrompt({ lines, ...nothingKnown, at, settings });
  return toStatements(await model.object(prompt, extractionReply, call), { lines, known: [], scope: "" });
}
