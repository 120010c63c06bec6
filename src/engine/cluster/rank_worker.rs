//! Handles rank 0's requests on one rank.

use std::collections::HashMap;
use std::num::NonZeroU8;

use serde::{Deserialize, Serialize};

use super::transport;
use crate::engine::slabs::{Share, SlabAction, Slabs};
use crate::engine::{Backend, CellReader, Engine, GridSpec, SlabBackend};
use crate::grid::{Blocks, Cells, Rect, Size, Soup, Tally, Turnover};
use crate::rule::RuleFinder;
use crate::util::interrupt::Interrupt;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

#[derive(Clone, Serialize, Deserialize)]
pub enum Request {
    Make {
        size: [u32; 2],
        edges: String,
        rule: String,
        rule_text: Option<String>,
        max_age: Option<NonZeroU8>,
        on_cpu: bool,
    },
    FillRandom {
        key: [u32; 2],
        threshold: u32,
        extras: Vec<[u32; 2]>,
        inverted: bool,
    },
    Clear,
    Occupied,
    Read(Rect),
    /// The cells are in the bytes that are sent with the request.
    Write(Rect),
    Tally,
    Population,
    Turnover,
    Count(Blocks),
    Prepare(u64),
    Act(SlabAction),
    Remove,
    End,
}

impl Request {
    pub fn make(GridSpec { size, edges, rule, .. }: GridSpec, on_cpu: bool) -> Self {
        Self::Make {
            size: [size.width(), size.height()],
            edges: edges.to_string(),
            rule: rule.to_string(),
            rule_text: rule.file_text().as_deref().map(String::from),
            max_age: rule.max_age(),
            on_cpu,
        }
    }
}

/// Only the fields that the request asks for are set.
#[derive(Default, Serialize, Deserialize)]
pub struct Response {
    pub slabs: Vec<u32>,
    pub pass_length: u32,
    /// Whether an action is finished.
    pub is_done: bool,
    pub tally: Tally,
    pub turnover: Turnover,
    pub rects: Vec<Rect>,
    /// Whether the rank has been asked to stop.
    pub is_signalled: bool,
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

/// An error in a form that can be sent to rank 0.
#[derive(Clone, Serialize, Deserialize)]
struct RankError {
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
    fn into_error(self, prefix: &str) -> Error {
        let cause = format!("{prefix}{}", self.cause);
        let error = if self.is_user_error { Error::Limit(cause) } else { Error::Device(cause) };
        match self.remedy {
            Some(remedy) => error.with_remedy(remedy),
            None => error,
        }
    }
}

impl Response {
    pub fn receive(rank: usize) -> Result<Self> {
        let (response, bytes) = transport::receive::<std::result::Result<Self, RankError>>(rank);
        response
            .map(|response| Self { bytes, ..response })
            .map_err(|failure| failure.into_error(&format!("rank {rank}: ")))
    }
}

pub struct RankWorker {
    share: Share,
    /// An error from opening it is reported by the first request that needs it.
    backend: std::result::Result<SlabBackend, RankError>,
    /// Its share of each world, by number: `--verify` has two.
    worlds: HashMap<u64, Slabs>,
}

impl RankWorker {
    pub fn new(share: Share, backend: Result<SlabBackend>) -> Self {
        Self { share, backend: backend.map_err(RankError::from), worlds: HashMap::new() }
    }

    /// Handles requests until [`Request::End`].
    pub fn serve(mut self) -> Result<()> {
        let interrupt = Interrupt::catch()?;
        loop {
            let ((number, request), bytes) = transport::receive(0);
            if matches!(request, Request::End) {
                return Ok(());
            }
            let mut response = self
                .handle(number, request, &bytes)
                .map(|response| Response { is_signalled: interrupt.is_requested(), ..response })
                .map_err(RankError::from);
            let bytes = response
                .as_mut()
                .map(|response| std::mem::take(&mut response.bytes))
                .unwrap_or_default();
            transport::send(0, &response, &bytes);
        }
    }

    /// Handles a request about the world of this number.
    pub fn handle(&mut self, number: u64, request: Request, bytes: &[u8]) -> Result<Response> {
        let mut response = Response::default();
        if let Request::Make { size: [width, height], edges, rule, rule_text, max_age, on_cpu } =
            request
        {
            let rule = RuleFinder::stored(&rule, rule_text)?.with_max_age(max_age)?;
            let world = GridSpec::new(Size::new(width, height)?, edges.parse()?, rule);
            let backend = self.backend.clone().map_err(|failure| failure.into_error(""))?;
            let backend =
                if on_cpu && backend.gpu().is_some() { SlabBackend::cpu() } else { backend };
            let share = backend.share(world, self.share)?;
            response.slabs = share.partition().slab_tops;
            response.pass_length = share.pass_length();
            self.worlds.insert(number, share);
            return Ok(response);
        }
        let Some(engine) = self.worlds.get_mut(&number) else { return Ok(response) };
        match request {
            Request::FillRandom { key, threshold, extras, inverted } => {
                let mut soup = Soup::uniform(engine.world().require_a_grid()?.size, inverted);
                soup.key = key;
                soup.threshold = threshold;
                soup.extras = extras;
                engine.fill_random(&soup)?;
            }
            Request::Read(rect) => {
                response.bytes = engine.read(rect)?.bytes(rect.top..rect.bottom()).to_vec()
            }
            Request::Write(rect) => {
                let mut cells = Cells::new(rect, engine.world().rule.layers());
                cells.bytes_mut(rect.top..rect.bottom()).copy_from_slice(bytes);
                engine.write(&cells)?;
            }
            Request::Clear => engine.clear()?,
            Request::Occupied => response.rects = engine.occupied_rects()?,
            Request::Tally => response.tally = engine.tally()?,
            Request::Population => response.tally.population = engine.population()?,
            Request::Turnover => response.turnover = engine.turnover()?,
            Request::Count(blocks) => {
                response.bytes = bytemuck::cast_slice(&engine.count_blocks(blocks)?).to_vec()
            }
            Request::Prepare(generations) => engine.prepare(generations)?,
            // Its neighbours may be waiting for its halo and would deadlock, so an error aborts the
            // job.
            Request::Act(action) => {
                response.is_done =
                    engine.act(action).unwrap_or_else(|error| transport::abort(&error))
            }
            Request::Make { .. } | Request::Remove | Request::End => {
                drop(self.worlds.remove(&number))
            }
        }
        Ok(response)
    }
}
