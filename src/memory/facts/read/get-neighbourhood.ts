import type { ListFactsInput, Neighbourhood } from "@/contract/fact-reads";
import { isAnyOf } from "@/db/many";
import { entities } from "@/db/schema/facts";
import type { Context } from "@/memory/core/context";
import { entityFields } from "./list-entities";
import { readFactPage } from "./list-facts";

/** A page of facts as the links of a graph, with the entities at their ends. */
export async function getNeighbourhood(ctx: Context, input: ListFactsInput): Promise<Neighbourhood> {
  const { facts, rows, total, nextCursor } = await readFactPage(ctx, input);
  const links = facts.map((fact, index) => ({
    fact,
    subjectEntityId: rows[index]?.fact.subjectEntityId ?? null,
    objectEntityId: rows[index]?.fact.objectEntityId ?? null,
  }));
  const ends = links.flatMap((link) => [link.subjectEntityId ?? [], link.objectEntityId ?? []].flat());
  const found = await ctx.db.select(entityFields).from(entities).where(isAnyOf(entities.id, ends)).orderBy(entities.id);
  return { entities: found, links, total, nextCursor };
}
