//! Turns a rule's spelling or name into the rule, and looks for its file if it needs one.
//!
//! A text that is no spelling is a name. The first of these that has the name gives the rule:
//!
//! 1. the user's own places: the pattern's text, its archive and its folder, the folders that were
//!    given, and those of `TERALIFE_RULES`;
//! 2. the names that the program knows, and the rule files that it carries;
//! 3. the current folder, and Golly's.

use std::env;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use super::extension::{Extension, RuleOwner};
use super::file::place::{self, RulePlace};
use super::file::source::{RuleSource, file_stem};
use super::parse::{self, Spelled};
use super::value::Rule;
use super::{imitation, names, unsupported};
use crate::util::error::refuse;
use crate::util::{files, format};
use crate::{Error, Result};

/// The rules that Golly has in code and not in a file.
const VON_NEUMANN: [&str; 3] = ["JvN29", "Nobili32", "Hutton32"];

/// The places in which a rule is looked for. The default has none, and reads no file.
#[derive(Clone, Debug, Default)]
pub struct RuleFinder {
    /// The user's places, which come before the names that the program knows.
    own: Vec<RulePlace>,
    /// The current folder and Golly's, which come after those names.
    golly: Vec<RulePlace>,
    /// If this is false, none of the places is a folder.
    reads_files: bool,
    owner: RuleOwner,
}

/// Reads a spelling or a name. A rule table is looked for in the folders that `TERALIFE_RULES`
/// lists, and in Golly's.
impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        RuleFinder::in_folders(&[]).rule(text)
    }
}

impl RuleFinder {
    /// Looks in these folders, in those of `TERALIFE_RULES`, in the current one and in Golly's.
    pub(super) fn in_folders(given: &[PathBuf]) -> Self {
        let own = given.iter().cloned().chain(files::listed_folders("TERALIFE_RULES"));
        let golly = env::current_dir().into_iter().chain(place::golly_folders());
        Self {
            own: own.map(RulePlace::Folder).collect(),
            golly: golly.map(RulePlace::Folder).collect(),
            reads_files: true,
            owner: RuleOwner::Process,
        }
    }

    pub(super) fn owned_by(self, owner: RuleOwner) -> Self {
        Self { owner, ..self }
    }

    /// A finder that has the same owner, and knows only spellings and the program's own names.
    pub(super) fn without_places(&self) -> Self {
        Self::default().owned_by(self.owner.clone())
    }

    /// The folder of the patterns that come with Golly, if it is installed.
    pub fn golly_patterns() -> Option<PathBuf> {
        place::golly_patterns()
    }

    /// Looks first in the folder of this pattern file. If that is among Golly's patterns, it also
    /// looks in the `Rules` folder that came with them.
    pub fn beside(mut self, pattern: &Path) -> Self {
        if !self.reads_files {
            return self;
        }
        let pattern = std::path::absolute(pattern).unwrap_or_else(|_| pattern.into());
        let Some(folder) = pattern.parent() else { return self };
        self.own.insert(0, RulePlace::Folder(folder.into()));
        if let Some(patterns) = folder.ancestors().find(|folder| folder.ends_with("Patterns")) {
            self.golly.push(RulePlace::Folder(patterns.with_file_name("Rules")));
        }
        self
    }

    /// Looks first in these texts.
    pub fn with_sources(mut self, sources: Vec<RuleSource>) -> Self {
        self.own.insert(0, RulePlace::Sources(sources));
        self
    }

    /// Looks first in this rule's own text, if it has one.
    pub fn knowing(self, rule: Rule) -> Self {
        match rule.file_text() {
            Some(text) => self.with_sources(vec![RuleSource::of_text(&text, &rule.to_string(), 1)]),
            None => self,
        }
    }

    /// The rule that was stored as its spelling or name, and its [`Rule::file_text`]. No file is
    /// read, and the rule is kept until the process ends.
    pub fn stored(name: &str, text: Option<String>) -> Result<Rule> {
        Self::default().stored_rule(name, text)
    }

    /// The rule that was stored as its spelling or name, and its [`Rule::file_text`]. No file is
    /// read, and the rule is kept for as long as this finder's other rules.
    pub fn stored_rule(&self, name: &str, text: Option<String>) -> Result<Rule> {
        let mut finder = self.without_places();
        if let Some(text) = text {
            finder = finder.with_sources(vec![RuleSource::of_text(&text, "its rule", 1)]);
        }
        finder.rule(name)
    }

    /// Refuses a text that is neither a spelling nor a name that the program knows. Nothing is
    /// compiled or kept.
    pub fn check_needs_no_file(text: &str) -> Result<()> {
        let text = text.trim();
        let Err(fault) = parse::spelled(text) else { return Ok(()) };
        if names::spelling(text).is_some() || names::built_in_file(text).is_some() {
            return Ok(());
        }
        Err(Self::default().refusal(text, fault))
    }

    /// The rule with this spelling or name, which has no grid suffix.
    pub fn rule(&self, text: &str) -> Result<Rule> {
        let text = text.trim();
        match parse::spelled(text) {
            Ok(spelled) => {
                let spelled = self.make(spelled, text)?;
                Ok(self.own_table_in_place_of(spelled, text)?.unwrap_or(spelled))
            }
            Err(fault) => self.rule_named(text)?.ok_or_else(|| self.refusal(text, fault)),
        }
    }

    /// The rule that `text` was read as.
    fn make(&self, spelled: Spelled, text: &str) -> Result<Rule> {
        match spelled {
            Spelled::Ready(rule) => Ok(rule),
            Spelled::Range(rule) => {
                self.owner.rule(rule.to_string().into(), || Ok(Extension::Range(Arc::new(rule))))
            }
            Spelled::WithEnding(base, ending) => {
                let compile = || match ending.compile(base) {
                    Ok(rule) => Ok(Extension::States(Arc::new(rule))),
                    Err(reason) => refuse!("rule {}: {reason}", format::quoted(text)),
                };
                self.owner.rule(ending.name_after(base).into(), compile)
            }
        }
    }

    /// Looks for a name in the order that the head of this file gives.
    fn rule_named(&self, name: &str) -> Result<Option<Rule>> {
        if let Some(spelling) = names::spelling(name) {
            return match self.first_file(name, &self.own)? {
                Some(table) => Ok(Some(table)),
                None => self.without_places().rule(spelling).map(Some),
            };
        }
        let mut places = self.own.clone();
        if let Some((name, text)) = names::built_in_file(name) {
            places.push(RulePlace::Sources(vec![RuleSource::of_text(text, name, 1)]));
        }
        places.extend_from_slice(&self.golly);
        self.first_file(name, &places)
    }

    /// A table of the user's with a name that also spells a rule, such as `Life` or `W30`. Golly
    /// comes with such tables that do just what the spelled rule does. Those are passed over, since
    /// the spelled rule is faster, and its objects can be counted.
    fn own_table_in_place_of(&self, spelled: Rule, name: &str) -> Result<Option<Rule>> {
        let sources = place::sources_for(name, &self.own)?;
        let mut files = sources.iter().filter_map(|source| source.rule_named(name));
        if files.all(|file| file.definition().is_none()) {
            return Ok(None);
        }
        let table = self.first_file(name, &self.own)?;
        Ok(table.filter(|&table| !imitation::imitates(table, spelled)))
    }

    /// The rule in a file that the user named.
    pub fn rule_in_file(&self, path: &Path) -> Result<Rule> {
        if !self.reads_files {
            refuse!("a rule cannot be read from a file here; paste its text after a pattern's");
        }
        let label = format::path(path);
        let Some(source) = RuleSource::read(path)? else {
            refuse!("there is no rule file {label}")
        };
        let name = source.first_name();
        // The other places may still have its colours.
        let finder = self.clone().beside(path).with_sources(vec![source]);
        let places = [finder.own, finder.golly].concat();
        if let Some(name) = name
            && let Some(rule) = self.first_file(&name, &places)?
        {
            return Ok(rule);
        }
        refuse!("{label} is not a rule file: it has no @RULE, no table and no tree")
    }

    /// The first table or tree of this name in these places. An earlier file that has neither still
    /// gives the colours and names, and `Prefix-shared.rule` gives those that are missing.
    fn first_file(&self, name: &str, places: &[RulePlace]) -> Result<Option<Rule>> {
        let sources = place::sources_for(name, places)?;
        let mut files = Vec::from_iter(sources.iter().filter_map(|source| source.rule_named(name)));
        let Some(first_defined) = files.iter().position(|file| file.definition().is_some()) else {
            // Compiling such a file gives the error that says what it lacks.
            return files.first().map(|file| file.rule(name, &self.owner)).transpose();
        };
        let mut file = files.remove(first_defined);
        for earlier in files[..first_defined].iter().rev() {
            file.replace_legend(earlier);
        }

        let prefix = name.rsplit_once('-').map_or(name, |(prefix, _)| prefix);
        let shared_name = format!("{prefix}-shared");
        let shared_sources = place::sources_for(&shared_name, places)?;
        for shared in shared_sources.iter().filter_map(|source| source.rule_named(&shared_name)) {
            file.complete_legend(&shared);
        }

        // A name that was typed in another case is spelled as the file spells it.
        let name = file.name().filter(|own| own.eq_ignore_ascii_case(name)).unwrap_or(name);
        file.rule(name, &self.owner).map(Some)
    }

    /// The error for a text that gives no rule. `fault` says why it is no spelling.
    fn refusal(&self, text: &str, fault: String) -> Error {
        let reason = match unsupported::family(text) {
            Some(family) => format!("it is {family}, which teralife does not run"),
            None if parse::looks_like_a_name(text) => self.why_missing(text),
            None => fault,
        };
        Error::Input(format!("rule {}: {reason}", format::quoted(text)))
    }

    /// Why no rule has this name.
    fn why_missing(&self, name: &str) -> String {
        let file = format::printable(&file_stem(name)) + ".rule";
        let mut places: Vec<String> = Vec::new();
        for place in self.own.iter().chain(&self.golly).flat_map(RulePlace::labels) {
            if !places.contains(&place) {
                places.push(place);
            }
        }
        let remedy = if self.reads_files {
            format!(
                "put {file} beside the pattern, or give its folder with --rules; it is not in {}",
                places.join(", ")
            )
        } else {
            format!("open {file} too, or put its text after the pattern")
        };
        if VON_NEUMANN.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            return format!(
                "Golly has this von Neumann rule in its code, and teralife needs a table for it: {remedy}"
            );
        }
        match names::nearest(name) {
            Some(known) => format!(
                "no built-in rule has this name; did you mean {known}? If it is a rule table, {remedy}"
            ),
            None => format!("no built-in rule has this name; if it is a rule table, {remedy}"),
        }
    }
}

impl Rule {
    /// Whether it is a `.rule` file with a name that also spells a rule.
    pub(crate) fn hides_a_built_in_rule(&self) -> bool {
        self.is_from_a_file() && parse::spelled(&self.to_string()).is_ok()
    }
}
