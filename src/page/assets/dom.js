// Small helpers, mostly for finding and making elements.

/**
 * The element with this ID, which must be of this kind.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} id */
export const byId = (id) => element(id, HTMLElement);

/**
 * Makes an element. Its text is never read as HTML.
 * @param {string} tag
 * @param {string} textContent
 */
export const withText = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });

/**
 * Gives a message from the host a capital, unless it begins with a quotation.
 * @param {string} text
 */
export const asSentence = (text) => text.replace(/^[a-z]/, (letter) => letter.toUpperCase());

/**
 * Whether an event's target matches a selector.
 * @type {(event: Event, selector: string) => boolean}
 */
export const isTarget = (event, selector) => event.target instanceof Element && event.target.matches(selector);

export const usesAFinger = () => matchMedia("(pointer: coarse)").matches;

/** Takes the focus from whatever has it, so that the keys go to the board. */
export function dropFocus() {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/**
 * Shows an error over the board, or hides it if the text is empty.
 * @param {string} text
 */
export function showMessage(text) {
  Object.assign(byId("message"), { textContent: asSentence(text), hidden: !text });
}

/**
 * Shows notes over the board, in place of any others. A click takes them away.
 * @param {string[]} notes
 */
export function showNotes(notes) {
  byId("notes").replaceChildren(...notes.map((note) => withText("p", note, "note")));
}

/** @param {unknown} error */
export const showError = (error) => showMessage(/** @type {Error} */ (error).message);

/**
 * A canvas's context, which draws in CSS pixels at the screen's full resolution.
 * @param {HTMLCanvasElement} canvas
 */
export function contextOf(canvas) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  // Setting a canvas's size clears it, even if the size is the same.
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  return context;
}

/** @param {string} name One of the style sheet's colours. */
export const themeColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/**
 * If `least` is above `most`, the result is `most`.
 * @type {(number: number, least: number, most: number) => number}
 */
export const clamp = (number, least, most) => Math.min(Math.max(number, least), most);
