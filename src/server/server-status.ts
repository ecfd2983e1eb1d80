import type { ServerStatus } from "@/contract/inspect/status";
import { getServer } from "./get-server";

export async function serverStatus(): Promise<ServerStatus> {
  const { parts, services } = await getServer();
  return { ...parts, ...services.models.status() };
}
