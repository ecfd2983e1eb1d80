type Numbers = Uint16Array | Int32Array | Float32Array;

/** `array` if it holds `length` numbers, else a copy that does, with room for half as many again. */
export function grown<T extends Numbers>(array: T, length: number): T {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => T)(Math.max(length, Math.ceil(array.length * 1.5)));
  larger.set(array);
  return larger;
}
