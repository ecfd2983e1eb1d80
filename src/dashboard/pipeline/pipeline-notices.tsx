import type { ReactNode } from "react";
import type { StuckParts } from "@/contract/health";
import type { PipelineState } from "@/contract/inspect/pipeline";
import { Notice } from "../ui/badge";
import { showCount, showNumber } from "../ui/format";
import { Link } from "../ui/link";

const STUCK: Record<StuckParts[number], string> = {
  threads: "Threads have been due for over ten minutes. Check that the runner, or Inngest, is running.",
  episodes: "Episodes have been due for over ten minutes, and none is running. Check the runner, or Inngest.",
  model: "The model has been down or rate limited for over ten minutes. Episodes go on by themselves when it answers.",
};

function CapsNotice({ today, projectCap, datasetCap, cappedDatasets }: PipelineState["tokens"]): ReactNode {
  if (projectCap === null && datasetCap === null) return null;
  const isCapped = cappedDatasets > 0 || today >= (projectCap ?? Infinity);
  return (
    <Notice tone={isCapped ? "warning" : undefined}>
      The project has used {showNumber(today)} {projectCap !== null && `of its ${showNumber(projectCap)} `}tokens today.{" "}
      {datasetCap !== null && `${showCount(cappedDatasets, "dataset")} reached the cap of ${showNumber(datasetCap)}. `}
      {isCapped && "Past a cap, episodes wait until midnight UTC, and quotes still serve. "}
      <Link to="/settings" params={{ group: "quotas" }} className="underline">
        Change the caps
      </Link>
    </Notice>
  );
}

/** What keeps the pipeline from its work. */
export function PipelineNotices({ state }: { state: PipelineState }): ReactNode {
  return (
    <>
      {state.stuck.map((part) => (
        <Notice key={part} tone="warning">
          {STUCK[part]}
        </Notice>
      ))}
      <CapsNotice {...state.tokens} />
      {state.failedCheckpoints.map(({ dataset, threadId, error }) => (
        <Notice key={threadId} tone="warning">
          A checkpoint of{" "}
          <Link to="/datasets/threads/thread" params={{ dataset, thread: threadId }} className="underline">
            a thread in {dataset}
          </Link>{" "}
          failed: {error}
        </Notice>
      ))}
    </>
  );
}
