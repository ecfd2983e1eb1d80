import type { Network, RankingModel } from "@/memory/core/ranking-model";
import { SIGNAL_NAMES } from "./signals";
import fitted from "./weights.json" with { type: "json" };

export const FITTED_MODEL: RankingModel = fitted;

export function weightedSum(weights: number[], signals: number[]): number {
  let sum = 0;
  for (let at = 0; at < weights.length; at++) sum += (weights[at] as number) * (signals[at] as number);
  return sum;
}

/** Rises smoothly from -1 to 1. */
export function soften(sum: number): number {
  return sum / Math.sqrt(1 + sum * sum);
}

export function logOddsOf({ bias, direct, units }: Network, signals: number[]): number {
  let logOdds = bias + weightedSum(direct, signals);
  for (const unit of units) logOdds += unit.output * soften(unit.bias + weightedSum(unit.weights, signals));
  return logOdds;
}

/**
 * What each signal adds to the log-odds of a candidate with no signal at all, which is `base`. A unit's rise is shared
 * among the signals as they add to its sum, so the parts add up exactly.
 */
export function explain(network: Network, signals: number[]): Record<string, number> {
  const slopes = [...network.direct];
  let base = network.bias;
  for (const { bias, weights, output } of network.units) {
    const sum = weightedSum(weights, signals);
    const slope = sum === 0 ? 0 : (output * (soften(bias + sum) - soften(bias))) / sum;
    base += output * soften(bias);
    for (const [at, weight] of weights.entries()) slopes[at] = (slopes[at] as number) + slope * weight;
  }
  const parts = SIGNAL_NAMES.map((name, at) => [name, (slopes[at] ?? 0) * (signals[at] as number)]);
  return { base, ...Object.fromEntries(parts) };
}

/** The log-odds at which the score is a half, and how many more make it 0.73. */
const MIDDLE = -3.3;
const SPREAD = 1.5;

/** Most of what is worth a line in a prompt is far from sure to be needed, so the score spreads out the low odds. */
export function scoreOf(logOdds: number): number {
  return 1 / (1 + Math.exp((MIDDLE - logOdds) / SPREAD));
}
