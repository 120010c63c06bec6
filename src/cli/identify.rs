//! `teralife identify`.

use std::io::{self, Write};
use std::num::NonZeroU8;
use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::{Outcome, print_json};
use crate::Result;
use crate::analysis::{self, FateKind, Identification};
use crate::rule::GivenRule;
use crate::simulation::Setup;
use crate::simulation::fields::{age, whole_number};
use crate::util::format;

const EXAMPLES: &str = "\
Examples:
  teralife identify glider
  teralife identify gosper-gun
  teralife identify found.rle --json
  echo '3o$o$bo!' | teralife identify -";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct IdentifyFlags {
    /// A file, - for standard input, a built-in pattern, an apgcode or soup:SYMMETRY:ID
    pattern: PathBuf,
    /// Such as B36/S23 [default: the file's, or B3/S23]
    #[arg(long)]
    rule: Option<GivenRule>,
    #[command(flatten)]
    rule_folders: super::flags::RuleFolders,
    /// A cell lives at most N generations, from 1 to 255
    #[arg(long, value_name = "N", value_parser = age)]
    max_age: Option<NonZeroU8>,
    /// The most generations to wait for a repeat; its fate is followed for at least 131072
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
    let report = Identification::of(&pattern, flags.generations)?;
    if flags.json {
        print_json(&report)?;
        return Ok(Outcome::Done);
    }
    let lines = report
        .identity_lines(flags.generations)
        .into_iter()
        .chain(report.statistics_lines())
        .chain(report.fate_lines());
    for (label, text) in lines.filter_map(|(label, text)| Some((label, text?))) {
        writeln!(io::stdout(), "{label:14}{text}")?;
    }
    Ok(Outcome::Done)
}

/// A label, and its text if it has any.
type Line = (&'static str, Option<String>);

fn line(label: &'static str, value: Option<impl ToString>) -> Line {
    (label, value.map(|value| value.to_string()))
}

impl Identification {
    fn identity_lines(&self, generations: u64) -> Vec<Line> {
        let (moves, has_a_fate) = (self.speed.is_some(), self.fate.kind != FateKind::Unknown);
        let searched =
            self.searched.filter(|_| !has_a_fate).map(|searched| match searched < generations {
                true => format!(
                    "{searched} generations, while it grew; a larger --generations allows it more"
                ),
                false => format!("{searched} generations; --generations searches further"),
            });
        let kind = if self.searched.is_none() {
            Some(self.kind)
        } else {
            (!has_a_fate).then_some("none found")
        };
        vec![
            line("kind", kind),
            line("name", self.name),
            line("period", self.period),
            line("dx", moves.then_some(self.dx)),
            line("dy", moves.then_some(self.dy)),
            line("speed", self.speed.as_ref()),
            line("apgcode", self.apgcode.as_ref()),
            line("stable since", self.stable_since.filter(|&since| since > 0)),
            line("searched", searched),
            line("population", Some(self.population)),
            line("rule", Some(&self.rule)),
        ]
    }

    fn statistics_lines(&self) -> Vec<Line> {
        let (all, changes) = (&self.statistics, self.period > Some(1) || self.speed.is_some());
        let span = |least: &Option<String>, most: &Option<String>| {
            Some(format!("{} to {}", least.as_ref()?, most.as_ref()?))
        };
        let share =
            |value: Option<f64>| value.filter(|_| changes).map(|value| format!("{value:.2}"));
        vec![
            line(
                "bounding box",
                all.bounding_box.map(|[width, height]| format!("{width}x{height}")),
            ),
            line(
                "populations",
                all.population_range
                    .filter(|[least, most]| least < most)
                    .map(|[least, most]| format!("{least} to {most}")),
            ),
            line("heat", share(all.heat)),
            line("volatility", share(all.volatility)),
            line("mod", all.modulus.filter(|_| changes)),
            line("works in", span(&all.min_rule, &all.max_rule)),
            line("with letters", span(&all.min_isotropic_rule, &all.max_isotropic_rule)),
        ]
    }

    /// Of a pattern that repeats as a whole, only its parts, if it has several.
    fn fate_lines(&self) -> Vec<Line> {
        let fate = &self.fate;
        let products = fate.products().map(|(verb, list)| line(verb, Some(list)));
        if self.searched.is_none() {
            let parts: u64 = fate.emits.iter().chain(&fate.leaves).map(|object| object.count).sum();
            return fate
                .products()
                .filter(|_| parts > 1)
                .map(|(_, list)| line("made of", Some(list)))
                .collect();
        }
        let kind = json!(fate.kind).as_str().map(|kind| format!("{kind} ({})", fate.certainty()));
        let lines = [
            line("fate", kind),
            line("fate period", fate.period),
            line("fate speed", fate.speed.as_ref()),
            line(
                "lifespan",
                fate.lifespan.zip(fate.final_population).map(|(lifespan, cells)| {
                    format!(
                        "{}, ending with {}",
                        format::counted(lifespan, "generation"),
                        format::counted(cells, "cell")
                    )
                }),
            ),
        ];
        lines.into_iter().chain(products).collect()
    }
}
