//! The second scene: balls that bounce in a box. Lengths are in pixels, and time is in steps.
//!
//! A step is cut into sub-steps. In each, every ball chooses the ball that it would meet first, and
//! two that choose each other bounce. No ball is in two collisions at once, so none can gain
//! energy; a third that touches them collides in the next sub-step.

mod ball;
mod physics;
mod placement;
mod reference;
mod render;
mod settings;
mod sim;
mod verify;

#[cfg(test)]
mod tests;

pub use ball::{Ball, kinetic_energy};
pub use physics::Physics;
pub use reference::ReferenceSubstep;
pub use render::{BallLook, BallPictures, BallRenderer, Tint};
pub use settings::{BallSettings, Collisions, Span};
pub use sim::BallSim;
pub use verify::BallCheck;

/// The source of every shader of this scene.
#[cfg(test)]
pub fn sources() -> [crate::gpu::shader::ShaderSource; 3] {
    [sim::source(), render::source(true), render::source(false)]
}
