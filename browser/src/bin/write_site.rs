//! The two steps of `scripts/build-site` that need Rust's crates.
//!
//! - `write-site bindings WASM FOLDER` writes the program, and the script that binds it to a browser.
//! - `write-site pages FOLDER` adds the page, and the service worker that keeps the folder for use offline.

use std::path::Path;
use std::{env, fs};

use anyhow::{Result, bail};
use askama::Template;

#[derive(Template)]
#[template(path = "index.html")]
struct IndexPage;

impl IndexPage {
    /// What a field of the form begins with. The script fills them in.
    fn value(&self, _field: &str) -> &str {
        ""
    }
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["bindings", wasm, folder] => write_bindings(wasm, folder),
        ["pages", folder] => write_pages(folder.as_ref()),
        _ => bail!("run scripts/build-site, which calls this"),
    }
}

fn write_bindings(wasm: &str, folder: &str) -> Result<()> {
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(wasm).out_name("teralife").web(true)?.omit_default_module_path(true);
    bindgen.generate(folder)
}

fn write_pages(folder: &Path) -> Result<()> {
    fs::write(folder.join("index.html"), IndexPage.render()?)?;

    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.sort();
    // A browser fetches the site again when the service worker changes, so that has the files' checksum.
    let mut checksum = crc32fast::Hasher::new();
    for name in &names {
        checksum.update(&fs::read(folder.join(name))?);
    }
    let offline = folder.join("offline.js");
    let script = fs::read_to_string(&offline)?
        .replace("{build}", &format!("{:08x}", checksum.finalize()))
        .replace("{files}", &names.join(" "));
    Ok(fs::write(offline, script)?)
}
