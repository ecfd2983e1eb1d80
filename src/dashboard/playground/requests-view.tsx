import type { ReactNode } from "react";
import { withBasePath } from "@/contract/base-path";
import { useFilters } from "../data/url-state";
import { curlOf, typeScriptOf } from "../overview/snippets";
import { Badge } from "../ui/badge";
import { Muted } from "../ui/card";
import { CodeBlock } from "../ui/code";
import { showMs } from "../ui/format";
import { Segments } from "../ui/inputs";
import type { Exchange } from "./use-playground";

export function RequestsView({ exchanges }: { exchanges: Exchange[] }): ReactNode {
  const [{ snippet }, setFilters] = useFilters({ snippet: "curl" });
  const requestOf = ({ path, body, statement }: Exchange): string =>
    snippet === "curl"
      ? curlOf(location.origin + withBasePath(path), body)
      : typeScriptOf(location.origin + withBasePath(""), statement);
  return (
    <>
      <Segments
        label="Language"
        choices={{ curl: "curl", TypeScript: "TypeScript" }}
        value={snippet}
        onChange={(chosen) => setFilters({ snippet: chosen })}
      />
      <ol className="divide-y rounded-md border">
        {exchanges.map((exchange, index) => (
          <li key={exchange.id}>
            <details open={index === 0} className="px-3 py-2">
              <summary className="wrap-anywhere space-x-2">
                <Badge tone={exchange.status < 400 ? "good" : "danger"}>{exchange.status}</Badge>
                <span className="font-mono text-xs">POST {exchange.path}</span>
                <Muted>{showMs(exchange.ms)}</Muted>
              </summary>
              <div className="mt-2 flex flex-col gap-2">
                <CodeBlock label="the request" text={requestOf(exchange)} />
                <CodeBlock label="the response" text={JSON.stringify(exchange.reply, null, 2)} />
              </div>
            </details>
          </li>
        ))}
      </ol>
    </>
  );
}
