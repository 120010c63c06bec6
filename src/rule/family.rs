//! The rules that one notation can write, and those among them that are near a given rule.

use std::collections::{BTreeSet, HashSet};

use crate::grid::Point;

use super::compass::CENTRE;
use super::{Neighbourhood, Notation, Rule, TruthTable};

/// What a rule can tell blocks apart by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    /// The number of neighbours, as in B3/S23.
    Counts,
    /// Their arrangement, as in B3/S2-i34q.
    Letters,
    /// Each neighbour, as in a MAP rule.
    Blocks,
}

/// Blocks that a family treats alike: their centre, their count or their cells, and their letter.
type Condition = (bool, usize, Option<char>);

impl Rule {
    fn condition(&self, family: Family, block: usize) -> Condition {
        let (is_alive, count) = (block & CENTRE != 0, self.neighbours(block));
        match family {
            Family::Counts => (is_alive, count, None),
            Family::Letters if !self.has_letters() => (is_alive, count, None),
            Family::Letters => (is_alive, count, self.neighbourhood.letter(block)),
            Family::Blocks => (is_alive, block & self.neighbourhood.mask(), None),
        }
    }

    /// Whether it may be written with letters.
    pub(crate) fn has_letters(&self) -> bool {
        self.neighbourhood == Neighbourhood::Moore
            || self.notation == Some(Notation::HexagonalLetters)
    }

    fn with_table(self, lives: impl Fn(usize) -> bool) -> Self {
        let notation = self.notation.filter(|&notation| notation == Notation::HexagonalLetters);
        Self { table: TruthTable::from_fn(lives), notation, ..self }
    }

    /// How many rotations and reflections its grid has.
    pub(crate) fn grid_symmetries(&self) -> u8 {
        if self.is_hexagonal() { 12 } else { 8 }
    }

    /// A cell's image under one of those.
    pub(crate) fn turned(&self, at: Point, way: u8) -> Point {
        if self.is_hexagonal() { at.turned_on_hexagons(way) } else { at.turned(way) }
    }

    /// The way that undoes another.
    pub(crate) fn inverse_way(&self, way: u8) -> u8 {
        let on_no_axis = Point { x: 1, y: 3 };
        let turned = self.turned(on_no_axis, way);
        let mut ways = 0..self.grid_symmetries();
        ways.find(|&back| self.turned(turned, back) == on_no_axis).expect("the ways are a group")
    }

    /// Whether a pattern behaves the same under all of them. It must be no [`Rule::state_rule`].
    pub(crate) fn has_grid_symmetries(&self) -> bool {
        if let Some(rule) = self.range_rule() {
            (0..self.grid_symmetries()).all(|way| rule.is_unchanged_by(|at| self.turned(at, way)))
        } else if self.is_hexagonal() {
            Self { notation: Some(Notation::HexagonalLetters), ..*self }.family() != Family::Blocks
        } else {
            self.is_isotropic()
        }
    }

    /// The smallest family that has it. It must have a block table.
    pub(crate) fn family(&self) -> Family {
        let has = |&family: &Family| {
            let living = (0..TruthTable::ROWS).filter(|&block| self.lives(block));
            let living = HashSet::<_>::from_iter(living.map(|block| self.condition(family, block)));
            (0..TruthTable::ROWS)
                .all(|block| self.lives(block) == living.contains(&self.condition(family, block)))
        };
        [Family::Counts, Family::Letters].into_iter().find(has).unwrap_or(Family::Blocks)
    }

    /// The least and the greatest rules of a family that do as this one does on some blocks.
    pub(crate) fn bounds(self, family: Family, blocks: &BTreeSet<usize>) -> [Self; 2] {
        let fixed =
            HashSet::<_>::from_iter(blocks.iter().map(|&block| self.condition(family, block)));
        [false, true].map(|otherwise| {
            self.with_table(|block| match fixed.contains(&self.condition(family, block)) {
                true => self.lives(block),
                false => otherwise,
            })
        })
    }

    /// The rules that differ from it in one condition of a family, other than birth on zero.
    pub(crate) fn neighbouring_rules(self, family: Family) -> Vec<Self> {
        let conditions =
            BTreeSet::from_iter((0..TruthTable::ROWS).map(|block| self.condition(family, block)));
        let changed =
            conditions.into_iter().filter(|&changed| changed != self.condition(family, 0));
        let with = |changed| {
            self.with_table(|block| self.lives(block) != (self.condition(family, block) == changed))
        };
        changed.map(with).collect()
    }

    /// A rule of counts with its states and its neighbourhood. No cell is born of fewer than two.
    pub(crate) fn random_rule(self, random: &mut fastrand::Rng) -> Self {
        let [birth, survival] = [random.u16(..) & random.u16(..) & !0b11, random.u16(..)];
        let birth = birth | 1 << random.usize(2..=3);
        self.with_table(|block| {
            (if block & CENTRE == 0 { birth } else { survival }) >> self.neighbours(block) & 1 == 1
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_in_the_family_of_its_spelling() {
        let families = ["B36/S23", "B2/S34H", "B3/S2-i34q", "B2o/S2m34H", "W30"]
            .map(|rule| rule.parse::<Rule>().unwrap().family());
        assert_eq!(
            families,
            [Family::Counts, Family::Counts, Family::Letters, Family::Letters, Family::Blocks]
        );
    }

    #[test]
    fn life_has_17_neighbours_by_counts_and_101_by_letters() {
        let [counts, letters] = [Family::Counts, Family::Letters].map(|family| {
            Vec::from_iter(Rule::default().neighbouring_rules(family).iter().map(Rule::to_string))
        });
        assert_eq!([counts.len(), letters.len()], [17, 101]);
        assert!(counts.contains(&"B36/S23".into()) && letters.contains(&"B3/S2-i3".into()));
    }
}
