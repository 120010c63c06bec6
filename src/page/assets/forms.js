// The ways to a new board: the form, the links to patterns and small boards, a paste and a drop.

import { choose } from "./dialog.js";
import { asSentence, byId, element, isTarget, showError, showMessage, showNotes, withText } from "./dom.js";
import { host } from "./host.js";
import { Refusal } from "./protocol.js";

/** @import {NamedFile, NewBoard, Opening, Reason, Settings} from "./protocol.js" */

/** The names of rule files. See `RuleSource::EXTENSIONS`. */
const RULE_FILE = /\.(rule|table|tree)$/i;
/** A pattern that is opened with these has its own rule and size, and none of the form's. @type {Settings} */
const AS_IT_IS = [["start_with", "pattern"]];

const form = element("new", HTMLFormElement);
/** The rule files that the visitor has given, by name. They go with every new board. @type {Map<string, NamedFile>} */
const ruleFiles = new Map();
/** The last request, if it was refused. It is tried again when a rule file comes. @type {NewBoard | undefined} */
let refused;
/** @type {() => void} */
let onNewBoard;

/** Opens or closes the panel that has the form. It is closed only on a small screen. @param {boolean} isOpen */
export const openPanel = (isOpen) => document.body.classList.toggle("panel-open", isOpen);

// Errors.

function clearErrors() {
  showMessage("");
  for (const error of form.querySelectorAll(".error")) error.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
}

/** @param {Reason} reason */
const fieldOf = ({ field }) => (field ? form.querySelector(`[name=${field}]`) : null);

/**
 * Shows each error under the field that is at fault, or else under the control that was used.
 * @param {Reason[]} reasons
 * @param {Element} control
 */
function showInForm(reasons, control) {
  for (const reason of reasons) {
    const field = fieldOf(reason);
    const message = withText("p", asSentence(reason.why), "error");
    message.role = "alert";
    field?.setAttribute("aria-invalid", "true");
    const culprit = field ?? control;
    (culprit.closest("label") ?? culprit).after(message);
  }
  openPanel(true);
  form.querySelector(".error")?.scrollIntoView({ block: "center" });
}

/**
 * Puts an address that was refused in the form, where it can be corrected.
 * @param {Opening} opening
 */
function showRefusedAddress({ address, reasons }) {
  clearErrors();
  for (const [name, value] of address) {
    const field = form.elements.namedItem(name);
    const takesAnyText = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
    const isAnOption = field instanceof HTMLSelectElement && [...field.options].some((option) => option.value === value);
    if (takesAnyText || isAnOption) field.value = value;
  }
  const inForm = reasons.filter(fieldOf);
  if (inForm.length > 0) showInForm(inForm, form);
  const others = reasons.filter((reason) => !fieldOf(reason)).map(({ field, why }) => (field ? `${field}: ${why}` : why));
  showMessage(["This link could not be opened.", ...others.map(asSentence), ...(inForm.length > 0 ? ["The form says why."] : [])].join("\n"));
}

// New boards.

/**
 * Asks the host for a new board.
 * @param {NewBoard} newBoard
 * @param {Element} [control] The control of the form that was used. With none, an error is shown over the board.
 */
async function create(newBoard, control) {
  clearErrors();
  refused = undefined;
  document.body.ariaBusy = "true";
  /** @type {string[]} */
  let choices;
  try {
    choices = await host.create({ ...newBoard, files: [...(newBoard.files ?? []), ...ruleFiles.values()] });
  } catch (error) {
    refused = newBoard;
    if (control && error instanceof Refusal) return showInForm(error.reasons, control);
    openPanel(false);
    return showError(error);
  } finally {
    document.body.ariaBusy = null;
  }
  if (choices.length === 0) return onNewBoard();
  const member = await choose("Which pattern of the archive?", choices);
  if (member !== undefined) await create({ ...newBoard, member }, control);
}

/** @param {string} text */
const openText = (text) => create({ settings: [...AS_IT_IS, ["pattern", text]] });

/**
 * Opens a pattern's file, with any rule files that come with it.
 * @param {File[]} files
 * @param {Element} [control]
 */
async function openFiles(files, control) {
  /** @type {(file: File) => Promise<NamedFile>} */
  const read = async (file) => ({ name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) });
  const rules = files.filter(({ name }) => RULE_FILE.test(name));
  for (const file of rules) ruleFiles.set(file.name, await read(file));

  const patterns = files.filter((file) => !rules.includes(file));
  const name = patterns.length > 1 ? await choose("Which pattern?", patterns.map(({ name }) => name)) : patterns.at(0)?.name;
  const pattern = patterns.find((file) => file.name === name);
  if (pattern) await create({ settings: AS_IT_IS, files: [await read(pattern)] }, control);
  else if (patterns.length === 0) await offerRule(rules[0].name.replace(RULE_FILE, ""), control);
}

/**
 * Takes up a rule file that has come alone.
 * @param {string} name
 * @param {Element} [control]
 */
async function offerRule(name, control) {
  if (refused) return create(refused, control);
  /** @type {HTMLInputElement} */ (form.elements.namedItem("rule")).value = name;
  showNotes([`The rule ${name} is ready. Open a pattern that uses it, or make a new board.`]);
}

/** @returns {Settings} */
const formSettings = () => [...new FormData(form)].map(([name, value]) => [name, String(value)]);

// Connecting.

/**
 * @param {Opening} opening
 * @param {() => void} showNewBoard
 */
export function connectForms(opening, showNewBoard) {
  onNewBoard = showNewBoard;
  connectForm();
  fillLibrary(opening.catalogue.patterns);
  byId("rules").replaceChildren(...opening.catalogue.rules.map((name) => new Option("", name)));
  for (const link of document.querySelectorAll("#library a, #small-boards a")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      void create({ settings: [...new URL(/** @type {HTMLAnchorElement} */ (link).href).searchParams] });
    });
  }
  connectPasteAndDrop();
  if (opening.reasons.length > 0) showRefusedAddress(opening);
}

function connectForm() {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const button = /** @type {HTMLButtonElement} */ (event.submitter);
    void create({ settings: [...formSettings(), ["start_with", button.value]] }, button);
  });
  // Enter in a setting that every button uses opens the pattern, if one was typed.
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && isTarget(event, "#new > label > input") && String(new FormData(form).get("pattern")).trim()) {
      event.preventDefault();
      byId("paste").querySelector("button")?.click();
    }
  });
  const upload = element("upload", HTMLInputElement);
  upload.addEventListener("change", () => {
    const files = [...(upload.files ?? [])];
    if (files.length > 0) openFiles(files, upload).catch(showError);
    // Choosing the same file again is then a change too.
    upload.value = "";
  });
}

/** @param {import("./protocol.js").Catalogue["patterns"]} patterns */
function fillLibrary(patterns) {
  // A picture is asked for only when it comes into view.
  const observer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      const name = target.parentElement?.dataset.name ?? "";
      host.thumbnail(name).then((address) => target.setAttribute("src", address), () => {});
    }
  });
  const links = patterns.map(({ name, kind }) => {
    const link = Object.assign(document.createElement("a"), { href: `?pattern=${name}`, title: `${name}: ${kind}` });
    link.dataset.name = name;
    observer.observe(link.appendChild(Object.assign(new Image(), { alt: "" })));
    link.append(withText("span", name));
    return link;
  });
  byId("library").replaceChildren(...links);
}

function connectPasteAndDrop() {
  /** @type {(event: Event, data: DataTransfer | null) => void} */
  const open = (event, data) => {
    const files = [...(data?.files ?? [])];
    const text = isTarget(event, "input:not([type]), textarea") ? "" : data?.getData("text");
    // A spreadsheet's cells are pasted as both text and a picture. Dropped files may come with their paths as text.
    const prefersText = event.type === "paste" || files.length === 0;
    if (text && prefersText) void openText(text);
    else if (files.length > 0) openFiles(files).catch(showError);
    else return;
    event.preventDefault();
  };
  document.addEventListener("paste", (event) => open(event, event.clipboardData));
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => open(event, event.dataTransfer));
  // The page's own links and pictures are not patterns.
  document.addEventListener("dragstart", (event) => isTarget(event, "a, img") && event.preventDefault());
}
