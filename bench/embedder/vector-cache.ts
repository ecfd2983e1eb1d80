import { createHash } from "node:crypto";
import { appendFileSync, fstatSync, openSync, readSync } from "node:fs";
import { DIMENSIONS } from "./model";

const KEY_BYTES = 16;
const RECORD_BYTES = KEY_BYTES + DIMENSIONS * Float32Array.BYTES_PER_ELEMENT;

/** Vectors by their text, in a file of fixed-size records that is only appended to, by any number of processes. */
export class VectorCache {
  private readonly vectors = new Map<string, Float32Array>();
  private readonly file: number;
  private bytesRead = 0;

  constructor(path: string) {
    this.file = openSync(path, "a+");
  }

  get(text: string): Float32Array | undefined {
    const key = keyOf(text);
    if (!this.vectors.has(key)) this.readNewRecords();
    return this.vectors.get(key);
  }

  set(text: string, vector: Float32Array): void {
    if (!this.get(text)) appendFileSync(this.file, Buffer.concat([Buffer.from(keyOf(text), "hex"), bytesOf(vector)]));
  }

  private readNewRecords(): void {
    const records = Math.floor((fstatSync(this.file).size - this.bytesRead) / RECORD_BYTES);
    const bytes = Buffer.alloc(records * RECORD_BYTES);
    this.bytesRead += readSync(this.file, bytes, 0, bytes.length, this.bytesRead);
    for (let at = 0; at < bytes.length; at += RECORD_BYTES) {
      const vector = new Float32Array(bytes.buffer, bytes.byteOffset + at + KEY_BYTES, DIMENSIONS);
      this.vectors.set(bytes.toString("hex", at, at + KEY_BYTES), vector);
    }
  }
}

export function bytesOf(vector: Float32Array): Buffer {
  return Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength);
}

function keyOf(text: string): string {
  return createHash("md5").update(text).digest("hex");
}
