//! Records a run as an animation.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::framing::Framing;
use crate::grid::BigRect;
use crate::rule::Rule;
use crate::simulation::{Runner, Simulation, Watcher};
use crate::util::files;
use crate::view::density::Exposure;
use crate::view::picture::{Animation, PictureSpec, Style};
use crate::{Count, Error, Result};

/// An animation that is to be made of a run.
pub struct RecordingPlan {
    pub path: PathBuf,
    pub framing: Framing,
    pub style: Style,
    /// Whether the style's exposure gives way to the one that suits the world's first generation.
    pub chooses_the_exposure: bool,
    /// The generations from one frame to the next, which is at least 1.
    pub step: Count,
    /// Frames a second.
    pub rate: f64,
    /// Whether the run has other results. It then goes on if a frame cannot be written.
    pub has_other_results: bool,
    /// Is told of such a failure, and of where an earlier file was moved.
    pub warn: fn(String),
}

impl RecordingPlan {
    /// Whether it can be recorded during a search for a period, before the run's end is known. That
    /// needs a fixed rectangle, and a file from which frames can be removed again.
    pub(super) fn can_record_a_search(&self) -> bool {
        !self.framing.follows_the_cells() && !files::is_stream(&self.path)
    }

    /// The recorder for a search that ends by generation `cap`. The cap may be far past the real
    /// end, so it is no reason to refuse the animation as too long.
    pub(super) fn begin_search(self, simulation: &mut Simulation, cap: &Count) -> Result<Recorder> {
        let last = self.last_generation_that_fits(simulation).min(cap.clone());
        self.create(simulation, None, &last)
    }

    /// The recorder for a run of a new simulation to generation `last`. If the framing follows the
    /// cells, this first steps the whole run once to find where they go.
    pub(super) fn begin(
        self,
        simulation: &mut Simulation,
        last: &Count,
        runner: &mut Runner,
    ) -> Result<Recorder> {
        // An animation that is too long is refused as its file is created, so it is not measured.
        let fits = *last <= self.last_generation_that_fits(simulation);
        let pattern = if self.framing.follows_the_cells() && fits {
            self.bounds_of_all_frames(simulation, last, runner)?
        } else {
            None
        };
        self.create(simulation, pattern, last)
    }

    fn last_generation_that_fits(&self, simulation: &Simulation) -> Count {
        simulation.exact_generation() + &Count(&self.step.0 * (Animation::MAX_FRAMES - 1))
    }

    /// Steps through the frames, and then restarts the simulation.
    fn bounds_of_all_frames(
        &self,
        simulation: &mut Simulation,
        last: &Count,
        runner: &mut Runner,
    ) -> Result<Option<BigRect>> {
        let mut all = None;
        loop {
            if let Some(bounds) = simulation.reader().bounds()? {
                all = Some(bounds.including(all));
            }
            if simulation.exact_generation() + &self.step > *last {
                break;
            }
            runner.step(simulation, self.step.clone())?;
        }
        simulation.restart()?;
        Ok(all)
    }

    fn create(
        mut self,
        simulation: &mut Simulation,
        pattern: Option<BigRect>,
        last: &Count,
    ) -> Result<Recorder> {
        if self.chooses_the_exposure {
            self.style.exposure = Exposure::suiting(simulation)?;
        }
        let space = simulation.world().space;
        let picture_spec =
            PictureSpec::frame(space, self.framing.rect(space, pattern), self.style)?;
        let generations = simulation.exact_generation().clone()..=last.clone();
        let recorder = Recorder::new(
            &self.path,
            picture_spec,
            simulation.rule(),
            generations,
            self.step,
            self.rate,
        )?;
        Ok(Recorder {
            is_resumed: simulation.start().goal().is_some(),
            has_other_results: self.has_other_results,
            warn: self.warn,
            ..recorder
        })
    }
}

/// The frames of a run of so many generations, with the first.
fn frames_in(generations: &Count, step: &Count) -> u64 {
    Count(&generations.0 / &step.0 + 1u8).saturating_u64()
}

/// Adds a frame to an animation at the first generation, and at every `step`th after it.
pub struct Recorder {
    animation: Animation,
    picture_spec: PictureSpec,
    step: Count,
    /// The generation of the first frame.
    first: Count,
    /// The generation of the next frame.
    next: Count,
    /// Whether the run was resumed, so that an existing file may hold its first part.
    is_resumed: bool,
    /// Whether the run goes on if a frame cannot be written.
    has_other_results: bool,
    /// Why the run has gone on without the animation.
    failure: Option<Error>,
    warn: fn(String),
}

impl Recorder {
    /// Records these generations. If the run turns out to have ended sooner, the frames after its
    /// end are removed.
    pub fn new(
        path: &Path,
        picture_spec: PictureSpec,
        rule: Rule,
        generations: RangeInclusive<Count>,
        step: Count,
        rate: f64,
    ) -> Result<Self> {
        let (first, last) = generations.into_inner();
        let frames = frames_in(&(&last - &first), &step);
        Ok(Self {
            animation: Animation::create(path, picture_spec.raster(rule), rate, frames)?,
            picture_spec,
            step,
            next: first.clone(),
            first,
            is_resumed: false,
            has_other_results: false,
            failure: None,
            warn: drop,
        })
    }
}

impl Watcher for Recorder {
    fn next_stop(&self, _: &Count) -> Option<Count> {
        self.failure.is_none().then(|| self.next.clone())
    }

    fn is_due(&self, generation: &Count) -> bool {
        *generation == self.next && self.failure.is_none()
    }

    fn observe(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.next += &self.step;
        match self.animation.add(&self.picture_spec.pixels(simulation.reader())?) {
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
            let generations = simulation.exact_generation() - &self.first;
            self.animation.keep_frames(frames_in(&generations, &self.step))?;
        }
        if is_complete && !self.is_resumed {
            return self.animation.finish();
        }
        // An animation of part of a run does not replace an earlier file.
        if let Some(note) = self.animation.finish_beside_earlier()? {
            (self.warn)(note);
        }
        Ok(())
    }
}
