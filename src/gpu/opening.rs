//! Opens a device on an adapter, and finds out what it can do.

use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::BufferUsages;

use super::adapter::name;
use super::device::Gpu;
use super::shader::ShaderSource;
use super::waiting::wait;
use crate::grid::texel::Texel;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// wgpu clears a new texture by copying whole rows from a buffer of this size, and panics if a row
/// is longer.
const MAX_ROW_BYTES: u32 = 512 << 10;

/// Whether this process has opened a device. A driver may hang in a process that is forked after that.
static HAS_OPENED_A_DEVICE: AtomicBool = AtomicBool::new(false);

/// An adapter's own limits, not wgpu's lower defaults, as far as wgpu can use them.
pub fn usable_limits(mut limits: wgpu::Limits) -> wgpu::Limits {
    let longest_row = MAX_ROW_BYTES / size_of::<Texel>() as u32;
    limits.max_texture_dimension_2d = limits.max_texture_dimension_2d.min(longest_row);
    limits
}

pub fn subgroup_probe_source() -> ShaderSource {
    ShaderSource::default().code(include_str!("../../shaders/subgroup.wgsl"))
}

impl Gpu {
    /// Opens a device on the adapter, with subgroups if it has them, and checks that it runs a
    /// compute pass.
    pub async fn open_on(adapter: &wgpu::Adapter) -> Result<Self> {
        let info = adapter.get_info();
        let limits = usable_limits(adapter.limits());
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::SUBGROUP,
            required_limits: limits.clone(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| {
            Error::Device(format!("cannot open {}: {error}", name(&info)))
                .with_remedy(Remedy::OtherAdapter)
        })?;
        HAS_OPENED_A_DEVICE.store(true, Ordering::Relaxed);
        let gpu = Self::new(device, queue, info, limits);
        gpu.compute(|_| {});
        gpu.finish().await?;
        Ok(gpu)
    }

    #[cfg(feature = "bindings")]
    pub fn has_any_been_opened() -> bool {
        HAS_OPENED_A_DEVICE.load(Ordering::Relaxed)
    }

    pub fn has_subgroups(&self) -> bool {
        self.device.features().contains(wgpu::Features::SUBGROUP)
    }

    /// The invocations in a subgroup, or 0 where there are no subgroups. The adapter's own figures
    /// are only bounds: on Metal, wgpu always gives 4 to 64. So the first call runs a small kernel,
    /// and waits for it. That never happens in a browser, where wgpu offers no subgroups.
    pub fn subgroup_size(&self) -> u32 {
        if !self.has_subgroups() {
            return 0;
        }
        *self.subgroup_size.get_or_init(|| wait(self.probe_subgroup_size()).unwrap_or(0))
    }

    async fn probe_subgroup_size(&self) -> Result<u32> {
        let size = self.storage::<u32>(1, BufferUsages::empty()).await?;
        let mut kernel = self.kernel(&subgroup_probe_source(), "probe").await?;
        kernel.bind(self, &[(0, size.as_entire_binding())]);
        self.compute(|pass| {
            kernel.select(pass, 0);
            pass.dispatch_workgroups(1, 1, 1);
        });
        self.read_word(&size).await
    }
}
