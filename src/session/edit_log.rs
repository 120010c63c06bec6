//! A world's past. Its start and a log of edits are enough to make any moment again, and keyframes
//! make that quick.

use std::sync::Arc;

use super::edit::Edit;
use crate::Count;
use crate::engine::Snapshot;
use crate::grid::Cells;

/// The most keyframes that are kept, however small they are.
const MAX_KEYFRAMES: usize = 200;

/// A point in a world's past: a generation, and how many of the log's edits have been made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Moment {
    pub generation: Count,
    pub edits: usize,
}

impl Moment {
    /// Whether the other can be reached from this one by going forwards.
    pub fn leads_to(&self, other: &Self) -> bool {
        self.generation <= other.generation && self.edits <= other.edits
    }
}

/// An edit, and the generation at which it was made.
pub struct LogEntry {
    pub generation: Count,
    pub edit: Edit,
    /// The cells that a small edit replaced, so that undoing it needs no replay. They are read when
    /// the edit is applied.
    pub replaced: Option<Cells>,
}

impl LogEntry {
    pub fn new(generation: Count, edit: Edit) -> Self {
        Self { generation, edit, replaced: None }
    }
}

/// The part of a log that comes after some moment.
pub struct Tail {
    pub from: Moment,
    pub entries: Vec<LogEntry>,
    /// The latest generation that was reached with these edits.
    pub furthest: Count,
}

impl Tail {
    /// A tail in which nothing has happened.
    pub fn empty(from: Moment) -> Self {
        Self { furthest: from.generation.clone(), entries: Vec::new(), from }
    }

    pub fn bytes(&self) -> u64 {
        bytes_of_entries(&self.entries)
    }
}

/// Roughly the memory of some entries. Pasted cells are left out, since the clipboard shares them.
fn bytes_of_entries(entries: &[LogEntry]) -> u64 {
    let replaced = entries.iter().filter_map(|entry| entry.replaced.as_ref());
    let replaced: u64 = replaced.map(|cells| Cells::bytes_for(cells.rect(), cells.layers())).sum();
    size_of_val(entries) as u64 + replaced
}

/// A copy of the cells at one moment, from which a replay can begin.
#[derive(Clone)]
pub struct Keyframe {
    pub moment: Moment,
    pub snapshot: Arc<Snapshot>,
}

/// Every edit since a world's start, and keyframes of some of the moments that they lead to.
pub struct EditLog {
    /// In the order in which they were made, so their generations never fall.
    pub entries: Vec<LogEntry>,
    /// In order of time: each one's moment leads to the next one's.
    keyframes: Vec<Keyframe>,
    /// The bytes that the keyframes may take. With 0, none is taken.
    pub keyframe_budget: u64,
    /// The latest generation that has been reached.
    pub furthest: Count,
}

impl EditLog {
    pub fn new(furthest: Count, keyframe_budget: u64) -> Self {
        Self { entries: Vec::new(), keyframes: Vec::new(), keyframe_budget, furthest }
    }

    /// A copy of just what is needed to make one moment again.
    pub fn up_to(&self, moment: &Moment) -> Self {
        let copy = |entry: &LogEntry| LogEntry::new(entry.generation.clone(), entry.edit.clone());
        Self {
            entries: self.entries[..moment.edits].iter().map(copy).collect(),
            keyframes: Vec::from_iter(self.keyframe_for(moment).cloned()),
            keyframe_budget: 0,
            furthest: moment.generation.clone(),
        }
    }

    /// The last moment of a generation, when all of its edits have been made.
    pub fn end_of(&self, generation: Count) -> Moment {
        let edits = self.entries.partition_point(|entry| entry.generation <= generation);
        Moment { generation, edits }
    }

    /// The latest keyframe from which this moment can be reached.
    pub fn keyframe_for(&self, moment: &Moment) -> Option<&Keyframe> {
        self.keyframes.iter().rfind(|keyframe| keyframe.moment.leads_to(moment))
    }

    /// Puts a tail in place of all that came after its moment, and returns the tail that was there.
    pub fn exchange(&mut self, Tail { from, entries, furthest }: Tail) -> Tail {
        self.keyframes.retain(|keyframe| keyframe.moment.leads_to(&from));
        let entries = self.entries.splice(from.edits.., entries).collect();
        Tail { from, entries, furthest: std::mem::replace(&mut self.furthest, furthest) }
    }

    /// Keeps a keyframe, unless it alone is over the budget, and drops others until all fit.
    pub fn keep(&mut self, keyframe: Keyframe) {
        if keyframe.snapshot.bytes() > self.keyframe_budget {
            return;
        }
        let now = keyframe.moment.clone();
        self.keyframes.retain(|other| other.moment != now);
        let place = self.keyframes.partition_point(|other| other.moment.leads_to(&now));
        self.keyframes.insert(place, keyframe);
        while self.keyframe_bytes() > self.keyframe_budget || self.keyframes.len() > MAX_KEYFRAMES {
            let least_useful = (0..self.keyframes.len())
                .filter(|&index| self.keyframes[index].moment != now)
                .min_by(|&a, &b| self.worth(a, &now).total_cmp(&self.worth(b, &now)));
            self.keyframes.remove(least_useful.expect("the new keyframe alone fits"));
        }
    }

    /// How useful a keyframe is: its gap from the one before it, over its distance from now. Dropping
    /// the least useful leaves them sparser the further they are from now. The earliest has a huge
    /// gap and so goes last, since it stands in for a file that may have changed.
    fn worth(&self, index: usize, now: &Moment) -> f64 {
        let generation = |index: usize| self.keyframes[index].moment.generation.to_f64();
        let gap = generation(index) - index.checked_sub(1).map_or(f64::MIN, generation);
        let distance = (generation(index) - now.generation.to_f64()).abs();
        gap / (distance + 1.0)
    }

    /// Roughly the memory of the entries and the keyframes.
    pub fn bytes(&self) -> u64 {
        self.keyframe_bytes() + bytes_of_entries(&self.entries)
    }

    pub fn keyframe_bytes(&self) -> u64 {
        self.keyframes.iter().map(|keyframe| keyframe.snapshot.bytes()).sum()
    }
}
