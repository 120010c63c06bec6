//! `teralife identify`.

use std::io::{self, Write};
use std::num::NonZeroU8;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::{Outcome, print_json};
use crate::Result;
use crate::analysis::{self, Cycle, Fate};
use crate::rule::GivenRule;
use crate::simulation::Setup;
use crate::simulation::fields::{age, whole_number};

const EXAMPLES: &str = "\
Examples:
  teralife identify glider
  teralife identify found.rle --json
  echo '3o$o$bo!' | teralife identify -";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct IdentifyFlags {
    /// A file, - for standard input, a built-in pattern or an apgcode
    pattern: PathBuf,
    /// Such as B36/S23 [default: the file's, or B3/S23]
    #[arg(long)]
    rule: Option<GivenRule>,
    #[command(flatten)]
    rule_folders: super::flags::RuleFolders,
    /// A cell lives at most N generations, from 1 to 255
    #[arg(long, value_name = "N", value_parser = age)]
    max_age: Option<NonZeroU8>,
    /// The most generations to wait for a repeat
    #[arg(long, value_name = "N", default_value_t = analysis::GENERATIONS, allow_negative_numbers = true, value_parser = whole_number)]
    generations: u64,
    /// Write the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(flags: IdentifyFlags) -> Result<Outcome> {
    flags.rule_folders.give();
    let pattern = Setup { rule: flags.rule, max_age: flags.max_age, ..Setup::new() }
        .pattern(flags.pattern)
        .sparse_pattern()?;
    let fate = analysis::identify(&pattern, flags.generations);
    let cycle = fate.cycle();
    let (apgcode, name) = cycle.and_then(Cycle::names).unzip();
    let (since, searched) = match fate {
        Fate::Dies { generation } => (Some(generation), None),
        Fate::Repeats(Cycle { since, .. }) => (Some(since), None),
        Fate::Unknown { generations } => (None, Some(generations)),
    };
    // The keys are a stable interface.
    let facts = [
        ("kind", json!(fate.kind())),
        ("name", json!(name.flatten())),
        ("period", json!(cycle.map(|cycle| cycle.period))),
        ("dx", json!(cycle.map_or(0, |cycle| cycle.travel.x))),
        ("dy", json!(cycle.map_or(0, |cycle| cycle.travel.y))),
        ("speed", json!(cycle.and_then(Cycle::speed))),
        ("apgcode", json!(apgcode)),
        ("stable_since", json!(since)),
        ("searched", json!(searched)),
        ("population", json!(pattern.population())),
        ("rule", json!(pattern.rule.to_string())),
    ];
    if flags.json {
        print_json(&serde_json::Map::from_iter(facts.map(|(key, value)| (key.into(), value))))?;
        return Ok(Outcome::Done);
    }
    let (mut out, moves) = (io::stdout().lock(), cycle.and_then(Cycle::speed).is_some());
    for (key, value) in facts {
        let text = match (key, value.as_str()) {
            _ if value.is_null() => continue,
            ("dx" | "dy", _) if !moves => continue,
            ("stable_since", _) if since == Some(0) => continue,
            ("kind", Some("none")) => "none found".into(),
            ("searched", _) if searched < Some(flags.generations) => {
                format!("{value} generations, while it grew; a larger --generations allows it more")
            }
            ("searched", _) => format!("{value} generations; --generations searches further"),
            (_, text) => text.map_or(value.to_string(), String::from),
        };
        writeln!(out, "{:14}{text}", key.replace('_', " "))?;
    }
    Ok(Outcome::Done)
}
