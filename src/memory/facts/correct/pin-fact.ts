import { eq } from "drizzle-orm";
import type { OneFact, PinFactInput } from "@/contract/fact-writes";
import { facts } from "@/db/schema/facts";
import type { Context } from "@/memory/core/context";
import { changeFact } from "../find-fact";
import { loadFact } from "../read/load-facts";
import { refuseIfEdited } from "./refusals";

export function pinFact(ctx: Context, input: PinFactInput): Promise<OneFact> {
  return changeFact(ctx, input, async ({ tx, version, at }, fact) => {
    refuseIfEdited(fact);
    await tx.update(facts).set({ pinned: input.pinned, version }).where(eq(facts.id, fact.id));
    return { fact: await loadFact(tx, fact.id, at) };
  });
}
