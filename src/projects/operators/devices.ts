import { createHmac, timingSafeEqual } from "node:crypto";
import { newSecret } from "../secrets";

function signed(nonce: string, passwordHash: string): string {
  return `${nonce}.${createHmac("sha256", passwordHash).update(nonce).digest("hex")}`;
}

/**
 * A token that shows that this browser has signed in with this password before. It grants no access, only a count of
 * tries of its own.
 */
export function newDevice(passwordHash: string): string {
  return signed(newSecret(), passwordHash);
}

export function isKnownDevice(device: string, passwordHash: string): boolean {
  const given = Buffer.from(device);
  const right = Buffer.from(signed(device.split(".")[0] ?? "", passwordHash));
  return given.length === right.length && timingSafeEqual(given, right);
}
