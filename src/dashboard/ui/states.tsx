import { type LucideIcon, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { messageOf } from "../data/trpc";
import { Notice } from "./badge";
import { Button } from "./button";

export interface Query {
  data: unknown;
  error: unknown;
  refetch(): unknown;
}

export type DataOf<Asked extends Query> = NonNullable<Asked["data"]>;

interface LoadedProps<Asked extends Query> {
  query: Asked;
  children(data: DataOf<Asked>): ReactNode;
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  /** How there comes to be something here. */
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps): ReactNode {
  return (
    <div className="m-auto flex max-w-md flex-col items-center gap-1 px-4 py-10 text-center">
      <span className="mb-2 rounded-lg border bg-muted p-2.5 text-muted-foreground">
        <Icon />
      </span>
      <p className="font-semibold">{title}</p>
      <p className="text-muted-foreground">{children}</p>
      {action && <div className="mt-3 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

export function NoMatch(): ReactNode {
  return (
    <Empty icon={SearchX} title="Nothing matches">
      Try other words, or fewer filters.
    </Empty>
  );
}

function Skeleton(): ReactNode {
  return (
    <div role="status" aria-label="Loading" aria-busy className="flex animate-pulse flex-col gap-3 p-4">
      {["w-2/3", "w-5/6", "w-1/2"].map((width) => (
        <div key={width} className={`h-4 rounded bg-muted ${width}`} />
      ))}
    </div>
  );
}

/** Shows that a query is loading, or why it failed, or else what `children` makes of its data. */
export function Loaded<Asked extends Query>({ query, children }: LoadedProps<Asked>): ReactNode {
  if (!query.error) return query.data == null ? <Skeleton /> : children(query.data);
  return (
    <div className="flex flex-col items-start gap-2 p-4">
      <Notice tone="danger">{messageOf(query.error)}</Notice>
      <Button onClick={() => query.refetch()}>Try again</Button>
    </div>
  );
}

/** For a mutation that has no form or dialog in which to say how it went. */
export function announcing(done?: string): { onSuccess(): void; onError(error: unknown): void } {
  return {
    onSuccess: () => void (done && toast.success(done)),
    onError: (error) => void toast.error(messageOf(error)),
  };
}
