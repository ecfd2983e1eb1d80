import { formatTime } from "@/contract/time";
import { passageLines, pinnedNoteLine } from "@/memory/notes/note-lines";
import { countTokens } from "@/models/tokens";
import type { Profile } from "../block/block";
import type { View } from "../view/view";
import { leadingPassages, pinnedNotes } from "../view/visible-notes";

type NoteLines = Pick<Profile, "text" | "tokens" | "lines" | "notePassageIds">;

/** The pinned notes that fit whole in `room` tokens. The start of a longer one leads the block's notes. */
export function pinnedNoteLines(view: View, room: number): NoteLines {
  const shown: NoteLines = { text: "", tokens: 0, lines: [], notePassageIds: [] };
  for (const pinned of pinnedNotes(view)) {
    const { note, version } = pinned;
    const passages = version.passages.length > room ? [] : leadingPassages(pinned, Infinity);
    const own = passages.reduce((sum, { tokens }) => sum + tokens, 0);
    if (!passages[0] || shown.tokens + own > room) continue;
    const title = pinnedNoteLine(passages[0].title);
    const tokens = own + countTokens(title);
    if (shown.tokens + tokens > room) continue;
    shown.text += title + passages.map(passageLines).join("");
    shown.tokens += tokens;
    shown.notePassageIds.push(...passages.map(({ id }) => id));
    shown.lines.push({
      text: passages.map(({ heading, text }) => (heading ? `(${heading}) ${text}` : text)).join("\n"),
      kind: "pin",
      source: { factId: null, messageId: null, noteId: note.id, saidAt: formatTime(version.recordedAt) },
    });
  }
  return shown;
}
