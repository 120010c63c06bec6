// How many generations a run is due to step at each frame.

import { clamp } from "./dom.js";

/** A run that has fallen behind its pace makes up at most this much time. */
const MAX_CATCH_UP_SECONDS = 0.25;
/** Flat out, a grid steps a multiple of this many generations to a frame, which is a whole number of any engine's passes. */
const GRID_BATCH = 60;
/** An unbounded world steps this many times a power of two, which suits HashLife. */
const UNBOUNDED_BATCH = 32;

export class Pace {
  /** The generations that a paced run is behind by, as of the time `#owedAt`. It may be a fraction. */
  #owed = 0;
  #owedAt = performance.now();
  /** The batches to a frame when running flat out. It is a power of two, and adapts to how long frames take. */
  #flatOutBatches = 1;
  /** The generations of a request that ran out of time before it had done any. Asking for as many again resumes its work. */
  #unfinished = 0;

  /** @param {number} mostGenerations The host's limit for one request. */
  constructor(mostGenerations) {
    this.mostGenerations = mostGenerations;
  }

  /** Begins a run, which owes nothing. */
  restart() {
    this.#owed = 0;
    this.#owedAt = performance.now();
    this.#flatOutBatches = 1;
    this.#unfinished = 0;
  }

  /**
   * Returns the generations to step now, and counts them as done.
   * @param {{rate: number, batch: number}} pace Its rate is infinite for flat out.
   * @param {boolean} isGrid
   */
  takeDue({ rate, batch }, isGrid) {
    if (this.#unfinished > 0) return this.#unfinished;
    const now = performance.now();
    const seconds = (now - this.#owedAt) / 1000;
    this.#owedAt = now;
    if (rate === Infinity) return Math.min(this.#flatOutBatches * (isGrid ? GRID_BATCH : UNBOUNDED_BATCH), this.mostGenerations);
    this.#owed = Math.min(this.#owed + rate * seconds, batch + rate * MAX_CATCH_UP_SECONDS);
    const generations = Math.min(batch * Math.floor(this.#owed / batch), this.mostGenerations);
    this.#owed -= generations;
    return generations;
  }

  /**
   * Learns from a frame of the run.
   * @param {number} asked
   * @param {number} stepped
   */
  adapt(asked, stepped) {
    this.#unfinished = stepped === 0 ? asked : 0;
    if (stepped === 0) return;
    const wanted = stepped === asked ? 2 * this.#flatOutBatches : this.#flatOutBatches / 2;
    const isPaced = asked < this.#flatOutBatches * UNBOUNDED_BATCH;
    if (!isPaced) this.#flatOutBatches = clamp(wanted, 1, this.mostGenerations);
  }
}
