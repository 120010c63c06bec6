//! `teralife` with no command.

use super::commands::Cli;
use super::flags::WorldFlags;
use super::output::autosave;
use super::remedy::with_flags;
use super::run::RunFlags;
use super::{Outcome, note, run};
use crate::session::AvailableAutosaves;
use crate::simulation::Setup;
use crate::util::engine_note::EngineNote;
use crate::util::error::refuse;
use crate::window::{self, FirstWorld, Subject, WindowFailure, WindowRequest};
use crate::{Error, Result};

/// With no display and no flags, a run of this many generations shows that the program works.
const SAMPLE_GENERATIONS: u64 = 1000;

/// Opens the window. If there is no display and the user has asked for nothing in particular, it
/// opens the terminal's menu instead, or failing that makes a short run.
pub fn open(cli: Cli) -> Result<Outcome> {
    let has_no_world_flags = cli.world == WorldFlags::default();
    let is_default = !cli.world.describes_a_world();
    let offer = AvailableAutosaves::usual();
    offer.notes.iter().for_each(note);
    let setup = Setup::from(cli.world);
    if setup.engine.adapters.len() > 1 || setup.engine.adapters.iter().any(|name| name == "all") {
        refuse!("a window is drawn by one adapter; several are for `teralife run`");
    }
    let start = setup.start()?;
    let opening_notes = super::opening_notes(&start, &setup);
    let on_open = Box::new(move |engine_notes: &[EngineNote]| {
        opening_notes.iter().for_each(note);
        engine_notes.iter().for_each(note);
    });
    let first = FirstWorld { start, is_default, offer };
    let subject = Subject::Life(first.into(), setup.engine.clone(), setup.rule_access.clone());
    match window::show(WindowRequest {
        subject,
        adapter: setup.engine.adapters.first().cloned(),
        paused: cli.paused,
        on_open,
        autosave: |sessions| autosave(sessions).map(drop),
    }) {
        Ok(()) => Ok(Outcome::Done),
        #[cfg(feature = "terminal")]
        Err(WindowFailure::Unavailable(_)) if has_no_world_flags && super::term::is_available() => {
            super::term::run(Default::default())
        }
        Err(WindowFailure::Unavailable(why)) if has_no_world_flags => {
            note(with_flags(why));
            note(format!(
                "here instead is `teralife run --generations {SAMPLE_GENERATIONS}`, which needs no window"
            ));
            run::run(RunFlags {
                generations: Some(SAMPLE_GENERATIONS.into()),
                ..RunFlags::default()
            })
        }
        Err(WindowFailure::Unavailable(why)) => Err(Error::Device(format!(
            "{}\n`teralife term`, `serve` and `run` need no window",
            with_flags(why)
        ))),
        Err(WindowFailure::Other(error)) => Err(error),
    }
}
