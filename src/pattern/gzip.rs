//! Gzip, with a limit on how far a file may expand.

use std::cell::Cell;
use std::io::{self, Read, Write};
use std::rc::Rc;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::util::format;
use crate::{Error, Result};

pub const MAGIC: [u8; 2] = [0x1f, 0x8b];
/// Past a reader's allowance, the text may be this many times the packed bytes behind it.
const MAX_RATIO: u64 = 100;

/// Counts the packed bytes that a decoder has taken.
#[derive(Clone, Default)]
pub struct Meter(Rc<Cell<u64>>);

impl Meter {
    pub fn unpack<'a>(&self, packed: impl Read + 'a) -> impl Read + 'a {
        flate2::read::MultiGzDecoder::new(Metered(packed, self.clone()))
    }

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

struct Metered<R>(R, Meter);

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.0.set(self.1.0.get() + count as u64);
        Ok(count)
    }
}

/// Writes gzip that stays within the limit, so that what we save always opens again. It goes in
/// members of a megabyte, and when it has shrunk too well, the next is stored as it is.
pub struct Packer<'a> {
    out: &'a mut dyn Write,
    pending: Vec<u8>,
    unpacked: u64,
    packed: u64,
}

impl<'a> Packer<'a> {
    const MEMBER: usize = 1 << 20;

    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, pending: Vec::new(), unpacked: 0, packed: 0 }
    }
}

impl Write for Packer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pending.len() == Self::MEMBER {
            self.flush()?;
        }
        let taken = bytes.len().min(Self::MEMBER - self.pending.len());
        self.pending.extend(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unpacked += self.pending.len() as u64;
        let too_well = self.unpacked > (4 * Self::MEMBER as u64).max(MAX_RATIO / 2 * self.packed);
        let mut member = GzEncoder::new(Vec::new(), Compression::new(if too_well { 0 } else { 3 }));
        member.write_all(&self.pending)?;
        self.pending.clear();
        let member = member.finish()?;
        self.packed += member.len() as u64;
        self.out.write_all(&member)
    }
}
