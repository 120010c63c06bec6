//! What the window asks of the worker, and the events that come back.

use std::sync::Arc;

use crate::engine::WorldSpec;
use crate::grid::{Cell, Point, Rect};
use crate::pattern::Metadata;
use crate::session::{Clip, Meant, PasteMode, SaveJob, Session, Turn, Written};
use crate::simulation::{OwnFile, WorldCopy};
use crate::view::picture::Ages;
use crate::{Count, Error, Result};

/// Most are the [`Session`] method of the same name.
#[derive(Clone, Debug)]
pub enum Command {
    RunOrPause,
    Pause,
    Step(Count),
    StepBack,
    JumpTo(Count),
    RewindTo(Count),
    GoTo(Count),
    Reset,
    /// Answered by [`Event::Notes`].
    ChangeWorld(WorldSpec),
    SetMetadata(Arc<Metadata>),
    /// One of [`crate::session::Pace::settings`].
    SetSpeed(usize),
    Undo,
    Redo,
    Select(Option<Rect>),
    SelectAll,
    ShrinkSelection,
    MoveSelection(Point),
    StepInside,
    StepOutside,
    ClearOutside,
    /// Answered by [`Event::Clipboard`].
    Copy,
    Cut,
    Fill {
        density: f64,
        seed: u64,
    },
    Paste(Clip, Point, PasteMode),
    Turn(Turn),
    /// `pen` is for [`Session::set_pen`], and the rest for [`Session::begin_stroke`].
    BeginStroke {
        at: Point,
        ink: Option<Cell>,
        pen: u8,
    },
    ContinueStroke(Point),
    /// Answered by [`Event::WorldCopied`].
    CopyWorld,
    /// Answered by [`Event::SaveJob`].
    BeginSave(Meant),
    NoteWritten(OwnFile, Written),
    LoseFile,
    Discard,
    RefreshStats,
}

pub enum Event {
    /// A command or a time slice has failed, and the world is as it was.
    Error(Error),
    /// The engine cannot be trusted until it is rebuilt.
    DeviceFailure(Error),
    /// The first world could not be made. [`super::Worker::into_session`] says why.
    LoadFailure,
    ColouringRefused(Error),
    Clipboard(String),
    Notes(Vec<String>),
    WorldCopied(Result<Box<Copied>>),
    SaveJob(Result<Box<SaveJob>>),
}

pub struct Copied {
    pub world: WorldCopy,
    /// As [`Session::edit_count`].
    pub edit_count: u64,
    /// Those that the view is coloured by.
    pub ages: Option<Ages>,
}

impl Command {
    pub fn apply(self, session: &mut Session, ages: Option<&Ages>) -> Result<Option<Event>> {
        match self {
            Self::RunOrPause => session.run_or_pause(),
            Self::Pause => session.pause(),
            Self::Step(generations) => session.step(generations),
            Self::StepBack => session.step_back(),
            Self::JumpTo(generation) => session.jump_to(generation),
            Self::RewindTo(generation) => session.rewind_to(generation),
            Self::SetSpeed(setting) => session.pace.set(setting),
            Self::GoTo(generation) => session.go_to(generation),
            Self::Reset => session.reset(),
            Self::ChangeWorld(world) => {
                return Ok(Some(Event::Notes(session.change_world(world)?)));
            }
            Self::SetMetadata(metadata) => session.set_metadata(metadata),
            Self::Undo => session.undo()?,
            Self::Redo => session.redo()?,
            Self::ShrinkSelection => session.shrink_selection()?,
            Self::MoveSelection(corner) => session.move_selection(corner)?,
            Self::StepInside => session.step_inside()?,
            Self::StepOutside => session.step_outside()?,
            Self::ClearOutside => session.clear_outside()?,
            Self::Select(rect) => session.select(rect),
            Self::SelectAll => session.select_all()?,
            Self::Copy => return Ok(Some(Event::Clipboard(session.copy()?.text()?))),
            Self::Cut => {
                let copied = Self::Copy.apply(session, None)?;
                return session.fill(0.0, 0).map(|()| copied);
            }
            Self::Fill { density, seed } => session.fill(density, seed)?,
            Self::Paste(clip, middle, mode) => session.paste(clip, middle, mode)?,
            Self::Turn(turn) => session.turn(turn)?,
            Self::BeginStroke { at, ink, pen } => {
                session.set_pen(pen)?;
                session.begin_stroke(at, ink)?
            }
            Self::ContinueStroke(to) => session.continue_stroke(to),
            Self::CopyWorld => {
                let copy = session.copy_world().map(|world| {
                    Copied { world, edit_count: session.edit_count(), ages: ages.cloned() }.into()
                });
                return Ok(Some(Event::WorldCopied(copy)));
            }
            Self::BeginSave(meant) => {
                return Ok(Some(Event::SaveJob(session.save_job(meant).map(Box::new))));
            }
            Self::NoteWritten(file, written) => session.note_written(file, &written),
            Self::LoseFile => session.lose_file(),
            Self::Discard => session.discard(),
            Self::RefreshStats => {
                session.finish_seeking().and_then(|()| session.refresh_stats())?
            }
        }
        Ok(None)
    }
}
