//! A pattern that is under the pointer, about to be pasted. It can be turned and stepped first.

use std::mem;

use crate::grid::{Point, Rect, Turn};
use crate::rule::Rule;
use crate::simulation::Clip;
use crate::window::worker::SessionState;
use crate::{Count, Result};

pub struct FloatingClip {
    /// The pattern, with all of its own states.
    clip: Clip,
    /// The clip as it was before each of its steps, the oldest first. They are turned along with it.
    earlier: Vec<Clip>,
    /// The clip under the rule that it was last to be pasted under. `None` since it has changed.
    prepared: Option<Clip>,
    /// Whether an empty world takes the clip's rule.
    pub may_change_the_rule: bool,
}

impl FloatingClip {
    pub fn new(clip: Clip) -> Self {
        Self { clip, earlier: Vec::new(), prepared: None, may_change_the_rule: true }
    }

    /// The generations that the clip has been stepped.
    pub fn steps(&self) -> usize {
        self.earlier.len()
    }

    /// The clip's rule, if this world has another. It has the world's maximum age, if it can have one.
    pub fn other_rule(&self, state: &SessionState) -> Option<Rule> {
        let present = state.world.rule;
        let own = self.clip.rule.filter(|own| !own.acts_as(&present.without_max_age()))?;
        Some(own.with_max_age(present.max_age()).unwrap_or(own))
    }

    /// The rule that this world takes when the clip is pasted, if it takes any.
    pub fn new_rule(&self, state: &SessionState) -> Option<Rule> {
        self.other_rule(state).filter(|_| self.may_change_the_rule && state.is_empty())
    }

    /// The rule that this world has once the clip is pasted.
    pub fn final_rule(&self, state: &SessionState) -> Rule {
        self.new_rule(state).unwrap_or(state.world.rule)
    }

    /// The cells that a click would lay in this world.
    pub fn prepared(&mut self, state: &SessionState) -> &Clip {
        let rule = self.final_rule(state);
        self.prepared.take_if(|clip| clip.rule != Some(rule));
        self.prepared.get_or_insert_with(|| self.clip.under(rule))
    }

    /// The clip's width and height, as a rectangle about (0, 0).
    pub fn rect(&self) -> Rect {
        self.clip.rect_at(Point::default())
    }

    /// How many of its cells a click would leave out, as of the last [`FloatingClip::prepared`].
    pub fn cells_left_out(&self) -> Count {
        let population = |clip: &Clip| clip.cells().tree.population();
        let laid = self.prepared.as_ref().unwrap_or(&self.clip);
        &population(&self.clip) - &population(laid)
    }

    pub fn turn(&mut self, turn: Turn) {
        self.prepared = None;
        for clip in self.earlier.iter_mut().chain([&mut self.clip]) {
            *clip = clip.turned(turn);
        }
    }

    pub fn step(&mut self, state: &SessionState) -> Result<()> {
        let next = self.clip.stepped(self.final_rule(state))?;
        self.prepared = None;
        self.earlier.push(mem::replace(&mut self.clip, next));
        Ok(())
    }

    pub fn step_back(&mut self) {
        if let Some(earlier) = self.earlier.pop() {
            self.prepared = None;
            self.clip = earlier;
        }
    }
}
