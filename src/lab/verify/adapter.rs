//! Checks an adapter against the CPU: every kernel, the drawing, and the balls.

use crate::balls::{self, BallPictures, BallSim, Collisions, Tint};
use crate::engine::comparison::Comparison;
use crate::engine::cpu::CpuEngine;
use crate::engine::gpu::{GpuEngine, KernelShape, Plan, candidates, self_test, step_source};
use crate::engine::{Backend, CellReader, Engine, GridSpec, SlabBackend};
use crate::gpu::{Gpu, wait};
use crate::grid::{Cells, Edges, Fill, Point, Rect, Size, Soup};
use crate::rule::{Rule, RuleFinder};
use crate::simulation::Revision;
use crate::util::threads::prelude::*;
use crate::view::camera::Camera;
use crate::view::palette::Palette;
use crate::view::render::{Image, Look, renderer_for};
use crate::{Error, Result};

/// A rule of each family but Life's own, and its maximum age. The first is Life-like, with birth on
/// zero, and the last but two is a MAP rule.
const RULES: [(&str, u8); 7] = [
    ("B036/S23", 0),
    ("B3/S2-i34q", 0),
    ("B2/S34H", 0),
    ("B2/S013V", 0),
    ("MAPbDpJlg", 0),
    ("345/2/4", 0),
    ("B3/S23", 3),
];

const VIEWPORT: [u32; 2] = [160, 120];

/// One thing to check.
#[derive(Clone, Copy, Debug)]
pub enum Item {
    SelfTest,
    Kernel(KernelShape),
    Families,
    Slabs,
    Drawing,
    Balls,
}

/// What was compared, or the first thing that was wrong.
pub type Finding = Result<String>;

impl Item {
    pub fn all(gpu: &Gpu) -> Vec<Self> {
        let kernels = candidates(gpu).into_iter().map(Self::Kernel);
        let others = [Self::Families, Self::Slabs, Self::Drawing, Self::Balls];
        [Self::SelfTest].into_iter().chain(kernels).chain(others).collect()
    }

    pub fn name(self) -> String {
        match self {
            Self::SelfTest => "the self-test".into(),
            Self::Kernel(shape) => shape.to_string(),
            Self::Families => "tables and ranges".into(),
            Self::Slabs => "slabs".into(),
            Self::Drawing => "the render pass".into(),
            Self::Balls => "the balls".into(),
        }
    }

    pub fn check(self, gpu: &Gpu) -> Finding {
        match self {
            Self::SelfTest => self_test(gpu).map(|()| "3 worlds; the answer is remembered".into()),
            Self::Kernel(shape) => check_kernel(gpu, shape),
            Self::Families => check_families(gpu),
            Self::Slabs => check_slabs(gpu),
            Self::Drawing => check_drawing(gpu),
            Self::Balls => check_balls(gpu),
        }
    }
}

fn wrong<T>(what: String) -> Result<T> {
    Err(Error::Mismatch(what))
}

/// Conway's rule runs on three grids, which cover both kinds of edge and of width. Each other rule
/// runs on one of them.
fn check_kernel(gpu: &Gpu, shape: KernelShape) -> Finding {
    let [even, ragged] = [384, 333].map(|more| 128 * shape.tile_columns() + more);
    let grids = [(even, Edges::Torus), (ragged, Edges::Dead), (ragged, Edges::Torus)];
    let mut rules = vec![Rule::default(); grids.len()];
    for (rule, max_age) in RULES {
        rules.push(rule.parse::<Rule>()?.with_max_age(max_age.try_into().ok())?);
    }
    let worlds: Vec<_> = rules.into_iter().zip(grids.into_iter().cycle()).collect();
    // Drivers compile in parallel, but OpenGL has one context.
    let at_a_time = if gpu.info.backend == wgpu::Backend::Gl { usize::MAX } else { 1 };
    let step = step_source()?;
    let kernels = worlds.par_iter().with_min_len(at_a_time).map(|&(rule, (width, edges))| {
        let world = GridSpec::new(Size::new(width, 301)?, edges, rule);
        let plan = Plan { payback: 0, step: step.clone(), ..Plan::new(gpu, world.size, shape) };
        let mut engine = GpuEngine::planned(gpu, world, plan)?;
        let lengths: Vec<_> = engine.textures().layout.shape.lengths().collect();
        // Three passes of each length, so that the last skips what the first two left unchanged.
        compare_steps(&mut engine, lengths.iter().map(|&length| 3 * length))?;
        Ok(lengths.len())
    });
    Ok(format!("{} kernels in {} worlds", kernels.sum::<Result<usize>>()?, worlds.len()))
}

/// The kernels that step one generation a pass.
fn check_families(gpu: &Gpu) -> Finding {
    let worlds = [
        ("LifeHistory", Edges::Torus),
        ("LifeSuper", Edges::Sphere),
        ("Life", Edges::Klein),
        ("Bosco", Edges::Torus),
        ("R9,C4,M1,S60..110,B80..105,NC", Edges::Dead),
    ];
    for (rule, edges) in worlds {
        let world = GridSpec::new(Size::new(333, 333)?, edges, RuleFinder::stored(rule, None)?);
        compare_steps(&mut *SlabBackend::gpus(vec![gpu.clone()]).engine(world.into())?, [12, 1])?;
    }
    Ok(format!("{} worlds, two with twisted edges", worlds.len()))
}

fn check_slabs(gpu: &Gpu) -> Finding {
    for edges in [Edges::Torus, Edges::Dead] {
        let world = GridSpec::new(Size::new(1000, 701)?, edges, Rule::default());
        compare_steps(
            &mut *SlabBackend::gpus(vec![gpu.clone()]).with_slabs(Some(3)).engine(world.into())?,
            [200, 1],
        )?;
    }
    Ok("3 slabs, with both edges".into())
}

/// Compares the cells after each of these steps, and then the counts.
fn compare_steps(engine: &mut dyn Engine, steps: impl IntoIterator<Item = u32>) -> Result<()> {
    let mut comparison = Comparison::new(engine)?;
    for generations in steps {
        comparison.step(generations)?;
    }
    comparison.compare_counts()
}

/// Close up, every pixel must show its cell. From afar, those over a soup must be lit, and those
/// over empty space dark.
fn check_drawing(gpu: &Gpu) -> Finding {
    let world = GridSpec::new(Size::new(32768, 1024)?, Edges::Torus, Rule::default());
    let mut engine =
        GpuEngine::planned(gpu, world, Plan::new(gpu, world.size, candidates(gpu)[0]))?;
    let mut checker = CpuEngine::new(world)?;
    let grid = world.size.rect();
    for engine in [&mut engine as &mut dyn Engine, &mut checker] {
        engine.fill_random(&Soup::new(world.size, Fill::Density(0.5), 1)?)?;
        engine.write(&Cells::new(Rect { left: 0, width: grid.right(), ..grid }, 1))?;
    }
    let cells = checker.read(grid)?;
    let palette = Palette::DARK;
    let mut renderer = renderer_for(&engine, Some(gpu))?;
    let zooms = [2.0, 1.0, 0.125, 1.0 / 32.0, 1.0 / 150.0];
    for pixels_a_cell in zooms {
        let mut camera = Camera::new(world.space(), VIEWPORT, 1.0);
        camera.zoom(pixels_a_cell / camera.pixels_a_cell(), camera.middle());
        let look = Look { palette, grid: false, inverted: false };
        let Image::Texture(target) = renderer.draw(&mut engine, Revision::new(), &camera, &look)?
        else {
            unreachable!("the engine is on the screen's device")
        };
        for (index, [red, green, blue, _]) in (0..).zip(wait(gpu.read_pixels(target.texture()))?) {
            let pixel = [index % VIEWPORT[0] as i32, index / VIEWPORT[0] as i32];
            let at = camera.cell_at(pixel);
            // Seams are marked, other copies of the torus dimmed, and neighbouring blocks blended.
            let margin = (2.0 / pixels_a_cell) as i64;
            let expected = match camera.level() {
                _ if !grid.grown(-margin).contains(at) => continue,
                0 => cells.get(at).is_alive(),
                _ if at.x.abs() < margin => continue,
                _ => at.x < 0,
            };
            if ([red, green, blue] != palette.dead) != expected {
                return wrong(format!(
                    "the pixel over cell {at} is wrong at {pixels_a_cell:.3} pixels a cell"
                ));
            }
        }
    }
    Ok(format!("{} zooms", zooms.len()))
}

fn check_balls(gpu: &Gpu) -> Finding {
    const STEPS: u32 = 10;
    let size = Size::new(2000, 1500)?;
    for collisions in [Collisions::default(), Collisions::Elastic] {
        let settings =
            balls::BallSettings { count: 400, size, collisions, seed: 1, ..Default::default() };
        let mut sim = BallSim::new(gpu, &settings)?;
        let mut check = balls::BallCheck::default();
        for _ in 0..STEPS {
            check.step(&mut sim)?;
            if let Some(fault) = check.fault.take() {
                return wrong(fault);
            }
        }
        let pixels = BallPictures::new(&sim, size.rect(), 1.0, Tint::Speed)?.pixels(&sim)?;
        let pixel =
            |at: Point| &pixels[3 * (at.y * i64::from(size.width()) + at.x) as usize..][..3];
        // No ball can cover a corner of the box.
        let floor = pixel(Point { x: 3, y: 3 });
        for ball in sim.balls()? {
            let [x, y] = ball.position.map(|part| part as i64);
            if pixel(Point { x, y }) == floor {
                return wrong(format!("the ball at ({x}, {y}) is not drawn"));
            }
        }
    }
    Ok(format!("{STEPS} steps and a picture, with both kinds of collision"))
}
