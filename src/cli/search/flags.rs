//! The flags of `teralife search`.

use std::path::PathBuf;

use clap::Args;

use super::rules::read_rules;
use crate::Result;
use crate::cli::check_apart;
use crate::cli::flags::one_of;
use crate::lab::search::{ScanGoal, SearchEffort, SearchSettings, SoupScan};
use crate::pattern::{SoupKind, Symmetry};
use crate::simulation::fields::from_one;
use crate::util::error::refuse;
use crate::util::{files, format};

const EXAMPLES: &str = "\
Examples:
  teralife search --soups 100000
  teralife search --rule B36/S245 --report finds.html
  teralife search --rule B3/S23..B3678/S0235678 --soups 100 --soup-size 5
  teralife search --symmetry D8_1 --seed k_abc --json
  teralife soup:D8_1:k_abc123       opens one of those soups

Nothing is sent anywhere. After an interruption, the same command goes on.";

const EFFORTS: [(SearchEffort, &str, Option<&str>); 2] = [
    (
        SearchEffort::Full,
        SearchEffort::Full.name(),
        Some("Long enough for a census like Catagolue's"),
    ),
    (SearchEffort::Quick, SearchEffort::Quick.name(), Some("Long enough to see what is common")),
];

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct SearchFlags {
    /// Two-state or Generations rules, such as B36/S23,Seeds; A..B is every rule from A to B
    /// [default: B3/S23]
    #[arg(long, value_name = "LIST")]
    pub rule: Vec<String>,
    /// A text file with a rule or a list of rules on each line; - is standard input
    #[arg(long, value_name = "FILE")]
    pub rules_from: Option<PathBuf>,
    /// How many soups to run under each rule
    #[arg(long, value_name = "N", default_value = "10000", allow_negative_numbers = true, value_parser = from_one)]
    pub soups: u64,
    /// Soups of N x N cells, up to 256; small ones find ships where large ones explode
    #[arg(long, value_name = "N", default_value_t = SoupKind::USUAL_SIDE, allow_negative_numbers = true, value_parser = side)]
    pub soup_size: u64,
    #[arg(long, default_value = "C1", help = format!("One of {}; G may stand for C, and H for D", Symmetry::names()))]
    pub symmetry: Symmetry,
    /// A soup's id is this, and then its number from 0 [default: k_ and 12 random characters]
    #[arg(long, value_name = "ROOT")]
    pub seed: Option<String>,
    /// How long a soup is run before it is set aside [default: full for up to 16 rules, else quick]
    #[arg(long, value_parser = one_of(EFFORTS))]
    pub effort: Option<SearchEffort>,
    /// Go on past 100 soups, even if a rule is explosive
    #[arg(long)]
    pub keep_going: bool,
    /// Keep the findings here, so that a larger --soups adds to them
    #[arg(long, value_name = "FILE.json")]
    pub checkpoint: Option<PathBuf>,
    /// Share the soups among the ranks that mpirun or srun has started
    #[arg(long)]
    pub mpi: bool,
    /// One page of animated objects, rarest first; with several rules, of each rule's ships
    #[arg(long, help_heading = "Results", value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Write the findings as one JSON object
    #[arg(long, help_heading = "Results")]
    pub json: bool,
}

/// Reads a square's side, as `5` or as `5x5`.
fn side(text: &str) -> Result<u64> {
    match text.split_once('x') {
        Some((width, height)) if width != height => refuse!("a soup is square"),
        Some((width, _)) => from_one(width),
        None => from_one(text),
    }
}

/// A scan that the flags ask for.
pub struct AskedScan {
    pub scan: SoupScan,
    /// Whether the rules were given as a list, which gets the report of several rules. That holds even
    /// if only one of them is left to search, so that a script knows which JSON to expect.
    pub is_of_a_list: bool,
}

impl SearchFlags {
    pub fn scan(&self) -> Result<AskedScan> {
        let rules = read_rules(&self.rule, self.rules_from.as_deref())?;
        let kind = SoupKind::new(self.symmetry, self.soup_size)?;
        let effort = self.effort.unwrap_or(SearchEffort::usual_for(rules.len()));
        let settings = SearchSettings::new(kind, effort, self.seed.clone())?;
        let goal = ScanGoal { soups: self.soups, keep_going: self.keep_going };
        Ok(AskedScan {
            scan: SoupScan::new(&rules, &settings, goal)?,
            is_of_a_list: rules.len() > 1 || self.rules_from.is_some(),
        })
    }

    /// Refuses, before the search, a report that could not be written.
    pub fn check_files(&self) -> Result<()> {
        check_apart([&self.rules_from, &self.checkpoint, &self.report])?;
        let Some(path) = &self.report else { return Ok(()) };
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "html" && extension != "htm" {
            refuse!("a report is a web page, so {} must end in .html", format::path(path));
        }
        files::check_writable(path)
    }
}
