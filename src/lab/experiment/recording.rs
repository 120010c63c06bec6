//! Records a run as an animation.

use std::ops::RangeInclusive;
use std::path::Path;

use super::Watcher;
use crate::Result;
use crate::simulation::Simulation;
use crate::view::picture::{Animation, Shot};

pub struct Recording {
    animation: Animation,
    shot: Shot,
    step: u64,
    /// The generation of the next frame.
    next: u64,
    first: u64,
    /// Whether the run was resumed, so that an existing file may hold its first part.
    pub is_resumed: bool,
    /// Called with a note on where an existing file was moved.
    pub warn: fn(String),
}

impl Recording {
    /// A frame of the first generation, and of every `step`th after it. If the run
    /// turns out to have ended sooner, the frames after that are removed.
    pub fn new(
        path: &Path,
        shot: Shot,
        generations: RangeInclusive<u64>,
        step: u64,
        rate: f64,
    ) -> Result<Self> {
        let frames = ((generations.end() - generations.start()) / step).saturating_add(1);
        Ok(Self {
            animation: Animation::create(path, shot.raster(), rate, frames)?,
            first: *generations.start(),
            is_resumed: false,
            warn: drop,
            shot,
            step,
            next: *generations.start(),
        })
    }
}

impl Watcher for Recording {
    fn next_stop(&self, _: u64) -> u64 {
        self.next
    }

    fn is_due(&self, generation: u64) -> bool {
        generation == self.next
    }

    fn observe(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.next = self.next.saturating_add(self.step);
        self.animation.add(&self.shot.pixels(simulation.cells())?)
    }

    fn finish(mut self: Box<Self>, simulation: &mut Simulation, is_complete: bool) -> Result<()> {
        if is_complete {
            self.animation.keep_frames((simulation.generation() - self.first) / self.step + 1)?;
        }
        if is_complete && !self.is_resumed {
            return self.animation.finish();
        }
        self.animation.finish_beside_earlier().map(|note| note.into_iter().for_each(self.warn))
    }
}
