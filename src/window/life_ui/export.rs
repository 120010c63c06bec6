//! Pictures and animations of the selection, or else of the view, in the colours on the screen.

use std::path::PathBuf;

use crate::Result;
use crate::analysis::SparsePattern;
use crate::grid::{BigRect, Rect};
use crate::lab::experiment::{Recording, Runner};
use crate::simulation::Simulation;
use crate::util::error::refuse;
use crate::util::{atomic_file, format};
use crate::view::camera::Camera;
use crate::view::picture::{self, Animation, DEFAULT_RATE, Kind, Scale, Shot, Style};
use crate::window::actions::Picture;

const ANIMATED_GENERATIONS: u64 = 200;

pub struct ExportJob {
    picture: Picture,
    path: PathBuf,
    selection: Option<Rect>,
    view: BigRect,
    style: Style,
}

impl ExportJob {
    /// Refuses a path that cannot take the picture. A picture of the view has the camera's scale.
    pub fn new(
        picture: Picture,
        path: PathBuf,
        selection: Option<Rect>,
        camera: &Camera,
        style: Style,
    ) -> Result<Self> {
        match picture {
            Picture::Still if Kind::of(&path) != Some(Kind::Png) => {
                refuse!("a picture's name ends in .png")
            }
            Picture::Still => atomic_file::check(&path)?,
            _ => Animation::check(&path).map(drop)?,
        }
        let (seen, grid) = (camera.seen(), camera.topology().size.rect());
        // A view that has the whole world in it also has dim copies, or nothing, around that.
        let is_plane = camera.topology().is_plane();
        let view = if !is_plane && seen.width >= grid.width && seen.height >= grid.height {
            grid.into()
        } else {
            camera.exactly_seen()
        };
        // From afar, the plane has only the scales that are powers of two, and the picture picks one.
        let has_a_scale = !is_plane || camera.pixels_a_cell() >= 1.0;
        let scale = (selection.is_none() && picture != Picture::Loop && has_a_scale)
            .then(|| Scale::near(camera.pixels_a_cell()));
        Ok(Self { picture, path, selection, view, style: Style { scale, ..style } })
    }

    /// Writes the file from a world of its own, and says so.
    pub fn run(self, simulation: &mut Simulation) -> Result<String> {
        let Self { picture, path, selection, view, style } = self;
        let (world, rect) = (simulation.world().topology(), selection.map_or(view, BigRect::from));
        match picture {
            Picture::Still => Shot::still(world, rect, style)?.save(simulation.cells(), &path)?,
            Picture::Loop => picture::record_loop(
                &selected_pattern(simulation, selection)?,
                &path,
                style,
                1,
                DEFAULT_RATE,
            )
            .map(drop)?,
            Picture::Animation => {
                let generations = simulation.exact_generation().clone()
                    ..=simulation.generation_after(&ANIMATED_GENERATIONS.into())?;
                let recording = Recording::new(
                    &path,
                    Shot::frame(world, rect, style)?,
                    simulation.rule(),
                    generations,
                    1.into(),
                    DEFAULT_RATE,
                )?;
                let mut runner =
                    Runner { watchers: vec![Box::new(recording)], ..Runner::default() };
                runner.step(simulation, ANIMATED_GENERATIONS)?;
                runner.finish(simulation, true)?;
            }
        }
        Ok(format!("Saved {}", format::path(&path)))
    }
}

/// The selection's cells, or all of them.
pub fn selected_pattern(
    simulation: &mut Simulation,
    selection: Option<Rect>,
) -> Result<SparsePattern> {
    let generation = &simulation.exact_generation().clone();
    match selection {
        Some(rect) => SparsePattern::of_rect(simulation.cells(), rect, generation),
        None => SparsePattern::of_world(simulation.cells(), generation),
    }
}
