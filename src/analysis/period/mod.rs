//! The three searches for a period. Everything that looks for a period uses one of them.
//!
//! | search | asks when | is used to |
//! |---|---|---|
//! | [`shape`] | a small pattern has its own shape again, in any place | identify a pattern, and find the objects of a census |
//! | [`population`] | a series of numbers repeats | see that a soup may have settled or grows linearly, and stop a run whose population is stable |
//! | [`world`] | a world that is costly to look at has the same fingerprint again | stop a run whose cells repeat, and find the period of a gun or a puffer |

pub mod population;
pub mod shape;
pub mod world;

use num_integer::Integer;

/// When something begins to repeat, and with what period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settled {
    pub period: u64,
    /// The generations from the search's start to the first that comes again a period later.
    pub since: u64,
}

/// The least common multiple of two periods, or `u64::MAX` if it is greater than that.
pub fn common_period(a: u64, b: u64) -> u64 {
    a.saturating_mul(b / a.gcd(&b))
}
