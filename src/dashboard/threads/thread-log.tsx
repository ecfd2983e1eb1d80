import { MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import { type Message, type MessagePage, sequenceNumber } from "@/contract/messages/message";
import { roleOf } from "@/contract/messages/pieces";
import { trpc } from "../data/trpc";
import { useFilters } from "../data/url-state";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { Scroller } from "../ui/code";
import { STEADY } from "../ui/data-table";
import { Empty, Loaded } from "../ui/states";
import { MessageView } from "./message-view";
import { ReferenceButton } from "./reference-dialog";

const MESSAGES_PER_PAGE = 40;
/** How many messages are shown above the one that a link leads to. */
const LEAD_IN = 3;
const END = String(sequenceNumber.maxValue);

export const PANE = "max-h-[70vh] lg:max-h-[calc(100vh-22rem)] lg:min-h-80";

function placeOf(message: Message, tailStart?: number): string | false {
  const { compactedAt, sequenceNumber: sequence } = message;
  const role = roleOf(message);
  if (compactedAt) return " · in the checkpoint";
  return role !== "system" && tailStart !== undefined && sequence < tailStart && " · not sent";
}

export function ThreadLog({ threadId, tailStart }: { threadId: string; tailStart?: number }): ReactNode {
  const [{ at, after, before }, setPlace] = useFilters({ at: "", after: "", before: "" }, []);
  const from = before
    ? { before: Number(before) }
    : { after: Math.max(0, after ? Number(after) : Number(at) - LEAD_IN - 1) };
  const query = trpc.listMessages.useQuery({ threadId, ...from, limit: MESSAGES_PER_PAGE }, STEADY);

  function paging({ messages, hasMore }: MessagePage): ReactNode {
    const [first = 1, last = 0] = [messages[0]?.sequenceNumber, messages.at(-1)?.sequenceNumber];
    const hasEarlier = before ? hasMore : Boolean(from.after) && first > 1;
    const hasLater = before ? before !== END : hasMore;
    return (
      (hasEarlier || hasLater) && (
        <div className="flex gap-1.5">
          <Button size="small" disabled={!hasEarlier} onClick={() => setPlace({ before: String(first), after: "" })}>
            Earlier
          </Button>
          <Button size="small" disabled={!hasLater} onClick={() => setPlace({ after: String(last), before: "" })}>
            Later
          </Button>
          <Button size="small" disabled={!hasLater} onClick={() => setPlace({ before: END, after: "" })}>
            Latest
          </Button>
        </div>
      )
    );
  }

  return (
    <Card
      title="The whole log"
      description="Every message, as it was stored."
      actions={query.data && paging(query.data)}
      isFlush
      className="overflow-hidden"
    >
      <Loaded query={query}>
        {({ messages }) => (
          <Scroller key={messages[0]?.messageId} label="Stored messages" className={PANE}>
            {messages.length === 0 && (
              <Empty icon={MessageSquare} title="No messages">
                Your app adds them with addMessage or turn.
              </Empty>
            )}
            <ol className="divide-y">
              {messages.map((message) => (
                <MessageView
                  key={message.messageId}
                  body={message}
                  time={message.createdAt}
                  isSought={String(message.sequenceNumber) === at}
                  notes={
                    <span>
                      m{message.sequenceNumber}
                      {placeOf(message, tailStart)}
                    </span>
                  }
                  more={<ReferenceButton to={`m${message.sequenceNumber}`}>Read all</ReferenceButton>}
                />
              ))}
            </ol>
          </Scroller>
        )}
      </Loaded>
    </Card>
  );
}
