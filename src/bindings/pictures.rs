//! A world as a picture, and its next generations as an animation.

use std::ops::ControlFlow;
use std::path::Path;

use crate::grid::{BigRect, Rect};
use crate::util::error::refuse;
use crate::util::format;
use crate::view::palette::Palette;
use crate::view::picture::{Animation, PictureSpec, Style};
use crate::{Error, Result, Simulation};

/// The cells around a pattern.
const MARGIN: i64 = 2;

fn style(palette: &str, scale: Option<&str>) -> Result<Style> {
    let Some(palette) = Palette::named(palette) else {
        let names = Palette::NAMED.map(|(name, _)| name).join(", ");
        refuse!("{} is no palette; they are {names}", format::quoted(palette))
    };
    Ok(Style { scale: scale.map(str::parse).transpose()?, palette, grid: true })
}

/// All of a grid, and otherwise the pattern.
fn region(world: &mut Simulation) -> Result<BigRect> {
    if let Some(grid) = world.world().grid() {
        return Ok(grid.size.rect().into());
    }
    Ok(world.cells().bounds()?.unwrap_or(Rect::centred(1, 1).into()).grown(MARGIN))
}

/// A world as a PNG file.
pub fn picture(world: &mut Simulation, palette: &str, scale: Option<&str>) -> Result<Vec<u8>> {
    let (picture_spec, mut bytes) = (
        PictureSpec::frame(world.world().space, region(world)?, style(palette, scale)?)?,
        Vec::new(),
    );
    picture_spec.write_png(world.cells(), &mut bytes)?;
    Ok(bytes)
}

/// Refuses to save a picture over the file that the world came from.
pub fn check_picture(world: &Simulation, path: &Path) -> Result<()> {
    world.start().file.as_ref().map_or(Ok(()), |file| file.check_picture(path))
}

/// Records so many frames of a [`copy`](super::copy), `step` generations apart, at `rate` frames a second.
pub fn animate(
    world: &mut Simulation,
    path: &Path,
    [frames, step]: [u64; 2],
    rate: f64,
    (palette, scale): (&str, Option<&str>),
    goes_on: &dyn Fn() -> bool,
) -> Result<()> {
    let (style, mut hull) = (style(palette, scale)?, region(world)?);
    let mut each_frame = |visit: &mut dyn FnMut(&mut Simulation) -> Result<()>| {
        world.restart()?;
        for frame in 0..frames {
            let flow = |_: &mut Simulation| {
                if goes_on() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            world.step_with(&(step * frame.min(1)).into(), flow)?;
            if !goes_on() {
                return Err(Error::Interrupted("the animation was interrupted".into()));
            }
            visit(world)?;
        }
        Ok(world.world())
    };
    let spec = each_frame(&mut |copy| {
        region(copy).map(|region| hull = region.including(Some(hull.clone())))
    })?;
    let picture_spec = PictureSpec::frame(spec.space, hull, style)?;
    let mut animation = Animation::create(path, picture_spec.raster(spec.rule), rate, frames)?;
    each_frame(&mut |copy| animation.add(&picture_spec.pixels(copy.cells())?))?;
    animation.finish()
}
