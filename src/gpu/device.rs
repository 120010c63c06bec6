//! An open device, and its errors.

use std::collections::HashMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use wgpu::{BindGroup, BindingResource, BufferUsages, SubmissionIndex};

use super::adapter::name;
use super::proof::Proof;
use super::shader::ShaderSource;
use crate::grid::texel::Texel;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// wgpu clears a new texture by copying whole rows from a buffer of this size, and panics if a row
/// is longer.
const MAX_ROW_BYTES: u32 = 512 << 10;

/// The cache of compute pipelines, by entry point and source.
type Pipelines = HashMap<(String, String), wgpu::ComputePipeline>;

/// A device and its queue. Clones share them.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub device: wgpu::Device,
    /// Work goes through [`Gpu::submit`] and [`Gpu::upload`], which prove that it has run.
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    pub limits: wgpu::Limits,
    pub(super) proof: Arc<Proof>,
    /// The first thing that went wrong. Later errors are caused by it, and are ignored.
    failure: Arc<OnceLock<String>>,
    subgroup_size: Arc<OnceLock<u32>>,
    queued: Arc<Mutex<Queued>>,
    pipelines: Arc<Mutex<Pipelines>>,
}

/// What the queue has been given. Its lock is held during every upload and submission.
#[derive(Debug, Default)]
pub(super) struct Queued {
    /// The parts of all submissions so far, as `proof` counts them. It wraps around.
    pub parts: u32,
    /// What `parts` was at a read-back that has shown all of them to have run.
    pub proved_parts: u32,
    /// Whether there have been uploads since the last submission.
    pub has_uploads: bool,
}

/// An adapter's own limits, not wgpu's lower defaults, as far as wgpu can use them.
pub fn usable_limits(mut limits: wgpu::Limits) -> wgpu::Limits {
    let longest_row = MAX_ROW_BYTES / size_of::<Texel>() as u32;
    limits.max_texture_dimension_2d = limits.max_texture_dimension_2d.min(longest_row);
    limits
}

impl Gpu {
    /// Opens the adapter, with subgroups if it has them, and checks that it runs a compute pass.
    pub fn open(adapter: &wgpu::Adapter) -> Result<Self> {
        let (info, limits) = (adapter.get_info(), usable_limits(adapter.limits()));
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::SUBGROUP,
            required_limits: limits.clone(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).map_err(|error| {
            Error::Device(format!("cannot open {}: {error}", name(&info)))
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
        let gpu = Self {
            proof: Proof::new(&device, &queue).into(),
            device,
            queue,
            info,
            limits,
            failure,
            subgroup_size: Arc::default(),
            queued: Arc::default(),
            pipelines: Arc::default(),
        };
        gpu.compute(|_| {});
        gpu.finish().map(|()| gpu)
    }

    pub fn has_subgroups(&self) -> bool {
        self.device.features().contains(wgpu::Features::SUBGROUP)
    }

    /// The invocations in a subgroup, as a small kernel finds it; 0 where there are no subgroups.
    /// The adapter's own figures are only bounds: on Metal, wgpu always gives 4 to 64.
    pub fn subgroup_size(&self) -> u32 {
        let probe = || {
            let size = self.storage::<u32>(1, BufferUsages::empty())?;
            let source = ShaderSource::default().code(include_str!("../../shaders/subgroup.wgsl"));
            let mut kernel = self.kernel(&source, "probe")?;
            kernel.bind(self, &[(0, size.as_entire_binding())]);
            self.compute(|pass| {
                kernel.select(pass, 0);
                pass.dispatch_workgroups(1, 1, 1);
            });
            self.read::<u32>(&size).map(|size| size[0])
        };
        let find = || if self.has_subgroups() { probe().unwrap_or(0) } else { 0 };
        *self.subgroup_size.get_or_init(find)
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

    /// Runs `make`, which allocates or compiles. If that is refused, the device stays usable.
    pub fn attempt<T>(&self, make: impl FnOnce() -> T) -> Result<T> {
        let internal = self.device.push_error_scope(wgpu::ErrorFilter::Internal);
        let validation = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let out_of_memory = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let made = make();
        let out_of_memory = pollster::block_on(out_of_memory.pop());
        let validation = pollster::block_on(validation.pop());
        let internal = pollster::block_on(internal.pop());
        self.check()?;
        if out_of_memory.is_some() {
            return Err(Error::Limit(format!("{} is out of memory", name(&self.info)))
                .with_remedy(Remedy::SmallerWorldOrCpu));
        }
        internal.or(validation).map_or(Ok(made), |error| Err(self.failed(error)))
    }

    /// An error that names the adapter.
    pub(super) fn failed(&self, why: impl ToString) -> Error {
        let why = why.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        // wgpu begins most of its errors so, whatever their cause.
        let why = why.trim_start_matches("Validation Error Caused by: ");
        Error::Device(format!("{} failed: {why}", name(&self.info)))
            .with_remedy(Remedy::OtherAdapterOrCpu)
    }

    /// Records that the device can no longer be used, and returns its first error.
    pub(super) fn give_up(&self, why: &str) -> Error {
        self.failed(self.failure.get_or_init(|| why.into()))
    }

    /// Waits for a submission. Only a read-back, or [`Gpu::finish`], shows that it has run.
    pub fn wait(&self, submission: SubmissionIndex) -> Result<()> {
        self.check()?;
        let until_done = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        // When the driver reports a lost device here, wgpu panics.
        let polled = panic::catch_unwind(AssertUnwindSafe(|| self.device.poll(until_done)))
            .map_err(|_| self.give_up("the device was lost"))?;
        self.check()?;
        polled.map(drop).map_err(|error| self.failed(error))
    }

    /// Configures a surface. That fails in wgpu if another thread submits meanwhile, so submissions
    /// are blocked.
    pub fn configure(
        &self,
        surface: &wgpu::Surface<'_>,
        configuration: &wgpu::SurfaceConfiguration,
    ) {
        let _no_submissions = self.queued();
        surface.configure(&self.device, configuration);
    }

    pub(super) fn queued(&self) -> MutexGuard<'_, Queued> {
        self.queued.lock().unwrap_or_else(PoisonError::into_inner)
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
