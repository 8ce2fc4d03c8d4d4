//! HotSpot, with all its collectors.

mod causes;
mod regions;
mod sizes;

use std::io;

use super::knob::{binary_size, mebibytes};
use super::{Case, Knob, Limit, Profile, Recipe, Setting, Treatment};
use crate::analysis::findings::{Problem, Words};
use crate::analysis::what_if::{HeapKind, Layout};
use crate::model::{Collector, Runtime, Track, Trigger};
use crate::runtimes::launch::{Launch, operands, output_of};

pub struct HotSpot;

// Macros, so that a recipe can be built from them with `concat!`.
macro_rules! log_tags {
    () => {
        "gc*,gc+jni=debug,safepoint"
    };
}
macro_rules! log_decorators {
    () => {
        "time,uptimenanos,level,tags"
    };
}

/// What a unified log should hold. Only `gc+jni` times the stalls behind JNI critical sections, and
/// it adds a line or two to a collection.
pub const LOG_TAGS: &str = log_tags!();
pub const LOG_DECORATORS: &str = log_decorators!();

const XMX: Knob = Knob {
    limit: Limit::Heap,
    label: "Heap limit",
    prefixes: &["-Xmx", "-XX:MaxHeapSize="],
    example: "2g",
    read: binary_size,
    write: size,
};

const XMS: Knob = Knob {
    limit: Limit::Initial,
    label: "Initial heap",
    prefixes: &["-Xms", "-XX:InitialHeapSize="],
    ..XMX
};

const XMN: Knob = Knob {
    limit: Limit::Young,
    label: "Young generation",
    prefixes: &["-Xmn", "-XX:MaxNewSize=", "-XX:NewSize="],
    example: "256m",
    ..XMX
};

fn size(bytes: u64) -> String {
    match mebibytes(bytes) {
        size if size > 0 && size % 1024 == 0 => format!("{}g", size / 1024),
        size => format!("{size}m"),
    }
}

/// Whether the JDK is known to be this release or later. An unknown one gets only the flags that
/// every release from 8 accepts.
fn is_from(track: &Track, release: u32) -> bool {
    track.settings.version.as_ref().is_some_and(|version| version.release >= release)
}

impl Profile for HotSpot {
    fn covers(&self, track: &Track) -> bool {
        track.collector.runtime() == Runtime::Jvm
    }

    fn words(&self, track: &Track) -> Words {
        const DETAILS: &str = "Record with -Xlog:gc* (JDK 8: -XX:+PrintGCDetails).";
        Words {
            assists: match track.collector {
                Collector::Shenandoah => "Pacing",
                _ => "Stalls",
            },
            large_objects: "Humongous regions",
            metadata: "Metaspace",
            forecasts_young_pauses: track.collector == Collector::G1,
            idle_phases: &["Termination", "GC Worker"],
            full_collection_is_failure: matches!(
                track.collector,
                Collector::G1 | Collector::Cms | Collector::Shenandoah
            ),
            record_heap_sizes: DETAILS,
            record_generations: DETAILS,
            record_phases: "Record with -Xlog:gc*,gc+phases=debug (JDK 8: -XX:+PrintGCDetails).",
            record_pause_model: matches!(track.collector, Collector::G1 | Collector::HotSpot)
                .then_some("Record G1 with -Xlog:gc* (JDK 8: -XX:+PrintGCDetails)."),
            ..Words::NEUTRAL
        }
    }

    fn knobs(&self) -> &'static [Knob] {
        &[XMX, XMS, XMN]
    }

    fn ignored_settings(&self) -> &'static [&'static str] {
        &["-XX:MinHeapSize="]
    }

    fn heap_kind(&self, track: &Track) -> Option<HeapKind> {
        Some(match track.collector {
            Collector::Serial => HeapKind::Generational(Layout::FixedSurvivors),
            Collector::Parallel => HeapKind::Generational(Layout::AdaptiveSurvivors),
            Collector::G1 => HeapKind::Generational(Layout::Regions),
            Collector::Zgc => HeapKind::Headroom { warm_up_cycles: 3 },
            Collector::Shenandoah => HeapKind::Headroom { warm_up_cycles: 5 },
            _ => return None,
        })
    }

    fn prepare(&self, launch: &mut Launch) -> io::Result<()> {
        let log = launch.file("java-%p.log");
        // JDK 8 does not read this variable, and would refuse the flag.
        let unified = format!("'-Xlog:{LOG_TAGS}:file={log}:{LOG_DECORATORS}:filecount=0'");
        launch.append("JDK_JAVA_OPTIONS", " ", &unified);
        let java = match std::env::var_os("JAVA_HOME") {
            _ if launch.runs("java") => launch.program.clone(),
            _ if ["go", "node", "dotnet"].iter().any(|other| launch.runs(other)) => return Ok(()),
            Some(home) => std::path::Path::new(&home).join("bin/java"),
            None => "java".into(),
        };
        if output_of(&java, &["-version"]).contains("version \"1.") {
            // A wrapper may choose a later JDK after all, which must still start.
            let legacy = format!(
                "-XX:+IgnoreUnrecognizedVMOptions '-Xloggc:{log}' -XX:+PrintGCDetails \
             -XX:+PrintGCDateStamps -XX:+PrintGCTimeStamps -XX:+PrintGCApplicationStoppedTime"
            );
            launch.append("JAVA_TOOL_OPTIONS", " ", &legacy);
        }
        Ok(())
    }

    fn build_tool(&self, command: &[String]) -> Option<&'static str> {
        operands(command).find_map(|word| match word {
            "org.gradle.launcher.daemon.bootstrap.GradleDaemon"
            | "org.gradle.launcher.GradleMain"
            | "org.gradle.wrapper.GradleWrapperMain"
            | "gradle-wrapper.jar" => Some("Gradle"),
            _ if word.starts_with("gradle-gradle-cli-main-") => Some("Gradle"),
            "org.codehaus.plexus.classworlds.launcher.Launcher"
            | "org.apache.maven.wrapper.MavenWrapperMain" => Some("Maven"),
            "org.jetbrains.kotlin.daemon.KotlinCompileDaemon" => Some("the Kotlin compiler"),
            _ => None,
        })
    }

    fn recipes(&self) -> &'static [Recipe] {
        &[
            Recipe {
                title: "Java 9 and later",
                command: concat!(
                    "java '-Xlog:",
                    log_tags!(),
                    ":file=gc.log:",
                    log_decorators!(),
                    "' …"
                ),
                note: "A flight recording made with settings=profile also works.",
            },
            Recipe {
                title: "Java 8",
                command: "java -Xloggc:gc.log -XX:+PrintGCDetails -XX:+PrintGCDateStamps \
                          -XX:+PrintGCApplicationStoppedTime …",
                note: "The log has no CPU count: give it on the page.",
            },
        ]
    }

    fn other_settings(&self, track: &Track) -> Vec<Setting> {
        let (settings, is_g1) = (&track.settings, track.collector == Collector::G1);
        let count = |count: u32| count.to_string();
        let goal = settings.pause_goal.map(|goal| goal.as_millis_f64().to_string());
        let soft_limit = settings.soft_limit.filter(|&soft| Some(soft) != settings.max_heap);
        let all = [
            ("Soft heap limit", "SoftMaxHeapSize", soft_limit.map(size)),
            ("Pause goal", "MaxGCPauseMillis", goal),
            ("Region size", "G1HeapRegionSize", settings.region_size.filter(|_| is_g1).map(size)),
            ("Parallel workers", "ParallelGCThreads", settings.parallel_workers.map(count)),
            ("Concurrent workers", "ConcGCThreads", settings.concurrent_workers.map(count)),
        ];
        let setting = |(label, name, value): (_, &str, Option<String>)| {
            Some(Setting::stated(label, format!("-XX:{name}={}", value?)))
        };
        all.into_iter().filter_map(setting).collect()
    }

    fn treat(&self, case: &Case<'_>) -> Option<Treatment> {
        Some(match *case.problem {
            Problem::FullCollections { trigger: Trigger::Metadata } => causes::metadata(case),
            Problem::FullCollections { trigger: Trigger::CodeCache } => causes::code_cache(case),
            Problem::ExplicitCollections { kind } => causes::explicit_calls(case, kind),
            Problem::ToolCollections { trigger } => causes::tools(trigger),
            Problem::CriticalSections => causes::gc_locker(case),
            Problem::SlowSafepoints => causes::slow_safepoints(case),
            Problem::UnbalancedWorkers => causes::unbalanced_workers(case),
            Problem::LargeAllocations { .. } => regions::humongous_objects(case),
            Problem::LongPauses { kind } => sizes::shorter_pauses(case, kind),
            Problem::GrowingHeap => {
                Treatment::for_a_leak("two class histograms from jcmd PID GC.class_histogram")
            }
            ref problem if problem.is_frequency() => sizes::fewer_collections(case)?,
            ref problem if problem.is_lack_of_room() => sizes::larger_heap(case)?,
            _ => return None,
        })
    }
}
