"use client";

import { Search } from "lucide-react";
import type { ReactNode } from "react";
import { SEARCH_KINDS, type SearchHit, type SearchKind } from "@/contract/inspect/search";
import { trpc } from "../data/trpc";
import { useDataset, usePlace } from "../data/url-state";
import { nameOf } from "../notes/note-parts";
import { Card } from "../ui/card";
import { Highlighted } from "../ui/code";
import { showDay } from "../ui/format";
import { Link } from "../ui/link";
import { Pager } from "../ui/pager";
import { Empty, Loaded } from "../ui/states";

const HITS_PER_PAGE = 5;
const TITLES = { facts: "Facts", messages: "Messages", episodes: "Episodes", checkpoints: "Checkpoints" };
const HIT = "block w-full px-4 py-2 text-left -outline-offset-2 hover:bg-sidebar";

interface Props {
  kind: SearchKind;
  q: string;
}

function Hit({ kind, q, hit }: Props & { hit: SearchHit }): ReactNode {
  const dataset = useDataset();
  const [, open] = usePlace(kind === "facts" ? "fact" : "episode");
  const content = (
    <>
      <span className="wrap-anywhere line-clamp-3">
        <Highlighted text={hit.text} phrases={q.split(/\s+/)} />
      </span>
      <span className="text-muted-foreground text-xs">
        {hit.label} · {showDay(hit.at)}
      </span>
    </>
  );
  if (kind === "facts" || kind === "episodes") {
    return (
      <button type="button" className={HIT} onClick={() => open(hit.id)}>
        {content}
      </button>
    );
  }
  const params = { dataset, thread: hit.threadId ?? "", at: hit.sequenceNumber ?? 1 };
  return (
    <Link to="/datasets/threads/thread" params={params} className={HIT}>
      {content}
    </Link>
  );
}

function Hits({ kind, q }: Props): ReactNode {
  const input = { dataset: useDataset(), kind, q, cursor: usePlace(kind)[0], limit: HITS_PER_PAGE };
  return (
    <Card title={TITLES[kind]} isFlush className="overflow-hidden">
      <Loaded query={trpc.admin.searchDataset.useQuery(input)}>
        {({ hits, nextCursor }) => (
          <>
            <ul className="flex-1 divide-y">
              {hits.map((hit) => (
                <li key={hit.id}>
                  <Hit kind={kind} q={q} hit={hit} />
                </li>
              ))}
              {hits.length === 0 && (
                <li className="px-4 py-3 text-muted-foreground">
                  {nextCursor ? "None so far. Go on for older ones." : "None has all of these words."}
                </li>
              )}
            </ul>
            <Pager name={kind} next={nextCursor} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function NoteHits({ q }: { q: string }): ReactNode {
  const input = { dataset: useDataset(), q, brief: true, cursor: usePlace("notes")[0], limit: HITS_PER_PAGE };
  const [, open] = usePlace("note");
  return (
    <Card title="Notes" isFlush className="overflow-hidden">
      <Loaded query={trpc.listNotes.useQuery(input)}>
        {({ notes, nextCursor }) => (
          <>
            <ul className="flex-1 divide-y">
              {notes.map((note) => (
                <li key={note.noteId}>
                  <button type="button" className={HIT} onClick={() => open(note.noteId)}>
                    <span className="wrap-anywhere line-clamp-3">
                      <Highlighted text={note.text} phrases={q.split(/\s+/)} />
                    </span>
                    <span className="wrap-anywhere text-muted-foreground text-xs">
                      {nameOf(note)} · {showDay(note.updatedAt)}
                    </span>
                  </button>
                </li>
              ))}
              {notes.length === 0 && <li className="px-4 py-3 text-muted-foreground">None has all of these words.</li>}
            </ul>
            <Pager name="notes" next={nextCursor} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function SearchPage(): ReactNode {
  const q = usePlace("search")[0]?.trim();
  if (!q) {
    return (
      <Empty icon={Search} title="Search this dataset">
        The box above looks through its facts, notes, messages, episodes and checkpoints.
      </Empty>
    );
  }
  return (
    <div className="grid gap-4 lg:grid-cols-2">
      {SEARCH_KINDS.map((kind) => (
        <Hits key={kind} kind={kind} q={q} />
      ))}
      <NoteHits q={q} />
    </div>
  );
}
