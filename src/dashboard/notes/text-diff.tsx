import { structuredPatch } from "diff";
import { type ReactNode, useMemo } from "react";
import { Muted } from "../ui/card";
import { Scroller } from "../ui/code";

/** Comparing two long texts that share little would freeze the page. */
export const DIFF_LIMITS = { timeout: 1000 };

function Line({ line }: { line: string }): ReactNode {
  if (line.startsWith("+")) return <ins className="block bg-primary-soft px-3 text-primary no-underline">{line}</ins>;
  if (line.startsWith("-")) return <del className="block bg-danger-soft px-3 text-danger no-underline">{line}</del>;
  return line.startsWith(" ") && <span className="block px-3">{line}</span>;
}

/** The lines that differ, each with a few around it. */
export function TextDiff({ before, after, label }: { before: string; after: string; label: string }): ReactNode {
  const patch = useMemo(
    () => structuredPatch("", "", before, after, "", "", { context: 2, ...DIFF_LIMITS }),
    [before, after],
  );
  if (!patch) return <Muted>These texts differ too much to compare.</Muted>;
  if (patch.hunks.length === 0) return <Muted>The text is the same.</Muted>;
  return (
    <Scroller label={label} className="max-h-96 rounded-md border">
      {patch.hunks.map(({ newStart, lines }) => (
        <pre key={newStart} className="wrap-anywhere whitespace-pre-wrap font-mono text-xs leading-5">
          <span className="block bg-muted px-3 text-muted-foreground">Line {newStart}</span>
          {lines.map((line, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: the lines of one comparison never move.
            <Line key={index} line={`${line.charAt(0)} ${line.slice(1)}`} />
          ))}
        </pre>
      ))}
    </Scroller>
  );
}
