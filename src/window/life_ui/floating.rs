//! A pattern that is under the pointer, about to be pasted.

use crate::Result;
use crate::rule::Rule;
use crate::session::{Clip, Turn};

pub struct Floating {
    pub clip: Clip,
    /// What it was before each of its steps.
    earlier: Vec<Clip>,
}

impl Floating {
    pub fn new(clip: Clip) -> Self {
        Self { clip, earlier: Vec::new() }
    }

    pub fn steps(&self) -> usize {
        self.earlier.len()
    }

    pub fn turn(&mut self, turn: Turn) {
        self.earlier.iter_mut().chain([&mut self.clip]).for_each(|clip| *clip = clip.turned(turn));
    }

    pub fn step(&mut self, rule: Rule) -> Result<()> {
        let next = self.clip.stepped(rule)?;
        self.earlier.push(std::mem::replace(&mut self.clip, next));
        Ok(())
    }

    pub fn step_back(&mut self) {
        if let Some(earlier) = self.earlier.pop() {
            self.clip = earlier;
        }
    }
}
