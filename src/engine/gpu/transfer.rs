//! Copies texels between the present texture and the host, or another slab.
//!
//! Areas are counted in stored rows. On the host, texels are in the order of [`Area::lines`].

use std::ops::Range;

use wgpu::Buffer;

use super::folding::TexturePiece;
use super::preamble::is_ragged;
use super::textures::Textures;
use crate::Result;
use crate::engine::store::Area;
use crate::engine::tiling::overlap;
use crate::gpu::{Commands, Download};
use crate::grid::texel::{self, CELLS, Texel};

/// A piece of a download, and its place in the buffer that the host reads.
#[derive(Clone)]
struct BufferedPiece {
    piece: TexturePiece,
    bytes: Range<usize>,
    /// The distance from one line to the next. wgpu needs each line to be padded.
    bytes_per_line: usize,
}

impl Textures {
    /// The texels of an area, with the cells past the world's width dead.
    pub(super) async fn request_texels(&self, area: &Area) -> Result<Download<Vec<Texel>>> {
        let pieces = place_in_a_buffer(self.layout.folding.pieces(area));
        let size = pieces.last().map_or(0, |last| last.bytes.end);
        let copy = |commands: &mut Commands<'_>, buffer: &Buffer| {
            let encoder = commands.copies();
            for BufferedPiece { piece, bytes, bytes_per_line } in &pieces {
                let layout = buffer_layout(bytes.start, *bytes_per_line);
                let target = wgpu::TexelCopyBufferInfo { buffer, layout };
                encoder.copy_texture_to_buffer(self.start_of(piece), target, extent_of(piece));
            }
        };
        let decode = {
            let area = area.clone();
            let pieces = pieces.clone();
            let world = self.layout.world;
            move |bytes: &[u8]| {
                let mut texels = join_pieces(&area, world.rule.layers(), &pieces, bytes);
                clear_past_the_edge(&area, world.size.width(), &mut texels);
                texels
            }
        };
        self.gpu.request_bytes(size as u64, copy, decode).await
    }

    /// Replaces the texels of an area. Their cells past the world's width must be dead.
    pub(super) async fn upload_texels(&self, area: &Area, texels: &[Texel]) -> Result<()> {
        self.upload_as_given(area, texels).await?;
        self.pad_last_texels(area).await
    }

    async fn upload_as_given(&self, area: &Area, texels: &[Texel]) -> Result<()> {
        let layout = buffer_layout(0, area.columns.len() * size_of::<Texel>());
        for piece in self.layout.folding.pieces(area) {
            let bytes = bytemuck::cast_slice(&texels[piece.first_texel(area)..]);
            self.gpu.upload(|queue| {
                queue.write_texture(self.start_of(&piece), bytes, layout, extent_of(&piece))
            });
        }
        // The upload's staging memory is freed when the submission is done. So a long load never
        // holds a second copy of the world.
        self.gpu.completion(self.mark_changed(area)).await
    }

    /// In a [ragged](is_ragged) world, the last texel of a row is padded with copies of the row's
    /// first cells. This makes those copies again, if a write has changed the first texel or the
    /// last.
    async fn pad_last_texels(&self, written: &Area) -> Result<()> {
        let width = self.layout.world.size.width();
        let last_column = width / CELLS;
        let is_at_the_seam = written.columns.contains(&0) || written.columns.contains(&last_column);
        if !is_ragged(self.layout.world) || !is_at_the_seam {
            return Ok(());
        }
        let column = |column| Area { columns: column..column + 1, rows: written.rows.clone() };
        let mut lasts = self.request_texels(&column(last_column)).await?.await?;
        let firsts = self.request_texels(&column(0)).await?.await?;
        for (last, first) in lasts.iter_mut().zip(firsts) {
            let first_cells = texel::to_plain(first);
            let mut cells = texel::to_plain(*last);
            // A world that is narrower than the padding is copied several times.
            for start in (width % CELLS..CELLS).step_by(width as usize) {
                cells |= first_cells << start;
            }
            *last = texel::from_plain(cells);
        }
        self.upload_as_given(&column(last_column), &lasts).await
    }

    /// Copies an area of another slab on this device to the same columns here, from row `top` on.
    pub(super) fn copy_from(&self, source: &Self, area: &Area, top: u32) {
        let target = area.moved_to(top);
        let source_pieces = source.layout.folding.pieces(area);
        let target_pieces = self.layout.folding.pieces(&target);
        self.gpu.submit(|commands| {
            let encoder = commands.copies();
            // The two slabs may be folded in different places. So there is a copy for each pair of
            // pieces that have some of the area in common.
            for from in &source_pieces {
                for to in &target_pieces {
                    let columns = overlap(&from.columns, &to.columns);
                    let lines = overlap(&from.lines, &to.lines);
                    if columns.is_empty() || lines.is_empty() {
                        continue;
                    }
                    let from = from.part(columns.clone(), lines.clone());
                    let to = to.part(columns, lines);
                    let extent = extent_of(&to);
                    encoder.copy_texture_to_texture(
                        source.start_of(&from),
                        self.start_of(&to),
                        extent,
                    );
                }
            }
            self.record_change(commands, &target);
        });
    }

    /// The first texel of a piece in the present texture, as a copy names it.
    fn start_of(&self, piece: &TexturePiece) -> wgpu::TexelCopyTextureInfo<'_> {
        let [x, y] = piece.corner;
        let origin = wgpu::Origin3d { x, y, z: 0 };
        wgpu::TexelCopyTextureInfo { origin, ..self.present().as_image_copy() }
    }
}

/// Lays pieces out in a buffer, one after another.
fn place_in_a_buffer(pieces: Vec<TexturePiece>) -> Vec<BufferedPiece> {
    let mut end = 0;
    let place = |piece: TexturePiece| {
        let bytes_per_line = (piece.columns.len() * size_of::<Texel>())
            .next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
        let start = end;
        end += bytes_per_line * piece.lines.len();
        BufferedPiece { piece, bytes: start..end, bytes_per_line }
    };
    pieces.into_iter().map(place).collect()
}

/// The texels of an area, from a buffer that holds its pieces.
fn join_pieces(area: &Area, layers: usize, pieces: &[BufferedPiece], buffer: &[u8]) -> Vec<Texel> {
    let width = area.columns.len();
    let mut texels = vec![[0; 4]; area.texel_count(layers)];
    for BufferedPiece { piece, bytes, bytes_per_line } in pieces {
        let padded_lines = buffer[bytes.clone()].chunks(*bytes_per_line);
        let lines = texels[piece.first_texel(area)..].chunks_mut(width);
        for (line, padded) in lines.zip(padded_lines) {
            let line: &mut [u8] = bytemuck::cast_slice_mut(&mut line[..piece.columns.len()]);
            line.copy_from_slice(&padded[..line.len()]);
        }
    }
    texels
}

/// Kills the cells of an area's last column of texels that lie past the world's width.
fn clear_past_the_edge(area: &Area, world_width: u32, texels: &mut [Texel]) {
    let width = area.columns.len();
    let inside = texel::within(world_width, area.columns.end - 1);
    for last in texels[width - 1..].iter_mut().step_by(width) {
        for (word, mask) in last.iter_mut().zip(inside) {
            *word &= mask;
        }
    }
}

fn extent_of(piece: &TexturePiece) -> wgpu::Extent3d {
    wgpu::Extent3d {
        width: piece.columns.len() as u32,
        height: piece.lines.len() as u32,
        depth_or_array_layers: 1,
    }
}

fn buffer_layout(offset: usize, bytes_per_line: usize) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout {
        offset: offset as u64,
        bytes_per_row: Some(bytes_per_line as u32),
        rows_per_image: None,
    }
}
