import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export interface ModelHub {
  url: string;
  /** `down` drops every connection, `cutting` drops a model's weights half way, and `portal` is a proxy's sign-in page. */
  mode: "up" | "down" | "cutting" | "portal";
  close(): Promise<void>;
}

const WEIGHTS = /\.(onnx|gguf)$/;

/** A local stand-in for the model hub, which serves `files` as those of any model that it is asked for. */
export async function startModelHub(files: Record<string, Buffer>): Promise<ModelHub> {
  const server = createServer((request, response) => {
    if (hub.mode === "down") return request.socket.destroy();
    if (hub.mode === "portal") return response.end("<html>Sign in to use this network.</html>");
    const { pathname } = new URL(request.url ?? "", hub.url);
    if (pathname.includes("/manifests/")) {
      return response.end(
        JSON.stringify({ ggufFile: { rfilename: Object.keys(files).find((name) => WEIGHTS.test(name)) } }),
      );
    }
    const file = files[pathname.split("/resolve/main/")[1] ?? ""];
    if (!file) return response.writeHead(404).end();

    const range = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? "");
    const start = Number(range?.[1] ?? 0);
    const body = file.subarray(start, range?.[2] ? Number(range[2]) + 1 : undefined);
    if (range) response.setHeader("content-range", `bytes ${start}-${start + body.length - 1}/${file.length}`);
    response.writeHead(range ? 206 : 200, { "content-length": body.length, "accept-ranges": "bytes" });
    const allowed = Math.floor(file.length / 2) - start;
    const isCut = hub.mode === "cutting" && WEIGHTS.test(pathname) && request.method === "GET" && body.length > allowed;
    if (!isCut) return response.end(body);
    response.write(body.subarray(0, Math.max(allowed, 0)), () => request.socket.end());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const hub: ModelHub = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    mode: "up",
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  return hub;
}
