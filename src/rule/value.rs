//! The type [`Rule`], and the questions that it answers from its own fields. These take no lock, so
//! they may be asked in a loop. The questions that need a rule's extension are in `properties`.

use std::num::{NonZeroU8, NonZeroU64};

use super::compass::CENTRE;
use super::neighbourhood::Neighbourhood;
use super::truth_table::TruthTable;
use crate::grid::{Cell, Kept};

/// How each generation follows from the last. Parse one from any spelling that Golly knows:
///
/// ```
/// let rule: teralife::Rule = "23/36".parse()?;
/// assert_eq!(rule.to_string(), "B36/S23");
/// assert_eq!(rule, "HighLife".parse()?);
/// # Ok::<(), teralife::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rule {
    /// For each configuration, whether its centre is born or survives. It is false everywhere if
    /// the rule has an extension.
    pub(super) table: TruthTable,
    pub(super) neighbourhood: Neighbourhood,
    /// The number of states past the first two. Unless a rule of many states says otherwise, a cell
    /// that fails to survive goes through them in turn.
    pub(super) dying_states: u8,
    /// Only a rule of two states has one.
    pub(super) max_age: Option<NonZeroU8>,
    pub(super) notation: Option<Notation>,
    /// What takes the place of `table`, in a rule that a truth table cannot express.
    pub(super) extension: Option<ExtensionTag>,
}

/// A notation that is written only for a rule that was given in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Notation {
    /// As in `W30`.
    Wolfram(u8),
    /// As in `B2o/S2m34H`.
    HexagonalLetters,
}

/// Names a rule's extension, and repeats the facts about it that are asked for most often.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ExtensionTag {
    /// No other extension has had this number, or ever will.
    pub id: NonZeroU64,
    pub kind: ExtensionKind,
    pub births_on_zero: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum ExtensionKind {
    /// Larger than Life or HROT, with this range.
    Range(u16),
    /// A table or a tree from a `.rule` file.
    File,
    /// A History or Super rule.
    Markings,
    Investigator,
}

/// Conway's rule, B3/S23.
impl Default for Rule {
    fn default() -> Self {
        let neighbourhood = Neighbourhood::Moore;
        let table = TruthTable::from_fn(|configuration| match neighbourhood.count(configuration) {
            2 => configuration & CENTRE != 0,
            count => count == 3,
        });
        Self::of_table(table, neighbourhood, 2)
    }
}

impl Rule {
    /// `states` is from 2 to 256.
    pub(super) fn of_table(table: TruthTable, neighbourhood: Neighbourhood, states: usize) -> Self {
        let dying_states = (states - 2) as u8;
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

    pub(crate) fn without_max_age(self) -> Self {
        Self { max_age: None, ..self }
    }

    fn extension_kind(&self) -> Option<ExtensionKind> {
        self.extension.map(|tag| tag.kind)
    }

    /// Whether [`Rule::lives`] describes the rule. If not, it is a range rule or a state rule.
    pub(crate) fn has_truth_table(&self) -> bool {
        self.extension.is_none()
    }

    /// Whether it is Larger than Life or HROT.
    pub(crate) fn is_range_rule(&self) -> bool {
        matches!(self.extension_kind(), Some(ExtensionKind::Range(_)))
    }

    /// Whether it is from a `.rule` file, or is a History, Super or Investigator rule.
    pub(crate) fn is_state_rule(&self) -> bool {
        !self.has_truth_table() && !self.is_range_rule()
    }

    /// Whether it is a table or a tree from a `.rule` file.
    pub(crate) fn is_from_a_file(&self) -> bool {
        self.extension_kind() == Some(ExtensionKind::File)
    }

    /// Whether it is a History or Super rule.
    pub(crate) fn has_markings(&self) -> bool {
        self.extension_kind() == Some(ExtensionKind::Markings)
    }

    /// Whether a cell is just alive or dead, and follows from its configuration by [`Rule::lives`].
    pub(crate) fn is_plain(&self) -> bool {
        self.dying_states == 0 && self.max_age.is_none() && self.has_truth_table()
    }

    /// How many cells away a cell has an effect in one generation.
    pub(crate) fn range(&self) -> u32 {
        match self.extension_kind() {
            Some(ExtensionKind::Range(range)) => range.into(),
            _ => 1,
        }
    }

    /// Whether its grid is one of hexagons, sheared to fit the squares.
    pub(crate) fn is_hexagonal(&self) -> bool {
        self.neighbourhood == Neighbourhood::Hexagonal
    }

    /// Whether its spelling may have letters after the counts, as `B2-a/S12` does.
    pub(crate) fn has_letters(&self) -> bool {
        self.neighbourhood == Neighbourhood::Moore
            || self.notation == Some(Notation::HexagonalLetters)
    }

    /// Whether the centre of this configuration is born or survives.
    pub(crate) fn lives(&self, configuration: usize) -> bool {
        self.table.get(configuration)
    }

    /// The number of live neighbours that the centre of this configuration has.
    pub(crate) fn neighbours(&self, configuration: usize) -> usize {
        self.neighbourhood.count(configuration)
    }

    /// Whether a cell is in state 1. Under a History or Super rule, every odd state counts.
    pub(crate) fn counts_as_alive(&self, cell: Cell) -> bool {
        if self.has_markings() { cell.state() % 2 == 1 } else { cell.is_alive() }
    }

    /// Whether empty space changes (B0).
    pub(crate) fn births_on_zero(&self) -> bool {
        self.extension.map_or_else(|| self.lives(0), |tag| tag.births_on_zero)
    }

    /// Whether its patterns can be split into objects, and those counted.
    pub(crate) fn has_census(&self) -> bool {
        self.has_truth_table() && self.has_apgcodes()
    }

    /// Whether a pattern that repeats has an apgcode.
    pub(crate) fn has_apgcodes(&self) -> bool {
        let has_a_plain_background = self.states() == 2 || !self.births_on_zero();
        !self.is_state_rule() && self.max_age.is_none() && has_a_plain_background
    }

    /// What is kept of another rule's cells when they come under this one. Only a state rule has a
    /// use for the markings of a History or Super rule.
    pub(crate) fn keeps_of(&self, other: Self) -> Kept {
        if other.has_markings() && !self.is_state_rule() {
            return Kept::OddStates;
        }
        let has_every_cell = other.max_age == self.max_age && other.states() <= self.states();
        Kept::Layers(if has_every_cell { other.layers() } else { 1 })
    }

    /// The highest value of a cell's counter, which holds its age or its state less one.
    pub(crate) fn counter_limit(&self) -> u8 {
        self.max_age.map_or(self.dying_states, |age| age.get() - 1)
    }

    /// The bits that a cell takes: one for being alive, and its counter's.
    pub(crate) fn layers(&self) -> usize {
        1 + (u8::BITS - self.counter_limit().leading_zeros()) as usize
    }
}
