//! Puts the balls in the box, with no overlaps: at random, or in rows if they are too dense for
//! that.

use std::f64::consts::{PI, TAU};

use fastrand::Rng;

use super::{Ball, BallSettings};
use crate::{Error, Result};

/// Discs that are dropped at random jam when they cover about this much of a plane.
const JAMMING_DENSITY: f64 = 0.55;
/// The tries for each ball, on average, before rows are used instead.
const TRIES: u64 = 30;
/// Up to this many balls, random placement is tried even if they do not fit in rows.
const SMALL_COUNT: u64 = 10_000;

impl BallSettings {
    /// The initial balls, sorted by position so that neighbours are close in memory.
    pub fn place(&self) -> Result<Vec<Ball>> {
        self.check()?;
        let mut random = Rng::with_seed(self.seed);
        let rows = (self.count <= Self::MAX_COUNT).then(|| self.rows(self.count)).flatten();
        let cover = PI * self.radius.at(0.5).powi(2) * self.count as f64 / self.size.area() as f64;
        let tries_random = cover < JAMMING_DENSITY && (rows.is_some() || self.count <= SMALL_COUNT);
        let mut balls = match tries_random.then(|| self.scatter(&mut random)).flatten() {
            Some(balls) => balls,
            None => self.place_in_rows(rows.ok_or_else(|| self.too_many())?, &mut random),
        };
        let band = |ball: &Ball| (ball.position[1] / (4.0 * self.radius.most)) as u32;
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

    /// Each ball's radius is drawn from its own slice of the range, the largest first. So whether
    /// the balls fit does not depend on the seed.
    fn ball(&self, number: u64, random: &mut Rng) -> Ball {
        let radius = self.radius.at(1.0 - (number as f64 + random.f64()) / self.count as f64);
        let speed = self.speed.at(random.f64());
        let (sine, cosine) = (TAU * random.f64()).sin_cos();
        Ball { position: [0.0; 2], velocity: [speed * cosine, speed * sine], radius }
    }

    /// Drops each ball at random until it overlaps no other. `None` if that takes too many tries.
    fn scatter(&self, random: &mut Rng) -> Option<Vec<Ball>> {
        let sides = [self.size.width(), self.size.height()].map(f64::from);
        let cell = (2.0 * self.radius.most + self.clearance())
            .max((self.size.area() as f64 / self.count as f64).sqrt());
        // The last ball in each cell of a grid with a border, and for each ball the one before it.
        let [across, down] = sides.map(|side| (side / cell) as usize + 3);
        let mut heads = vec![u32::MAX; across * down];
        let mut links = Vec::<u32>::new();
        let mut balls = Vec::<Ball>::with_capacity(self.count as usize);
        let mut tries = TRIES * (self.count + 1000);
        for number in 0..self.count {
            let mut ball = self.ball(number, random);
            let home = loop {
                tries = tries.checked_sub(1)?;
                ball.position =
                    sides.map(|side| ball.radius + random.f64() * (side - 2.0 * ball.radius));
                let corner = (ball.position[1] / cell) as usize * across
                    + (ball.position[0] / cell) as usize;
                let near = (0..9).map(|index| heads[corner + index / 3 * across + index % 3]);
                let known = |number: u32| (number != u32::MAX).then_some(number as usize);
                let mut others = near.flat_map(|last| {
                    std::iter::successors(known(last), |&other| known(links[other]))
                });
                if others.all(|other| self.are_apart(&ball, &balls[other])) {
                    break corner + across + 1;
                }
            };
            links.push(std::mem::replace(&mut heads[home], number as u32));
            balls.push(ball);
        }
        Some(balls)
    }

    /// A gap that the device's rounding cannot close.
    fn clearance(&self) -> f64 {
        f64::from(self.size.width().max(self.size.height())) * 1e-8 + self.radius.most * 1e-6
    }

    fn are_apart(&self, a: &Ball, b: &Ball) -> bool {
        let [x, y] = [0, 1].map(|axis| a.position[axis] - b.position[axis]);
        x * x + y * y > (a.radius + b.radius + self.clearance()).powi(2)
    }

    /// Each row's height and capacity, or `None` if `count` balls do not fit.
    fn rows(&self, count: u64) -> Option<Vec<(f64, u64)>> {
        let mut rows = Vec::new();
        let mut placed = 0;
        let [width, mut room] =
            [self.size.width(), self.size.height()].map(|side| f64::from(side) + self.clearance());
        while placed < count {
            let height =
                2.0 * self.radius.at(1.0 - placed as f64 / count as f64) + self.clearance();
            room -= height;
            if room < 0.0 {
                return None;
            }
            rows.push((height, (width / height) as u64));
            placed += (width / height) as u64;
        }
        Some(rows)
    }

    /// The room that is left over is shared among the rows, and among the places in each.
    fn place_in_rows(&self, rows: Vec<(f64, u64)>, random: &mut Rng) -> Vec<Ball> {
        let mut numbers = 0..self.count;
        let mut members = Vec::new();
        for (height, places) in rows {
            let row =
                numbers.by_ref().take(places as usize).map(|number| self.ball(number, random));
            members.push((height, Vec::from_iter(row)));
        }
        random.shuffle(&mut members);
        let stretch =
            f64::from(self.size.height()) / members.iter().map(|(height, _)| height).sum::<f64>();
        let mut top = 0.0;
        let mut balls = Vec::with_capacity(self.count as usize);
        for (height, mut row) in members {
            random.shuffle(&mut row);
            let pitch = f64::from(self.size.width()) / row.len() as f64;
            balls.extend(row.into_iter().zip(0..).map(|(ball, place)| Ball {
                position: [(f64::from(place) + 0.5) * pitch, top + height * stretch / 2.0],
                ..ball
            }));
            top += height * stretch;
        }
        balls
    }
}
