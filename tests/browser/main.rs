//! The pages in a real browser.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod accessibility;
#[path = "../common/mod.rs"]
mod common;
mod driver;
mod fields;
mod home;
mod moments;
mod sections;
mod server;

const SAMPLE: &str = "go/sample.trace.gz";
const TROUBLED: &str = "jvm/g1-25-troubled.log.gz";
const CURVE: &str = "#curve .wide svg";

/// A Go program's log, with a collection each second and first pauses of this length.
fn gctrace(pause_millis: u32, seconds: std::ops::Range<u32>) -> String {
    let line = |second| {
        format!(
            "gc {second} @{second}.000s 1%: {pause_millis}+2+0.1 ms clock, 0.4+0/2/0+0.4 ms cpu, \
             4->4->2 MB, 4 MB goal, 4 P\n"
        )
    };
    seconds.map(line).collect()
}
