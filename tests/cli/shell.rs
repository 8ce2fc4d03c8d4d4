//! A scratch folder to run commands in, and logs whose figures can be worked out on paper.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{BINARY, fixture, isolated};

pub struct Shell(TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    /// Copies a recording in from `testdata`.
    pub fn copy(&self, recording: &str, name: &str) -> &Self {
        self.write(name, fixture(recording))
    }

    /// Runs `mmuscope` with the words of `line`.
    pub fn run(&self, line: &str) -> Ran {
        self.pipe(Vec::new(), line)
    }

    pub fn pipe(&self, input: impl Into<Vec<u8>>, line: &str) -> Ran {
        let mut command = isolated(BINARY);
        command.current_dir(self.0.path()).args(line.split_whitespace());
        let output = assert_cmd::Command::from_std(command).write_stdin(input).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Ran { status: output.status.code().unwrap(), stdout, stderr }
    }

    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --format json")).exits(0).json()
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, status, "{self:#?}");
        self
    }

    #[track_caller]
    pub fn prints(&self, words: &str) -> &Self {
        assert!(self.stdout.contains(words), "no `{words}` in {self:#?}");
        self
    }

    /// Exit status 2, with these words in the message.
    #[track_caller]
    pub fn refuses(&self, words: &str) {
        assert!(self.exits(2).stderr.contains(words), "no `{words}` in {self:#?}");
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// A Serial log with a pause of `millis` that ends on each of these seconds, and a heap that swings
/// between `heap` MiB and half of that. Its MMU at 100 ms is 1 − `millis` ÷ 100.
pub fn serial_log(seconds: std::ops::RangeInclusive<u64>, millis: u64, heap: u64) -> String {
    let pause = |second: u64| {
        format!(
            "[{second}000000000ns][info][gc] GC({}) Pause Young (Allocation Failure) \
             {heap}M->{}M(512M) {millis}.000ms\n",
            second - 1,
            heap / 2
        )
    };
    let banner = if seconds.contains(&1) { "[1000ns][info][gc] Using Serial\n" } else { "" };
    banner.to_owned() + &seconds.map(pause).collect::<String>()
}

/// Three seconds of [`serial_log`].
pub fn pausing(millis: u64) -> String {
    serial_log(1..=3, millis, 100)
}

/// [`pausing`] with its safepoints, without which no verdict can clear the GC.
pub fn with_safepoints(millis: u64) -> String {
    let safepoint = |second: u64| {
        format!(
            "[{second}000000000ns][info][safepoint] Safepoint \"GenCollectForAllocation\", Time since \
             last: 1 ns, Reaching safepoint: 0 ns, At safepoint: {millis}000000 ns, Total: {millis}000000 ns\n"
        )
    };
    (1..=3).map(|second| serial_log(second..=second, millis, 100) + &safepoint(second)).collect()
}

/// A folder of runs named by the length of their pauses: `10` has an MMU of 0.9 at 100 ms.
pub fn runs() -> Shell {
    let shell = Shell::new();
    for millis in [10, 12, 20, 30, 40, 60] {
        shell.write(&millis.to_string(), pausing(millis));
    }
    shell
}

#[track_caller]
pub fn assert_near(found: &Value, expected: f64) {
    let error = (found.as_f64().unwrap() - expected).abs();
    assert!(error <= 1e-6 * expected.abs().max(1.0), "{found} is not {expected}");
}
