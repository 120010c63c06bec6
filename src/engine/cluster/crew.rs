//! What one rank does with rank 0's orders.

use std::collections::HashMap;
use std::num::NonZeroU8;

use serde::{Deserialize, Serialize};

use super::wire;
use crate::engine::slabs::{Action, Share, Slabs};
use crate::engine::{Backend, Engine, World};
use crate::grid::{Blocks, Cells, Rect, Size, Soup, Tally, Turnover};
use crate::interrupt::Interrupt;
use crate::rule::Rule;
use crate::{Error, Result};

#[derive(Clone, Serialize, Deserialize)]
pub enum Order {
    Make {
        size: [u32; 2],
        edges: String,
        rule: String,
        max_age: Option<NonZeroU8>,
        on_cpu: bool,
    },
    Sow {
        key: [u32; 2],
        threshold: u32,
        extras: Vec<[u32; 2]>,
        inverted: bool,
    },
    Read(Rect),
    /// Its bytes are the cells.
    Write(Rect),
    Tally,
    Population,
    Turnover,
    Count(Blocks),
    Prepare(u64),
    Act(Action),
    Forget,
    End,
}

impl Order {
    pub fn make(World { size, edges, rule }: World, on_cpu: bool) -> Self {
        Self::Make {
            size: [size.width(), size.height()],
            edges: edges.to_string(),
            rule: rule.to_string(),
            max_age: rule.max_age(),
            on_cpu,
        }
    }
}

/// An order fills in the part that it asks for.
#[derive(Default, Serialize, Deserialize)]
pub struct Reply {
    pub slabs: Vec<u32>,
    pub pass_length: u32,
    /// Whether an action is finished.
    pub is_done: bool,
    pub tally: Tally,
    pub turnover: Turnover,
    /// Whether the rank has been asked to stop.
    pub is_signalled: bool,
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

/// An error on its way to rank 0.
#[derive(Clone, Serialize, Deserialize)]
struct Failure {
    is_the_users: bool,
    text: String,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            is_the_users: matches!(error, Error::Input(_) | Error::Limit(_)),
            text: error.to_string(),
        }
    }
}

impl Failure {
    fn into_error(self, prefix: &str) -> Error {
        (if self.is_the_users { Error::Limit } else { Error::Device })(format!(
            "{prefix}{}",
            self.text
        ))
    }
}

impl Reply {
    pub fn receive(rank: usize) -> Result<Self> {
        let (reply, bytes) = wire::receive::<std::result::Result<Self, Failure>>(rank);
        reply
            .map(|reply| Self { bytes, ..reply })
            .map_err(|failure| failure.into_error(&format!("rank {rank}: ")))
    }
}

pub struct Crew {
    share: Share,
    /// A failure to open it waits for the first order that needs it.
    backend: std::result::Result<Backend, Failure>,
    /// Its share of each world, by number: `--verify` has two.
    worlds: HashMap<u64, Slabs>,
}

impl Crew {
    pub fn new(share: Share, backend: Result<Backend>) -> Self {
        Self { share, backend: backend.map_err(Failure::from), worlds: HashMap::new() }
    }

    /// Carries out orders until the last.
    pub fn serve(mut self) -> Result<()> {
        let interrupt = Interrupt::catch()?;
        loop {
            let ((number, order), bytes) = wire::receive(0);
            if matches!(order, Order::End) {
                return Ok(());
            }
            let mut reply = self
                .obey(number, order, &bytes)
                .map(|reply| Reply { is_signalled: interrupt.has_come(), ..reply })
                .map_err(Failure::from);
            let bytes =
                reply.as_mut().map(|reply| std::mem::take(&mut reply.bytes)).unwrap_or_default();
            wire::send(0, &reply, &bytes);
        }
    }

    pub fn obey(&mut self, number: u64, order: Order, bytes: &[u8]) -> Result<Reply> {
        let mut reply = Reply::default();
        if let Order::Make { size: [width, height], edges, rule, max_age, on_cpu } = order {
            let world = World {
                size: Size::new(width, height)?,
                edges: edges.parse()?,
                rule: rule.parse::<Rule>()?.with_max_age(max_age)?,
            };
            let backend = self.backend.clone().map_err(|failure| failure.into_error(""))?;
            let backend = if on_cpu && backend.gpu().is_some() { backend.cpus() } else { backend };
            let share = backend.share(world, self.share)?;
            (reply.slabs, reply.pass_length) = (share.slabs(), share.pass_length());
            self.worlds.insert(number, share);
            return Ok(reply);
        }
        let Some(engine) = self.worlds.get_mut(&number) else { return Ok(reply) };
        match order {
            Order::Sow { key, threshold, extras, inverted } => {
                let mut soup = Soup::uniform(engine.world().size, inverted);
                (soup.key, soup.threshold, soup.extras) = (key, threshold, extras);
                engine.sow(&soup)?;
            }
            Order::Read(rect) => {
                reply.bytes = engine.read(rect)?.bytes(rect.top..rect.bottom()).to_vec()
            }
            Order::Write(rect) => {
                let mut cells = Cells::new(rect, engine.world().rule.planes());
                cells.bytes_mut(rect.top..rect.bottom()).copy_from_slice(bytes);
                engine.write(&cells)?;
            }
            Order::Tally => reply.tally = engine.tally()?,
            Order::Population => reply.tally.population = engine.population()?,
            Order::Turnover => reply.turnover = engine.turnover()?,
            Order::Count(blocks) => {
                reply.bytes = bytemuck::cast_slice(&engine.count_blocks(blocks)?).to_vec()
            }
            Order::Prepare(generations) => engine.prepare(generations)?,
            // Its neighbours may be waiting for its halo, so there is no quiet way out.
            Order::Act(action) => {
                reply.is_done = engine.act(action).unwrap_or_else(|error| wire::abort(&error))
            }
            Order::Make { .. } | Order::Forget | Order::End => drop(self.worlds.remove(&number)),
        }
        Ok(reply)
    }
}
