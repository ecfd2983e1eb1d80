import { Pin } from "lucide-react";
import type { ReactNode } from "react";
import type { Fact } from "@/contract/facts";
import { MINUTE_MS } from "@/contract/time";
import { usePlace } from "../data/url-state";
import { Badge } from "../ui/badge";
import { ROW_ACTION } from "../ui/data-table";
import { showDay } from "../ui/format";

type Stretch = Pick<Fact, "validAt" | "validUntil">;

export function Claim({ fact }: { fact: Pick<Fact, "subject" | "predicate" | "object"> }): ReactNode {
  return (
    <>
      {fact.subject} <span className="font-normal text-muted-foreground">{fact.predicate}</span> {fact.object}
    </>
  );
}

/** Opens the fact's panel. */
export function FactButton({ fact }: { fact: Fact }): ReactNode {
  const [, open] = usePlace("fact");
  return (
    <button type="button" {...ROW_ACTION} onClick={() => open(fact.factId)}>
      <span className="line-clamp-3">
        <Claim fact={fact} />
        {fact.pinned && <Pin aria-label="pinned" className="ml-1.5 inline size-3.5 text-primary" />}
      </span>
    </button>
  );
}

export function FactState({ fact }: { fact: Fact }): ReactNode {
  // The server's clock may be a little ahead of the browser's, and what was just said is no plan.
  const now = Date.now() + MINUTE_MS;
  if (fact.invalidAt) return <Badge tone="warning">Superseded</Badge>;
  if (fact.validUntil && Date.parse(fact.validUntil) <= now) return <Badge>Ended</Badge>;
  return Date.parse(fact.validAt) > now ? <Badge tone="info">Planned</Badge> : <Badge tone="good">Current</Badge>;
}

export function showStretch({ validAt, validUntil }: Stretch): string {
  if (validUntil === null) return `from ${showDay(validAt)}`;
  return validAt === validUntil ? `until ${showDay(validUntil)}` : `${showDay(validAt)} – ${showDay(validUntil)}`;
}

/** One line of a list of facts. */
export function FactLine({ fact, children }: { fact: Fact; children?: ReactNode }): ReactNode {
  return (
    <li className="flex items-start justify-between gap-3 px-4 py-2">
      <div className="min-w-0">
        <FactButton fact={fact} />
        <p className="text-muted-foreground text-xs">{showStretch(fact)}</p>
      </div>
      <div className="flex flex-wrap items-center justify-end gap-1.5">{children ?? <FactState fact={fact} />}</div>
    </li>
  );
}
