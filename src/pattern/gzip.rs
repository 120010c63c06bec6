//! Gzip, with a limit on how far a file may expand.

use std::cell::Cell;
use std::io::{self, Read, Write};
use std::rc::Rc;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::util::format;
use crate::{Error, Result};

pub const MAGIC: [u8; 2] = [0x1f, 0x8b];
/// Past a reader's allowance, the text may be this many times the compressed bytes read so far.
const MAX_RATIO: u64 = 100;

/// The text in each gzip member that is written. A file is a list of members, each packed by itself.
const MEMBER_BYTES: usize = 1 << 20;
/// So much text is compressed whatever its ratio. It is less than any reader's allowance.
const ALWAYS_COMPRESSED: u64 = 4 << 20;
const COMPRESSION: Compression = Compression::new(3);

/// Counts the compressed bytes that a decoder has read.
#[derive(Clone, Default)]
pub struct ByteCounter(Rc<Cell<u64>>);

impl ByteCounter {
    /// Decompresses a stream, and counts its bytes as they are read.
    pub fn unpack<'a>(&self, packed: impl Read + 'a) -> impl Read + 'a {
        flate2::read::MultiGzDecoder::new(CountingReader { packed, counter: self.clone() })
    }

    /// Refuses so many bytes of text, if they are past both the allowance and the limit on the ratio.
    pub fn check(&self, unpacked: u64, allowance: u64) -> Result<()> {
        if unpacked <= allowance.max(MAX_RATIO * self.0.get()) {
            return Ok(());
        }
        Err(Error::Limit(format!(
            "it expands past the limit of {} and {MAX_RATIO} times its packed size; \
             if you trust it, unpack it with gunzip first",
            format::bytes(allowance)
        )))
    }
}

struct CountingReader<R> {
    packed: R,
    counter: ByteCounter,
}

impl<R: Read> Read for CountingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.packed.read(buffer)?;
        self.counter.0.set(self.counter.0.get() + count as u64);
        Ok(count)
    }
}

/// Writes gzip that stays within the limit, so that what we save always opens again. It writes gzip
/// members of a megabyte, and stores them uncompressed while the ratio is above half the limit.
pub struct GzipWriter<'a> {
    out: &'a mut dyn Write,
    /// The text of the next member. It is written only by the next `write` or by `flush`.
    pending: Vec<u8>,
    /// The bytes of text in the members so far.
    unpacked: u64,
    /// The bytes of those members.
    packed: u64,
}

impl<'a> GzipWriter<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, pending: Vec::new(), unpacked: 0, packed: 0 }
    }
}

impl Write for GzipWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pending.len() == MEMBER_BYTES {
            self.flush()?;
        }
        let taken = bytes.len().min(MEMBER_BYTES - self.pending.len());
        self.pending.extend(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unpacked += self.pending.len() as u64;
        let is_ratio_too_high = self.unpacked > ALWAYS_COMPRESSED.max(MAX_RATIO / 2 * self.packed);
        let compression = if is_ratio_too_high { Compression::none() } else { COMPRESSION };
        let mut member = GzEncoder::new(Vec::new(), compression);
        member.write_all(&self.pending)?;
        self.pending.clear();
        let member = member.finish()?;
        self.packed += member.len() as u64;
        self.out.write_all(&member)
    }
}
