"use client";

import { RefreshCw, ScanSearch, X } from "lucide-react";
import type { ReactNode } from "react";
import type { LoggedRecall } from "@/contract/inspect/recalls";
import { trpc } from "../data/trpc";
import { useDataset, useFilters, usePlace } from "../data/url-state";
import { Button } from "../ui/button";
import { Ago } from "../ui/card";
import { type Column, DataTable, ROW_ACTION, STEADY } from "../ui/data-table";
import { showMs, showNumber } from "../ui/format";
import { Filter } from "../ui/inputs";
import { Link } from "../ui/link";
import { Toolbar } from "../ui/page";
import { PAGE_ROWS } from "../ui/pager";
import { Empty, NoMatch } from "../ui/states";
import { QueryText, RecallPanel } from "./recall-panel";

export function RecallsPage(): ReactNode {
  const dataset = useDataset();
  const [{ q, served, thread }, setFilters] = useFilters({ q: "", served: "", thread: "" });
  const [recallId, open] = usePlace("recall");
  const filter = { q, factId: served || undefined, threadId: thread || undefined };
  const recalls = trpc.admin.listRecalls.useQuery(
    { dataset, ...filter, cursor: usePlace("cursor")[0], limit: PAGE_ROWS },
    STEADY,
  );
  const columns: Column<LoggedRecall>[] = [
    {
      header: "Query",
      cell: (recall) => (
        <button type="button" {...ROW_ACTION} onClick={() => open(recall.recallId)}>
          <span className="line-clamp-2">
            <QueryText query={recall.query} />
          </span>
        </button>
      ),
    },
    { header: "Facts", cell: ({ factCount }) => factCount, isRight: true, isExtra: true },
    { header: "Quotes", cell: ({ quoteCount }) => quoteCount, isRight: true, isExtra: true },
    { header: "Note passages", cell: ({ noteCount }) => noteCount, isRight: true, isExtra: true },
    { header: "Tokens", cell: ({ tokenCount }) => showNumber(tokenCount), isRight: true, isExtra: true },
    { header: "Took", cell: ({ ms }) => showMs(ms), isRight: true, isExtra: true },
    { header: "Asked", cell: ({ createdAt }) => <Ago time={createdAt} />, isRight: true },
  ];
  const none = (
    <Empty icon={ScanSearch} title="No recalls in the log">
      Each one shows here with what it served, so that you can trace an answer back to a message. They are kept for as
      long as{" "}
      <Link to="/settings" params={{ group: "retention" }}>
        recallDays
      </Link>{" "}
      says.
    </Empty>
  );
  return (
    <>
      <Toolbar
        end={
          <Button isBusy={recalls.isRefetching} onClick={() => recalls.refetch()}>
            <RefreshCw /> Refresh
          </Button>
        }
      >
        <Filter label="Filter by query" value={q} onChange={(typed) => setFilters({ q: typed })} />
        {(served || thread) && (
          <Button onClick={() => setFilters({ served: "", thread: "" })}>
            Only {served ? "those that served one fact" : "one thread's"} <X aria-label="clear" />
          </Button>
        )}
      </Toolbar>
      <DataTable
        label="Recalls"
        query={recalls}
        page={(data) => ({ rows: data.recalls, next: data.nextCursor })}
        columns={columns}
        idOf={(recall) => recall.recallId}
        empty={q || served || thread ? <NoMatch /> : none}
      />
      {recallId && <RecallPanel dataset={dataset} recallId={recallId} onClose={() => open(null)} />}
    </>
  );
}
