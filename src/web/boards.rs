//! Every visitor's slot, and the sharing of memory and disk among them.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use axum::http::StatusCode;

use super::auth::Secret;
use super::board::{Board, Cost, Version};
use super::board_store::BoardStore;
use super::http_error::{HttpError, HttpResult};
use super::limits::Limits;
use crate::Result;
use crate::gpu::Gpu;
use crate::util::format;

/// On a full server, a visitor who has been away this long may be evicted.
pub const EVICT_AFTER: Duration = Duration::from_secs(7 * 24 * 3600);

/// A board, if it is in memory, and its file. One request at a time locks it.
pub struct BoardEntry {
    pub board: Option<Board>,
    pub path: PathBuf,
    /// A copy of the board's version, which stays when the board is unloaded.
    pub version: Version,
    pub recent_actions: RecentActions,
}

/// The IDs of a page's latest actions. It sends one again if it gets no reply, and a stroke that was
/// drawn twice would erase itself.
#[derive(Default)]
pub struct RecentActions(VecDeque<u32>);

impl RecentActions {
    /// Each tab has one action under way at a time, so this is for as many tabs.
    const KEPT: usize = 16;

    pub fn contains(&self, id: u32) -> bool {
        self.0.contains(&id)
    }

    pub fn add(&mut self, id: u32) {
        self.0.truncate(Self::KEPT - 1);
        self.0.push_front(id);
    }
}

impl BoardEntry {
    pub fn save(&mut self) -> Result<()> {
        let Some(board) = &mut self.board else { return Ok(()) };
        let saved = board.save(&self.path);
        self.unload_if_lost().and(saved)
    }

    /// If the board is on a GPU that has failed, drops it and returns that failure. The next request
    /// then opens it as it was last saved.
    pub fn unload_if_lost(&mut self) -> Result<()> {
        let gpu = self.board.as_ref().and_then(|board| board.simulation().backend().gpu());
        let health = gpu.map_or(Ok(()), Gpu::check);
        if health.is_err() {
            self.board = None;
            self.version = Version::new();
        }
        health
    }

    pub fn save_if_due(&mut self) {
        if self.board.as_ref().is_some_and(Board::is_due) {
            self.save().unwrap_or_else(super::log::warn);
        }
    }
}

pub type SharedEntry = Arc<tokio::sync::Mutex<BoardEntry>>;

struct VisitorSlot {
    entry: SharedEntry,
    seen: SystemTime,
    /// Whether they have made a second request. A client that ignores cookies never does.
    has_returned: bool,
    /// What is reserved for them. The memory is 0 while their board is not loaded.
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
            let seen = file.modified()?;
            let cost = Cost { memory: 0, disk: file.len() };
            let version = Version::inherited();
            boards.slots().insert(
                visitor,
                VisitorSlot { seen, cost, ..boards.new_slot(visitor, has_returned, version) },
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

    fn new_slot(&self, visitor: Secret, has_returned: bool, version: Version) -> VisitorSlot {
        let path = self.store.path(visitor, has_returned);
        let entry =
            BoardEntry { board: None, path, version, recent_actions: RecentActions::default() };
        VisitorSlot {
            entry: Arc::new(entry.into()),
            seen: SystemTime::now(),
            has_returned,
            cost: Cost::default(),
        }
    }

    /// A visitor's entry, and the path that their file should have.
    pub fn slot(&self, visitor: Secret) -> HttpResult<(SharedEntry, PathBuf)> {
        let mut slots = self.slots();
        while !slots.contains_key(&visitor) && slots.len() >= self.limits.visitors {
            self.evict_one(&mut slots).ok_or_else(|| {
                server_full("a new visitor", self.limits.visitors.to_string(), "visitors")
            })?;
        }
        let slot = slots
            .entry(visitor)
            .and_modify(|slot| {
                slot.seen = SystemTime::now();
                slot.has_returned = true;
            })
            .or_insert_with(|| self.new_slot(visitor, false, Version::new()));
        Ok((slot.entry.clone(), self.store.path(visitor, slot.has_returned)))
    }

    /// Evicts the least recently seen visitor who never came back, or else who has been away for
    /// longer than `EVICT_AFTER`.
    fn evict_one(&self, slots: &mut VisitorSlots) -> Option<()> {
        let is_evictable = |slot: &VisitorSlot| {
            let is_expired = slot.seen.elapsed().is_ok_and(|absence| absence > EVICT_AFTER);
            let is_in_use = Arc::strong_count(&slot.entry) > 1;
            !is_in_use && (!slot.has_returned || is_expired)
        };
        let candidates = slots.iter().filter(|(_, slot)| is_evictable(slot));
        let visitor = *candidates.min_by_key(|(_, slot)| (slot.has_returned, slot.seen))?.0;
        slots.remove(&visitor);
        for has_returned in [false, true] {
            let _ = fs::remove_file(self.store.path(visitor, has_returned));
        }
        Some(())
    }

    /// Reserves memory and disk for a visitor. Idle boards are saved and unloaded to make room.
    pub fn reserve(&self, visitor: Secret, cost: Cost) -> HttpResult<()> {
        let Limits { memory, disk, .. } = self.limits;
        let no_memory =
            || server_full("this board", format!("{} of memory", format::bytes(memory)), "memory");
        let no_disk =
            || server_full("this board", format!("{} of disk", format::bytes(disk)), "disk");
        if cost.memory > memory {
            return Err(no_memory());
        }
        if cost.disk > disk {
            return Err(no_disk());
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
                    Some((other, slot.entry.clone().try_lock_owned().ok()?))
                });
                let (other, mut entry) = idle.ok_or_else(no_memory)?;
                drop(slots);
                entry.save()?;
                entry.board = None;
                self.update_cost(other, &entry);
            } else {
                slots.entry(visitor).and_modify(|slot| slot.cost = cost);
                return Ok(());
            }
        }
    }

    /// Sets a visitor's reservation to what their board actually uses.
    pub fn update_cost(&self, visitor: Secret, entry: &BoardEntry) {
        let on_disk =
            || Cost { memory: 0, disk: fs::metadata(&entry.path).map_or(0, |file| file.len()) };
        let cost = entry.board.as_ref().map_or_else(on_disk, Board::cost);
        self.slots().entry(visitor).and_modify(|slot| slot.cost = cost);
    }

    /// The visitors whose boards are in memory.
    fn residents(&self) -> Vec<Secret> {
        self.slots()
            .iter()
            .filter(|(_, slot)| slot.cost.memory > 0)
            .map(|(&visitor, _)| visitor)
            .collect()
    }

    pub fn entry(&self, visitor: Secret) -> Option<SharedEntry> {
        self.slots().get(&visitor).map(|slot| slot.entry.clone())
    }

    /// Skips boards that are locked: the request that holds one saves it.
    pub fn save_those_due(&self) {
        for entry in self.residents().into_iter().filter_map(|visitor| self.entry(visitor)) {
            if let Ok(mut entry) = entry.try_lock() {
                entry.save_if_due();
            }
        }
    }

    /// Tries every board, even if some fail.
    pub fn save_all(&self) -> Result<()> {
        let mut result = Ok(());
        for entry in self.residents().into_iter().filter_map(|visitor| self.entry(visitor)) {
            let saved = entry.blocking_lock().save();
            result = result.and(saved);
        }
        result
    }
}

fn server_full(what: &str, limit: String, flag: &'static str) -> HttpError {
    HttpError::past_limit(StatusCode::SERVICE_UNAVAILABLE, what, limit, flag)
}
