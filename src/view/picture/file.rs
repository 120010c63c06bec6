//! Picture files: PNG, and GIF or animated PNG, which are written a frame at a time.

use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::pattern::Mark;
use crate::util::error::refuse;
use crate::util::files::AtomicWriteFile;
use crate::util::files::File;
use crate::util::remedy::Remedy;
use crate::util::{files, format};
use crate::view::palette::Colour;
use crate::{Error, Result};

/// Frames a second, unless another rate is asked for.
pub const DEFAULT_RATE: f64 = 20.0;

/// The format that a file's extension selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Png,
    Gif,
}

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "png" | "apng" => Some(Self::Png),
            "gif" => Some(Self::Gif),
            _ => None,
        }
    }
}

/// The form of a picture's pixels, which come in reading order.
#[derive(Clone, Debug)]
pub struct Raster {
    pub size: [u32; 2],
    /// With a table, a pixel is an index into it. Without, it is red, green and blue.
    pub table: Option<Vec<Colour>>,
    /// What a PNG says of its cells.
    pub mark: Mark,
}

impl Raster {
    fn png<W: Write>(&self, out: W) -> io::Result<png::Encoder<'_, W>> {
        let mut encoder = png::Encoder::new(out, self.size[0], self.size[1]);
        encoder.set_color(if self.table.is_some() {
            png::ColorType::Indexed
        } else {
            png::ColorType::Rgb
        });
        if let Some(table) = &self.table {
            encoder.set_palette(table.as_flattened());
            // Differences between indices mean nothing.
            encoder.set_filter(png::Filter::NoFilter);
        }
        encoder.add_itxt_chunk(Mark::KEYWORD.into(), serde_json::to_string(&self.mark)?)?;
        Ok(encoder)
    }

    /// Writes a PNG of the pixels that `paint` streams.
    pub fn write_png(
        &self,
        out: &mut dyn Write,
        paint: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let mut writer = self.png(out)?.write_header().map_err(io::Error::from)?;
        let mut pixels = writer.stream_writer_with_size(1 << 16).map_err(io::Error::from)?;
        paint(&mut pixels)?;
        pixels.finish().map_err(io::Error::from)?;
        Ok(writer.finish().map_err(io::Error::from)?)
    }
}

enum Encoder {
    Gif(gif::Encoder<Box<dyn Write>>),
    Png(png::Writer<Box<dyn Write>>),
}

/// An animation that loops for ever. It is written to a temporary file, and renamed when finished.
pub struct Animation {
    encoder: Encoder,
    /// `None` for a pipe or a device.
    file: Option<AtomicWriteFile>,
    /// Where each frame ends in the file.
    ends: Vec<u64>,
    path: PathBuf,
    raster: Raster,
    /// Frames a second.
    rate: f64,
    frames: u64,
    planned: u64,
}

impl Animation {
    /// The longest side of a frame.
    pub const MAX_SIDE: u32 = 8192;
    pub const MAX_FRAMES: u64 = 1 << 30;

    /// Checks that the path has an animation's extension and can be written.
    pub fn check(path: &Path) -> Result<Kind> {
        let Some(kind) = Kind::of(path) else {
            refuse!(
                "an animation's name ends in .gif, .png or .apng, and {} does not",
                format::path(path)
            )
        };
        files::check_writable(path).map(|()| kind)
    }

    pub fn create(path: &Path, raster: Raster, rate: f64, planned: u64) -> Result<Self> {
        let (kind, [width, height]) = (Self::check(path)?, raster.size);
        if planned > Self::MAX_FRAMES {
            return Err(Error::Limit(
                "the animation would be past the limit of 2^30 frames".into(),
            )
            .with_remedy(Remedy::FewerFrames));
        }
        if width.max(height) > Self::MAX_SIDE {
            return Err(Error::Limit(format!(
                "frames of {width}x{height} pixels are past the limit of {} a side",
                Self::MAX_SIDE
            ))
            .with_remedy(Remedy::SmallerPicture));
        }

        let begin = || -> io::Result<_> {
            let file =
                (!files::is_stream(path)).then(|| files::open_replacement(path)).transpose()?;
            let out = match &file {
                Some(file) => Box::new(file.try_clone()?),
                None => files::open_stream(path)?,
            };
            // A GIF is written in pieces of 255 bytes, and a PNG a frame at once.
            let out = if kind == Kind::Gif { Box::new(BufWriter::new(out)) } else { out };
            let encoder = if kind == Kind::Gif {
                let table = raster.table.as_deref().unwrap_or_default().as_flattened();
                let mut encoder = gif::Encoder::new(out, width as u16, height as u16, table)
                    .map_err(io::Error::other)?;
                encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
                Encoder::Gif(encoder)
            } else {
                let mut encoder = raster.png(out)?;
                encoder.set_animated(planned as u32, 0)?;
                encoder.set_frame_delay(100, (100.0 * rate).round() as u16)?;
                Encoder::Png(encoder.write_header()?)
            };
            Ok((encoder, file))
        };
        let (encoder, file) = begin().map_err(|error| Error::writing(path, error))?;
        Ok(Self {
            encoder,
            file,
            ends: Vec::new(),
            path: path.into(),
            raster,
            rate,
            frames: 0,
            planned,
        })
    }

    pub fn add(&mut self, pixels: &[u8]) -> Result<()> {
        // A GIF's delays are whole hundredths, so they vary to keep the mean rate true.
        let [start, end] =
            [self.frames, self.frames + 1].map(|frame| (100.0 * frame as f64 / self.rate).round());
        let [width, height] = self.raster.size.map(|side| side as u16);
        let written = match &mut self.encoder {
            Encoder::Png(writer) => writer.write_image_data(pixels).map_err(io::Error::from),
            Encoder::Gif(encoder) => {
                let frame = match self.raster.table {
                    Some(_) => {
                        gif::Frame { width, height, buffer: pixels.into(), ..Default::default() }
                    }
                    None => gif::Frame::from_rgb_speed(width, height, pixels, 10),
                };
                let written =
                    encoder.write_frame(&gif::Frame { delay: (end - start) as u16, ..frame });
                written.map_err(io::Error::other).and_then(|()| encoder.get_mut().flush())
            }
        };
        self.frames += 1;
        let end =
            written.and_then(|()| self.file.as_deref_mut().map(Seek::stream_position).transpose());
        self.ends.extend(end.map_err(|error| Error::writing(&self.path, error))?);
        Ok(())
    }

    /// Truncates to the first `frames` frames, at least one. No frame may be added afterwards.
    pub fn keep_frames(&mut self, frames: u64) -> Result<()> {
        let end = self.ends.get(frames as usize - 1);
        if let Some((&end, file)) = end.zip(self.file.as_mut()) {
            file.set_len(end).and_then(|()| file.seek(io::SeekFrom::Start(end)))?;
            self.frames = frames;
        }
        Ok(())
    }

    /// Ends the animation, and moves it to its path.
    pub fn finish(self) -> Result<()> {
        self.end(false).map(drop)
    }

    /// Ends a partial animation. An existing file is renamed, and the returned note says so. With
    /// no frame, it leaves no file.
    pub fn finish_beside_earlier(self) -> Result<Option<String>> {
        if self.frames == 0 { Ok(None) } else { self.end(true) }
    }

    fn end(self, keeps_earlier: bool) -> Result<Option<String>> {
        let end = || {
            let is_miscounted =
                matches!(self.encoder, Encoder::Png(_)) && self.frames != self.planned;
            match self.encoder {
                Encoder::Gif(encoder) => encoder.into_inner().map_err(io::Error::other)?.flush()?,
                Encoder::Png(writer) => writer.finish()?,
            }
            let Some(mut file) = self.file else { return Ok(None) };
            if is_miscounted {
                recount(&mut file, self.frames as u32)?;
            }
            file.sync_all()?;
            let aside = keeps_earlier.then(|| files::move_aside(&self.path)).transpose()?.flatten();
            file.commit().map(|()| aside)
        };
        let aside = end().map_err(|error: io::Error| Error::writing(&self.path, error))?;
        Ok(aside.map(|aside| files::kept_as(&self.path, &aside)))
    }
}

/// Corrects the number of frames in an animated PNG's header.
fn recount(file: &mut File, frames: u32) -> io::Result<()> {
    let mut header = Vec::new();
    file.rewind()?;
    Read::by_ref(file).take(2048).read_to_end(&mut header)?;
    let at =
        memchr::memmem::find(&header, b"\0\0\0\x08acTL").ok_or(io::ErrorKind::InvalidData)? + 4;
    let chunk = [*b"acTL", frames.to_be_bytes(), [0; 4]].concat();
    file.seek(io::SeekFrom::Start(at as u64))?;
    file.write_all(&[&chunk[..], &crc32fast::hash(&chunk).to_be_bytes()].concat())
}
