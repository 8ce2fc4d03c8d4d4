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
        let mut signals = SignalsInfo::<WithOrigin>::new(CAUGHT.map(|(number, _)| number))?;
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
