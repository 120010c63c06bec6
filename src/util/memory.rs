//! The memory that is free.

/// Bytes that the program, the driver and the bands of rows being copied need beside the world.
const RESERVE: u64 = 256 << 20;

/// Bytes of the host's memory that a world may take now, within a container's limit too.
pub fn available() -> u64 {
    let Ok(mut system) = sysinfo::System::new() else { return u64::MAX };
    system.refresh_memory();
    let in_container = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    // On macOS, `available_memory` would include the pages that other programs are using.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    let free = unused.min(in_container);
    free - RESERVE.min(free / 2)
}
