//! Checks an adapter against the CPU: every kernel, the drawing, and the balls.

use crate::balls::{self, BallLook, BallPictures, BallSim, Collisions, Tint};
use crate::engine::comparison::Comparison;
use crate::engine::cpu::CpuEngine;
use crate::engine::gpu::{
    GpuEngine, KernelShape, Plan, candidates, compare_bundles, self_test, step_source,
};
use crate::engine::{Backend, CellReader, Engine, GridSpec, SlabBackend};
use crate::gpu::{Gpu, wait};
use crate::grid::{Cells, Edges, Fill, Point, Rect, Size, Soup};
use crate::rule::{Rule, RuleFinder};
use crate::simulation::Revision;
use crate::util::threads::prelude::*;
use crate::view::camera::Camera;
use crate::view::density::Exposure;
use crate::view::palette::Palette;
use crate::view::render::{Image, Look, renderer_for};
use crate::{Error, Result};

/// A rule of each family but Life's own, and its maximum age, or 0 for none.
const RULES: [(&str, u8); 7] = [
    ("B036/S23", 0),   // birth on zero
    ("B3/S2-i34q", 0), // Hensel's letters
    ("B2/S34H", 0),    // hexagonal
    ("B2/S013V", 0),   // von Neumann
    ("MAPbDpJlg", 0),  // any truth table
    ("345/2/4", 0),    // Generations
    ("B3/S23", 3),     // a maximum age
];

/// The width and height of the picture that the drawing is checked in.
const VIEWPORT: [u32; 2] = [160, 120];
/// The pixels a cell at which it is checked, from close up to afar.
const ZOOMS: [f64; 5] = [2.0, 1.0, 0.125, 1.0 / 32.0, 1.0 / 150.0];

/// One thing to check.
#[derive(Clone, Copy, Debug)]
pub enum AdapterCheck {
    SelfTest,
    Kernel(KernelShape),
    /// Rule tables, range rules and twisted edges.
    Families,
    Slabs,
    Ensembles,
    Drawing,
    Balls,
}

impl AdapterCheck {
    pub fn all(gpu: &Gpu) -> Vec<Self> {
        let kernels = candidates(gpu).into_iter().map(Self::Kernel);
        let others = [Self::Families, Self::Slabs, Self::Ensembles, Self::Drawing, Self::Balls];
        [Self::SelfTest].into_iter().chain(kernels).chain(others).collect()
    }

    pub fn name(self) -> String {
        match self {
            Self::SelfTest => "the self-test".into(),
            Self::Kernel(shape) => shape.to_string(),
            Self::Families => "tables and ranges".into(),
            Self::Slabs => "slabs".into(),
            Self::Ensembles => "ensembles".into(),
            Self::Drawing => "the render pass".into(),
            Self::Balls => "the balls".into(),
        }
    }

    /// Runs the check. Returns what was compared, in words. The first thing that is wrong is an
    /// error.
    pub fn run(self, gpu: &Gpu) -> Result<String> {
        match self {
            Self::SelfTest => self_test(gpu).map(|()| "4 shaders; the answer is remembered".into()),
            Self::Kernel(shape) => check_kernel(gpu, shape),
            Self::Families => check_families(gpu),
            Self::Slabs => check_slabs(gpu),
            Self::Ensembles => check_ensembles(gpu),
            Self::Drawing => check_drawing(gpu),
            Self::Balls => check_balls(gpu),
        }
    }
}

fn wrong<T>(what: String) -> Result<T> {
    Err(Error::Mismatch(what))
}

fn other_rules() -> Result<Vec<Rule>> {
    let parse =
        |(rule, max_age): (&str, u8)| rule.parse::<Rule>()?.with_max_age(max_age.try_into().ok());
    RULES.into_iter().map(parse).collect()
}

/// Conway's rule runs on three grids, which cover both kinds of edge and of width. Each other rule
/// runs on one of them.
fn check_kernel(gpu: &Gpu, shape: KernelShape) -> Result<String> {
    const TEXEL_CELLS: u32 = 128;
    // Each grid is a little wider than a tile: by whole texels, or by a part of one too.
    let tile_width = TEXEL_CELLS * shape.tile_columns();
    let even = tile_width + 3 * TEXEL_CELLS;
    let ragged = tile_width + 333;
    let grids = [(even, Edges::Torus), (ragged, Edges::Dead), (ragged, Edges::Torus)];
    let mut rules = vec![Rule::default(); grids.len()];
    rules.extend(other_rules()?);
    let worlds: Vec<_> = rules.into_iter().zip(grids.into_iter().cycle()).collect();
    // Drivers compile in parallel, but OpenGL has one context.
    let worlds_a_thread = if gpu.info.backend == wgpu::Backend::Gl { usize::MAX } else { 1 };
    let step = step_source()?;
    let kernels = worlds.par_iter().with_min_len(worlds_a_thread).map(|&(rule, (width, edges))| {
        let world = GridSpec::new(Size::new(width, 301)?, edges, rule);
        // With no payback, every kernel is compiled, however short the run.
        let plan = Plan { payback: 0, step: step.clone(), ..Plan::new(gpu, world.size, shape) };
        let mut engine = GpuEngine::planned(gpu, world, plan)?;
        let lengths: Vec<_> = engine.textures().layout.shape.lengths().collect();
        // Three passes of each length, so that the last skips what the first two left unchanged.
        compare_steps(&mut engine, lengths.iter().map(|&length| 3 * length))?;
        Ok(lengths.len())
    });
    Ok(format!("{} kernels in {} worlds", kernels.sum::<Result<usize>>()?, worlds.len()))
}

/// Checks the kernels that step one generation a pass.
fn check_families(gpu: &Gpu) -> Result<String> {
    let worlds = [
        ("LifeHistory", Edges::Torus),
        ("LifeSuper", Edges::Sphere),
        ("Life", Edges::Klein),
        ("Bosco", Edges::Torus),
        ("R9,C4,M1,S60..110,B80..105,NC", Edges::Dead),
    ];
    for (rule, edges) in worlds {
        let world = GridSpec::new(Size::new(333, 333)?, edges, RuleFinder::stored(rule, None)?);
        let mut engine = SlabBackend::gpus(vec![gpu.clone()]).engine(world.into())?;
        compare_steps(&mut *engine, [12, 1])?;
    }
    Ok(format!("{} worlds, two with twisted edges", worlds.len()))
}

fn check_slabs(gpu: &Gpu) -> Result<String> {
    for edges in [Edges::Torus, Edges::Dead] {
        let world = GridSpec::new(Size::new(1000, 701)?, edges, Rule::default());
        let backend = SlabBackend::gpus(vec![gpu.clone()]).with_slabs(Some(3));
        compare_steps(&mut *backend.engine(world.into())?, [200, 1])?;
    }
    Ok("3 slabs, with both edges".into())
}

fn check_ensembles(gpu: &Gpu) -> Result<String> {
    let mut rules = other_rules()?;
    rules.push(Rule::default());
    for &rule in &rules {
        compare_bundles(gpu, rule, Edges::Torus)?;
        compare_bundles(gpu, rule, Edges::Dead)?;
    }
    Ok(format!("{} rules, with both edges", rules.len()))
}

/// Compares the cells after each of these steps, and then the counts.
fn compare_steps(engine: &mut dyn Engine, steps: impl IntoIterator<Item = u32>) -> Result<()> {
    let mut comparison = Comparison::new(engine)?;
    for generations in steps {
        comparison.step(generations)?;
    }
    comparison.compare_counts()
}

/// Draws a world whose left half is a soup, and whose right half is empty.
fn check_drawing(gpu: &Gpu) -> Result<String> {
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
    for pixels_a_cell in ZOOMS {
        let mut camera = Camera::new(world.space(), VIEWPORT, 1.0);
        camera.zoom(pixels_a_cell / camera.pixels_a_cell(), camera.middle());
        let look = Look { palette, grid: false, inverted: false, exposure: Exposure::ByDensity };
        let Image::Texture(target) = renderer.draw(&mut engine, Revision::new(), &camera, &look)?
        else {
            unreachable!("the engine is on the screen's device")
        };
        // Seams are marked, other copies of the torus dimmed, and neighbouring blocks blended. So
        // the cells within two pixels of an edge, or of the soup's end, prove nothing.
        let margin = (2.0 / pixels_a_cell) as i64;
        let is_close_up = camera.level() == 0;
        let pixels = wait(gpu.read_pixels(target.texture()))?;
        for (index, [red, green, blue, _]) in (0..).zip(pixels) {
            let at = camera.cell_at([index % VIEWPORT[0] as i32, index / VIEWPORT[0] as i32]);
            if !grid.grown(-margin).contains(at) || (!is_close_up && at.x.abs() < margin) {
                continue;
            }
            // Close up, every pixel shows its cell. From afar, all the soup is lit and the rest is
            // dark.
            let should_be_lit = if is_close_up { cells.get(at).is_alive() } else { at.x < 0 };
            let is_lit = [red, green, blue] != palette.dead;
            if is_lit != should_be_lit {
                return wrong(format!(
                    "the pixel over cell {at} is wrong at {pixels_a_cell:.3} pixels a cell"
                ));
            }
        }
    }
    Ok(format!("{} zooms", ZOOMS.len()))
}

fn check_balls(gpu: &Gpu) -> Result<String> {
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
        let look = BallLook { tint: Tint::Speed, theme: Palette::LIGHT };
        let pixels = BallPictures::new(&sim, size.rect(), 1.0, look)?.pixels(&sim)?;
        let (colours, _) = pixels.as_chunks::<3>();
        let pixel = |at: Point| colours[(at.y * i64::from(size.width()) + at.x) as usize];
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
