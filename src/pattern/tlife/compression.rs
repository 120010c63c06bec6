//! The compression of a `.tlife` file's chunks.

use std::io::{self, Read};

use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};

/// A chunk is deflated only if this many bytes at its start shrink by a quarter.
const TRIAL_BYTES: usize = 1 << 14;

/// A chunk's payload, which is shorter than its bytes exactly when it is deflated. A dead chunk has
/// none.
pub fn pack(bytes: &[u8]) -> io::Result<Option<Vec<u8>>> {
    if bytes.iter().all(|&byte| byte == 0) {
        return Ok(None);
    }
    let is_worth_trying = bytes.len() <= TRIAL_BYTES || deflated(&bytes[..TRIAL_BYTES])?.is_some();
    let packed = if is_worth_trying { deflated(bytes)? } else { None };
    Ok(Some(packed.unwrap_or_else(|| bytes.to_vec())))
}

/// `None` unless deflating saves a quarter of the bytes.
fn deflated(bytes: &[u8]) -> io::Result<Option<Vec<u8>>> {
    let mut packed = Vec::new();
    DeflateEncoder::new(bytes, Compression::fast()).read_to_end(&mut packed)?;
    Ok((4 * packed.len() <= 3 * bytes.len()).then_some(packed))
}

/// Fills `bytes` from a payload, and returns whether it held them.
pub fn unpack(payload: &[u8], bytes: &mut [u8]) -> bool {
    if payload.len() == bytes.len() {
        bytes.copy_from_slice(payload);
        return true;
    }
    DeflateDecoder::new(payload).read_exact(bytes).is_ok()
}
