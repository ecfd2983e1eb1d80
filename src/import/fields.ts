/** The names that files give each field, the most telling first. */
const NAMES = {
  role: ["role", "senderrole", "authorrole", "sender", "speaker", "author", "from"],
  text: ["content", "text", "message", "messagetext", "body", "utterance", "value"],
  time: ["createdat", "timestamp", "datetime", "createtime", "sentat", "time", "created", "ts"],
  date: ["date", "day"],
  thread: ["threadid", "conversationid", "sessionid", "chatid", "thread", "conversation", "session"],
  name: ["name"],
  user: ["userid"],
} as const;

export type Field = keyof typeof NAMES;

/** Which of a record's keys holds each field. */
export type Fields = Partial<Record<Field, string>>;

/** "Created At", "created_at" and "Time (UTC)" lose their case, their joints and their note. */
function bare(key: string): string {
  return key.toLowerCase().replace(/\(.*|[^a-z]/g, "");
}

let last = { keys: "", fields: {} as Fields };

export function fieldsAmong(keys: string[]): Fields {
  // A file's records nearly all have the same keys.
  if (last.keys === keys.join()) return last.fields;
  const byName = new Map(keys.toReversed().map((key) => [bare(key), key]));
  const found = Object.entries(NAMES).map(([field, names]) => [
    field,
    names.map((name) => byName.get(name)).find(Boolean),
  ]);
  last = { keys: keys.join(), fields: Object.fromEntries(found) };
  return last.fields;
}
