//! `teralife identify`.

use std::fmt::Display;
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
use crate::util::interrupt::Interrupt;

const EXAMPLES: &str = "\
Examples:
  teralife identify glider
  teralife identify gosper-gun
  teralife identify found.rle --json
  echo '3o$o$bo!' | teralife identify -";

const FOR_THE_PLANE: &str = "this is what the cells would do on the unbounded plane; \
    `teralife run --until-stable` says when they settle within their own edges";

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
    #[arg(long, value_name = "N", default_value_t = analysis::IDENTIFY_GENERATIONS, allow_negative_numbers = true, value_parser = whole_number)]
    generations: u64,
    /// Write the result as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(flags: IdentifyFlags) -> Result<Outcome> {
    let rule_access = flags.rule_folders.access();
    let listed = Setup { rule: flags.rule, rule_access, max_age: flags.max_age, ..Setup::new() }
        .pattern(flags.pattern)
        .sparse_pattern()?;
    let mut report = Identification::of(&listed.pattern, flags.generations, &Interrupt::default())?;
    report.note = listed.has_edges.then(|| FOR_THE_PLANE.into());
    if flags.json {
        print_json(&report)?;
        return Ok(Outcome::Done);
    }
    let mut lines = LabelledLines::default();
    lines.add_identity(&report, flags.generations);
    lines.add_statistics(&report);
    lines.add_fate(&report);
    lines.add("note", report.note.as_ref());
    write!(io::stdout(), "{}", lines.text)?;
    Ok(Outcome::Done)
}

/// The report as text, with a label at the start of each line.
#[derive(Default)]
struct LabelledLines {
    text: String,
}

impl LabelledLines {
    /// Adds a line, if there is a value for it.
    fn add(&mut self, label: &str, value: Option<impl Display>) {
        if let Some(value) = value {
            self.text += &format!("{label:14}{value}\n");
        }
    }

    /// What the pattern is. The search for a repeat was allowed `generations`.
    fn add_identity(&mut self, report: &Identification, generations: u64) {
        let moves = report.speed.is_some();
        let has_a_fate = report.fate.kind != FateKind::Unknown;
        // A failed search for a repeat is worth telling only if nothing else is known.
        let failed_search = report.searched.filter(|_| !has_a_fate);
        let kind = match report.searched {
            None => Some(report.kind),
            Some(_) => failed_search.map(|_| "none found"),
        };
        self.add("kind", kind);
        self.add("name", report.name);
        self.add("period", report.period);
        self.add("dx", moves.then_some(report.dx));
        self.add("dy", moves.then_some(report.dy));
        self.add("speed", report.speed.as_ref());
        self.add("apgcode", report.apgcode.as_ref());
        self.add("stable since", report.stable_since.filter(|&since| since > 0));
        self.add("searched", failed_search.map(|searched| describe_search(searched, generations)));
        self.add("population", Some(report.population));
        self.add("rule", Some(&report.rule));
    }

    fn add_statistics(&mut self, report: &Identification) {
        let statistics = &report.statistics;
        let size = statistics.bounding_box.map(|[width, height]| format!("{width}x{height}"));
        self.add("bounding box", size);
        if let Some([least, most]) = statistics.population_range {
            self.add("populations", (least < most).then(|| format!("{least} to {most}")));
        }
        let changes = report.period > Some(1) || report.speed.is_some();
        if changes {
            self.add("heat", statistics.heat.map(|heat| format!("{heat:.2}")));
            self.add("volatility", statistics.volatility.map(|share| format!("{share:.2}")));
            self.add("mod", statistics.modulus);
        }
        let span = |least: &Option<String>, most: &Option<String>| {
            Some(format!("{} to {}", least.as_ref()?, most.as_ref()?))
        };
        self.add("works in", span(&statistics.min_rule, &statistics.max_rule));
        let with_letters = span(&statistics.min_isotropic_rule, &statistics.max_isotropic_rule);
        self.add("with letters", with_letters);
    }

    /// What the pattern becomes. One that repeats as a whole has only its parts listed, if it has
    /// several.
    fn add_fate(&mut self, report: &Identification) {
        let fate = &report.fate;
        let repeats_as_a_whole = report.searched.is_none();
        if repeats_as_a_whole {
            let parts: u64 = fate.emits.iter().chain(&fate.leaves).map(|object| object.count).sum();
            if parts > 1 {
                fate.products().for_each(|(_, list)| self.add("made of", Some(list)));
            }
            return;
        }
        let kind = json!(fate.kind).as_str().map(|kind| format!("{kind} ({})", fate.certainty()));
        self.add("fate", kind);
        self.add("fate period", fate.period);
        self.add("fate speed", fate.speed.as_ref());
        if let (Some(lifespan), Some(cells)) = (fate.lifespan, fate.final_population) {
            let generations = format::counted(lifespan, "generation");
            let cells = format::counted(cells, "cell");
            self.add("lifespan", Some(format!("{generations}, ending with {cells}")));
        }
        fate.products().for_each(|(verb, list)| self.add(verb, Some(list)));
    }
}

/// Says how far a failed search for a repeat went, of the generations that it was `allowed`.
fn describe_search(searched: u64, allowed: u64) -> String {
    if searched < allowed {
        format!("{searched} generations, while it grew; a larger --generations allows it more")
    } else {
        format!("{searched} generations; --generations searches further")
    }
}
