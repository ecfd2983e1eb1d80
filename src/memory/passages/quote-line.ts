import { oneLine } from "@/contract/text";
import { countTokens } from "@/models/tokens";

/** The start of a quote's line. A name that holds a colon is put in quotes, or it could pass for someone else's words. */
export function speakerLabel(speaker: string): string {
  const name = oneLine(speaker);
  return `- ${name.includes(":") ? JSON.stringify(name) : name}:`;
}

/** The rest of a quote's line. It starts with a space, which also starts a token. */
export function quotedText(text: string): string {
  return ` ${oneLine(text)}\n`;
}

export function quotedTokens(text: string): number {
  return countTokens(quotedText(text));
}
