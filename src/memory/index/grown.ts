type Numbers = Uint16Array | Int32Array | Float32Array;

/** Below this size, making an array costs more than the room that it wastes. */
const SMALL_BYTES = 1024;

/** `array` if it holds `length` numbers, else a copy that does, with room to spare. */
export function grown<T extends Numbers>(array: T, length: number): T {
  if (length <= array.length) return array;
  const roomy = Math.ceil(array.length * (array.byteLength < SMALL_BYTES ? 2 : 1.25));
  const larger = new (array.constructor as new (length: number) => T)(Math.max(length, roomy));
  larger.set(array);
  return larger;
}
