import { appliedRetention, applyRetentionInput, previewRetentionInput, retentionPreview } from "@/contract/retention";
import { applyRetention, previewRetention } from "@/memory/operations/retention/apply-retention";
import { readProcedure, writeProcedure } from "../trpc";

const path = "/v1/memory/retention";

export const retentionProcedures = {
  previewRetention: readProcedure
    .meta({
      audit: "nobody",
      rest: { method: "GET", path },
      summary: "Count what retention would delete now, and delete nothing.",
    })
    .input(previewRetentionInput)
    .output(retentionPreview)
    .query(({ ctx, input }) => previewRetention(ctx, input)),

  applyRetention: writeProcedure
    .meta({ rest: { method: "POST", path }, summary: "Delete what has outlived the project's periods now." })
    .input(applyRetentionInput)
    .output(appliedRetention)
    .mutation(({ ctx, input }) => applyRetention(ctx, input)),
};
