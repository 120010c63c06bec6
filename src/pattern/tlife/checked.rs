//! The checksums and the compression of a `.tlife` file's parts.

use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};

use crate::util::error::refuse;
use crate::{Error, Result};

/// A block is deflated only if this many bytes at its start shrink by a quarter.
const TRIAL_BYTES: usize = 1 << 14;

/// A block's payload, which is shorter than its bytes exactly when it is deflated. A dead block has
/// none.
pub fn pack(bytes: &[u8]) -> io::Result<Option<Vec<u8>>> {
    let deflated = |bytes: &[u8]| {
        let mut packed = Vec::new();
        DeflateEncoder::new(bytes, Compression::fast()).read_to_end(&mut packed)?;
        io::Result::Ok(Some(packed).filter(|packed| 4 * packed.len() <= 3 * bytes.len()))
    };
    if bytes.iter().all(|&byte| byte == 0) {
        return Ok(None);
    }
    let is_worth_trying = bytes.len() <= TRIAL_BYTES || deflated(&bytes[..TRIAL_BYTES])?.is_some();
    let packed = if is_worth_trying { deflated(bytes)? } else { None };
    Ok(Some(packed.unwrap_or_else(|| bytes.to_vec())))
}

/// Fills `bytes` from a payload, and returns whether it held them.
pub fn unpack(payload: &[u8], bytes: &mut [u8]) -> bool {
    if payload.len() == bytes.len() {
        bytes.copy_from_slice(payload);
        return true;
    }
    DeflateDecoder::new(payload).read_exact(bytes).is_ok()
}

pub fn damaged(how: &str) -> Error {
    Error::Input(format!("the saved world is damaged: {how}; use another copy of it"))
}

/// A stream with a running checksum of all its bytes except the checksums themselves.
pub struct Checked<S> {
    pub stream: S,
    sum: crc32fast::Hasher,
}

impl<S> Checked<S> {
    pub fn new(stream: S) -> Self {
        Self { stream, sum: crc32fast::Hasher::new() }
    }

    fn checksum(&self) -> [u8; 4] {
        self.sum.clone().finalize().to_le_bytes()
    }
}

impl<W: Write> Checked<W> {
    /// Writes the parts, and then the checksum so far.
    pub fn put(&mut self, parts: &[&[u8]]) -> io::Result<()> {
        for part in parts {
            self.sum.update(part);
            self.stream.write_all(part)?;
        }
        self.stream.write_all(&self.checksum())
    }
}

impl<R: Read> Checked<R> {
    /// Reads `count` bytes. The buffer grows as they arrive, since `count` may be damaged.
    pub fn bytes(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(count.min(1 << 23));
        if self.stream.by_ref().take(count as u64).read_to_end(&mut bytes)? < count {
            refuse!("the saved world is cut short, or damaged; use another copy of it");
        }
        self.sum.update(&bytes);
        Ok(bytes)
    }

    pub fn numbers<const N: usize>(&mut self) -> Result<[u32; N]> {
        let bytes = self.bytes(4 * N)?;
        Ok(std::array::from_fn(|index| u32::from_le_bytes(bytes.as_chunks().0[index])))
    }

    pub fn check(&mut self) -> Result<()> {
        let (expected, sum) = (self.checksum(), self.sum.clone());
        if self.bytes(4)? != expected {
            return Err(damaged("a checksum is wrong"));
        }
        self.sum = sum;
        Ok(())
    }
}
