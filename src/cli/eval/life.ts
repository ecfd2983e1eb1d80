import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { SodaError } from "@/contract/errors";
import { time } from "@/contract/fields";

/** Accents are dropped, and case is ignored, in a pattern and in what it is matched with. */
export function plain(text: string): string {
  return text.normalize("NFD").replace(/[\u0300-\u036f]/g, "");
}

const pattern = z.string().transform((source, ctx) => {
  try {
    return new RegExp(plain(source), "iu");
  } catch {
    ctx.addIssue({ code: "custom", message: "Must be a regular expression." });
    return z.NEVER;
  }
});

/** docs/guides/eval.md describes the format. */
const label = z.strictObject({
  fact: z.string(),
  about: pattern.optional(),
  match: z.array(pattern).min(1),
  unless: pattern.optional(),
  negative: z.boolean().default(false),
  date: z.string().optional(),
});
export type Label = z.output<typeof label>;

const message = z.strictObject({ role: z.enum(["user", "assistant"]), content: z.string() });

const life = z.strictObject({
  name: z.string(),
  language: z.string(),
  askedAt: time,
  conversations: z.array(z.strictObject({ at: time, messages: z.array(message).min(1) })).min(1),
  current: z.array(label.extend({ planned: z.boolean().default(false) })),
  outdated: z.array(label.extend({ endedIn: z.int().min(1) })),
  questions: z.array(z.strictObject({ ask: z.string(), needs: z.array(pattern).min(1) })),
});
export type Life = z.output<typeof life>;

async function readLife(file: string): Promise<Life> {
  const parsed = life.safeParse(JSON.parse((await readFile(file, "utf8")).trim()));
  if (parsed.success) return parsed.data;
  throw new Error(`${file}:\n${z.prettifyError(parsed.error)}`);
}

/** One life from a JSON file, or one from each such file in a folder. */
export async function readLives(path: string): Promise<Life[]> {
  try {
    if (!(await stat(path)).isDirectory()) return [await readLife(path)];
    const files = (await readdir(path)).filter((file) => file.endsWith(".json")).sort();
    if (files.length === 0) throw new Error(`${path} holds no .json file.`);
    return await Promise.all(files.map((file) => readLife(join(path, file))));
  } catch (error) {
    throw new SodaError("invalid", `--lives must name a life's file, or a folder of them. ${(error as Error).message}`);
  }
}
