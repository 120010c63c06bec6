//! Refuses a world that cannot fit, before anything is allocated for it.

use super::Size;
use crate::util::format;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// Checks that a world fits in `room` bytes. `needs` gives the bytes for any size, and `place` is what
/// the message calls the room, such as "memory".
pub fn check(size: Size, needs: impl Fn(Size) -> u64, room: u64, place: &str) -> Result<()> {
    if needs(size) <= room {
        return Ok(());
    }
    let needed = format::bytes(needs(size));
    let limit = format::bytes(room);
    let side = largest_side(|size| needs(size) <= room);
    Err(Error::Limit(format!("a {size} world needs {needed} of {place}, and the limit is {limit}"))
        .with_remedy(Remedy::LargestSquare(side)))
}

/// The side of the largest square world that `fits`.
pub fn largest_side(fits: impl Fn(Size) -> bool) -> u32 {
    // A binary search, which decides one bit at a time from the highest.
    let mut side = 0;
    for bit in (0..=Size::MAX_SIDE.ilog2()).rev() {
        let larger = side | 1 << bit;
        if Size::new(larger, larger).is_ok_and(&fits) {
            side = larger;
        }
    }
    side
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_names_the_largest_square() {
        let size = Size::new(2000, 1000).unwrap();
        let refusal = check(size, Size::area, 1_000_000, "memory").unwrap_err();
        assert!(matches!(refusal, Error::WithRemedy(_, Remedy::LargestSquare(1000))), "{refusal}");
        assert!(check(size, Size::area, 2_000_000, "memory").is_ok());
    }
}
