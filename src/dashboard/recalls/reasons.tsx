import type { ReactNode } from "react";
import type { Degradation, Outcome } from "@/contract/recall";
import { Notice } from "../ui/badge";

export const OUTCOMES: Record<Outcome, string> = {
  matched: "ranked for the query",
  pinned: "pinned",
  profile: "in the profile",
  update: "may update a match",
  question: "a match answers it",
  newest: "among the newest",
  low_score: "scored too low",
  no_room: "no room left",
  repeated: "said already",
  stated_by_fact: "a fact says it",
  superseded: "superseded",
};

const DEGRADATIONS: Record<Degradation, string> = {
  no_embedder: "No embedding model is set, so it searched by keyword.",
  embedder_late: "The embedding model was late, so it searched by keyword.",
  embedder_failed: "The embedding model failed or was loading, so it searched by keyword.",
  embeddings_behind: "Some items had no vector yet, and could be found only by keyword.",
  no_model: "No language model is set, so there was no synthesis.",
  synthesis_failed: "The synthesis failed.",
};

export function Degraded({ reasons }: { reasons: Degradation[] }): ReactNode {
  return (
    reasons.length > 0 && <Notice tone="neutral">{reasons.map((reason) => DEGRADATIONS[reason]).join(" ")}</Notice>
  );
}
