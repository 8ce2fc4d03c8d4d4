//! The title and the advice for each problem that fit any runtime, and name no setting.

use crate::analysis::findings::{Problem, Words};
use crate::model::Trigger;
use crate::runtimes::Treatment;

pub fn title(problem: &Problem, words: &Words) -> String {
    let title = match problem {
        Problem::MarkAssists { .. } => {
            return format!("Allocating {}s are made to do the GC's work", words.thread);
        }
        Problem::AllocationStalls => "Threads stall, waiting for the GC to free memory",
        Problem::AllocationPacing => "The pacer slows down threads that allocate",
        Problem::CriticalSections => "Native code holds off collections, and threads stall",
        Problem::LongMarkingSteps => "Incremental marking blocks the thread in long steps",
        Problem::IncrementalMarking => "Incremental marking takes much of the thread's time",
        Problem::FullCollections { trigger } => match trigger {
            Trigger::Metadata => "Class metadata sets off full collections",
            Trigger::CodeCache => "The code cache sets off full collections",
            Trigger::ExternalMemory => "Memory outside the heap sets off full collections",
            Trigger::MemoryPressure => "Low memory sets off full collections",
            Trigger::Periodic => "A timer sets off full collections",
            _ => "Full collections stop the program",
        },
        Problem::DegeneratedCycles => "Concurrent cycles run out of memory and finish in a pause",
        Problem::EvacuationFailures => "Collections run out of room to copy live objects into",
        Problem::ExplicitCollections { .. } => {
            "The program forces collections with explicit GC calls"
        }
        Problem::ToolCollections { .. } => "A tool forces collections",
        Problem::LongPauses { .. } => "Ordinary pauses are too long",
        Problem::FrequentPauses => "Short pauses add up",
        Problem::ClusteredDelays => "The GC's delays add up inside one request",
        Problem::LargeAllocations { .. } => "Large allocations set off collections",
        Problem::SlowSafepoints => "Threads are slow to reach a safepoint",
        Problem::OtherStops => "Something other than the GC stops the world",
        Problem::UnexplainedStops => "The world stops, and the file shows no GC pause",
        Problem::UnbalancedWorkers => "The GC's workers are unbalanced",
        Problem::BackToBackCycles => "Cycles run back to back",
        Problem::GrowingHeap => "The live heap keeps growing",
    };
    title.to_owned()
}

pub fn treatment(problem: &Problem) -> Treatment {
    Treatment::advice(match problem {
        Problem::FullCollections { trigger: Trigger::Metadata | Trigger::CodeCache } => {
            "The heap is not what filled up. Load or generate less code."
        }
        Problem::FullCollections { trigger: Trigger::ExternalMemory } => {
            "The heap is not what filled up. Reuse the buffers that its objects hold outside it."
        }
        Problem::FullCollections { trigger: Trigger::MemoryPressure } => {
            "The system reported that memory is low, so a larger heap would not help. Give the \
             machine or container more memory, or run less on it."
        }
        Problem::FullCollections { trigger: Trigger::Periodic } => {
            "The runtime collects on a timer or when it seems idle, so a larger heap would not \
             help. The pause grows with the live data: keep less alive."
        }
        Problem::MarkAssists { .. }
        | Problem::AllocationStalls
        | Problem::AllocationPacing
        | Problem::LongMarkingSteps
        | Problem::IncrementalMarking
        | Problem::FullCollections { .. }
        | Problem::DegeneratedCycles
        | Problem::EvacuationFailures
        | Problem::BackToBackCycles => {
            "The collector has too little room above the live data. Raise the heap's limit, keep \
             less alive, or allocate less."
        }
        Problem::CriticalSections => "Hand native code smaller pieces of work.",
        Problem::ExplicitCollections { .. } => "Remove the calls, or make them only when idle.",
        Problem::ToolCollections { .. } => {
            "Neither the heap's size nor the program is the cause. Find the tool that inspects \
             the process, and run it less often or away from traffic."
        }
        Problem::LongPauses { .. } => {
            "A pause grows with the data that survives it. Hold fewer objects at a time."
        }
        Problem::FrequentPauses | Problem::ClusteredDelays => {
            "Allocate less, or give the heap more room between collections."
        }
        Problem::LargeAllocations { .. } => "Split or reuse the large arrays.",
        Problem::SlowSafepoints => {
            "Look for CPU throttling, swapping or more busy threads than CPUs."
        }
        Problem::OtherStops => {
            "No GC setting helps. Find what asks for the operation, often a profiler or a \
             monitoring agent, and have it ask less often."
        }
        Problem::UnexplainedStops => {
            "If the program collected, its pauses are missing from this file and may be among \
             these stops: record it with GC logging. Otherwise find what asks for the operation."
        }
        Problem::UnbalancedWorkers => "Make sure that the process gets the CPUs that it sees.",
        Problem::GrowingHeap => return Treatment::for_a_leak("two heap snapshots"),
    })
}
