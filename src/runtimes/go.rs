//! Go.

use std::io;

use bytesize::MIB;

use super::case::{MORE_ROOM, round_up};
use super::knob::{OFF, binary_size, mebibytes};
use super::launch::{GcLines, Launch};
use super::{Case, Knob, Limit, Profile, Recipe, Treatment};
use crate::analysis::assists::waits;
use crate::analysis::findings::{Problem, Words};
use crate::analysis::what_if::{HeapKind, HeapModel, Limits};
use crate::model::{Category, Nanos, Runtime, Size, Span, Track};

/// The values of GOGC that are advised.
const PERCENTS: [u64; 16] =
    [100, 150, 200, 300, 400, 500, 600, 800, 1000, 1200, 1600, 2400, 3200, 4800, 6400, 10_000];
/// Less growth than this, in percent, is the sign of a heap that has reached its memory limit.
const LEAST_CHOSEN: u64 = 15;
/// GOMEMLIMIT also counts stacks and the runtime's own tables.
const OUTSIDE_THE_HEAP: u64 = 16 * MIB;

pub struct Go;

const GOGC: Knob = Knob {
    limit: Limit::Growth,
    label: "Heap growth",
    prefixes: &["GOGC="],
    example: "400",
    read: |text| match text.parse::<i32>() {
        Ok(percent) => Some(percent.try_into().unwrap_or(OFF)),
        Err(_) => (text == "off").then_some(OFF),
    },
    write: |percent| if percent == OFF { "off".to_owned() } else { percent.to_string() },
};

const GOMEMLIMIT: Knob = Knob {
    limit: Limit::Memory,
    label: "Memory limit",
    prefixes: &["GOMEMLIMIT="],
    example: "512MiB",
    read: |text| match text.strip_suffix("iB") {
        Some(size) => binary_size(size),
        None if text == "off" => Some(OFF),
        None => text.strip_suffix('B').unwrap_or(text).parse().ok(),
    },
    write: |size| if size == OFF { "off".to_owned() } else { format!("{}MiB", mebibytes(size)) },
};

const GCTRACE: GcLines = GcLines {
    name: "go",
    starts: &["gc # @#s #%"],
    ends: &[" P", " P (forced)"],
    position: |line| {
        let (number, rest) = line.strip_prefix("gc ")?.split_once(" @")?;
        Some((number.parse().ok()?, rest.split_once('s')?.0.parse().ok()?))
    },
};

impl Profile for Go {
    fn covers(&self, track: &Track) -> bool {
        track.collector.runtime() == Runtime::Go
    }

    fn words(&self, _: &Track) -> Words {
        Words {
            thread: "goroutine",
            assists: "Mark assists",
            runtime_code: &["runtime.", "runtime/", "internal/"],
            pauses_include_stopping: true,
            mark_requests: Some(
                "Wrap each in trace.NewTask and task.End, from runtime/trace, and record an \
                 execution trace.",
            ),
            record_generations: "Go's heap has no generations.",
            ..Words::NEUTRAL
        }
    }

    fn knobs(&self) -> &'static [Knob] {
        &[GOGC, GOMEMLIMIT]
    }

    fn heap_kind(&self, _: &Track) -> Option<HeapKind> {
        Some(HeapKind::Pacer)
    }

    /// Only a program itself can start an execution trace, as a test binary does when asked.
    fn prepare(&self, launch: &mut Launch) -> io::Result<()> {
        if launch.writes_own_files() {
            return Ok(());
        }
        launch.gc_lines.push(GCTRACE);
        // The toolchain is written in Go too, so only the program that it runs is recorded.
        let script =
            match launch.arguments.first().filter(|_| launch.runs("go")).and_then(|it| it.to_str())
            {
                Some("run") => "GODEBUG=${GODEBUG:+$GODEBUG,}gctrace=1 exec \"$@\"".to_owned(),
                Some("test") => {
                    format!(
                        "test=$1; shift; exec \"$test\" '-test.trace={}'$$.trace \"$@\"",
                        launch.file("go-")
                    )
                }
                _ => {
                    launch.append("GODEBUG", ",", "gctrace=1");
                    return Ok(());
                }
            };
        let exec = format!("-exec=sh '{}'", launch.script("go.sh", &script)?);
        launch.arguments.insert(1, exec.into());
        Ok(())
    }

    fn recipes(&self) -> &'static [Recipe] {
        &[Recipe {
            title: "Go",
            command: "curl -o app.trace 'localhost:6060/debug/pprof/trace?seconds=10'",
            note: "It needs net/http/pprof. The output of GODEBUG=gctrace=1 also works.",
        }]
    }

    fn treat(&self, case: &Case<'_>) -> Option<Treatment> {
        Some(match case.problem {
            Problem::MarkAssists { function } => mark_assists(case, function.as_deref()),
            Problem::ExplicitCollections { .. } => Treatment::advice(
                "Remove the calls to runtime.GC or debug.FreeOSMemory; each blocks its caller for \
                 a whole cycle. To cap memory, set GOMEMLIMIT.",
            ),
            Problem::LongPauses { .. } | Problem::FullCollections { .. } => Treatment::advice(
                "Go's pauses do little work, so a long one means that a thread was kept from \
                 running, and no GC setting shortens it. Look for CPU throttling, and keep \
                 GOMAXPROCS within the CPUs that the process has.",
            ),
            Problem::OtherStops => Treatment::advice(
                "No GC setting helps. Call it less often; runtime/metrics gives the figures of \
                 ReadMemStats without a stop.",
            ),
            Problem::GrowingHeap => {
                Treatment::for_a_leak("two heap profiles with go tool pprof -diff_base")
            }
            problem if problem.is_frequency() => {
                fewer_cycles(case)?.and(case.beyond_settings("allocate less"))
            }
            _ => return None,
        })
    }
}

fn mark_assists(case: &Case<'_>, function: Option<&str>) -> Treatment {
    let track = case.selection.track;
    let is_parked = |wait: &Span| track.names[wait.label].contains("wait for work");
    let parked: Nanos = waits(case.selection).filter(is_parked).map(|it| it.length()).sum();
    let marking: Nanos = case.selection.spans(Category::Assist).map(Span::length).sum();
    let place = match function {
        Some(function) => format!("Allocate less in {function}."),
        None if track.stacks.values().is_empty() => {
            "Allocate less: an execution trace says where.".to_owned()
        }
        None => "Allocate less.".to_owned(),
    };
    let shape = match parked > marking {
        true => {
            "Assists park when marking cannot be shared out, as with one long linked list: keep \
             such data in slices, or free of pointers."
        }
        false => "",
    };
    fewer_cycles(case)
        .unwrap_or_else(|| Treatment::advice("A higher GOGC trades memory for fewer cycles."))
        .and(case.beyond_settings("each cycle that remains still delays requests that allocate"))
        .and(place)
        .and(shape)
}

/// Raises GOGC, and GOMEMLIMIT where that is what sets the heap's goal.
fn fewer_cycles(case: &Case<'_>) -> Option<Treatment> {
    let (live, present) = (case.live()?, case.present());
    let percent_for = |goal: u64| goal.saturating_sub(live).saturating_mul(100) / live;
    let stated = GOGC.limit.get(&present);
    let at_limit =
        stated.filter(|&percent| percent < LEAST_CHOSEN).map(|_| live + OUTSIDE_THE_HEAP);
    let limit = present.memory.filter(|&limit| limit != OFF).or(at_limit);
    let percent = match (stated, limit) {
        (_, Some(limit)) => percent_for(limit).min(stated.unwrap_or(OFF)),
        (Some(percent), None) => percent,
        (None, None) => {
            percent_for(case.selection.track.heap.iter().rev().find_map(|it| it.goal())?)
        }
    };
    let limits = |new: u64| {
        let goal = live.saturating_add(live.saturating_mul(new) / 100);
        let memory = limit.map(|_| round_up(goal.saturating_add(goal / 8 + OUTSIDE_THE_HEAP)));
        // Both are set, so that neither is left to hold the goal down.
        Limits { memory, ..GOGC.limit.at(new) }
    };
    let is_enough = |&new: &u64| {
        let halves = |model: &HeapModel| {
            Some(
                model.predict(&limits(new)).ok()?.collections.high
                    <= model.now().collections.high / 2.0,
            )
        };
        case.model.and_then(halves) == Some(true)
    };
    let larger = PERCENTS.into_iter().filter(|&new| new >= percent.saturating_mul(MORE_ROOM));
    let new = larger.clone().take(4).find(is_enough).or(larger.clone().next())?;
    let reason = match limit {
        Some(limit) => format!(
            "The live heap is {}, and a memory limit of about {} sets its goal, so GOGC alone does \
             nothing. Make sure that the container has the memory.",
            Size(live),
            Size(limit)
        ),
        None => format!(
            "The live heap is {}, and it may grow by {percent}% between cycles. Any GOMEMLIMIT \
             must leave room for more.",
            Size(live)
        ),
    };
    let treatment = case.prescribe(&limits(new), reason);
    Some(match treatment.expected {
        Some(_) => treatment,
        None => treatment
            .and(format!("Expect one cycle for every {} now.", new / percent.max(1)))
            .expecting(None, Some(live.saturating_mul(new - percent) / 100)),
    })
}
