//! `teralife` with no command.

use std::io::{self, IsTerminal};

use super::flags::{Cli, WorldFlags};
use super::run::RunFlags;
use super::{Outcome, keep, note, run, term};
use crate::session::Autosave;
use crate::simulation::{EngineKind, Setup};
use crate::util::error::refuse;
use crate::window::{self, Failure, Request, Subject};
use crate::{Error, Result, terminal};

pub fn open(cli: Cli) -> Result<Outcome> {
    let is_bare = cli.world == WorldFlags::default();
    let autosave = Autosave::find().filter(|_| !cli.world.describes_a_world());
    let autosave = autosave.and_then(|autosave| autosave.map_err(note).ok());
    let setup = Setup::from(cli.world);
    if setup.engine == EngineKind::Cpu {
        note("the window always uses the shader; --engine cpu is for `teralife run`");
    }
    if setup.adapters.len() > 1 || setup.adapters.iter().any(|name| name == "all") {
        refuse!("a window is drawn by one adapter; several are for `teralife run`");
    }
    let start = setup.start()?;
    let introduction = super::introduction(&start, &setup);
    let on_open = Box::new(|| introduction.into_iter().for_each(note));
    let subject =
        Subject::Life { start: start.into(), autosave: autosave.map(Box::new), slabs: setup.slabs };
    match window::show(Request {
        subject,
        adapter: setup.adapters.first().cloned(),
        paused: cli.paused,
        on_open,
        keep: |session| keep(Some(session)).map(drop),
    }) {
        Ok(()) => Ok(Outcome::Done),
        Err(Failure::Unavailable(_))
            if is_bare && terminal::is_available() && io::stdin().is_terminal() =>
        {
            term::run(term::TermFlags::default())
        }
        Err(Failure::Unavailable(why)) if is_bare => {
            note(why);
            note("here instead is `teralife run --generations 1000`, which needs no window");
            run::run(RunFlags { generations: Some(1000), ..RunFlags::default() })
        }
        Err(Failure::Unavailable(why)) => {
            Err(Error::Device(format!("{why}\n`teralife term`, `serve` and `run` need no window")))
        }
        Err(Failure::Other(error)) => Err(error),
    }
}
