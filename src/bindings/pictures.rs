//! A world as a picture, and its next generations as an animation.

use std::path::Path;

use super::world::continue_if;
use crate::grid::{BigRect, Rect};
use crate::util::error::refuse;
use crate::util::format;
use crate::view::density::Exposure;
use crate::view::palette::Palette;
use crate::view::picture::{Animation, PictureSpec, Style};
use crate::{Error, Result, Simulation};

/// The cells around a pattern.
const MARGIN: i64 = 2;

/// How a picture is to look, in Python's words.
pub struct PictureSettings<'a> {
    /// A palette's name.
    pub palette: &'a str,
    /// Pixels a cell, such as `4` or `1/16`. `None` for a scale that suits the world.
    pub scale: Option<&'a str>,
}

impl PictureSettings<'_> {
    fn style(&self, world: &mut Simulation) -> Result<Style> {
        let Some(palette) = Palette::named(self.palette) else {
            let names = Palette::NAMED.map(|(name, _)| name).join(", ");
            refuse!("{} is no palette; they are {names}", format::quoted(self.palette))
        };
        let scale = self.scale.map(str::parse).transpose()?;
        Ok(Style { scale, palette, grid: true, exposure: Exposure::suiting(world)? })
    }
}

/// The frames of an animation.
pub struct FramePlan {
    /// How many there are. The first is of the world's first generation.
    pub count: u64,
    /// The generations from one to the next.
    pub step: u64,
    /// How many are shown in a second.
    pub rate: f64,
}

impl FramePlan {
    /// Restarts a world, and shows it to `visit` at each frame's generation.
    fn visit_each(
        &self,
        world: &mut Simulation,
        goes_on: &dyn Fn() -> bool,
        mut visit: impl FnMut(&mut Simulation) -> Result<()>,
    ) -> Result<()> {
        world.restart()?;
        for frame in 0..self.count {
            let generations = if frame == 0 { 0 } else { self.step };
            world.step_with(&generations.into(), |_| continue_if(goes_on()))?;
            if !goes_on() {
                return Err(Error::Interrupted("the animation was interrupted".into()));
            }
            visit(world)?;
        }
        Ok(())
    }
}

/// The cells to show: all of a grid, and otherwise the pattern.
fn region(world: &mut Simulation) -> Result<BigRect> {
    if let Some(grid) = world.world().grid() {
        return Ok(grid.size.rect().into());
    }
    Ok(world.reader().bounds()?.unwrap_or(Rect::centred(1, 1).into()).grown(MARGIN))
}

/// A world as a PNG file.
pub fn picture(world: &mut Simulation, settings: &PictureSettings) -> Result<Vec<u8>> {
    let picture = PictureSpec::frame(world.world().space, region(world)?, settings.style(world)?)?;
    let mut bytes = Vec::new();
    picture.write_png(world.reader(), &mut bytes)?;
    Ok(bytes)
}

/// Refuses to save a picture over the file that the world came from.
pub fn check_picture(world: &Simulation, path: &Path) -> Result<()> {
    world.start().file.as_ref().map_or(Ok(()), |file| file.check_picture(path))
}

/// Records an animation of a [`copy`](super::copy). The copy is stepped twice: once to find the
/// rectangle that holds every frame's cells, and once to draw them.
pub fn animate(
    world: &mut Simulation,
    path: &Path,
    frames: &FramePlan,
    settings: &PictureSettings,
    goes_on: &dyn Fn() -> bool,
) -> Result<()> {
    let style = settings.style(world)?;
    let mut shown = region(world)?;
    frames.visit_each(world, goes_on, |world| {
        shown = region(world)?.including(Some(shown.clone()));
        Ok(())
    })?;
    let picture = PictureSpec::frame(world.world().space, shown, style)?;
    let raster = picture.raster(world.rule());
    let mut animation = Animation::create(path, raster, frames.rate, frames.count)?;
    frames.visit_each(world, goes_on, |world| animation.add(&picture.pixels(world.reader())?))?;
    animation.finish()
}
