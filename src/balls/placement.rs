//! Puts the balls in the box, with no overlaps: at random, or in rows if they are too dense for
//! that.

use std::f64::consts::{PI, TAU};
use std::iter::successors;

use fastrand::Rng;

use super::ball::Ball;
use super::settings::BallSettings;
use crate::{Error, Result};

/// Discs that are dropped at random jam when they cover about this share of a box.
const JAMMING_DENSITY: f64 = 0.55;
/// The tries for each ball, on average, before rows are used instead.
const TRIES: u64 = 30;
/// The tries are counted as if there were this many more balls, so that a few have plenty.
const SPARE_BALLS: u64 = 1000;
/// Up to this many balls, random placement is tried even if they do not fit in rows.
const SMALL_COUNT: u64 = 10_000;
/// The balls are sorted in bands that are this many of the greatest radius tall.
const BAND_RADII: f64 = 4.0;

/// A row of balls, when they are placed in rows.
struct BallRow {
    /// The width of its first and largest ball, with the clearance.
    height: f64,
    /// The most balls that it holds.
    places: u64,
}

/// The balls that have been dropped so far, filed by the cell of a grid that each lies in. Each
/// cell has a linked list of its balls' numbers. The grid has a border, so every cell of the box
/// has eight others around it.
struct DroppedBalls {
    balls: Vec<Ball>,
    cell_side: f64,
    cells_across: usize,
    /// The last ball in each cell.
    heads: Vec<u32>,
    /// For each ball, the one before it in its cell.
    links: Vec<u32>,
}

impl DroppedBalls {
    const END_OF_LIST: u32 = u32::MAX;

    /// An empty grid over a box with these sides, with room for `count` balls.
    fn new(sides: [f64; 2], cell_side: f64, count: usize) -> Self {
        let [cells_across, cells_down] = sides.map(|side| (side / cell_side) as usize + 3);
        Self {
            balls: Vec::with_capacity(count),
            cell_side,
            cells_across,
            heads: vec![Self::END_OF_LIST; cells_across * cells_down],
            links: Vec::new(),
        }
    }

    /// The cell above and to the left of a ball's own: the first of the nine around it.
    fn corner_cell(&self, ball: &Ball) -> usize {
        let [column, row] = ball.position.map(|pixels| (pixels / self.cell_side) as usize);
        row * self.cells_across + column
    }

    /// The balls in the nine cells around a ball.
    fn near(&self, ball: &Ball) -> impl Iterator<Item = &Ball> {
        let corner = self.corner_cell(ball);
        let cells = (0..9).map(move |index| corner + index / 3 * self.cells_across + index % 3);
        let listed = |entry: u32| (entry != Self::END_OF_LIST).then_some(entry as usize);
        let numbers = cells.flat_map(move |cell| {
            successors(listed(self.heads[cell]), move |&number| listed(self.links[number]))
        });
        numbers.map(|number| &self.balls[number])
    }

    fn push(&mut self, ball: Ball) {
        let cell = self.corner_cell(&ball) + self.cells_across + 1;
        self.links.push(self.heads[cell]);
        self.heads[cell] = self.balls.len() as u32;
        self.balls.push(ball);
    }
}

impl BallSettings {
    /// The initial balls, sorted by position so that neighbours are close in memory.
    pub fn place(&self) -> Result<Vec<Ball>> {
        self.check()?;
        let mut random = Rng::with_seed(self.seed);
        let rows = if self.count <= Self::MAX_COUNT { self.rows(self.count) } else { None };
        let ball_area = PI * self.radius.at(0.5).powi(2);
        let covered_share = ball_area * self.count as f64 / self.size.area() as f64;
        let is_worth_scattering =
            covered_share < JAMMING_DENSITY && (rows.is_some() || self.count <= SMALL_COUNT);
        let scattered = if is_worth_scattering { self.scatter(&mut random) } else { None };

        let mut balls = match (scattered, rows) {
            (Some(balls), _) => balls,
            (None, Some(rows)) => self.place_in_rows(rows, &mut random),
            (None, None) => return Err(self.too_many()),
        };
        let band = |ball: &Ball| (ball.position[1] / (BAND_RADII * self.radius.most)) as u32;
        balls.sort_by(|a, b| band(a).cmp(&band(b)).then(a.position[0].total_cmp(&b.position[0])));
        Ok(balls)
    }

    /// The error for balls that do not fit, which says how many would.
    fn too_many(&self) -> Error {
        // A binary search for the most balls that fit in rows.
        let mut room = 0;
        for bit in (0..=Self::MAX_COUNT.ilog2()).rev() {
            if self.rows(room | 1 << bit).is_some() {
                room |= 1 << bit;
            }
        }
        let Self { count, size, radius, .. } = self;
        Error::Limit(if room >= Self::MAX_COUNT {
            format!("{count} balls are past the limit of {}", Self::MAX_COUNT)
        } else {
            format!(
                "{count} balls of radius {radius} do not fit in a {size} box; about {room} would"
            )
        })
    }

    /// A ball with a random radius and velocity, and no position yet. Each ball's radius is drawn
    /// from its own slice of the range, the largest first. So whether the balls fit does not depend
    /// on the seed.
    fn ball(&self, number: u64, random: &mut Rng) -> Ball {
        let radius = self.radius.at(1.0 - (number as f64 + random.f64()) / self.count as f64);
        let speed = self.speed.at(random.f64());
        let (sine, cosine) = (TAU * random.f64()).sin_cos();
        Ball { position: [0.0; 2], velocity: [speed * cosine, speed * sine], radius }
    }

    /// Drops each ball at random until it overlaps no other. `None` if that takes too many tries.
    fn scatter(&self, random: &mut Rng) -> Option<Vec<Ball>> {
        let sides = [self.size.width(), self.size.height()].map(f64::from);
        // Balls that overlap must be in adjacent cells, and there is no use for more cells than
        // balls.
        let widest_ball = 2.0 * self.radius.most + self.clearance();
        let cell_side = widest_ball.max((self.size.area() as f64 / self.count as f64).sqrt());
        let mut dropped = DroppedBalls::new(sides, cell_side, self.count as usize);
        let mut tries_left = TRIES * (self.count + SPARE_BALLS);
        for number in 0..self.count {
            let mut ball = self.ball(number, random);
            loop {
                tries_left = tries_left.checked_sub(1)?;
                ball.position =
                    sides.map(|side| ball.radius + random.f64() * (side - 2.0 * ball.radius));
                if dropped.near(&ball).all(|other| self.are_apart(&ball, other)) {
                    break;
                }
            }
            dropped.push(ball);
        }
        Some(dropped.balls)
    }

    /// A gap that the device's rounding cannot close. It rounds a position to a share of the box's
    /// longer side, and a radius to single precision.
    fn clearance(&self) -> f64 {
        f64::from(self.size.width().max(self.size.height())) * 1e-8 + self.radius.most * 1e-6
    }

    fn are_apart(&self, a: &Ball, b: &Ball) -> bool {
        let [x, y] = [0, 1].map(|axis| a.position[axis] - b.position[axis]);
        x * x + y * y > (a.radius + b.radius + self.clearance()).powi(2)
    }

    /// The rows that `count` balls fill, the largest balls first. `None` if they do not fit.
    fn rows(&self, count: u64) -> Option<Vec<BallRow>> {
        // Each ball has a clearance, but the last of a row or a column needs none.
        let width = f64::from(self.size.width()) + self.clearance();
        let mut height_left = f64::from(self.size.height()) + self.clearance();
        let mut rows = Vec::new();
        let mut placed = 0;
        while placed < count {
            let greatest_radius = self.radius.at(1.0 - placed as f64 / count as f64);
            let height = 2.0 * greatest_radius + self.clearance();
            height_left -= height;
            if height_left < 0.0 {
                return None;
            }
            let places = (width / height) as u64;
            rows.push(BallRow { height, places });
            placed += places;
        }
        Some(rows)
    }

    /// Fills the rows, and shuffles both the rows and the balls in each. The room that is left over
    /// is shared among the rows, and among the places in each.
    fn place_in_rows(&self, rows: Vec<BallRow>, random: &mut Rng) -> Vec<Ball> {
        let mut numbers = 0..self.count;
        let mut filled_rows = Vec::new();
        for BallRow { height, places } in rows {
            let row =
                numbers.by_ref().take(places as usize).map(|number| self.ball(number, random));
            filled_rows.push((height, Vec::from_iter(row)));
        }
        random.shuffle(&mut filled_rows);

        let used_height: f64 = filled_rows.iter().map(|(height, _)| height).sum();
        let stretch = f64::from(self.size.height()) / used_height;
        let mut top = 0.0;
        let mut balls = Vec::with_capacity(self.count as usize);
        for (height, mut row) in filled_rows {
            random.shuffle(&mut row);
            let spacing = f64::from(self.size.width()) / row.len() as f64;
            let y = top + height * stretch / 2.0;
            for (place, ball) in row.into_iter().enumerate() {
                let x = (place as f64 + 0.5) * spacing;
                balls.push(Ball { position: [x, y], ..ball });
            }
            top += height * stretch;
        }
        balls
    }
}
