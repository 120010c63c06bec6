//! The rules that one notation can write, and those among them that are near a given rule.

use std::collections::{BTreeSet, HashSet};

use super::compass::CENTRE;
use super::truth_table::TruthTable;
use super::value::{Notation, Rule};
use crate::Result;
use crate::grid::Point;
use crate::util::error::refuse;
use crate::util::format;

/// What the rules of a family can tell configurations apart by. Each family contains those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    /// The number of neighbours, as in B3/S23.
    Counts,
    /// Their arrangement, as in B3/S2-i34q.
    Letters,
    /// Each neighbour, as in a MAP rule.
    Configurations,
}

/// A class of configurations that every rule of a family treats alike, such as B3 or S2i.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct FamilyCondition {
    is_alive: bool,
    /// The number of live neighbours, or in [`Family::Configurations`] their bits.
    neighbours: usize,
    letter: Option<char>,
}

impl Rule {
    fn condition(&self, family: Family, configuration: usize) -> FamilyCondition {
        let neighbours = match family {
            Family::Counts | Family::Letters => self.neighbours(configuration),
            Family::Configurations => configuration & self.neighbourhood.mask(),
        };
        let has_letter = family == Family::Letters && self.has_letters();
        let letter = if has_letter { self.neighbourhood.letter(configuration) } else { None };
        FamilyCondition { is_alive: configuration & CENTRE != 0, neighbours, letter }
    }

    /// A rule with the same states and neighbourhood, and this truth table.
    fn with_table(self, lives: impl Fn(usize) -> bool) -> Self {
        let notation = self.notation.filter(|&notation| notation == Notation::HexagonalLetters);
        Self { table: TruthTable::from_fn(lives), notation, ..self }
    }

    /// How many rotations and reflections its grid has. Each is a *way*, and they count from 0.
    pub(crate) fn grid_symmetries(&self) -> u8 {
        if self.is_hexagonal() { 12 } else { 8 }
    }

    /// Where one of the grid's rotations and reflections takes a cell.
    pub(crate) fn turned(&self, at: Point, way: u8) -> Point {
        if self.is_hexagonal() { at.turned_on_hexagons(way) } else { at.turned(way) }
    }

    /// The rotation or reflection that undoes this one.
    pub(crate) fn inverse_way(&self, way: u8) -> u8 {
        // Every way takes this cell to a different place.
        let on_no_axis = Point { x: 1, y: 3 };
        let turned = self.turned(on_no_axis, way);
        let mut ways = 0..self.grid_symmetries();
        ways.find(|&back| self.turned(turned, back) == on_no_axis).expect("the ways are a group")
    }

    /// Whether a pattern behaves the same under every rotation and reflection of the grid. The rule
    /// must not be a state rule.
    pub(crate) fn has_grid_symmetries(&self) -> bool {
        if let Some(rule) = self.range_rule() {
            (0..self.grid_symmetries()).all(|way| rule.is_unchanged_by(|at| self.turned(at, way)))
        } else if self.is_hexagonal() {
            let with_letters = Self { notation: Some(Notation::HexagonalLetters), ..*self };
            with_letters.family() != Family::Configurations
        } else {
            self.is_isotropic()
        }
    }

    /// The smallest family that has the rule, which must have a truth table.
    pub(crate) fn family(&self) -> Family {
        let smaller = [Family::Counts, Family::Letters];
        smaller.into_iter().find(|&family| self.is_in(family)).unwrap_or(Family::Configurations)
    }

    /// Whether no condition of the family has both a configuration that lives and one that dies.
    fn is_in(&self, family: Family) -> bool {
        let conditions_where = |lives: bool| -> HashSet<FamilyCondition> {
            let rows = (0..TruthTable::ROWS).filter(|&row| self.lives(row) == lives);
            rows.map(|row| self.condition(family, row)).collect()
        };
        conditions_where(true).is_disjoint(&conditions_where(false))
    }

    /// The least and the greatest rule of a family that do as this rule does on some configurations.
    pub(crate) fn bounds(self, family: Family, configurations: &BTreeSet<usize>) -> [Self; 2] {
        let fixed: HashSet<_> =
            configurations.iter().map(|&row| self.condition(family, row)).collect();
        let is_fixed = |row| fixed.contains(&self.condition(family, row));
        let least = self.with_table(|row| is_fixed(row) && self.lives(row));
        let greatest = self.with_table(|row| !is_fixed(row) || self.lives(row));
        [least, greatest]
    }

    /// The rules that have all of this rule's conditions, and none that `greatest` lacks. The
    /// conditions are those of the smallest family that has both. More than `most` rules are refused.
    pub(crate) fn rules_up_to(self, greatest: Self, most: usize) -> Result<Vec<Self>> {
        if let Some(end) = [self, greatest].iter().find(|end| !end.has_truth_table()) {
            refuse!("{end} is no list of births and survivals of the nearest neighbours");
        }
        if (self.neighbourhood, self.states()) != (greatest.neighbourhood, greatest.states()) {
            refuse!("{self} and {greatest} differ in their neighbourhoods or their states");
        }
        let rows = 0..TruthTable::ROWS;
        if rows.clone().any(|row| self.lives(row) && !greatest.lives(row)) {
            refuse!("{self} has a birth or a survival that {greatest} lacks");
        }
        // On hexagons, only a rule that was written with letters can tell them apart.
        let model = if self.has_letters() { self } else { greatest };
        let family = self.family().max(greatest.family());
        let conditions = Vec::from_iter(rows.clone().map(|row| model.condition(family, row)));
        let differing = rows.filter(|&row| self.lives(row) != greatest.lives(row));
        let optional = BTreeSet::from_iter(differing.map(|row| conditions[row]));
        if optional.len() > most.ilog2() as usize {
            refuse!(
                "there are 2^{} rules from {self} to {greatest}, and the limit is {}",
                optional.len(),
                format::grouped(most as u64)
            );
        }
        // Each optional condition doubles the list.
        let mut rules = vec![model.with_table(|row| self.lives(row))];
        for condition in optional {
            let with_it = |rule: &Self| {
                rule.with_table(|row| rule.lives(row) || conditions[row] == condition)
            };
            rules.extend(Vec::from_iter(rules.iter().map(with_it)));
        }
        Ok(rules)
    }

    /// The rules that differ from this rule in one condition of a family, other than birth on zero.
    pub(crate) fn neighbouring_rules(self, family: Family) -> Vec<Self> {
        let mut conditions: BTreeSet<_> =
            (0..TruthTable::ROWS).map(|row| self.condition(family, row)).collect();
        conditions.remove(&self.condition(family, 0));
        let with_flipped = |flipped| {
            self.with_table(|row| self.lives(row) != (self.condition(family, row) == flipped))
        };
        conditions.into_iter().map(with_flipped).collect()
    }

    /// A random rule of counts, with this rule's states and neighbourhood. Half of the counts give
    /// survival, and a quarter birth. No cell is born of fewer than two neighbours, and either two
    /// or three always give birth.
    pub(crate) fn random_rule(self, random: &mut fastrand::Rng) -> Self {
        // Each mask has a bit for each count.
        let mut birth = random.u16(..) & random.u16(..) & !0b11;
        let survival = random.u16(..);
        birth |= 1 << random.usize(2..=3);
        self.with_table(|configuration| {
            let counts = if configuration & CENTRE == 0 { birth } else { survival };
            counts >> self.neighbours(configuration) & 1 == 1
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
            [
                Family::Counts,
                Family::Counts,
                Family::Letters,
                Family::Letters,
                Family::Configurations
            ]
        );
    }

    #[test]
    fn the_rules_between_two_have_any_of_the_conditions_in_which_those_differ() {
        let between = |least: &str, greatest: &str| {
            let rules = least.parse::<Rule>().unwrap().rules_up_to(greatest.parse().unwrap(), 4);
            Vec::from_iter(rules.unwrap().iter().map(Rule::to_string))
        };
        assert_eq!(between("B3/S23", "B36/S238"), ["B3/S23", "B36/S23", "B3/S238", "B36/S238"]);
        assert_eq!(between("B3/S2-in3", "Life"), ["B3/S2-in3", "B3/S2-n3", "B3/S2-i3", "B3/S23"]);
        assert_eq!(between("34/2/4", "345/2/4"), ["34/2/4", "345/2/4"]);
        assert_eq!(between("B2/S3H", "B2/S34H"), ["B2/S3H", "B2/S34H"]);
        assert_eq!(between("Life", "Life"), ["B3/S23"]);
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
