//! What pasted cells do to those under them.

use serde::{Deserialize, Serialize};

use super::Cells;

/// What pasted cells do to those under them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PasteMode {
    /// Dead pasted cells leave the world as it is.
    #[default]
    Or,
    /// Dead cells are pasted too.
    Copy,
    /// Where a pasted cell has the same state as the one under it, the cell dies.
    Xor,
}

/// What a paste does to each of 64 cells.
#[derive(Clone, Copy)]
pub(super) struct PasteMasks {
    /// The cells that have a pasted cell on them which is not dead.
    covered: u64,
    /// Those of them that die.
    cancelled: u64,
}

impl PasteMasks {
    /// One layer of the cells after the paste.
    #[inline]
    pub fn apply(self, under: u64, over: u64) -> u64 {
        (under & !self.covered) | (over & !self.cancelled)
    }
}

impl PasteMode {
    /// The masks for 64 cells of so many layers, given each layer of the cells `under` and `over`. They
    /// spare whatever is under a dead cell, so a paste by copy erases its rectangle first.
    #[inline]
    pub(super) fn masks(
        self,
        layers: usize,
        under: impl Fn(usize) -> u64,
        over: impl Fn(usize) -> u64,
    ) -> PasteMasks {
        let covered = (0..layers).fold(0, |any, layer| any | over(layer));
        if self != Self::Xor {
            return PasteMasks { covered, cancelled: 0 };
        }
        // Two live cells are of one state whatever their ages are.
        let both_alive = under(0) & over(0);
        let differing = (0..layers).fold(0, |any, layer| any | (under(layer) ^ over(layer)));
        PasteMasks { covered, cancelled: covered & (both_alive | !differing) }
    }

    /// Lays cells over others that have the same rectangle and the same layers.
    pub fn lay(self, over: &Cells, under: &mut Cells) {
        if self == Self::Copy {
            return under.paste(over);
        }
        for at in over.rect().word_starts() {
            let masks = self.masks(
                over.layers(),
                |layer| under.bits(layer, at),
                |layer| over.bits(layer, at),
            );
            for layer in 0..over.layers() {
                let bits = masks.apply(under.bits(layer, at), over.bits(layer, at));
                under.blend(layer, at, !0, bits);
            }
        }
    }
}
