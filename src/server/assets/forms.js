// The ways to a new board (the form, the library, a paste and a drop), and sharing the present one.

import { asSentence, byId, dropFocus, element, isTarget, showMessage, withText } from "./dom.js";
import { Refusal, ask, textOf } from "./server.js";

const form = element("new", HTMLFormElement);

function clearErrors() {
  showMessage("");
  for (const error of form.querySelectorAll(".error")) error.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
}

/** @param {unknown} error */
function showOverBoard(error) {
  showMessage(/** @type {Error} */ (error).message);
  byId("message").scrollIntoView({ block: "nearest" });
}

/**
 * Shows an error under the field that is at fault, or else under the control that was used.
 * @param {unknown} error
 * @param {Element} control
 */
function showInForm(error, control) {
  const field = error instanceof Refusal && error.field ? form.querySelector(`[name=${error.field}]`) : null;
  const message = withText("p", asSentence(/** @type {Error} */ (error).message), "error");
  message.role = "alert";
  field?.setAttribute("aria-invalid", "true");
  const culprit = field ?? control;
  (culprit.closest("label") ?? culprit).after(message);
  message.scrollIntoView({ block: "center" });
}

/**
 * The form's settings, for one of its two buttons. The pattern is left out, since it goes in the request's body.
 * @param {string} startWith
 */
function settingsFor(startWith) {
  const fields = [...new FormData(form)].filter(([name]) => name !== "pattern").map(([name, value]) => [name, String(value)]);
  return { ...Object.fromEntries(fields), start_with: startWith };
}

const typedPattern = () => String(new FormData(form).get("pattern"));

/** @param {() => void} onNewBoard */
export function connectForms(onNewBoard) {
  /**
   * Asks the server for a new board.
   * @param {Record<string, string>} settings
   * @param {string | File} pattern
   * @param {(error: unknown) => void} showError
   */
  async function create(settings, pattern, showError) {
    clearErrors();
    const type = pattern instanceof File ? "application/octet-stream" : "text/plain";
    try {
      await ask(`/new?${new URLSearchParams(settings)}`, pattern, type);
    } catch (error) {
      return showError(error);
    }
    // The keys then go to the board, which is brought into view on a phone.
    dropFocus();
    scrollTo({ top: 0 });
    onNewBoard();
  }
  /**
   * Opens a pattern with its own settings, and none of the form's.
   * @param {string | File} pattern
   */
  const open = (pattern) => void create({ start_with: "pattern" }, pattern, showOverBoard);

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const button = /** @type {HTMLButtonElement} */ (event.submitter);
    const text = button.value === "pattern" ? typedPattern() : "";
    void create(settingsFor(button.value), text, (error) => showInForm(error, button));
  });
  // Enter in a setting that both buttons use opens the pattern, if one was typed.
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && isTarget(event, "#new > label > input") && typedPattern().trim()) {
      event.preventDefault();
      byId("paste").querySelector("button")?.click();
    }
  });
  const upload = element("upload", HTMLInputElement);
  upload.addEventListener("change", () => {
    const file = upload.files?.[0];
    // A file has its own rule and size, and what is in the form may be left from an earlier board.
    if (file) void create({ start_with: "pattern" }, file, (error) => showInForm(error, upload));
    // Choosing the same file again is then a change too.
    upload.value = "";
  });
  for (const link of byId("library").querySelectorAll("a")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      open(link.dataset.name ?? "");
    });
  }
  document.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text");
    if (text && !isTarget(event, "input:not([type]), textarea")) open(text);
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer?.files[0]) open(event.dataTransfer.files[0]);
  });
}

/** @param {() => Promise<void>} pauseAndSend Pauses, and waits until the server has every change. */
export function connectSharing(pauseAndSend) {
  byId("share").addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await pauseAndSend();
      // The reply is the page that a browser with no script would get. Its main part goes in the dialog.
      const page = new DOMParser().parseFromString(textOf(await ask("/share", "")), "text/html");
      byId("dialog-body").replaceChildren(page.getElementById("shared") ?? "");
      byId("copy").textContent = "Copy the link";
      element("dialog", HTMLDialogElement).showModal();
      byId("copy").focus();
    } catch (error) {
      showOverBoard(error);
    }
  });
  byId("dialog").addEventListener("close", () => byId("share").querySelector("button")?.blur());
  byId("copy").addEventListener("click", () => {
    // A classroom's server is plain HTTP, where there is no `navigator.clipboard`.
    getSelection()?.selectAllChildren(byId("link"));
    if (document.execCommand("copy")) byId("copy").textContent = "Copied";
  });
}
