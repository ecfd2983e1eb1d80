"use client";

import { ChartGantt } from "lucide-react";
import type { ReactNode } from "react";
import type { Lane, Timeline } from "@/contract/inspect/timeline";
import { trpc } from "../data/trpc";
import { useDataset, useFilters, usePlace } from "../data/url-state";
import { STEADY } from "../ui/data-table";
import { Filter, Segments } from "../ui/inputs";
import { Toolbar } from "../ui/page";
import { Pager } from "../ui/pager";
import { Empty, Loaded, NoMatch } from "../ui/states";
import { momentsOf, scaleOf } from "./geometry";
import { BothAxes, Lanes, Legend } from "./lanes";
import { TimeControl } from "./time-control";

const FACTS_PER_PAGE = 20;
const SLIDER_STEPS = 200;
const PERIODS = { 7: "Week", 30: "Month", 365: "Year", all: "All" };

function timeIn(text: string): number | null {
  return Number.isNaN(Date.parse(text)) ? null : Date.parse(text);
}

function isoOf(time: number | null): string {
  return time === null ? "" : new Date(time).toISOString();
}

/** What changed most comes first, since that is what a timeline is for. */
function byChanges(a: Lane, b: Lane): number {
  return b.beliefs.length - a.beliefs.length || a.predicate.localeCompare(b.predicate);
}

function Chart({ timeline, period }: { timeline: Timeline; period: string }): ReactNode {
  const [view, setView] = useFilters({ trueAt: "", knownAt: "", lane: "" }, []);
  const lanes = timeline.lanes.toSorted(byChanges);
  const moments = momentsOf(lanes.flatMap(({ beliefs }) => beliefs));
  const now = Math.max(Date.parse(timeline.now), ...moments);
  const [trueAt, knownAt] = [timeIn(view.trueAt) ?? now, timeIn(view.knownAt) ?? now];
  const axis = { scale: scaleOf(lanes, now, Number(period) || null), trueAt };
  const chosen = lanes.find(({ key }) => key === view.lane) ?? lanes[0];
  const setTrueAt = (time: number | null): void => setView({ trueAt: isoOf(time) });
  const setKnownAt = (time: number | null): void => setView({ knownAt: isoOf(time) });
  const knownStep = view.knownAt ? moments.findLastIndex((moment) => moment <= knownAt) : moments.length;
  return (
    <>
      <div className="grid gap-4 lg:grid-cols-2">
        <TimeControl
          label="True at"
          question="What held in the user's life then?"
          time={trueAt}
          isNow={!view.trueAt}
          onChange={setTrueAt}
          slider={{ min: 0, max: 100, step: 100 / SLIDER_STEPS, value: axis.scale(trueAt) }}
          onSlide={(share) => setTrueAt(Number(axis.scale.invert(share)))}
        />
        <TimeControl
          label="Known at"
          question="What had Soda been told by then?"
          time={knownAt}
          isNow={!view.knownAt}
          onChange={setKnownAt}
          slider={{ min: 0, max: moments.length, value: knownStep, className: "accent-info" }}
          onSlide={(step) => setKnownAt(moments[step] ?? null)}
        />
      </div>
      <section aria-label="Facts over time" className="overflow-hidden rounded-lg border bg-card">
        <Lanes
          lanes={lanes}
          chosen={chosen}
          onChoose={({ key }) => setView({ lane: key })}
          axis={axis}
          knownAt={knownAt}
        />
        <Pager next={timeline.nextCursor} />
      </section>
      {chosen && <BothAxes lane={chosen} onKnownAt={setKnownAt} axis={axis} knownAt={knownAt} />}
    </>
  );
}

export function TimelinePage(): ReactNode {
  const [{ q }, setFilters] = useFilters({ q: "" });
  const [{ period }, setPeriod] = useFilters({ period: "all" }, []);
  const input = { dataset: useDataset(), q, cursor: usePlace("cursor")[0], limit: FACTS_PER_PAGE };
  const none = (
    <Empty icon={ChartGantt} title="Nothing to draw yet">
      Each fact becomes a bar for the time in which it was true. When a later one replaces it, both stay.
    </Empty>
  );
  return (
    <>
      <Toolbar end={<Legend />}>
        <Filter label="Filter by words" value={q} onChange={(typed) => setFilters({ q: typed })} />
        <Segments
          label="Period"
          choices={PERIODS}
          value={period}
          onChange={(chosen) => setPeriod({ period: chosen })}
        />
      </Toolbar>
      <Loaded query={trpc.admin.getTimeline.useQuery(input, STEADY)}>
        {(timeline) =>
          timeline.lanes.length > 0 ? <Chart timeline={timeline} period={period} /> : q ? <NoMatch /> : none
        }
      </Loaded>
    </>
  );
}
