"use client";

import { FileText } from "lucide-react";
import type { ReactNode } from "react";
import type { Note } from "@/contract/notes";
import { trpc } from "../data/trpc";
import { useDataset, useFilters, usePlace } from "../data/url-state";
import { Badge } from "../ui/badge";
import { Ago, Muted } from "../ui/card";
import { Code } from "../ui/code";
import { type Column, DataTable, STEADY } from "../ui/data-table";
import { showCount } from "../ui/format";
import { Filter, Segments } from "../ui/inputs";
import { Toolbar } from "../ui/page";
import { PAGE_ROWS } from "../ui/pager";
import { Empty, NoMatch } from "../ui/states";
import { AddNote } from "./note-forms";
import { NoteButton } from "./note-parts";
import { UploadNotes } from "./upload-notes";

const SHOWN = { all: "All", pinned: "Pinned" };

const columns: Column<Note>[] = [
  {
    header: "Note",
    cell: (note) => (
      <>
        <div className="flex flex-wrap items-center gap-x-2">
          <NoteButton note={note} />
          {note.title && note.key !== note.noteId && <Code>{note.key}</Code>}
          {note.scope && <Badge tone="info">{note.scope}</Badge>}
          {[...new Set(note.tags)].map((tag) => (
            <Badge key={tag}>{tag}</Badge>
          ))}
        </div>
        <p className="wrap-anywhere line-clamp-1 max-w-3xl text-muted-foreground">{note.text}</p>
      </>
    ),
  },
  { header: "Version", cell: ({ version }) => <Muted>{version}</Muted>, isRight: true, isExtra: true },
  { header: "Changed", cell: ({ updatedAt }) => <Ago time={updatedAt} />, isRight: true },
];

export function NotesPage(): ReactNode {
  const dataset = useDataset();
  const [{ q, prefix, show }, setFilters] = useFilters({ q: "", prefix: "", show: "all" });
  const pinned = show === "pinned" || undefined;
  const notes = trpc.listNotes.useQuery(
    { dataset, q, prefix, pinned, brief: true, cursor: usePlace("cursor")[0], limit: PAGE_ROWS },
    STEADY,
  );
  const actions = (
    <>
      <UploadNotes dataset={dataset} />
      <AddNote dataset={dataset} />
    </>
  );
  const none = (
    <Empty icon={FileText} title="No notes yet">
      A note is text that is saved on purpose, such as a policy or a lesson. Write one, upload files, or give a folder
      to <Code>soda import</Code>.
    </Empty>
  );
  return (
    <>
      <Toolbar end={actions}>
        <Filter label="Filter by words" value={q} onChange={(typed) => setFilters({ q: typed })} />
        <Filter label="Filter by start of key" value={prefix} onChange={(typed) => setFilters({ prefix: typed })} />
        <Segments label="Show" choices={SHOWN} value={show} onChange={(chosen) => setFilters({ show: chosen })} />
      </Toolbar>
      <DataTable
        label="Notes"
        query={notes}
        page={(data) => ({ rows: data.notes, next: data.nextCursor, summary: showCount(data.total, "note") })}
        columns={columns}
        idOf={({ noteId }) => noteId}
        empty={q || prefix || pinned ? <NoMatch /> : none}
      />
    </>
  );
}
