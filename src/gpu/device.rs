//! An open device, and its errors.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use wgpu::{BindGroup, BindingResource};

use super::adapter::name;
use super::proof::Proof;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// Compute pipelines, by their entry point and their source.
type PipelineCache = HashMap<(String, String), wgpu::ComputePipeline>;

/// A device and its queue. Clones share them.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub device: wgpu::Device,
    /// Work goes through [`Gpu::submit`] and [`Gpu::upload`], which prove that it has run.
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    /// The limits that the device was opened with.
    pub limits: wgpu::Limits,
    pub(super) proof: Arc<Proof>,
    /// Set by the first call of [`Gpu::subgroup_size`] on a device that has subgroups.
    pub(super) subgroup_size: Arc<OnceLock<u32>>,
    /// The first thing that went wrong. Later errors are caused by it, and are ignored.
    failure: Arc<OnceLock<String>>,
    queued: Arc<Mutex<Queued>>,
    pipelines: Arc<Mutex<PipelineCache>>,
}

/// What the queue has been given. Its lock is held during every upload and submission.
#[derive(Debug, Default)]
pub(super) struct Queued {
    /// The parts of all submissions so far, as `proof` counts them. It wraps around.
    pub parts: u32,
    /// The value of `parts` up to which a download has shown that all have run.
    pub proved_parts: u32,
    /// Whether there have been uploads since the last submission.
    pub has_uploads: bool,
}

impl Queued {
    /// Whether all that the queue has been given is known to have run.
    pub fn is_all_proved(&self) -> bool {
        self.proved_parts == self.parts && !self.has_uploads
    }
}

impl Gpu {
    /// Wraps a new device, and begins to record its errors.
    pub(super) fn new(
        device: wgpu::Device,
        queue: wgpu::Queue,
        info: wgpu::AdapterInfo,
        limits: wgpu::Limits,
    ) -> Self {
        let failure = Arc::new(OnceLock::new());
        let on_error = failure.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            on_error.get_or_init(|| error.to_string());
        }));
        let on_loss = failure.clone();
        device.set_device_lost_callback(move |_, why| {
            on_loss.get_or_init(|| format!("the device was lost ({why})"));
        });
        Self {
            proof: Proof::new(&device, &queue).into(),
            device,
            queue,
            info,
            limits,
            subgroup_size: Arc::default(),
            failure,
            queued: Arc::default(),
            pipelines: Arc::default(),
        }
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

    /// Runs `make`, which allocates or compiles, and gives its result once the device has accepted
    /// it. If the device refuses, that is an error, but the device stays usable.
    pub async fn attempt<T>(&self, make: impl FnOnce() -> T) -> Result<T> {
        let internal = self.device.push_error_scope(wgpu::ErrorFilter::Internal);
        let validation = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let out_of_memory = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let made = make();
        // All three scopes are closed before the first `await`, or they would also catch the errors
        // of whatever runs in the meantime.
        let out_of_memory = out_of_memory.pop();
        let validation = validation.pop();
        let internal = internal.pop();
        let is_out_of_memory = out_of_memory.await.is_some();
        let other_error = internal.await.or(validation.await);

        self.check()?;
        if is_out_of_memory {
            return Err(Error::Limit(format!("{} is out of memory", name(&self.info)))
                .with_remedy(Remedy::SmallerWorldOrCpu));
        }
        match other_error {
            Some(error) => Err(self.failed(error)),
            None => Ok(made),
        }
    }

    /// An error that names the adapter, and gives the reason on one line.
    pub(super) fn failed(&self, why: impl ToString) -> Error {
        let why = why.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        // wgpu begins most of its errors with these words, whatever their cause.
        let why = why.trim_start_matches("Validation Error Caused by: ");
        Error::Device(format!("{} failed: {why}", name(&self.info)))
            .with_remedy(Remedy::OtherAdapterOrCpu)
    }

    /// Records that the device can no longer be used, and returns its first error.
    pub(super) fn give_up(&self, why: &str) -> Error {
        self.failed(self.failure.get_or_init(|| why.into()))
    }

    /// Configures a surface. That fails in wgpu if another thread submits meanwhile, so submissions
    /// are held back.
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

    pub(super) fn pipeline_cache(&self) -> MutexGuard<'_, PipelineCache> {
        self.pipelines.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A bind group of resources, each given with its binding number.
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
