//! The background: the state of every cell that is far from the pattern.
//!
//! It is dead, except under a rule with birth on zero. There, empty space comes alive all at once,
//! and may then stay alive, blink, or go round all the rule's states. This file alone works out which
//! state it has in which generation, for the engines, the files and the analysis.
//!
//! An unbounded world cannot store infinitely many live cells. So, as in Golly, it stores the cells
//! that differ from the background: a cell in the background's state is stored as dead, a dead cell
//! is stored as the background's state, and every other cell is stored as it is. Cells to which that
//! exchange has been applied are called *stored*, and the others *literal*. A grid holds literal cells.

use crate::Count;
use crate::engine::WorldSpec;
use crate::engine::reference::{cell_of, next_value};
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, Cell, Cells, Rect};
use crate::rule::Rule;

/// The value of every background cell, as the reference stepper numbers it: its state, or its age
/// under a maximum age.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Background(pub u8);

/// Which background a world has.
impl Background {
    pub const DEAD: Self = Self(0);
    const ALIVE: Self = Self(1);

    /// The background of a rule with two states: all alive if `is_full`, and otherwise dead.
    pub fn of_two_states(is_full: bool) -> Self {
        if is_full { Self::ALIVE } else { Self::DEAD }
    }

    /// The background of the plane at a generation.
    pub fn at(rule: Rule, generation: &Count) -> Self {
        Self::of_two_states(Self::is_full(rule, 0)).after(rule, generation)
    }

    /// What a pattern file's dead cells stand for, in whichever world it is opened. A file has no ages.
    pub fn in_file(rule: Rule, generation: &Count) -> Self {
        Self::at(rule.without_max_age(), generation)
    }

    /// What an engine's dead cells stand for. On a grid, that is dead cells.
    pub fn stored_in(world: WorldSpec, generation: &Count) -> Self {
        if world.is_unbounded() { Self::at(world.rule, generation) } else { Self::DEAD }
    }

    /// Whether a rule has two states, and [`Background::in_file`] is alive at a generation. The stored
    /// cells are then the complement of the live ones. Only the generation's parity matters.
    ///
    /// Golly's convention is followed: a background that would stay alive is alive from generation 0,
    /// and one that blinks starts dead.
    pub fn is_full(rule: Rule, generation: u64) -> bool {
        let has_two_plain_states = rule.states() == 2 && !rule.is_state_rule();
        if !has_two_plain_states || !rule.births_on_zero() {
            return false;
        }
        let stays_alive = rule.lives_among_equals(1);
        stays_alive || generation % 2 == 1
    }

    /// Whether a world is a grid whose pattern is its dead cells, on a background of live ones. That
    /// is never so for an unbounded world, since its engine does not store the background.
    pub fn inverts_grid(world: WorldSpec, generation: &Count) -> bool {
        !world.is_unbounded() && Self::is_full(world.rule, generation.wrapping_u64())
    }

    /// What this background becomes in some generations.
    pub fn after(self, rule: Rule, generations: &Count) -> Self {
        // A rule table is allowed on the plane only if it leaves empty space as it is.
        if !rule.births_on_zero() || rule.is_state_rule() {
            return self;
        }
        // There are at most 256 values, so the sequence soon comes back to one of them.
        let mut sequence = vec![self];
        let cycle_start = loop {
            let next = sequence[sequence.len() - 1].next(rule);
            match sequence.iter().position(|&earlier| earlier == next) {
                Some(index) => break index,
                None => sequence.push(next),
            }
        };
        let (lead_in, cycle) = sequence.split_at(cycle_start);
        if generations.saturating_u64() < lead_in.len() as u64 {
            return lead_in[generations.saturating_u64() as usize];
        }
        let phase = Count((&generations.0 - lead_in.len()) % cycle.len());
        cycle[phase.saturating_u64() as usize]
    }

    /// The background one generation later, under a rule that is not a table.
    fn next(self, rule: Rule) -> Self {
        let lives = rule.lives_among_equals(self.cell(rule).state());
        Self(next_value(&rule, self.0, lives))
    }

    pub fn cell(self, rule: Rule) -> Cell {
        cell_of(&rule, self.0)
    }
}

/// Between stored and literal cells. The exchange is its own inverse.
impl Background {
    /// Turns stored cells into literal ones, or literal ones into stored ones.
    pub fn exchange(self, rule: Rule, cells: &mut Cells) {
        let background = self.cell(rule);
        if background == Cell::DEAD {
            return;
        }
        let mut words = Vec::new();
        for at in cells.rect().word_starts() {
            words.clear();
            words.extend((0..cells.layers()).map(|layer| [cells.bits(layer, at)]));
            exchange_words(background, &mut words);
            for (layer, &[word]) in words.iter().enumerate() {
                cells.blend(layer, at, !0, word);
            }
        }
    }

    /// Exchanges stored and literal cells in a rectangle of a tree, which is counted from `origin`.
    pub fn exchange_in_tree(self, rule: Rule, tree: &mut Quadtree, origin: &BigPoint, rect: Rect) {
        if self == Self::DEAD {
            return;
        }
        for band in rect.bands() {
            let mut cells = tree.read(origin, band);
            self.exchange(rule, &mut cells);
            tree.write(origin, &cells);
        }
    }
}

/// Exchanges dead cells with those that equal `background`, given `N` words of each layer.
#[inline(always)]
pub fn exchange_words<const N: usize>(background: Cell, layers: &mut [[u64; N]]) {
    if background == Cell::DEAD {
        return;
    }
    let background_word = |layer: usize| if background.in_layer(layer) { !0 } else { 0 };
    let mut alike = [!0u64; N];
    let mut dead = [!0u64; N];
    for (layer, words) in layers.iter().enumerate() {
        for index in 0..N {
            alike[index] &= !(words[index] ^ background_word(layer));
            dead[index] &= !words[index];
        }
    }
    // Flipping the background's bits makes a dead cell into the background, and the reverse.
    for (layer, words) in layers.iter_mut().enumerate() {
        for index in 0..N {
            words[index] ^= (alike[index] | dead[index]) & background_word(layer);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_two_state_background_is_full_when_gollys_files_are_complemented() {
        for rule in
            ["B3/S23", "B017/S1", "B0123478/S34678"].map(|rule| rule.parse::<Rule>().unwrap())
        {
            for generation in (0..4).chain([u64::MAX]) {
                let is_alive = Background::at(rule, &generation.into()).cell(rule).is_alive();
                assert_eq!(is_alive, Background::is_full(rule, generation));
            }
        }
    }

    #[test]
    fn under_generations_it_goes_through_every_state() {
        let rule = "/0/5".parse().unwrap();
        // 2^70 leaves 4 when divided by 5.
        assert_eq!(Background::at(rule, &Count::power_of_two(70)).cell(rule).state(), 4);
    }
}
