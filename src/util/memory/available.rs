//! The memory that is free.

use sysinfo::{CGroupLimits, Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// Bytes that the program, the driver and the bands of rows being copied need beside the world.
const RESERVE: u64 = 256 << 20;

/// So few bytes are taken without asking the system, which is slower than filling them.
pub const ALWAYS_FREE: u64 = 4 << 20;

/// Bytes of the host's memory that a world may take now. That is also within the limits of a
/// container, of a scheduler's job and of `ulimit`.
pub fn available() -> u64 {
    let free = free_memory().min(unmapped());
    free - RESERVE.min(free / 2)
}

/// Whether so many bytes are [`available`].
pub fn has_room_for(bytes: u64) -> bool {
    bytes <= ALWAYS_FREE || bytes <= available()
}

/// The bytes that an engine on the plane may take, unless the user says. It passes that for a
/// moment whenever it moves its cells. Its tables also map far more than they touch, which
/// counts only against `ulimit`.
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
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    // On macOS, `available_memory` would include the pages that other programs are using.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    let in_container = room_in(system.cgroup_limits());
    let in_job = room_in(own_process(&mut system).and_then(Process::cgroup_limits));
    unused.min(in_container).min(in_job)
}

/// `None` except on Linux, where alone a process has limits of its own.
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
    let limits = [rlimit::Resource::AS, rlimit::Resource::DATA].into_iter();
    limits
        .filter_map(|limit| limit.get_soft().ok())
        .min()
        .filter(|&limit| limit != rlimit::INFINITY)
}

/// Only Linux enforces such a limit.
#[cfg(not(target_os = "linux"))]
fn mapping_limit() -> Option<u64> {
    None
}
