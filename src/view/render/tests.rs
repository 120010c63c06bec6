//! Rendered pixels, offscreen, against the cells that the camera says they show.

use std::sync::Arc;

use super::{Colouring, Image, Look, Renderer, renderer_for};
use crate::engine::cpu::CpuEngine;
use crate::engine::gpu::{GpuEngine, KernelShape, Plan};
use crate::engine::plane::{AlgorithmChoice, PlaneBackend};
use crate::engine::{Backend, CellReaderExt, Engine, EngineExt, GridSpec, SlabBackend};
use crate::gpu::{Gpu, wait};
use crate::grid::BigPoint;
use crate::grid::{Cell, Cells, Edges, Fill, Point, Rect, Soup};
use crate::simulation::Revision;
use crate::testing;
use crate::view::camera::Camera;
use crate::view::density::Exposure;
use crate::view::palette::{Colour, Palette};

const VIEWPORT: [u32; 2] = [160, 120];
const PALETTE: Palette = Palette::DARK;
/// The two renderers may differ by this much in the red, the green or the blue of any pixel.
const ROUNDING: u8 = 6;
/// Fewer than this many pixels may differ by more, because the shader rounds a pixel's place.
const ONE_IN_A_HUNDRED: usize = (VIEWPORT[0] * VIEWPORT[1] / 100) as usize;

struct Fixture {
    engine: Box<dyn Engine>,
    renderer: Box<dyn Renderer>,
    camera: Camera,
    look: Look,
}

impl Fixture {
    fn new(engine: Box<dyn Engine>) -> Self {
        Self {
            renderer: renderer_for(&*engine, None).unwrap(),
            camera: Camera::new(engine.world().space, VIEWPORT, 1.0),
            look: Look {
                palette: PALETTE,
                grid: true,
                inverted: false,
                exposure: Exposure::ByDensity,
            },
            engine,
        }
    }

    fn on_gpu(gpu: &Gpu, world: GridSpec) -> Self {
        // A plan of its own keeps the tests from tuning, and so from the user's cache.
        let plan = Plan::new(gpu, world.size, KernelShape::all(true).next().unwrap());
        Self::new(Box::new(GpuEngine::planned(gpu, world, plan).unwrap()))
    }

    fn plane(algorithm: AlgorithmChoice, rule: &str) -> Self {
        let world = testing::plane(rule.parse().unwrap());
        Self::new(PlaneBackend { algorithm, memory: None }.engine(world).unwrap())
    }

    /// A world for each renderer: the shader, and the sampled one.
    fn both(world: GridSpec) -> [Self; 2] {
        [Self::on_gpu(&testing::gpu(), world), Self::new(Box::new(CpuEngine::new(world).unwrap()))]
    }

    fn set_colouring(&mut self, colouring: Colouring) {
        self.renderer.set_colouring(&mut *self.engine, colouring).unwrap();
    }

    /// Steps from generation 0, and records each generation.
    fn run(&mut self, generations: u64) {
        for generation in 1..=generations {
            self.engine.step(1).unwrap();
            self.renderer.record(&mut *self.engine, &generation.into(), &self.camera).unwrap();
        }
    }

    fn zoom_to(&mut self, pixels_a_cell: f64) {
        self.camera.zoom(pixels_a_cell / self.camera.pixels_a_cell(), self.camera.middle());
    }

    fn place(&mut self, cells: &[(i64, i64, Cell)]) {
        for &(x, y, cell) in cells {
            let mut one =
                Cells::new(Rect::new(Point { x, y }, 1, 1), self.engine.world().rule.layers());
            one.set(Point { x, y }, cell);
            self.engine.write(&one).unwrap();
        }
    }

    fn draw(&mut self) -> Image {
        self.renderer.draw(&mut *self.engine, Revision::new(), &self.camera, &self.look).unwrap()
    }

    fn screenshot(&mut self) -> Screenshot {
        let Image::Pixels(pixels) = self.draw() else { panic!("a texture, with no screen") };
        Screenshot(pixels.into_iter().map(u32::to_ne_bytes).collect())
    }
}

struct Screenshot(Vec<[u8; 4]>);

impl Screenshot {
    fn at(&self, [x, y]: [i32; 2]) -> Colour {
        let [red, green, blue, _] = self.0[(y * VIEWPORT[0] as i32 + x) as usize];
        [red, green, blue]
    }

    /// The pixels whose colours differ by more than rounding explains.
    fn pixels_unlike(&self, other: &Self) -> Vec<[i32; 2]> {
        let differs = |&pixel: &[i32; 2]| {
            self.at(pixel).into_iter().zip(other.at(pixel)).any(|(a, b)| a.abs_diff(b) > ROUNDING)
        };
        pixels().filter(differs).collect()
    }

    /// From 0 for the dead colour to 1 for the live one.
    fn brightness(&self, pixel: [i32; 2]) -> f64 {
        let luma = |[red, green, blue]: Colour| {
            0.3 * f64::from(red) + 0.6 * f64::from(green) + 0.1 * f64::from(blue)
        };
        (luma(self.at(pixel)) - luma(PALETTE.dead)) / (luma(PALETTE.alive) - luma(PALETTE.dead))
    }
}

fn pixels() -> impl Iterator<Item = [i32; 2]> {
    (0..VIEWPORT[1] as i32).flat_map(|y| (0..VIEWPORT[0] as i32).map(move |x| [x, y]))
}

fn assert_shows_its_cells(fixture: &mut Fixture) {
    let picture = fixture.screenshot();
    let seen = [[0, 0], [159, 119]].map(|pixel| Rect::new(fixture.camera.cell_at(pixel), 1, 1));
    let cells = fixture.engine.read_around(seen[0].including(Some(seen[1]))).unwrap();
    assert!(cells.alive().count() > 100);
    for pixel in pixels() {
        let alive = cells.get(fixture.camera.cell_at(pixel)).is_alive();
        assert_eq!(picture.brightness(pixel) > 0.4, alive, "at {pixel:?}");
    }
}

#[test]
fn each_pixel_shows_the_cell_that_the_camera_says_even_past_2_to_the_24() {
    let gl = testing::gl();
    let world = |size, edges| GridSpec { edges, ..testing::world(size, "B3/S23") };
    let worlds = [world("40000003x3", Edges::Dead), world("333x217", Edges::Torus)];
    let on_gl = Fixture::on_gpu(&gl, world("333x217", Edges::Dead));
    for mut fixture in worlds.into_iter().flat_map(Fixture::both).chain([on_gl]) {
        let world = fixture.engine.world().grid().unwrap();
        fixture.engine.fill_random(&Soup::new(world.size, Fill::Density(0.9), 1).unwrap()).unwrap();
        fixture.camera.fit(Rect::new(world.size.point(world.size.width() - 20, 1), 1, 1));
        for pixels_a_cell in [1.0, 1.7, 2.0] {
            fixture.zoom_to(pixels_a_cell);
            assert_shows_its_cells(&mut fixture);
        }
    }
}

#[test]
fn close_up_there_are_grid_lines_and_each_state_has_its_colour() {
    for mut fixture in Fixture::both(testing::world("64", "345/2/5")) {
        fixture.place(&[1, 2, 4].map(|state| (i64::from(state) - 3, 0, Cell::from_state(state))));
        fixture.zoom_to(20.0);
        let picture = fixture.screenshot();
        let colours = [PALETTE.alive, PALETTE.dying[0], PALETTE.dead, PALETTE.dying[1]];
        for (x, colour) in [50, 70, 90, 110].into_iter().zip(colours) {
            assert!(
                picture.at([x, 70]).into_iter().zip(colour).all(|(a, b)| a.abs_diff(b) <= 1),
                "at {x}"
            );
        }
        let on_lines = (0..160).filter(|&x| picture.at([x, 10]) != picture.at([10, 10])).count();
        assert_eq!(on_lines, 160 / 20);
    }
}

#[test]
fn the_oldest_cells_have_the_oldest_colour() {
    let mut world = testing::world("64", "B3/S23");
    world.rule = world.rule.with_max_age(9.try_into().ok()).unwrap();
    for mut fixture in Fixture::both(world) {
        fixture.place(&[(0, 0, Cell::from_age(9)), (1, 0, Cell::from_age(5))]);
        fixture.zoom_to(20.0);
        let picture = fixture.screenshot();
        assert_eq!([picture.at([110, 70]), picture.at([90, 70])], PALETTE.ageing);
    }
}

/// In cells a pixel. They cover every `Detail` of the shader but the closest.
const DISTANCES: [f64; 9] = [1.5, 2.7, 5.0, 11.0, 12.0, 25.0, 47.0, 90.0, 95.0];

#[test]
fn a_lone_glider_is_visible_from_any_distance_and_where_it_has_moved_to() {
    for mut fixture in Fixture::both(testing::world("9000", "B3/S23")) {
        fixture.place(&[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| (x, y, Cell::ALIVE)));
        for cells_a_pixel in DISTANCES {
            fixture.engine.step(100).unwrap();
            let glider = fixture.engine.tally().unwrap().bounds.unwrap();
            fixture.camera.fit(glider);
            fixture.zoom_to(1.0 / cells_a_pixel);
            let picture = fixture.screenshot();
            let inside_seams = |&[x, y]: &[i32; 2]| x.abs_diff(80) < 40 && y.abs_diff(60) < 40;
            let lit: Vec<_> = pixels()
                .filter(inside_seams)
                .filter(|&pixel| picture.brightness(pixel) > 0.15)
                .collect();
            assert!(!lit.is_empty(), "at {cells_a_pixel} cells a pixel");
            assert!(
                lit.iter().all(|&[x, y]| x.abs_diff(80) <= 3 && y.abs_diff(60) <= 3),
                "{lit:?}"
            );
        }
    }
}

#[test]
fn when_it_is_lit_every_cell_of_a_sparse_lattice_is_bright_from_any_distance_in_every_theme() {
    for mut fixture in Fixture::both(testing::world("9000", "B3/S23")) {
        fixture.look.exposure = Exposure::Lit;
        let lattice = Rect::centred(9, 9).points().map(|at| Point { x: 7 * at.x, y: 7 * at.y });
        let lattice = Vec::from_iter(lattice);
        fixture.place(&Vec::from_iter(lattice.iter().map(|at| (at.x, at.y, Cell::ALIVE))));
        for ((_, palette), cells_a_pixel) in
            Palette::NAMED.into_iter().cycle().zip([1.3].iter().chain(&DISTANCES))
        {
            fixture.look.palette = palette;
            fixture.camera.centre_on(Point::default());
            fixture.zoom_to(1.0 / cells_a_pixel);
            let picture = fixture.screenshot();
            let green = |colour: Colour| f64::from(colour[1]);
            let contrast = |pixel| {
                (green(picture.at(pixel)) - green(palette.dead))
                    / (green(palette.alive) - green(palette.dead))
            };
            for &cell in &lattice {
                let [x, y] = fixture.camera.pixel_of(cell).map(|at| at as i32);
                let near = [-1, 0, 1]
                    .into_iter()
                    .flat_map(|across| [-1, 0, 1].map(|down| [x + across, y + down]));
                assert!(near.map(contrast).any(|share| share > 0.5), "{cell} at {cells_a_pixel}");
            }
        }
    }
}

#[test]
fn from_afar_a_pixel_shows_density_and_panning_changes_no_colour() {
    let world = testing::world("9001", "B3/S23");
    for mut fixture in Fixture::both(world) {
        for density in [0.11, 1.0] {
            fixture
                .engine
                .fill_random(&Soup::new(world.size, Fill::Density(density), 1).unwrap())
                .unwrap();
            for cells_a_pixel in DISTANCES.into_iter().skip(2) {
                fixture.camera.fit(Rect::centred(1, 1));
                fixture.zoom_to(1.0 / cells_a_pixel);
                let before = fixture.screenshot();
                fixture.camera.pan([7, -3]);
                let after = fixture.screenshot();
                let middle: Vec<_> =
                    pixels().filter(|&[x, y]| x.abs_diff(80) < 30 && y.abs_diff(60) < 30).collect();
                assert!(middle.iter().all(|&[x, y]| before.at([x, y]) == after.at([x + 7, y - 3])));
                let mean = middle.iter().map(|&pixel| before.brightness(pixel)).sum::<f64>()
                    / middle.len() as f64;
                let expected = density.powf(0.6);
                assert!((mean - expected).abs() < 0.05, "{mean} at {cells_a_pixel} cells a pixel");
            }
        }
    }
}

#[test]
fn ages_are_tracked_in_a_world_of_any_size_while_they_are_shown() {
    for mut fixture in Fixture::both(testing::world("20000", "B3/S23")) {
        fixture.place(&[(-1, 0), (0, 0), (1, 0)].map(|(x, y)| (x, y, Cell::ALIVE)));
        fixture.set_colouring(Colouring::Age);
        fixture.zoom_to(20.0);
        fixture.run(200);
        let picture = fixture.screenshot();
        assert_eq!(
            [picture.at([70, 70]), picture.at([90, 70])],
            [PALETTE.alive, PALETTE.ageing[1]]
        );
    }
}

#[test]
fn a_cell_that_has_died_leaves_a_trail_that_fades() {
    for mut fixture in Fixture::both(testing::world("64", "B3/S23")) {
        fixture.place(&[(-1, 0), (0, 0), (1, 0), (3, 2)].map(|(x, y)| (x, y, Cell::ALIVE)));
        fixture.set_colouring(Colouring::Trails);
        fixture.zoom_to(20.0);
        fixture.renderer.record(&mut *fixture.engine, &0.into(), &fixture.camera).unwrap();
        fixture.run(17);
        let picture = fixture.screenshot();
        assert_eq!(
            [[90, 70], [70, 70], [150, 110], [10, 10]].map(|pixel| picture.at(pixel)),
            [PALETTE.alive, PALETTE.trail[0], PALETTE.trail[1], PALETTE.dead]
        );
    }
}

#[test]
fn a_torus_is_dimmed_from_its_seam_on_wherever_the_view_is() {
    let world = testing::world("50", "B3/S23");
    for mut fixture in Fixture::both(world) {
        fixture.engine.fill_random(&Soup::uniform(world.size, true)).unwrap();
        fixture.zoom_to(2.0);
        fixture.camera.pan([30, 0]);
        let picture = fixture.screenshot();
        for pixel in (0..160).map(|x| [x, 60]) {
            let is_on_the_grid = world.size.rect().contains(fixture.camera.cell_at(pixel));
            assert_eq!(picture.brightness(pixel) > 0.4, is_on_the_grid, "at {pixel:?}");
        }
    }
}

#[test]
fn by_activity_a_glider_stands_out_and_a_blinker_does_not() {
    for mut fixture in Fixture::both(testing::world("9000", "B3/S23")) {
        let cells = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2), (2000, 0), (2001, 0), (2002, 0)];
        fixture.place(&cells.map(|(x, y)| (x, y, Cell::ALIVE)));
        fixture.set_colouring(Colouring::Activity);
        fixture.run(5);
        let picture = fixture.screenshot();
        let hot: Vec<_> = pixels().filter(|&pixel| picture.at(pixel) == PALETTE.hot).collect();
        assert!(
            !hot.is_empty() && hot.iter().all(|&[x, y]| x.abs_diff(80) <= 1 && y.abs_diff(60) <= 1),
            "{hot:?}"
        );
    }
}

#[test]
fn inverted_a_full_world_looks_empty() {
    let world = testing::world("500", "B0/S");
    for mut fixture in Fixture::both(world) {
        fixture.engine.step(1).unwrap();
        fixture.look.inverted = true;
        for pixels_a_cell in [0.25, 2.0] {
            fixture.zoom_to(pixels_a_cell);
            assert_eq!(fixture.screenshot().at([80, 60]), PALETTE.dead);
        }
    }
}

#[test]
fn a_world_in_slabs_looks_the_same_close_up_and_as_full_from_afar() {
    for edges in [Edges::Torus, Edges::Dead] {
        let gpu = testing::gpu();
        let world = GridSpec { edges, ..testing::world("2000x1003", "B3/S23") };
        let [whole, cut] = [1, 4].map(|slabs| {
            let engine = SlabBackend::gpus(vec![gpu.clone()])
                .with_slabs(Some(slabs))
                .engine(world.into())
                .unwrap();
            let mut fixture = Fixture::new(engine);
            fixture.engine.fill_random(&testing::soup(world, 1)).unwrap();
            [0.06, 1.0, 12.0].map(|pixels_a_cell| {
                fixture.zoom_to(pixels_a_cell);
                fixture.screenshot().0
            })
        });
        assert!(whole[1..] == cut[1..]);
        assert!(whole[0].iter().zip(&cut[0]).all(|(a, b)| a[1].abs_diff(b[1]) < 40));
    }
}

#[test]
fn the_two_renderers_draw_the_same_picture() {
    for (size, edges, rule, colouring) in [
        ("1001x703", Edges::Torus, "B3/S23", Colouring::State),
        ("1001x703", Edges::Dead, "345/2/4", Colouring::State),
        ("700x900", Edges::Torus, "Cyclic", Colouring::State),
        ("2100x300", Edges::Dead, "B3/S23", Colouring::Activity),
    ] {
        let world = GridSpec { edges, ..testing::world(size, rule) };
        let mut fixtures = Fixture::both(world);
        for fixture in &mut fixtures {
            fixture
                .engine
                .fill_random(&Soup::new(world.size, Fill::Density(0.08), 1).unwrap())
                .unwrap();
            fixture.set_colouring(colouring);
            fixture.run(31);
        }
        for pixels_a_cell in [0.07, 0.12, 0.3, 0.6, 0.8, 1.0, 3.3, 8.0, 17.0] {
            let [shader, sampled] = fixtures.each_mut().map(|fixture| {
                fixture.zoom_to(pixels_a_cell);
                fixture.camera.centre_on(world.size.point(2, 3));
                fixture.screenshot()
            });
            let differing = shader.pixels_unlike(&sampled);
            assert!(
                differing.len() < ONE_IN_A_HUNDRED,
                "{size} by {colouring:?} at {pixels_a_cell}: {differing:?}"
            );
        }
    }
}

#[test]
fn on_the_screens_device_an_image_is_a_texture_that_is_used_again_once_it_is_dropped() {
    let gpu = testing::gpu();
    let world = testing::world("64", "B3/S23");
    let mut fixture = Fixture::on_gpu(&gpu, world);
    fixture.engine.fill_random(&testing::soup(world, 1)).unwrap();
    let through_the_host = fixture.screenshot();
    fixture.renderer = renderer_for(&*fixture.engine, Some(&gpu)).unwrap();
    let mut texture = || match fixture.draw() {
        Image::Texture(view) => view,
        Image::Pixels(_) => panic!("a copy through the host"),
    };
    let (first, second) = (texture(), texture());
    assert!(
        first != second && wait(gpu.read_pixels(first.texture())).unwrap() == through_the_host.0
    );
    let dropped = second.texture().clone();
    drop(second);
    assert!(*texture().texture() == dropped);
}

#[test]
fn the_plane_is_drawn_exactly_at_any_place_and_a_lone_cell_shows_from_any_distance() {
    let mut fixture = Fixture::plane(AlgorithmChoice::Auto(None), "B3/S23");
    fixture
        .engine
        .fill_random(&Soup::new("300".parse().unwrap(), Fill::Density(0.5), 1).unwrap())
        .unwrap();
    for pixels_a_cell in [1.0, 1.7, 2.0] {
        fixture.zoom_to(pixels_a_cell);
        assert_shows_its_cells(&mut fixture);
    }

    let far = BigPoint::from([3, -5].map(|base| num_bigint::BigInt::from(base).pow(99)));
    let mut cell = Cells::new(Rect::centred(1, 1), 1);
    cell.set(Point::default(), Cell::ALIVE);
    fixture.engine.clear().unwrap();
    fixture.engine.tree_mut().unwrap().unwrap().write(&far, &cell);
    fixture.camera.centre_on(&far);
    for _ in 0..150 {
        let picture = fixture.screenshot();
        let place = fixture.camera.pixel_of(&far);
        let lit = Vec::from_iter(pixels().filter(|&pixel| picture.brightness(pixel) > 0.05));
        let is_near = |pixel: &[i32; 2]| {
            (0..2).all(|axis| (f64::from(pixel[axis]) - place[axis]).abs() < 3.0)
        };
        assert!(
            !lit.is_empty() && lit.iter().all(is_near),
            "{lit:?} at level {}",
            fixture.camera.level()
        );
        fixture.camera.zoom(0.3, fixture.camera.middle());
    }
}

#[test]
fn a_plane_on_the_gpu_is_drawn_from_its_textures_as_it_is_from_its_tree() {
    let gpu = testing::gpu();
    let on_gpu = AlgorithmChoice::Dense(Arc::new(SlabBackend::gpus(vec![gpu.clone()])));
    let mut fixtures =
        [on_gpu, AlgorithmChoice::Hashlife].map(|algorithm| Fixture::plane(algorithm, "345/2/4"));
    let place = BigPoint::from([3, -5].map(|base| num_bigint::BigInt::from(base).pow(99)));
    for fixture in &mut fixtures {
        let mut cells = Cells::new(Rect::centred(700, 500), fixture.engine.world().rule.layers());
        let mut random = fastrand::Rng::with_seed(1);
        cells
            .rect()
            .points()
            .filter(|_| random.u8(..12) == 0)
            .for_each(|at| cells.set(at, Cell::ALIVE));
        fixture.engine.tree_mut().unwrap().unwrap().write(&place, &cells);
        fixture.engine.step(31).unwrap();
    }
    // The last views reach past the grid, which is about 3000 cells wide.
    for pixels_a_cell in [17.0, 3.3, 1.0, 0.6, 0.12, 0.03, 0.01] {
        let [shader, sampled] = fixtures.each_mut().map(|fixture| {
            fixture.zoom_to(pixels_a_cell);
            fixture.camera.centre_on(&place);
            fixture.screenshot()
        });
        assert!(pixels().any(|pixel| sampled.at(pixel) != PALETTE.dead));
        assert!(shader.pixels_unlike(&sampled).len() < ONE_IN_A_HUNDRED, "at {pixels_a_cell}");
    }

    let [shader, _] = &mut fixtures;
    shader.renderer = renderer_for(&*shader.engine, Some(&gpu)).unwrap();
    assert!(matches!(shader.draw(), Image::Texture(_)));
}
