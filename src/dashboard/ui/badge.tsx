import type { ReactNode } from "react";
import { cn } from "./cn";

export const TONES = {
  neutral: "bg-muted text-muted-foreground",
  good: "bg-primary-soft text-primary",
  info: "bg-info-soft text-info",
  warning: "bg-warning-soft text-warning",
  danger: "bg-danger-soft text-danger",
};
export type Tone = keyof typeof TONES;

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span
      className={cn(
        "inline-block max-w-56 shrink-0 truncate rounded px-1.5 align-middle font-medium text-xs leading-5",
        TONES[tone],
      )}
    >
      {children}
    </span>
  );
}

export function Notice({ tone = "info", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <div
      role={tone === "danger" ? "alert" : undefined}
      className={cn("wrap-anywhere whitespace-pre-line rounded-md px-3 py-2", TONES[tone])}
    >
      {children}
    </div>
  );
}
