//! Catagolue's codes for what grows linearly, such as
//! `yl144_1_16_afb5f3db909e60548f086e22ee3353ac`.
//!
//! Such a code has no cells. It is made from the populations, and has four parts:
//!
//! 1. the *growth period*: the least in which the gain is the same as in the period before;
//! 2. the *debris period*: the period with which that gain itself oscillates;
//! 3. the sum of the gains in a debris period, from each generation of a growth period;
//! 4. the MD5 of the sums of their squares and their cubes, with `#` between.

use std::num::Wrapping;

use md5::{Digest, Md5};

use super::period::population::has_period;

/// The code of something that has these populations in turn. `None` unless the last three quarters
/// of them grow linearly, for at least three growth periods.
pub fn of_populations(populations: &[u64]) -> Option<String> {
    // A grower that is cut out of its soup may take a while to make what it had around it.
    let populations = &populations[populations.len() / 4..];
    let count = populations.len();
    let gain = |from: usize, generations: usize| {
        populations[from + generations] as i64 - populations[from] as i64
    };
    let growth_period = (1..=count / 3)
        .find(|&period| has_period(period, period..count - period, |from| gain(from, period)))?;
    let debris_period = (1..=growth_period).find(|&period| {
        has_period(period, period..period + growth_period, |from| gain(from, growth_period))
    })?;

    // Catagolue's sums have 32 bits.
    let gains = (0..growth_period).map(|from| Wrapping(gain(from, debris_period) as i32));
    let sum: Wrapping<i32> = gains.clone().sum();
    let squares: Wrapping<i32> = gains.clone().map(|gain| gain * gain).sum();
    let cubes: Wrapping<i32> = gains.map(|gain| gain * gain * gain).sum();
    let hash = u128::from_be_bytes(Md5::digest(format!("{squares}#{cubes}")).into());
    (sum.0 > 0).then(|| format!("yl{growth_period}_{debris_period}_{sum}_{hash:032x}"))
}
