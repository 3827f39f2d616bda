//! How much memory a program may take when no limit is given.

use std::fs::read_to_string;

/// Pointers reach no further.
const CEILING: u64 = 4 << 30;

/// Half of what is free, so that a program that runs away fails before the machine swaps.
/// `programs` is how many run at once.
pub fn default_memory_limit(programs: u64) -> u64 {
    let container = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]
        .into_iter()
        .find_map(|path| read_to_string(path).ok()?.trim().parse().ok());
    let free = available_memory().into_iter().chain(container).min().unwrap_or(u64::MAX);
    // The heap and the stack each reserve their most, and tables and libraries take more.
    (free / 2 / programs).min(crate::os::address_space_limit() / 3).min(CEILING)
}

fn available_memory() -> Option<u64> {
    let report = read_to_string("/proc/meminfo").ok()?;
    let kibibytes = report.split_once("MemAvailable:")?.1.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? << 10)
}
