import type { Material } from "../data/haystack";
import type { Bench } from "../harness/options";
import type { PeerMode } from "../peers/peer";

/** What the command line asked for. */
export type Run = { bench: Bench; material: Material; sizes: number[]; soda: boolean; modes: PeerMode[] };
