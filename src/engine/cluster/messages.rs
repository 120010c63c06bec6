//! What rank 0 asks of a rank, and what the rank answers. Cells and counts of blocks go beside a
//! message, as plain bytes.

use std::num::NonZeroU8;

use serde::{Deserialize, Serialize};

use crate::engine::GridSpec;
use crate::engine::slabs::SlabAction;
use crate::grid::{Blocks, Rect, Size, Tally, Turnover};
use crate::rule::RuleFinder;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// What rank 0 sends to another rank.
#[derive(Serialize, Deserialize)]
pub enum LeaderMessage {
    /// A request about the world of this number.
    Request { world: u64, request: RankRequest },
    /// The job is over. This has no response.
    End,
}

/// A call on a rank's share of one world. Most are the method of an engine that has the same name.
#[derive(Clone, Serialize, Deserialize)]
pub enum RankRequest {
    /// Makes the share. It goes on the rank's GPUs if it has any, unless `on_cpu` is set.
    Make {
        world: PortableGrid,
        on_cpu: bool,
    },
    /// Frees the share.
    Remove,
    /// The fields are those of a [`Soup`](crate::grid::Soup) of the world's size.
    FillRandom {
        key: [u32; 2],
        threshold: u32,
        extras: Vec<[u32; 2]>,
        inverted: bool,
    },
    Clear,
    OccupiedRects,
    /// The cells are in the bytes of the response.
    Read(Rect),
    /// The cells are in the bytes that are sent with the request.
    Write(Rect),
    Tally,
    Population,
    Turnover,
    /// The counts are in the bytes of the response.
    CountBlocks(Blocks),
    Prepare(u64),
    Act(SlabAction),
}

/// A [`GridSpec`] in a form that can be sent. It has the text of any rule file, which the other
/// ranks may be unable to read.
#[derive(Clone, Serialize, Deserialize)]
pub struct PortableGrid {
    width: u32,
    height: u32,
    edges: String,
    rule: String,
    rule_text: Option<String>,
    max_age: Option<NonZeroU8>,
}

impl PortableGrid {
    /// It leaves out any twist, since a world with twisted edges is not shared among ranks.
    pub fn new(GridSpec { size, edges, rule, .. }: GridSpec) -> Self {
        Self {
            width: size.width(),
            height: size.height(),
            edges: edges.to_string(),
            rule: rule.to_string(),
            rule_text: rule.file_text().as_deref().map(String::from),
            max_age: rule.max_age(),
        }
    }

    pub fn parse(self) -> Result<GridSpec> {
        let rule = RuleFinder::stored(&self.rule, self.rule_text)?.with_max_age(self.max_age)?;
        Ok(GridSpec::new(Size::new(self.width, self.height)?, self.edges.parse()?, rule))
    }
}

/// A rank's answer. Only the fields that the request asks for are set.
#[derive(Default, Serialize, Deserialize)]
pub struct RankResponse {
    /// The world's row at which each slab of a new share begins.
    pub slab_tops: Vec<u32>,
    /// The longest pass that all the slabs of a new share can make.
    pub pass_length: u32,
    /// Whether an action is finished.
    pub is_done: bool,
    pub tally: Tally,
    pub population: u64,
    pub turnover: Turnover,
    pub occupied_rects: Vec<Rect>,
    /// Whether a signal has asked the rank to stop. Every rank but 0 sets it in every response.
    pub is_signalled: bool,
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

/// An error in a form that can be sent to rank 0.
#[derive(Clone, Serialize, Deserialize)]
pub struct RankError {
    is_user_error: bool,
    cause: String,
    remedy: Option<Remedy>,
}

impl From<Error> for RankError {
    fn from(error: Error) -> Self {
        let remedy = if let Error::WithRemedy(_, remedy) = error { Some(remedy) } else { None };
        Self { is_user_error: error.is_user_error(), cause: error.cause().to_string(), remedy }
    }
}

impl RankError {
    /// An error with the same exit status and remedy, whose message begins with `prefix`.
    pub fn into_error(self, prefix: &str) -> Error {
        let cause = format!("{prefix}{}", self.cause);
        let error = if self.is_user_error { Error::Limit(cause) } else { Error::Device(cause) };
        match self.remedy {
            Some(remedy) => error.with_remedy(remedy),
            None => error,
        }
    }
}
