//! The signals that ask a recording to end, caught so that it can be saved first.

use std::io;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;
use sysinfo::Signal;

const CAUGHT: [(i32, Signal); 6] = [
    (SIGHUP, Signal::Hangup),
    (SIGINT, Signal::Interrupt),
    (SIGQUIT, Signal::Quit),
    (SIGTERM, Signal::Term),
    (SIGUSR1, Signal::User1),
    (SIGUSR2, Signal::User2),
];

pub struct Signals(Receiver<Caught>);

#[derive(Clone, Copy)]
pub struct Caught {
    pub signal: Signal,
    /// A key such as Ctrl-C, which the terminal sends to the program as well.
    pub from_keyboard: bool,
}

impl Signals {
    /// From now on they no longer end this process.
    pub fn catch() -> io::Result<Self> {
        let numbers = CAUGHT.map(|(number, _)| number).into_iter();
        let numbers = numbers.filter(|&number| number != SIGHUP || !is_under_nohup());
        let mut signals = SignalsInfo::<WithOrigin>::new(numbers)?;
        let (sender, receiver) = channel();
        std::thread::spawn(move || {
            for origin in &mut signals {
                let from_keyboard = origin.process.is_none() && origin.signal != SIGHUP;
                let known = CAUGHT.iter().filter(|(number, _)| *number == origin.signal);
                known.for_each(|&(_, signal)| _ = sender.send(Caught { signal, from_keyboard }));
            }
        });
        Ok(Self(receiver))
    }

    pub fn wait(&self, timeout: Duration) -> Option<Caught> {
        self.0.recv_timeout(timeout).ok()
    }
}

/// A program inherits an ignored signal, but not one that is caught. Only Linux tells of it.
fn is_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (SIGHUP - 1) & 1 == 1)
}
