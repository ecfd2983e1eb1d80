import type { CheckPlan, Finding } from "@/contract/doctor";
import { defaultSettings } from "@/contract/settings/settings";
import { extractSample } from "@/memory/extraction/extract";
import { cosine } from "@/memory/index/vector-index";
import type { Call, Models } from "@/models/models";
import { isNotLoaded } from "@/models/waits";

type Owner = Pick<Call, "projectId">;

const SAMPLE = "I live in Tallinn, and I am allergic to walnuts.";
const SAMPLE_FACTS = [/tallinn/i, /walnut/i];

/** The first two mean the same. */
const SAMPLE_TEXTS = ["I have a dog.", "My pet is a puppy.", "The invoice is due on Friday."];

/** With less, most of each call is instructions. */
const ROOMY_INPUT_TOKENS = 4000;

function loading(error: unknown): Finding {
  if (!isNotLoaded(error) || !(error as Error).message.includes("still loading")) throw error;
  return { status: "warning", message: `${(error as Error).message} Check again in a minute.` };
}

async function extracts(models: Models, call: Call): Promise<Finding> {
  const model = models.language();
  if (!model) {
    const message =
      "None is set, so recall serves quotes, and no facts are extracted. Set MODEL and its provider's key.";
    return { status: "warning", message };
  }
  const statements = await extractSample(model, defaultSettings, SAMPLE, call);
  const facts = statements.map(({ subject, predicate, object }) => `${subject.name} ${predicate} ${object.name}`);
  const found = `${model.name} read "${SAMPLE}" and found`;
  const cure = "Choose a stronger model, and measure it with `soda eval`.";
  if (facts.length === 0) return { status: "problem", message: `${found} no fact with a true quote. ${cure}` };
  const listed = `${found}: ${facts.join("; ")}.`;
  if (!SAMPLE_FACTS.every((wanted) => facts.some((fact) => wanted.test(fact)))) {
    return { status: "warning", message: `${listed} It missed a fact. ${cure}` };
  }
  const isCramped = model.inputBudget < ROOMY_INPUT_TOKENS && !model.name.startsWith("local:");
  const advice = ` Calls hold ${model.inputBudget} tokens: if its context is larger, raise MODEL_INPUT_TOKENS to need fewer.`;
  return { status: "ok", message: listed + (isCramped ? advice : "") };
}

async function embeds({ embedder }: Models, call: Call): Promise<Finding> {
  if (!embedder) {
    return { status: "warning", message: "None is set, so recall finds by keyword only. Set EMBEDDING_MODEL." };
  }
  const [first = new Float32Array(), ...others] = await embedder.embed(SAMPLE_TEXTS, "document", call);
  const [alike = 0, unlike = 0] = others.map((other) => cosine(first, other));
  if (alike > unlike) return { status: "ok", message: `${embedder.name} gave vectors of ${first.length} dimensions.` };
  const message = `${embedder.name} answers, but its vectors do not tell like sentences from unlike ones. Check that EMBEDDING_MODEL names an embedding model.`;
  return { status: "problem", message };
}

/** One call, with the prompt that the pipeline uses. Nothing is stored. */
export function languageCheck(open: () => Promise<Models>, owner: Owner): CheckPlan {
  return {
    part: "Language model",
    slow: "Check that its server is up. If the model is only slow or still downloading, run `soda doctor --timeout 120`.",
    find: async (abortSignal) =>
      extracts(await open(), { ...owner, datasetId: null, purpose: "extract", abortSignal }).catch(loading),
  };
}

export function embedderCheck(open: () => Promise<Models>, owner: Owner): CheckPlan {
  return {
    part: "Embedding model",
    slow: "Check that its server is up. If the model is still downloading, run `soda doctor --timeout 120`.",
    find: async (abortSignal) =>
      embeds(await open(), { ...owner, datasetId: null, purpose: "embed", abortSignal }).catch(loading),
  };
}
