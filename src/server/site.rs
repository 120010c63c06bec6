//! The server's state.

use std::sync::Arc;

use super::auth::Auth;
use super::boards::Boards;
use super::limits::Limits;
use super::reply_limiter::ReplyLimiter;
use super::shares::Shares;
use crate::engine::EngineSelector;
use crate::rule::{RuleAccess, RuleBudget};
use crate::simulation::Start;
use crate::util::interrupt::Interrupt;

/// What every request shares.
pub struct Site {
    pub auth: Arc<Auth>,
    pub boards: Boards,
    pub shares: Shares,
    pub reply_limiter: ReplyLimiter,
    pub limits: Limits,
    pub rule_budget: RuleBudget,
    pub selector: EngineSelector,
    /// The world that the server was started with, if any. It is each visitor's first board.
    pub given: Option<Start>,
    /// Says when the server has been asked to stop, which also stops any stepping.
    pub interrupt: Interrupt,
    /// The threads of large boards, so that small ones never queue behind them.
    pub large_board_pool: rayon::ThreadPool,
    /// Held while a board is identified. That may take a core for a minute, so visitors take turns.
    pub identifying: Arc<tokio::sync::Mutex<()>>,
}

impl Site {
    /// How one request finds its rules. If there is no room for another rule, idle boards first go
    /// to the disk to make some, so this may block.
    pub fn rule_access(&self) -> RuleAccess {
        while self.rule_budget.is_full() && self.boards.unload_one_that_holds_rules() {}
        RuleAccess::visitor(&self.rule_budget)
    }
}
