//! Which of the eight cells around a cell are its neighbours.

use super::compass::{self, index};
use super::truth_table::TruthTable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Neighbourhood {
    /// All eight.
    Moore,
    /// All but the north-east and the south-west. The grid is one of hexagons, sheared to fit squares.
    Hexagonal,
    /// The four that share a side with the cell.
    VonNeumann,
}

impl Neighbourhood {
    /// The configuration in which only the neighbours are alive.
    pub fn mask(self) -> usize {
        use compass::*;
        match self {
            Self::Moore => NW | N | NE | W | E | SW | S | SE,
            Self::Hexagonal => NW | N | W | E | S | SE,
            Self::VonNeumann => N | W | E | S,
        }
    }

    /// The indices of the centre and then of the neighbours.
    pub fn inputs(self) -> &'static [usize] {
        use index::*;
        match self {
            Self::Moore => &[CENTRE, NW, N, NE, W, E, SW, S, SE],
            Self::Hexagonal => &[CENTRE, NW, N, W, E, S, SE],
            Self::VonNeumann => &[CENTRE, N, W, E, S],
        }
    }

    /// The number of live neighbours in a configuration.
    pub fn count(self, configuration: usize) -> usize {
        (configuration & self.mask()).count_ones() as usize
    }

    /// The number of neighbours that a cell has.
    pub fn size(self) -> usize {
        self.mask().count_ones() as usize
    }

    /// In rising order, the configurations in which only the centre and the neighbours may be alive.
    pub fn configurations(self) -> impl Iterator<Item = usize> {
        let ignored = !(self.mask() | compass::CENTRE);
        (0..TruthTable::ROWS).filter(move |configuration| configuration & ignored == 0)
    }
}
