//! The memory that is free.

use sysinfo::{CGroupLimits, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::util::IN_A_BROWSER;

/// Bytes that the program, the driver and the bands of rows being copied need beside the world.
const RESERVE: u64 = 256 << 20;

/// A browser does not say what is free. This is half of what WebAssembly can address, since a new
/// world is made before the old one is dropped.
const FREE_IN_A_BROWSER: u64 = 2 << 30;

/// Up to this many bytes are taken without asking the system, since asking is slower than filling them.
pub const ALWAYS_FREE: u64 = 4 << 20;

/// Bytes of the host's memory that a world may take now, within the limits of any container,
/// scheduler's job and `ulimit`.
pub fn available() -> u64 {
    let free = free_memory().min(unmapped());
    free - RESERVE.min(free / 2)
}

/// Whether so many bytes are [`available`].
pub fn has_room_for(bytes: u64) -> bool {
    bytes <= ALWAYS_FREE || bytes <= available()
}

/// The bytes that an engine on the plane may take, unless the user says.
///
/// It is half of what is available, since the engine passes its budget for a moment whenever it
/// moves its cells. It is a smaller share of what `ulimit` leaves, since its tables map far more
/// than they touch.
pub fn default_budget() -> u64 {
    (available() / 2).min(unmapped() / 5)
}

/// The bytes that the process may still map, under `ulimit -v` and `ulimit -d`.
pub fn unmapped() -> u64 {
    let Some(limit) = mapping_limit() else { return u64::MAX };
    let mapped =
        System::new().ok().and_then(|mut system| Some(own_process(&mut system)?.virtual_memory()));
    limit.saturating_sub(mapped.unwrap_or(0))
}

fn free_memory() -> u64 {
    if IN_A_BROWSER {
        return FREE_IN_A_BROWSER;
    }
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    // On macOS, `available_memory` would include the pages that other programs are using.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    let in_container = room_in(system.cgroup_limits());
    let in_job = room_in(own_process(&mut system).and_then(Process::cgroup_limits));
    unused.min(in_container).min(in_job)
}

/// This process, on Linux. No other system gives a process limits of its own, so there it is `None`.
fn own_process(system: &mut System) -> Option<&Process> {
    let id = sysinfo::get_current_pid().ok().filter(|_| cfg!(target_os = "linux"))?;
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory);
    system.process(id)
}

fn room_in(group: Option<CGroupLimits>) -> u64 {
    group.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss))
}

#[cfg(target_os = "linux")]
fn mapping_limit() -> Option<u64> {
    let resources = [rlimit::Resource::AS, rlimit::Resource::DATA];
    let least = resources.iter().filter_map(|resource| resource.get_soft().ok()).min()?;
    (least != rlimit::INFINITY).then_some(least)
}

/// Only Linux enforces such a limit.
#[cfg(not(target_os = "linux"))]
fn mapping_limit() -> Option<u64> {
    None
}
