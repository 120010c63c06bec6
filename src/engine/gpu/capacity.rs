//! How much memory a world takes on a device, and whether it fits one texture.

use wgpu::DeviceType;

use super::folding::Folding;
use crate::gpu::{Gpu, is_software};
use crate::grid::Size;
use crate::grid::texel::{CELLS, Texel};
use crate::rule::Rule;

const TEXEL_BYTES: u64 = size_of::<Texel>() as u64;

/// The host's memory that a world on this device takes: both its textures if the device has no
/// memory of its own, and otherwise none.
pub fn host_bytes_needed(gpu: &Gpu, size: Size, rule: Rule) -> u64 {
    let shares_memory = is_software(&gpu.info) || gpu.info.device_type == DeviceType::IntegratedGpu;
    if shares_memory { 2 * texture_bytes(gpu, size, rule) } else { 0 }
}

/// The size of one of a world's two textures. If the world cannot be folded into a texture, it is
/// about the sum over the slabs that it needs, and is more than any texture can hold.
pub fn texture_bytes(gpu: &Gpu, size: Size, rule: Rule) -> u64 {
    if let Some(folding) = Folding::new(size, rule.layers(), gpu.limits.max_texture_dimension_2d) {
        return folding.bytes();
    }
    let texels_a_layer = u64::from(size.width().div_ceil(CELLS)) * u64::from(size.height());
    let unfolded = texels_a_layer.saturating_mul(TEXEL_BYTES * rule.layers() as u64);
    unfolded.max(largest_texture(&gpu.limits) + 1)
}

pub fn fits_a_texture(gpu: &Gpu, size: Size, rule: Rule) -> bool {
    texture_bytes(gpu, size, rule) <= largest_texture(&gpu.limits)
}

/// The most bytes in one texture. wgpu has no such limit, so this goes by its limit for a buffer,
/// which is the driver's largest allocation.
fn largest_texture(limits: &wgpu::Limits) -> u64 {
    // On DX12, OpenGL and Mesa, wgpu caps buffers at 2 GiB less a byte. That cap is its own, and
    // does not hold for textures: Vulkan promises images of 2 GiB.
    const WGPU_BUFFER_CAP: u64 = i32::MAX as u64;
    let largest_allocation = match limits.max_buffer_size {
        WGPU_BUFFER_CAP => WGPU_BUFFER_CAP + 1,
        size => size,
    };
    let side = u64::from(limits.max_texture_dimension_2d);
    largest_allocation.min(TEXEL_BYTES * side * side)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_side_of_131072_is_one_texture_where_wgpu_caps_buffers() {
        let limits = |max_buffer_size| wgpu::Limits {
            max_buffer_size,
            max_texture_dimension_2d: 16384,
            ..Default::default()
        };
        let bytes = Folding::new(Size::new(131_072, 131_072).unwrap(), 1, 16384).unwrap().bytes();
        assert_eq!(bytes, largest_texture(&limits(i32::MAX as u64)));
        assert_eq!(largest_texture(&limits(1 << 30)), 1 << 30);
    }

    #[test]
    fn a_row_stays_within_512_kib_on_an_adapter_that_allows_longer_ones() {
        let own = wgpu::Limits { max_texture_dimension_2d: 1 << 17, ..Default::default() };
        let side = crate::gpu::usable_limits(own).max_texture_dimension_2d;
        // The first is too wide. The second is too tall, and so its folds lie side by side.
        for (width, height) in [(10_000_000, 100), (65536, 2_000_000)] {
            let folding = Folding::new(Size::new(width, height).unwrap(), 1, side).unwrap();
            assert!(16 * folding.extent[0] <= 512 << 10, "{folding:?}");
        }
    }
}
