import type { Network } from "@/memory/core/ranking-model";
import { RISING, SIGNAL_NAMES } from "@/memory/recall/ranking/signals";
import { seededRandom, shuffled } from "../harness/random";
import type { Example } from "./examples";

// Adam on the log loss. A piece of evidence counts as found if any of its candidates is, so a long message or a whole
// conversation teaches by its best passage. A signal that "rises" keeps weights of 0 or more, as each unit's output does.

const UNITS = 10;
const EPOCHS = 24;
const BATCH = 32;
const RATE = 0.03;
const DECAY = 0.002;

const SIGNALS = SIGNAL_NAMES.length;
/** The parameters are rows of weights and then a bias: the direct row, then one for each unit. The outputs come last. */
const ROW = SIGNALS + 1;
const OUTPUTS = ROW * (UNITS + 1);

class Fit {
  readonly values = new Float64Array(OUTPUTS + UNITS);
  readonly slopes = new Float64Array(OUTPUTS + UNITS);
  private readonly sums = new Float64Array(UNITS + 1);
  /** The places of the signals that are not 0 in the last candidate, which are under half of them. */
  private readonly present = new Int32Array(SIGNALS);
  private count = 0;

  /** The chance that a candidate is needed. */
  forward(signals: number[], offset: number): number {
    const { values, sums, present } = this;
    let count = 0;
    for (let at = 0; at < SIGNALS; at++) if (signals[at] !== 0) present[count++] = at;
    this.count = count;
    let logOdds = offset;
    for (let row = 0; row <= UNITS; row++) {
      let sum = values[row * ROW + SIGNALS] as number;
      for (let n = 0; n < count; n++) {
        const at = present[n] as number;
        sum += (values[row * ROW + at] as number) * (signals[at] as number);
      }
      sums[row] = sum;
      logOdds += row === 0 ? sum : ((values[OUTPUTS + row - 1] as number) * sum) / Math.sqrt(1 + sum * sum);
    }
    return 1 / (1 + Math.exp(-logOdds));
  }

  /** Adds the slopes for the candidate that `forward` last took, given the loss's slope in its log-odds. */
  backward(signals: number[], slope: number): void {
    const { values, slopes, sums, present, count } = this;
    for (let row = 0; row <= UNITS; row++) {
      let inner = slope;
      if (row > 0) {
        const sum = sums[row] as number;
        const root = Math.sqrt(1 + sum * sum);
        slopes[OUTPUTS + row - 1] = (slopes[OUTPUTS + row - 1] as number) + (slope * sum) / root;
        inner *= (values[OUTPUTS + row - 1] as number) / (root * root * root);
      }
      for (let n = 0; n < count; n++) {
        const at = present[n] as number;
        slopes[row * ROW + at] = (slopes[row * ROW + at] as number) + inner * (signals[at] as number);
      }
      slopes[row * ROW + SIGNALS] = (slopes[row * ROW + SIGNALS] as number) + inner;
    }
  }

  learn({ weight, offset, needed, others }: Example): void {
    for (const { signals, count } of others) this.backward(signals, weight * count * this.forward(signals, offset));
    // The benchmarks give a question one point, however many pieces of evidence it has.
    const share = weight / Math.sqrt(needed.length);
    for (const some of needed) {
      const none = some.reduce((product, signals) => product * (1 - this.forward(signals, offset)), 1);
      for (const signals of some)
        this.backward(signals, (-share * this.forward(signals, offset) * none) / (1 - none + 1e-9));
    }
  }
}

export function train(examples: Example[]): Network {
  const random = seededRandom(1);
  const fit = new Fit();
  const { values, slopes } = fit;
  const isRising = Array.from(values, (_, at) => at >= OUTPUTS || RISING[at % ROW] === true);
  const isBias = Array.from(values, (_, at) => at < OUTPUTS && at % ROW === SIGNALS);
  for (const at of values.keys()) values[at] = isRising[at] ? 0.3 * random() : 0.6 * (random() - 0.5);
  for (let row = 0; row <= UNITS; row++) values[row * ROW + SIGNALS] = row === 0 ? -6 : -0.3 * row;
  const [means, squares] = [new Float64Array(values.length), new Float64Array(values.length)];
  const batchWeight = (BATCH * examples.reduce((sum, { weight }) => sum + weight, 0)) / examples.length;
  const order = Array.from({ length: EPOCHS }, (_, epoch) => shuffled(examples, epoch + 1)).flat();

  for (let step = 1; step * BATCH <= order.length; step++) {
    slopes.fill(0);
    for (const example of order.slice((step - 1) * BATCH, step * BATCH)) fit.learn(example);
    const rate = (RATE * (1 - (step * BATCH) / order.length) * Math.sqrt(1 - 0.99 ** step)) / (1 - 0.9 ** step);
    for (const [at, value] of values.entries()) {
      const slope = (slopes[at] as number) / batchWeight + (isBias[at] ? 0 : DECAY * value);
      const mean = 0.9 * (means[at] as number) + 0.1 * slope;
      const square = 0.99 * (squares[at] as number) + 0.01 * slope * slope;
      [means[at], squares[at]] = [mean, square];
      values[at] = Math.max(isRising[at] ? 0 : -Infinity, value - (rate * mean) / (Math.sqrt(square) + 1e-8));
    }
  }

  const rounded = Array.from(values, (value) => Math.round(value * 1000) / 1000);
  const rowAt = (row: number): { bias: number; weights: number[] } => ({
    bias: rounded[row * ROW + SIGNALS] as number,
    weights: rounded.slice(row * ROW, row * ROW + SIGNALS),
  });
  const units = rounded.slice(OUTPUTS).map((output, unit) => ({ ...rowAt(unit + 1), output }));
  return { bias: rowAt(0).bias, direct: rowAt(0).weights, units: units.filter(({ output }) => output > 0) };
}
