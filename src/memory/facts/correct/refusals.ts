import { SodaError } from "@/contract/errors";
import type { Change } from "@/memory/core/change-dataset";
import type { FactRow } from "../rows";
import type { FactTimeline } from "../timeline/draw-timeline";
import { timelineOf } from "../timeline/redraw";

export function refuseIfEdited({ id, editedInto }: FactRow): void {
  if (editedInto) throw new SodaError("conflict", `Fact ${id} was edited, and is now ${editedInto}. Use that id.`);
}

/** The timeline of a fact that is to be corrected, which must still be believed. */
export async function believedTimeline(change: Change, fact: FactRow): Promise<FactTimeline> {
  refuseIfEdited(fact);
  const timeline = await timelineOf(change, fact.id);
  if (timeline) return timeline;
  throw new SodaError("conflict", `Fact ${fact.id} was retracted, or its messages were rewound. Add it again instead.`);
}
