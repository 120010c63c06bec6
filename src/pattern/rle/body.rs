//! Reads the cells of an RLE file.
//!
//! The decoder has a slow path, which takes any one byte, and two fast paths for short runs, which
//! gather cells in a word and have no branch for each byte. A long body is also cut into batches at
//! the ends of rows, and those are decoded in parallel.

use super::comment::take_comment;
use super::recorded_cells::RecordedCells;
use crate::Result;
use crate::grid::{MAX_COORDINATE, Point};
use crate::pattern::text::{TextReader, is_indentation};
use crate::pattern::{Canvas, Ending, Header};
use crate::util::error::refuse;
use crate::util::threads::prelude::*;

const EXPECTED: &str = "RLE has counts, b, o, $, ! and the letters of states";

/// About how many bytes one thread decodes at a time.
const BATCH_BYTES: usize = 1 << 14;

/// The fast paths stop before their cells and the pending count reach this many, so that a shift by
/// the cells never overflows a word.
const WORD_CELLS: u64 = 63;

/// The states that have one letter, from `A` to `X`. Each prefix from `p` on adds as many again.
const LETTER_STATES: u32 = 24;

/// Reads up to and including the `!`, or to the end.
pub fn read(text: &mut TextReader, header: &mut Header, canvas: &mut dyn Canvas) -> Result<()> {
    let mut decoder = Decoder { canvas, state: DecoderState::default(), may_mix_states: false };
    loop {
        let view = text.view()?;
        if view.is_empty() {
            decoder.finish().map_err(|stop| stop.into_error(text))?;
            return end_without_a_mark(decoder.state.at, header);
        }
        let (taken, stop) = decoder.feed_in_parallel(view);
        text.skip(taken);
        match stop {
            Ok(()) => {}
            Err(Stop::Comment) => {
                let line = text.next_line()?.unwrap_or_default();
                take_comment(text, &line, header)?;
            }
            Err(Stop::End) => {
                decoder.finish().map_err(|stop| stop.into_error(text))?;
                text.skip(1);
                return Ok(());
            }
            Err(stop) => return Err(stop.into_error(text)),
        }
    }
}

/// Accepts a body that has no `!`, unless it has fewer rows than its header says. `end` is the place
/// after its last cell.
fn end_without_a_mark(end: Point, header: &mut Header) -> Result<()> {
    let [_, claimed] = header.frame;
    let rows = end.y + i64::from(end.x > 0);
    if rows < claimed {
        refuse!(
            "it is cut short: it has no closing '!', and only {rows} of the {claimed} rows in its header; \
             copy it again, or end it with '!' to open what is there"
        );
    }
    header.ending = Ending::Unmarked;
    Ok(())
}

/// Why the decoder stopped at a byte.
enum Stop {
    /// It is the closing `!`.
    End,
    /// It is a `#` at the start of a line.
    Comment,
    /// It has no meaning in RLE.
    Unexpected,
    Invalid(&'static str),
    /// The canvas refused the cells.
    Canvas(crate::Error),
}

impl Stop {
    fn into_error(self, text: &TextReader) -> crate::Error {
        match self {
            Self::Invalid(cause) => text.error(0, cause),
            Self::Canvas(error) if matches!(error.cause(), crate::Error::Input(_)) => {
                error.map_text(|cause| text.error(0, cause).to_string())
            }
            Self::Canvas(other) => other,
            Self::End | Self::Comment | Self::Unexpected => text.unexpected(0, EXPECTED),
        }
    }
}

type Decoded = std::result::Result<(), Stop>;

/// What a byte does to the decoder's state, as numbers and masks, so that the bytes of a two-state
/// pattern need no branch: in a soup, no branch could be predicted.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct Effect {
    /// What the pending count is multiplied by: 10 for a digit, 1 for a line end, and 0 for a tag.
    scale: u8,
    /// A digit's value.
    digit: u8,
    /// All ones for a tag of cells, and otherwise 0.
    is_tag: i8,
    /// All ones for a tag of cells in state 1, and otherwise 0.
    is_alive: i8,
    /// 64 if the byte needs the slow path, which fails the test that the cells fit in a word.
    slow_path: u8,
    /// The state of a one-letter tag.
    state: u8,
}

static EFFECTS: [Effect; 256] = {
    let none = Effect { scale: 0, digit: 0, is_tag: 0, is_alive: 0, slow_path: 0, state: 0 };
    let mut effects = [none; 256];
    let mut byte = 0;
    while byte < 256 {
        effects[byte] = match byte as u8 {
            digit @ b'0'..=b'9' => Effect { scale: 10, digit: digit - b'0', ..none },
            b'b' | b'.' => Effect { is_tag: -1, ..none },
            b'o' | b'A' => Effect { is_tag: -1, is_alive: -1, state: 1, ..none },
            tag @ b'B'..=b'X' => {
                Effect { is_tag: -1, slow_path: 64, state: tag - b'A' + 1, ..none }
            }
            b'\n' => Effect { scale: 1, ..none },
            _ => Effect { slow_path: 64, ..none },
        };
        byte += 1;
    }
    effects
};

struct Decoder<'a> {
    canvas: &'a mut dyn Canvas,
    state: DecoderState,
    /// Whether cells past state 1 may take a fast path too. If the canvas refuses one, the error then
    /// has no exact position.
    may_mix_states: bool,
}

#[derive(Clone, Copy, Default)]
struct DecoderState {
    /// The first cell that is not yet on the canvas.
    at: Point,
    /// A bit for each live cell from `at` eastwards that has been decoded since.
    word: u64,
    /// How many cells `word` covers, live or dead. It is less than [`WORD_CELLS`].
    used: u64,
    /// The run length whose digits are being read, or 0 if there are none.
    count: u64,
    /// A letter from `p` to `y` that may begin a state's two letters.
    prefix: Option<u8>,
}

/// Whole rows that were decoded by themselves.
struct DecodedBatch {
    cells: RecordedCells,
    rows: i64,
}

/// The starts of rows that are about [`BATCH_BYTES`] apart, before any comment or `!`.
fn batch_starts(bytes: &[u8]) -> Vec<usize> {
    let runs = &bytes[..memchr::memchr2(b'#', b'!', bytes).unwrap_or(bytes.len())];
    let mut starts = Vec::new();
    let mut from = 0;
    while let Some(row_end) = runs.get(from..).and_then(|rest| memchr::memchr(b'$', rest)) {
        let start = from + row_end + 1;
        starts.push(start);
        from = start + BATCH_BYTES;
    }
    starts
}

/// Decodes whole rows. `None` if they have a fault.
fn record(bytes: &[u8]) -> Option<DecodedBatch> {
    let mut cells = RecordedCells::default();
    let mut decoder =
        Decoder { canvas: &mut cells, state: DecoderState::default(), may_mix_states: true };
    let (_, decoded) = decoder.feed(bytes);
    let rows = decoder.state.at.y;
    decoded.is_ok().then_some(DecodedBatch { cells, rows })
}

/// Whether only indentation comes between the last line end in some bytes and their end.
fn ends_at_a_lines_start(bytes: &[u8]) -> bool {
    bytes.iter().rfind(|&&byte| !is_indentation(byte)).is_none_or(|&byte| byte == b'\n')
}

impl Decoder<'_> {
    /// Decodes some of the bytes, in parallel if they are many, and says how many that was.
    ///
    /// A row depends on earlier rows only for its number, so each batch of rows is recorded as if it
    /// were the first, and is then played at its true height. From the first batch that fails,
    /// decoding is sequential, which finds the exact place of the fault.
    fn feed_in_parallel(&mut self, bytes: &[u8]) -> (usize, Decoded) {
        let cuts = batch_starts(bytes);
        let [first, _, .., last] = cuts[..] else { return self.feed(bytes) };
        if let stopped @ (_, Err(_)) = self.feed(&bytes[..first]) {
            return stopped;
        }
        let batches: Vec<_> =
            cuts.par_windows(2).map(|cut| record(&bytes[cut[0]..cut[1]])).collect();
        for (&cut, batch) in cuts.iter().zip(batches) {
            if !batch.is_some_and(|batch| self.play(&batch)) {
                let (taken, decoded) = self.feed(&bytes[cut..]);
                return (cut + taken, decoded);
            }
        }
        (last, Ok(()))
    }

    /// Puts a batch on the canvas, below the rows so far. Returns whether that succeeded.
    fn play(&mut self, batch: &DecodedBatch) -> bool {
        let top = self.state.at.y;
        if top + batch.rows > MAX_COORDINATE || batch.cells.play(top, self.canvas).is_err() {
            return false;
        }
        self.state.at.y += batch.rows;
        true
    }

    /// Decodes as many bytes as it can, and says how many that was.
    fn feed(&mut self, bytes: &[u8]) -> (usize, Decoded) {
        let mut done = 0;
        while done < bytes.len() {
            if self.state.prefix.is_none() {
                done += self.short_runs(&bytes[done..]);
            }
            if self.may_mix_states
                && self.state.prefix.is_none()
                && matches!(bytes.get(done), Some(b'B'..=b'X'))
            {
                match self.mixed_runs(&bytes[done..]) {
                    Ok(0) => {}
                    Ok(taken) => {
                        done += taken;
                        continue;
                    }
                    Err(stop) => return (done, Err(stop)),
                }
            }
            if let Some(&byte) = bytes.get(done) {
                let decoded = match byte {
                    // A comment, and the `>` of a quoted post, can only begin a line.
                    b'#' | b'>' if !ends_at_a_lines_start(&bytes[..done]) => Err(Stop::Unexpected),
                    _ => self.any_byte(byte),
                };
                if decoded.is_err() {
                    return (done, decoded);
                }
                done += 1;
            }
        }
        (done, Ok(()))
    }

    /// The fast path: decodes two-state runs for as long as their cells fit in the word. Returns
    /// the number of bytes that it took.
    // The loop needs nearly every register, and inside `feed` it does not get them.
    #[inline(never)]
    fn short_runs(&mut self, bytes: &[u8]) -> usize {
        let DecoderState { mut word, mut used, mut count, .. } = self.state;
        let mut done = 0;
        // The bit of the next cell. A run's bits are the difference between its end and its start.
        let mut start = 1 << used;
        for &byte in bytes {
            let effect = EFFECTS[usize::from(byte)];
            let length = count.max(1) & effect.is_tag as u64;
            if used + count + u64::from(effect.slow_path) >= WORD_CELLS {
                break;
            }
            used += length;
            let end = 1 << used;
            word |= (end - start) & effect.is_alive as u64;
            start = end;
            count = count * u64::from(effect.scale) + u64::from(effect.digit);
            done += 1;
        }
        self.state.word = word;
        self.state.used = used;
        self.state.count = count;
        done
    }

    /// The fast path for any states of one letter: decodes one word's worth of cells, with a word for
    /// each state. Returns the number of bytes that it took.
    fn mixed_runs(&mut self, bytes: &[u8]) -> std::result::Result<usize, Stop> {
        self.flush()?;
        // There are 32, and not 25, so that an index modulo 32 needs no check.
        let mut words = [0u64; 32];
        // A bit for each state that has occurred.
        let mut present = 0u32;
        let mut used = 0;
        let mut count = self.state.count;
        let mut done = 0;
        for &byte in bytes {
            let effect = EFFECTS[usize::from(byte)];
            // Here, no tag needs the slow path.
            let slow_path = effect.slow_path & !effect.is_tag as u8;
            if used + count + u64::from(slow_path) >= WORD_CELLS {
                break;
            }
            let length = count.max(1) & effect.is_tag as u64;
            words[usize::from(effect.state % 32)] |= ((1 << length) - 1) << used;
            present |= 1 << effect.state;
            used += length;
            done += 1;
            count = count * u64::from(effect.scale) + u64::from(effect.digit);
        }
        for state in (1..=present.max(1).ilog2() as u8).filter(|state| present >> state & 1 == 1) {
            self.canvas
                .put(self.state.at, words[usize::from(state)], state)
                .map_err(Stop::Canvas)?;
        }
        self.state.at.x += used as i64;
        self.state.count = count;
        Ok(done)
    }

    /// The slow path, which can decode any byte.
    fn any_byte(&mut self, byte: u8) -> Decoded {
        if byte == b'\n' || is_indentation(byte) {
            return self.flush();
        }
        match (self.state.prefix.take(), byte) {
            (Some(prefix), b'A'..=b'X') => {
                let state = LETTER_STATES * u32::from(prefix - b'o') + u32::from(byte - b'A') + 1;
                let past_the_last = |_| Stop::Invalid("states end at yO, which is 255");
                return self.run(state.try_into().map_err(past_the_last)?);
            }
            (Some(prefix), _) => self.lone_prefix(prefix)?,
            (None, _) => {}
        }
        match byte {
            b'0'..=b'9' => {
                self.state.count = 10 * self.state.count + u64::from(byte - b'0');
                within_limit(self.state.count as i64).map(drop)
            }
            b'b' | b'.' => self.run(0),
            b'o' | b'z' => self.run(1),
            b'A'..=b'X' => self.run(byte - b'A' + 1),
            b'p'..=b'y' => {
                self.state.prefix = Some(byte);
                Ok(())
            }
            b'$' => {
                self.flush()?;
                self.state.at =
                    Point { x: 0, y: within_limit(self.state.at.y + self.take_count())? };
                Ok(())
            }
            b'!' => Err(Stop::End),
            b'#' => Err(Stop::Comment),
            _ => Err(Stop::Unexpected),
        }
    }

    /// A bare `x` or `y` is a live cell.
    fn lone_prefix(&mut self, prefix: u8) -> Decoded {
        if prefix >= b'x' {
            self.run(1)
        } else {
            Err(Stop::Invalid("a letter from A to X must follow p to w"))
        }
    }

    /// The pending count, which is 1 if no digits were given.
    fn take_count(&mut self) -> i64 {
        std::mem::take(&mut self.state.count).max(1) as i64
    }

    /// Puts the pending count of cells in this state.
    fn run(&mut self, state: u8) -> Decoded {
        self.flush()?;
        let length = self.take_count();
        let end = within_limit(self.state.at.x + length)?;
        if state > 0 {
            self.canvas.run(self.state.at, length, state).map_err(Stop::Canvas)?;
        }
        self.state.at.x = end;
        Ok(())
    }

    /// Puts the cells in the word on the canvas.
    fn flush(&mut self) -> Decoded {
        if self.state.word != 0 {
            self.canvas.put(self.state.at, self.state.word, 1).map_err(Stop::Canvas)?;
        }
        self.state.at.x += self.state.used as i64;
        self.state.word = 0;
        self.state.used = 0;
        Ok(())
    }

    /// Ends the body, which must not be in the middle of a run.
    fn finish(&mut self) -> Decoded {
        if let Some(prefix) = self.state.prefix.take() {
            self.lone_prefix(prefix)?;
        }
        if self.state.count > 0 {
            return Err(Stop::Invalid(
                "a count has nothing after it; the pattern may be cut short, so copy it again, or put '!' in place of the count to open what is there",
            ));
        }
        self.flush()
    }
}

fn within_limit(number: i64) -> std::result::Result<i64, Stop> {
    let fits = (0..=MAX_COORDINATE).contains(&number);
    fits.then_some(number).ok_or(Stop::Invalid("the count goes past the limit of 2^60 cells"))
}
