import type { ReactNode } from "react";
import type { LoggedRecall, ServedRecall } from "@/contract/inspect/recalls";
import { trpc } from "../data/trpc";
import { FactLine, FactState } from "../facts/fact-parts";
import { Badge, Notice } from "../ui/badge";
import { Details, Muted, Section } from "../ui/card";
import { Code } from "../ui/code";
import { Dialog } from "../ui/dialog";
import { showCount, showMs, showTime } from "../ui/format";
import { Link } from "../ui/link";
import { Loaded } from "../ui/states";
import { Degraded, OUTCOMES } from "./reasons";

export function QueryText({ query }: Pick<LoggedRecall, "query">): ReactNode {
  return (
    query || <i className="font-normal text-muted-foreground">{query === null ? "Erased by a deletion" : "No query"}</i>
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

function Served({ dataset, recall }: { dataset: string; recall: ServedRecall }): ReactNode {
  const { threadId, facts, quotes, episodes, erased } = recall;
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
      {recall.tokenCount === 0 && <Muted>Nothing was recalled, so the block was empty.</Muted>}
      <Items title="Facts served, and their state now">
        {facts.map(({ fact, reason, isWithdrawn }) => (
          <FactLine key={fact.factId} fact={fact}>
            <span className="text-muted-foreground text-xs">{OUTCOMES[reason]}</span>
            {isWithdrawn ? <Badge tone="danger">Withdrawn</Badge> : <FactState fact={fact} />}
          </FactLine>
        ))}
      </Items>
      <Items title="Quotes served">
        {quotes.map(({ threadId: thread, sequenceNumber: at, speaker, text, reason }) => (
          <li key={`${thread} ${at} ${text}`} className="px-4 py-2">
            <q>{text}</q>
            <p className="text-muted-foreground text-xs">
              {speaker} · {OUTCOMES[reason]} ·{" "}
              <Link to="/datasets/threads/thread" params={{ dataset, thread, at }}>
                open the message
              </Link>
            </p>
          </li>
        ))}
      </Items>
      <Items title="Episodes served">
        {episodes.map(({ episodeId, summary }) => (
          <li key={episodeId} className="px-4 py-2">
            <Link to="/datasets/episodes" params={{ dataset, episode: episodeId }} className="hover:underline">
              {summary}
            </Link>
          </li>
        ))}
      </Items>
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
