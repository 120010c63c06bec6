//! The flags of `teralife bench`.

use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct BenchFlags {
    /// Run only these groups [default: all but kernels, hashlife and loops; giants and streams only with --giants]
    #[arg(long, value_name = "GROUP", value_delimiter = ',', value_parser = crate::lab::bench::GROUPS)]
    pub only: Vec<String>,
    /// Leave out worlds that are larger than a square of this side
    #[arg(long, value_name = "SIDE", default_value_t = 65536)]
    pub max_size: u32,
    /// Part of a name from `teralife adapters`
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Golly's Patterns folder, for the groups plane, hashlife and loops [default: where its package puts it]
    #[arg(long, value_name = "FOLDER")]
    pub patterns: Option<PathBuf>,
    /// The folder that has gemini.mc.gz and the other giant patterns, for the groups giants and streams. docs/performance.md says where to get them
    #[arg(long, value_name = "FOLDER", required_if_eq_any = [("only", "giants"), ("only", "streams")])]
    pub giants: Option<PathBuf>,
    /// Write the results as JSON
    #[arg(long)]
    pub json: bool,
}

impl BenchFlags {
    /// Whether to run a group that runs by default.
    pub fn wants(&self, group: &str) -> bool {
        self.only.is_empty() || self.names(group)
    }

    /// Whether `--only` names a group.
    pub fn names(&self, group: &str) -> bool {
        self.only.iter().any(|only| only == group)
    }

    /// Where tables go: nowhere, if the results are to be JSON.
    pub fn tables(&self) -> Box<dyn Write> {
        if self.json { Box::new(io::sink()) } else { Box::new(io::stdout()) }
    }
}
