//! A log of edits as an autosave stores it.

use std::collections::HashMap;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use crate::grid::{Cell, Cells, PasteMode, Point, Rect, TreeCells};
use crate::pattern::tlife;
use crate::session::edit::Edit;
use crate::session::edit_log::LogEntry;
use crate::util::count::JsonCount;
use crate::{Error, Result};

/// A [`LogEntry`] as it is stored.
#[derive(Serialize, Deserialize)]
pub struct EntryJson {
    generation: JsonCount,
    edit: EditJson,
}

/// An [`Edit`] as it is stored. A `clip` or a `tree` is an index into the list of those.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum EditJson {
    Line {
        from: Point,
        to: Point,
        state: u8,
    },
    Paste {
        clip: usize,
        corner: Point,
        mode: PasteMode,
    },
    PasteTree {
        tree: usize,
        corner: Point,
        mode: PasteMode,
    },
    Restore {
        clip: usize,
    },
    StepOutside(Rect),
    /// The density is text, which gives back the very same number.
    Fill {
        band: Rect,
        density: String,
        seed: u64,
    },
    Erase(Rect),
}

/// Some cells that an edit lays down.
#[derive(Serialize, Deserialize)]
pub struct ClipJson {
    rect: Rect,
    #[serde(rename = "planes")]
    layers: usize,
    /// The payload that a chunk of a `.tlife` file would have, in base64. Dead cells have none.
    payload: Option<String>,
}

impl ClipJson {
    /// `None` if the payload is damaged.
    fn cells(self) -> Option<Cells> {
        let Some(payload) = self.payload else { return Some(Cells::new(self.rect, self.layers)) };
        let payload = BASE64_STANDARD.decode(payload).ok()?;
        Cells::from_bytes(self.rect, self.layers, |bytes| tlife::unpack(&payload, bytes))
    }
}

/// A rectangle of any size that an edit lays down.
#[derive(Serialize, Deserialize)]
pub struct TreeJson {
    rect: Rect,
    layers: usize,
    /// The chunks that a `.tlife` file would have for a plane with these cells, in base64.
    chunks: String,
}

impl TreeJson {
    /// `None` if the chunks are damaged.
    fn cells(self) -> Option<TreeCells> {
        let chunks = BASE64_STANDARD.decode(self.chunks).ok()?;
        Some(TreeCells { rect: self.rect, tree: tlife::unpack_tree(&chunks, self.layers).ok()? })
    }
}

/// Converts edits to JSON, and gathers their clips. A clip that is pasted many times is listed once.
#[derive(Default)]
pub struct ClipWriter {
    pub clips: Vec<ClipJson>,
    /// Each clip's index, by the address of its cells, which all the pastes of one clip share.
    indices: HashMap<*const Cells, usize>,
    pub trees: Vec<TreeJson>,
    /// Each tree's index, by the address of its cells.
    tree_indices: HashMap<*const TreeCells, usize>,
}

impl ClipWriter {
    pub fn log(&mut self, log: &[LogEntry]) -> Result<Vec<EntryJson>> {
        let entry = |entry: &LogEntry| {
            Ok(EntryJson {
                generation: JsonCount(entry.generation.clone()),
                edit: self.edit(&entry.edit)?,
            })
        };
        log.iter().map(entry).collect()
    }

    fn edit(&mut self, edit: &Edit) -> Result<EditJson> {
        Ok(match *edit {
            Edit::Line { from, to, cell } => EditJson::Line { from, to, state: cell.state() },
            Edit::Paste(ref cells, corner, mode) => {
                EditJson::Paste { clip: self.clip(cells)?, corner, mode }
            }
            Edit::PasteTree(ref cells, corner, mode) => {
                EditJson::PasteTree { tree: self.tree(cells)?, corner, mode }
            }
            Edit::Restore(ref cells) => EditJson::Restore { clip: self.clip(cells)? },
            Edit::StepOutside(rect) => EditJson::StepOutside(rect),
            Edit::Fill { band, density, seed } => {
                EditJson::Fill { band, density: density.to_string(), seed }
            }
            Edit::Erase(rect) => EditJson::Erase(rect),
        })
    }

    /// The index of these cells' clip, which is added if it is new.
    fn clip(&mut self, cells: &Cells) -> Result<usize> {
        let index = *self.indices.entry(cells).or_insert(self.clips.len());
        if index == self.clips.len() {
            let rect = cells.rect();
            let payload = tlife::pack(cells.bytes(rect.top..rect.bottom()))?;
            let payload = payload.map(|bytes| BASE64_STANDARD.encode(bytes));
            self.clips.push(ClipJson { rect, layers: cells.layers(), payload });
        }
        Ok(index)
    }

    /// The index of these cells' tree, which is added if it is new.
    fn tree(&mut self, cells: &TreeCells) -> Result<usize> {
        let index = *self.tree_indices.entry(cells).or_insert(self.trees.len());
        if index == self.trees.len() {
            let chunks = BASE64_STANDARD.encode(tlife::pack_tree(&cells.tree)?);
            let layers = cells.tree.store.layers();
            self.trees.push(TreeJson { rect: cells.rect, layers, chunks });
        }
        Ok(index)
    }
}

/// Converts edits from JSON, given the clips and the trees that they refer to.
pub struct ClipReader {
    clips: Vec<Arc<Cells>>,
    trees: Vec<Arc<TreeCells>>,
}

impl ClipReader {
    pub fn new(clips: Vec<ClipJson>, trees: Vec<TreeJson>) -> Result<Self> {
        let clips = clips.into_iter().map(|clip| clip.cells().map(Arc::new).ok_or_else(damaged));
        let trees = trees.into_iter().map(|tree| tree.cells().map(Arc::new).ok_or_else(damaged));
        Ok(Self { clips: clips.collect::<Result<_>>()?, trees: trees.collect::<Result<_>>()? })
    }

    pub fn log(&self, log: Vec<EntryJson>) -> Result<Vec<LogEntry>> {
        log.into_iter()
            .map(|entry| Ok(LogEntry::new(entry.generation.0, self.edit(entry.edit)?)))
            .collect()
    }

    fn edit(&self, edit: EditJson) -> Result<Edit> {
        let cells = |clip: usize| self.clips.get(clip).cloned().ok_or_else(damaged);
        Ok(match edit {
            EditJson::Line { from, to, state } => {
                Edit::Line { from, to, cell: Cell::from_state(state) }
            }
            EditJson::Paste { clip, corner, mode } => Edit::Paste(cells(clip)?, corner, mode),
            EditJson::PasteTree { tree, corner, mode } => {
                Edit::PasteTree(self.trees.get(tree).cloned().ok_or_else(damaged)?, corner, mode)
            }
            EditJson::Restore { clip } => Edit::Restore(Arc::unwrap_or_clone(cells(clip)?)),
            EditJson::StepOutside(rect) => Edit::StepOutside(rect),
            EditJson::Fill { band, density, seed } => {
                Edit::Fill { band, density: density.parse().map_err(|_| damaged())?, seed }
            }
            EditJson::Erase(rect) => Edit::Erase(rect),
        })
    }
}

pub fn damaged() -> Error {
    Error::Input("the autosave's history is damaged".into())
}
