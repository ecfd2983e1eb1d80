export interface WindowBounds<Item> {
  maxItems: number;
  maxSize: number;
  sizeOf(item: Item): number;
}

/** Cuts items into runs within the bounds, in order and dropping none. An item above `maxSize` gets a run of its own. */
export function windowsOf<Item>(items: Item[], { maxItems, maxSize, sizeOf }: WindowBounds<Item>): Item[][] {
  const windows: Item[][] = [];
  let room = 0;
  for (const item of items) {
    const size = sizeOf(item);
    const last = windows.at(-1);
    if (last && last.length < maxItems && size <= room) {
      last.push(item);
      room -= size;
    } else {
      windows.push([item]);
      room = maxSize - size;
    }
  }
  return windows;
}

/** The columns of an episode that follow from its messages, which are in order and at least one. */
export function extentOf(window: { sequence: number; createdAt: Date }[]): {
  fromSequence: number;
  toSequence: number;
  messageCount: number;
  startedAt: Date;
  endedAt: Date;
} {
  const sequences = window.map(({ sequence }) => sequence);
  const times = window.map(({ createdAt }) => createdAt.getTime());
  return {
    fromSequence: Math.min(...sequences),
    toSequence: Math.max(...sequences),
    messageCount: window.length,
    startedAt: new Date(Math.min(...times)),
    endedAt: new Date(Math.max(...times)),
  };
}
