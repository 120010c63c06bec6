//! Lists the adapters and chooses one.

use wgpu::{Adapter, AdapterInfo, Backend, DeviceType, Instance, InstanceFlags};

use super::driver::how_to_install_a_driver;
use crate::util::engine_note::EngineNote;
use crate::util::error::{catch_panic, refuse};
use crate::util::format;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// An instance for the backends that `WGPU_BACKEND` allows. To draw in a window, OpenGL needs its
/// display when the instance is created.
pub fn instance(display: Option<Box<dyn wgpu::wgt::WgpuHasDisplayHandle>>) -> Instance {
    // Our own shaders write the indirect dispatch arguments, so wgpu need not spend a dispatch
    // validating them.
    let flags = InstanceFlags::empty();
    let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
    let mut descriptor = wgpu::InstanceDescriptor { flags, display, ..defaults }.with_env();
    // Refuse to allocate past the share of the card's memory that the system gives this process.
    // Windows would allow it, and page the world over the bus. `with_env` resets this field.
    descriptor.memory_budget_thresholds.for_resource_creation = Some(100);
    Instance::new(descriptor)
}

/// The adapters that can run compute shaders, the fastest kind first. Within a kind, OpenGL is
/// last.
pub async fn find_adapters(instance: &Instance) -> Vec<Adapter> {
    let mut adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
    adapters.retain(can_compute);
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

fn can_compute(adapter: &Adapter) -> bool {
    let needed = wgpu::DownlevelFlags::COMPUTE_SHADERS | wgpu::DownlevelFlags::INDIRECT_EXECUTION;
    // wgpu asks for OpenGL 3.3, and NVIDIA's driver gives exactly that. It offers compute shaders as
    // an extension, but wgpu cannot write one in that version's language.
    let info = adapter.get_info();
    let is_opengl_3 = info.backend == Backend::Gl && info.driver_info.starts_with("3.");
    adapter.get_downlevel_capabilities().flags.contains(needed) && !is_opengl_3
}

/// The first adapter whose description has `name` in it, in capitals or not. With no name, it is
/// the first adapter.
pub fn choose(adapters: Vec<Adapter>, name: Option<&str>) -> Result<Adapter> {
    if adapters.is_empty() {
        return Err(none_was_found());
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

/// The adapters of the same backend and kind as the first. A card is listed once for each backend,
/// and a software adapter would slow the GPUs down.
fn peers_of_the_first(adapters: &[Adapter]) -> Vec<Adapter> {
    let kind = |adapter: &Adapter| (adapter.get_info().backend, is_software(&adapter.get_info()));
    let first_kind = adapters.first().map(kind);
    adapters.iter().filter(|adapter| Some(kind(adapter)) == first_kind).cloned().collect()
}

/// The order in which a process tries the adapters, so that processes which share a machine take
/// its GPUs in turn.
pub fn in_order_for_rank(mut adapters: Vec<Adapter>, local_rank: usize) -> Vec<Adapter> {
    let mut peers = peers_of_the_first(&adapters);
    adapters.retain(|adapter| !peers.contains(adapter));
    let first = local_rank.checked_rem(peers.len()).unwrap_or(0);
    peers.rotate_left(first);
    [peers, adapters].concat()
}

/// An adapter for each name. A name that is repeated chooses the next of several identical cards,
/// and the name `all` stands for every GPU.
pub fn choose_several(mut adapters: Vec<Adapter>, names: &[String]) -> Result<Vec<Adapter>> {
    if adapters.is_empty() {
        return Err(none_was_found());
    }
    let all = peers_of_the_first(&adapters);
    let mut chosen = Vec::new();
    for name in names {
        if name.eq_ignore_ascii_case("all") {
            chosen.extend(all.iter().cloned());
            continue;
        }
        let named = choose(adapters.clone(), Some(name))?;
        rotate_identical(&mut adapters, &describe(&named.get_info()));
        chosen.push(named);
    }
    Ok(chosen)
}

/// Moves the first adapter that has this description behind the others that have it.
fn rotate_identical(adapters: &mut [Adapter], description: &str) {
    let is_identical = |&place: &usize| describe(&adapters[place].get_info()) == description;
    let places: Vec<_> = (0..adapters.len()).filter(is_identical).collect();
    for pair in places.windows(2) {
        adapters.swap(pair[0], pair[1]);
    }
}

fn none_was_found() -> Error {
    Error::Device(format!("no graphics adapter was found; {}", how_to_install_a_driver()))
}

/// A search for an adapter that works, which remembers why the others do not.
#[derive(Default)]
pub struct AdapterSearch {
    /// The reason for each failure so far, with no repeats.
    failures: Vec<String>,
}

impl AdapterSearch {
    /// What `open` makes of the first adapter that does not fail. wgpu panics on some faults of
    /// drivers, and that counts as a failure. An error in the user's input ends the search.
    pub fn first_that_works<T>(
        &mut self,
        adapters: &[Adapter],
        open: impl Fn(&Adapter) -> Result<T>,
    ) -> Result<Option<T>> {
        for adapter in adapters {
            let why = match catch_panic(|| open(adapter)) {
                Ok(opened) => return Ok(Some(opened)),
                Err(error) if matches!(error.cause(), Error::Input(_)) => return Err(error),
                Err(error) => error.cause().to_string(),
            };
            if !self.failures.contains(&why) {
                self.failures.push(why);
            }
        }
        Ok(None)
    }

    /// A note for each adapter that has failed.
    pub fn notes(&self) -> Vec<EngineNote> {
        self.failures.iter().cloned().map(EngineNote::AdapterFailed).collect()
    }

    /// The error for when no adapter works.
    pub fn into_error(self) -> Error {
        if self.failures.is_empty() {
            return none_was_found();
        }
        Error::Device(self.failures.join("\n")).with_remedy(Remedy::NewDriverOrCpu)
    }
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
    format!("{}, {}, {kind}", info.name, backend_name(info.backend))
}

/// An adapter's name and backend, for use in a sentence.
pub fn name(info: &AdapterInfo) -> String {
    // Browsers mostly keep the name to themselves.
    if info.backend == Backend::BrowserWebGpu {
        return "WebGPU".into();
    }
    format!("{} on {}", info.name, backend_name(info.backend))
}

fn backend_name(backend: Backend) -> String {
    match backend {
        Backend::Gl => "OpenGL".into(),
        other => format!("{other:?}"),
    }
}
