//! Every visitor's seat, and the sharing of memory and disk among them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use axum::http::StatusCode;

use super::auth::Secret;
use super::board::{Board, Cost};
use super::board_store::BoardStore;
use super::http_error::{HttpError, HttpResult};
use super::limits::{Limits, past};
use crate::Result;
use crate::util::format;

/// On a full server, a visitor who has been away this long gives way to a newcomer.
const LONG_GONE: Duration = Duration::from_secs(7 * 24 * 3600);

/// A board, if it is in memory, and its file. One request at a time has it.
pub struct Place {
    pub board: Option<Board>,
    pub path: PathBuf,
}

impl Place {
    pub fn save(&mut self) -> Result<()> {
        self.board.iter_mut().try_for_each(|board| board.save(&self.path))
    }

    pub fn save_if_due(&mut self) {
        if self.board.as_ref().is_some_and(Board::is_due) {
            self.save().unwrap_or_else(super::log::warn);
        }
    }
}

pub type SharedPlace = Arc<tokio::sync::Mutex<Place>>;

struct VisitorSlot {
    place: SharedPlace,
    seen: SystemTime,
    has_returned: bool,
    cost: Cost,
}

type VisitorSlots = HashMap<Secret, VisitorSlot>;

pub struct Boards {
    store: BoardStore,
    limits: Limits,
    slots: Mutex<VisitorSlots>,
}

impl Boards {
    pub fn new(store: BoardStore, limits: Limits) -> Result<Self> {
        let boards = Self { store, limits, slots: Mutex::default() };
        for (visitor, has_returned, file) in boards.store.list()? {
            let (seen, cost) = (file.modified()?, Cost { memory: 0, disk: file.len() });
            boards.slots().insert(
                visitor,
                VisitorSlot { seen, cost, ..boards.new_slot(visitor, has_returned) },
            );
        }
        Ok(boards)
    }

    pub fn folder(&self) -> &Path {
        &self.store.folder
    }

    fn slots(&self) -> MutexGuard<'_, VisitorSlots> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn new_slot(&self, visitor: Secret, has_returned: bool) -> VisitorSlot {
        let place = Place { board: None, path: self.store.path(visitor, has_returned) };
        VisitorSlot {
            place: Arc::new(place.into()),
            seen: SystemTime::now(),
            has_returned,
            cost: Cost::default(),
        }
    }

    /// A visitor's place, and where their file belongs.
    pub fn slot(&self, visitor: Secret) -> HttpResult<(SharedPlace, PathBuf)> {
        let mut slots = self.slots();
        while !slots.contains_key(&visitor) && slots.len() >= self.limits.visitors {
            self.evict_one(&mut slots).ok_or_else(|| {
                full("a new visitor", self.limits.visitors.to_string(), "visitors")
            })?;
        }
        let slot = (slots.entry(visitor))
            .and_modify(|slot| (slot.seen, slot.has_returned) = (SystemTime::now(), true))
            .or_insert_with(|| self.new_slot(visitor, false));
        Ok((slot.place.clone(), self.store.path(visitor, slot.has_returned)))
    }

    /// Forgets the longest absent of those who never came back, or else of those who are long gone.
    fn evict_one(&self, slots: &mut VisitorSlots) -> Option<()> {
        let may_go = |slot: &VisitorSlot| {
            let is_long_gone = slot.seen.elapsed().is_ok_and(|absence| absence > LONG_GONE);
            Arc::strong_count(&slot.place) == 1 && (!slot.has_returned || is_long_gone)
        };
        let candidates = slots.iter().filter(|(_, slot)| may_go(slot));
        let visitor = *candidates.min_by_key(|(_, slot)| (slot.has_returned, slot.seen))?.0;
        slots.remove(&visitor);
        for has_returned in [false, true] {
            let _ = fs::remove_file(self.store.path(visitor, has_returned));
        }
        Some(())
    }

    /// Sets aside this much for a visitor. Idle boards leave the memory for the disk to make room.
    pub fn reserve(&self, visitor: Secret, cost: Cost) -> HttpResult<()> {
        let Limits { memory, disk, .. } = self.limits;
        let no_memory =
            || full("this board", format!("{} of memory", format::bytes(memory)), "memory");
        let no_disk = || full("this board", format!("{} of disk", format::bytes(disk)), "disk");
        if cost.memory > memory || cost.disk > disk {
            return Err(if cost.memory > memory { no_memory() } else { no_disk() });
        }
        loop {
            let mut slots = self.slots();
            let others = || slots.iter().filter(|&(&other, _)| other != visitor);
            if others().map(|(_, slot)| slot.cost.disk).sum::<u64>() > disk - cost.disk {
                self.evict_one(&mut slots).ok_or_else(no_disk)?;
            } else if others().map(|(_, slot)| slot.cost.memory).sum::<u64>() > memory - cost.memory
            {
                let mut resident: Vec<_> =
                    others().filter(|(_, slot)| slot.cost.memory > 0).collect();
                resident.sort_by_key(|(_, slot)| slot.seen);
                let idle = resident.iter().find_map(|&(&other, slot)| {
                    Some((other, slot.place.clone().try_lock_owned().ok()?))
                });
                let (other, mut place) = idle.ok_or_else(no_memory)?;
                drop(slots);
                place.save()?;
                place.board = None;
                self.settle(other, &place);
            } else {
                slots.entry(visitor).and_modify(|slot| slot.cost = cost);
                return Ok(());
            }
        }
    }

    /// Keeps for a visitor only what their place takes.
    pub fn settle(&self, visitor: Secret, place: &Place) {
        let on_disk =
            || Cost { memory: 0, disk: fs::metadata(&place.path).map_or(0, |file| file.len()) };
        let cost = place.board.as_ref().map_or_else(on_disk, |board| board.cost);
        self.slots().entry(visitor).and_modify(|slot| slot.cost = cost);
    }

    fn residents(&self) -> Vec<Secret> {
        self.slots()
            .iter()
            .filter(|(_, slot)| slot.cost.memory > 0)
            .map(|(&visitor, _)| visitor)
            .collect()
    }

    fn place(&self, visitor: Secret) -> Option<SharedPlace> {
        self.slots().get(&visitor).map(|slot| slot.place.clone())
    }

    /// A board that is in use is left to its own request.
    pub fn save_those_due(&self) {
        for place in self.residents().into_iter().filter_map(|visitor| self.place(visitor)) {
            place.try_lock().iter_mut().for_each(|place| place.save_if_due());
        }
    }

    /// Tries every board, whatever becomes of the others.
    pub fn save_all(&self) -> Result<()> {
        let places = self.residents().into_iter().filter_map(|visitor| self.place(visitor));
        Vec::from_iter(places.map(|place| place.blocking_lock().save())).into_iter().collect()
    }
}

fn full(what: &str, limit: String, flag: &str) -> HttpError {
    HttpError::new(StatusCode::SERVICE_UNAVAILABLE, past(what, limit, flag))
}
