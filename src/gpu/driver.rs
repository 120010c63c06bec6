//! What to tell a user whose GPU is not among the adapters.

use std::path::Path;

use crate::util::engine_note::{EngineNote, NVIDIA_NEEDS};

/// NVIDIA's number as a PCI vendor.
const NVIDIA: u32 = 0x10de;
/// This exists wherever NVIDIA's kernel driver is in use, and in a container that has been given a
/// GPU.
const NVIDIA_DEVICE: &str = "/dev/nvidiactl";

/// The remedy when there is no adapter.
pub fn how_to_install_a_driver() -> String {
    if cfg!(target_os = "linux") {
        format!(
            "install your GPU's driver. {NVIDIA_NEEDS}. For AMD, Intel or no GPU, \
             `apt install mesa-vulkan-drivers`"
        )
    } else {
        "install or update your GPU's driver".into()
    }
}

/// A note if this machine has an NVIDIA GPU that is not among the adapters.
pub fn hidden_gpu_note(adapters: &[wgpu::Adapter]) -> Option<EngineNote> {
    let vendors = Vec::from_iter(adapters.iter().map(|adapter| adapter.get_info().vendor));
    note_for(Path::new(NVIDIA_DEVICE), &vendors)
}

fn note_for(nvidia_device: &Path, vendors: &[u32]) -> Option<EngineNote> {
    let is_hidden = nvidia_device.exists() && !vendors.contains(&NVIDIA);
    is_hidden.then_some(EngineNote::HiddenNvidiaGpu)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_nvidia_gpu_that_has_no_adapter_gets_the_note() {
        const MESA: u32 = 0x10005;
        let device = tempfile::NamedTempFile::new().unwrap();
        let note = note_for(device.path(), &[MESA]).unwrap().to_string();
        assert!(note.contains("libegl1") && note.contains("=graphics"), "{note}");
        assert_eq!(note_for(device.path(), &[NVIDIA, MESA]), None);
        assert_eq!(note_for(&device.path().join("absent"), &[MESA]), None);
    }
}
