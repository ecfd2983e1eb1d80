/** Close to the greatest length, up to `length`, whose cost is within `room`. It is 0 if none is. */
export function longestFit(length: number, room: number, costAt: (length: number) => number): number {
  let tried = length;
  while (tried > 0) {
    const cost = costAt(tried);
    if (cost <= room) return tried;
    tried = Math.floor(tried * Math.min(0.95, room / cost));
  }
  return 0;
}
