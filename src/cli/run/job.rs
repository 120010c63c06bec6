//! Turns the flags of `teralife run` into an experiment's plan, and refuses those that conflict.

use std::path::{Path, PathBuf};

use super::flags::RunFlags;
use super::results::{ResultFile, Results};
use crate::Result;
use crate::analysis::Census;
use crate::cli::output::check_apart;
use crate::lab::experiment::{ExperimentPlan, RunLength};
use crate::rule::GivenRule;
use crate::simulation::{Setup, Start};
use crate::util::error::refuse;
use crate::util::format;
use crate::view::picture::Animation;

/// A run whose flags agree, and whose files can all be written.
pub struct Job {
    /// The world's first generation.
    pub start: Start,
    /// What is done while the world is stepped.
    pub plan: ExperimentPlan,
    /// What is written afterwards.
    pub results: Results,
}

impl Job {
    /// The files are checked before the pattern is read, since that may take long.
    pub fn new(mut flags: RunFlags, setup: &Setup) -> Result<Self> {
        check_files_are_apart(&flags, setup)?;
        let file = result_file(&flags)?;
        let is_piped = is_piped(&flags, file.as_ref())?;
        let has_an_animation = flags.pictures.animation.record.is_some();
        let stats =
            flags.watch.stats_plan(flags.wants_the_last_generation() || has_an_animation)?;
        let checkpoint = flags.watch.checkpoint()?;

        let start = setup.start()?;
        // A grid whose size nobody chose says little, so pictures then show the pattern.
        let has_a_chosen_size = start.is_soup() || start.is_saved() || setup.size.is_some();
        if start.world().is_unbounded() || !has_a_chosen_size {
            flags.pictures.prefer_the_pattern(start.world());
        }
        check_against_the_world(&flags, &start)?;
        let length = run_length(&flags, &start)?;
        if let Some(file) = &file {
            file.check(&start, &(&start.header.generation + &length.generations))?;
        }

        let has_other_results = flags.wants_the_last_generation() || flags.watch.writes_files();
        let recording = flags.pictures.recording_plan(has_other_results);
        let plan = ExperimentPlan { length, verifies: flags.verify, stats, checkpoint, recording };
        Ok(Self { start, plan, results: Results { flags, file, is_piped } })
    }
}

/// Refuses to write two results to one file, or one over an input. Only `--output` and
/// `--checkpoint` may name the input pattern, or each other's file.
fn check_files_are_apart(flags: &RunFlags, setup: &Setup) -> Result<()> {
    let file_or_archive =
        |name: &Path| name.ancestors().find(|path| path.is_file()).map(PathBuf::from);
    let input = setup.pattern_name().and_then(file_or_archive);
    let rule_file = match &setup.rule {
        Some(GivenRule::File(path, _)) => Some(path.clone()),
        _ => None,
    };
    let watch = &flags.watch;
    let animation = &flags.pictures.animation.record;
    for world_file in [&flags.output, &watch.checkpoint, &input] {
        check_apart([world_file, &rule_file, &watch.stats, &watch.plot, animation])?;
    }
    Ok(())
}

/// The file of `--output`. It also checks the animation's file, and that a picture's style has a
/// picture to apply to.
fn result_file(flags: &RunFlags) -> Result<Option<ResultFile>> {
    let animation = &flags.pictures.animation.record;
    if let Some(path) = animation {
        Animation::check(path)?;
    }
    let file = flags.output.as_deref().map(ResultFile::new).transpose()?;
    let makes_a_picture = animation.is_some() || matches!(file, Some(ResultFile::Picture(_)));
    if flags.pictures.has_style_flags() && !makes_a_picture {
        refuse!("--region, --scale, --palette and --grid are for --output FILE.png and --record");
    }
    Ok(file)
}

/// Whether a file goes to standard output. Nothing else may then be printed there.
fn is_piped(flags: &RunFlags, file: Option<&ResultFile>) -> Result<bool> {
    let is_piped = flags.watch.logs_to_stdout()
        || matches!(file, Some(ResultFile::Pattern(output)) if output.is_standard_output());
    if is_piped && (flags.print || flags.json || flags.watch.census) {
        refuse!("- fills standard output; leave out --print, --json and --census, or name a file");
    }
    Ok(is_piped)
}

/// Refuses, before any stepping, a picture or a census that this world cannot give.
fn check_against_the_world(flags: &RunFlags, start: &Start) -> Result<()> {
    flags.pictures.check(start)?;
    let is_a_checkpoint = start.goal().is_some();
    if let Some(animation) = &flags.pictures.animation.record
        && is_a_checkpoint
        && animation.is_file()
    {
        refuse!(
            "an animation cannot be continued, and {} would be lost; name another",
            format::path(animation)
        );
    }
    if flags.watch.census {
        Census::check(start.header.rule)?;
    }
    Ok(())
}

fn run_length(flags: &RunFlags, start: &Start) -> Result<RunLength> {
    match RunLength::choose(start, flags.generations.clone(), flags.watch.until_stable) {
        Some(length) => Ok(length),
        // `--follow` alone records the pattern as it is.
        None if flags.pictures.follow => Ok(RunLength::default()),
        None => refuse!("say how far to run, with --generations N or --until-stable\nsee --help"),
    }
}
