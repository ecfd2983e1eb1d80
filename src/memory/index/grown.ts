type Numbers = Uint16Array | Int32Array | Float32Array;

/** `array` if it holds `length` numbers, else a copy that does, with room for a quarter as many again. */
export function grown<T extends Numbers>(array: T, length: number): T {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => T)(Math.max(length, Math.ceil(array.length * 1.25)));
  larger.set(array);
  return larger;
}
