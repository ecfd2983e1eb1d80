import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { alignHistory } from "./align-history";

/** Words stand for messages, and `_` for one that was deleted. Every other message is the user's. */
function sync(thread: string, history: string, options = {}) {
  const words = (text: string) => text.split(" ").filter(Boolean);
  let parent = 0;
  const stored = words(thread).flatMap((contentHash, index) => {
    if (contentHash === "_") return [];
    const place = { sequence: index + 1, parent, holes: index - parent };
    parent = place.sequence;
    return [{ contentHash, id: null, isHuman: index % 2 === 0, isLive: true, ...place }];
  });
  const sent = words(history).map((contentHash) => ({ contentHash, id: null, isHuman: true }));
  const { newFrom, after } = alignHistory(sent, stored, { history: true, ...options });
  const switches = after !== null && (newFrom < sent.length || options.regenerate);
  const kept = stored.filter(({ sequence }) => !switches || sequence <= after);
  return [...kept, ...sent.slice(newFrom)].map(({ contentHash }) => contentHash).join(" ");
}

describe("aligning a history", () => {
  it.each([
    ["a longer one", "a b", "a b c", "a b c"],
    ["the same one", "a b c", "a b c", "a b c"],
    ["an edit", "a b c d", "a b C", "a b C"],
    ["an edit that keeps what follows", "a b c d e f", "a b C d e f g", "a b C d e f g"],
    ["an edit of the first message that keeps what follows", "a b c d", "A b c d", "A b c d"],
    ["a regenerated reply", "a b c d", "a b c D", "a b c D"],
    ["its last messages", "a b c d e f", "d e f g", "a b c d e f g"],
    ["its last messages, with a regenerated reply", "a b c d e f", "c d e F", "a b c d e F"],
    ["its first messages", "a b c d", "a b", "a b c d"],
    ["a second yes", "yes b", "yes b yes", "yes b yes"],
    ["a second yes, with nothing between", "a b yes", "a b yes yes", "a b yes yes"],
    ["a second yes that comes alone", "a b yes d", "yes", "a b yes d yes"],
    ["a second yes that is edited", "yes ok yes ok", "yes ok no", "yes ok no"],
    ["one that shares nothing", "a b", "x", "a b x"],
    ["one that starts with the app's own summary", "a b c d e f", "summary e f g", "a b c d e f g"],
    ["one that holds a deleted message", "a b _ d", "a b c d e", "a b d e"],
    ["one that has dropped the deleted message too", "a b _ d", "a b d e", "a b d e"],
    ["one that holds expired messages", "_ _ c d", "a b c d e", "c d e"],
  ])("takes %s", (_, thread, history, expected) => {
    expect(sync(thread, history)).toBe(expected);
  });

  it("sees an edit of the first message in a history that is known to be whole", () => {
    expect(sync("a b c d", "A", { history: "whole" })).toBe("A");
  });

  it("retires the last reply when a new one is wanted, but no conversation for a second greeting", () => {
    expect(sync("a b c d", "a b c", { regenerate: true })).toBe("a b c");
    expect(sync("hi b", "hi", { regenerate: true })).toBe("hi");
    expect(sync("hi b c d", "hi", { regenerate: true })).toBe("hi b c d hi");
  });

  it("places a history at either end of a long thread", () => {
    const long = Array.from({ length: 500 }, (_, index) => `m${index}`).join(" ");
    expect(sync(long, "m0 m1 edit")).toBe("m0 m1 edit");
    expect(sync(long, "m498 m499 new")).toBe(`${long} new`);
  });

  const chat = fc.array(fc.constantFrom("yes", "ok", "no"), { minLength: 1, maxLength: 12 });

  it("adds just the new messages of a history that only grew, however much it repeats itself", () => {
    const grows = fc.property(chat, chat, (thread, more) => {
      const history = [...thread, ...more].join(" ");
      expect(sync(thread.join(" "), history)).toBe(history);
    });
    fc.assert(grows, { seed: 5, numRuns: 2000 });
  });

  it("leaves the thread equal to any whole history for which a reply is wanted", () => {
    const follows = fc.property(chat, chat, (thread, history) => {
      expect(sync(thread.join(" "), history.join(" "), { history: "whole", regenerate: true })).toBe(history.join(" "));
    });
    fc.assert(follows, { seed: 5, numRuns: 2000 });
  });
});
