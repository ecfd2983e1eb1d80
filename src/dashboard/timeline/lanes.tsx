import type { ReactNode } from "react";
import type { Lane } from "@/contract/inspect/timeline";
import { Badge } from "../ui/badge";
import { Card } from "../ui/card";
import { cn } from "../ui/cn";
import { showTime } from "../ui/format";
import { isKnownAt, momentsOf } from "./geometry";
import { type Axis, BAR_STYLES, LINE, Ruler, Track } from "./track";

const MOST_MOMENTS = 12;
const LABEL = "flex min-w-0 items-center gap-1.5 px-4 py-1.5 text-left -outline-offset-2 hover:bg-muted";

interface View {
  axis: Axis;
  knownAt: number;
}

export function Legend(): ReactNode {
  const names = { holds: "True then", over: "Over by then", "to come": "Still to come" };
  return (
    <ul className="flex flex-wrap gap-x-4 text-muted-foreground text-xs">
      {Object.entries(names).map(([standing, name]) => (
        <li key={standing} className="flex items-center gap-1.5">
          <span className={cn("h-2.5 w-4 rounded-sm border", BAR_STYLES[standing as keyof typeof names])} /> {name}
        </li>
      ))}
    </ul>
  );
}

export function Lanes({
  lanes,
  chosen,
  onChoose,
  axis,
  knownAt,
}: View & { lanes: Lane[]; chosen?: Lane; onChoose(lane: Lane): void }): ReactNode {
  return (
    <>
      <Ruler heading="When it was true →" axis={axis} />
      <ul>
        {lanes.map((lane) => (
          <li key={lane.key} aria-label={`${lane.subject} ${lane.predicate}`} className={cn(LINE, "border-t")}>
            <button
              type="button"
              aria-pressed={lane === chosen}
              onClick={() => onChoose(lane)}
              className={cn(LABEL, "aria-pressed:shadow-[inset_3px_0_var(--info)]")}
            >
              <span className="truncate">
                <span className="text-muted-foreground">{lane.subject}</span>{" "}
                <span className="font-medium">{lane.predicate}</span>
              </span>
              {lane.scope && <Badge>{lane.scope}</Badge>}
            </button>
            <Track
              beliefs={lane.beliefs.filter((belief) => isKnownAt(belief, knownAt))}
              axis={axis}
              none="Not known then"
            />
          </li>
        ))}
      </ul>
    </>
  );
}

/** One lane on both axes: a row for each state of Soda's knowledge, and in it what was then thought true when. */
export function BothAxes({
  lane,
  onKnownAt,
  axis,
  knownAt,
}: View & { lane: Lane; onKnownAt(time: number): void }): ReactNode {
  const moments = momentsOf(lane.beliefs);
  const inForce = moments.findLastIndex((moment) => moment <= knownAt);
  const first = Math.max(0, Math.min(inForce, moments.length - MOST_MOMENTS));
  return (
    <Card
      title={`How Soda's view of “${lane.subject} ${lane.predicate}” changed`}
      description="Each row is what it believed from that moment on. Choose a line above for another."
      isFlush
      className="overflow-hidden"
    >
      <Ruler heading="When it was known ↓" axis={axis} />
      <ol>
        {moments.slice(first, first + MOST_MOMENTS).map((moment, index) => (
          <li key={moment} className={cn(LINE, "border-t", first + index === inForce && "bg-info-soft/50")}>
            <button
              type="button"
              aria-pressed={first + index === inForce}
              onClick={() => onKnownAt(moment)}
              className={cn(
                LABEL,
                "text-muted-foreground tabular-nums aria-pressed:font-medium aria-pressed:text-info aria-pressed:shadow-[inset_3px_0_var(--info)]",
              )}
            >
              {showTime(moment)}
            </button>
            <Track
              beliefs={lane.beliefs.filter((belief) => isKnownAt(belief, moment))}
              axis={axis}
              none="Nothing believed"
            />
          </li>
        ))}
      </ol>
    </Card>
  );
}
