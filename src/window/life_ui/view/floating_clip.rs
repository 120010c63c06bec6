//! A pattern that is under the pointer, about to be pasted. It can be turned and stepped first.

use std::mem;

use crate::Result;
use crate::rule::Rule;
use crate::session::{Clip, Turn};

pub struct FloatingClip {
    pub clip: Clip,
    /// The clip as it was before each of its steps, the oldest first. They are turned along with it.
    earlier: Vec<Clip>,
}

impl FloatingClip {
    pub fn new(clip: Clip) -> Self {
        Self { clip, earlier: Vec::new() }
    }

    /// The generations that the clip has been stepped.
    pub fn steps(&self) -> usize {
        self.earlier.len()
    }

    pub fn turn(&mut self, turn: Turn) {
        for clip in self.earlier.iter_mut().chain([&mut self.clip]) {
            *clip = clip.turned(turn);
        }
    }

    pub fn step(&mut self, rule: Rule) -> Result<()> {
        let next = self.clip.stepped(rule)?;
        self.earlier.push(mem::replace(&mut self.clip, next));
        Ok(())
    }

    pub fn step_back(&mut self) {
        if let Some(earlier) = self.earlier.pop() {
            self.clip = earlier;
        }
    }
}
