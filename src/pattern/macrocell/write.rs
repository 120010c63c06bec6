//! Writes a macrocell file. A node's line is written when the node is first seen.

use std::io::{self, Write};

use foldhash::HashMap;

use super::{LEAF_LEVEL, corners};
use crate::Result;
use crate::grid::quadtree::{self, Folded, LeafLayer, Quadtree};
use crate::grid::{Cell, Point};
use crate::pattern::Export;
use crate::util::memory;

pub fn write(export: &mut Export, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "[M2] (teralife {})", env!("CARGO_PKG_VERSION"))?;
    writeln!(out, "#R {}", export.rule)?;
    if !export.generation.is_zero() {
        writeln!(out, "#G {}", export.generation)?;
    }
    export.metadata.write(out, ["#C Name: ", "#C Author: ", "#C "])?;
    export.write_rule_text(out, "#T ")?;

    let mut from_region = Quadtree::new(export.rule.rule.layers());
    for rect in export.region.rects() {
        from_region.write(&export.origin, &(export.read)(rect)?);
    }
    // Under a rule table, Golly reads no 8x8 leaves, even if there are only two states.
    let multi_state = export.rule.rule.states() > 2 || export.rule.rule.state_rule().is_some();
    let mut writer =
        Writer { out, multi_state, numbers: HashMap::default(), written: 0, outcome: Ok(()) };
    export.tree.unwrap_or(&from_region).fold(0, |node| match node {
        Folded::Leaf(layers) => writer.part(layers, quadtree::LEAF_LEVEL, Point::default()),
        Folded::Branch(level, quarters) => writer.branch(level, quarters),
    });
    Ok(writer.outcome?)
}

/// A node's level, and its quarters or cells.
type Node = (u32, [u32; 4]);

struct Writer<'a> {
    out: &'a mut dyn Write,
    multi_state: bool,
    /// The numbers of nodes that have been written.
    numbers: HashMap<Node, u32>,
    /// How many nodes have been written. They are numbered from 1.
    written: u32,
    /// Nothing more is written after an error.
    outcome: io::Result<()>,
}

impl Writer<'_> {
    /// The number of a square within one of the quadtree's leaves.
    fn part(&mut self, layers: &[LeafLayer], level: u32, corner: Point) -> u32 {
        let bits = |plane: &LeafLayer, Point { x, y }| plane[y as usize / 2] >> (x + y % 2 * 32);
        if level == 0 {
            return Cell::in_words(layers.iter().map(|plane| bits(plane, corner)), 0)
                .state()
                .into();
        }
        if level == LEAF_LEVEL && !self.multi_state {
            return self.leaf(std::array::from_fn(|y| {
                bits(&layers[0], Point { y: corner.y + y as i64, ..corner }) as u8
            }));
        }
        let quarters = corners(level)
            .map(|[x, y]| self.part(layers, level - 1, Point { x: corner.x + x, y: corner.y + y }));
        self.branch(level, quarters)
    }

    fn branch(&mut self, level: u32, quarters @ [nw, ne, sw, se]: [u32; 4]) -> u32 {
        self.number(level, quarters, || format!("{level} {nw} {ne} {sw} {se}"))
    }

    fn leaf(&mut self, rows: [u8; 8]) -> u32 {
        let [upper, lower] = bytemuck::cast(rows);
        self.number(LEAF_LEVEL, [upper, lower, 0, 0], || {
            let used = &rows[..rows.iter().rposition(|&row| row != 0).map_or(0, |last| last + 1)];
            let text = |row: u8| {
                (0..u8::BITS - row.leading_zeros())
                    .map(move |x| if row >> x & 1 == 1 { '*' } else { '.' })
            };
            used.iter().flat_map(|&row| text(row).chain(['$'])).collect()
        })
    }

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
        let needed = 4 * self.numbers.len() * size_of::<(Node, u32)>();
        if is_full && !memory::has_room_for(needed as u64) {
            self.numbers.clear();
        }
    }
}
