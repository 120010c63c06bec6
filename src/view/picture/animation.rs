//! A GIF or an animated PNG, which is written a frame at a time.

use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::raster::{PictureFormat, Raster};
use crate::util::error::refuse;
use crate::util::files::{self, AtomicWriteFile, File};
use crate::util::format;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// Frames a second, unless another rate is asked for.
pub const DEFAULT_RATE: f64 = 20.0;

/// How fast the `gif` crate reduces a frame to 256 colours, from 1 to 30. Its manual calls 10 a good
/// compromise between speed and quality.
const GIF_QUANTISING_SPEED: i32 = 10;

enum FrameEncoder {
    Gif(gif::Encoder<Box<dyn Write>>),
    Png(png::Writer<Box<dyn Write>>),
}

impl FrameEncoder {
    fn gif(out: Box<dyn Write>, raster: &Raster) -> io::Result<Self> {
        // A GIF is written 255 bytes at a time, so it needs a buffer. A PNG is written a frame at once.
        let out: Box<dyn Write> = Box::new(BufWriter::new(out));
        let [width, height] = raster.size.map(|side| side as u16);
        let table = raster.table.as_deref().unwrap_or_default().as_flattened();
        let mut encoder = gif::Encoder::new(out, width, height, table).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        Ok(Self::Gif(encoder))
    }

    fn png(out: Box<dyn Write>, raster: &Raster, rate: f64, frames: u64) -> io::Result<Self> {
        const FOR_EVER: u32 = 0;
        let mut encoder = raster.png_encoder(out)?;
        encoder.set_animated(frames as u32, FOR_EVER)?;
        // The delay is a fraction of a second, whose two parts are whole numbers.
        encoder.set_frame_delay(100, (100.0 * rate).round() as u16)?;
        Ok(Self::Png(encoder.write_header()?))
    }

    fn finish(self) -> io::Result<()> {
        match self {
            Self::Gif(encoder) => encoder.into_inner().map_err(io::Error::other)?.flush(),
            Self::Png(writer) => Ok(writer.finish()?),
        }
    }
}

/// An animation that loops for ever. It is written to a temporary file, and renamed when finished.
pub struct Animation {
    encoder: FrameEncoder,
    /// The temporary file, which the encoder also writes to. `None` for a pipe or a device.
    file: Option<AtomicWriteFile>,
    /// The place in the file at which each frame ends. It stays empty if there is no file.
    frame_ends: Vec<u64>,
    path: PathBuf,
    raster: Raster,
    /// Frames a second.
    rate: f64,
    /// The frames so far.
    frames: u64,
    /// The number of frames that a PNG's header was given.
    planned_frames: u64,
}

impl Animation {
    /// The longest side of a frame, in pixels.
    pub const MAX_SIDE: u32 = 8192;
    pub const MAX_FRAMES: u64 = 1 << 30;

    /// Checks that the path has an animation's extension and can be written.
    pub fn check(path: &Path) -> Result<PictureFormat> {
        let Some(picture_format) = PictureFormat::of(path) else {
            refuse!(
                "an animation's name ends in .gif, .png or .apng, and {} does not",
                format::path(path)
            )
        };
        files::check_writable(path)?;
        Ok(picture_format)
    }

    pub fn create(path: &Path, raster: Raster, rate: f64, planned_frames: u64) -> Result<Self> {
        let picture_format = Self::check(path)?;
        Self::check_limits(raster.size, planned_frames)?;
        let writing = |error: io::Error| Error::writing(path, error);
        let (out, file) = open_output(path).map_err(writing)?;
        let encoder = match picture_format {
            PictureFormat::Gif => FrameEncoder::gif(out, &raster),
            PictureFormat::Png => FrameEncoder::png(out, &raster, rate, planned_frames),
        };
        Ok(Self {
            encoder: encoder.map_err(writing)?,
            file,
            frame_ends: Vec::new(),
            path: path.into(),
            raster,
            rate,
            frames: 0,
            planned_frames,
        })
    }

    fn check_limits([width, height]: [u32; 2], frames: u64) -> Result<()> {
        if frames > Self::MAX_FRAMES {
            let cause = "the animation would be past the limit of 2^30 frames";
            return Err(Error::Limit(cause.into()).with_remedy(Remedy::FewerFrames));
        }
        if width.max(height) > Self::MAX_SIDE {
            let cause = format!(
                "frames of {width}x{height} pixels are past the limit of {} a side",
                Self::MAX_SIDE
            );
            return Err(Error::Limit(cause).with_remedy(Remedy::SmallerPicture));
        }
        Ok(())
    }

    /// Adds a frame, whose pixels have the form that the raster says.
    pub fn add(&mut self, pixels: &[u8]) -> Result<()> {
        let written = self.write_frame(pixels);
        self.frames += 1;
        written.map_err(|error| Error::writing(&self.path, error))
    }

    fn write_frame(&mut self, pixels: &[u8]) -> io::Result<()> {
        match &mut self.encoder {
            FrameEncoder::Png(writer) => writer.write_image_data(pixels)?,
            FrameEncoder::Gif(encoder) => {
                let delay = gif_delay(self.frames, self.rate);
                let frame = gif::Frame { delay, ..gif_frame(&self.raster, pixels) };
                encoder.write_frame(&frame).map_err(io::Error::other)?;
                encoder.get_mut().flush()?;
            }
        }
        if let Some(file) = &mut self.file {
            self.frame_ends.push(file.stream_position()?);
        }
        Ok(())
    }

    /// Drops all but the first `frames` frames, which must be at least 1. No frame may be added
    /// afterwards. A pipe or a device keeps all that it has been sent.
    pub fn keep_frames(&mut self, frames: u64) -> Result<()> {
        if let Some(file) = &mut self.file
            && let Some(&end) = self.frame_ends.get(frames as usize - 1)
        {
            file.set_len(end)?;
            file.seek(io::SeekFrom::Start(end))?;
            self.frames = frames;
        }
        Ok(())
    }

    /// Ends the animation, and moves it to its path.
    pub fn finish(self) -> Result<()> {
        let path = self.path.clone();
        let finish = || match self.end_temporary_file()? {
            Some(file) => file.commit(),
            None => Ok(()),
        };
        finish().map_err(|error| Error::writing(&path, error))
    }

    /// Ends a partial animation. Any file that is at its path is renamed, and the returned note says
    /// so. An animation with no frame leaves no file.
    pub fn finish_beside_earlier(self) -> Result<Option<String>> {
        if self.frames == 0 {
            return Ok(None);
        }
        let path = self.path.clone();
        let finish = || -> io::Result<_> {
            let Some(file) = self.end_temporary_file()? else { return Ok(None) };
            let earlier_file = files::move_aside(&path)?;
            file.commit()?;
            Ok(earlier_file)
        };
        let earlier_file = finish().map_err(|error| Error::writing(&path, error))?;
        Ok(earlier_file.map(|earlier_file| files::kept_as(&path, &earlier_file)))
    }

    /// Writes the animation's end. Returns the temporary file, if there is one, whole and on the disk.
    fn end_temporary_file(self) -> io::Result<Option<AtomicWriteFile>> {
        let is_png = matches!(self.encoder, FrameEncoder::Png(_));
        self.encoder.finish()?;
        let Some(mut file) = self.file else { return Ok(None) };
        if is_png && self.frames != self.planned_frames {
            correct_frame_count(&mut file, self.frames as u32)?;
        }
        file.sync_all()?;
        Ok(Some(file))
    }
}

/// Where the encoder writes, and the temporary file that this is, unless the path is a pipe or a device.
fn open_output(path: &Path) -> io::Result<(Box<dyn Write>, Option<AtomicWriteFile>)> {
    if files::is_stream(path) {
        return Ok((files::open_stream(path)?, None));
    }
    let file = files::open_replacement(path)?;
    Ok((Box::new(file.try_clone()?), Some(file)))
}

fn gif_frame<'a>(raster: &Raster, pixels: &'a [u8]) -> gif::Frame<'a> {
    let [width, height] = raster.size.map(|side| side as u16);
    match raster.table {
        Some(_) => gif::Frame { width, height, buffer: pixels.into(), ..Default::default() },
        None => gif::Frame::from_rgb_speed(width, height, pixels, GIF_QUANTISING_SPEED),
    }
}

/// How long a GIF shows this frame. Delays are whole hundredths of a second, so they vary from frame
/// to frame to keep the mean rate true.
fn gif_delay(frame: u64, rate: f64) -> u16 {
    let hundredths_before = |frame: u64| (100.0 * frame as f64 / rate).round();
    (hundredths_before(frame + 1) - hundredths_before(frame)) as u16
}

/// Corrects the number of frames in an animated PNG's header, by writing its `acTL` chunk again.
///
/// A chunk is its length, its type, its data, and a checksum of the type and the data. This chunk's data
/// is the number of frames, and then the number of times that they are played, with 0 for ever.
fn correct_frame_count(file: &mut File, frames: u32) -> io::Result<()> {
    /// The chunk lies within this many bytes of the file's start.
    const HEADER_BYTES: u64 = 2048;
    const LENGTH_AND_TYPE: &[u8] = b"\0\0\0\x08acTL";
    let mut header = Vec::new();
    file.rewind()?;
    Read::by_ref(file).take(HEADER_BYTES).read_to_end(&mut header)?;
    let start = memchr::memmem::find(&header, LENGTH_AND_TYPE).ok_or(io::ErrorKind::InvalidData)?;
    let type_and_data = [*b"acTL", frames.to_be_bytes(), 0u32.to_be_bytes()].concat();
    let checksum = crc32fast::hash(&type_and_data).to_be_bytes();
    file.seek(io::SeekFrom::Start((start + size_of::<u32>()) as u64))?;
    file.write_all(&[&type_and_data[..], &checksum].concat())
}
