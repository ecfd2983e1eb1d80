import fc from "fast-check";
import { expect, it } from "vitest";
import { conversations } from "@/testing/fuzz/conversations";
import { fuzz } from "@/testing/fuzz/fuzz";
import { mutatedJson } from "@/testing/fuzz/mutations";
import { SodaError } from "../errors";
import { storableText } from "../text";
import { newMessages } from "./message";
import { piecesOf } from "./pieces";
import { withPieces, withPieceText } from "./rewrite";
import { isHuman, speakerOf, spokenText } from "./spoken-text";

it("reads and rewrites any message that a write would take", async () => {
  const { taken, refused } = await fuzz(fc.oneof(...conversations.map(mutatedJson)), 2000, async (sent) => {
    const { data: messages } = newMessages.safeParse(sent);
    if (!messages) throw new SodaError("invalid", "Not messages.");
    for (const message of messages) {
      const derived = spokenText(message) + speakerOf(message);
      expect(storableText(derived) === derived).toBe(true);
      expect(isHuman(message) && message.role !== "user").toBe(false);
      const pieces = piecesOf(message);
      for (const piece of pieces) piecesOf(withPieces(withPieceText(message, piece, "Short."), [piece]));
    }
  });
  expect(Math.min(taken, refused)).toBeGreaterThan(100);
});
