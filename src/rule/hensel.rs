//! Alan Hensel's letters for the arrangements of live neighbours around a cell, where rotations and
//! reflections count as the same.

use std::sync::LazyLock;

use super::compass::*;
use super::neighbourhood::Neighbourhood;
use super::truth_table::TruthTable;

/// One example of each shape of up to four neighbours. Five, six and seven neighbours take the
/// letter of the shape that their dead neighbours make.
#[rustfmt::skip]
const SHAPES: [(char, usize); 31] = [
    ('c', NW), ('e', N),

    ('a', NW | N), ('c', NW | NE), ('e', N | W), ('i', N | S), ('k', N | SE), ('n', NW | SE),

    ('a', W | NW | N), ('c', NW | NE | SW), ('e', W | N | E), ('i', NW | N | NE),
    ('j', W | N | NE), ('k', N | E | SW), ('n', W | NW | NE), ('q', N | NE | SW),
    ('r', NW | W | E), ('y', NW | SW | E),

    ('a', W | NW | N | NE), ('c', NW | NE | SW | SE), ('e', N | W | E | S), ('i', W | NW | NE | E),
    ('j', SW | W | N | E), ('k', NW | N | E | SW), ('n', NW | N | NE | SW), ('q', N | NE | E | SW),
    ('r', W | NW | N | E), ('t', NW | W | SW | E), ('w', SW | W | N | NE), ('y', NW | NE | E | SW),
    ('z', SW | W | E | NE),
];

const CLOCKWISE: [usize; 8] = [N, NE, E, SE, S, SW, W, NW];

/// The eight rotations and reflections of a set of neighbours.
pub fn symmetries(shape: usize) -> impl Iterator<Item = usize> {
    // Around the ring of eight, seven steps forward are one step back.
    let [forwards, backwards] = [1, 7];
    [forwards, backwards].into_iter().flat_map(move |direction| {
        (0..4).map(move |quarter_turns| {
            let live = (0..8).filter(|&at| shape & CLOCKWISE[at] != 0);
            live.map(|at| CLOCKWISE[(direction * at + 2 * quarter_turns) % 8]).sum()
        })
    })
}

/// The letter of a configuration's neighbours. None and all eight have no letter.
fn letter(configuration: usize) -> Option<char> {
    static LETTERS: LazyLock<[Option<char>; TruthTable::ROWS]> = LazyLock::new(|| {
        let mut letters = [None; TruthTable::ROWS];
        for (letter, example) in SHAPES {
            for shape in symmetries(example) {
                letters[shape] = Some(letter);
                if shape.count_ones() < 4 {
                    letters[Neighbourhood::Moore.mask() ^ shape] = Some(letter);
                }
            }
        }
        letters
    });
    LETTERS[configuration & !CENTRE]
}

/// The letters that may follow a count of neighbours, in alphabetical order.
fn letters(count: usize) -> impl Iterator<Item = char> {
    let fits = move |shape: usize| shape.count_ones() as usize == count.min(8 - count);
    SHAPES.into_iter().filter(move |&(_, shape)| fits(shape)).map(|(letter, _)| letter)
}

/// The letter of a configuration's six neighbours. Only two, three and four have letters: ortho, meta and
/// para, as on a benzene ring.
fn hexagonal_letter(configuration: usize) -> Option<char> {
    let live = [N, E, SE, S, W, NW].map(|neighbour| configuration & neighbour != 0);
    let count = live.iter().filter(|&&live| live).count();
    // Four live neighbours take the letter of the two that are dead.
    let marked = if count == 4 { live.map(|live| !live) } else { live };
    let pairs = |apart: usize| (0..6).filter(|&at| marked[at] && marked[(at + apart) % 6]).count();
    let side_by_side = pairs(1);
    let with_one_between = pairs(2);
    match count {
        2 | 4 if side_by_side == 1 => Some('o'),
        2 | 4 if with_one_between == 1 => Some('m'),
        3 if side_by_side == 2 => Some('o'),
        3 if side_by_side == 1 => Some('m'),
        2..=4 => Some('p'),
        _ => None,
    }
}

impl Neighbourhood {
    /// The letter of the arrangement of a configuration's live neighbours, if it has one.
    pub(super) fn letter(self, configuration: usize) -> Option<char> {
        match self {
            Self::Moore => letter(configuration),
            Self::Hexagonal => hexagonal_letter(configuration),
            Self::VonNeumann => None,
        }
    }

    /// The letters that may follow a count of neighbours, in the order that they are written.
    pub(super) fn letters(self, count: usize) -> String {
        match (self, count) {
            (Self::Moore, _) => letters(count).collect(),
            (Self::Hexagonal, 2..=4) => "omp".into(),
            _ => String::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mixed_set_of_neighbours_has_a_letter() {
        for configuration in 0..TruthTable::ROWS {
            let count = Neighbourhood::Moore.count(configuration);
            assert_eq!(
                letter(configuration).is_some(),
                (1..8).contains(&count),
                "{configuration:09b}"
            );
        }
    }
}
