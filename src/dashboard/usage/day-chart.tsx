import type { ReactNode } from "react";
import { Bar, CartesianGrid, ComposedChart, Legend, Line, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";
import { showDay } from "../ui/format";

const COLOURS = ["var(--primary)", "var(--info)"];
const AXIS = { tick: { fill: "var(--muted-foreground)", fontSize: 11 }, tickLine: false, axisLine: false };
const TOOLTIP = { background: "var(--card)", border: "1px solid var(--border)", borderRadius: 8, fontSize: 12 };

export interface DayChartProps {
  title: string;
  days: string[];
  /** Each series' value on a day. */
  series: Record<string, (day: string) => number | undefined>;
  shape: "bars" | "lines";
  show(value: number): string;
}

export function DayChart({ title, days, series, shape, show }: DayChartProps): ReactNode {
  const names = Object.keys(series);
  const colourOf = (name: string): string | undefined =>
    name === "failed" ? "var(--danger)" : COLOURS[names.indexOf(name)];
  const data = days.map((day) => ({ day, ...Object.fromEntries(names.map((name) => [name, series[name]?.(day)])) }));
  return (
    <ResponsiveContainer height="100%" initialDimension={{ width: 300, height: 200 }}>
      <ComposedChart data={data} aria-label={title} margin={{ top: 8, right: 8, bottom: 0, left: 0 }}>
        <CartesianGrid vertical={false} stroke="var(--border)" />
        <XAxis
          dataKey="day"
          scale="band"
          {...AXIS}
          minTickGap={24}
          tickFormatter={(day) => showDay(day).slice(0, -5)}
        />
        <YAxis {...AXIS} width={56} allowDecimals={shape === "lines"} tickFormatter={show} />
        <Tooltip
          contentStyle={TOOLTIP}
          cursor={{ stroke: "var(--input)" }}
          labelFormatter={(day) => showDay(String(day))}
          formatter={(value) => show(Number(value))}
        />
        <Legend iconType="circle" iconSize={8} wrapperStyle={{ fontSize: 12 }} />
        {names.map((name) =>
          shape === "bars" ? (
            <Bar
              key={name}
              dataKey={name}
              stackId="all"
              fill={colourOf(name)}
              maxBarSize={28}
              isAnimationActive={false}
            />
          ) : (
            <Line
              key={name}
              dataKey={name}
              stroke={colourOf(name)}
              strokeWidth={2}
              connectNulls
              dot={{ r: 2.5, fill: colourOf(name) }}
              isAnimationActive={false}
            />
          ),
        )}
      </ComposedChart>
    </ResponsiveContainer>
  );
}
