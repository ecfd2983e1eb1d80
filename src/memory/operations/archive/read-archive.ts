import { createHash } from "node:crypto";
import { ARCHIVE_FORMAT, ARCHIVE_VERSION, type ArchiveHeader, archiveEnd, archiveHeader } from "@/contract/archive";
import { SodaError } from "@/contract/errors";
import { linesOf } from "@/contract/lines-of";
import { isRecord } from "@/contract/messages/pieces";
import { type Row, rowShape } from "./section-columns";
import { type Section, sections } from "./sections";

const BATCH_ROWS = 1000;
const BATCH_CHARS = 4 * 1024 * 1024;

const readers = sections.map((section) => ({ section, shape: rowShape(section) }));

/** Rows of one kind, and the line that the first is on. */
export interface Batch {
  section: Section;
  rows: Row[];
  line: number;
}

export function refusal(cause: string): SodaError {
  return new SodaError("invalid", `${cause} Nothing was restored.`);
}

/** The record and its compact form, which is what the checksum covers: line ends and blank lines do not count. */
function parse(line: string): { record: Row; compact: string } | null {
  try {
    const record: unknown = JSON.parse(line.trim());
    return isRecord(record) ? { record, compact: `${JSON.stringify(record)}\n` } : null;
  } catch {
    return null;
  }
}

/** The header that an archive's text starts with. */
export function readHeader(text: string): ArchiveHeader {
  const record = parse(/\S[^\n]*/.exec(text)?.[0] ?? "")?.record;
  if (record?.format !== ARCHIVE_FORMAT) throw refusal("This is not a Soda archive: its first line is no header.");
  if (typeof record.version === "number" && record.version > ARCHIVE_VERSION) {
    throw refusal(
      `The archive has version ${record.version}, and this Soda reads up to ${ARCHIVE_VERSION}. Upgrade Soda.`,
    );
  }
  const header = archiveHeader.safeParse(record).data;
  if (!header) throw refusal("The archive's header is damaged.");
  return header;
}

function readRow(
  record: Row,
  line: number,
  earliest: number,
  version: unknown,
): { index: number; section: Section; row: Row } {
  const index = readers.findIndex(({ section }) => section.kind === record.kind);
  const reader = readers[index];
  if (!reader) throw refusal(`Line ${line} of the archive is of no kind that it may hold.`);
  if (index < earliest) throw refusal(`Line ${line} of the archive is out of order.`);
  const added = version === 1 ? Object.entries(reader.section.added ?? {}) : [];
  const upgrade = Object.fromEntries(added.map(([column, valueFor]) => [column, valueFor(record)]));
  const { data: row, error } = reader.shape.safeParse({ ...record, kind: record.factKind, ...upgrade });
  if (row) return { index, section: reader.section, row: { ...row, ...reader.section.restored?.(row, record) } };
  const [{ path = [], message = "" } = {}] = error?.issues ?? [];
  throw refusal(
    `Line ${line} of the archive has a wrong ${String(path[0])}. ${message.slice(0, 200).replace(/\.?$/, ".")}`,
  );
}

/** Checks and batches the rows that follow the header. It throws unless the archive ends whole and unchanged. */
export async function* readArchive(text: AsyncIterable<string>): AsyncGenerator<Batch> {
  const hash = createHash("sha256");
  let batch: Batch | null = null;
  let end: Row | null = null;
  let version: unknown;
  let [line, records, chars, earliest] = [0, 0, 0, 0];
  for await (const written of linesOf(text)) {
    line++;
    if (!/\S/.test(written)) continue;
    if (end) throw refusal(`Line ${line} comes after the archive's end.`);
    const parsed = parse(written);
    if (!parsed) throw refusal(`Line ${line} of the archive is not a JSON object. The file is cut off or damaged.`);
    if (parsed.record.kind === "end") {
      end = parsed.record;
      continue;
    }
    hash.update(parsed.compact);
    if (++records === 1) {
      version = parsed.record.version;
      continue;
    }

    const { index, section, row } = readRow(parsed.record, line, earliest, version);
    earliest = index;
    if (!batch || batch.section !== section || batch.rows.length === BATCH_ROWS || chars > BATCH_CHARS) {
      if (batch) yield batch;
      batch = { section, rows: [], line };
      chars = 0;
    }
    batch.rows.push(row);
    chars += written.length;
  }
  if (!end) throw refusal(`The archive is cut off: it stops at line ${line}, with no end. Export it again.`);
  const stated = archiveEnd.safeParse(end).data;
  if (stated?.records !== records || stated.sha256 !== hash.digest("hex")) {
    throw refusal("The archive was changed after it was written: its lines do not match its checksum.");
  }
  if (batch) yield batch;
}
