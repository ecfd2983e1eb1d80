import type { ReactNode } from "react";
import type { Prepared } from "@/contract/working-memory";
import { trpc } from "../data/trpc";
import { usePlace } from "../data/url-state";
import { Badge } from "../ui/badge";
import { Card, Muted } from "../ui/card";
import { CodeBlock } from "../ui/code";
import { showCount, showNumber, showTime } from "../ui/format";
import { Pager } from "../ui/pager";
import { Loaded } from "../ui/states";
import { MessageView } from "./message-view";
import { ReferenceButton } from "./reference-dialog";

const CHECKPOINTS_PER_PAGE = 10;

export function TokenBar({ prepared }: { prepared: Prepared }): ReactNode {
  const { threadId, tokenCount, budget, overBudget, compacted } = prepared;
  const inUse = trpc.admin.listCheckpoints.useQuery({ threadId, limit: 1 }, { enabled: compacted }).data
    ?.checkpoints[0];
  const checkpointTokens = Math.min(inUse?.tokens ?? 0, tokenCount);
  const parts = [
    { name: "Checkpoint", tokens: checkpointTokens, colour: "bg-info" },
    { name: "Messages", tokens: tokenCount - checkpointTokens, colour: "bg-primary" },
  ].filter(({ tokens }) => tokens > 0);
  return (
    <div className="flex flex-col gap-1.5 border-b px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-4">
        <p className="flex-1 whitespace-nowrap font-medium tabular-nums">
          {showCount(tokenCount, "token")}{" "}
          <Muted>{budget === null ? "and no budget" : `of ${showNumber(budget)}`}</Muted>{" "}
          {overBudget && <Badge tone="danger">Over budget</Badge>}
        </p>
        {parts.map(({ name, tokens, colour }) => (
          <span key={name} className="flex items-center gap-1.5 text-muted-foreground text-xs">
            <span className={`size-2 rounded-full ${colour}`} /> {name} {showNumber(tokens)}
          </span>
        ))}
      </div>
      <div className="flex h-2 gap-px overflow-hidden rounded-full bg-muted">
        {parts.map(({ name, tokens, colour }) => (
          <span
            key={name}
            className={colour}
            style={{ width: `${(100 * tokens) / Math.max(budget ?? 0, tokenCount)}%` }}
          />
        ))}
      </div>
    </div>
  );
}

export function PromptMessages({ prepared: { messages, references } }: { prepared: Prepared }): ReactNode {
  return (
    <>
      <ol className="divide-y">
        {messages.map((message, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a prompt's messages have no ids.
          <MessageView key={index} body={message} />
        ))}
      </ol>
      {references.length > 0 && (
        <div className="flex flex-wrap items-center gap-1.5 border-t px-4 py-3">
          <span className="w-full text-muted-foreground text-xs">
            Sent only as previews. The agent can read them back:
          </span>
          {references.map(({ ref, chars }) => (
            <ReferenceButton key={ref} to={ref}>
              {ref} <Muted>{showCount(chars, "character")}</Muted>
            </ReferenceButton>
          ))}
        </div>
      )}
    </>
  );
}

export function Checkpoints({ threadId }: { threadId: string }): ReactNode {
  const [cursor] = usePlace("checkpoints");
  return (
    <Card title="Checkpoints" description="Each stands for the messages before it. The log keeps them all." isFlush>
      <Loaded query={trpc.admin.listCheckpoints.useQuery({ threadId, cursor, limit: CHECKPOINTS_PER_PAGE })}>
        {({ checkpoints, nextCursor }) => (
          <>
            <ol className="divide-y">
              {checkpoints.map(
                ({ checkpointId, toSequence, summarisedSequence, tokens, sourceTokens, createdAt, text }, index) => (
                  <li key={checkpointId} className="px-4 py-2.5">
                    <details>
                      <summary className="space-x-2">
                        <span className="font-medium">Up to m{toSequence}</span>
                        {index === 0 && !cursor && <Badge tone="good">In use</Badge>}
                        <Muted>
                          {summarisedSequence === 0 ? "Previews" : `Summarised to m${summarisedSequence}`} ·{" "}
                          {showNumber(tokens)} tokens in place of {showNumber(sourceTokens)} · {showTime(createdAt)}
                        </Muted>
                      </summary>
                      <div className="mt-2">
                        <CodeBlock label={`the checkpoint up to m${toSequence}`} text={text} />
                      </div>
                    </details>
                  </li>
                ),
              )}
              {checkpoints.length === 0 && (
                <li className="px-4 py-3 text-muted-foreground">
                  None. With compaction on, one is made as the thread nears its budget.
                </li>
              )}
            </ol>
            <Pager name="checkpoints" next={nextCursor} />
          </>
        )}
      </Loaded>
    </Card>
  );
}
