//! The checksums of a `.tlife` file's parts.

use std::io::{self, Read, Write};

use crate::util::error::refuse;
use crate::{Error, Result};

/// The most bytes that are set aside before they have arrived, since a length may be damaged.
const TRUSTED_BYTES: usize = 1 << 23;

/// The error for a file that is damaged in this way.
pub fn damaged(how: &str) -> Error {
    Error::Input(format!("the saved world is damaged: {how}; use another copy of it"))
}

/// A stream with a running checksum of all its bytes except the checksums themselves.
pub struct Checksummed<S> {
    pub stream: S,
    /// How many bytes have been read.
    pub position: u64,
    sum: crc32fast::Hasher,
}

impl<S> Checksummed<S> {
    pub fn new(stream: S) -> Self {
        Self { stream, position: 0, sum: crc32fast::Hasher::new() }
    }

    fn checksum(&self) -> [u8; 4] {
        self.sum.clone().finalize().to_le_bytes()
    }
}

impl<W: Write> Checksummed<W> {
    /// Writes the parts, and then the checksum so far.
    pub fn write_with_checksum(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        for part in parts {
            self.sum.update(part);
            self.stream.write_all(part)?;
        }
        self.stream.write_all(&self.checksum())
    }
}

impl<R: Read> Checksummed<R> {
    /// Reads exactly `count` bytes.
    pub fn bytes(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(count.min(TRUSTED_BYTES));
        if self.stream.by_ref().take(count as u64).read_to_end(&mut bytes)? < count {
            refuse!("the saved world is cut short, or damaged; use another copy of it");
        }
        self.position += count as u64;
        self.sum.update(&bytes);
        Ok(bytes)
    }

    /// Reads `N` little-endian numbers.
    pub fn numbers<const N: usize>(&mut self) -> Result<[u32; N]> {
        let bytes = self.bytes(4 * N)?;
        Ok(std::array::from_fn(|index| u32::from_le_bytes(bytes.as_chunks().0[index])))
    }

    /// Reads a checksum, and fails unless it is that of all the bytes so far.
    pub fn verify_checksum(&mut self) -> Result<()> {
        let expected = self.checksum();
        let sum_without_it = self.sum.clone();
        if self.bytes(4)? != expected {
            return Err(damaged("a checksum is wrong"));
        }
        self.sum = sum_without_it;
        Ok(())
    }
}
