//! Writes a macrocell file. A node's line is written when the node is first seen.

use std::io::{self, Write};

use foldhash::HashMap;

use super::read::RULE_PREFIX;
use super::tree::{FILE_LEAF_LEVEL, place_in_leaf, quarter_offsets};
use crate::Result;
use crate::grid::quadtree::{self, Folded, LeafLayer, Quadtree};
use crate::grid::{Cell, Point};
use crate::pattern::Export;
use crate::pattern::metadata::LinePrefixes;
use crate::util::memory;

pub fn write(export: &mut Export, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "[M2] (teralife {})", env!("CARGO_PKG_VERSION"))?;
    writeln!(out, "#R {}", export.rule)?;
    if !export.generation.is_zero() {
        writeln!(out, "#G {}", export.generation)?;
    }
    let prefixes = LinePrefixes { name: "#C Name: ", author: "#C Author: ", comment: "#C " };
    export.metadata.write(out, prefixes)?;
    export.write_rule_text(out, RULE_PREFIX)?;

    // A grid's cells come as a region, and the plane's as a tree with an empty region.
    let mut from_region = Quadtree::new(export.rule.rule.layers());
    for rect in export.region.rects() {
        from_region.write(&export.origin, &(export.read)(rect)?);
    }
    // Under a rule table, Golly reads no 8x8 leaves, even if there are only two states.
    let multi_state = export.rule.rule.states() > 2 || export.rule.rule.is_state_rule();
    let mut writer =
        NodeWriter { out, multi_state, numbers: HashMap::default(), written: 0, outcome: Ok(()) };
    export.tree.unwrap_or(&from_region).fold(0, |node| match node {
        Folded::Leaf(layers) => writer.part(layers, quadtree::LEAF_LEVEL, Point::default()),
        Folded::Branch(level, quarters) => writer.branch(level, quarters),
    });
    Ok(writer.outcome?)
}

/// A node's level, and its quarters or cells.
type NodeKey = (u32, [u32; 4]);

struct NodeWriter<'a> {
    out: &'a mut dyn Write,
    multi_state: bool,
    /// The numbers of nodes that have been written.
    numbers: HashMap<NodeKey, u32>,
    /// How many nodes have been written. They are numbered from 1.
    written: u32,
    /// Nothing more is written after an error.
    outcome: io::Result<()>,
}

impl NodeWriter<'_> {
    /// The number of a square within one of the quadtree's leaves, which are larger than the file's.
    /// At level 0 it is the state of one cell.
    fn part(&mut self, layers: &[LeafLayer], level: u32, corner: Point) -> u32 {
        let bits_from = |layer: &LeafLayer, at: Point| {
            let (word, shift) = place_in_leaf(at);
            layer[word] >> shift
        };
        if level == 0 {
            let words = layers.iter().map(|layer| bits_from(layer, corner));
            return Cell::in_words(words, 0).state().into();
        }
        if level == FILE_LEAF_LEVEL && !self.multi_state {
            let row = |y| bits_from(&layers[0], Point { y: corner.y + y as i64, ..corner }) as u8;
            return self.leaf(std::array::from_fn(row));
        }
        let quarters =
            quarter_offsets(level).map(|offset| self.part(layers, level - 1, corner.plus(offset)));
        self.branch(level, quarters)
    }

    fn branch(&mut self, level: u32, quarters @ [nw, ne, sw, se]: [u32; 4]) -> u32 {
        self.number(level, quarters, || format!("{level} {nw} {ne} {sw} {se}"))
    }

    fn leaf(&mut self, rows: [u8; 8]) -> u32 {
        let [upper, lower] = bytemuck::cast(rows);
        self.number(FILE_LEAF_LEVEL, [upper, lower, 0, 0], || leaf_line(rows))
    }

    /// The number of a node. If the node is new, its `line` is written first.
    fn number(&mut self, level: u32, content: [u32; 4], line: impl FnOnce() -> String) -> u32 {
        if content == [0; 4] {
            return 0;
        }
        if let Some(&number) = self.numbers.get(&(level, content)) {
            return number;
        }
        self.forget_if_short_of_memory();
        self.written += 1;
        self.numbers.insert((level, content), self.written);
        if self.outcome.is_ok() {
            self.outcome = writeln!(self.out, "{}", line());
        }
        self.written
    }

    /// The file's nodes are smaller than the tree's, so their numbers can take more memory than the
    /// world does. A node that is forgotten is written again, which only makes the file longer.
    fn forget_if_short_of_memory(&mut self) {
        let is_full = self.numbers.len() == self.numbers.capacity();
        // The map would double, and the walk over the tree needs room too.
        let needed = 4 * self.numbers.len() * size_of::<(NodeKey, u32)>();
        if is_full && !memory::has_room_for(needed as u64) {
            self.numbers.clear();
        }
    }
}

/// A leaf's line, without the dead cells at the end of each row, or the empty rows at the bottom.
fn leaf_line(rows: [u8; 8]) -> String {
    let used_rows = rows.iter().rposition(|&row| row != 0).map_or(0, |last| last + 1);
    let mut line = String::new();
    for row in &rows[..used_rows] {
        let width = u8::BITS - row.leading_zeros();
        line.extend((0..width).map(|x| if row >> x & 1 == 1 { '*' } else { '.' }));
        line.push('$');
    }
    line
}
