//! Every visitor's slot, and the sharing of memory and disk among them.
//!
//! There are two kinds of lock. The table of slots is locked only briefly. An entry is locked for the
//! whole of a request, so the table's holder only ever *tries* to lock an entry.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use axum::http::StatusCode;
use tokio::sync::OwnedMutexGuard;

use super::board_entry::BoardEntry;
use super::board_store::BoardStore;
use super::cost::Cost;
use super::http_error::{HttpError, HttpResult};
use super::limits::{EVICT_AFTER, Limits};
use super::secret::Secret;
use crate::Result;
use crate::page::BoardVersion;
use crate::util::format;

pub type SharedEntry = Arc<tokio::sync::Mutex<BoardEntry>>;

struct VisitorSlot {
    entry: SharedEntry,
    last_seen: SystemTime,
    /// Whether the visitor has made a second request. A client that ignores cookies never does.
    has_returned: bool,
    /// What is reserved for the visitor. Its memory is 0 while their board is not loaded.
    reserved: Cost,
}

impl VisitorSlot {
    fn is_loaded(&self) -> bool {
        self.reserved.memory > 0
    }

    fn may_be_evicted(&self) -> bool {
        let is_in_use = Arc::strong_count(&self.entry) > 1;
        let is_long_gone = self.last_seen.elapsed().is_ok_and(|absence| absence > EVICT_AFTER);
        !is_in_use && (!self.has_returned || is_long_gone)
    }
}

type VisitorSlots = HashMap<Secret, VisitorSlot>;

pub struct Boards {
    store: BoardStore,
    limits: Limits,
    slots: Mutex<VisitorSlots>,
}

impl Boards {
    /// Gives a slot to each visitor who has a file in the store. No board is loaded yet.
    pub fn new(store: BoardStore, limits: Limits) -> Result<Self> {
        let mut slots = VisitorSlots::new();
        for file in store.list()? {
            let path = store.path(file.visitor, file.has_returned);
            let slot = VisitorSlot {
                entry: Arc::new(BoardEntry::unloaded(path, BoardVersion::inherited()).into()),
                last_seen: file.modified,
                has_returned: file.has_returned,
                reserved: Cost::of_file(file.bytes),
            };
            slots.insert(file.visitor, slot);
        }
        Ok(Self { store, limits, slots: Mutex::new(slots) })
    }

    pub fn folder(&self) -> &Path {
        &self.store.folder
    }

    fn slots(&self) -> MutexGuard<'_, VisitorSlots> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A visitor's entry, if they have one. Looking does not count as a visit.
    pub fn entry(&self, visitor: Secret) -> Option<SharedEntry> {
        self.slots().get(&visitor).map(|slot| slot.entry.clone())
    }

    /// Records a visit, and finds a slot for a new visitor. Returns the visitor's entry, and the path
    /// that their file should now have.
    pub fn admit(&self, visitor: Secret) -> HttpResult<(SharedEntry, PathBuf)> {
        let mut slots = self.slots();
        if let Some(slot) = slots.get_mut(&visitor) {
            slot.last_seen = SystemTime::now();
            slot.has_returned = true;
            return Ok((slot.entry.clone(), self.store.path(visitor, slot.has_returned)));
        }
        while slots.len() >= self.limits.visitors {
            if !self.evict_one(&mut slots) {
                return Err(server_full("a new visitor", self.limits.visitors, "visitors"));
            }
        }
        let has_returned = false;
        let path = self.store.path(visitor, has_returned);
        let entry =
            SharedEntry::new(BoardEntry::unloaded(path.clone(), BoardVersion::new()).into());
        let slot = VisitorSlot {
            entry: entry.clone(),
            last_seen: SystemTime::now(),
            has_returned,
            reserved: Cost::default(),
        };
        slots.insert(visitor, slot);
        Ok((entry, path))
    }

    /// Deletes one visitor's slot and board, and says whether there was one that could go. Visitors
    /// who never came back go first, and among equals the least recently seen.
    fn evict_one(&self, slots: &mut VisitorSlots) -> bool {
        let candidates = slots.iter().filter(|(_, slot)| slot.may_be_evicted());
        let first_to_go = candidates.min_by_key(|(_, slot)| (slot.has_returned, slot.last_seen));
        let Some((&visitor, _)) = first_to_go else { return false };
        slots.remove(&visitor);
        self.store.delete(visitor);
        true
    }

    /// Reserves memory and disk for a visitor, in place of what they had. To make room on the disk,
    /// other visitors are evicted. To make room in memory, idle boards are saved and unloaded.
    pub fn reserve(&self, visitor: Secret, cost: Cost) -> HttpResult<()> {
        let Limits { memory, disk, .. } = self.limits;
        let no_memory =
            || server_full("this board", format!("{} of memory", format::bytes(memory)), "memory");
        let no_disk =
            || server_full("this board", format!("{} of disk", format::bytes(disk)), "disk");
        let memory_for_others = memory.checked_sub(cost.memory).ok_or_else(no_memory)?;
        let disk_for_others = disk.checked_sub(cost.disk).ok_or_else(no_disk)?;
        loop {
            let mut slots = self.slots();
            let others = reserved_for_others(&slots, visitor);
            if others.disk > disk_for_others {
                if !self.evict_one(&mut slots) {
                    return Err(no_disk());
                }
            } else if others.memory > memory_for_others {
                let (other, mut entry) = idle_boards(&slots)
                    .find(|(other, _)| *other != visitor)
                    .ok_or_else(no_memory)?;
                // Saving is slow, so the table is free meanwhile, and is added up again afterwards.
                drop(slots);
                self.move_to_disk(other, &mut entry)?;
            } else {
                slots.entry(visitor).and_modify(|slot| slot.reserved = cost);
                return Ok(());
            }
        }
    }

    /// Saves and unloads the idle board that has the largest rule, and returns whether there was one.
    /// An unloaded board loses its undo, so as few as possible should go.
    pub fn unload_one_that_holds_rules(&self) -> bool {
        let largest = idle_boards(&self.slots())
            .filter(|(_, entry)| entry.largest_rule_bytes() > 0)
            .min_by_key(|(_, entry)| Reverse(entry.largest_rule_bytes()));
        let Some((visitor, mut entry)) = largest else { return false };
        self.move_to_disk(visitor, &mut entry).map_err(super::log::warn).is_ok()
    }

    /// Saves a board, and drops it from memory. If it cannot be saved, it stays.
    fn move_to_disk(&self, visitor: Secret, entry: &mut BoardEntry) -> Result<()> {
        entry.save()?;
        entry.unload();
        self.update_cost(visitor, entry);
        Ok(())
    }

    /// Sets a visitor's reservation to what their board now takes.
    pub fn update_cost(&self, visitor: Secret, entry: &BoardEntry) {
        let cost = entry.cost();
        self.slots().entry(visitor).and_modify(|slot| slot.reserved = cost);
    }

    /// The entries whose boards are in memory. Each is fetched only when its turn comes, since an
    /// entry that is held counts as in use, and cannot be evicted.
    fn loaded_entries(&self) -> impl Iterator<Item = SharedEntry> {
        let slots = self.slots();
        let loaded = slots.iter().filter(|(_, slot)| slot.is_loaded());
        let visitors = Vec::from_iter(loaded.map(|(&visitor, _)| visitor));
        visitors.into_iter().filter_map(|visitor| self.entry(visitor))
    }

    /// Saves each board whose time has come. A locked board is left to the request that holds it.
    pub fn save_those_due(&self) {
        for entry in self.loaded_entries() {
            if let Ok(mut entry) = entry.try_lock() {
                entry.save_if_due();
            }
        }
    }

    /// Saves every board that has changed, even if some fail, and returns the first failure.
    pub fn save_all(&self) -> Result<()> {
        let mut result = Ok(());
        for entry in self.loaded_entries() {
            let saved = entry.blocking_lock().save();
            result = result.and(saved);
        }
        result
    }
}

/// The sum of the reservations of everyone but `visitor`.
fn reserved_for_others(slots: &VisitorSlots, visitor: Secret) -> Cost {
    let mut sum = Cost::default();
    for (_, slot) in slots.iter().filter(|&(&other, _)| other != visitor) {
        sum.memory += slot.reserved.memory;
        sum.disk += slot.reserved.disk;
    }
    sum
}

/// Locks, one after another, the boards in memory that no request has. The first is that of the
/// visitor who was seen longest ago.
fn idle_boards(
    slots: &VisitorSlots,
) -> impl Iterator<Item = (Secret, OwnedMutexGuard<BoardEntry>)> {
    let mut loaded = Vec::from_iter(slots.iter().filter(|(_, slot)| slot.is_loaded()));
    loaded.sort_by_key(|(_, slot)| slot.last_seen);
    loaded.into_iter().filter_map(|(&visitor, slot)| {
        let entry = slot.entry.clone().try_lock_owned().ok()?;
        Some((visitor, entry))
    })
}

fn server_full(what: &str, most: impl ToString, flag: &'static str) -> HttpError {
    HttpError::past_limit(StatusCode::SERVICE_UNAVAILABLE, what, &most.to_string(), flag)
}
