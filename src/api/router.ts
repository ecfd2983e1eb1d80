import { adminRouter } from "./procedures/admin/router";
import { archiveProcedures } from "./procedures/archives";
import { datasetProcedures } from "./procedures/datasets";
import { embeddingProcedures } from "./procedures/embeddings";
import { episodeProcedures } from "./procedures/episodes";
import { factProcedures } from "./procedures/facts";
import { healthProcedures } from "./procedures/health";
import { historyProcedures } from "./procedures/history";
import { noteProcedures } from "./procedures/notes";
import { recallProcedures } from "./procedures/recall";
import { retentionProcedures } from "./procedures/retention";
import { threadProcedures } from "./procedures/threads";
import { workingProcedures } from "./procedures/working-memory";
import { asRoot, router } from "./trpc";

/** Each procedure bears the name of its client method. */
export const appRouter = asRoot(
  router({
    ...threadProcedures,
    ...workingProcedures,
    ...recallProcedures,
    ...factProcedures,
    ...noteProcedures,
    ...episodeProcedures,
    ...datasetProcedures,
    ...historyProcedures,
    ...archiveProcedures,
    ...retentionProcedures,
    ...embeddingProcedures,
    ...healthProcedures,
    admin: adminRouter,
  }),
);

export type AppRouter = typeof appRouter;
