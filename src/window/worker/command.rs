//! What the window asks of the worker, and the events that come back.

use std::sync::Arc;

use crate::engine::WorldSpec;
use crate::grid::{Cell, PasteMode, Point, Rect, Turn};
use crate::pattern::Metadata;
use crate::rule::{Rule, RuleAccess};
use crate::session::{GenerationToSave, SaveJob, SaveOutcome, Session, Speed};
use crate::simulation::{Clip, OwnFile, WorldCopy};
use crate::view::picture::Ages;
use crate::{Count, Error, Result};

/// Most commands call the [`Session`] method of the same name.
#[derive(Clone, Debug)]
pub enum SessionCommand {
    RunOrPause,
    Pause,
    Step(Count),
    TakeAStride(Count),
    StepBack,
    JumpTo(Count),
    RewindTo(Count),
    GoTo(Count),
    Reset,
    /// Answered by [`WorkerEvent::Notes`].
    ChangeWorld(WorldSpec),
    SetMetadata(Arc<Metadata>),
    SetSpeed(Speed),
    Undo,
    Redo,
    Select(Option<Rect>),
    SelectAll,
    ShrinkSelection,
    /// The point is the new place of the selection's top-left corner.
    MoveSelection(Point),
    StepInside,
    StepOutside,
    ClearOutside,
    /// Answered by [`WorkerEvent::Clipboard`]. The access says which rules need no more than a name.
    Copy(RuleAccess),
    /// Answered as [`SessionCommand::Copy`] is.
    Cut(RuleAccess),
    /// Answered by [`WorkerEvent::Picked`].
    Pick(Point),
    Fill {
        density: f64,
        seed: u64,
    },
    Paste {
        clip: Clip,
        middle: Point,
        mode: PasteMode,
        /// The rule that the world takes first, if any.
        new_rule: Option<Rule>,
    },
    Turn(Turn),
    /// Starts drawing with `ink`. With none, it draws the state `pen`, or erases if the first cell has that.
    BeginStroke {
        at: Point,
        ink: Option<Cell>,
        pen: u8,
    },
    ContinueStroke(Point),
    /// Answered by [`WorkerEvent::WorldCopied`].
    CopyWorld,
    /// Answered by [`WorkerEvent::SaveJob`].
    BeginSave(GenerationToSave),
    NoteWritten(OwnFile, SaveOutcome),
    LoseFile,
    Discard,
    RefreshStats,
}

/// What the worker tells the window, other than states and frames.
pub enum WorkerEvent {
    /// A command or a time slice has failed, and the world is as it was.
    Error(Error),
    /// The engine cannot be trusted until it is rebuilt.
    DeviceFailure(Error),
    /// The first world could not be made. `Worker::into_session` says why.
    LoadFailure,
    /// The renderer cannot colour this world as the view asks.
    ColouringRefused(Error),
    /// Text for the clipboard.
    Clipboard(String),
    /// The state of the cell that the user has picked.
    Picked(u8),
    /// What the user should know of a world that has been loaded or changed.
    Notes(Vec<String>),
    WorldCopied(Result<Box<CopiedWorld>>),
    SaveJob(Result<Box<SaveJob>>),
}

/// A copy of the world, for a task that works in the background.
pub struct CopiedWorld {
    pub world: WorldCopy,
    /// The session's count of edits when the copy was made.
    pub edit_count: u64,
    /// The ages of the cells in view, if the view is coloured by them.
    pub ages: Option<Ages>,
}

impl SessionCommand {
    /// Whether it must wait until the world is between two strides.
    pub fn needs_a_whole_stride(&self, session: &Session) -> bool {
        match self {
            // These add to a counted run that is under way.
            Self::Step(_) | Self::TakeAStride(_) => session.pace.is_running(),
            Self::Select(_)
            | Self::NoteWritten(..)
            | Self::LoseFile
            | Self::Discard
            | Self::RefreshStats => false,
            _ => true,
        }
    }

    /// Carries out the command, and returns its answer if it has one. `ages` goes into a copy of the world.
    pub fn apply(self, session: &mut Session, ages: Option<&Ages>) -> Result<Option<WorkerEvent>> {
        match self {
            Self::RunOrPause => session.run_or_pause(),
            Self::Pause => session.pause(),
            Self::Step(generations) => session.step(generations),
            Self::TakeAStride(generations) => session.take_a_stride(generations),
            Self::StepBack => session.step_back(),
            Self::JumpTo(generation) => session.jump_to(generation),
            Self::RewindTo(generation) => session.rewind_to(generation),
            Self::SetSpeed(speed) => session.pace.set_speed(speed),
            Self::GoTo(generation) => session.go_to(generation),
            Self::Reset => session.reset(),
            Self::ChangeWorld(world) => {
                return Ok(Some(WorkerEvent::Notes(session.change_world(world)?)));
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
            Self::Pick(at) => return Ok(Some(WorkerEvent::Picked(session.state_at(at)?))),
            Self::Copy(rules) => {
                return Ok(Some(WorkerEvent::Clipboard(session.copy()?.text(&rules)?)));
            }
            Self::Cut(rules) => {
                let copied = Self::Copy(rules).apply(session, None)?;
                session.fill(0.0, 0)?;
                return Ok(copied);
            }
            Self::Fill { density, seed } => session.fill(density, seed)?,
            Self::Paste { clip, middle, mode, new_rule } => {
                if let Some(rule) = new_rule {
                    session.change_world(WorldSpec { rule, ..session.simulation().world() })?;
                }
                session.paste(clip, middle, mode)?
            }
            Self::Turn(turn) => session.turn(turn)?,
            Self::BeginStroke { at, ink, pen } => {
                session.set_pen(pen)?;
                session.begin_stroke(at, ink)?
            }
            Self::ContinueStroke(to) => session.continue_stroke(to),
            Self::CopyWorld => {
                let copy = session.copy_world().map(|world| {
                    CopiedWorld { world, edit_count: session.edit_count(), ages: ages.cloned() }
                        .into()
                });
                return Ok(Some(WorkerEvent::WorldCopied(copy)));
            }
            Self::BeginSave(meant) => {
                return Ok(Some(WorkerEvent::SaveJob(session.save_job(meant).map(Box::new))));
            }
            Self::NoteWritten(file, written) => session.note_written(file, &written),
            Self::LoseFile => session.lose_file(),
            Self::Discard => session.discard(),
            // The last count stands for as long as the cells are not to be shown.
            Self::RefreshStats if session.is_within_a_stride() => {}
            Self::RefreshStats => {
                session.finish_seeking()?;
                session.refresh_stats()?
            }
        }
        Ok(None)
    }
}
