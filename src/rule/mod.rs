//! Rules: their notations, their truth tables, and the Boolean circuits that the engines run.
//!
//! A *block* is a 3x3 square of cells. As a number, it has a [`compass`] bit for each live cell, and
//! is a row of a rule's truth table.
//!
//! - `parse`, `display`, `suffix`, `names`, `given` and `list` read and write a rule's spelling.
//!   `unsupported` names the families that cannot be run.
//! - `compile` turns a truth table into a `circuit`, by the search in `synthesis`.
//! - A rule `file`, or a `history` or `investigator` rule, becomes a `decision_tree` and then a `lookup`.
//! - `range` has the rules that reach past the block.

mod base_rule;
pub mod circuit;
mod compile;
pub mod cover;
mod decision_tree;
mod digest;
mod display;
mod extension;
mod family;
pub mod file;
mod given;
mod hensel;
mod history;
mod imitation;
mod investigator;
pub mod life;
pub mod list;
pub mod lookup;
mod names;
mod parse;
mod range;
mod row_search;
mod state_circuit;
mod suffix;
mod synthesis;
mod truth_table;
mod unsupported;

use std::num::NonZeroU8;

use crate::Result;
use crate::grid::{Cell, Cells, Kept, Point};
use crate::util::error::refuse;
pub use compile::ByTotal;
pub use extension::{Definition, StateRule};
use extension::{Extension, Interned};
pub use family::Family;
pub use file::{Legend, RuleFinder, RuleSource};
pub use given::GivenRule;
pub use history::BOUNDARY;
pub use lookup::Lookup;
pub use names::{BUILT_IN, NAMED};
pub use range::{RangeRule, RangeSum, Term};
pub use suffix::{Grid, RuleText};
use truth_table::TruthTable;

/// A result whose error says why the text is not a valid rule.
type Parsed<T> = std::result::Result<T, String>;

/// The cells of a 3x3 block as bits of an index into a rule's table, in the order of MAP rules.
/// The bit of the cell at index `i` in reading order is `NW >> i`.
pub mod compass {
    pub const NW: usize = 256;
    pub const N: usize = 128;
    pub const NE: usize = 64;
    pub const W: usize = 32;
    pub const CENTRE: usize = 16;
    pub const E: usize = 8;
    pub const SW: usize = 4;
    pub const S: usize = 2;
    pub const SE: usize = 1;
}

/// Which of the eight cells around a cell are its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Neighbourhood {
    Moore,
    Hexagonal,
    VonNeumann,
}

impl Neighbourhood {
    fn mask(self) -> usize {
        use compass::*;
        match self {
            Self::Moore => NW | N | NE | W | E | SW | S | SE,
            Self::Hexagonal => NW | N | W | E | S | SE,
            Self::VonNeumann => N | W | E | S,
        }
    }

    /// The live neighbours in a block.
    fn count(self, block: usize) -> usize {
        (block & self.mask()).count_ones() as usize
    }

    fn size(self) -> usize {
        self.count(!0)
    }

    /// The blocks that differ in the centre and the neighbours alone, in the order of a MAP string.
    fn blocks(self) -> impl Iterator<Item = usize> {
        (0..TruthTable::ROWS).filter(move |block| block & !(self.mask() | compass::CENTRE) == 0)
    }
}

/// A notation that is written only for a rule that was given in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Notation {
    Wolfram(u8),
    HexagonalLetters,
}

/// How the engines step a rule.
#[derive(Clone, Copy, Debug)]
pub enum Method {
    /// With [`Rule::circuit`], on whole words of each plane.
    Circuit,
    /// A cell at a time.
    Lookup(&'static Lookup),
    /// With running sums, and then [`Rule::circuit_after_verdict`].
    Range(&'static RangeRule),
}

/// How each generation follows from the last. Parse one from any spelling that Golly knows:
///
/// ```
/// let rule: teralife::Rule = "23/36".parse()?;
/// assert_eq!(rule.to_string(), "B36/S23");
/// assert_eq!(rule, "HighLife".parse()?);
/// # Ok::<(), teralife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// For each 3x3 block of live cells, whether its centre is born or survives.
    table: TruthTable,
    neighbourhood: Neighbourhood,
    /// The states past the first two. Unless a table says otherwise, a cell that fails to survive
    /// goes through them in turn.
    dying_states: u8,
    max_age: Option<NonZeroU8>,
    notation: Option<Notation>,
    /// What takes the place of `table`, in a rule that it cannot express.
    extension: Option<Interned>,
}

/// Conway's rule, B3/S23.
impl Default for Rule {
    fn default() -> Self {
        let neighbourhood = Neighbourhood::Moore;
        let table = TruthTable::from_fn(|block| match neighbourhood.count(block) {
            2 => block & compass::CENTRE != 0,
            count => count == 3,
        });
        Self::of_table(table, neighbourhood, 0)
    }
}

impl Rule {
    fn of_table(table: TruthTable, neighbourhood: Neighbourhood, dying_states: u8) -> Self {
        Self { table, neighbourhood, dying_states, max_age: None, notation: None, extension: None }
    }

    /// The number of states that a cell can be in, from 2 to 256.
    pub fn states(&self) -> u16 {
        u16::from(self.dying_states) + 2
    }

    /// The most generations that a cell may live, if that is limited.
    pub fn max_age(&self) -> Option<NonZeroU8> {
        self.max_age
    }

    /// The same rule, with cells that die at this age whatever their neighbours.
    pub(crate) fn with_max_age(self, max_age: Option<NonZeroU8>) -> Result<Self> {
        if max_age.is_some() && self.dying_states > 0 {
            let states = self.states();
            refuse!("a maximum age needs a two-state rule, and {self} has {states} states");
        }
        if max_age.is_some() && self.state_rule().is_some() {
            refuse!("a maximum age cannot be added to the rule table {self}");
        }
        Ok(Self { max_age, ..self })
    }

    pub(crate) fn without_max_age(self) -> Self {
        Self { max_age: None, ..self }
    }

    pub(crate) fn range_rule(&self) -> Option<&'static RangeRule> {
        match self.extension?.0 {
            Extension::Range(rule) => Some(rule),
            Extension::States(_) => None,
        }
    }

    /// The table, the tree, or the History, Super or Investigator rule that this is.
    pub(crate) fn state_rule(&self) -> Option<&'static StateRule> {
        match self.extension?.0 {
            Extension::States(rule) => Some(rule),
            Extension::Range(_) => None,
        }
    }

    /// The text of its `.rule` file, which is saved with a world.
    pub(crate) fn file_text(&self) -> Option<&'static str> {
        self.state_rule()?.text.as_deref()
    }

    /// What its `.rule` file does, as a number.
    pub(crate) fn table_digest(&self) -> Option<u64> {
        self.file_text().and(self.state_rule()).map(|rule| rule.digest)
    }

    /// Whether it is the same rule, or a `.rule` file that differs only in how it is written.
    pub(crate) fn acts_as(&self, other: &Self) -> bool {
        self == other || self.table_digest().is_some_and(|own| other.table_digest() == Some(own))
    }

    /// Whether it is a `.rule` file with a name that the program has a rule for.
    pub(crate) fn hides_a_built_in_rule(&self) -> bool {
        self.file_text().is_some() && parse::spelled(&self.to_string()).is_ok()
    }

    /// The colours and names of its states, if it has its own.
    pub(crate) fn legend(&self) -> Option<&'static Legend> {
        self.state_rule().map(|rule| &rule.legend)
    }

    /// A state's number, and its name if it has one.
    pub(crate) fn state_label(&self, state: u8) -> String {
        self.legend().map_or(state.to_string(), |legend| legend.label(state))
    }

    pub(crate) fn method(&self) -> Method {
        match self.extension.map(|interned| interned.0) {
            Some(Extension::Range(rule)) => Method::Range(rule),
            Some(Extension::States(rule)) if rule.conditions.is_none() => {
                Method::Lookup(&rule.lookup)
            }
            _ => Method::Circuit,
        }
    }

    /// Whether [`Rule::lives`] describes the rule.
    pub(crate) fn has_block_table(&self) -> bool {
        self.extension.is_none()
    }

    /// How many cells away a cell has an effect in one generation.
    pub(crate) fn range(&self) -> u32 {
        self.range_rule().map_or(1, RangeRule::range)
    }

    /// Whether its grid is one of hexagons, sheared to fit the squares.
    pub(crate) fn is_hexagonal(&self) -> bool {
        self.neighbourhood == Neighbourhood::Hexagonal
    }

    /// Whether a pattern that is rotated or reflected is known to behave the same.
    pub(crate) fn is_isotropic(&self) -> bool {
        if !self.has_block_table() {
            return self.range_rule().is_some_and(RangeRule::is_isotropic);
        }
        (0..TruthTable::ROWS).all(|block| {
            let mut turned = hensel::symmetries(block).map(|shape| shape | block & compass::CENTRE);
            turned.all(|turned| self.lives(turned) == self.lives(block))
        })
    }

    /// Whether the centre of this block of live cells is born or survives.
    pub(crate) fn lives(&self, block: usize) -> bool {
        self.table.get(block)
    }

    /// The live neighbours of a block's centre.
    pub(crate) fn neighbours(&self, block: usize) -> usize {
        self.neighbourhood.count(block)
    }

    /// How many neighbours of a cell are in state 1, among cells that reach as far as the range. In a
    /// History or Super rule, every odd state counts.
    pub(crate) fn live_neighbours(&self, cells: &Cells, at: Point) -> usize {
        let range = self.range() as i32;
        let offsets = (-range..=range).flat_map(|y| (-range..=range).map(move |x| (x, y)));
        let neighbours = offsets
            .filter(|&(x, y)| self.is_neighbour(x, y))
            .map(|(x, y)| cells.get(Point { x: at.x + i64::from(x), y: at.y + i64::from(y) }));
        neighbours.filter(|&cell| self.counts_as_alive(cell)).count()
    }

    /// Whether the cell at this offset, which is within the range, is a neighbour.
    fn is_neighbour(&self, x: i32, y: i32) -> bool {
        if (x, y) == (0, 0) {
            return false;
        }
        if let Some(rule) = self.range_rule() {
            return rule.weight(x, y) != 0;
        }
        let index = (3 * y + x + 4) as usize;
        match self.state_rule().map(|rule| &rule.definition) {
            Some(Definition::Table(table)) => table.inputs.contains(&index),
            Some(Definition::Tree(tree)) => tree.inputs.contains(&index),
            Some(
                Definition::History(base)
                | Definition::Super(base)
                | Definition::Investigator(base),
            ) => base.neighbours(compass::NW >> index) == 1,
            None => self.neighbours(compass::NW >> index) == 1,
        }
    }

    pub(crate) fn counts_as_alive(&self, cell: Cell) -> bool {
        if self.has_markings() { cell.state() % 2 == 1 } else { cell.is_alive() }
    }

    /// Whether it is a History or Super rule.
    pub(crate) fn has_markings(&self) -> bool {
        self.without_markings() != *self
    }

    /// The two-state rule that a History or Super rule is made from. Any other stays as it is.
    pub(crate) fn without_markings(self) -> Self {
        match self.state_rule().map(|rule| &rule.definition) {
            Some(&(Definition::History(base) | Definition::Super(base))) => base,
            _ => self,
        }
    }

    /// Refuses a state of a file's cells that the rule lacks.
    pub(crate) fn check_has_state(&self, state: u8) -> Result<()> {
        let highest = self.states() - 1;
        if u16::from(state) > highest {
            refuse!(PatternsOwnRule => "a cell is in state {state}, and {self} has only states 0 to {highest}");
        }
        Ok(())
    }

    /// What is kept of another rule's cells when they come under this one. A rule with no table has
    /// no use for the markings of a History or Super rule.
    pub(crate) fn keeps_of(&self, other: Self) -> Kept {
        if other.has_markings() && self.state_rule().is_none() {
            return Kept::OddStates;
        }
        let has_every_cell = other.max_age == self.max_age && other.states() <= self.states();
        Kept::Layers(if has_every_cell { other.layers() } else { 1 })
    }

    /// Whether a cell is just alive or dead, and follows from its 3x3 block by [`Rule::lives`].
    pub(crate) fn is_plain(&self) -> bool {
        self.dying_states == 0 && self.max_age.is_none() && self.has_block_table()
    }

    /// Whether its patterns can be split into objects, and those counted.
    pub(crate) fn has_census(&self) -> bool {
        self.is_plain()
            || (self.has_block_table() && self.max_age.is_none() && !self.births_on_zero())
    }

    /// Whether a pattern that repeats has an apgcode.
    pub(crate) fn has_apgcodes(&self) -> bool {
        let has_a_plain_background = self.states() == 2 || !self.births_on_zero();
        self.state_rule().is_none() && self.max_age.is_none() && has_a_plain_background
    }

    /// Whether empty space changes (B0).
    pub(crate) fn births_on_zero(&self) -> bool {
        match self.extension.map(|interned| interned.0) {
            Some(Extension::Range(rule)) => rule.lives_among_equals(0),
            Some(Extension::States(rule)) => rule.lookup.next(|_| 0) != 0,
            None => self.lives(0),
        }
    }

    /// Whether a cell is born or survives when it and all its neighbours are in one state. The rule
    /// must be no [`Rule::state_rule`].
    pub(crate) fn lives_among_equals(&self, state: u8) -> bool {
        match self.range_rule() {
            Some(rule) => rule.lives_among_equals(state),
            None => self.lives(if state == 1 { TruthTable::ROWS - 1 } else { 0 }),
        }
    }

    /// The highest value that a cell's counter reaches.
    pub(crate) fn counter_limit(&self) -> u8 {
        self.max_age.map_or(self.dying_states, |age| age.get() - 1)
    }

    /// The bits that a cell takes: one for being alive, and its counter's.
    pub(crate) fn layers(&self) -> usize {
        1 + (u8::BITS - self.counter_limit().leading_zeros()) as usize
    }
}
