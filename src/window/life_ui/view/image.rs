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
use crate::window::life_ui::widgets::paint_texture;
use crate::window::pane::Pane;
use crate::window::worker::WorldFrame;

/// The `TextureId::User` of each image, if it is on the window's device.
const MAIN_TEXTURE: u64 = 0;
const MINIMAP_TEXTURE: u64 = 1;

/// The corners of a hexagon, clockwise from the top, in sixths of a cell's side from its centre.
const HEXAGON: [[f32; 2]; 6] =
    [[0.0, -4.0], [3.0, -2.0], [3.0, 2.0], [0.0, 4.0], [-3.0, 2.0], [-3.0, -2.0]];

/// All that the worker's frames have brought.
#[derive(Default)]
pub struct FrameImages {
    /// `None` until the first frame.
    pub main: Option<WorldImage>,
    pub minimap: Option<WorldImage>,
    /// Whether live and dead cells have swapped colours, to keep the background steady.
    pub inverted: bool,
    pub neighbour_counts: Vec<NeighbourCount>,
}

pub struct WorldImage {
    /// The camera that the image was drawn for.
    pub camera: Camera,
    texture: ImageTexture,
}

enum ImageTexture {
    /// Pixels from the host, in a texture that egui manages.
    Uploaded(TextureHandle),
    /// A texture that was drawn on the window's device. egui knows it as `TextureId::User(number)`.
    Native { number: u64, view: Arc<wgpu::TextureView> },
}

impl FrameImages {
    pub fn update(&mut self, context: &Context, frame: WorldFrame) {
        let old = self.main.take();
        self.main =
            Some(WorldImage::new(context, old, MAIN_TEXTURE, frame.view.camera, frame.image));
        if let Some((camera, image)) = frame.minimap {
            let old = self.minimap.take();
            self.minimap = Some(WorldImage::new(context, old, MINIMAP_TEXTURE, camera, image));
        }
        self.inverted = frame.inverted;
        self.neighbour_counts = frame.neighbour_counts;
    }

    /// The textures that are to be `TextureId::User(0)`, `User(1)` and so on.
    pub fn native_textures(&self) -> Vec<&wgpu::TextureView> {
        let images = self.main.iter().chain(&self.minimap);
        let views = images.map_while(|image| match &image.texture {
            ImageTexture::Native { view, .. } => Some(view.as_ref()),
            ImageTexture::Uploaded(_) => None,
        });
        views.collect()
    }
}

impl WorldImage {
    /// The image keeps the id of the `old` image that it replaces, since this frame's shapes may already
    /// refer to that id.
    fn new(
        context: &Context,
        old: Option<Self>,
        number: u64,
        camera: Camera,
        image: Image,
    ) -> Self {
        let texture = match image {
            Image::Texture(view) => ImageTexture::Native { number, view },
            Image::Pixels(pixels) => {
                let size = camera.viewport().map(|side| side as usize);
                let pixels = ColorImage::new(size, bytemuck::cast_vec(pixels));
                ImageTexture::Uploaded(upload(context, old.map(|old| old.texture), pixels))
            }
        };
        Self { camera, texture }
    }

    /// Paints the image where its cells are in the pane. If the pane's camera has moved since the image
    /// was drawn, the image moves with it.
    pub fn paint(&self, painter: &Painter, pane: &Pane) {
        paint_texture(painter, self.texture_id(), pane.area_of_view(&self.camera));
    }

    /// Paints each pixel, which must be one cell, as a hexagon. `lines` is the colour between them.
    pub fn paint_hexagons(&self, painter: &Painter, pane: &Pane, lines: Option<Color32>) {
        let area = pane.area_of_view(&self.camera);
        let [columns, rows] = self.camera.viewport();
        let side = area.height() / rows as f32;
        // The lines are a background that shows between hexagons that are a little too small.
        let mut gap = 0.0;
        if let Some(lines) = lines {
            painter.rect_filled(painter.clip_rect(), 0.0, lines);
            gap = 1.0;
        }
        let corners = HEXAGON.map(|corner| (side - gap) / 6.0 * Vec2::from(corner));
        let visible = painter.clip_rect().expand(side);
        let mut mesh = Mesh::with_texture(self.texture_id());
        for y in 0..rows {
            for x in 0..columns {
                // Every corner has the same place in the texture, so the hexagon has that pixel's colour.
                let uv = pos2((x as f32 + 0.5) / columns as f32, (y as f32 + 0.5) / rows as f32);
                let centre = pane.slanted(area.lerp_inside(uv.to_vec2()));
                if visible.contains(centre) {
                    let vertex =
                        |corner| Vertex { pos: centre + corner, uv, color: Color32::WHITE };
                    add_hexagon(&mut mesh, corners.map(vertex));
                }
            }
        }
        painter.add(mesh);
    }

    fn texture_id(&self) -> TextureId {
        match &self.texture {
            ImageTexture::Uploaded(handle) => handle.id(),
            ImageTexture::Native { number, .. } => TextureId::User(*number),
        }
    }
}

/// Gives pixels to egui, in the old texture if there is one.
fn upload(context: &Context, old: Option<ImageTexture>, pixels: ColorImage) -> TextureHandle {
    let Some(ImageTexture::Uploaded(mut handle)) = old else {
        return context.load_texture("world", pixels, TextureOptions::NEAREST);
    };
    // Setting a whole image makes a new texture on the device, and setting a part does not.
    if handle.resolution() == pixels.resolution() {
        handle.set_partial([0, 0], pixels, TextureOptions::NEAREST);
    } else {
        handle.set(pixels, TextureOptions::NEAREST);
    }
    handle
}

/// Adds a fan of four triangles from the first corner.
fn add_hexagon(mesh: &mut Mesh, corners: [Vertex; 6]) {
    let first = mesh.vertices.len() as u32;
    mesh.vertices.extend(corners);
    for next in first + 1..first + 5 {
        mesh.add_triangle(first, next, next + 1);
    }
}
