//! An open device, with its errors, buffers and submissions.

use std::collections::HashMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, RwLock};

use bytemuck::Pod;
use wgpu::util::DeviceExt;
use wgpu::{BindGroup, BindingResource, Buffer, BufferUsages, CommandEncoder, SubmissionIndex};

use super::shader::ShaderSource;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// The cache of compute pipelines, by entry point and source.
type Pipelines = HashMap<(String, String), wgpu::ComputePipeline>;

/// A device and its queue. Clones share them.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    pub limits: wgpu::Limits,
    /// The first thing that went wrong. Later errors are caused by it, and are ignored.
    failure: Arc<OnceLock<String>>,
    subgroup_size: Arc<OnceLock<u32>>,
    /// Submissions share this lock, and [`Gpu::configure`] takes it alone.
    submitting: Arc<RwLock<()>>,
    pipelines: Arc<Mutex<Pipelines>>,
}

impl Gpu {
    /// Opens the adapter with its own limits, not wgpu's lower defaults, and with subgroups if it
    /// has them.
    pub fn open(adapter: &wgpu::Adapter) -> Result<Self> {
        let (info, limits) = (adapter.get_info(), adapter.limits());
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::SUBGROUP,
            required_limits: limits.clone(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).map_err(|error| {
            Error::Device(format!("cannot open {}: {error}", info.name))
                .with_remedy(Remedy::OtherAdapter)
        })?;
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            on_error.get_or_init(|| error.to_string());
        }));
        device.set_device_lost_callback(move |_, why| {
            on_loss.get_or_init(|| format!("the device was lost ({why})"));
        });
        Ok(Self {
            device,
            queue,
            info,
            limits,
            failure,
            subgroup_size: Arc::default(),
            submitting: Arc::default(),
            pipelines: Arc::default(),
        })
    }

    /// The invocations in a subgroup, as a small kernel finds it; 0 where there are no subgroups.
    /// The adapter's own figures are only bounds: on Metal, wgpu always gives 4 to 64.
    pub fn subgroup_size(&self) -> u32 {
        let probe = || {
            let size = self.storage::<u32>(1, BufferUsages::empty());
            let source = ShaderSource::default().code(include_str!("../../shaders/subgroup.wgsl"));
            let mut kernel = self.try_kernel(&source, "probe")?;
            kernel.bind(self, &[(0, size.as_entire_binding())]);
            self.compute(|pass| {
                kernel.select(pass, 0);
                pass.dispatch_workgroups(1, 1, 1);
            });
            self.read::<u32>(&size).map(|size| size[0])
        };
        let has_subgroups = self.device.features().contains(wgpu::Features::SUBGROUP);
        *self.subgroup_size.get_or_init(|| if has_subgroups { probe().unwrap_or(0) } else { 0 })
    }

    pub fn is_same_device(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.failure, &other.failure)
    }

    /// Returns the device's first error, if there has been one.
    pub fn check(&self) -> Result<()> {
        match self.failure.get() {
            None => Ok(()),
            Some(why) => Err(self.failed(why)),
        }
    }

    /// Runs `make`, which allocates. Running out of memory is an error that leaves the device
    /// usable.
    pub fn allocate<T>(&self, make: impl FnOnce() -> T) -> Result<T> {
        let validation = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let out_of_memory = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let made = make();
        match (pollster::block_on(out_of_memory.pop()), pollster::block_on(validation.pop())) {
            (None, None) => self.check().map(|()| made),
            (None, Some(error)) => Err(self.failed(error)),
            (Some(_), _) => Err(Error::Limit(format!("{} is out of memory", self.info.name))
                .with_remedy(Remedy::SmallerWorldOrCpu)),
        }
    }

    pub(super) fn failed(&self, why: impl ToString) -> Error {
        let why = why.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        Error::Device(format!("{} failed: {why}", self.info.name))
            .with_remedy(Remedy::OtherAdapterOrCpu)
    }

    /// Waits for a submission, or for all of them.
    pub fn wait(&self, submission_index: Option<SubmissionIndex>) -> Result<()> {
        self.check()?;
        // When the driver reports a lost device here, wgpu panics.
        let poll = || self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
        let Ok(polled) = panic::catch_unwind(AssertUnwindSafe(poll)) else {
            return Err(self.failed(self.failure.get_or_init(|| "the device was lost".into())));
        };
        self.check()?;
        polled.map(drop).map_err(|error| self.failed(error))
    }

    /// Records commands and submits them.
    pub fn submit(&self, record: impl FnOnce(&mut CommandEncoder)) -> SubmissionIndex {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        let commands = encoder.finish();
        let _shared = self.submitting.read().unwrap_or_else(PoisonError::into_inner);
        self.queue.submit([commands])
    }

    /// Configures a surface. That fails in wgpu if another thread submits meanwhile, so submissions
    /// are blocked.
    pub fn configure(
        &self,
        surface: &wgpu::Surface<'_>,
        configuration: &wgpu::SurfaceConfiguration,
    ) {
        let _exclusive = self.submitting.write().unwrap_or_else(PoisonError::into_inner);
        surface.configure(&self.device, configuration);
    }

    /// Records one compute pass and submits it.
    pub fn compute(&self, record: impl FnOnce(&mut wgpu::ComputePass<'_>)) -> SubmissionIndex {
        self.submit(|encoder| record(&mut encoder.begin_compute_pass(&Default::default())))
    }

    /// A zeroed storage buffer of `count` values, which can be copied to and from.
    pub fn storage<T: Pod>(&self, count: u64, more_usage: BufferUsages) -> Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.buffer(count.max(1) * size_of::<T>() as u64, usage | more_usage)
    }

    pub(super) fn buffer(&self, size: u64, usage: BufferUsages) -> Buffer {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    /// A uniform buffer that holds this value.
    pub fn uniform<T: Pod>(&self, value: &T) -> Buffer {
        let mut contents = bytemuck::bytes_of(value).to_vec();
        contents.resize(contents.len().next_multiple_of(16), 0);
        let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: &contents,
            usage,
        })
    }

    /// Compiles a shader.
    pub fn module(&self, source: &ShaderSource) -> wgpu::ShaderModule {
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.text().into()),
        })
    }

    pub(super) fn pipeline_cache(&self) -> MutexGuard<'_, Pipelines> {
        self.pipelines.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A bind group of resources by their binding numbers.
    pub fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: &[(u32, BindingResource<'_>)],
    ) -> BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = resources.iter().cloned().map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }
}

/// Keeps the panics that [`Gpu::wait`] turns into errors from being printed.
pub fn silence_caught_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !info.payload_as_str().is_some_and(|text| text.starts_with("Error in Device::poll")) {
            print(info);
        }
    }));
}
