//! What the machine, or the container, has to offer.

use std::fs;

/// A cautious guess, for where Linux's files do not say.
const ASSUMED_MEMORY: u64 = 4 << 30;

/// The bytes of memory that are installed, or the least limit of the process's control groups if that is lower.
pub(super) fn memory() -> u64 {
    let read = |path: &str| fs::read_to_string(path).unwrap_or_default();
    let installed = read("/proc/meminfo")
        .split_whitespace()
        .nth(1)
        .and_then(|kib| kib.parse::<u64>().ok())
        .map(|kib| kib << 10);
    let membership = read("/proc/self/cgroup");
    let group = membership.lines().find_map(|line| line.strip_prefix("0::")).unwrap_or("/");
    let groups = std::path::Path::new(group)
        .ancestors()
        .map(|group| format!("/sys/fs/cgroup{}/memory.max", group.display()));
    let limits = groups.chain(["/sys/fs/cgroup/memory/memory.limit_in_bytes".to_owned()]);
    limits.filter_map(|path| read(&path).trim().parse().ok()).chain(installed).min().unwrap_or(ASSUMED_MEMORY)
}
