import { rm } from "node:fs/promises";
import path from "node:path";
import {
  AutoModel,
  AutoTokenizer,
  env,
  LogLevel,
  mean_pooling,
  type ProgressInfo,
  type Tensor,
} from "@huggingface/transformers";
import type { EmbeddingAnswer, WorkerOptions } from "../protocol";
import { type ReportDownload, serve } from "./serve";

/** Small sentence embedders are trained on no more, and time grows with the square of it. */
const MAX_TOKENS = 256;
/** These families put a text's meaning in its first token. The others average over all of them. */
const POOLS_FIRST_TOKEN = /\b(bge|mxbai|arctic|granite)-/i;

type Embed = (texts: string[]) => Promise<EmbeddingAnswer>;

async function open({ source, threads }: WorkerOptions, report: ReportDownload): Promise<Embed> {
  // The library reports reading its cache as progress too.
  function onProgress(info: ProgressInfo): void {
    if (info.status !== "progress" || !info.file.endsWith(".onnx") || info.loaded >= info.total) return;
    report({ loadedBytes: info.loaded, totalBytes: info.total });
  }
  const model = await AutoModel.from_pretrained(source, {
    dtype: "q8",
    session_options: { intraOpNumThreads: threads, interOpNumThreads: 1 },
    progress_callback: onProgress,
  });
  const tokenizer = await AutoTokenizer.from_pretrained(source);

  // One text at a time: a quantised model scales by the whole batch, so a vector would depend on its neighbours.
  return async (texts) => {
    const answer: EmbeddingAnswer = { vectors: [], inputTokens: 0 };
    for (const text of texts) {
      const inputs = tokenizer(text, { truncation: true, max_length: MAX_TOKENS });
      const states: Tensor = (await model(inputs)).last_hidden_state;
      const pooled = POOLS_FIRST_TOKEN.test(source)
        ? states.slice(null, 0)
        : mean_pooling(states, inputs.attention_mask);
      answer.vectors.push(pooled.data as Float32Array);
      answer.inputTokens += inputs.input_ids.size;
    }
    return answer;
  };
}

await serve(async (options, report) => {
  env.cacheDir = options.cacheFolder;
  env.remoteHost = options.hubUrl;
  env.logLevel = LogLevel.NONE;
  try {
    const embed = await open(options, report);
    await embed(["The first call is slow."]);
    return embed;
  } catch (error) {
    // A proxy's sign-in page, saved in place of a file, would otherwise fail every later try too.
    const isDamaged = error instanceof SyntaxError || /protobuf/i.test(String(error));
    if (isDamaged && !path.isAbsolute(options.source)) {
      await rm(path.join(options.cacheFolder, options.source), { recursive: true, force: true });
    }
    throw error;
  }
});
