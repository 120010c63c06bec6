//! The source keeps to the floors of `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};

/// From the bottom up. A module may name itself and the modules before it.
const MODULES: [&str; 20] = [
    "util",
    "grid",
    "rule",
    "gpu",
    "pattern",
    "engine",
    "analysis",
    "simulation",
    "view",
    "balls",
    "session",
    "page",
    "lab",
    "fuzzing",
    "bindings",
    "window",
    "terminal",
    "server",
    "cli",
    "testing",
];

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => {
            Vec::from_iter(path.extension().filter(|&kind| kind == "rs").map(|_| path.into()))
        }
    }
}

/// Each file that is not a test, by its path under `src`, with its code up to any tests.
fn files() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let file = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code: Vec<_> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        (path.strip_prefix(&root).unwrap().with_extension(""), code.join("\n"))
    };
    sources(&root)
        .into_iter()
        .map(file)
        .filter(|(path, _)| !path.iter().any(|part| part == "tests"))
        .collect()
}

fn names(code: &str, prefix: &str, module: &str) -> bool {
    let path = format!("{prefix}{module}");
    code.match_indices(&path).any(|(at, _)| code[at + path.len()..].starts_with([':', ';']))
}

#[test]
fn no_module_imports_from_above() {
    for (path, code) in
        files().iter().filter(|(path, _)| !matches!(path.to_str(), Some("lib" | "main")))
    {
        let floor =
            MODULES.iter().position(|module| path.starts_with(module)).expect("a listed module");
        let above = MODULES[floor + 1..].iter().find(|module| names(code, "crate::", module));
        assert_eq!(above, None, "{path:?} imports from above");
    }
}

#[test]
fn no_two_files_of_a_folder_import_each_other() {
    let files = files();
    let imports = |code: &str, path: &Path| {
        names(code, "super::", path.file_name().unwrap().to_str().unwrap())
    };
    for (one, code) in &files {
        let mut siblings =
            files.iter().filter(|(other, _)| other != one && other.parent() == one.parent());
        let mutual =
            siblings.find(|(other, its_code)| imports(code, other) && imports(its_code, one));
        assert_eq!(mutual.map(|(other, _)| other), None, "{one:?}");
    }
}
