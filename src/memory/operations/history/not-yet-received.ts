import type { ImportThreadsInput } from "@/contract/history";
import type { Change } from "@/memory/core/change-dataset";
import { factDigest, findReceipts, idDigest, keepReceipts } from "@/memory/log/receipts";

type Threads = ImportThreadsInput["threads"];
type Facts = ImportThreadsInput["facts"];

/** The messages of an import that were deleted or retired since an earlier one. */
export async function removedAmong(change: Change, threads: Threads): Promise<Set<unknown>> {
  const named = threads.flatMap(({ key, messages }) =>
    messages.flatMap((message) => (message.id ? [{ message, digest: idDigest(key, message.id) }] : [])),
  );
  const known = await knownDigests(change, named);
  return new Set(named.filter(({ digest }) => known.has(digest)).map(({ message }) => message));
}

/** A fact is imported once, so an edit, a retraction or a deletion outlasts the next import. */
export async function receiveFacts(change: Change, facts: Facts): Promise<Facts> {
  const named = facts.map((fact) => ({ fact, digest: factDigest(fact) }));
  const known = await knownDigests(change, named);
  const fresh = named.filter(({ digest }) => !known.has(digest));
  const kept = fresh.map(({ digest }) => ({ digest, sequence: null }));
  await keepReceipts(change, kept);
  return fresh.map(({ fact }) => fact);
}

async function knownDigests(change: Change, named: { digest: string }[]): Promise<Set<string>> {
  if (named.length === 0) return new Set();
  const digests = named.map(({ digest }) => digest);
  return new Set((await findReceipts(change, digests)).map(({ digest }) => digest));
}
