import { SodaError } from "@/contract/errors";
import { runDoctor } from "@/server/doctor";

const LABELS = { ok: "ok", warning: "warning", problem: "PROBLEM" };
const INDENT = " ".repeat(9);

export async function doctor({ timeout }: { timeout: string }): Promise<void> {
  const seconds = Number(timeout);
  if (!(seconds > 0 && seconds <= 3600))
    throw new SodaError("invalid", "--timeout takes up to 3600 seconds, such as 60.");
  const checks = await runDoctor(process.env, seconds * 1000);
  const problems = checks.filter(({ status }) => status === "problem").length;
  const report = checks.map(({ part, status, message }) =>
    `${LABELS[status].padEnd(INDENT.length)}${part}\n${message}`.replaceAll("\n", `\n${INDENT}`),
  );
  const verdict =
    problems === 0
      ? "No problem was found."
      : `${problems} ${problems === 1 ? "problem needs" : "problems need"} a fix.`;
  // A check that timed out may still hold a connection open.
  process.stdout.write(`${report.join("\n")}\n\n${verdict}\n`, () => process.exit(problems === 0 ? 0 : 1));
}
