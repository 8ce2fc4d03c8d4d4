//! Turns readable events into the bytes of a trace.
//!
//! `thread N` (in an old trace, `processor N`) opens a batch, and `generation N` a generation. Any
//! other line is a time in ticks, an event's name and its arguments. An argument is a number, a
//! `"string"` or a `[stack of functions]`, innermost first. A tick is a microsecond.

/// In the order of their ids, from 9 on.
const EVENTS: &str = "ProcsChange ProcStart ProcStop ProcSteal ProcStatus GoCreate GoCreateSyscall \
    GoStart GoDestroy GoDestroySyscall GoStop GoBlock GoUnblock GoSyscallBegin GoSyscallEnd \
    GoSyscallEndBlocked GoStatus STWBegin STWEnd GCActive GCBegin GCEnd GCSweepActive GCSweepBegin \
    GCSweepEnd GCMarkAssistActive GCMarkAssistBegin GCMarkAssistEnd HeapAlloc HeapGoal GoLabel \
    UserTaskBegin UserTaskEnd UserRegionBegin UserRegionEnd UserLog GoSwitch GoSwitchDestroy";

/// In the order of their ids, from 4 on.
const OLD_EVENTS: &str = "Gomaxprocs ProcStart ProcStop GCStart GCDone STWStart STWDone \
    GCSweepStart GCSweepDone GoCreate GoStart GoEnd GoStop GoSched GoPreempt GoSleep GoBlock \
    GoUnblock GoBlockSend GoBlockRecv GoBlockSelect GoBlockSync GoBlockCond GoBlockNet GoSysCall \
    GoSysExit GoSysBlock GoWaiting GoInSyscall HeapAlloc HeapGoal TimerGoroutine FutileWakeup \
    String GoStartLocal GoUnblockLocal GoSysExitLocal GoStartLabel GoBlockGC GCMarkAssistStart \
    GCMarkAssistDone";

/// What the runtime enters in each generation's string table before anything else.
const FIRST_STRINGS: &str = "Not worker,GC (dedicated),GC (fractional),GC (idle),unspecified,\
    forever,network,select,sync.(*Cond).Wait,sync,chan send,chan receive,\
    GC mark assist wait for work,GC background sweeper wait,system goroutine wait,preempted,\
    wait for debug call,wait until GC ends,sleep";

const TICKS_PER_SECOND: u64 = 1_000_000;

/// The wall clock at tick 0.
pub const UNIX_SECONDS: u64 = 1_700_000_000;

pub fn encode(version: u32, script: &str) -> Vec<u8> {
    let mut bytes = format!("go 1.{version} trace\0\0\0").into_bytes();
    if version < 22 {
        bytes.extend(old_trace(script));
    }
    for generation in script.split("generation ").skip(1) {
        let (number, script) = generation.split_once('\n').unwrap();
        bytes.extend(whole_generation(version, number.parse().unwrap(), script));
    }
    bytes
}

pub fn batch(generation: u64, thread: u64, body: &[u8]) -> Vec<u8> {
    [&numbers(&[1, generation, thread, 0, body.len() as u64]), body].concat()
}

fn whole_generation(version: u32, number: u64, script: &str) -> Vec<u8> {
    let mut tables = Tables::new();
    let mut batches = Vec::new();
    for (thread, events) in tables.batches(script, "thread ", EVENTS, 9) {
        let body = events.iter().flat_map(|(id, args)| [vec![*id], numbers(args)].concat());
        batches.push(batch(number, thread, &body.collect::<Vec<_>>()));
    }
    let clock = match version {
        ..25 => numbers(&[8, TICKS_PER_SECOND]),
        _ => numbers(&[50, 8, TICKS_PER_SECOND, 51, 0, 0, UNIX_SECONDS, 0]),
    };
    let stacks = tables.stacks.iter().flat_map(|stack| [vec![3], numbers(stack)].concat());
    let stacks = [2].into_iter().chain(stacks).collect();
    let strings = [vec![4], tables.string_entries(5)].concat();
    batches.extend([clock, stacks, strings].map(|body| batch(number, u64::MAX, &body)));
    batches.extend((version >= 26).then(|| vec![52]));
    batches.concat()
}

fn old_trace(script: &str) -> Vec<u8> {
    let record = |id: u8, args: &[u64]| match numbers(args) {
        body if args.len() <= 3 => [vec![id | (args.len() as u8 - 1) << 6], body].concat(),
        body => [vec![id | 3 << 6], numbers(&[body.len() as u64]), body].concat(),
    };
    let mut tables = Tables::new();
    let mut records = Vec::new();
    for (processor, events) in tables.batches(script, "processor ", OLD_EVENTS, 4) {
        records.push(record(1, &[processor, 0]));
        records.extend(events.iter().map(|(id, args)| record(*id, args)));
    }
    records.extend([tables.string_entries(37), record(2, &[TICKS_PER_SECOND])]);
    records.extend(tables.stacks.iter().map(|stack| record(3, stack)));
    records.concat()
}

fn numbers(numbers: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for mut number in numbers.iter().copied() {
        while number >= 0x80 {
            bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
    bytes
}

/// An id, and then the step in time and the arguments.
type Event = (u8, Vec<u64>);

struct Tables {
    strings: Vec<String>,
    stacks: Vec<Vec<u64>>,
}

impl Tables {
    fn new() -> Self {
        Self { strings: FIRST_STRINGS.split(',').map(String::from).collect(), stacks: Vec::new() }
    }

    fn batches(
        &mut self,
        script: &str,
        opener: &str,
        names: &str,
        first_id: u8,
    ) -> Vec<(u64, Vec<Event>)> {
        let batches = script.split(opener).skip(1).map(|batch| {
            let mut lines = batch.lines().map(str::trim).filter(|line| !line.is_empty());
            let owner = lines.next().unwrap().parse().unwrap();
            let mut clock = 0;
            let events = lines.map(|line| {
                let (ticks, line) = line.split_once(' ').unwrap();
                let (name, args) = line.split_once(' ').unwrap_or((line, ""));
                let place = names.split_whitespace().position(|known| known == name);
                let id = place.map_or_else(|| name.parse().unwrap(), |it| first_id + it as u8);
                let before = std::mem::replace(&mut clock, ticks.parse::<u64>().unwrap());
                (id, [vec![clock.wrapping_sub(before)], self.arguments(args)].concat())
            });
            (owner, events.collect())
        });
        batches.collect()
    }

    fn arguments(&mut self, mut text: &str) -> Vec<u64> {
        let mut arguments = Vec::new();
        while !text.is_empty() {
            let (argument, rest) = if let Some(text) = text.strip_prefix('"') {
                text.split_once('"').map(|(string, rest)| (self.string(string), rest)).unwrap()
            } else if let Some(text) = text.strip_prefix('[') {
                text.split_once(']').map(|(stack, rest)| (self.stack(stack), rest)).unwrap()
            } else {
                let (number, rest) = text.split_once(' ').unwrap_or((text, ""));
                (number.parse().unwrap(), rest)
            };
            arguments.push(argument);
            text = rest.trim_start();
        }
        arguments
    }

    fn string(&mut self, text: &str) -> u64 {
        let known = self.strings.iter().position(|string| string == text);
        self.strings.extend(known.is_none().then(|| text.to_owned()));
        known.map_or(self.strings.len(), |index| index + 1) as u64
    }

    fn stack(&mut self, functions: &str) -> u64 {
        let id = self.stacks.len() as u64 + 1;
        let mut entry = vec![id, functions.split(' ').count() as u64];
        for function in functions.split(' ') {
            entry.extend([0x401000, self.string(function), self.string("main.go"), 7]);
        }
        self.stacks.push(entry);
        id
    }

    fn string_entries(&self, tag: u64) -> Vec<u8> {
        let entry = |(text, id): (&String, u64)| {
            [&numbers(&[tag, id, text.len() as u64]), text.as_bytes()].concat()
        };
        self.strings.iter().zip(1..).flat_map(entry).collect()
    }
}
