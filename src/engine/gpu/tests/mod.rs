//! The GPU engine without blocking, and its shaders without a GPU. `engine::tests` compares its
//! results with the reference's in every kind of world.

mod polling;
mod translation;
