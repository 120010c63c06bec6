//! The source keeps to the rules of `docs/architecture.md`.

mod modules;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use modules::Modules;

/// From the bottom up. A module may import from itself and from the modules before it.
const FLOORS: [&str; 20] = [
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
    "site",
    "window",
    "terminal",
    "server",
    "cli",
];
const FIRST_FRONT_END: &str = "bindings";

/// What a browser lacks. Below the front ends, only `util` may name these.
const SYSTEM: [&str; 13] = [
    "std::fs",
    "std::thread",
    "std::time::Instant",
    "std::time::SystemTime",
    "atomic_write_file",
    "etcetera",
    "memmap2",
    "rayon",
    "rlimit",
    "same_file",
    "signal_hook",
    "stacker",
    "tempfile",
];

static SOURCE: LazyLock<Modules> =
    LazyLock::new(|| Modules::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")));

fn floor_of(module: &str) -> usize {
    let floor = FLOORS.iter().position(|&floor| floor == module);
    floor.unwrap_or_else(|| panic!("{module} has no floor"))
}

/// The files that name one of these paths or anything in it, each with the path that it names.
fn files_that_name(wanted: &[&str]) -> Vec<(Vec<String>, String)> {
    let mut found = Vec::new();
    for (file, module) in &SOURCE.0 {
        for path in module.paths.iter().filter(|path| path.len() > 1) {
            let path = path.join("::");
            if wanted.iter().any(|start| format!("{path}::").starts_with(&format!("{start}::"))) {
                found.push((file.clone(), path));
            }
        }
    }
    found
}

#[test]
fn no_module_imports_from_above() {
    for file in SOURCE.0.keys().filter(|file| !file.is_empty()) {
        for imported in SOURCE.imports(file).into_iter().filter(|file| !file.is_empty()) {
            assert!(floor_of(&imported[0]) <= floor_of(&file[0]), "{file:?} imports {imported:?}");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    assert_eq!(SOURCE.circles(), Vec::<Vec<String>>::new());
}

#[test]
fn no_two_types_share_a_name() {
    let mut files_by_type = BTreeMap::<_, Vec<_>>::new();
    for (file, module) in &SOURCE.0 {
        for name in &module.types {
            files_by_type.entry(name).or_default().push(file.join("/"));
        }
    }
    // One file may define a type once for each platform.
    files_by_type.retain(|_, files| files.iter().any(|file| *file != files[0]));
    assert_eq!(files_by_type, BTreeMap::new());
}

#[test]
fn below_the_front_ends_only_util_reaches_the_system() {
    let mut found = files_that_name(&SYSTEM);
    assert!(found.iter().any(|(file, _)| file[0] == "util"));
    found.retain(|(file, _)| file[0] != "util" && floor_of(&file[0]) < floor_of(FIRST_FRONT_END));
    // MPI's ranks are processes of an operating system.
    found.retain(|(file, _)| !file.join("/").starts_with("engine/cluster"));
    assert_eq!(found, []);
}

#[test]
fn the_page_knows_nothing_of_http_files_or_threads() {
    let unwanted = ["axum", "hyper", "tokio", "crate::util::files", "crate::util::threads"];
    let mut found = files_that_name(&unwanted);
    assert!(found.iter().any(|(file, _)| file[0] == "server"));
    found.retain(|(file, _)| file[0] == "page");
    assert_eq!(found, []);
}

#[test]
fn a_circle_is_found_through_re_exports_groups_and_macros() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("outer")).unwrap();
    for (file, code) in [
        ("lib.rs", "mod outer; mod third; mod apart; pub use third::Third;"),
        ("outer/mod.rs", "mod first; mod second; pub use first::First; use second::make;"),
        ("outer/first.rs", "use super::{make as other}; pub struct First;"),
        ("outer/second.rs", "pub fn make() { vec![crate::Third]; }"),
        ("third.rs", "use crate::outer::{self}; pub struct Third(outer::First);"),
        ("apart.rs", "use crate::Third; pub struct Apart;"),
    ] {
        let test = "#[cfg(test)] mod tests { use crate::apart::Apart; }";
        fs::write(folder.path().join(file), format!("{code} {test}")).unwrap();
    }
    let circles = Modules::read(folder.path()).circles();
    assert_eq!(circles, [["outer/first", "outer/second", "third"]]);
}
