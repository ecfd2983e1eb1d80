import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";

const KEY_BYTES = 32;
/** scrypt's N, r and p: 16 MB and about 0.2 s a try. A hash names its own, so they can rise. */
const COST = [2 ** 14, 8, 5];

function derive(password: string, salt: string, [N, r, p]: number[]): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    scrypt(password.normalize("NFKC"), salt, KEY_BYTES, { N, r, p }, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}

function formatHash(salt: string, key: Buffer): string {
  return ["scrypt", COST.join(","), salt, key.toString("hex")].join("$");
}

/** No password matches it, and checking one against it takes the usual time. */
export const NO_PASSWORD = formatHash("", Buffer.alloc(KEY_BYTES));

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString("hex");
  return formatHash(salt, await derive(password, salt, COST));
}

export async function matchesHash(password: string, hash: string): Promise<boolean> {
  const [, cost = "", salt = "", key = ""] = hash.split("$");
  return timingSafeEqual(await derive(password, salt, cost.split(",").map(Number)), Buffer.from(key, "hex"));
}

export function generatePassword(): string {
  return randomBytes(12).toString("hex");
}
