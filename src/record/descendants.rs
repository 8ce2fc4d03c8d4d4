//! The processes that a command started, however they left it.
//!
//! A daemon loses its parent and its process group, but keeps its environment. So they are known
//! by a variable.

use std::ffi::OsString;
use std::process::Command;
use std::time::{Duration, Instant};

use sysinfo::{
    Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind,
};

const VARIABLE: &str = "MMUSCOPE_RECORDING";
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(50);

pub struct Descendants {
    /// `NAME=value`
    mark: OsString,
    system: System,
}

impl Descendants {
    pub fn of(command: &mut Command) -> Result<Self, sysinfo::Error> {
        let value = uuid::Uuid::new_v4().to_string();
        command.env(VARIABLE, &value);
        Ok(Self { mark: format!("{VARIABLE}={value}").into(), system: System::new()? })
    }

    /// Sends a signal to each, and counts them. The `child` counts even with a new environment.
    pub fn signal(&mut self, signal: Option<Signal>, child: Option<u32>) -> usize {
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        self.system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let running =
            self.system.processes().values().filter(|it| it.status() != ProcessStatus::Zombie);
        let ours = running.filter(|process| {
            Some(process.pid()) == child.map(Pid::from_u32)
                || process.environ().contains(&self.mark)
        });
        ours.inspect(|process| _ = signal.map(|signal| process.kill_with(signal))).count()
    }

    pub fn command_line(&mut self, pid: u32) -> Option<Vec<String>> {
        let pid = Pid::from_u32(pid);
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
        self.system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
        Some(self.system.process(pid)?.cmd().iter().map(|it| it.to_string_lossy().into()).collect())
    }

    /// Ends those that outlive the command, and counts them.
    pub fn stop(&mut self, were_signalled: bool) -> usize {
        // A second signal would cut short a shutdown that is under way.
        if were_signalled && self.end_within(SHUTDOWN_TIMEOUT) {
            return 0;
        }
        let count = self.signal(Some(Signal::Term), None);
        if count > 0 && !self.end_within(SHUTDOWN_TIMEOUT) {
            self.signal(Some(Signal::Kill), None);
            self.end_within(SHUTDOWN_TIMEOUT);
        }
        count
    }

    fn end_within(&mut self, timeout: Duration) -> bool {
        let began = Instant::now();
        while self.signal(None, None) > 0 {
            if began.elapsed() > timeout {
                return false;
            }
            std::thread::sleep(POLL);
        }
        true
    }
}
