//! A progress bar, shown only on a terminal.

use std::fmt::Write;

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::Count;
use crate::engine::WorldSpec;
use crate::grid::Topology;
use crate::util::format;

/// A bar on standard error, which is cleared when this is dropped.
pub struct Progress(ProgressBar);

impl Progress {
    /// For a run of this many generations.
    pub fn new(generations: &Count, world: WorldSpec) -> Self {
        let Some(Topology { size, .. }) = world.space.grid() else {
            // Hashlife speeds up as it goes, so the time left is not estimated.
            let bar = ProgressBar::no_length().with_prefix(generations.brief());
            return Self::styled(bar, style("{spinner} {msg}/{prefix} generations, {elapsed}"));
        };
        let rate = move |state: &ProgressState, out: &mut dyn Write| {
            let _ = out.write_str(&format::scaled(state.per_sec() * size.area() as f64));
        };
        let style = style("{wide_bar} {human_pos}/{human_len}, {rate} cells/s, {eta} left");
        Self::styled(ProgressBar::new(generations.saturating_u64()), style.with_key("rate", rate))
    }

    /// For a number of other things, such as runs or soups.
    pub fn counting(count: u64, things: &str) -> Self {
        let template = format!("{{wide_bar}} {{human_pos}}/{{human_len}} {things}, {{eta}} left");
        Self::styled(ProgressBar::new(count), style(&template))
    }

    fn styled(bar: ProgressBar, style: ProgressStyle) -> Self {
        Self(bar.with_style(style).with_finish(ProgressFinish::AndClear))
    }

    /// Starts the bar at what an earlier run has done. That does not count towards the rate.
    pub fn resume_at(&self, done: u64) {
        self.0.set_position(done);
        self.0.reset_eta();
    }

    /// Changes the number of things that there are in all.
    pub fn set_total(&self, count: u64) {
        self.0.set_length(count);
    }

    /// Hides the bar while something else is written.
    pub fn suspend(&self, write: impl FnOnce()) {
        self.0.suspend(write);
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }

    pub fn show(&self, done: impl Into<Count>) {
        let done = done.into();
        // A bar with no length shows a count that may pass 64 bits, and is slow to format.
        if self.0.length().is_none() && !self.0.is_hidden() {
            self.0.set_message(done.brief());
        }
        self.0.set_position(done.saturating_u64());
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}
