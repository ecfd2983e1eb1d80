import { type DatasetOptions, withClient } from "./with-client";

interface RecallOptions extends DatasetOptions {
  maxTokens?: number;
  asOf?: string;
  validAt?: string;
  scope?: string;
  shared?: string[];
  json?: boolean;
}

/** Only the block goes to standard output, so that it can be piped into a prompt. */
export function recall(words: string[], options: RecallOptions): Promise<void> {
  const { url: _url, json, ...request } = options;
  return withClient(options, async (connect) => {
    const recalled = await connect().recall({
      ...request,
      query: words.join(" ") || undefined,
      include: json ? ["raw"] : [],
    });
    if (json) return console.log(JSON.stringify(recalled, null, 2));
    process.stdout.write(recalled.context);
    if (recalled.context === "") console.error("Nothing is remembered.");
    if (recalled.degraded.length > 0) console.error(`Degraded: ${recalled.degraded.join(", ")}.`);
  });
}
