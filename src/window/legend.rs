//! A scale of colours, with what its two ends mean.

use egui::{Mesh, Sense, Ui, vec2};

use super::theme::colour;
use crate::view::palette::Colour;

/// Adds a gradient through `stops` to a horizontal layout, between the labels of its two ends.
pub fn colour_scale(ui: &mut Ui, first: &str, last: &str, stops: &[Colour]) {
    ui.label(first);
    let (area, _) = ui.allocate_exact_size(vec2(96.0, 10.0), Sense::hover());
    // A strip of triangles, with a vertex at the top and at the bottom for each stop.
    let mut mesh = Mesh::default();
    for (index, &stop) in stops.iter().enumerate() {
        let across = index as f32 / (stops.len() - 1) as f32;
        for down in [0.0, 1.0] {
            mesh.colored_vertex(area.lerp_inside(vec2(across, down)), colour(stop));
        }
    }
    for corner in 2..mesh.vertices.len() as u32 {
        mesh.add_triangle(corner - 2, corner - 1, corner);
    }
    ui.painter().add(mesh);
    ui.label(last);
}
