import type { ReactNode } from "react";
import type { StepRun } from "@/contract/episodes";
import { Badge, Notice, type Tone } from "../ui/badge";
import { showMs, showNumber, showTime } from "../ui/format";

const OUTCOMES: Record<StepRun["outcome"], { label: string; tone: Tone; bar: string }> = {
  done: { label: "Done", tone: "good", bar: "bg-primary" },
  failed: { label: "Failed", tone: "danger", bar: "bg-danger" },
  rate_limited: { label: "Rate limited", tone: "warning", bar: "bg-warning" },
  model_down: { label: "Model down", tone: "warning", bar: "bg-warning" },
  capped: { label: "Daily cap", tone: "warning", bar: "bg-warning" },
  interrupted: { label: "Interrupted", tone: "warning", bar: "bg-warning" },
};

function costOf({ model, inputTokens, outputTokens }: StepRun): string {
  return model ? `${model} · ${showNumber(inputTokens)} tokens in, ${showNumber(outputTokens)} out` : "No model call";
}

/** A waterfall of the runs. The waits between them are left out, since one retry's would dwarf all the work. */
export function StepRuns({ steps }: { steps: StepRun[] }): ReactNode {
  const msIn = (runs: StepRun[]): number => runs.reduce((sum, run) => sum + run.durationMs, 0);
  const percent = (ms: number): string => `${(99 * ms) / (msIn(steps) || 1)}%`;
  return (
    <ol className="divide-y rounded-lg border">
      {steps.map((run, index) => (
        <li key={`${run.step} ${run.startedAt}`} className="flex flex-col gap-1.5 px-4 py-2.5">
          <div className="grid grid-cols-[5rem_minmax(0,1fr)_3.5rem] items-center gap-3">
            <span className="font-medium capitalize">{run.step}</span>
            <span className="h-2 rounded-full bg-muted">
              <span
                className={`block h-full min-w-1 rounded-full ${OUTCOMES[run.outcome].bar}`}
                style={{ marginLeft: percent(msIn(steps.slice(0, index))), width: percent(run.durationMs) }}
              />
            </span>
            <span className="text-right tabular-nums">{showMs(run.durationMs)}</span>
          </div>
          <p className="wrap-anywhere flex flex-wrap items-center gap-x-2 text-muted-foreground text-xs">
            <Badge tone={OUTCOMES[run.outcome].tone}>{OUTCOMES[run.outcome].label}</Badge> {showTime(run.startedAt)} ·{" "}
            {costOf(run)}
          </p>
          {run.error && <Notice tone="warning">{run.error}</Notice>}
        </li>
      ))}
    </ol>
  );
}
