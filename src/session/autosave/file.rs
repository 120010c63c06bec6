//! An autosave's file. It begins as a `.tlife` file of the present generation, which any command can
//! open. Then comes the session's past as JSON, and then a `.tlife` file for the start of each
//! timeline in that.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::edits_json::damaged;
use super::session_json::{SessionJson, StartToWrite};
use crate::engine::EngineSelector;
use crate::pattern::tlife::{self, AutosaveHeader, TlifeFile};
use crate::pattern::{FileFormat, Source};
use crate::session::state::Session;
use crate::simulation::{Content, SaveData, Setup, Simulation, Start};
use crate::util::error::refuse;
use crate::util::{files, format};
use crate::{Error, Result};

/// Writes a session that is not seeking. Writing a start takes the memory of a second world, and if
/// there is not that much, the present generation is written alone.
pub fn write(session: &mut Session, path: &Path) -> Result<()> {
    match write_with_the_past(session, path) {
        Err(error) if matches!(error.cause(), Error::Limit(_)) => files::replace(path, |out| {
            session.with_save_data(|data| data.write(FileFormat::Tlife, out))
        }),
        written => written,
    }
}

fn write_with_the_past(session: &mut Session, path: &Path) -> Result<()> {
    let autosave =
        AutosaveHeader { is_unsaved: session.has_unsaved_edits(), title: title(session) };
    let (past, starts) = SessionJson::of(session)?;
    let json = serde_json::to_vec(&past).map_err(io::Error::from)?;
    files::replace(path, |out| {
        session.with_save_data(|data| data.for_autosave(autosave).write(FileFormat::Tlife, out))?;
        tlife::write_part(&json, out)?;
        starts.into_iter().try_for_each(|start| write_start(start, out))
    })
}

/// What the autosave is called when it is offered: the name of the world's file, or else of its pattern.
fn title(session: &Session) -> Option<String> {
    if let Some(name) = session.file().and_then(|file| file.path.file_name()) {
        return Some(name.to_string_lossy().into());
    }
    // An edited built-in pattern has lost its name, which the first step to undo still has.
    let first_name = || session.undo.first()?.metadata.name.clone();
    session.metadata.name.clone().or_else(first_name)
}

fn write_start(start: StartToWrite, out: &mut dyn Write) -> Result<()> {
    let write = |data: SaveData| data.write(FileFormat::Tlife, out);
    match start {
        StartToWrite::Soup(start) => SaveData::without_cells(&start, write),
        StartToWrite::Replayed(timeline) => {
            timeline.replay(&EngineSelector::cpu())?.with_save_data(write)
        }
    }
}

/// Opens an autosave. If only its past is damaged, the session has the present generation alone, and
/// a note says so.
pub fn read(path: &Path, selector: &EngineSelector) -> Result<Session> {
    let (mut start, present) = read_world(Source::file(path)?)?;
    let past = present.extras.autosave.is_some().then(|| read_the_past(present.rest()));
    if let Some(Err(error)) = &past {
        start
            .notes
            .push(format!("the autosave's history is lost, but not its last generation: {error}"));
    }
    let mut session = Session::new(Simulation::selected(start, selector)?);
    session.selector = selector.clone();
    if let Some(Ok((json, starts))) = past {
        json.restore(&mut session, starts)?;
    }
    Ok(session)
}

/// Reads the `.tlife` file with which a source begins.
fn read_world(source: Source) -> Result<(Start, Arc<TlifeFile>)> {
    let start = Setup::new().source(source).start()?;
    let Content::Saved { saved, .. } = start.content.clone() else { return Err(damaged()) };
    Ok((start, saved))
}

fn read_the_past(source: Source) -> Result<(SessionJson, Vec<Start>)> {
    let (bytes, mut rest) = tlife::read_part(&source)?;
    let json: SessionJson = serde_json::from_slice(&bytes)
        .or_else(|error| refuse!("{}", format::printable(&error.to_string())))?;
    let mut starts = Vec::new();
    for _ in 0..json.starts {
        let (start, file) = read_world(rest)?;
        rest = file.rest();
        starts.push(start);
    }
    Ok((json, starts))
}
