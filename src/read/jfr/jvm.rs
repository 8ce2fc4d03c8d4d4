//! What a recording says of the JVM itself: its collector, its version and its settings.
//!
//! A recording also holds environment variables, system properties, the command line and flags
//! with text for a value. Those may be secrets, and are never read.

use super::kind::JvmEvent;
use super::record::Record;
use crate::model::{Collector, ProcessorCount, Settings, Version};
use crate::read::hotspot::flags::{self, Value};
use crate::read::hotspot::vocabulary;

#[derive(Default)]
pub struct Jvm {
    pub collector: Option<Collector>,
    pub pid: Option<u64>,
    /// As `-XX:ActiveProcessorCount`, the container and the hardware have it, in that precedence.
    pub cpus: [Option<u32>; 3],
    pub settings: Settings,
}

impl Jvm {
    pub fn add(&mut self, kind: JvmEvent, event: &Record) {
        let count = |field| {
            let count = u32::try_from(event.integer(field)?).ok()?;
            (1..=ProcessorCount::MAX).contains(&count).then_some(count)
        };
        let settings = &mut self.settings;
        let mut copy = |fields: &[(&str, &str)]| {
            for &(field, flag) in fields {
                flags::apply(settings, flag, Value::Number(event.integer(field).unwrap_or(0)));
            }
        };
        match kind {
            JvmEvent::Configuration => {
                copy(&[
                    ("parallelGCThreads", "ParallelGCThreads"),
                    ("pauseTarget", "MaxGCPauseMillis"),
                ]);
                settings.concurrent_workers = count("concurrentGCThreads");
                self.note_collector(event.text("oldCollector"));
                self.note_collector(event.text("youngCollector"));
            }
            JvmEvent::HeapConfiguration => copy(&[
                ("minSize", "MinHeapSize"),
                ("initialSize", "InitialHeapSize"),
                ("maxSize", "MaxHeapSize"),
            ]),
            JvmEvent::YoungConfiguration => copy(&[("maxSize", "MaxNewSize")]),
            JvmEvent::Flag { is_boolean } => {
                let Some((name, number)) = event.text("name").zip(event.integer("value")) else {
                    return;
                };
                let value =
                    if is_boolean { Value::Switch(number != 0) } else { Value::Number(number) };
                flags::apply(settings, name, value);
                let origin = event.text("origin");
                if !matches!(origin, None | Some("Default" | "Ergonomic" | "Internal")) {
                    flags::show(settings, name, value);
                }
                if name == "ActiveProcessorCount" {
                    self.cpus[0] = count("value");
                }
            }
            JvmEvent::Container => {
                self.cpus[1] = count("effectiveCpuCount");
                self.limit_memory(event.integer("memoryLimit"));
            }
            JvmEvent::Memory => self.limit_memory(event.integer("totalSize")),
            JvmEvent::Cpus => self.cpus[2] = count("hwThreads"),
            JvmEvent::Information => {
                self.pid = event.integer("pid");
                settings.version = event.text("jvmVersion").and_then(version);
                settings.native_image |=
                    event.text("jvmName").is_some_and(|it| it.contains("Substrate"));
            }
        }
    }

    /// Serial gives way to any other, because others borrow it for their full collections.
    pub fn note_collector(&mut self, name: Option<&str>) {
        if self.collector.is_none_or(|known| known == Collector::Serial) {
            self.collector = name.and_then(vocabulary::collector).or(self.collector);
            // Generational ZGC's are `ZGC Major` and `ZGC Minor`.
            let is_zgc = self.collector == Some(Collector::Zgc);
            self.settings.generational = is_zgc.then_some(name != Some("Z"));
        }
    }

    /// A container without a limit reports -1.
    fn limit_memory(&mut self, bytes: Option<u64>) {
        let bytes = bytes.filter(|&bytes| bytes.cast_signed() > 0);
        self.settings.memory = self.settings.memory.into_iter().chain(bytes).min();
    }
}

/// `17.0.15` of `OpenJDK 64-Bit Server VM (17.0.15+6-Debian-1deb12u1) for linux-amd64 JRE …`.
fn version(description: &str) -> Option<Version> {
    let (_, rest) = description.split_once("JRE (").or(description.split_once('('))?;
    Version::parse(rest.split(['+', '-', ')']).next()?)
}
