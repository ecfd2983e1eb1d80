import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { Button } from "./button";
import { cn } from "./cn";

const COPIED_MS = 1500;

export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [isCopied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  }
  const refuse = (): unknown => toast.error("The browser allows copying only over HTTPS. Select the text instead.");
  return (
    <Button
      variant="ghost"
      size="icon"
      className="bg-muted"
      aria-label={`Copy ${label}`}
      onClick={() => copy().catch(refuse)}
    >
      {isCopied ? <Check /> : <Copy />}
    </Button>
  );
}

/** A region that scrolls, and so must be within the keyboard's reach. */
export function Scroller({
  label,
  className,
  children,
}: {
  label: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll only what has the focus.
    <section tabIndex={0} aria-label={label} className={cn("relative overflow-auto -outline-offset-2", className)}>
      {children}
    </section>
  );
}

/** A long text scrolls in its box, unless it `isWhole`. */
export function CodeBlock({ text, label, isWhole }: { text: string; label: string; isWhole?: boolean }): ReactNode {
  return (
    <div className="relative min-w-0 rounded-md border bg-muted">
      <Scroller label={label} className={isWhole ? undefined : "max-h-96"}>
        <pre className="wrap-anywhere whitespace-pre-wrap py-2.5 pr-10 pl-3 font-mono text-xs leading-5">{text}</pre>
      </Scroller>
      <span className="absolute top-1.5 right-1.5">
        <CopyButton text={text} label={label} />
      </span>
    </div>
  );
}

export function Code({ children }: { children: ReactNode }): ReactNode {
  return (
    <code className="wrap-anywhere rounded bg-muted px-1 py-px font-mono text-foreground text-xs">{children}</code>
  );
}

/** Marks each place where the text has one of the phrases. */
export function Highlighted({ text, phrases }: { text: string; phrases: string[] }): ReactNode {
  const patterns = phrases.filter(Boolean).map((phrase) => phrase.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  if (patterns.length === 0) return text;
  return text.split(new RegExp(`(${patterns.join("|")})`, "i")).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one text never move.
      <mark key={index} className="rounded-sm bg-warning-soft text-foreground ring-1 ring-warning/30">
        {part}
      </mark>
    ),
  );
}
