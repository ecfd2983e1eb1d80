import { type ReactNode, useMemo } from "react";
import type { Neighbourhood } from "@/contract/fact-reads";
import { USER } from "@/contract/facts";
import { trpc } from "../data/trpc";
import { usePlace } from "../data/url-state";
import { FactLine } from "../facts/fact-parts";
import { Section } from "../ui/card";
import { cn } from "../ui/cn";
import { Dialog } from "../ui/dialog";
import { CAPPED, Pager, showCapped } from "../ui/pager";
import { Loaded } from "../ui/states";
import { layOut } from "./graph-layout";

/** More names than this would overlap. */
const LINKS_PER_PAGE = 14;
const PLACED = "absolute max-w-[28%] -translate-1/2 truncate text-xs";

interface Props {
  entityId: string;
  onOpen(entityId: string | null): void;
}

function Graph({ neighbourhood, entityId, onOpen }: Props & { neighbourhood: Neighbourhood }): ReactNode {
  const { nodes, edges } = useMemo(() => layOut(neighbourhood, entityId), [neighbourhood, entityId]);
  return (
    <figure aria-label="Neighbourhood" className="relative h-96 shrink-0 rounded-lg border bg-sidebar">
      <svg role="presentation" className="size-full">
        {edges.map(({ source, target, stands }) => (
          <line
            key={`${source.id} ${target.id}`}
            x1={`${source.x}%`}
            y1={`${source.y}%`}
            x2={`${target.x}%`}
            y2={`${target.y}%`}
            strokeDasharray={stands ? undefined : "4 4"}
            className={stands ? "stroke-primary/50" : "stroke-muted-foreground/50"}
          />
        ))}
      </svg>
      {edges.map(({ source, target, predicates }) => {
        const [near, far] = source.id === entityId ? [source, target] : [target, source];
        const place = { left: `${near.x * 0.42 + far.x * 0.58}%`, top: `${near.y * 0.42 + far.y * 0.58}%` };
        return (
          <span
            key={`${source.id} ${target.id}`}
            style={place}
            className={cn(PLACED, "bg-sidebar px-1 text-muted-foreground")}
          >
            {predicates.join(", ")}
          </span>
        );
      })}
      {nodes.map(({ id, name, isEntity, x, y }) => (
        <button
          key={id}
          type="button"
          title={name}
          disabled={!isEntity || id === entityId}
          onClick={() => onOpen(id)}
          style={{ left: `${x}%`, top: `${y}%` }}
          className={cn(
            PLACED,
            "border border-input bg-card px-2.5 py-1 font-medium shadow-xs enabled:hover:border-primary",
            isEntity ? "rounded-full" : "rounded font-normal",
            id === entityId && "border-primary bg-primary text-primary-foreground",
          )}
        >
          {name}
        </button>
      ))}
    </figure>
  );
}

export function EntityPanel({ dataset, entityId, onOpen }: Props & { dataset: string }): ReactNode {
  const paging = { cursor: usePlace("links")[0], limit: LINKS_PER_PAGE, ...CAPPED };
  const query = trpc.getNeighbourhood.useQuery({ dataset, name: entityId, includeInvalidated: true, ...paging });
  const name =
    entityId === USER ? "The user" : query.data?.entities.find((entity) => entity.entityId === entityId)?.name;
  return (
    <Dialog
      place="right"
      title={name ?? "Entity"}
      description="A dashed line is a fact that was superseded."
      onClose={() => onOpen(null)}
    >
      <Loaded query={query}>
        {(data) => (
          <>
            <Graph neighbourhood={data} entityId={entityId} onOpen={onOpen} />
            <Section title="Facts">
              <div className="rounded-lg border">
                <ul className="divide-y">
                  {data.links.map(({ fact }) => (
                    <FactLine key={fact.factId} fact={fact} />
                  ))}
                </ul>
                <Pager name="links" next={data.nextCursor} summary={showCapped(data.total)} />
              </div>
            </Section>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
