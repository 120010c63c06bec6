//! `teralife patterns` and `completions`.

use std::io::{self, Write};

use clap::CommandFactory;

use super::Outcome;
use super::commands::Cli;
use crate::Result;
use crate::pattern::library::ENTRIES;
use crate::rule::Rule;

pub fn patterns() -> Result<Outcome> {
    let mut out = io::stdout().lock();
    for entry in ENTRIES {
        let rule = if entry.rule == Rule::default().to_string() {
            String::new()
        } else {
            format!(" Rule {}.", entry.rule)
        };
        let discoverer = entry.discoverer.map(|who| format!(" ({who})")).unwrap_or_default();
        let (name, kind) = (entry.name, entry.kind.to_string());
        writeln!(out, "{name:19}{kind:25}{}{rule}{discoverer}", entry.description)?;
    }
    Ok(Outcome::Done)
}

pub fn completions(shell: clap_complete::Shell) -> Result<Outcome> {
    // The generator panics on a closed pipe, so it writes to a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "teralife", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Outcome::Done)
}
