import { createHash } from "node:crypto";
import { appendFileSync, readFileSync } from "node:fs";
import { DIMENSIONS } from "./model";

const KEY_BYTES = 16;
const RECORD_BYTES = KEY_BYTES + DIMENSIONS * Float32Array.BYTES_PER_ELEMENT;

/** Vectors by their text, kept in a file of fixed-size records that is only appended to. */
export class VectorCache {
  private readonly vectors = new Map<string, Float32Array>();

  constructor(private readonly file: string) {
    const bytes = readFileSync(file, { flag: "a+" });
    for (let at = 0; at + RECORD_BYTES <= bytes.length; at += RECORD_BYTES) {
      const vector = new Float32Array(bytes.buffer, bytes.byteOffset + at + KEY_BYTES, DIMENSIONS);
      this.vectors.set(bytes.toString("hex", at, at + KEY_BYTES), vector);
    }
  }

  get(text: string): Float32Array | undefined {
    return this.vectors.get(keyOf(text));
  }

  set(text: string, vector: Float32Array): void {
    const key = keyOf(text);
    if (this.vectors.has(key)) return;
    this.vectors.set(key, vector);
    appendFileSync(this.file, Buffer.concat([Buffer.from(key, "hex"), bytesOf(vector)]));
  }
}

export function bytesOf(vector: Float32Array): Buffer {
  return Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength);
}

function keyOf(text: string): string {
  return createHash("md5").update(text).digest("hex");
}
