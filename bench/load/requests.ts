import type { Material } from "../data/haystack";
import type { Sent } from "../harness/http";
import { between, byShare, pick, type Random } from "../harness/random";

/** One end user's dataset, and the conversation that they are in. */
export interface User {
  dataset: string;
  conversation: number;
  /** Known once a turn has answered. */
  threadId?: string;
}

export interface Draw {
  random: Random;
  material: Material;
}

export interface Request extends Sent {
  path: string;
  onReply?(reply: string): void;
}

const TOWNS = ["Ghent", "Tartu", "Porto", "Graz", "Turku", "Split", "Leeds", "Lyon"];

/** Two real sentences, and now and then something that the scripted model extracts. */
export function userText({ random, material }: Draw): string {
  const said = `${pick(random, material.sentences)} ${pick(random, material.sentences)}`;
  if (random() > 0.2) return said;
  return random() < 0.3
    ? `${said} I live in ${pick(random, TOWNS)}.`
    : `${said} I like item${between(random, 1, 500)}.`;
}

function leaveThread(user: User): void {
  user.conversation++;
  user.threadId = undefined;
}

function turn(user: User, draw: Draw): Request {
  const { dataset, conversation } = user;
  const body = { dataset, key: `chat-${conversation}`, messages: [{ role: "user", content: userText(draw) }] };
  function onReply(reply: string): void {
    if (user.conversation === conversation) user.threadId = JSON.parse(reply).threadId;
  }
  return { method: "POST", path: "/v1/memory/turn", body, onReply };
}

/** Null where the user is in no thread. */
export const REQUESTS = {
  turn,
  recall: ({ dataset }, { random, material }) => ({
    method: "POST",
    path: "/v1/memory/recall",
    body: { dataset, query: pick(random, material.queries) },
  }),
  addMessage({ threadId }, { random, material }) {
    const body = { role: "assistant", content: pick(random, material.sentences) };
    return threadId ? { method: "POST", path: `/v1/memory/working/threads/${threadId}/messages`, body } : null;
  },
  addFacts: ({ dataset }, { random }) => ({
    method: "POST",
    path: `/v1/memory/semantic/datasets/${dataset}/facts`,
    body: { facts: [{ predicate: "works in", object: pick(random, TOWNS), objectType: "PLACE", exclusive: true }] },
  }),
  listFacts: ({ dataset }) => ({ method: "GET", path: `/v1/memory/semantic/datasets/${dataset}/facts` }),
  endThread(user) {
    const { threadId } = user;
    leaveThread(user);
    return threadId ? { method: "POST", path: `/v1/threads/${threadId}/end`, body: {} } : null;
  },
  deleteThread(user) {
    const { threadId } = user;
    leaveThread(user);
    return threadId ? { method: "DELETE", path: `/v1/threads/${threadId}` } : null;
  },
} satisfies Record<string, (user: User, draw: Draw) => Request | null>;

export type Operation = keyof typeof REQUESTS;

export const MIX = byShare<Operation>({
  recall: 40,
  turn: 30,
  addMessage: 15,
  addFacts: 5,
  listFacts: 5,
  endThread: 4,
  deleteThread: 1,
});
