import { type ReactNode, useEffect, useRef, useState } from "react";
import { type MessageBody, type Piece, piecesOf, roleOf } from "@/contract/messages/pieces";
import { speakerOf } from "@/contract/messages/spoken-text";
import { safeCut } from "@/contract/text";
import { Badge, type Tone } from "../ui/badge";
import { Button } from "../ui/button";
import { cn } from "../ui/cn";
import { Highlighted } from "../ui/code";
import { showTime } from "../ui/format";

const MOST_CHARS = { said: 1500, tool: 360 };
const ROLE_TONES: Record<string, Tone> = { user: "good", assistant: "info", system: "warning" };
const KIND_LABELS = { call: "call", result: "result", media: "attachment", unknown: "part", other: "part" };

interface Props {
  body: MessageBody;
  time?: string;
  /** Words to mark. A long text is cut so that they stay in sight. */
  quote?: string | null;
  /** The message that a link led to. */
  isSought?: boolean;
  /** Goes beside the speaker. */
  notes?: ReactNode;
  /** Goes below a message that was cut short, in place of a button that shows the rest. */
  more?: ReactNode;
}

function excerptOf({ kind, text }: Piece, quote: string): string {
  const most = kind === "text" ? MOST_CHARS.said : MOST_CHARS.tool;
  if (text.length <= most) return text;
  const start = safeCut(text, Math.max(0, text.indexOf(quote) - most / 4));
  return `${start > 0 ? "…" : ""}${text.slice(start, safeCut(text, start + most))}…`;
}

function PieceView({ piece, quote, isWhole }: { piece: Piece; quote: string; isWhole: boolean }): ReactNode {
  const text = isWhole ? piece.text : excerptOf(piece, quote);
  if (piece.kind === "text")
    return (
      <p>
        <Highlighted text={text} phrases={[quote]} />
      </p>
    );
  return (
    <p className="rounded-md bg-muted px-2.5 py-1.5 font-mono text-xs">
      <span className="mr-2 font-sans text-muted-foreground">{KIND_LABELS[piece.kind]}</span>
      {piece.kind === "call" ? text.replace("\n", " ") : text}
    </p>
  );
}

/** A message in any dialect, as text. */
export function MessageView({ body, time, quote, isSought, notes, more }: Props): ReactNode {
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isSought) item.current?.scrollIntoView({ block: "nearest" });
  }, [isSought]);
  const [isWhole, setWhole] = useState(false);
  const pieces = piecesOf(body);
  const isCut = !isWhole && pieces.some((piece) => excerptOf(piece, "") !== piece.text);
  return (
    <li
      ref={item}
      aria-current={isSought || undefined}
      className={cn(
        "flex flex-col gap-1.5 px-4 py-2.5",
        isSought && "bg-warning-soft/40 shadow-[inset_3px_0_var(--warning)]",
      )}
    >
      <div className="flex flex-wrap items-center gap-2 text-muted-foreground text-xs">
        <Badge tone={ROLE_TONES[roleOf(body)]}>{speakerOf(body)}</Badge>
        {notes}
        {time && (
          <time dateTime={time} className="ml-auto">
            {showTime(time)}
          </time>
        )}
      </div>
      <div className="wrap-anywhere flex flex-col gap-1.5 whitespace-pre-wrap">
        {pieces.map((piece, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a message's pieces never move.
          <PieceView key={index} piece={piece} quote={quote ?? ""} isWhole={isWhole} />
        ))}
      </div>
      {isCut &&
        (more ?? (
          <Button size="small" className="w-fit" onClick={() => setWhole(true)}>
            Show all
          </Button>
        ))}
    </li>
  );
}
