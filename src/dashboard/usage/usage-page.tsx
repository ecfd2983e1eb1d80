"use client";

import { ChartColumn } from "lucide-react";
import type { ReactNode } from "react";
import type { Usage } from "@/contract/inspect/usage";
import { trpc } from "../data/trpc";
import { useFilters } from "../data/url-state";
import { Card, Stats } from "../ui/card";
import { type Column, STEADY, Table } from "../ui/data-table";
import { showMs, showNumber } from "../ui/format";
import { Segments } from "../ui/inputs";
import { Page } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { DayChart, type DayChartProps } from "./day-chart";

type Totals = Omit<Usage["datasets"][number], "dataset">;
type NamedTotals = Totals & { name: string };

const PERIODS = { 7: "7 days", 30: "30 days", 90: "90 days" };

function sumOf(rows: Totals[]): Totals {
  const sum = (field: keyof Totals): number => rows.reduce((total, row) => total + row[field], 0);
  return {
    calls: sum("calls"),
    failures: sum("failures"),
    inputTokens: sum("inputTokens"),
    outputTokens: sum("outputTokens"),
    ms: sum("ms"),
  };
}

function TotalsTable({ title, heading, rows }: { title: string; heading: string; rows: NamedTotals[] }): ReactNode {
  const columns: Column<NamedTotals>[] = [
    { header: heading, cell: ({ name }) => <span className="wrap-anywhere font-medium">{name}</span> },
    { header: "Calls", cell: ({ calls }) => showNumber(calls), isRight: true },
    { header: "Failed", cell: ({ failures }) => showNumber(failures), isRight: true, isExtra: true },
    { header: "Tokens in", cell: ({ inputTokens }) => showNumber(inputTokens), isRight: true },
    { header: "Tokens out", cell: ({ outputTokens }) => showNumber(outputTokens), isRight: true, isExtra: true },
    { header: "Mean time", cell: ({ ms, calls }) => showMs(ms / calls), isRight: true, isExtra: true },
  ];
  return (
    <Card title={title} isFlush className="overflow-hidden">
      <Table label={title} columns={columns} rows={rows} idOf={({ name }) => name} />
    </Card>
  );
}

function ChartCard({ lacking, ...chart }: DayChartProps & { lacking: string | false }): ReactNode {
  return (
    <Card title={chart.title}>
      <div className="flex h-52">
        {lacking ? (
          <Empty icon={ChartColumn} title="Nothing in this period">
            {lacking}
          </Empty>
        ) : (
          <DayChart {...chart} />
        )}
      </div>
    </Card>
  );
}

function Report({ days, models, datasets, latency, latencyByDay }: Usage): ReactNode {
  const total = sumOf(models);
  const on = (day: string): Totals => sumOf(models.filter((row) => row.day === day));
  const timed = new Map(latencyByDay.map((row) => [row.day, row]));
  const byPurpose = Map.groupBy(models, ({ model, purpose }) => `${model} · ${purpose}`);
  const recalls = { days, lacking: !latency && "Each recall is counted and timed here, from the server's side." };
  const calls = {
    days,
    shape: "bars",
    show: showNumber,
    lacking: total.calls === 0 && "Calls to language and embedding models show here.",
  } as const;
  const figures = {
    Recalls: showNumber(latency?.recalls ?? 0),
    "Recall, median / p95": latency ? `${showMs(latency.p50)} / ${showMs(latency.p95)}` : "–",
    "Model calls": showNumber(total.calls),
    Tokens: showNumber(total.inputTokens + total.outputTokens),
  };
  return (
    <>
      <Stats items={figures} />
      <div className="grid gap-4 lg:grid-cols-2">
        <ChartCard
          {...recalls}
          title="Recalls"
          shape="bars"
          show={showNumber}
          series={{ recalls: (day) => timed.get(day)?.recalls }}
        />
        <ChartCard
          {...recalls}
          title="Recall latency"
          shape="lines"
          show={showMs}
          series={{ median: (day) => timed.get(day)?.p50, p95: (day) => timed.get(day)?.p95 }}
        />
        <ChartCard
          {...calls}
          title="Model calls"
          series={{ answered: (day) => on(day).calls - on(day).failures, failed: (day) => on(day).failures }}
        />
        <ChartCard
          {...calls}
          title="Tokens"
          series={{ input: (day) => on(day).inputTokens, output: (day) => on(day).outputTokens }}
        />
      </div>
      {total.calls > 0 && (
        <TotalsTable
          title="By model"
          heading="Model and purpose"
          rows={[...byPurpose].map(([name, rows]) => ({ name, ...sumOf(rows) }))}
        />
      )}
      {datasets.length > 0 && (
        <TotalsTable
          title="Datasets that used the most tokens"
          heading="Dataset"
          rows={datasets.map((row) => ({ ...row, name: row.dataset }))}
        />
      )}
    </>
  );
}

export function UsagePage(): ReactNode {
  const [{ days }, setFilters] = useFilters({ days: "30" });
  const usage = trpc.admin.getUsage.useQuery({ days: Number(days) }, STEADY);
  return (
    <Page
      title="Usage"
      description="Recalls, model calls and tokens, by UTC day."
      actions={
        <Segments label="Period" choices={PERIODS} value={days} onChange={(chosen) => setFilters({ days: chosen })} />
      }
    >
      <Loaded query={usage}>{(data) => <Report {...data} />}</Loaded>
    </Page>
  );
}
