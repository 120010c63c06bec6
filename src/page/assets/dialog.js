// The page's one dialog.

import { byId, dropFocus, element, withText } from "./dom.js";

const dialog = element("dialog", HTMLDialogElement);

/**
 * Shows an element in the dialog. If it has a `#link`, there is a button that copies it. The promise settles when the
 * dialog has closed.
 * @param {Element} contents
 * @returns {Promise<void>}
 */
export function showDialog(contents) {
  byId("dialog-body").replaceChildren(contents);
  const copy = Object.assign(byId("copy"), { textContent: "Copy the link", hidden: !contents.querySelector("#link") });
  dialog.showModal();
  copy.focus({ preventScroll: true });
  dialog.scrollTop = 0;
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(), { once: true }));
}

/**
 * Asks which of some names is meant. The answer is undefined if the visitor closes the dialog.
 * @param {string} question
 * @param {string[]} names
 */
export async function choose(question, names) {
  /** @type {string | undefined} */
  let chosen;
  const list = withText("div", "", "choices");
  for (const name of names) {
    list.appendChild(withText("button", name)).addEventListener("click", () => {
      chosen = name;
      dialog.close();
    });
  }
  const section = document.createElement("section");
  section.append(withText("h2", question), list);
  await showDialog(section);
  return chosen;
}

// The keys then go to the board, and not to the button that opened the dialog.
dialog.addEventListener("close", dropFocus);
byId("copy").addEventListener("click", () => {
  // A classroom's server is plain HTTP, where there is no `navigator.clipboard`.
  getSelection()?.selectAllChildren(byId("link"));
  if (document.execCommand("copy")) byId("copy").textContent = "Copied";
});
