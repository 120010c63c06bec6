//! Mesa's AMD compiler, which builds for a Radeon RX 6800 that is not there.

use std::process::Command;
use std::{env, fs};

use ash::vk;

use crate::wgsl::{Result, parse};

pub struct Statistics {
    /// Vector registers.
    pub registers: u32,
    /// The vector registers that did not fit, and are kept in memory.
    pub spilled: u32,
    /// In the whole shader.
    pub instructions: u32,
}

/// The driver prints its figures, so each shader is compiled in a process of its own.
pub fn statistics(wgsl: &str) -> Result<Statistics> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, wgsl)?;
    let driver = format!("/usr/share/vulkan/icd.d/radeon_icd.{}.json", env::consts::ARCH);
    let output = Command::new(env::current_exe()?)
        .arg(file.path())
        .env("VK_ICD_FILENAMES", env::var("VK_ICD_FILENAMES").unwrap_or(driver))
        .envs([("RADV_FORCE_FAMILY", "navi21"), ("RADV_DEBUG", "shaderstats,nocache")])
        .output()?;
    let text = String::from_utf8([output.stdout, output.stderr].concat())?;
    // The number after the last line that begins with this label.
    let figure = |label: &str| {
        let found =
            text.lines().rev().find_map(|line| line.strip_prefix(label)?.trim().parse().ok());
        found.ok_or_else(|| format!("Mesa's RADV driver gave no {label}\n{text}"))
    };
    Ok(Statistics {
        registers: figure("VGPRs:")?,
        spilled: figure("Spilled VGPRs:")?,
        instructions: figure("Instructions:")?,
    })
}

fn spirv(wgsl: &str) -> Result<Vec<u32>> {
    let (module, info) = parse(wgsl)?;
    let options = naga::back::spv::Options { lang_version: (1, 3), ..Default::default() };
    Ok(naga::back::spv::write_vec(&module, &info, &options, None)?)
}

/// Creates the pipeline and no more. wgpu cannot open a device that has no hardware behind it.
#[allow(unsafe_code)]
pub fn compile(wgsl: &str) -> Result<()> {
    use vk::DescriptorType as Kind;
    // The bindings of `step.wgsl`, from 0 on.
    let kinds = [
        Kind::UNIFORM_BUFFER,
        Kind::SAMPLED_IMAGE,
        Kind::STORAGE_IMAGE,
        Kind::STORAGE_BUFFER,
        Kind::STORAGE_BUFFER,
    ];
    let binding = |(number, kind)| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(number)
            .descriptor_type(kind)
            .descriptor_count(1)
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
    };
    let bindings: Vec<_> = (0..).zip(kinds).map(binding).collect();
    let code = &spirv(wgsl)?;
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
    // SAFETY: every handle is used only after the call that made it has succeeded, the SPIR-V was
    // validated by naga, and the process ends without using the device for anything else.
    unsafe {
        let entry = ash::Entry::load()?;
        let instance = entry.create_instance(
            &vk::InstanceCreateInfo::default().application_info(&application),
            None,
        )?;
        let physical = *instance.enumerate_physical_devices()?.first().ok_or("no device")?;
        let device = instance.create_device(physical, &Default::default(), None)?;
        let sets = [device.create_descriptor_set_layout(
            &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
            None,
        )?];
        let layout = device.create_pipeline_layout(
            &vk::PipelineLayoutCreateInfo::default().set_layouts(&sets),
            None,
        )?;
        let module =
            device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None)?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(c"step");
        let pipeline = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        device
            .create_compute_pipelines(vk::PipelineCache::null(), &[pipeline], None)
            .map_err(|(_, error)| error)?;
    }
    Ok(())
}
