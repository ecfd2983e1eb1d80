import { FileText } from "lucide-react";
import type { ReactNode } from "react";
import { trpc } from "../data/trpc";
import { usePlace } from "../data/url-state";
import { Button } from "../ui/button";
import { CodeBlock } from "../ui/code";
import { STEADY } from "../ui/data-table";
import { Dialog } from "../ui/dialog";
import { showNumber } from "../ui/format";
import { Pager } from "../ui/pager";
import { Loaded } from "../ui/states";

export function ReferenceButton({ to, children }: { to: string; children: ReactNode }): ReactNode {
  const [, open] = usePlace("ref");
  return (
    <Button size="small" className="w-fit" onClick={() => open(to)}>
      <FileText /> {children}
    </Button>
  );
}

function Chunk({ threadId, reference }: { threadId: string; reference: string }): ReactNode {
  const offset = Number(usePlace("offset")[0] ?? 0);
  const query = trpc.readReference.useQuery({ threadId, ref: reference, offset }, STEADY);
  return (
    <Loaded query={query}>
      {({ text, nextOffset, totalChars }) => (
        <>
          <CodeBlock label="the text" text={text} isWhole />
          <Pager
            name="offset"
            next={nextOffset?.toString()}
            summary={`Characters ${showNumber(offset + 1)} to ${showNumber(offset + text.length)} of ${showNumber(totalChars)}`}
          />
        </>
      )}
    </Loaded>
  );
}

/** The reference that the address names, as the agent would read it back. */
export function ReferenceDialog({ threadId }: { threadId: string }): ReactNode {
  const [reference, open] = usePlace("ref");
  const [, setOffset] = usePlace("offset");
  function close(): void {
    open(null);
    setOffset(null);
  }
  return (
    reference && (
      <Dialog
        place="right"
        title={`Reference ${reference}`}
        description="What readReference gives the agent."
        onClose={close}
      >
        <Chunk threadId={threadId} reference={reference} />
      </Dialog>
    )
  );
}
