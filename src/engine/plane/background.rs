//! What fills the plane far from the pattern. It is dead, except under birth on zero.
//!
//! The plane stores the cells that differ from the background, as Golly does: a cell that is like
//! the background is stored as dead, and a dead one as the background. Every other is as it is.

use crate::Count;
use crate::engine::WorldSpec;
use crate::engine::reference::{cell_of, next_value};
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, Cell, Cells, Rect};
use crate::rule::Rule;

/// The state of every background cell, as the reference stepper numbers it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Background(pub u8);

impl Background {
    pub const DEAD: Self = Self(0);

    pub fn at(rule: Rule, generation: &Count) -> Self {
        Self(rule.is_stored_complemented(0).into()).after(rule, generation)
    }

    /// What a pattern file's dead cells stand for, in whichever world it is opened. A file has no ages.
    pub fn in_file(rule: Rule, generation: &Count) -> Self {
        Self::at(rule.without_max_age(), generation)
    }

    /// What an engine's dead cells stand for. On a grid, that is dead cells.
    pub fn stored_in(world: WorldSpec, generation: &Count) -> Self {
        if world.is_unbounded() { Self::at(world.rule, generation) } else { Self::DEAD }
    }

    fn next(self, rule: Rule) -> Self {
        // A table is on the plane only if it leaves empty space as it is.
        if rule.state_rule().is_some() {
            return self;
        }
        let state = self.cell(rule).state();
        Self(next_value(&rule, self.0, rule.lives_among_equals(state)))
    }

    pub fn after(self, rule: Rule, generations: &Count) -> Self {
        let mut sequence = vec![self];
        loop {
            let next = sequence[sequence.len() - 1].next(rule);
            let Some(start) = sequence.iter().position(|&earlier| earlier == next) else {
                sequence.push(next);
                continue;
            };
            let (lead, cycle) = sequence.split_at(start);
            return lead.get(generations.saturating_u64() as usize).copied().unwrap_or_else(|| {
                cycle[Count((&generations.0 - start) % cycle.len()).saturating_u64() as usize]
            });
        }
    }

    pub fn cell(self, rule: Rule) -> Cell {
        cell_of(&rule, self.0)
    }

    /// Turns stored cells into literal ones, or literal ones into stored ones.
    pub fn exchange(self, rule: Rule, cells: &mut Cells) {
        let rect = cells.rect();
        let cell = self.cell(rule);
        let mut words = Vec::new();
        if cell == Cell::DEAD {
            return;
        }
        for at in rect.word_starts() {
            words.clear();
            words.extend((0..cells.layers()).map(|plane| [cells.bits(plane, at)]));
            exchange_words(cell, &mut words);
            for (plane, &[word]) in words.iter().enumerate() {
                cells.blend(plane, at, !0, word);
            }
        }
    }

    /// As [`Background::exchange`], for a rectangle of a tree that is counted from `origin`.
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

/// Exchanges dead cells with those like `cell`, in some words of each plane.
#[inline(always)]
pub fn exchange_words<const N: usize>(cell: Cell, layers: &mut [[u64; N]]) {
    if cell == Cell::DEAD {
        return;
    }
    let bits = |plane: usize| if cell.in_plane(plane) { !0 } else { 0 };
    let (mut alike, mut dead) = ([!0u64; N], [!0u64; N]);
    for (plane, words) in layers.iter().enumerate() {
        for index in 0..N {
            alike[index] &= !(words[index] ^ bits(plane));
            dead[index] &= !words[index];
        }
    }
    for (plane, words) in layers.iter_mut().enumerate() {
        (0..N).for_each(|index| words[index] ^= (alike[index] | dead[index]) & bits(plane));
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
                let is_full = Background::at(rule, &generation.into()).cell(rule).is_alive();
                assert_eq!(is_full, rule.is_stored_complemented(generation));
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
