//! The memory that is free.

use sysinfo::{CGroupLimits, Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// Bytes that the program, the driver and the bands of rows being copied need beside the world.
const RESERVE: u64 = 256 << 20;

/// Bytes of the host's memory that a world may take now. That is also within the limits of a
/// container, of a scheduler's job and of `ulimit`.
pub fn available() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
    system.refresh_memory();
    // On macOS, `available_memory` would include the pages that other programs are using.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    let in_container = room_in(system.cgroup_limits());
    let for_process = own_process(&mut system).map_or(u64::MAX, |process| {
        room_in(process.cgroup_limits())
            .min(address_space().saturating_sub(process.virtual_memory()))
    });
    let free = unused.min(in_container).min(for_process);
    free - RESERVE.min(free / 2)
}

fn own_process(system: &mut System) -> Option<&Process> {
    let id = sysinfo::get_current_pid().ok()?;
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory);
    system.process(id)
}

fn room_in(group: Option<CGroupLimits>) -> u64 {
    group.map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss))
}

/// The most bytes that the process may map, by `ulimit -v` and `ulimit -d`.
#[cfg(target_os = "linux")]
fn address_space() -> u64 {
    let limits = [rlimit::Resource::AS, rlimit::Resource::DATA];
    limits.map(|limit| limit.get_soft().unwrap_or(u64::MAX)).into_iter().fold(u64::MAX, u64::min)
}

/// Only Linux enforces such a limit.
#[cfg(not(target_os = "linux"))]
fn address_space() -> u64 {
    u64::MAX
}
