//! How much memory this process may have, and how much it has.

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// What an idle server holds: its code, threads and connections.
pub const BASELINE: u64 = 32 << 20;

/// The default of `--memory`. A fifth is left over, because what a job needs is an estimate.
pub fn default_limit() -> u64 {
    let mut system = System::new().ok();
    system.iter_mut().for_each(System::refresh_memory);
    let container = this_process(Process::cgroup_limits).flatten();
    let container = container.or_else(|| system.as_ref()?.cgroup_limits());
    let machine = system.map(|system| system.total_memory());
    let limits = [machine, container.map(|it| it.total_memory), address_space()];
    limits.into_iter().flatten().filter(|&bytes| bytes > 0).min().unwrap_or(u64::MAX) / 5 * 4
}

/// The process's resident set; 0 where the system does not tell.
pub fn resident() -> u64 {
    this_process(Process::memory).unwrap_or(0)
}

fn this_process<T>(read: impl FnOnce(&Process) -> T) -> Option<T> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    let only_memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, only_memory);
    system.process(pid).map(read)
}

/// Half of `ulimit -v`, since stacks, allocator arenas and spare capacity count against that too.
#[cfg(target_os = "linux")]
fn address_space() -> Option<u64> {
    Some(rlimit::Resource::AS.get_soft().ok()? / 2)
}

#[cfg(not(target_os = "linux"))]
fn address_space() -> Option<u64> {
    None
}
