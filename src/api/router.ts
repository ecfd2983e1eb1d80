import { adminRouter } from "./procedures/admin/router";
import { datasetProcedures } from "./procedures/datasets";
import { episodeProcedures } from "./procedures/episodes";
import { factProcedures } from "./procedures/facts";
import { healthProcedures } from "./procedures/health";
import { recallProcedures } from "./procedures/recall";
import { threadProcedures } from "./procedures/threads";
import { workingProcedures } from "./procedures/working-memory";
import { router } from "./trpc";

/** Each procedure bears the name of its client method. */
export const appRouter = router({
  ...threadProcedures,
  ...workingProcedures,
  ...recallProcedures,
  ...factProcedures,
  ...episodeProcedures,
  ...datasetProcedures,
  ...healthProcedures,
  admin: adminRouter,
});

export type AppRouter = typeof appRouter;
