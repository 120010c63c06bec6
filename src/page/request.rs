//! What the page's script asks of a board: any command, then any generations, and then a frame.
//!
//! The script has one request under way at a time, so a slow client gets fewer frames, and nothing
//! queues.

use std::collections::VecDeque;
use std::time::Duration;

use serde::Deserialize;

use super::board::Board;
use super::command::BoardCommand;
use super::description::Description;
use super::error::PageResult;
use super::frame::{BoardFrame, FrameOptions, Painter, Stepped};
use super::limits::BoardLimits;
use super::stepping::StepRequest;
use crate::Result;
use crate::engine::WorldSpec;

/// Stepping stops short after at most this long, so that frames keep coming.
const MAX_STEPPING_TIME: Duration = Duration::from_millis(250);

#[derive(Deserialize)]
pub struct FrameRequest {
    /// The ID of the board that the page shows. If the visitor now has another board, that one is
    /// left as it is, and the reply describes it.
    #[serde(rename = "board")]
    board_id: Option<u32>,
    /// An ID for a request that must not be done twice, however often it is sent.
    #[serde(rename = "action")]
    action_id: Option<u32>,
    command: Option<BoardCommand>,
    /// The generations to step, after any command.
    #[serde(default)]
    generations: u64,
    /// Whether those generations belong to a run that is under way.
    #[serde(default)]
    continues: bool,
    /// How long the stepping may take, if that is less than [`MAX_STEPPING_TIME`].
    milliseconds: Option<u64>,
    #[serde(flatten)]
    options: FrameOptions,
}

/// What a request needs from the host that keeps its board.
pub struct HostContext<'a> {
    /// The host keeps these apart from the board, which it may unload and load again.
    pub recent_actions: &'a mut RecentActions,
    /// A world that the host offers in place of the visitor's board.
    pub offered_world: Option<WorldSpec>,
    /// Asked between time slices. It says whether the reply is no longer wanted.
    pub is_cancelled: &'a dyn Fn() -> bool,
}

impl FrameRequest {
    /// Refuses a view or a number of generations that is out of range. It must pass before
    /// [`FrameRequest::answer`] is called.
    pub fn check(&self, limits: &BoardLimits) -> PageResult<()> {
        self.options.check()?;
        limits.check_generations(self.generations)
    }

    pub fn has_command(&self) -> bool {
        self.command.is_some()
    }

    /// Does what is asked, and returns the reply.
    pub fn answer(
        &self,
        board: &mut Board,
        host: HostContext,
        painter: Option<Painter>,
    ) -> Result<BoardFrame> {
        let shown_id = self.board_id.unwrap_or(board.version.id);
        let is_a_repeat = self.action_id.is_some_and(|id| host.recent_actions.contains(id));
        let is_to_be_done = !is_a_repeat && board.version.id == shown_id;
        if is_to_be_done {
            if let Some(command) = &self.command {
                command.apply_to(board)?;
            }
            if let Some(id) = self.action_id {
                host.recent_actions.add(id);
            }
        }

        // Another tab may have replaced the board, and so may this very command.
        if board.version.id != shown_id {
            let is_action_done = self.action_id.is_some() && (is_a_repeat || is_to_be_done);
            let description = Description::of(board, host.offered_world)?;
            return Ok(BoardFrame::of_another_board(&description, board.version, is_action_done));
        }

        let generations = if is_a_repeat { 0 } else { self.generations };
        let time = self.milliseconds.map_or(MAX_STEPPING_TIME, Duration::from_millis);
        let steps = StepRequest {
            generations,
            continues: self.continues,
            timeout: Some(time.min(MAX_STEPPING_TIME)),
            ages_in: self.options.ages_in(),
            sampling: board.sampling_for(generations, self.options.graph)?,
            is_all_or_nothing: false,
        };
        let first_generation = board.session().generation();
        let limit_message = board.step(steps, host.is_cancelled)?;
        let done = (&board.session().generation() - &first_generation).saturating_u64();
        // A repeat stands for the request whose reply was lost.
        let generations = if is_a_repeat { self.generations } else { done };
        BoardFrame::of(board, &self.options, Stepped { generations, limit_message }, painter)
    }
}

/// The IDs of a visitor's latest actions, the newest first. A page sends an action again if it gets
/// no reply, and a stroke that was drawn twice would erase itself.
#[derive(Default)]
pub struct RecentActions(VecDeque<u32>);

impl RecentActions {
    /// Each tab has one action under way at a time, so this many are enough for as many tabs.
    const KEPT: usize = 16;

    fn contains(&self, id: u32) -> bool {
        self.0.contains(&id)
    }

    fn add(&mut self, id: u32) {
        self.0.truncate(Self::KEPT - 1);
        self.0.push_front(id);
    }
}
