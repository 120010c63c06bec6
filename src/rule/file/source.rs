//! A text that may hold rules: a rule file, or the part of a pattern after its cells.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::rule_file::RuleFile;
use super::section::FileSection;
use crate::rule::parse;
use crate::util::error::refuse;
use crate::util::files::{self, File};
use crate::util::{format, text};
use crate::{Error, Result};

/// The most bytes in a rule file. The largest of Golly's has 60 kB.
pub const MAX_BYTES: usize = 16 << 20;

/// The heading of each kind of definition, and the keys with which its body may begin.
const DEFINITIONS: [(&str, [&str; 3]); 2] = [
    ("@TABLE", ["n_states", "neighborhood", "symmetries"]),
    ("@TREE", ["num_states", "num_neighbors", "num_nodes"]),
];

#[derive(Clone, Debug)]
pub struct RuleSource {
    text: Arc<str>,
    /// How messages name its file.
    pub(in crate::rule) label: String,
    /// The number of the text's first line in that file.
    first_line: usize,
    /// The name of its file without the extension, if it is a whole rule file.
    stem: Option<String>,
}

impl RuleSource {
    /// The extensions of rule files, from the most preferred. A `.table` or a `.tree` file is the
    /// body of that section alone.
    pub const EXTENSIONS: [&str; 3] = ["rule", "table", "tree"];

    /// A text that starts at `first_line` of the file that `label` names.
    pub fn of_text(text: &str, label: &str, first_line: usize) -> Self {
        Self { text: text.into(), label: label.into(), first_line, stem: None }
    }

    /// A whole rule file, which messages call by `label`.
    pub fn of_file(file_name: &str, label: String, bytes: impl Read) -> io::Result<Self> {
        let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
        let text = text::read_to_string(bytes)?.into();
        Ok(Self { text, label, first_line: 1, stem: Some(stem.into()) })
    }

    /// Reads a file. `None` if there is none at that path.
    pub(in crate::rule) fn read(path: &Path) -> Result<Option<Self>> {
        let Some(metadata) = files::metadata(path).ok().filter(files::Metadata::is_file) else {
            return Ok(None);
        };
        let label = format::path(path);
        if metadata.len() > MAX_BYTES as u64 {
            let limit = format::bytes(MAX_BYTES as u64);
            let cause = format!("{label} is past the limit of {limit} for a rule file");
            return Err(Error::Limit(cause));
        }
        let file_name = path.file_name().unwrap_or_default().to_string_lossy();
        match File::open(path).and_then(|file| Self::of_file(&file_name, label.clone(), file)) {
            Ok(source) => Ok(Some(source)),
            Err(error) => refuse!("cannot read {label}: {error}"),
        }
    }

    /// Whether a path ends in the extension of a rule file, in any case.
    pub fn has_extension(path: &str) -> bool {
        extension_rank(path).is_some()
    }

    /// Whether a `.table` or a `.tree` file may begin with this line.
    pub fn is_definition_header(line: &str) -> bool {
        heading_for(line).is_some()
    }

    /// Whether its file is named for this rule. The name within the file then does not matter.
    fn is_named_for(&self, name: &str) -> bool {
        self.stem.as_ref().is_some_and(|stem| stem.eq_ignore_ascii_case(&file_stem(name)))
    }

    /// Orders the files of one folder, from the first to be looked in for this rule: those that are
    /// named for it, and then by their extensions.
    pub(super) fn rank_for(&self, name: &str) -> (bool, Option<usize>) {
        (!self.is_named_for(name), extension_rank(&self.label))
    }

    /// The name of its first rule, if it has any rule.
    pub(in crate::rule) fn first_name(&self) -> Option<String> {
        let own_name = self.rules().first()?.name().map(String::from);
        own_name.or_else(|| self.stem.clone())
    }

    /// Its rule of this name, if it has one.
    pub(in crate::rule) fn rule_named(&self, name: &str) -> Option<RuleFile<'_>> {
        let rules = self.rules();
        let has_the_name =
            |rule: &RuleFile| rule.name().is_some_and(|own| own.eq_ignore_ascii_case(name));
        if let Some(rule) = rules.iter().find(|rule| has_the_name(rule)) {
            return Some(rule.clone());
        }
        // `B3/S23` is no file's name, so `B3_S23.rule` must not change what it means.
        let is_named_by_its_file = self.is_named_for(name) && !is_spelled_with_a_slash(name);
        rules.into_iter().next().filter(|_| is_named_by_its_file)
    }

    fn rules(&self) -> Vec<RuleFile<'_>> {
        let (preamble, sections) = FileSection::split(&self.text, self.first_line);
        let mut rules = RuleFile::group(sections, &self.label);
        let is_a_whole_file = self.stem.is_some();
        if !is_a_whole_file || rules.iter().any(|rule| rule.definition().is_some()) {
            return rules;
        }
        // A `.table` or a `.tree` file has no heading, so its keys tell which it is.
        if let Some(heading) = preamble.lines().find_map(heading_for) {
            let definition = FileSection { heading, body: preamble, body_line: self.first_line };
            match rules.first_mut() {
                Some(rule) => rule.sections.push(definition),
                None => rules.push(RuleFile { label: &self.label, sections: vec![definition] }),
            }
        }
        rules
    }
}

/// The name of a rule's file, without an extension. Separators are replaced, so it cannot lead out
/// of a folder.
pub(in crate::rule) fn file_stem(name: &str) -> String {
    name.replace(['/', '\\', ':'], "_")
}

fn is_spelled_with_a_slash(name: &str) -> bool {
    name.contains('/') && parse::spelled(name).is_ok()
}

/// The index of a path's extension in [`RuleSource::EXTENSIONS`].
fn extension_rank(path: &str) -> Option<usize> {
    let (_, extension) = path.rsplit_once('.')?;
    RuleSource::EXTENSIONS.iter().position(|known| known.eq_ignore_ascii_case(extension))
}

/// The heading of the section that has this line among its headers.
fn heading_for(line: &str) -> Option<&'static str> {
    let key = line.split_once([':', '='])?.0.trim();
    let has_key = |keys: &[&str; 3]| keys.iter().any(|known| known.eq_ignore_ascii_case(key));
    DEFINITIONS.iter().find(|(_, keys)| has_key(keys)).map(|&(heading, _)| heading)
}
