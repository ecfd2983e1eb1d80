"use client";

import { Waypoints } from "lucide-react";
import type { ReactNode } from "react";
import type { EntityPage } from "@/contract/fact-reads";
import { entityType, USER } from "@/contract/facts";
import { trpc } from "../data/trpc";
import { useDataset, useFilters, usePlace } from "../data/url-state";
import { TYPE_CHOICES } from "../facts/fact-forms";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Muted } from "../ui/card";
import { type Column, DataTable, ROW_ACTION, STEADY } from "../ui/data-table";
import { showNumber } from "../ui/format";
import { Filter, Select } from "../ui/inputs";
import { Toolbar } from "../ui/page";
import { CAPPED, PAGE_ROWS, showCapped } from "../ui/pager";
import { Empty, NoMatch } from "../ui/states";
import { EntityPanel } from "./entity-panel";

export function EntitiesPage(): ReactNode {
  const dataset = useDataset();
  const [{ q, type }, setFilters] = useFilters({ q: "", type: "" });
  const [entityId, setEntityId] = usePlace("entity");
  const [, setLinks] = usePlace("links");
  const input = {
    dataset,
    q,
    type: entityType.safeParse(type).data,
    cursor: usePlace("cursor")[0],
    limit: PAGE_ROWS,
    ...CAPPED,
  };
  function open(id: string | null): void {
    setEntityId(id);
    setLinks(null);
  }
  const columns: Column<EntityPage["entities"][number]>[] = [
    {
      header: "Entity",
      cell: (entity) => (
        <button type="button" {...ROW_ACTION} onClick={() => open(entity.entityId)}>
          {entity.name}
        </button>
      ),
    },
    { header: "Type", cell: (entity) => <Badge>{TYPE_CHOICES[entity.type]}</Badge> },
    { header: "Other names", cell: ({ aliases }) => <Muted>{aliases.join(", ") || "–"}</Muted>, isExtra: true },
    { header: "Facts", cell: ({ factCount }) => showNumber(factCount), isRight: true },
  ];
  const none = (
    <Empty icon={Waypoints} title="No entities yet">
      They are the people, places and things that facts name.
    </Empty>
  );
  return (
    <>
      <Toolbar
        end={
          <Button onClick={() => open(USER)}>
            <Waypoints /> The user's graph
          </Button>
        }
      >
        <Filter label="Filter by name" value={q} onChange={(typed) => setFilters({ q: typed })} />
        <Select
          aria-label="Type"
          choices={{ "": "All types", ...TYPE_CHOICES }}
          value={type}
          onChange={(event) => setFilters({ type: event.target.value })}
        />
      </Toolbar>
      <DataTable
        label="Entities"
        query={trpc.browseEntities.useQuery(input, STEADY)}
        page={({ entities, nextCursor, total }) => ({
          rows: entities,
          next: nextCursor,
          summary: showCapped(total),
        })}
        columns={columns}
        idOf={(entity) => entity.entityId}
        empty={q || type ? <NoMatch /> : none}
      />
      {entityId && <EntityPanel dataset={dataset} entityId={entityId} onOpen={open} />}
    </>
  );
}
