import type { ModelMessage, SystemModelMessage } from "ai";
import { isRecord, partsOf } from "@/contract/messages/pieces";
import type { CallOptions } from "./connection";
import { messageOf } from "./errors";
import { countStored } from "./messages";
import type { Message, Prepared } from "./types";

/** AI SDK 6 passes the whole run in `messages`. Version 7 passes the last prompt there, and the run beside it. */
interface StepOptions {
  stepNumber: number;
  messages: ModelMessage[];
  initialMessages?: ModelMessage[];
  responseMessages?: ModelMessage[];
  initialInstructions?: string | SystemModelMessage | SystemModelMessage[];
}

interface StepPrompt {
  messages: ModelMessage[];
  instructions?: SystemModelMessage[];
}

interface FinishEvent {
  response: { messages: ModelMessage[] };
  responseMessages?: ModelMessage[];
}

export interface LoopHooks {
  /** Stores what is new in the run, and gives the step a prompt that is within budget. */
  prepareStep(options: StepOptions): Promise<StepPrompt>;
  /** Stores the last step of the run. If Soda is down, it keeps trying until the client's timeout. */
  onFinish(event: FinishEvent): Promise<void>;
}

interface LoopThread {
  append(messages: readonly object[], call?: CallOptions): Promise<void>;
  /** Returns false if the history's last message was erased. */
  appendHistory(messages: readonly object[]): Promise<boolean>;
  prepare(): Promise<Prepared>;
  /** The thread's last messages, newest first. */
  newest(count: number): Promise<Message[]>;
}

/**
 * How many of a run's opening messages are dealt with, and null if the run only repeats one that was erased. Those with
 * a reply among them may repeat the end of the thread, as after a tool's approval, or be a history that is sent again.
 */
async function storeOpening(thread: LoopThread, opening: ModelMessage[]): Promise<number | null> {
  if (!opening.some((message) => message.role === "assistant")) return 0;
  const repeated = countStored(opening, await thread.newest(opening.length));
  // Messages between the thread's end and the last one may have been deleted from it.
  const between = opening.slice(repeated, -1);
  if (repeated > 0 && between.every((message) => message.role === "tool")) return repeated;
  const history = opening.filter((message, index) => message.role !== "system" || index >= repeated);
  return (await thread.appendHistory(history)) ? opening.length : null;
}

/** Version 7 tags a file's address, and wants back the URL object that JSON made a string. */
function toModelMessages({ messages }: Prepared): ModelMessage[] {
  for (const part of messages.flatMap(partsOf)) {
    const data = isRecord(part) ? part.data : null;
    if (isRecord(data) && data.type === "url") data.url = new URL(String(data.url));
  }
  return messages as ModelMessage[];
}

/** Version 7 takes system messages only as instructions. */
function withInstructions(prompt: ModelMessage[], given: StepOptions["initialInstructions"] = []): StepPrompt {
  const own = typeof given === "string" ? [{ role: "system" as const, content: given }] : [given].flat();
  return {
    instructions: [...own, ...prompt.filter((message) => message.role === "system")],
    messages: prompt.filter((message) => message.role !== "system"),
  };
}

/** A thread is one conversation, so these serve one run at a time. */
export function loopHooks(thread: LoopThread): LoopHooks {
  let opening: ModelMessage[] = [];
  /** Null while the run is one that must not be stored. */
  let stored: number | null = 0;

  async function storeNew(run: ModelMessage[], call?: CallOptions): Promise<void> {
    if (stored === null) return;
    const added = run.slice(stored);
    stored = run.length;
    return thread.append(added, call);
  }

  return {
    async prepareStep({ stepNumber, messages, initialMessages, responseMessages = [], initialInstructions }) {
      const run = initialMessages ? [...initialMessages, ...responseMessages] : messages;
      if (stepNumber === 0) {
        opening = run;
        await thread.append([]);
        stored = await storeOpening(thread, run);
      }
      if (stored === null) return { messages };
      await storeNew(run);
      const prompt = toModelMessages(await thread.prepare());
      return initialMessages ? withInstructions(prompt, initialInstructions) : { messages: prompt };
    },

    async onFinish(event) {
      const responses = event.responseMessages ?? event.response.messages;
      // The results of approved calls come ahead of the first step, and so were part of the opening.
      const firstReply = responses.findIndex((message) => message.role === "assistant");
      const run = [...opening, ...(firstReply === -1 ? [] : responses.slice(firstReply))];
      try {
        // No later step will send these again.
        await storeNew(run, { maxRetries: Infinity });
      } catch (error) {
        // The AI SDK hides what this function throws.
        console.error(`Soda did not store the end of this run. ${messageOf(error)}`);
        throw error;
      }
    },
  };
}
