//! The worker's latest frame, as textures that egui can paint.

use std::sync::Arc;

use egui::epaint::Vertex;
use egui::{
    Color32, ColorImage, Context, Mesh, Painter, TextureHandle, TextureId, TextureOptions, Vec2,
    pos2,
};

use crate::session::NeighbourCount;
use crate::view::camera::Camera;
use crate::view::render::Image;
use crate::window::pane::Pane;
use crate::window::worker::WorldFrame;

#[derive(Default)]
pub struct Images {
    pub main: Option<WorldImage>,
    pub minimap: Option<WorldImage>,
    /// As in [`WorldFrame`].
    pub inverted: bool,
    pub neighbour_counts: Vec<NeighbourCount>,
}

pub struct WorldImage {
    /// The camera that it was drawn for.
    pub camera: Camera,
    texture: Texture,
}

enum Texture {
    Uploaded(TextureHandle),
    /// With its number as a `TextureId::User`.
    Native(u64, Arc<wgpu::TextureView>),
}

impl Images {
    pub fn update(&mut self, context: &Context, frame: WorldFrame) {
        self.main =
            Some(WorldImage::new(context, self.main.take(), 0, frame.view.camera, frame.image));
        if let Some((camera, image)) = frame.minimap {
            self.minimap = Some(WorldImage::new(context, self.minimap.take(), 1, camera, image));
        }
        self.inverted = frame.inverted;
        self.neighbour_counts = frame.neighbour_counts;
    }

    /// As [`crate::window::scene::Scene::textures`].
    pub fn native_textures(&self) -> Vec<&wgpu::TextureView> {
        let textures = self.main.iter().chain(&self.minimap).map(|image| &image.texture);
        textures
            .map_while(
                |texture| if let Texture::Native(_, view) = texture { Some(&**view) } else { None },
            )
            .collect()
    }
}

impl WorldImage {
    /// It keeps the id of the image that it replaces, which this frame's shapes may already have.
    fn new(
        context: &Context,
        old: Option<Self>,
        number: u64,
        camera: Camera,
        image: Image,
    ) -> Self {
        let size = camera.viewport().map(|side| side as usize);
        let colours = |pixels| ColorImage::new(size, bytemuck::cast_vec(pixels));
        let texture = match (image, old.map(|old| old.texture)) {
            (Image::Texture(view), _) => Texture::Native(number, view),
            (Image::Pixels(pixels), Some(Texture::Uploaded(mut handle))) => {
                // Setting a whole image would make a new texture on the device.
                match handle.resolution() == size {
                    true => handle.set_partial([0, 0], colours(pixels), TextureOptions::NEAREST),
                    false => handle.set(colours(pixels), TextureOptions::NEAREST),
                }
                Texture::Uploaded(handle)
            }
            (Image::Pixels(pixels), _) => Texture::Uploaded(context.load_texture(
                "world",
                colours(pixels),
                TextureOptions::NEAREST,
            )),
        };
        Self { camera, texture }
    }

    /// Paints it where its cells are in the pane. If the pane's camera has moved, so does the image.
    pub fn paint(&self, painter: &Painter, pane: &Pane) {
        let whole = egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        painter.image(self.texture_id(), pane.area_of_view(&self.camera), whole, Color32::WHITE);
    }

    /// Paints each of its pixels, which is one cell, as a hexagon. `lines` shows between them.
    pub fn paint_hexagons(&self, painter: &Painter, pane: &Pane, lines: Option<Color32>) {
        const CORNERS: [[f32; 2]; 6] =
            [[0.0, -4.0], [3.0, -2.0], [3.0, 2.0], [0.0, 4.0], [-3.0, 2.0], [-3.0, -2.0]];
        let (area, [across, down]) = (pane.area_of_view(&self.camera), self.camera.viewport());
        let side = area.height() / down as f32;
        let sixth = (side - if lines.is_some() { 1.0 } else { 0.0 }) / 6.0;
        if let Some(lines) = lines {
            painter.rect_filled(painter.clip_rect(), 0.0, lines);
        }
        let mut mesh = Mesh::with_texture(self.texture_id());
        let visible = painter.clip_rect().expand(side);
        for (x, y) in (0..down).flat_map(|y| (0..across).map(move |x| (x, y))) {
            let uv = pos2((x as f32 + 0.5) / across as f32, (y as f32 + 0.5) / down as f32);
            let centre = pane.slanted(area.lerp_inside(uv.to_vec2()));
            if visible.contains(centre) {
                let first = mesh.vertices.len() as u32;
                let vertex = |corner| Vertex {
                    pos: centre + sixth * Vec2::from(corner),
                    uv,
                    color: Color32::WHITE,
                };
                mesh.vertices.extend(CORNERS.map(vertex));
                (1..5).for_each(|next| mesh.add_triangle(first, first + next, first + next + 1));
            }
        }
        painter.add(mesh);
    }

    fn texture_id(&self) -> TextureId {
        match &self.texture {
            Texture::Uploaded(handle) => handle.id(),
            Texture::Native(number, _) => TextureId::User(*number),
        }
    }
}
