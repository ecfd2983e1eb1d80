import { readdir, stat } from "node:fs/promises";
import path from "node:path";
import { resolveModelFile } from "node-llama-cpp";
import type { WorkerOptions } from "../protocol";
import type { ReportDownload } from "./serve";

/** A model in several files is opened through its first. */
const LATER_PART = /-(?!00001)\d{5}-of-\d{5}\.gguf$/;

async function findInFolder(folder: string): Promise<string> {
  const files = (await readdir(folder)).filter((file) => file.endsWith(".gguf") && !LATER_PART.test(file));
  if (files.length === 1 && files[0]) return path.join(folder, files[0]);
  throw new Error(`${folder} holds ${files.length} .gguf models. Name a .gguf file, or a folder that holds one`);
}

/** The path of a model's GGUF file, downloaded first if need be. An interrupted download goes on where it stopped. */
export async function findGguf(
  { source, cacheFolder, hubUrl }: WorkerOptions,
  report: ReportDownload,
): Promise<string> {
  if (path.isAbsolute(source)) return (await stat(source)).isDirectory() ? findInFolder(source) : source;
  return resolveModelFile(`hf:${source}`, {
    directory: cacheFolder,
    endpoints: { huggingFace: hubUrl },
    cli: false,
    deleteTempFileOnCancel: false,
    onProgress: ({ downloadedSize, totalSize }) => report({ loadedBytes: downloadedSize, totalBytes: totalSize }),
  });
}
