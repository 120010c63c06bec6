//! Range rules, which count cells up to 500 away: Larger than Life, and its generalisation to
//! lists of counts and other neighbourhoods, HROT (higher-range outer-totalistic).

mod catagolue;
pub mod parse;
pub mod rule;
mod shape;
pub mod sum;
