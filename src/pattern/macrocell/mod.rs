//! Macrocell: HashLife's quadtree, a line for each distinct node, the root last.

mod write;

use std::collections::HashMap;

use super::text::{Text, after, rule_after_tag};
use super::{Canvas, Header, MAX_COORDINATE, Measure, life106, plaintext};
use crate::grid::{Point, Rect};
use crate::util::format;
use crate::{Error, Result};
pub use write::write;

/// A two-state file's leaves are 8x8.
const LEAF_LEVEL: u8 = 3;
/// The highest level whose coordinates an `i128` holds.
const MAX_LEVEL: u8 = 120;

#[derive(Clone, Copy)]
enum Node {
    /// A byte for each row, with the leftmost cell in its lowest bit.
    Leaf([u8; 8]),
    /// A level-1 node's four cells.
    States([u8; 4]),
    /// Numbers of earlier nodes: north-west, north-east, south-west, south-east. 0 is empty.
    Quarters { level: u8, quarters: [u32; 4] },
}

impl Node {
    fn level(self) -> u8 {
        match self {
            Self::Leaf(_) => LEAF_LEVEL,
            Self::States(_) => 1,
            Self::Quarters { level, .. } => level,
        }
    }
}

/// Left, top, right and bottom. A tree may be far larger than any grid.
type Sides = [i128; 4];

/// A [`Measure`] of one node, from its top-left corner.
#[derive(Clone, Copy, Default)]
struct Extent {
    sides: [Option<Sides>; 2],
    highest_state: u8,
}

impl Extent {
    fn cells(sides: Sides, state: u8) -> Self {
        Self { sides: [Some(sides), (state % 2 == 1).then_some(sides)], highest_state: state }
    }

    fn include(&mut self, other: Self, [x, y]: [i128; 2]) {
        for (own, [left, top, right, bottom]) in
            self.sides.iter_mut().zip(other.sides).filter_map(|(a, b)| Some((a, b?)))
        {
            let moved = [left + x, top + y, right + x, bottom + y];
            let old = own.unwrap_or(moved);
            *own = Some([
                old[0].min(moved[0]),
                old[1].min(moved[1]),
                old[2].max(moved[2]),
                old[3].max(moved[3]),
            ]);
        }
        self.highest_state = self.highest_state.max(other.highest_state);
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
    pub fn read(text: &mut Text, header: &mut Header) -> Result<Self> {
        header.origin = Some(Point::default());
        text.expect_lines();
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
        Ok(tree)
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

    fn branch(&self, text: &Text, line: &str) -> Result<Node> {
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
        let level = number(level, 1..=MAX_LEVEL.into(), "within the limit, a level")? as u8;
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

    /// The root's number and top-left corner. Its south-east quarter starts at (0, 1).
    fn root(&self) -> (u32, [i128; 2]) {
        let half = 1 << self.nodes.last().map_or(0, |root| root.level() - 1);
        (self.nodes.len() as u32, [-half, 1 - half])
    }

    pub fn measure(&self) -> Result<Measure> {
        let (root, corner) = self.root();
        let mut whole = Extent::default();
        whole.include(self.extent(root, &mut HashMap::new()), corner);
        if whole.sides[0]
            .is_some_and(|sides| sides.iter().any(|side| side.abs() > MAX_COORDINATE.into()))
        {
            return Err(Error::Limit(
                "its cells lie past the limit of 2^60 from the centre".into(),
            ));
        }
        let rect = |sides: Sides| {
            Rect::spanning(sides[0] as i64..sides[2] as i64, sides[1] as i64..sides[3] as i64)
        };
        Ok(Measure {
            bounds: whole.sides.map(|sides| sides.map(rect)),
            highest_state: whole.highest_state,
        })
    }

    /// Only nodes above the two lowest levels of branches are cached, since there are few of them.
    fn extent(&self, number: u32, known: &mut HashMap<u32, Extent>) -> Extent {
        let mut extent = Extent::default();
        match self.get(number) {
            None => {}
            Some(Node::Leaf(rows)) => {
                for (y, row) in (0..).zip(rows).filter(|&(_, row)| row != 0) {
                    let sides = [row.trailing_zeros().into(), 0, (row.ilog2() + 1).into(), 1];
                    extent.include(Extent::cells(sides, 1), [0, y]);
                }
            }
            Some(Node::States(states)) => {
                for (state, at) in
                    states.into_iter().zip(corners(1)).filter(|&(state, _)| state > 0)
                {
                    extent.include(Extent::cells([0, 0, 1, 1], state), at);
                }
            }
            Some(Node::Quarters { .. }) if known.contains_key(&number) => extent = known[&number],
            Some(Node::Quarters { level, quarters }) => {
                for (quarter, at) in quarters.into_iter().zip(corners(level)) {
                    extent.include(self.extent(quarter, known), at);
                }
                if level > LEAF_LEVEL + 1 {
                    known.insert(number, extent);
                }
            }
        }
        extent
    }

    /// Gives the canvas every cell. The tree must have passed [`Tree::measure`].
    pub fn paint(self, canvas: &mut dyn Canvas) -> Result<()> {
        // Ignored states may extend far past the canvas, so nodes with only those become empty.
        let mut tree = Self::default();
        self.nodes.into_iter().for_each(|node| tree.push(node, |state| !canvas.ignores(state)));
        let (root, corner) = tree.root();
        tree.paint_node(root, corner, canvas)
    }

    fn paint_node(&self, number: u32, [x, y]: [i128; 2], canvas: &mut dyn Canvas) -> Result<()> {
        let mut put = |[dx, dy]: [i128; 2], which: u8, state: u8| match which.min(state) {
            0 => Ok(()),
            _ => canvas.put(Point { x: (x + dx) as i64, y: (y + dy) as i64 }, which.into(), state),
        };
        match self.get(number) {
            None => Ok(()),
            Some(Node::Leaf(rows)) => {
                (0..).zip(rows).try_for_each(|(dy, row)| put([0, dy], row, 1))
            }
            Some(Node::States(states)) => {
                corners(1).into_iter().zip(states).try_for_each(|(at, state)| put(at, 1, state))
            }
            Some(Node::Quarters { level, quarters }) => (corners(level).into_iter().zip(quarters))
                .try_for_each(|([dx, dy], quarter)| {
                    self.paint_node(quarter, [x + dx, y + dy], canvas)
                }),
        }
    }
}

/// Where a node's quarters begin.
fn corners(level: u8) -> [[i128; 2]; 4] {
    let half = 1 << (level - 1);
    [[0, 0], [half, 0], [0, half], [half, half]]
}

fn is_node(line: &str) -> bool {
    line.starts_with(['.', '*', '$']) || life106::begins_with_a_number(line)
}

fn directive(text: &mut Text, line: &str, header: &mut Header) -> Result<()> {
    if let Some(rule) = rule_after_tag(line) {
        header.rule = text.rule(line, rule);
    } else if let Some(generation) =
        after(line, "#G").filter(|rest| rest.starts_with(|c: char| c == ' ' || c.is_ascii_digit()))
    {
        header.generation = text.generation(line, generation)?;
    } else if line.starts_with("#FRAME") {
        return Err(text.error(0, "timelines are not supported; save one frame from Golly"));
    } else {
        return text.take_comment(&mut header.metadata);
    }
    text.skip_line()
}

fn leaf(text: &Text, line: &str) -> Result<Node> {
    let (mut rows, mut x, mut y) = ([0; 8], 0, 0);
    for (at, byte) in line.bytes().enumerate() {
        match byte {
            b'$' => (x, y) = (0, y + 1),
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
