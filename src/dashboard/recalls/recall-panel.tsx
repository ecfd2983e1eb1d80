import { ScanSearch } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { LoggedRecall, ServedRecall } from "@/contract/inspect/recalls";
import type { Outcome } from "@/contract/recall";
import { trpc } from "../data/trpc";
import { Claim, FactLine, FactState } from "../facts/fact-parts";
import { Badge, Notice } from "../ui/badge";
import { Button } from "../ui/button";
import { Details, Muted, Section } from "../ui/card";
import { Code } from "../ui/code";
import { Dialog } from "../ui/dialog";
import { showCount, showMs, showNumber, showTime } from "../ui/format";
import { Link } from "../ui/link";
import { Loaded } from "../ui/states";
import { Degraded, OUTCOMES } from "./reasons";
import { TraceView } from "./trace-view";

export function QueryText({ query }: Pick<LoggedRecall, "query">): ReactNode {
  return (
    query || (
      <i className="font-normal text-muted-foreground">
        {query === null ? "Erased by a deletion, or not logged" : "No query"}
      </i>
    )
  );
}

function Items({ title, children }: { title: string; children: ReactNode[] }): ReactNode {
  return (
    children.length > 0 && (
      <Section title={title}>
        <ul className="wrap-anywhere divide-y rounded-lg border">{children}</ul>
      </Section>
    )
  );
}

/** The items that the profile put in the block, or else all the others. */
function linesOf(
  dataset: string,
  recall: ServedRecall,
  inProfile: boolean,
): Record<"facts" | "notes" | "quotes", ReactNode[]> {
  const isWanted = ({ reason }: { reason: Outcome }): boolean => (reason === "profile") === inProfile;
  return {
    facts: recall.facts.filter(isWanted).map(({ fact, dataset: home, reason, isWithdrawn }) =>
      home === dataset ? (
        <FactLine key={fact.factId} fact={fact}>
          <span className="text-muted-foreground text-xs">{OUTCOMES[reason]}</span>
          {isWithdrawn ? <Badge tone="danger">Withdrawn</Badge> : <FactState fact={fact} />}
        </FactLine>
      ) : (
        <li key={fact.factId} className="px-4 py-2">
          <Link
            to="/datasets/facts"
            params={{ dataset: home, fact: fact.factId }}
            className="font-medium hover:underline"
          >
            <Claim fact={fact} />
          </Link>
          <p className="text-muted-foreground text-xs">
            shared from {home} · {OUTCOMES[reason]}
          </p>
        </li>
      ),
    ),
    notes: recall.notes.filter(isWanted).map(({ noteId, dataset: home, key, heading, text, reason }) => (
      <li key={`${noteId} ${heading} ${text}`} className="px-4 py-2">
        {heading && <p className="font-medium">{heading}</p>}
        <p className="whitespace-pre-wrap">{text}</p>
        <p className="text-muted-foreground text-xs">
          {home !== dataset && `shared from ${home} · `}
          {OUTCOMES[reason]} ·{" "}
          <Link to="/datasets/notes" params={{ dataset: home, note: noteId }}>
            open {key === noteId ? "the note" : key}
          </Link>
        </p>
      </li>
    )),
    quotes: recall.quotes.filter(isWanted).map(({ threadId: thread, sequenceNumber: at, speaker, text, reason }) => (
      <li key={`${thread} ${at} ${text}`} className="px-4 py-2">
        <q>{text}</q>
        <p className="text-muted-foreground text-xs">
          {speaker} · {OUTCOMES[reason]} ·{" "}
          <Link to="/datasets/threads/thread" params={{ dataset, thread, at }}>
            open the message
          </Link>
        </p>
      </li>
    )),
  };
}

function Explanation({ dataset, recall }: { dataset: string; recall: ServedRecall }): ReactNode {
  const query = trpc.admin.explainRecall.useQuery(
    { dataset, recallId: recall.recallId },
    { refetchOnWindowFocus: false },
  );
  return (
    <Loaded query={query}>
      {({ trace, profile, tokenCount, degraded }) => (
        <>
          <Muted>The recall was run again on what Soda knew then, with today's settings and models.</Muted>
          {tokenCount !== recall.tokenCount && (
            <Notice tone="warning">
              It now gives {showCount(tokenCount, "token")} where it gave {showNumber(recall.tokenCount)}, so these
              reasons may differ from those of the time.
            </Notice>
          )}
          {String(degraded) !== String(recall.degraded) && <Degraded reasons={degraded} />}
          {trace && <TraceView trace={trace} profile={profile ?? []} />}
        </>
      )}
    </Loaded>
  );
}

/** Explaining costs a recall, so it waits to be asked for, unless the block was empty. */
function LeftOut({ dataset, recall }: { dataset: string; recall: ServedRecall }): ReactNode {
  const isEmpty = recall.tokenCount === 0;
  const [isAsked, setAsked] = useState(isEmpty);
  if (recall.query === null) return isEmpty && <Muted>The block was empty.</Muted>;
  return (
    <Section title={isEmpty ? "Why the block was empty" : "What was left out, and why"}>
      {isAsked ? (
        <Explanation dataset={dataset} recall={recall} />
      ) : (
        <Button className="self-start" onClick={() => setAsked(true)}>
          <ScanSearch /> Explain this recall
        </Button>
      )}
    </Section>
  );
}

function Served({ dataset, recall }: { dataset: string; recall: ServedRecall }): ReactNode {
  const { threadId, episodes, erased } = recall;
  const matched = linesOf(dataset, recall, false);
  const options = Object.entries(recall.options).map(([name, value]) => [
    name,
    <Code key={name}>{String(value)}</Code>,
  ]);
  const items = {
    Asked: showTime(recall.createdAt),
    Took: showMs(recall.ms),
    Block: showCount(recall.tokenCount, "token"),
    Thread: threadId && (
      <Link to="/datasets/threads/thread" params={{ dataset, thread: threadId }}>
        The one that it was asked for
      </Link>
    ),
    ...Object.fromEntries(options),
  };
  return (
    <>
      <Details items={items} />
      <Degraded reasons={recall.degraded} />
      {erased > 0 && <Notice tone="warning">It also served {showCount(erased, "item")}, since deleted.</Notice>}
      <Items title="Served only by the profile">{Object.values(linesOf(dataset, recall, true)).flat()}</Items>
      <Items title="Facts served, and their state now">{matched.facts}</Items>
      <Items title="Notes served">{matched.notes}</Items>
      <Items title="Quotes served">{matched.quotes}</Items>
      <Items title="Episodes served">
        {episodes.map(({ episodeId, summary }) => (
          <li key={episodeId} className="px-4 py-2">
            <Link to="/datasets/episodes" params={{ dataset, episode: episodeId }} className="hover:underline">
              {summary}
            </Link>
          </li>
        ))}
      </Items>
      <LeftOut key={recall.recallId} dataset={dataset} recall={recall} />
    </>
  );
}

export function RecallPanel({
  dataset,
  recallId,
  onClose,
}: {
  dataset: string;
  recallId: string;
  onClose(): void;
}): ReactNode {
  const query = trpc.admin.getRecall.useQuery({ dataset, recallId });
  return (
    <Dialog
      place="right"
      title={query.data ? <QueryText query={query.data.query} /> : "Recall"}
      description="What the agent was told."
      onClose={onClose}
    >
      <Loaded query={query}>{(recall) => <Served dataset={dataset} recall={recall} />}</Loaded>
    </Dialog>
  );
}
