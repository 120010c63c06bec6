//! Turns a rule's spelling or name into the rule, and looks for its file if it needs one.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::source::{RuleSource, file_stem};
use crate::Result;
use crate::rule::{BUILT_IN, Rule, names, parse, unsupported};
use crate::util::error::refuse;
use crate::util::files;
use crate::util::format;

/// The rules that Golly has in code and not in a file.
const VON_NEUMANN: [&str; 3] = ["JvN29", "Nobili32", "Hutton32"];

/// The folders of `--rules`.
static GIVEN_FOLDERS: OnceLock<Vec<PathBuf>> = OnceLock::new();

#[derive(Clone, Debug)]
enum Place {
    /// Texts that have been read: the rules in a pattern, or those in one folder of an archive.
    Sources(Vec<RuleSource>),
    Folder(PathBuf),
}

impl Place {
    /// The texts here that may hold the rule of this name, in order.
    fn sources_for(&self, name: &str) -> Result<Vec<RuleSource>> {
        match self {
            Self::Sources(sources) => {
                let mut sources = sources.clone();
                sources.sort_by_cached_key(|source| source.rank_for(name));
                Ok(sources)
            }
            Self::Folder(folder) => {
                let read = |extension| read_in_any_case(folder, &file_stem(name), extension);
                RuleSource::EXTENSIONS.into_iter().map(read).filter_map(Result::transpose).collect()
            }
        }
    }

    /// How messages name it.
    fn labels(&self) -> Vec<String> {
        match self {
            Self::Sources(sources) => sources.iter().map(|source| source.label.clone()).collect(),
            Self::Folder(folder) => vec![format::path(folder)],
        }
    }
}

/// The places in which a rule is looked for. The default has none, and reads no file.
#[derive(Clone, Debug, Default)]
pub struct RuleFinder {
    /// The user's places, which come before the names that the program knows.
    own: Vec<Place>,
    /// The current folder and Golly's, which come after those names.
    golly: Vec<Place>,
    reads_files: bool,
}

impl RuleFinder {
    /// Gives the folders that every finder of this process looks in before those of `TERALIFE_RULES`.
    pub fn give_folders(folders: Vec<PathBuf>) {
        GIVEN_FOLDERS.get_or_init(|| folders);
    }

    /// Looks in the folders that were given, in those of `TERALIFE_RULES`, in the current one and in Golly's.
    pub fn usual() -> Self {
        let listed = files::listed_folders("TERALIFE_RULES");
        let given = GIVEN_FOLDERS.get().cloned().unwrap_or_default();
        let own = given.into_iter().chain(listed).map(Place::Folder).collect();
        let golly =
            env::current_dir().into_iter().chain(golly_folders()).map(Place::Folder).collect();
        Self { own, golly, reads_files: true }
    }

    /// The folder of the patterns that come with Golly, if it is installed.
    pub fn golly_patterns() -> Option<PathBuf> {
        golly_folders()
            .iter()
            .rev()
            .map(|rules| rules.with_file_name("Patterns"))
            .find(|folder| folder.is_dir())
    }

    /// Looks first in the folder of this pattern file. If that is among Golly's patterns, it also
    /// looks in the `Rules` folder that came with them.
    pub fn beside(mut self, pattern: &Path) -> Self {
        let pattern = std::path::absolute(pattern).unwrap_or_else(|_| pattern.into());
        if let Some(folder) = pattern.parent().filter(|_| self.reads_files) {
            self.own.insert(0, Place::Folder(folder.into()));
            let patterns = folder.ancestors().find(|folder| folder.ends_with("Patterns"));
            self.golly.extend(patterns.map(|folder| Place::Folder(folder.with_file_name("Rules"))));
        }
        self
    }

    /// Looks first in these texts.
    pub fn with_sources(mut self, sources: Vec<RuleSource>) -> Self {
        self.own.insert(0, Place::Sources(sources));
        self
    }

    /// Looks first in this rule's own text, if it has one.
    pub fn knowing(self, rule: Rule) -> Self {
        match rule.file_text() {
            Some(text) => self.with_sources(vec![RuleSource::of_text(text, &rule.to_string(), 1)]),
            None => self,
        }
    }

    /// The rule that was stored as its spelling or name, and [`Rule::file_text`]. It reads no file.
    pub fn stored(name: &str, text: Option<String>) -> Result<Rule> {
        let mut finder = Self::default();
        if let Some(text) = text {
            finder = finder.with_sources(vec![RuleSource::of_text(&text, "its rule", 1)]);
        }
        finder.rule(name)
    }

    /// The rule with this spelling or name, which has no grid suffix.
    pub fn rule(&self, text: &str) -> Result<Rule> {
        let text = text.trim();
        let fault = match parse::spelled(text) {
            Ok(spelled) => {
                return Ok(self.own_table_in_place_of(spelled, text)?.unwrap_or(spelled));
            }
            Err(fault) => fault,
        };
        let built_in = BUILT_IN.iter().filter(|(name, _)| name.eq_ignore_ascii_case(text));
        let built_in =
            built_in.map(|&(name, text)| Place::Sources(vec![RuleSource::of_text(text, name, 1)]));
        let alias = names::spelling(text);
        let later = built_in.chain(self.golly.iter().cloned()).filter(|_| alias.is_none());
        let places: Vec<Place> = self.own.iter().cloned().chain(later).collect();
        if let Some(rule) = find(text, &places)? {
            return Ok(rule);
        }
        if let Some(spelling) = alias {
            return Self::default().rule(spelling);
        }
        let reason = match unsupported::family(text) {
            Some(family) => format!("it is {family}, which teralife does not run"),
            None if parse::looks_like_a_name(text) => self.why_missing(text),
            None => fault,
        };
        refuse!("rule {}: {reason}", format::quoted(text))
    }

    /// A table of the user's with a name that also spells a rule, such as `Life` or `W30`. Golly
    /// comes with such tables that do just what the spelled rule does. Those are passed over, since
    /// the spelled rule is faster, and its objects can be counted.
    fn own_table_in_place_of(&self, spelled: Rule, name: &str) -> Result<Option<Rule>> {
        let sources = sources_for(name, &self.own)?;
        let mut files = sources.iter().filter_map(|source| source.rule_named(name));
        if files.all(|file| file.definition().is_none()) {
            return Ok(None);
        }
        Ok(find(name, &self.own)?.filter(|&table| !spelled.is_imitated_by(table)))
    }

    /// The rule in a file that the user named.
    pub fn rule_in_file(&self, path: &Path) -> Result<Rule> {
        let label = format::path(path);
        if !self.reads_files {
            refuse!("a rule cannot be read from a file here; paste its text after a pattern's");
        }
        let Some(source) = RuleSource::read(path)? else {
            refuse!("there is no rule file {label}")
        };
        let finder = self.clone().beside(path).with_sources(vec![source.clone()]);
        let places = [finder.own, finder.golly].concat();
        match source.first_name().map(|name| find(&name, &places)).transpose()?.flatten() {
            Some(rule) => Ok(rule),
            None => refuse!("{label} is not a rule file: it has no @RULE, no table and no tree"),
        }
    }

    /// Why no rule has this name.
    fn why_missing(&self, name: &str) -> String {
        let file = format::printable(&file_stem(name)) + ".rule";
        let mut places: Vec<String> = Vec::new();
        for place in self.own.iter().chain(&self.golly).flat_map(Place::labels) {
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
            format!("put the text of {file} after the pattern")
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

/// The first table or tree of this name. An earlier file with neither still gives the colours, and
/// `Prefix-shared.rule` gives those that are missing.
fn find(name: &str, places: &[Place]) -> Result<Option<Rule>> {
    let sources = sources_for(name, places)?;
    let mut files = sources.iter().filter_map(|source| source.rule_named(name));
    let mut legends = Vec::new();
    let mut file = loop {
        match files.next() {
            Some(file) if file.definition().is_some() => break file,
            Some(file) => legends.push(file),
            None => return legends.first().map(|file| file.rule(name)).transpose(),
        }
    };
    for legend in legends.iter().rev() {
        file.take_legend(legend, true);
    }
    let shared = name.rsplit_once('-').map_or(name, |(prefix, _)| prefix).to_owned() + "-shared";
    let shared_sources = sources_for(&shared, places)?;
    for shared in shared_sources.iter().filter_map(|source| source.rule_named(&shared)) {
        file.take_legend(&shared, false);
    }
    // A name that was typed in another case is spelled as the file spells it.
    file.rule(file.name().filter(|own| own.eq_ignore_ascii_case(name)).unwrap_or(name)).map(Some)
}

fn sources_for(name: &str, places: &[Place]) -> Result<Vec<RuleSource>> {
    let sources = places.iter().map(|place| place.sources_for(name));
    Ok(sources.collect::<Result<Vec<_>>>()?.concat())
}

/// Reads a folder's file with an extension such as `rule`, `RULE` or `Rule`.
fn read_in_any_case(folder: &Path, stem: &str, extension: &str) -> Result<Option<RuleSource>> {
    let capitals = extension.to_ascii_uppercase();
    let first_capital = [&capitals[..1], &extension[1..]].concat();
    for extension in [extension, &capitals, &first_capital] {
        if let Some(source) = RuleSource::read(&folder.join(format!("{stem}.{extension}")))? {
            return Ok(Some(source));
        }
    }
    Ok(None)
}

/// Where Golly keeps a user's rules on this system, and where it is usually installed.
fn golly_folders() -> Vec<PathBuf> {
    let under =
        |variable: &str, path: &str| env::var_os(variable).map(|root| Path::new(&root).join(path));
    let folders = if cfg!(windows) {
        vec![under("APPDATA", r"Golly\Rules"), under("ProgramFiles", r"Golly\Rules")]
    } else if cfg!(target_os = "macos") {
        vec![
            under("HOME", "Library/Application Support/Golly/Rules"),
            Some("/Applications/Golly/Rules".into()),
        ]
    } else {
        vec![
            under("HOME", ".golly/Rules"),
            Some("/usr/local/share/golly/Rules".into()),
            Some("/usr/share/golly/Rules".into()),
        ]
    };
    folders.into_iter().flatten().collect()
}
