//! Lists the adapters and chooses one.

use wgpu::{Adapter, AdapterInfo, Backend, DeviceType, Instance, InstanceFlags};

use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

/// The remedy when there is no adapter.
pub const INSTALL_A_DRIVER: &str = "install your GPU's driver, or Mesa's software one \
    (on Debian and Ubuntu: apt install mesa-vulkan-drivers)";

/// An instance for the backends that `WGPU_BACKEND` allows. To draw in a window, OpenGL needs its
/// display when the instance is created.
pub fn instance(display: Option<Box<dyn wgpu::wgt::WgpuHasDisplayHandle>>) -> Instance {
    // Our own shaders write the indirect dispatch arguments, so wgpu need not spend a dispatch
    // validating them.
    let flags = InstanceFlags::empty();
    let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
    Instance::new(wgpu::InstanceDescriptor { flags, display, ..defaults }.with_env())
}

/// The adapters that can run compute shaders, the fastest kind first.
pub fn adapters(instance: &Instance) -> Vec<Adapter> {
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    let needed = wgpu::DownlevelFlags::COMPUTE_SHADERS | wgpu::DownlevelFlags::INDIRECT_EXECUTION;
    adapters.retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(needed));
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let kind = match info.device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        };
        (kind, info.backend == Backend::Gl)
    });
    adapters
}

/// The first adapter whose description has `name` in it.
pub fn choose(adapters: Vec<Adapter>, name: Option<&str>) -> Result<Adapter> {
    if adapters.is_empty() {
        return Err(Error::Device(format!("no graphics adapter was found; {INSTALL_A_DRIVER}")));
    }
    let name = name.unwrap_or("");
    let is_named = |adapter: &Adapter| {
        describe(&adapter.get_info()).to_lowercase().contains(&name.to_lowercase())
    };
    match adapters.into_iter().find(is_named) {
        Some(adapter) => Ok(adapter),
        None => {
            refuse!(ListAdapters => "no adapter matches {}", format::quoted(name))
        }
    }
}

/// An adapter for each name, a different one where there is one; `all` is every GPU. With no names,
/// GPUs are assigned round-robin by `local_rank`.
pub fn choose_several(
    mut adapters: Vec<Adapter>,
    names: &[String],
    local_rank: usize,
) -> Result<Vec<Adapter>> {
    // A card is listed once for each backend, and a software adapter would slow the GPUs down.
    let kind = |adapter: &Adapter| (adapter.get_info().backend, is_software(&adapter.get_info()));
    let best = kind(&choose(adapters.clone(), None)?);
    let all: Vec<_> = adapters.iter().filter(|adapter| kind(adapter) == best).cloned().collect();
    if names.is_empty() {
        return Ok(vec![all[local_rank % all.len()].clone()]);
    }
    let mut chosen = Vec::new();
    for name in names {
        if name.eq_ignore_ascii_case("all") {
            chosen.extend(all.iter().cloned());
            continue;
        }
        let first = choose(adapters.clone(), Some(name))?;
        let is_identical =
            |adapter: &Adapter| describe(&adapter.get_info()) == describe(&first.get_info());
        // Move it behind identical adapters, so that repeating the name chooses the next one.
        let places: Vec<_> =
            (0..adapters.len()).filter(|&place| is_identical(&adapters[place])).collect();
        for pair in places.windows(2) {
            adapters.swap(pair[0], pair[1]);
        }
        chosen.push(first);
    }
    Ok(chosen)
}

/// Whether the adapter is a software renderer.
pub fn is_software(info: &AdapterInfo) -> bool {
    info.device_type == DeviceType::Cpu
}

/// An adapter's name, backend and kind.
pub fn describe(info: &AdapterInfo) -> String {
    let kind = match info.device_type {
        DeviceType::DiscreteGpu => "discrete",
        DeviceType::IntegratedGpu => "integrated",
        DeviceType::VirtualGpu => "virtual",
        DeviceType::Other => "hardware",
        DeviceType::Cpu => "software",
    };
    let backend = match info.backend {
        Backend::Gl => "OpenGL".into(),
        other => format!("{other:?}"),
    };
    format!("{}, {backend}, {kind}", info.name)
}
