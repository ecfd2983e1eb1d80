import { type ChatHistoryItem, type GbnfJsonObjectSchema, getLlama, LlamaChat, LlamaLogLevel } from "node-llama-cpp";
import type { Generation, Reply } from "../../language/checked-language-model";
import type { JsonSchema } from "../../language/flat-schema";
import { findGguf } from "./find-gguf";
import { isLooping } from "./is-looping";
import { Refusal, serve } from "./serve";

/** Enough for a dozen facts, and a bound on a model that repeats itself. */
const OUTPUT_TOKENS = 1024;
/** One for each of the pipeline's three prompts, so that none has its instructions read a second time. */
const SEQUENCES = 3;
/** Room for a tokenizer that needs more tokens than Soda's estimate. */
const ESTIMATE_MARGIN = 1.25;

const FINISHES: Record<string, Reply["finish"]> = {
  eogToken: "stop",
  stopGenerationTrigger: "stop",
  maxTokens: "length",
};

/** The grammar builder knows `oneOf`, and zod writes `anyOf`. */
function forGrammar(schema: JsonSchema): GbnfJsonObjectSchema {
  return JSON.parse(JSON.stringify(schema).replaceAll('"anyOf":[', '"oneOf":['));
}

await serve<Generation, Reply>(async (options, report) => {
  const { threads, inputTokens = 0 } = options;
  const modelPath = await findGguf(options, report);
  const llama = await getLlama({ gpu: false, build: "never", maxThreads: threads, logLevel: LlamaLogLevel.disabled });
  const model = await llama.loadModel({ modelPath });
  const contextSize = Math.min(Math.ceil(inputTokens * ESTIMATE_MARGIN) + OUTPUT_TOKENS, model.trainContextSize);
  const context = await model.createContext({ contextSize, sequences: SEQUENCES, threads });
  /** The least recently used comes first. */
  const slots = Array.from({ length: SEQUENCES }, () => ({
    instructions: "",
    chat: new LlamaChat({ contextSequence: context.getSequence() }),
  }));

  function chatFor(instructions: string): LlamaChat {
    const known = slots.findIndex((slot) => slot.instructions === instructions);
    const [{ chat }] = slots.splice(Math.max(known, 0), 1) as [(typeof slots)[number]];
    slots.push({ instructions, chat });
    return chat;
  }

  return async ({ instructions, examples = [], input, schema, maxOutputTokens = OUTPUT_TOKENS }, signal) => {
    const cpuBefore = process.cpuUsage();
    const chat = chatFor(instructions);
    const history: ChatHistoryItem[] = [
      { type: "system", text: instructions },
      ...examples.flatMap((example): ChatHistoryItem[] => [
        { type: "user", text: example.input },
        { type: "model", response: [example.reply] },
      ]),
      { type: "user", text: input },
      { type: "model", response: [] },
    ];
    const prompt = chat.chatWrapper
      .generateContextState({ chatHistory: history })
      .contextText.tokenize(model.tokenizer);
    // Past the end of its context the library would drop the start of the prompt, and say nothing.
    const room = context.contextSize - prompt.length - 2;
    if (room <= 0)
      throw new Refusal(`the prompt's ${prompt.length} tokens do not fit its context of ${context.contextSize}`);

    let outputTokens = 0;
    let written = "";
    const loop = new AbortController();
    const { response, metadata } = await chat.generateResponse(history, {
      grammar: schema && (await llama.createGrammarForJsonSchema(forGrammar(schema))),
      maxTokens: Math.min(maxOutputTokens, room),
      temperature: 0,
      // A quote repeats its message, and JSON repeats its keys.
      repeatPenalty: false,
      budgets: { thoughtTokens: 0 },
      onToken: (tokens) => {
        outputTokens += tokens.length;
      },
      onTextChunk: (chunk) => {
        written += chunk;
        if (isLooping(written)) loop.abort();
      },
      signal: AbortSignal.any([signal, loop.signal]),
      stopOnAbortSignal: true,
    });
    const { user, system } = process.cpuUsage(cpuBefore);
    const finish = loop.signal.aborted ? "looping" : (FINISHES[metadata.stopReason] ?? "other");
    return { text: response, finish, inputTokens: prompt.length, outputTokens, cpuMs: (user + system) / 1000 };
  };
});
