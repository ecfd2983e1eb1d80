/** In pgvector's binary form, a vector starts with its length and an unused word, of two bytes each. */
const HEADER_BYTES = 4;

/** Every 16-bit float, by its bits. */
const HALVES = Float32Array.from({ length: 0x10000 }, (_, bits) => {
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 0x400;
  const magnitude = exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15);
  return bits & 0x8000 ? -magnitude : magnitude;
});

/** Reads `halfvec`s that were sent one after another. Each call gives the next, and overwrites the one before. */
export function halfVectorReader(hex: string): () => Float32Array {
  const bytes = Buffer.from(hex, "hex");
  let at = 0;
  const vector = new Float32Array(bytes.length === 0 ? 0 : bytes.readUInt16BE(0));
  return () => {
    const first = at + HEADER_BYTES;
    for (let index = 0; index < vector.length; index++) {
      const bits = ((bytes[first + 2 * index] as number) << 8) | (bytes[first + 2 * index + 1] as number);
      vector[index] = HALVES[bits] as number;
    }
    at = first + 2 * vector.length;
    return vector;
  };
}
