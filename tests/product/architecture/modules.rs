//! Reads a crate's source, and finds which file imports from which.
//!
//! A file imports from the file that *defines* what it names, however many re-exports lie between.
//! `mod` and `pub use` lines alone import nothing. Tests are left out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Item, UseTree, Visibility};

/// The segments of a path such as `super::layout::Layout`.
pub type Segments = Vec<String>;

/// One source file.
#[derive(Default)]
pub struct Module {
    /// The structs, enums and traits that it defines.
    pub types: Vec<String>,
    /// Every path that its code or its private `use` lines name, as written.
    pub paths: BTreeSet<Segments>,
    /// The path behind each name that a `use` line brings in.
    aliases: BTreeMap<String, Segments>,
}

/// Each file, by its module's path from the crate's root.
pub struct Modules(pub BTreeMap<Segments, Module>);

impl Modules {
    /// Reads `lib.rs` in this folder, and every file that it leads to.
    pub fn read(source: &Path) -> Self {
        let mut modules = Self(BTreeMap::new());
        modules.read_file(source, Vec::new());
        modules
    }

    fn read_file(&mut self, source: &Path, name: Segments) {
        let stem = source.join(name.join("/"));
        let candidates = [stem.join("lib.rs"), stem.join("mod.rs"), stem.with_extension("rs")];
        let text = candidates.iter().find_map(|path| fs::read_to_string(path).ok());
        let file = syn::parse_file(&text.expect("a module has a file")).unwrap();

        let mut module = Module::default();
        for item in file.items.iter().filter(|item| !is_for_tests(item)) {
            match item {
                Item::Mod(child) if child.content.is_none() => {
                    self.read_file(source, joined(&name, &[child.ident.to_string()]));
                }
                Item::Use(line) => {
                    let is_import = matches!(line.vis, Visibility::Inherited);
                    module.add_use(&[], &line.tree, is_import);
                }
                _ => {
                    module.types.extend(type_name(item));
                    module.add_paths(item.to_token_stream());
                }
            }
        }
        self.0.insert(name, module);
    }

    /// The other files that a file imports from.
    pub fn imports(&self, name: &Segments) -> BTreeSet<&Segments> {
        let paths = self.0[name].paths.iter();
        paths.filter_map(|path| self.definer(name, path)).filter(|other| *other != name).collect()
    }

    /// The file that defines the item at `path`, as the file `from` sees it. `None` if the path
    /// names a module, or a name in another crate.
    fn definer(&self, from: &[String], path: &[String]) -> Option<&Segments> {
        let (first, rest) = path.split_first()?;
        let (name, module) = self.0.get_key_value(from)?;
        let child = joined(from, std::slice::from_ref(first));
        match first.as_str() {
            "crate" => self.definer(&[], rest),
            "super" => self.definer(&from[..from.len() - 1], rest),
            "self" => self.definer(from, rest),
            _ if self.0.contains_key(&child) && !rest.is_empty() => self.definer(&child, rest),
            _ => match module.aliases.get(first) {
                // `use name;` and `use name::name;` bring in a macro or another crate's item.
                Some(target) if target[0] == *first && !self.0.contains_key(&child) => Some(name),
                Some(target) => self.definer(from, &joined(target, rest)),
                None => (!self.0.contains_key(&child)).then_some(name),
            },
        }
    }

    /// The sets of files that import each other, directly or by way of others.
    pub fn circles(&self) -> Vec<Vec<String>> {
        let mut graph = petgraph::Graph::<String, ()>::new();
        let nodes: BTreeMap<_, _> =
            self.0.keys().map(|name| (name, graph.add_node(name.join("/")))).collect();
        for (name, &node) in &nodes {
            for imported in self.imports(name) {
                graph.add_edge(node, nodes[imported], ());
            }
        }
        let mut circles = Vec::new();
        for mut members in petgraph::algo::tarjan_scc(&graph) {
            if members.len() > 1 {
                members.sort();
                circles.push(members.iter().map(|&node| graph[node].clone()).collect());
            }
        }
        circles
    }
}

impl Module {
    /// Takes in the part of a `use` line that follows `prefix`.
    fn add_use(&mut self, prefix: &[String], tree: &UseTree, is_import: bool) {
        let with = |segment: &syn::Ident| joined(prefix, &[segment.to_string()]);
        let (alias, path) = match tree {
            UseTree::Path(path) => return self.add_use(&with(&path.ident), &path.tree, is_import),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_use(prefix, tree, is_import));
            }
            UseTree::Name(name) if name.ident == "self" => {
                (prefix.last().unwrap().clone(), prefix.to_vec())
            }
            UseTree::Name(name) => (name.ident.to_string(), with(&name.ident)),
            UseTree::Rename(rename) => (rename.rename.to_string(), with(&rename.ident)),
            UseTree::Glob(_) => (format!("{prefix:?}"), joined(prefix, &["*".into()])),
        };
        if is_import {
            self.paths.insert(path.clone());
        }
        self.aliases.insert(alias, path);
    }

    /// Takes in each path in some code. Going by tokens finds those in macro calls too.
    fn add_paths(&mut self, code: TokenStream) {
        let mut path = Segments::new();
        // The punctuation since the last word.
        let mut punctuation = String::new();
        for token in code {
            match token {
                TokenTree::Punct(mark) => {
                    punctuation.push(mark.as_char());
                    continue;
                }
                TokenTree::Ident(word) if punctuation == "::" => path.push(word.to_string()),
                // A field or a method.
                TokenTree::Ident(_) if punctuation == "." => {}
                TokenTree::Ident(word) => {
                    self.paths.insert(std::mem::replace(&mut path, vec![word.to_string()]));
                }
                TokenTree::Group(group) => self.add_paths(group.stream()),
                TokenTree::Literal(_) => {}
            }
            punctuation.clear();
        }
        self.paths.insert(path);
    }
}

fn joined(start: &[String], end: &[String]) -> Segments {
    [start, end].concat()
}

fn type_name(item: &Item) -> Option<String> {
    match item {
        Item::Struct(item) => Some(item.ident.to_string()),
        Item::Enum(item) => Some(item.ident.to_string()),
        Item::Trait(item) => Some(item.ident.to_string()),
        _ => None,
    }
}

fn is_for_tests(item: &Item) -> bool {
    let attributes = match item {
        Item::Mod(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        _ => return false,
    };
    attributes.iter().any(|attribute| {
        let text = attribute.meta.to_token_stream().to_string().replace(' ', "");
        text == "cfg(test)" || text.starts_with("cfg(all(test,")
    })
}
