//! `teralife` with no command.

use super::flags::{Cli, RunFlags, WorldFlags};
use super::{Outcome, note, run};
use crate::simulation::{EngineKind, Setup};
use crate::window::{self, Failure, Request};
use crate::{Error, Result};

pub fn open(cli: Cli) -> Result<Outcome> {
    let is_bare = cli.world == WorldFlags::default();
    let setup = Setup::from(cli.world);
    if setup.engine == EngineKind::Cpu {
        note("the window always uses the shader; --engine cpu is for `teralife run`");
    }
    let start = setup.start()?;
    let introduction = super::introduction(&start, &setup);
    let on_open = Box::new(|| introduction.into_iter().for_each(note));
    match window::show(Request { start, adapter: setup.adapter, paused: cli.paused, on_open }) {
        Ok(()) => Ok(Outcome::Done),
        Err(Failure::Unavailable(why)) if is_bare => {
            note(why);
            note("here instead is `teralife run --generations 1000`, which needs no window");
            run::run(RunFlags { generations: 1000, ..RunFlags::default() })
        }
        Err(Failure::Unavailable(why)) => {
            Err(Error::Device(format!("{why}\n`teralife run` needs no window")))
        }
        Err(Failure::Other(error)) => Err(error),
    }
}
