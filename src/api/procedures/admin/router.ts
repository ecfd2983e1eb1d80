import { router } from "../../trpc";
import { operatorProcedures } from "./operators";
import { projectProcedures } from "./projects";

export const adminRouter = router({ ...operatorProcedures, ...projectProcedures });
