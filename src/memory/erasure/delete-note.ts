import type { DeletedNote, DeleteNoteInput } from "@/contract/notes";
import type { Context } from "@/memory/core/context";
import { findDataset } from "@/memory/core/find-dataset";
import { checkVersion, findNote, noSuchNote } from "@/memory/notes/read-notes";
import { erase } from "./apply-plan";
import { planOf } from "./plan";

/** Erases a note with all its versions, so that `asOf` finds none of them. */
export async function deleteNote(ctx: Context, input: DeleteNoteInput): Promise<DeletedNote> {
  const { key, ifVersion, dryRun } = input;
  const datasetId = (await findDataset(ctx, input.dataset))?.id;
  if (!datasetId) throw noSuchNote(key);
  let named = { noteId: "", key };
  const erased = await erase(ctx, { datasetId, dryRun }, async (db) => {
    const note = await findNote(db, datasetId, key);
    if (!note) throw noSuchNote(key);
    checkVersion(note, ifVersion);
    named = { noteId: note.id, key: note.key };
    return planOf("delete", datasetId, { noteIds: [note.id] });
  });
  return { ...named, deleted: !dryRun, erased };
}
