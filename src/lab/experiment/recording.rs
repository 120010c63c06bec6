//! Records a run as an animation.

use std::ops::RangeInclusive;
use std::path::Path;

use crate::rule::Rule;
use crate::simulation::{Simulation, Watcher};
use crate::view::picture::{Animation, Shot};
use crate::{Count, Error, Result};

pub struct Recording {
    animation: Animation,
    shot: Shot,
    step: Count,
    /// The generation of the next frame.
    next: Count,
    first: Count,
    /// Whether the run was resumed, so that an existing file may hold its first part.
    pub is_resumed: bool,
    /// Whether the run has other results. It then goes on if a frame cannot be written.
    pub has_other_results: bool,
    /// Why the run has gone on without the animation.
    failure: Option<Error>,
    /// Called with a note on that, or on where an existing file was moved.
    pub warn: fn(String),
}

impl Recording {
    /// Records a frame of the first generation, and of every `step`th after it. If the run
    /// turns out to have ended sooner, the frames after that are removed.
    pub fn new(
        path: &Path,
        shot: Shot,
        rule: Rule,
        generations: RangeInclusive<Count>,
        step: Count,
        rate: f64,
    ) -> Result<Self> {
        let (first, last) = generations.into_inner();
        let frames = frames_in(&(&last - &first), &step);
        Ok(Self {
            animation: Animation::create(path, shot.raster(rule), rate, frames)?,
            first: first.clone(),
            is_resumed: false,
            has_other_results: false,
            failure: None,
            warn: drop,
            shot,
            step,
            next: first,
        })
    }
}

fn frames_in(generations: &Count, step: &Count) -> u64 {
    Count(&generations.0 / &step.0 + 1u8).saturating_u64()
}

impl Watcher for Recording {
    fn next_stop(&self, _: &Count) -> Option<Count> {
        self.failure.is_none().then(|| self.next.clone())
    }

    fn is_due(&self, generation: &Count) -> bool {
        *generation == self.next && self.failure.is_none()
    }

    fn observe(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.next += &self.step;
        match self.animation.add(&self.shot.pixels(simulation.cells())?) {
            Err(error) if self.has_other_results => {
                (self.warn)(format!("{error}; the run goes on without it"));
                self.failure = Some(error);
                Ok(())
            }
            added => added,
        }
    }

    fn finish(mut self: Box<Self>, simulation: &mut Simulation, is_complete: bool) -> Result<()> {
        if let Some(error) = self.failure {
            return Err(error);
        }
        if is_complete {
            self.animation.keep_frames(frames_in(
                &(simulation.exact_generation() - &self.first),
                &self.step,
            ))?;
        }
        if is_complete && !self.is_resumed {
            return self.animation.finish();
        }
        if let Some(note) = self.animation.finish_beside_earlier()? {
            (self.warn)(note);
        }
        Ok(())
    }
}
