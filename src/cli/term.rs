//! `teralife term`.

use std::io::{self, IsTerminal};

use clap::Args;

use super::devices::open_selector;
use super::flags::WorldFlags;
use super::output::{Outcome, autosave};
use crate::session::ClosingSession;
use crate::simulation::Setup;
use crate::terminal::{self, Mode};
use crate::{Count, Result};

const EXAMPLES: &str = "\
Examples:
  teralife term                               a menu asks for the world
  teralife term gosper-gun --size 80x40
  teralife term --size 65536 --paused

Enter runs and pauses, Space steps, the arrows pan, [ and ] zoom, ? lists every
key, and q quits.";

#[derive(Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct TermFlags {
    /// Start paused, to go step by step
    #[arg(long)]
    paused: bool,
    /// Run this many generations, and then pause
    #[arg(long, value_name = "N", conflicts_with = "paused", allow_negative_numbers = true)]
    generations: Option<Count>,
    #[command(flatten)]
    world: WorldFlags,
}

/// Whether there is a terminal to show a menu in, and a keyboard to answer it.
pub fn is_available() -> bool {
    terminal::is_available() && io::stdin().is_terminal()
}

pub fn run(flags: TermFlags) -> Result<Outcome> {
    let mode = match flags.generations {
        Some(generations) => Mode::Steps(generations),
        None if flags.paused => Mode::StepByStep,
        None => Mode::Freely,
    };
    let is_given = flags.world.describes_a_world();
    let setup = Setup::from(flags.world);
    let first = is_given.then(|| setup.start()).transpose()?.map(|start| (start, mode));
    let (session, ended) = terminal::play(open_selector(&setup)?, setup.rule_access, first);
    let saved = autosave(Vec::from_iter(
        session.map(|session| ClosingSession { session, was_shown: true }),
    ));
    ended.and(saved)
}
