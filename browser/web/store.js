// Keeps each tab's board in the browser's own database.
//
// A tab has its own key, so two tabs never write over each other. A new tab begins with the board that was kept last.

/** @import {NewBoard, Settings, Work} from "./protocol.js" */

/**
 * @typedef {object} KeptBoard All that is needed to make a board again.
 * @property {NewBoard} source What it was made from, or a later copy of it.
 * @property {Work[]} steps What has been done to it since.
 * @property {Settings} [recipe] The settings that make its first generation, if it is a soup that nobody has edited.
 * @property {string} [facts] Its size and its rule, in words.
 * @property {boolean} [isEdited] Whether it has the visitor's own work in it.
 * @property {boolean} [isFirstScreen] Whether the page made it unasked, and nobody has edited it.
 */
/**
 * @typedef {object} TabRecord
 * @property {KeptBoard} board
 * @property {KeptBoard} [earlier] A board that it has replaced.
 */
/** @typedef {TabRecord & {version: number, key: string, keptAt: number}} StoredRecord */

/** The version of a `StoredRecord`. */
const VERSION = 1;
/** The records of so many tabs are kept. */
const MAX_RECORDS = 20;
const RECORDS = "boards";
const TAB_KEY = "teralife-board";

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @param {IDBTransactionMode} mode */
async function records(mode) {
  database ??= openDatabase();
  return (await database).transaction(RECORDS, mode).objectStore(RECORDS);
}

function openDatabase() {
  const request = indexedDB.open("teralife");
  request.onupgradeneeded = () => request.result.createObjectStore(RECORDS, { keyPath: "key" }).createIndex("keptAt", "keptAt");
  return resultOf(request);
}

function newKey() {
  const key = crypto.getRandomValues(new Uint32Array(2)).join("-");
  sessionStorage.setItem(TAB_KEY, key);
  return key;
}

/**
 * This tab's record, or else the last that any tab has kept.
 * @returns {Promise<{record?: TabRecord, isThisTabs: boolean}>}
 */
export async function load() {
  const store = await records("readwrite");
  const keys = await resultOf(store.index("keptAt").getAllKeys());
  const own = keys.find((key) => key === sessionStorage.getItem(TAB_KEY));
  for (const key of keys.slice(0, -MAX_RECORDS)) if (key !== own) store.delete(key);
  const key = own ?? keys.at(-1);
  /** @type {StoredRecord | undefined} */
  const record = key === undefined ? undefined : await resultOf(store.get(key));
  if (record?.version === VERSION) return { record, isThisTabs: own !== undefined };
  // A record from a later release is left as it is.
  newKey();
  return { isThisTabs: false };
}

/**
 * The promise settles when the record is on the disk.
 * @param {TabRecord} record
 * @returns {Promise<void>}
 */
export async function keep(record) {
  const store = await records("readwrite");
  // A first screen counts as the oldest, so that it never takes the place of a board that somebody has chosen.
  const keptAt = record.board.isFirstScreen && !record.earlier ? 0 : Date.now();
  store.put({ ...record, version: VERSION, key: sessionStorage.getItem(TAB_KEY) ?? newKey(), keptAt });
  return new Promise((resolve, reject) => {
    store.transaction.oncomplete = () => resolve();
    store.transaction.onabort = () => reject(store.transaction.error);
  });
}
