//! Python's integers, which have any size.
//!
//! PyO3 converts them to the `BigInt` of num-bigint 0.4, and the library has that of a later
//! version. So a large one crosses from one to the other as bytes.

use pyo3::prelude::*;
use teralife::internal::bindings;

#[derive(FromPyObject, IntoPyObject)]
pub enum Integer {
    /// Nearly all are this small, and PyO3 converts them with no call into the interpreter.
    Small(i64),
    Large(num_bigint::BigInt),
}

impl From<Integer> for bindings::BigInt {
    fn from(integer: Integer) -> Self {
        match integer {
            Integer::Small(small) => small.into(),
            Integer::Large(large) => Self::from_signed_bytes_le(&large.to_signed_bytes_le()),
        }
    }
}

impl From<bindings::BigInt> for Integer {
    fn from(number: bindings::BigInt) -> Self {
        match i64::try_from(&number) {
            Ok(small) => Self::Small(small),
            Err(_) => {
                Self::Large(num_bigint::BigInt::from_signed_bytes_le(&number.to_signed_bytes_le()))
            }
        }
    }
}
