//! Macrocell: HashLife's quadtree, a line for each distinct node, the root last.

mod write;

use std::convert::Infallible;

use super::allowance::Allowance;
use super::fields::rule_after_tag;
use super::text::{TextReader, after};
use super::{Canvas, Header, Measure, life106, plaintext};
use crate::Result;
use crate::grid::quadtree::{
    self, Id, LeafCanvas, LeafLayer, MAX_LEVEL, Quadtree, Root, with_stack,
};
use crate::grid::{BigPoint, Cell, Point};
use crate::util::error::refuse;
use crate::util::format;
pub use write::write;

/// A two-state file's leaves are 8x8.
const LEAF_LEVEL: u32 = 3;

#[derive(Clone, Copy)]
enum Node {
    /// A byte for each row, with the leftmost cell in its lowest bit.
    Leaf([u8; 8]),
    /// A level-1 node's four cells.
    States([u8; 4]),
    /// Numbers of earlier nodes: north-west, north-east, south-west, south-east. 0 is empty.
    Quarters { level: u32, quarters: [u32; 4] },
}

impl Node {
    fn level(self) -> u32 {
        match self {
            Self::Leaf(_) => LEAF_LEVEL,
            Self::States(_) => 1,
            Self::Quarters { level, .. } => level,
        }
    }
}

/// A file's nodes, unexpanded.
#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    /// Whether each node has any cell. Painting never descends into one that has none.
    occupied: Vec<bool>,
}

impl Tree {
    pub fn read(text: &mut TextReader, header: &mut Header) -> Result<Self> {
        header.origin = Some(BigPoint::ORIGIN);
        text.lower_gzip_allowance();
        // Skip the `[M2]` line.
        text.next_line()?;
        text.skip_line()?;
        let mut tree = Self::default();
        while let Some(line) = text.next_line()? {
            if line.starts_with('#') {
                directive(text, &line, header)?;
            } else if is_node(&line) {
                let is_branch = life106::begins_with_a_number(&line);
                let node = if is_branch { tree.branch(text, &line)? } else { leaf(text, &line)? };
                tree.push(node, |_| true);
                text.skip_line()?;
            } else {
                plaintext::trailing_prose(
                    text,
                    header,
                    is_node,
                    "a line is a leaf or five numbers",
                )?;
            }
        }
        tree.check_is_whole()?;
        Ok(tree)
    }

    /// Refuses a file that has lost its last lines. Its last node is then a mere part, and an earlier
    /// one is as large or larger. Smaller unused nodes prove nothing, since scripts leave them.
    fn check_is_whole(&self) -> Result<()> {
        let Some((last, earlier)) = self.nodes.split_last() else { return Ok(()) };
        let levels = earlier.iter().map(|node| node.level()).zip(1usize..);
        match levels.max() {
            Some((level, number)) if level >= last.level() => refuse!(
                "it is cut short: its last node does not hold node {number}; \
                 copy it again, or end it with the line '{} 0 0 0 {number}' to open that part alone",
                level + 1
            ),
            _ => Ok(()),
        }
    }

    /// Adds a node, in which only some states count as cells.
    fn push(&mut self, node: Node, counts: impl Fn(u8) -> bool) {
        self.occupied.push(match node {
            Node::Leaf(rows) => rows != [0; 8],
            Node::States(states) => states.into_iter().any(|state| state > 0 && counts(state)),
            Node::Quarters { quarters, .. } => {
                quarters.into_iter().any(|number| self.get(number).is_some())
            }
        });
        self.nodes.push(node);
    }

    /// The node of this number, unless it is empty.
    fn get(&self, number: u32) -> Option<Node> {
        let index = (number as usize).checked_sub(1)?;
        self.occupied[index].then(|| self.nodes[index])
    }

    fn branch(&self, text: &TextReader, line: &str) -> Result<Node> {
        let fault = |part, cause: String| text.error_in(line, part, cause);
        let mut fields = line.split_whitespace();
        let [Some(level), Some(nw), Some(ne), Some(sw), Some(se), None] =
            [(); 6].map(|()| fields.next())
        else {
            return Err(fault(
                line,
                "a node is five numbers: its level and its four quarters".into(),
            ));
        };
        let number = |part, range: std::ops::RangeInclusive<u32>, what: &str| {
            let cause = || {
                format!(
                    "{what} is from {} to {}, not {}",
                    range.start(),
                    range.end(),
                    format::quoted(part)
                )
            };
            str::parse(part)
                .ok()
                .filter(|number| range.contains(number))
                .ok_or_else(|| fault(part, cause()))
        };
        let level = number(level, 1..=MAX_LEVEL, "within the limit, a level")?;
        let mut quarters = [0; 4];
        for (quarter, part) in quarters.iter_mut().zip([nw, ne, sw, se]) {
            *quarter = match level {
                1 => number(part, 0..=255, "a state")?,
                _ => number(part, 0..=self.nodes.len() as u32, "an earlier node's number")?,
            };
            if level > 1 && *quarter > 0 && self.nodes[*quarter as usize - 1].level() != level - 1 {
                return Err(fault(part, format!("node {part} is not of level {}", level - 1)));
            }
        }
        Ok(if level == 1 {
            Node::States(quarters.map(|state| state as u8))
        } else {
            Node::Quarters { level, quarters }
        })
    }

    fn root_level(&self) -> u32 {
        self.nodes.last().map_or(1, |root| root.level())
    }

    pub fn measure(&self, allowance: Allowance) -> Result<Measure> {
        let mut highest: Vec<u8> = vec![0];
        for node in &self.nodes {
            highest.push(match *node {
                Node::Leaf(rows) => u8::from(rows != [0; 8]),
                Node::States(states) => states.into_iter().fold(0, u8::max),
                Node::Quarters { quarters, .. } => quarters
                    .into_iter()
                    .fold(0, |state, number| state.max(highest[number as usize])),
            });
        }
        let highest_state = highest[self.nodes.len()];
        let all = self.quadtree(1, |state| state.min(1), allowance)?.bounds();
        let odd = if highest_state > 1 {
            self.quadtree(1, |state| state % 2, allowance)?.bounds()
        } else {
            all.clone()
        };
        let is_far = all.as_ref().is_some_and(|all| all.near().is_none());
        let [bounds, odd_bounds] = [all, odd].map(|bounds| bounds?.near().filter(|_| !is_far));
        Ok(Measure { bounds, odd_bounds, highest_state, is_far })
    }

    /// The same tree for the plane, with each state changed into one that fits so many layers.
    pub fn quadtree(
        &self,
        layers: usize,
        state_of: impl Fn(u8) -> u8,
        mut allowance: Allowance,
    ) -> Result<Quadtree> {
        let (level, root) = (self.root_level(), self.nodes.len() as u32);
        if level <= quadtree::LEAF_LEVEL {
            let mut canvas = LeafCanvas::new(layers, &BigPoint::ORIGIN);
            let mut put =
                |at, which, state| canvas.set_many(at, which, Cell::from_state(state_of(state)));
            self.each_cell(root, root_corner(level), &mut put);
            return Ok(canvas.into_tree());
        }
        let (mut tree, mut ids) = (Quadtree::new(layers), vec![Id::EMPTY]);
        let mut leaf = vec![LeafLayer::default(); layers];
        for (number, node) in (1..).zip(&self.nodes) {
            ids.push(match *node {
                Node::Quarters { level: quadtree::LEAF_LEVEL, .. } => {
                    leaf.fill(LeafLayer::default());
                    self.each_cell(number, Point::default(), &mut |at, which, state| {
                        let cell = Cell::from_state(state_of(state));
                        for (_, plane) in
                            leaf.iter_mut().enumerate().filter(|&(plane, _)| cell.in_layer(plane))
                        {
                            plane[at.y as usize / 2] |= which << (at.x + at.y % 2 * 32);
                        }
                    });
                    tree.store.add_leaf(&leaf)
                }
                Node::Quarters { quarters, .. } => {
                    tree.store.add_branch(quarters.map(|number| ids[number as usize]))
                }
                Node::Leaf(_) | Node::States(_) => Id::EMPTY,
            });
            allowance.check(tree.store.bytes())?;
        }
        tree.set_root(Root { node: ids[root as usize], level });
        Ok(tree)
    }

    /// Gives the canvas every cell. They must all be within 2^60 of the centre.
    pub fn paint(self, canvas: &mut dyn Canvas) -> Result<()> {
        // Ignored states may extend far past the canvas, so nodes with only those become empty.
        let mut tree = Self::default();
        self.nodes.into_iter().for_each(|node| tree.push(node, |state| !canvas.ignores(state)));
        let root = tree.nodes.len() as u32;
        tree.try_each_cell(root, root_corner(tree.root_level()), &mut |at, which, state| {
            canvas.put(at, which, state)
        })
    }

    fn each_cell(&self, number: u32, corner: Point, put: &mut impl FnMut(Point, u64, u8)) {
        let Ok(()) = self.try_each_cell::<Infallible>(number, corner, &mut |at, which, state| {
            put(at, which, state);
            Ok(())
        });
    }

    /// Calls `put` as [`Canvas::put`] is called. Coordinates wrap at 64 bits, which leaves those of
    /// cells near the centre right, however large the root is.
    fn try_each_cell<E>(
        &self,
        number: u32,
        corner: Point,
        put: &mut impl FnMut(Point, u64, u8) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let at =
            |[x, y]: [i64; 2]| Point { x: corner.x.wrapping_add(x), y: corner.y.wrapping_add(y) };
        match self.get(number) {
            None => Ok(()),
            Some(Node::Leaf(rows)) => (0..)
                .zip(rows)
                .filter(|&(_, row)| row != 0)
                .try_for_each(|(y, row)| put(at([0, y]), row.into(), 1)),
            Some(Node::States(states)) => {
                let mut cells = corners(1).into_iter().zip(states).filter(|&(_, state)| state != 0);
                cells.try_for_each(|(place, state)| put(at(place), 1, state))
            }
            Some(Node::Quarters { level, quarters }) => (corners(level).into_iter().zip(quarters))
                .try_for_each(|(place, quarter)| {
                    with_stack(level, || self.try_each_cell(quarter, at(place), put))
                }),
        }
    }
}

/// Where a node's quarters begin, modulo 2^64.
fn corners(level: u32) -> [[i64; 2]; 4] {
    let half = 1i64.unbounded_shl(level - 1);
    [[0, 0], [half, 0], [0, half], [half, half]]
}

/// The root's top-left corner, modulo 2^64. Its south-east quarter starts at (0, 1).
fn root_corner(level: u32) -> Point {
    let [x, y] = corners(level)[3].map(i64::wrapping_neg);
    Point { x, y: y.wrapping_add(1) }
}

fn is_node(line: &str) -> bool {
    line.starts_with(['.', '*', '$']) || life106::begins_with_a_number(line)
}

fn directive(text: &mut TextReader, line: &str, header: &mut Header) -> Result<()> {
    if let Some(rule) = rule_after_tag(line) {
        header.rule = text.rule(line, rule);
    } else if let Some(generation) =
        after(line, "#G").filter(|rest| rest.starts_with(|c: char| c == ' ' || c.is_ascii_digit()))
    {
        header.generation = text.generation(line, generation)?;
    } else if line.starts_with("#T @RULE")
        || (header.embedded_rule.is_some() && line.starts_with("#T"))
    {
        return text.take_rule_line(header, "#T ".len());
    } else if line.starts_with("#FRAME") {
        return Err(text.error(0, "timelines are not supported; save one frame from Golly"));
    } else {
        return text.take_comment(&mut header.metadata);
    }
    text.skip_line()
}

fn leaf(text: &TextReader, line: &str) -> Result<Node> {
    let (mut rows, mut x, mut y) = ([0; 8], 0, 0);
    for (at, byte) in line.bytes().enumerate() {
        match byte {
            b'$' => {
                x = 0;
                y += 1;
            }
            b'.' | b'*' if x >= 8 || y >= 8 => {
                return Err(text.error(at, "a leaf is at most 8 by 8"));
            }
            b'.' | b'*' => {
                rows[y] |= u8::from(byte == b'*') << x;
                x += 1;
            }
            _ => return Err(text.unexpected(at, "a leaf has only ., * and $")),
        }
    }
    Ok(Node::Leaf(rows))
}
