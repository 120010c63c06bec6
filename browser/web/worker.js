// The worker that holds the boards. It passes each message to the program, one at a time, and posts the reply.

import { answer, canvas, panicText, useProgram } from "./program_imports.js";
import { splitMessage } from "./protocol.js";
import load, { put_message, take_reply } from "./teralife.js";

/** Settles when the program has answered all the messages so far. */
let idle = load({ module_or_path: new URL("teralife_bg.wasm", import.meta.url) }).then(useProgram);

/** @param {Uint8Array} message */
async function reply(message) {
  put_message(message);
  await answer();
  const { header, bytes } = splitMessage(take_reply());
  // A frame that has no shades has been drawn on the canvas.
  const picture = header.place && bytes.length === 0 ? canvas?.transferToImageBitmap() : undefined;
  postMessage({ header, bytes, picture }, { transfer: picture ? [bytes.buffer, picture] : [bytes.buffer] });
}

/** @param {unknown} error */
function reportCrash(error) {
  postMessage({ header: { failure: panicText || String(error) } });
}

addEventListener("message", ({ data }) => {
  idle = idle.then(() => reply(data));
  idle.catch(reportCrash);
});
