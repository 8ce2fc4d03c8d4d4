//! .NET, whose variables take hexadecimal numbers.

use std::io;

use bytesize::MIB;

use super::case::round_up;
use super::launch::{Launch, operands, output_of};
use super::{Case, Knob, Limit, Profile, Recipe, Setting, Treatment};
use crate::analysis::findings::{Problem, Words};
use crate::analysis::what_if::{HeapKind, Layout};
use crate::model::{CollectionKind, Runtime, Size, Track, Trigger};

pub struct Dotnet;

const GEN0_SIZE: Knob = Knob {
    limit: Limit::Young,
    label: "Gen 0 size",
    prefixes: &["DOTNET_GCgen0size=", "COMPlus_GCgen0size=", "GCgen0size=", MAX_BUDGET],
    example: "0x4000000",
    read: |text| u64::from_str_radix(text.trim_start_matches("0x"), 16).ok().filter(|&it| it > 0),
    write: |bytes| format!("{bytes:#X}"),
};
/// The gen 0 size is only a floor. This is the ceiling, and wins where the two disagree.
const MAX_BUDGET: &str = "DOTNET_GCGen0MaxBudget=";

const HARD_LIMIT: Knob = Knob {
    limit: Limit::Heap,
    label: "Heap hard limit",
    prefixes: &["DOTNET_GCHeapHardLimit=", "COMPlus_GCHeapHardLimit=", "GCHeapHardLimit="],
    example: "0x20000000",
    ..GEN0_SIZE
};

/// A larger generation 0 must cut the GC's time to this share of what it is.
const WORTHWHILE: f64 = 0.6;

const POOL_ARRAYS: &str = "Objects of 85,000 bytes or more go on the large object heap, which only \
    a collection of generation 2 frees. Reuse them through ArrayPool or RecyclableMemoryStream.";

impl Profile for Dotnet {
    fn covers(&self, track: &Track) -> bool {
        track.collector.runtime() == Runtime::Dotnet
    }

    fn words(&self, _: &Track) -> Words {
        Words {
            assists: "Large object allocation waits",
            young_collection: "Gen 0 and gen 1 collection",
            full_collection: "Gen 2 collection",
            large_objects: "Large and pinned objects",
            pauses_include_stopping: true,
            record_heap_sizes: "A trace gives sizes at each collection, and a limit only if one is set.",
            record_generations: "Record with `dotnet-trace collect --profile gc-collect`.",
            record_phases: "The runtime times its phases from .NET 6 on.",
            ..Words::NEUTRAL
        }
    }

    fn knobs(&self) -> &'static [Knob] {
        &[GEN0_SIZE, HARD_LIMIT]
    }

    /// The server GC sizes each heap's generation 0 by itself, far above the floor.
    fn heap_kind(&self, track: &Track) -> Option<HeapKind> {
        (heaps(track) == 1).then_some(HeapKind::Generational(Layout::Budget))
    }

    fn prepare(&self, launch: &mut Launch) -> io::Result<()> {
        let mut providers = "Microsoft-Windows-DotNETRuntime:0x1:4".to_owned();
        // The private provider crashes .NET 6 at start-up, so it is on only where that cannot run.
        if launch.runs("dotnet")
            && !output_of(&launch.program, &["--list-runtimes"]).contains(" 6.")
        {
            providers += ",Microsoft-Windows-DotNETRuntimePrivate:0x1:4";
        }
        launch.set("DOTNET_EnableEventPipe", "1");
        launch.set("DOTNET_EventPipeOutputPath", launch.file("dotnet-{pid}.nettrace"));
        launch.set("DOTNET_EventPipeOutputStreaming", "1");
        launch.set("DOTNET_EventPipeConfig", providers);
        Ok(())
    }

    fn build_tool(&self, command: &[String]) -> Option<&'static str> {
        const SDK_COMMANDS: [&str; 6] = ["build", "publish", "restore", "run", "test", "watch"];
        const SDK_PROGRAMS: [&str; 4] =
            ["MSBuild", "VBCSCompiler", "dotnet-watch", "vstest.console"];
        let words: Vec<_> = operands(command).collect();
        let is_sdk = matches!(words[..], ["dotnet", verb, ..] if SDK_COMMANDS.contains(&verb))
            || words.iter().any(|word| SDK_PROGRAMS.contains(&word.trim_end_matches(".dll")));
        is_sdk.then_some("the .NET SDK")
    }

    fn recipes(&self) -> &'static [Recipe] {
        &[Recipe {
            title: ".NET",
            command: "dotnet-trace collect -p PID --profile gc-collect",
            note: "It attaches to a running process, and also times the waits for large objects.",
        }]
    }

    fn other_settings(&self, track: &Track) -> Vec<Setting> {
        let count = heaps(track);
        Vec::from_iter((count > 1).then(|| Setting::stated("Server GC", format!("{count} heaps"))))
    }

    fn treat(&self, case: &Case<'_>) -> Option<Treatment> {
        Some(match case.problem {
            Problem::ExplicitCollections { .. } => Treatment::advice(
                "Remove the calls to GC.Collect, in the program or in a library. Where one must \
                 stay, pass blocking: false.",
            ),
            Problem::GrowingHeap => Treatment::for_a_leak("two dumps taken with dotnet-gcdump"),
            Problem::AllocationStalls => Treatment::advice(POOL_ARRAYS)
                .titled("Threads wait for a background collection to allocate large objects"),
            Problem::LargeAllocations { .. } => Treatment::advice(POOL_ARRAYS),
            Problem::OtherStops => Treatment::advice(
                "A sampling profiler suspends the program about every millisecond, as dotnet-trace's \
                 default profile does. Record with --profile gc-collect.",
            ),
            Problem::FullCollections { trigger } => no_blocking_gen2(case, *trigger),
            Problem::LongPauses { kind: Some(CollectionKind::Young) } => smaller_gen0(case),
            problem if problem.is_frequency() => larger_gen0(case)?,
            _ => return None,
        })
    }
}

fn heaps(track: &Track) -> u64 {
    track.settings.parallel_workers.unwrap_or(1).max(1).into()
}

/// Fixes generation 0 at `total` bytes over all heaps.
fn fix_gen0(case: &Case<'_>, total: u64, reason: String) -> Treatment {
    let each = round_up(total / heaps(case.selection.track));
    let reason = format!("{reason} Those numbers are hexadecimal: {} for each heap.", Size(each));
    let ceiling = format!("{MAX_BUDGET}{}", (GEN0_SIZE.write)(each));
    case.prescribe(&Limit::Young.at(each), reason).also_set([ceiling])
}

fn larger_gen0(case: &Case<'_>) -> Option<Treatment> {
    let (present, size) = (case.young_size()?, case.larger_young(|it| Limit::Young.at(it))?);
    let reason = format!("A generation 0 of about {} fills too often.", Size(round_up(present)));
    if let Some(longest) = case.pause_over_budget(&Limit::Young.at(size)) {
        return Some(Treatment::keep_young_size_for_budget(&reason, longest));
    }
    let treatment = fix_gen0(case, size, reason.clone());
    let share = treatment.expected.and_then(|it| it.gc_time_ns).zip(case.model);
    let share = share.map(|(time, model)| time.as_f64() / model.now().gc_time.predicted);
    Some(match share > Some(WORTHWHILE) {
        true => Treatment::keep_young_size(&reason, "would copy nearly as much, in longer pauses"),
        false => treatment,
    })
}

fn smaller_gen0(case: &Case<'_>) -> Treatment {
    let reason = "A pause grows with what survives it, which a smaller generation 0 bounds.";
    match case.smaller_young(MIB, |size| Limit::Young.at(size)) {
        Some(size) => case.with_pauses_checked(fix_gen0(case, size, reason.to_owned())),
        None => Treatment::advice("No size of generation 0 makes these pauses short enough.")
            .and(case.beyond_settings("hold fewer new objects at a time")),
    }
}

fn no_blocking_gen2(case: &Case<'_>, trigger: Trigger) -> Treatment {
    let track = case.selection.track;
    let has_background = track.collections.iter().any(|it| it.kind == CollectionKind::Concurrent);
    let limit =
        track.settings.max_heap.filter(|&limit| case.live().is_some_and(|it| it > limit / 3));
    let treatment = match limit {
        Some(limit) => {
            let size = case.larger_heap(limit, 4, |size| Limit::Heap.at(size));
            let reason = format!(
                "The heap is near its limit of {}; the new one is {}.",
                Size(limit),
                Size(size)
            );
            case.prescribe(&Limit::Heap.at(size), reason)
        }
        None if trigger == Trigger::MemoryPressure => Treatment::advice(
            "The machine or container is short of memory. Give it more, or keep less alive.",
        ),
        None if !has_background => Treatment::set(
            ["DOTNET_gcConcurrent=1"],
            "No collection ran in the background. With concurrent GC on, generation 2 pauses only \
             briefly, for a somewhat larger heap. Check GCSettings.LatencyMode too: Batch turns it off.",
        ),
        None => Treatment::advice(
            "The collector blocks to compact a fragmented heap, or while the heap is small. \
             GCSettings.LatencyMode = GCLatencyMode.SustainedLowLatency stops that, for more memory.",
        ),
    };
    treatment.titled("Blocking collections of generation 2 stop the program")
}
