//! An autosave's file. It begins as a `.tlife` file of the present generation, which any command can
//! open. Then come the session's history as JSON, and a `.tlife` file for each start in that.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::edits::damaged;
use super::history::{HistoryJson, StartCells};
use crate::engine::EngineSelector;
use crate::pattern::tlife::{self, AutosaveHeader, TlifeFile};
use crate::pattern::{FileFormat, Source};
use crate::session::Session;
use crate::simulation::{Content, SaveData, Setup, Simulation, Start};
use crate::util::error::refuse;
use crate::util::{files, format};
use crate::{Error, Result};

/// The session must not be seeking. Writing a start takes the memory of a second world, and if
/// there is not that much, the present generation is written alone.
pub fn write(session: &mut Session, path: &Path) -> Result<()> {
    match write_with_history(session, path) {
        Err(error) if matches!(error.cause(), Error::Limit(_)) => files::replace(path, |out| {
            session.with_save_data(|data| data.write(FileFormat::Tlife, out))
        }),
        written => written,
    }
}

fn write_with_history(session: &mut Session, path: &Path) -> Result<()> {
    let file_name = session.file().and_then(|file| file.path.file_name());
    // An edited built-in pattern has lost its name, which the first step to undo still has.
    let first_name = session.undo.first().and_then(|step| step.metadata.name.clone());
    let name = session.metadata.name.clone().or(first_name);
    let title = file_name.map(|name| name.to_string_lossy().into()).or(name);
    let autosave = AutosaveHeader { is_unsaved: session.has_unsaved_edits(), title };
    let (history, starts) = HistoryJson::of(session)?;
    let json = serde_json::to_vec(&history).map_err(io::Error::from)?;
    files::replace(path, |out| {
        session.with_save_data(|data| data.for_autosave(autosave).write(FileFormat::Tlife, out))?;
        tlife::write_part(&json, out)?;
        starts.into_iter().try_for_each(|start| write_start(start, out))
    })
}

fn write_start(start: StartCells, out: &mut dyn Write) -> Result<()> {
    let write = |data: SaveData| data.write(FileFormat::Tlife, out);
    match start {
        StartCells::NotNeeded(start) => SaveData::without_cells(&start, write),
        StartCells::Of(timeline) => timeline.replay(&EngineSelector::cpu())?.with_save_data(write),
    }
}

/// If only the history is damaged, the session has the present generation alone, and a note says so.
pub fn read(path: &Path, selector: &EngineSelector) -> Result<Session> {
    let (mut start, present) = read_world(Source::file(path)?)?;
    let history = present.extras.autosave.is_some().then(|| read_history(present.rest()));
    if let Some(Err(error)) = &history {
        start
            .notes
            .push(format!("the autosave's history is lost, but not its last generation: {error}"));
    }
    let mut session = Session::new(Simulation::selected(start, selector)?);
    session.selector = selector.clone();
    if let Some(Ok((history, starts))) = history {
        history.restore(&mut session, starts)?;
    }
    Ok(session)
}

fn read_world(source: Source) -> Result<(Start, Arc<TlifeFile>)> {
    let start = Setup::new().source(source).start()?;
    let Content::Saved { saved, .. } = start.content.clone() else { return Err(damaged()) };
    Ok((start, saved))
}

fn read_history(source: Source) -> Result<(HistoryJson, Vec<Start>)> {
    let (json, mut rest) = tlife::read_part(&source)?;
    let history: HistoryJson = serde_json::from_slice(&json)
        .or_else(|error| refuse!("{}", format::printable(&error.to_string())))?;
    let mut starts = Vec::new();
    for _ in 0..history.starts {
        let (start, file) = read_world(rest)?;
        rest = file.rest();
        starts.push(start);
    }
    Ok((history, starts))
}
