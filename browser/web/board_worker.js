// Starts a worker, and asks things of it. The jobs are those of `WorkerJob` in src/site/host.rs.

import { Refusal, joinMessage } from "./protocol.js";

/** @import {AnotherBoard, Blocks, Frame, FrameRequest, NamedFile} from "./protocol.js" */
/** @typedef {{header: any, bytes: Uint8Array<ArrayBuffer>, picture?: ImageBitmap}} Reply */

/** The worker or its GPU has failed. Its boards are lost, and it does no more. */
export class WorkerFailure extends Error {
  /**
   * @param {string} why
   * @param {{isTheGpus?: boolean, isAWrongCell?: boolean}} what Whether the GPU is known to be at fault, and to have got a cell wrong.
   */
  constructor(why, { isTheGpus = false, isAWrongCell = false } = {}) {
    super(why);
    this.isTheGpus = isTheGpus;
    this.isAWrongCell = isAWrongCell;
  }
}

export class BoardWorker {
  #worker = new Worker(workerAddress(), { type: "module" });
  /** What is to be done with each reply that has yet to come, in order. @type {{resolve: (reply: Reply) => void, reject: (error: Error) => void}[]} */
  #waiting = [];
  /** @type {WorkerFailure | undefined} */
  failure;

  constructor() {
    this.#worker.addEventListener("message", ({ data }) => this.#receive(data));
    this.#worker.addEventListener("error", (event) => this.end(new WorkerFailure(event.message ?? "its scripts could not be loaded")));
  }

  /**
   * @param {object | string} job
   * @param {{slot?: number, files?: NamedFile[]}} options
   * @returns {Promise<Reply>}
   */
  ask(job, { slot, files } = {}) {
    if (this.failure) return Promise.reject(this.failure);
    const message = joinMessage({ slot, job }, files);
    this.#worker.postMessage(message, [message.buffer]);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /**
   * @param {FrameRequest & Blocks} request
   * @param {number} [slot]
   * @returns {Promise<Frame | AnotherBoard>}
   */
  async askForFrame(request, slot) {
    const { header, bytes, picture } = await this.ask({ frame: request }, { slot });
    return { ...header, shades: bytes, picture };
  }

  /** Stops the worker, whatever it is doing, and frees its memory. */
  end(failure = new WorkerFailure("it was stopped")) {
    this.failure ??= failure;
    this.#worker.terminate();
    for (const { reject } of this.#waiting.splice(0)) reject(this.failure);
  }

  /** @param {Reply} reply */
  #receive(reply) {
    const { failure, reasons } = reply.header;
    if (failure) return this.end(new WorkerFailure(failure, reply.header));
    const waiting = this.#waiting.shift();
    if (reasons) waiting?.reject(new Refusal(reasons));
    else waiting?.resolve(reply);
  }
}

/** A worker's script must come from the page's own site, but it may import one from another. */
function workerAddress() {
  const address = new URL("worker.js", import.meta.url);
  if (address.origin === location.origin) return address;
  return URL.createObjectURL(new Blob([`import ${JSON.stringify(address)};`], { type: "text/javascript" }));
}
