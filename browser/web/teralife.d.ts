// The types of what `scripts/build-site` makes from browser/src/lib.rs.

export default function load(options: { module_or_path: URL }): Promise<import("./program_imports.js").Program>;
export function put_message(message: Uint8Array): void;
export function take_reply(): Uint8Array<ArrayBuffer>;
