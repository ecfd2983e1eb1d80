import { z } from "zod";

export const finding = z.object({
  status: z.enum(["ok", "warning", "problem"]).describe("A warning means that Soda runs, but does less than it could."),
  message: z.string().describe("What was found and, if something is wrong, the cure."),
});
export type Finding = z.output<typeof finding>;

export const check = finding.extend({ part: z.string().describe("Such as `Database`."), ms: z.int() });
export type Check = z.output<typeof check>;

export const checkup = z.object({ checks: z.array(check) });
export type Checkup = z.output<typeof checkup>;

export interface CheckPlan {
  part: string;
  /** What to say if it takes too long. */
  slow: string;
  /** Whatever it throws is a problem. */
  find(abortSignal: AbortSignal): Promise<Finding>;
}
