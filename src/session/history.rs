//! A world's past. The start and a log of edits are enough to make any moment again, and keyframes
//! make that quick.

use std::sync::Arc;

use super::edit::Edit;
use crate::Count;
use crate::engine::Snapshot;
use crate::grid::Cells;

/// A point in the history: a generation, and how many of the log's edits have been made.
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

pub struct LogEntry {
    pub generation: Count,
    pub edit: Edit,
    /// The cells that a small edit replaced, so that undoing it needs no replay.
    pub replaced: Option<Cells>,
}

impl LogEntry {
    pub fn new(generation: Count, edit: Edit) -> Self {
        Self { generation, edit, replaced: None }
    }
}

/// The part of a history that comes after some moment.
pub struct Tail {
    pub from: Moment,
    pub entries: Vec<LogEntry>,
    pub furthest: Count,
}

impl Tail {
    /// One in which nothing has happened.
    pub fn empty(from: Moment) -> Self {
        Self { furthest: from.generation.clone(), entries: Vec::new(), from }
    }

    pub fn bytes(&self) -> u64 {
        log_bytes(&self.entries)
    }
}

/// Pasted cells are left out, since the clipboard shares them.
fn log_bytes(entries: &[LogEntry]) -> u64 {
    let replaced = entries.iter().filter_map(|entry| entry.replaced.as_ref());
    size_of_val(entries) as u64
        + replaced.map(|cells| Cells::bytes_for(cells.rect(), cells.layers())).sum::<u64>()
}

#[derive(Clone)]
pub struct Keyframe {
    pub moment: Moment,
    pub snapshot: Arc<Snapshot>,
}

const MAX_KEYFRAMES: usize = 200;

pub struct History {
    pub log: Vec<LogEntry>,
    /// In order of time.
    keyframes: Vec<Keyframe>,
    /// The bytes that keyframes may take.
    pub budget: u64,
    /// The latest generation that has been reached.
    pub furthest: Count,
}

impl History {
    pub fn new(generation: Count, budget: u64) -> Self {
        Self { log: Vec::new(), keyframes: Vec::new(), budget, furthest: generation }
    }

    /// Just what is needed to make one moment again.
    pub fn up_to(&self, moment: &Moment) -> Self {
        let copy = |entry: &LogEntry| LogEntry::new(entry.generation.clone(), entry.edit.clone());
        Self {
            log: self.log[..moment.edits].iter().map(copy).collect(),
            keyframes: Vec::from_iter(self.keyframe_for(moment).cloned()),
            budget: 0,
            furthest: moment.generation.clone(),
        }
    }

    /// The last moment of a generation.
    pub fn end_of(&self, generation: Count) -> Moment {
        Moment {
            edits: self.log.partition_point(|entry| entry.generation <= generation),
            generation,
        }
    }

    /// The latest keyframe from which this moment can be reached.
    pub fn keyframe_for(&self, moment: &Moment) -> Option<&Keyframe> {
        self.keyframes.iter().rfind(|keyframe| keyframe.moment.leads_to(moment))
    }

    /// Replaces all that came after a tail's moment, and returns what it has replaced.
    pub fn exchange(&mut self, Tail { from, entries, furthest }: Tail) -> Tail {
        self.keyframes.retain(|keyframe| keyframe.moment.leads_to(&from));
        let entries = self.log.splice(from.edits.., entries).collect();
        Tail { from, entries, furthest: std::mem::replace(&mut self.furthest, furthest) }
    }

    /// Keeps a keyframe, and thins the others to fit the budget: the further from it, the sparser.
    /// The earliest goes last, since it stands in for a file that may have changed.
    pub fn keep(&mut self, keyframe: Keyframe) {
        let now = keyframe.moment.clone();
        if keyframe.snapshot.bytes() > self.budget {
            return;
        }
        self.keyframes.retain(|other| other.moment != now);
        self.keyframes
            .insert(self.keyframes.partition_point(|other| other.moment.leads_to(&now)), keyframe);
        while self.keyframe_bytes() > self.budget || self.keyframes.len() > MAX_KEYFRAMES {
            let generation = |index: usize| self.keyframes[index].moment.generation.to_f64();
            // A keyframe's gap from the one before it, over its distance from the present.
            let worth = |&index: &usize| {
                let gap = generation(index) - index.checked_sub(1).map_or(f64::MIN, generation);
                gap / ((generation(index) - now.generation.to_f64()).abs() + 1.0)
            };
            let others =
                (0..self.keyframes.len()).filter(|&index| self.keyframes[index].moment != now);
            let least = others.min_by(|a, b| worth(a).total_cmp(&worth(b)));
            self.keyframes.remove(least.expect("the new keyframe alone fits"));
        }
    }

    pub fn bytes(&self) -> u64 {
        self.keyframe_bytes() + log_bytes(&self.log)
    }

    pub fn keyframe_bytes(&self) -> u64 {
        self.keyframes.iter().map(|keyframe| keyframe.snapshot.bytes()).sum()
    }
}
