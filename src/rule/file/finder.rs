//! Turns a rule's spelling or name into the rule, and looks for its `.rule` file if it needs one.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{env, fs};

use super::{MAX_BYTES, RuleFile};
use crate::rule::{BUILT_IN, Rule, names, parse};
use crate::util::error::refuse;
use crate::util::{format, text};
use crate::{Error, Result};

/// The rules that Golly has in code and not in a file.
const VON_NEUMANN: [&str; 3] = ["JvN29", "Nobili32", "Hutton32"];

/// The folders of `--rules`.
static GIVEN_FOLDERS: OnceLock<Vec<PathBuf>> = OnceLock::new();

#[derive(Clone, Debug)]
enum Place {
    /// Any number of rules. `source` names the file, in which the text starts at `first_line`.
    Text {
        text: Arc<str>,
        source: String,
        first_line: usize,
    },
    Folder(PathBuf),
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
        let listed = env::var_os("TERALIFE_RULES").unwrap_or_default();
        let listed = env::split_paths(&listed).filter(|folder| !folder.as_os_str().is_empty());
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

    /// Looks first in this text, which starts at `first_line` of the file that `source` names.
    pub fn with_text(mut self, text: Arc<str>, source: String, first_line: usize) -> Self {
        self.own.insert(0, Place::Text { text, source, first_line });
        self
    }

    /// Looks first in this rule's own text, if it has one.
    pub fn knowing(self, rule: Rule) -> Self {
        match rule.file_text() {
            Some(text) => self.with_text(text.into(), rule.to_string(), 1),
            None => self,
        }
    }

    /// The rule that was stored as its spelling or name, and [`Rule::file_text`]. It reads no file.
    pub fn stored(name: &str, text: Option<String>) -> Result<Rule> {
        let mut finder = Self::default();
        if let Some(text) = text {
            finder = finder.with_text(text.into(), "its rule".into(), 1);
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
        let built_in = built_in.map(|&(name, text)| Place::Text {
            text: text.into(),
            source: name.into(),
            first_line: 1,
        });
        let alias = names::spelling(text);
        let later = built_in.chain(self.golly.iter().cloned()).filter(|_| alias.is_none());
        let places: Vec<Place> = self.own.iter().cloned().chain(later).collect();
        if let Some(rule) = find(text, &places)? {
            return Ok(rule);
        }
        let reason = match alias {
            Some(spelling) => return Self::default().rule(spelling),
            None if parse::looks_like_a_name(text) => self.why_missing(text),
            None => fault,
        };
        refuse!("rule {}: {reason}", format::quoted(text))
    }

    /// A table of the user's with a name that also spells a rule, such as `Life` or `W30`. Golly
    /// comes with such tables that do just what the spelled rule does. Those are passed over, since
    /// the spelled rule is faster, and its objects can be counted.
    fn own_table_in_place_of(&self, spelled: Rule, name: &str) -> Result<Option<Rule>> {
        // `B3/S23` is no file's name, so `B3_S23.rule` must not change what it means.
        let can_hold_it =
            |place: &&Place| matches!(place, Place::Text { .. }) || !name.contains('/');
        let places = Vec::from_iter(self.own.iter().filter(can_hold_it).cloned());
        let texts = texts_for(name, &places)?;
        if files_named(name, &texts).iter().all(|file| file.definition().is_none()) {
            return Ok(None);
        }
        Ok(find(name, &places)?.filter(|&table| !spelled.is_imitated_by(table)))
    }

    /// The rule in a file that the user named.
    pub fn rule_in_file(&self, path: &Path) -> Result<Rule> {
        let source = format::path(path);
        if !self.reads_files {
            refuse!("a rule cannot be read from a file here; paste its text after a pattern's");
        }
        let Some(text) = read(path)? else { refuse!("there is no rule file {source}") };
        let files = RuleFile::split(&text, &source, 1);
        let Some(name) = files.first().and_then(RuleFile::name) else {
            refuse!("{source} is not a rule file: it has no line that starts with @RULE");
        };
        let finder = self.clone().beside(path).with_text(text.clone(), source.clone(), 1);
        match find(name, &[finder.own, finder.golly].concat())? {
            Some(rule) => Ok(rule),
            None => files[0].rule(name),
        }
    }

    /// Why no rule has this name.
    fn why_missing(&self, name: &str) -> String {
        let file = format::printable(&file_name(name));
        let described = self.own.iter().chain(&self.golly).map(|place| match place {
            Place::Text { source, .. } => source.clone(),
            Place::Folder(folder) => format::path(folder),
        });
        let mut places: Vec<String> = Vec::new();
        for place in described {
            if !places.contains(&place) {
                places.push(place);
            }
        }
        let looked = if self.reads_files {
            format!(
                "{file} is not in {}; put it beside the pattern, or give its folder with --rules",
                places.join(", ")
            )
        } else {
            format!("if it is a rule table, put the text of {file} after the pattern")
        };
        match names::nearest(name) {
            _ if VON_NEUMANN.iter().any(|known| known.eq_ignore_ascii_case(name)) => {
                format!(
                    "Golly has this von Neumann rule in its code, and teralife needs a table for it: {looked}"
                )
            }
            Some(known) => format!(
                "no rule has this name; did you mean {known}? If it is a rule table, {looked}"
            ),
            None => format!("no built-in rule has this name; {looked}"),
        }
    }
}

/// The first table or tree of this name. An earlier file with neither still gives the colours, and
/// `Prefix-shared.rule` gives those that are missing.
fn find(name: &str, places: &[Place]) -> Result<Option<Rule>> {
    let texts = texts_for(name, places)?;
    let mut files = files_named(name, &texts).into_iter();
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
    let shared_texts = texts_for(&shared, places)?;
    for shared in files_named(&shared, &shared_texts) {
        file.take_legend(&shared, false);
    }
    // A name that was typed in another case is spelled as the file spells it.
    file.rule(file.name().filter(|own| own.eq_ignore_ascii_case(name)).unwrap_or(name)).map(Some)
}

/// A text that may hold a rule.
struct Candidate {
    text: Arc<str>,
    source: String,
    first_line: usize,
    /// Whether its file has the rule's name, so that the name inside does not matter.
    is_named: bool,
}

fn texts_for(name: &str, places: &[Place]) -> Result<Vec<Candidate>> {
    let candidate = |place: &Place| match place.clone() {
        Place::Text { text, source, first_line } => {
            Ok(Some(Candidate { text, source, first_line, is_named: false }))
        }
        Place::Folder(folder) => {
            let path = folder.join(file_name(name));
            Ok(read(&path)?.map(|text| Candidate {
                text,
                source: format::path(&path),
                first_line: 1,
                is_named: true,
            }))
        }
    };
    places.iter().map(candidate).filter_map(Result::transpose).collect()
}

fn files_named<'a>(name: &str, texts: &'a [Candidate]) -> Vec<RuleFile<'a>> {
    let in_text = |text: &'a Candidate| {
        let mut files = RuleFile::split(&text.text, &text.source, text.first_line).into_iter();
        files.find(|file| {
            text.is_named || file.name().is_some_and(|own| own.eq_ignore_ascii_case(name))
        })
    };
    texts.iter().filter_map(in_text).collect()
}

/// The name of a rule's file. Separators are replaced, so it cannot lead out of a folder.
fn file_name(name: &str) -> String {
    name.replace(['/', '\\', ':'], "_") + ".rule"
}

/// The text of a file, or `None` if there is no such file.
fn read(path: &Path) -> Result<Option<Arc<str>>> {
    let Some(metadata) = fs::metadata(path).ok().filter(fs::Metadata::is_file) else {
        return Ok(None);
    };
    let shown = format::path(path);
    if metadata.len() > MAX_BYTES as u64 {
        let limit = format::bytes(MAX_BYTES as u64);
        return Err(Error::Limit(format!("{shown} is past the limit of {limit} for a rule file")));
    }
    match fs::read(path) {
        Ok(bytes) => Ok(Some(text::decode(&bytes).into())),
        Err(error) => refuse!("cannot read {shown}: {error}"),
    }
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
