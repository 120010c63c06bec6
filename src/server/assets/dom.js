// Finding and making elements.

/**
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
 * @param {string} tag
 * @param {string} textContent
 */
export const withText = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });

/** @param {string} text It gets a capital, unless it begins with a quotation. */
export const asSentence = (text) => text.replace(/^[a-z]/, (letter) => letter.toUpperCase());

/** @type {(event: Event, selector: string) => boolean} */
export const isFor = (event, selector) => event.target instanceof Element && event.target.matches(selector);

/**
 * Shows an error over the board, or hides it if the text is empty.
 * @param {string} text
 */
export function showMessage(text) {
  Object.assign(byId("message"), { textContent: asSentence(text), hidden: !text });
}

/**
 * A canvas's context, which draws in CSS pixels at the screen's full resolution.
 * @param {HTMLCanvasElement} canvas
 */
export function contextOf(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  return context;
}

/** @param {string} name One of the style sheet's colours. */
export const themeColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
