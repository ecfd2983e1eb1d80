import { hash, randomBytes } from "node:crypto";

export function newSecret(): string {
  return randomBytes(32).toString("hex");
}

/** A fast hash is enough for a secret of 256 random bits. */
export function hashSecret(secret: string): string {
  return hash("sha256", secret);
}
