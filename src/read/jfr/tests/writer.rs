//! Writes small chunks from lines of text, for cases that a JVM will not produce on demand.

/// Each event's fields after `startTime` and `duration`. `$` marks a string and `@` a thread.
const EVENTS: [(&str, &str); 22] = [
    ("GCPhasePause", "gcId $name"),
    ("GCPhasePauseLevel1", "gcId $name"),
    ("GCPhaseConcurrent", "@eventThread gcId $name"),
    ("GCPhaseParallel", "gcId gcWorkerId $name"),
    ("GarbageCollection", "gcId $name $cause sumOfPauses longestPause"),
    ("GCHeapSummary", "gcId $when heapUsed"),
    ("GCConfiguration", "$oldCollector concurrentGCThreads"),
    ("ZAllocationStall", "@eventThread"),
    ("ZThreadPhase", "@eventThread gcId $name"),
    ("GCLocker", "stallCount"),
    ("GCHeapConfiguration", "maxSize"),
    ("EvacuationInformation", "gcId bytesCopied"),
    ("EvacuationFailed", "gcId"),
    ("UnsignedLongFlag", "$name value $origin"),
    ("SafepointBegin", "safepointId"),
    ("ExecuteVMOperation", "$operation safepoint safepointId"),
    ("CPUInformation", "hwThreads"),
    ("ContainerConfiguration", "effectiveCpuCount"),
    ("ActiveSetting", "id $name $value"),
    ("JVMInformation", "$jvmVersion $jvmArguments pid"),
    ("InitialEnvironmentVariable", "$key $value"),
    ("InitialSystemProperty", "$key $value"),
];
const THREADS: [&str; 5] = ["control", "pool", "pool", "GC Threads#0", "GC Threads#1"];
const LONG: u64 = 2;
const STRING: u64 = 3;
const THREAD: u64 = 4;
const FIRST_EVENT: u64 = 10;

/// A chunk one second long, `second` seconds into a JVM that started `jvm` seconds after 2001.
///
/// Each line is `Event|start|duration|field|…`, with times in milliseconds since the JVM's start.
/// A number may be given as an event's name, for its id. The last two may be left out, for 0.
pub fn chunk(jvm: u64, second: u64, lines: &str) -> Vec<u8> {
    let mut body: Vec<u8> = lines.lines().map(str::trim).flat_map(event).collect();
    let pool_at = 68 + body.len() as u64;
    body.extend(thread_pool());
    let metadata_at = 68 + body.len() as u64;
    body.extend(metadata());
    let wall_clock = (1_000_000_000 + jvm + second) * 1_000_000_000;
    let size = 68 + body.len() as u64;
    let words = [size, pool_at, metadata_at, wall_clock, 1_000_000_000, second * 1000, 1000];
    [b"FLR\0\0\x02\0\x01", words.map(u64::to_be_bytes).as_flattened(), &[0, 0, 0, 1], &body]
        .concat()
}

fn id_of(name: &str) -> Option<u64> {
    EVENTS.iter().position(|event| event.0 == name).map(|index| FIRST_EVENT + index as u64)
}

fn event(line: &str) -> Vec<u8> {
    let mut values = line.split('|');
    let id = id_of(values.next().unwrap()).unwrap();
    let fields = EVENTS[(id - FIRST_EVENT) as usize].1.split(' ');
    let fields = ["startTime", "duration"].into_iter().chain(fields).zip(values.chain(["0"; 2]));
    let value = |(field, value): (&str, &str)| match field.starts_with('$') {
        true => text(value),
        false => integer(id_of(value).unwrap_or_else(|| value.parse().unwrap())),
    };
    sized(id, fields.flat_map(value).collect())
}

fn thread_pool() -> Vec<u8> {
    let entries = THREADS.iter().zip(0..).flat_map(|(name, key)| [vec![key], text(name)].concat());
    sized(
        1,
        [0, 0, 0, 0, 1, THREAD as u8, THREADS.len() as u8].into_iter().chain(entries).collect(),
    )
}

fn metadata() -> Vec<u8> {
    let mut strings = Vec::new();
    let mut node = |name: &str, attributes: &[(&str, &str)], children: Vec<Vec<u8>>| {
        let mut string = |text: &str| {
            strings.push(self::text(text));
            integer(strings.len() as u64 - 1)
        };
        let name = string(name);
        let pairs =
            attributes.iter().flat_map(|(key, value)| [string(key), string(value)].concat());
        let (pairs, counts) = (pairs.collect(), [attributes.len() as u8, children.len() as u8]);
        [name, vec![counts[0]], pairs, vec![counts[1]], children.concat()].concat()
    };
    let values = [
        (LONG, "long", ""),
        (STRING, "java.lang.String", ""),
        (THREAD, "java.lang.Thread", "$javaName"),
    ];
    let values = values.map(|(id, name, fields)| (id, name.to_owned(), fields.to_owned()));
    let events = EVENTS.map(|(name, fields)| {
        (id_of(name).unwrap(), format!("jdk.{name}"), format!("startTime duration {fields}"))
    });
    let classes = values.into_iter().chain(events).map(|(id, name, fields)| {
        let fields = fields.split_whitespace().map(|field| {
            let (class, is_key) = match &field[..1] {
                "$" => (STRING, "false"),
                "@" => (THREAD, "true"),
                _ => (LONG, "false"),
            };
            let name = field.trim_start_matches(['$', '@']);
            let class = class.to_string();
            node("field", &[("name", name), ("class", &class), ("constantPool", is_key)], vec![])
        });
        let fields = fields.collect();
        node("class", &[("id", &id.to_string()), ("name", &name)], fields)
    });
    let classes = classes.collect();
    let tree = node("metadata", &[], classes);
    sized(0, [vec![0, 0, 0], integer(strings.len() as u64), strings.concat(), tree].concat())
}

/// Pads the size to four bytes, as the JVM does for large events.
pub fn sized(class: u64, fields: Vec<u8>) -> Vec<u8> {
    let size = 5 + fields.len();
    let padded = [size | 0x80, size >> 7 | 0x80, size >> 14 | 0x80, size >> 21];
    [padded.map(|byte| byte as u8).to_vec(), integer(class), fields].concat()
}

fn integer(value: u64) -> Vec<u8> {
    match value {
        ..0x80 => vec![value as u8],
        _ => [vec![value as u8 | 0x80], integer(value >> 7)].concat(),
    }
}

pub fn text(text: &str) -> Vec<u8> {
    [vec![3], integer(text.len() as u64), text.into()].concat()
}
