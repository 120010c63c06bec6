// What the WebAssembly program calls. browser/src/lib.rs is the other side.
//
// The library waits for the GPU in the middle of its work, and a worker may not block. So Binaryen's Asyncify has
// rewritten the program: at `suspend` it can save its calls and return from all of them, and later go back into them.

/**
 * @typedef {object} Program What the program exports.
 * @property {() => void} answer
 * @property {() => number} room_for_calls
 * @property {(address: number) => void} asyncify_start_unwind
 * @property {() => void} asyncify_stop_unwind
 * @property {(address: number) => void} asyncify_start_rewind
 * @property {() => void} asyncify_stop_rewind
 */

/** @type {Program} */
let program;
/** Where the calls are saved. */
let savedCalls = 0;
/** Whether the program is on its way out of its calls, is suspended, or is on its way back in. */
let isSuspended = false;
/** Whether `wake` has been called since the program last went on. */
let isWoken = false;
let onWake = () => {};

/** The canvas that the GPU draws on, once there is one. @type {OffscreenCanvas | undefined} */
export let canvas;
/** What the program said as it crashed, if it did say. */
export let panicText = "";

/** @param {Program} exports */
export function useProgram(exports) {
  program = exports;
  savedCalls = program.room_for_calls() >>> 0;
}

/** Calls the program's `answer`, and goes back into it after each suspension until it has ended. */
export async function answer() {
  program.answer();
  while (isSuspended) {
    program.asyncify_stop_unwind();
    if (!isWoken) await new Promise((resolve) => (onWake = () => resolve(undefined)));
    isWoken = false;
    program.asyncify_start_rewind(savedCalls);
    program.answer();
  }
}

/** It is called twice for each suspension: once to leave, and once on the way back in. */
export function suspend() {
  if (isSuspended) program.asyncify_stop_rewind();
  else program.asyncify_start_unwind(savedCalls);
  isSuspended = !isSuspended;
}

export function wake() {
  isWoken = true;
  onWake();
}

export function makeCanvas() {
  return (canvas = new OffscreenCanvas(1, 1));
}

/** @param {string} text */
export function notePanic(text) {
  panicText = text;
}
