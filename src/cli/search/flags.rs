//! The flags of `teralife search`.

use std::path::PathBuf;

use clap::Args;

use crate::Result;
use crate::cli::check_apart;
use crate::pattern::Symmetry;
use crate::rule::Rule;
use crate::simulation::fields::from_one;
use crate::util::error::refuse;
use crate::util::{files, format};

const EXAMPLES: &str = "\
Examples:
  teralife search --soups 100000
  teralife search --rule B36/S245 --report finds.html
  teralife search --symmetry D8_1 --seed k_abc --json
  teralife soup:D8_1:k_abc123       opens one of those soups

Nothing is sent anywhere. After an interruption, the same command goes on.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct SearchFlags {
    /// A two-state or Generations rule, such as B36/S23
    #[arg(long, default_value = "B3/S23")]
    pub rule: Rule,
    /// How many 16x16 soups to run
    #[arg(long, value_name = "N", default_value = "10000", allow_negative_numbers = true, value_parser = from_one)]
    pub soups: u64,
    #[arg(long, default_value = "C1", help = format!("One of {}; G may stand for C, and H for D", Symmetry::names()))]
    pub symmetry: Symmetry,
    /// A soup's id is this, and then its number from 0 [default: k_ and 12 random characters]
    #[arg(long, value_name = "ROOT")]
    pub seed: Option<String>,
    /// Go on past 100 soups, even if the rule is explosive
    #[arg(long)]
    pub keep_going: bool,
    /// Keep the findings here, so that a larger --soups adds to them
    #[arg(long, value_name = "FILE.json")]
    pub checkpoint: Option<PathBuf>,
    /// Share the soups among the ranks that mpirun or srun has started
    #[arg(long)]
    pub mpi: bool,
    /// One page of animated objects, rarest first
    #[arg(long, help_heading = "Results", value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Write the findings as one JSON object
    #[arg(long, help_heading = "Results")]
    pub json: bool,
}

impl SearchFlags {
    /// Refuses, before the search, a report that could not be written.
    pub fn check_files(&self) -> Result<()> {
        check_apart([&self.checkpoint, &self.report])?;
        let Some(path) = &self.report else { return Ok(()) };
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "html" && extension != "htm" {
            refuse!("a report is a web page, so {} must end in .html", format::path(path));
        }
        files::check_writable(path)
    }
}
