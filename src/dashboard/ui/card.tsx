import type { ReactNode } from "react";
import { cn } from "./cn";
import { showRelative, showTime } from "./format";

interface Props {
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
  /** For content that brings its own padding, such as a list. */
  isFlush?: boolean;
  className?: string;
  children: ReactNode;
}

export function Card({ title, description, actions, isFlush, className, children }: Props): ReactNode {
  return (
    <section
      aria-label={typeof title === "string" ? title : undefined}
      className={cn("flex min-w-0 flex-col rounded-lg border bg-card", className)}
    >
      <header className="flex min-h-12 flex-wrap items-center gap-x-3 gap-y-2 border-b px-4 py-2.5">
        <div className="min-w-40 flex-1">
          <h2 className="wrap-anywhere font-semibold">{title}</h2>
          {description && <p className="text-muted-foreground">{description}</p>}
        </div>
        {actions}
      </header>
      <div className={cn("flex min-h-0 flex-1 flex-col", !isFlush && "gap-3 p-4")}>{children}</div>
    </section>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="flex min-w-0 flex-col gap-2">
      <h3 className="font-medium text-muted-foreground text-xs uppercase tracking-wide">{title}</h3>
      {children}
    </section>
  );
}

/** Named values. One that is null or false is left out. */
export function Details({ items }: { items: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-6 gap-y-1.5">
      {Object.entries(items)
        .filter(([, value]) => value != null && value !== false)
        .map(([name, value]) => (
          <div key={name} className="contents">
            <dt className="text-muted-foreground">{name}</dt>
            <dd className="wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Stats({ items, isLoading }: { items: Record<string, string>; isLoading?: boolean }): ReactNode {
  return (
    <dl aria-busy={isLoading || undefined} className="grid grid-cols-2 gap-3 lg:grid-cols-4">
      {Object.entries(items).map(([name, value]) => (
        <div key={name} className="rounded-lg border bg-card px-4 py-3">
          <dt className="text-muted-foreground">{name}</dt>
          <dd className="mt-1 font-semibold text-base tabular-nums tracking-tight sm:text-xl">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Ago({ time }: { time: string }): ReactNode {
  return (
    <time dateTime={time} title={showTime(time)} className="whitespace-nowrap text-muted-foreground">
      {showRelative(time)}
    </time>
  );
}

export function Muted({ children }: { children: ReactNode }): ReactNode {
  return <span className="text-muted-foreground">{children}</span>;
}
