import { createHmac, timingSafeEqual } from "node:crypto";
import { newSecret } from "../secrets";

function signed(nonce: string, passwordHash: string): string {
  return `${nonce}.${createHmac("sha256", passwordHash).update(nonce).digest("hex")}`;
}

/** Proof of having signed in with this password before. It opens nothing, and only earns its own count of tries. */
export function newDevice(passwordHash: string): string {
  return signed(newSecret(), passwordHash);
}

export function isKnownDevice(device: string, passwordHash: string): boolean {
  const given = Buffer.from(device);
  const right = Buffer.from(signed(device.split(".")[0] ?? "", passwordHash));
  return given.length === right.length && timingSafeEqual(given, right);
}
