import { tokensIn } from "../data/evidence-recall";
import type { Item } from "./peer";

/**
 * Peers return lists, so this builds their block, as small as a dated one can be: no preamble, no
 * bullets, one heading a day. An item that does not fit is passed over for later ones that do.
 */
export function pack(ranked: Item[], maxTokens: number): string {
  const kept: Item[] = [];
  let used = 0;
  for (const item of ranked) {
    if (used + tokensIn(item.text) > maxTokens) continue;
    const tokens = tokensIn(render([...kept, item]));
    if (tokens > maxTokens) continue;
    kept.push(item);
    used = tokens;
  }
  return render(kept);
}

function render(items: Item[]): string {
  const days = new Map<string, string[]>();
  for (const item of items.toSorted((a, b) => a.saidAt.localeCompare(b.saidAt))) {
    const day = item.saidAt.slice(0, "2023-05-08".length);
    days.set(day, [...(days.get(day) ?? []), item.text]);
  }
  return [...days].flat(2).join("\n");
}
