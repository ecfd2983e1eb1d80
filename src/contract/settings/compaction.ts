import { z } from "zod";
import { name, plainText } from "../fields";

const share = z.number().gt(0).max(1);
const tokens = z.int().min(1).max(1_000_000);

export const contextWindow = z.int().min(100).max(100_000_000);

export const compactionSettings = {
  enabled: z.boolean().default(false).describe("Whether prepare() keeps a thread within a token budget."),
  maxContextWindow: contextWindow.default(128_000).describe("The largest window to use, whatever the model offers."),
  modelContextWindowPercent: share.default(0.9).describe("The budget, as a share of the window."),
  compressPercentage: share.default(0.85).describe("The share of the budget at which a checkpoint falls due."),
  compactionTargetPercentage: share
    .default(0.3)
    .describe("The share of the budget that a prompt should fill just after a checkpoint."),
  compactionRecentTailPercentage: share
    .default(0.2)
    .describe("How much a checkpoint leaves word for word, as a share of the size at which it falls due."),
  compactionRecentTailSoftLimitMultiplier: z
    .number()
    .min(1)
    .max(100)
    .default(1.5)
    .describe("How far the tail may stretch to keep one more group whole."),
  compactionMinRecentGroups: z
    .int()
    .min(0)
    .max(1000)
    .default(2)
    .describe("The fewest groups (a message, or a call with its results) that a checkpoint leaves in the tail."),
  compactionSummaryPercentage: share.default(0.05).describe("The largest share of the budget that a checkpoint takes."),
  compactionSummarySourcePercentage: share
    .default(0.2)
    .describe("The size that a checkpoint aims for, as a share of what it covers."),
  compactionSummaryMinTokens: tokens.default(1000).describe("The least room for a checkpoint, before its two caps."),
  compactionSummaryMaxTokens: tokens.default(10_000).describe("The most tokens in a checkpoint."),
  minMessagesToCompress: z.int().min(1).max(10_000).default(5).describe("The fewest messages worth a summary."),
  maxDefaultWindow: z.int().min(1).max(100_000).default(1000).describe("How many characters a search hit shows."),
  enableTokenCounting: z
    .boolean()
    .default(false)
    .describe("Whether to count exact o200k_base tokens. The estimate runs higher, to suit other tokenizers too."),
  languageModel: name
    .refine((model) => !model.startsWith("local:"), "Only the server's MODEL variable can name a local model.")
    .nullable()
    .default(null)
    .describe("The model that writes summaries, as google:<id> or openai:<id>. With null, the server's own."),
  compactionPrompt: plainText
    .max(20_000)
    .default("")
    .describe("Your own instructions for summaries. When blank, the built-in ones apply."),
  externalizeAtChars: z
    .int()
    .min(1)
    .max(10_000_000)
    .default(6000)
    .describe("A tool result longer than this shows as a preview and a reference."),
  previewChars: z.int().min(0).max(100_000).default(300).describe("How many characters a preview shows."),
  viewInlineChars: z
    .int()
    .min(2)
    .max(1_000_000)
    .default(15_000)
    .describe("The most characters that one read of a reference returns. Such a chunk is not set aside again."),
};

export type CompactionSettings = z.output<z.ZodObject<typeof compactionSettings>>;
