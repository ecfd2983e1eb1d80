import { grown } from "./grown";

/** Vectors to a block: one for each bit of a word. */
const LANES = 32;
/** Dimensions that one round of the adder takes. */
const GROUP = 8;
/** Bits in a vote count. */
const DIGITS = 12;
/** The shares of the query's dimensions, largest first, that have two votes and one vote. The rest say little. */
const TIERS = [0.25, 0.375];
/** With this many dimensions, the most votes that a vector can get still fit in `DIGITS` bits. */
const MAX_VOTERS = 4096;

/**
 * The sign bits of vectors, for a shortlist of the nearest. A word holds one dimension's signs for 32 vectors, so each
 * step below works on 32 at once, and the dimensions that matter little to a query are never read.
 */
export class SignPlanes {
  private planes = new Int32Array(0);
  /** For each block, the binary digits of its vectors' votes. */
  private votes = new Int32Array(0);
  /** A bit for each document that holds a vector. */
  private present = new Int32Array(0);

  constructor(private readonly dimensions: number) {}

  get bytes(): number {
    return this.planes.byteLength + this.votes.byteLength;
  }

  set(docId: number, vector: ArrayLike<number>): void {
    const block = docId >>> 5;
    const lane = docId & 31;
    this.present = grown(this.present, block + 1);
    this.planes = grown(this.planes, this.present.length * this.dimensions);
    this.present[block] = (this.present[block] as number) | (1 << lane);
    const { planes, dimensions } = this;
    for (let dimension = 0, at = block * dimensions; dimension < dimensions; dimension++, at++) {
      planes[at] = ((planes[at] as number) & ~(1 << lane)) | (Number((vector[dimension] as number) > 0) << lane);
    }
  }

  clear(docId: number): void {
    if (this.has(docId)) this.present[docId >>> 5] = (this.present[docId >>> 5] as number) ^ (1 << docId);
  }

  has(docId: number): boolean {
    return ((this.present[docId >>> 5] ?? 0) & (1 << docId)) !== 0;
  }

  /** Gives each vector votes for the dimensions in which its sign is the query's. */
  vote([heavy, light]: Int32Array[]): void {
    this.votes = grown(this.votes, this.present.length * DIGITS).fill(0);
    for (let block = 0; block < this.present.length; block++) {
      if (this.present[block] === 0) continue;
      const at = block * DIGITS;
      addVotes(this.planes, block * this.dimensions, heavy as Int32Array, this.votes, at + 1, at + DIGITS);
      addVotes(this.planes, block * this.dimensions, light as Int32Array, this.votes, at, at + DIGITS);
    }
  }

  /** The `count` documents with the most votes, and all that tie with the last. */
  leaders(count: number): number[] {
    const chosen = new Int32Array(this.present.length);
    const tied = this.present.slice();
    let wanted = count;
    for (let digit = DIGITS - 1; digit >= 0; digit--) {
      let ahead = 0;
      for (let block = 0; block < tied.length; block++) {
        ahead += countBits((tied[block] as number) & (this.votes[block * DIGITS + digit] as number));
      }
      if (ahead === 0) continue;
      for (let block = 0; block < tied.length; block++) {
        const lanes = (tied[block] as number) & (this.votes[block * DIGITS + digit] as number);
        if (ahead < wanted) chosen[block] = (chosen[block] as number) | lanes;
        tied[block] = ahead < wanted ? (tied[block] as number) ^ lanes : lanes;
      }
      if (ahead < wanted) wanted -= ahead;
    }
    return docIdsOf(chosen).concat(docIdsOf(tied));
  }
}

function docIdsOf(mask: Int32Array): number[] {
  const docIds: number[] = [];
  for (let block = 0; block < mask.length; block++) {
    for (let lanes = mask[block] as number; lanes !== 0; lanes &= lanes - 1) {
      docIds.push(block * LANES + 31 - Math.clz32(lanes & -lanes));
    }
  }
  return docIds;
}

/** For each tier, its dimensions. One in which the query is negative is given as its complement, which is negative too. */
export function votersOf(query: Int32Array): Int32Array[] {
  // A dimension rides in the low bits of its own magnitude, so that one native sort orders both.
  const ranked = query.slice(0, MAX_VOTERS);
  for (let at = 0; at < ranked.length; at++) ranked[at] = Math.abs(ranked[at] as number) * MAX_VOTERS + at;
  ranked.sort();
  let end = ranked.length;
  return TIERS.map((share) => {
    const size = GROUP * Math.floor((share * ranked.length) / GROUP);
    end -= size;
    // In rising order, so that a block is read as it lies in memory.
    const dimensions = ranked
      .slice(end, end + size)
      .map((key) => key % MAX_VOTERS)
      .sort();
    return dimensions.map((dimension) => ((query[dimension] as number) > 0 ? dimension : ~dimension));
  });
}

/** Adds one block's agreements to the binary counters in `votes[first..end)`, by Harley and Seal's carry-save adder. */
function addVotes(
  planes: Int32Array,
  block: number,
  voters: Int32Array,
  votes: Int32Array,
  first: number,
  end: number,
): void {
  let ones = votes[first] as number;
  let twos = votes[first + 1] as number;
  let fours = votes[first + 2] as number;
  let eights = votes[first + 3] as number;
  let sixteens = votes[first + 4] as number;
  for (let at = 0; at < voters.length; at += GROUP) {
    let a = agreement(planes, block, voters, at);
    let b = agreement(planes, block, voters, at + 1);
    const twosA = carry(ones, a, b);
    ones ^= a ^ b;
    a = agreement(planes, block, voters, at + 2);
    b = agreement(planes, block, voters, at + 3);
    const twosB = carry(ones, a, b);
    ones ^= a ^ b;
    const foursA = carry(twos, twosA, twosB);
    twos ^= twosA ^ twosB;

    a = agreement(planes, block, voters, at + 4);
    b = agreement(planes, block, voters, at + 5);
    const twosC = carry(ones, a, b);
    ones ^= a ^ b;
    a = agreement(planes, block, voters, at + 6);
    b = agreement(planes, block, voters, at + 7);
    const twosD = carry(ones, a, b);
    ones ^= a ^ b;
    const foursB = carry(twos, twosC, twosD);
    twos ^= twosC ^ twosD;

    const eight = carry(fours, foursA, foursB);
    fours ^= foursA ^ foursB;
    const sixteen = eights & eight;
    eights ^= eight;
    let overflow = sixteens & sixteen;
    sixteens ^= sixteen;
    for (let digit = first + 5; overflow !== 0 && digit < end; digit++) {
      const before = votes[digit] as number;
      votes[digit] = before ^ overflow;
      overflow &= before;
    }
  }
  votes[first] = ones;
  votes[first + 1] = twos;
  votes[first + 2] = fours;
  votes[first + 3] = eights;
  votes[first + 4] = sixteens;
}

function agreement(planes: Int32Array, block: number, voters: Int32Array, at: number): number {
  const voter = voters[at] as number;
  const flip = voter >> 31;
  return (planes[(block + (voter ^ flip)) | 0] as number) ^ flip;
}

/** The lanes in which at least two of the three are set. */
function carry(sum: number, a: number, b: number): number {
  return (a & b) | (sum & (a ^ b));
}

export function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
