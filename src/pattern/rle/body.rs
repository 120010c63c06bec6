//! Reads the cells of an RLE file.

use super::recording::Recording;
use crate::Result;
use crate::grid::{MAX_COORDINATE, Point};
use crate::pattern::text::{TextReader, is_indentation};
use crate::pattern::{Canvas, Ending, Header};
use crate::util::error::refuse;
use crate::util::threads::prelude::*;

const EXPECTED: &str = "RLE has counts, b, o, $, ! and the letters of states";

/// About how many bytes one thread decodes at a time.
const BATCH_BYTES: usize = 1 << 14;

/// Reads up to and including the `!`, or to the end.
pub fn read(text: &mut TextReader, header: &mut Header, canvas: &mut dyn Canvas) -> Result<()> {
    let mut decoder = Decoder { canvas, state: State::default(), may_batch: false };
    loop {
        let view = text.view()?;
        if view.is_empty() {
            decoder.finish().map_err(|stop| stop.into_error(text))?;
            let (at, claimed) = (decoder.state.at, header.frame[1]);
            let rows = at.y + i64::from(at.x > 0);
            if rows < claimed {
                refuse!(
                    "it is cut short: it has no closing '!', and only {rows} of the {claimed} rows in its header; \
                     copy it again, or end it with '!' to open what is there"
                );
            }
            header.ending = Ending::Unmarked;
            return Ok(());
        }
        let (taken, stop) = decoder.feed_in_parallel(view);
        text.skip(taken);
        match stop {
            Ok(()) => {}
            Err(Stop::Comment) => {
                let line = text.next_line()?.unwrap_or_default();
                super::comment(text, &line, header)?;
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

/// Why the decoder stopped at a byte.
enum Stop {
    End,
    Comment,
    Unexpected,
    Invalid(&'static str),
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
    /// 10 for a digit, and otherwise 0.
    scale: u8,
    /// A digit's value.
    digit: u8,
    /// All ones for a tag, and for a live one.
    is_tag: i8,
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
    state: State,
    /// Whether dying cells may be batched too. An error in one then has no exact position.
    may_batch: bool,
}

#[derive(Clone, Copy, Default)]
struct State {
    /// Live cells from `at` eastwards that are not yet on the canvas: `word` has their bits, and
    /// covers `used` cells.
    at: Point,
    word: u64,
    used: u64,
    /// The run length whose digits are being read, or 0 if there are none.
    count: u64,
    /// A letter from `p` to `y` that may begin a state's two letters.
    prefix: Option<u8>,
}

impl Decoder<'_> {
    /// As [`Decoder::feed`]. A row depends on earlier rows only for its number, so batches of rows
    /// are decoded in parallel. From the first batch that fails, decoding is sequential.
    fn feed_in_parallel(&mut self, bytes: &[u8]) -> (usize, Decoded) {
        let plain = &bytes[..memchr::memchr2(b'#', b'!', bytes).unwrap_or(bytes.len())];
        let mut cuts: Vec<usize> = Vec::new();
        while let from = cuts.last().map_or(0, |cut| cut + BATCH_BYTES)
            && let Some(row_end) = plain.get(from..).and_then(|rest| memchr::memchr(b'$', rest))
        {
            cuts.push(from + row_end + 1);
        }
        let [first, _, _, ..] = cuts[..] else { return self.feed(bytes) };
        if let stopped @ (_, Err(_)) = self.feed(&bytes[..first]) {
            return stopped;
        }
        let record = |cut: &[usize]| {
            let mut recording = Recording::default();
            let mut decoder =
                Decoder { canvas: &mut recording, state: State::default(), may_batch: true };
            let is_valid = decoder.feed(&bytes[cut[0]..cut[1]]).1.is_ok();
            let rows = decoder.state.at.y;
            is_valid.then_some((recording, rows))
        };
        for (&cut, batch) in cuts.iter().zip(cuts.par_windows(2).map(record).collect::<Vec<_>>()) {
            let top = self.state.at.y;
            match batch.filter(|(_, rows)| top + rows <= MAX_COORDINATE) {
                Some((recording, rows)) if recording.play(top, self.canvas).is_ok() => {
                    self.state.at.y += rows
                }
                _ => {
                    let (taken, decoded) = self.feed(&bytes[cut..]);
                    return (cut + taken, decoded);
                }
            }
        }
        (cuts[cuts.len() - 1], Ok(()))
    }

    /// Decodes as many bytes as it can, and says how many that was.
    fn feed(&mut self, bytes: &[u8]) -> (usize, Decoded) {
        let mut done = 0;
        while done < bytes.len() {
            if self.state.prefix.is_none() {
                done += self.short_runs(&bytes[done..]);
            }
            if self.may_batch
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
                let starts_line = || {
                    bytes[..done]
                        .iter()
                        .rfind(|&&byte| !is_indentation(byte))
                        .is_none_or(|&byte| byte == b'\n')
                };
                let decoded = match byte {
                    b'#' | b'>' if !starts_line() => Err(Stop::Unexpected),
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

    /// The fast path: decodes two-state runs for as long as their cells fit in the word.
    fn short_runs(&mut self, bytes: &[u8]) -> usize {
        let (mut word, mut used, mut count) = (self.state.word, self.state.used, self.state.count);
        let (mut done, mut start) = (0, 1 << used);
        for &byte in bytes {
            let effect = EFFECTS[usize::from(byte)];
            let length = count.max(1) & effect.is_tag as u64;
            if used + count + u64::from(effect.slow_path) >= 63 {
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

    /// The same for any states of one letter, with a word for each.
    fn mixed_runs(&mut self, bytes: &[u8]) -> std::result::Result<usize, Stop> {
        self.flush()?;
        let (mut words, mut present) = ([0u64; 32], 0u32);
        let (mut used, mut count, mut done) = (0, self.state.count, 0);
        for &byte in bytes {
            let effect = EFFECTS[usize::from(byte)];
            if used + count + u64::from(effect.slow_path & !effect.is_tag as u8) >= 63 {
                break;
            }
            let length = count.max(1) & effect.is_tag as u64;
            words[usize::from(effect.state % 32)] |= ((1 << length) - 1) << used;
            present |= 1 << effect.state;
            (used, done) = (used + length, done + 1);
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
                let state = 24 * u32::from(prefix - b'o') + u32::from(byte - b'A') + 1;
                return self.run(
                    state
                        .try_into()
                        .map_err(|_| Stop::Invalid("states end at yO, which is 255"))?,
                );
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

    fn take_count(&mut self) -> i64 {
        std::mem::take(&mut self.state.count).max(1) as i64
    }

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

    fn flush(&mut self) -> Decoded {
        if self.state.word != 0 {
            self.canvas.put(self.state.at, self.state.word, 1).map_err(Stop::Canvas)?;
        }
        self.state.at.x += self.state.used as i64;
        self.state.word = 0;
        self.state.used = 0;
        Ok(())
    }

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
