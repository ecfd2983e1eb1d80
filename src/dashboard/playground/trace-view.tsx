import type { ReactNode } from "react";
import type { ProfileLine } from "@/contract/profile";
import type { Trace, TracedCandidate } from "@/contract/recall";
import { OUTCOMES } from "../recalls/reasons";
import { Badge } from "../ui/badge";
import { Details, Section } from "../ui/card";
import { type Column, Table } from "../ui/data-table";
import { showDay, showMs } from "../ui/format";

const SHOWN_SIGNALS = 6;

/** What moved the score most, up or down, and the sum of the rest. All candidates start from much the same base. */
function reasonsOf({ base: _, ...signals }: TracedCandidate["signals"]): string[] {
  const parts = Object.entries(signals).sort(([, a], [, b]) => Math.abs(b) - Math.abs(a));
  const rest = parts.splice(SHOWN_SIGNALS);
  if (rest.length > 0) parts.push([`${rest.length} more`, rest.reduce((sum, [, value]) => sum + value, 0)]);
  return parts.map(([name, value]) => {
    const words = name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
    return `${words} ${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(1)}`;
  });
}

const columns: Column<TracedCandidate>[] = [
  {
    header: "Candidate",
    cell: ({ kind, text, signals }) => (
      <>
        <p className="wrap-anywhere line-clamp-2">{kind === "quote" ? <q>{text}</q> : text}</p>
        <p className="text-muted-foreground text-xs">{[kind, ...reasonsOf(signals)].join(" · ")}</p>
      </>
    ),
  },
  { header: "Score", cell: ({ score }) => score.toFixed(2), isRight: true, isExtra: true },
  {
    header: "Outcome",
    cell: ({ kept, reason }) => <Badge tone={kept ? "good" : "neutral"}>{OUTCOMES[reason]}</Badge>,
    isRight: true,
  },
];

export function TraceView({ trace, profile }: { trace: Trace; profile: ProfileLine[] }): ReactNode {
  const { terms, speakers, periods, hidden, stageMs, candidates } = trace;
  const hiddenFor = [...Map.groupBy(hidden, ({ reason }) => reason.replaceAll("_", " "))];
  const items = {
    Keywords: terms.join(", ") || "none",
    Speakers: speakers.join(", ") || null,
    Periods: periods.map(({ from, until }) => `${showDay(from)} – ${showDay(until)}`).join(", ") || null,
    Hidden: hiddenFor.map(([reason, matches]) => `${matches.length} ${reason}`).join(", ") || null,
    Stages: Object.entries(stageMs)
      .map(([stage, ms]) => `${stage} ${showMs(ms)}`)
      .join(" · "),
  };
  return (
    <>
      <Details items={items} />
      {profile.length > 0 && (
        <Section title="Profile">
          <ul className="divide-y rounded-md border">
            {profile.map(({ text, kind }) => (
              <li key={text} className="flex items-start justify-between gap-3 px-4 py-2">
                <p className="wrap-anywhere line-clamp-2">{text}</p>
                <Badge tone="good">{kind}</Badge>
              </li>
            ))}
          </ul>
        </Section>
      )}
      {candidates.length > 0 && (
        <div className="overflow-hidden rounded-md border">
          <Table
            label="Candidates"
            columns={columns}
            rows={candidates}
            idOf={({ kind, id, text }) => `${kind} ${id} ${text}`}
          />
        </div>
      )}
    </>
  );
}
