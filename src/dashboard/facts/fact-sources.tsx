import type { ReactNode } from "react";
import type { FactHistory } from "@/contract/fact-reads";
import { truncate } from "@/contract/text";
import { trpc } from "../data/trpc";
import { MessageView } from "../threads/message-view";
import { Muted } from "../ui/card";
import { showCount, showDay } from "../ui/format";
import { Link } from "../ui/link";
import { Loaded } from "../ui/states";

type Telling = FactHistory["tellings"][number];

const MOST_SHOWN = 5;
const SEARCH_CHARS = 100;

function Conversation({
  dataset,
  messageId,
  quote,
}: {
  dataset: string;
  messageId: string;
  quote: string | null;
}): ReactNode {
  return (
    <Loaded query={trpc.admin.getMessageContext.useQuery({ messageId })}>
      {({ threadId, messages }) => {
        const at = messages.find((message) => message.messageId === messageId)?.sequenceNumber ?? 1;
        return (
          <>
            <ol className="divide-y">
              {messages.map((message) => (
                <MessageView
                  key={message.messageId}
                  body={message}
                  time={message.createdAt}
                  quote={message.messageId === messageId ? quote : null}
                />
              ))}
            </ol>
            <p className="border-t px-4 py-2">
              <Link to="/datasets/threads/thread" params={{ dataset, thread: threadId, at }}>
                Open in its thread
              </Link>
            </p>
          </>
        );
      }}
    </Loaded>
  );
}

function Source({ dataset, telling: { messageId, quote, saidAt } }: { dataset: string; telling: Telling }): ReactNode {
  if (messageId) return <Conversation dataset={dataset} messageId={messageId} quote={quote} />;
  return (
    <p className="wrap-anywhere px-4 py-2">
      {quote && <q className="mr-2">{quote}</q>}
      <Muted>
        {quote ? "Its message has expired." : `Written directly, as said on ${showDay(saidAt)}, with no message.`}
      </Muted>
    </p>
  );
}

/** The latest times that a fact was stated, each in its conversation. */
export function FactSources({
  dataset,
  history: { fact, tellings },
}: {
  dataset: string;
  history: FactHistory;
}): ReactNode {
  const distinct = [...new Map(tellings.map((telling) => [telling.messageId ?? telling.saidAt, telling]))].reverse();
  return (
    <>
      {distinct.slice(0, MOST_SHOWN).map(([key, telling]) => (
        <div key={key} className="rounded-lg border">
          <Source dataset={dataset} telling={telling} />
        </div>
      ))}
      {distinct.length > MOST_SHOWN && <Muted>And {showCount(distinct.length - MOST_SHOWN, "earlier time")}.</Muted>}
      {!tellings.some(({ messageId }) => messageId) && (
        <Link to="/datasets/search" params={{ dataset, search: truncate(fact.object, SEARCH_CHARS) }}>
          Search the messages for its words
        </Link>
      )}
    </>
  );
}
