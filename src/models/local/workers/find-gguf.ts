import { readdir, stat } from "node:fs/promises";
import path from "node:path";
import { resolveModelFile } from "node-llama-cpp";
import type { WorkerOptions } from "../protocol";
import type { ReportDownload } from "./serve";

const STALL_MS = 60_000;
/** A model in several files is opened through its first. */
const LATER_PART = /-(?!00001)\d{5}-of-\d{5}\.gguf$/;

async function findInFolder(folder: string): Promise<string> {
  const files = (await readdir(folder)).filter((file) => file.endsWith(".gguf") && !LATER_PART.test(file));
  if (files.length === 1 && files[0]) return path.join(folder, files[0]);
  throw new Error(`${folder} holds ${files.length} .gguf models. Name a .gguf file, or a folder that holds one`);
}

function download({ source, cacheFolder, hubUrl }: WorkerOptions, report: ReportDownload): Promise<string> {
  return new Promise((resolve, reject) => {
    // The library would go on trying in silence for a quarter of an hour.
    const stall = setTimeout(
      () => reject(new Error(`the hub sent nothing for ${STALL_MS / 1000} s`)),
      STALL_MS,
    ).unref();
    let loadedBytes = 0;
    resolveModelFile(`hf:${source}`, {
      directory: cacheFolder,
      endpoints: { huggingFace: hubUrl },
      cli: false,
      onProgress({ downloadedSize, totalSize }) {
        if (downloadedSize <= loadedBytes) return;
        loadedBytes = downloadedSize;
        stall.refresh();
        report({ loadedBytes, totalBytes: totalSize });
      },
    }).then(resolve, reject);
  });
}

/** The path of a model's GGUF file, downloaded first if need be. An interrupted download goes on where it stopped. */
export async function findGguf(options: WorkerOptions, report: ReportDownload): Promise<string> {
  const { source } = options;
  if (!path.isAbsolute(source)) return download(options, report);
  return (await stat(source)).isDirectory() ? findInFolder(source) : source;
}
