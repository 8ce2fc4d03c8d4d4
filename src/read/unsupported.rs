//! Names the files that people bring by mistake, and says what to bring instead.

use memchr::memmem;

use super::ReadError;

const RECORD_GO: &str = "record with runtime/trace, /debug/pprof/trace or GODEBUG=gctrace=1";
const RECORD_JVM: &str = "record with -Xlog:gc*,safepoint:file=gc.log or -XX:StartFlightRecording";
const RECORD_V8: &str = "record with node --trace-gc or --trace-event-categories v8";
const ONLY_HOTSPOT: &str = "of the JVMs' logs only HotSpot's are read, so run the program on \
     OpenJDK and record with -Xlog:gc*,safepoint:file=gc.log";
const NO_ANDROID: &str = "Android's runtime is not read, and logs only some of its collections; \
     record a system trace with Perfetto, and read its GC slices there";
const REPACK: &str = "unpack it first, or pack it with gzip, zstd, tar or zip";
pub const RECORD_ANY: &str = "give a Go execution trace or GODEBUG=gctrace=1 log, \
     a HotSpot GC log (-Xlog:gc*) or flight recording, a V8 log (--trace-gc) or trace-event JSON, \
     a .NET trace (.nettrace) or an Ark GC log";

/// A kind of file that is no recording.
#[derive(Clone, Copy)]
pub struct UnsupportedFormat {
    pub what: &'static str,
    advice: &'static str,
}

/// First bytes that leave no doubt.
const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"\xfd7zXZ\0", "compressed with xz", REPACK),
    (b"BZh", "compressed with bzip2", REPACK),
    (b"\x04\x22\x4d\x18", "compressed with lz4", REPACK),
    (b"7z\xbc\xaf\x27\x1c", "a 7z archive", REPACK),
    (b"Rar!\x1a\x07", "a RAR archive", REPACK),
    (b"JAVA PROFILE 1.", "a Java heap dump", RECORD_JVM),
    (b"\xca\xfe\xba\xbe", "a Java class file", RECORD_JVM),
    (b"go1.7 heap dump", "a Go heap dump", RECORD_GO),
    (b"{\"snapshot\":", "a V8 heap snapshot", RECORD_V8),
    (b"{\"nodes\":", "a V8 CPU profile", RECORD_V8),
    (b"v8-version,", "a V8 profiler log", RECORD_V8),
    (b"PERFILE2", "a Linux perf recording", RECORD_ANY),
    (b"\x7fELF", "a program or a core dump", RECORD_ANY),
    (b"%PDF-", "a PDF document", RECORD_ANY),
    (b"\x89PNG\r\n", "an image", RECORD_ANY),
    (b"\xff\xd8\xff", "an image", RECORD_ANY),
    (b"version https://git-lfs", "a Git LFS pointer", "fetch the real file with git lfs pull"),
];

const OPENJ9: &str = "an OpenJ9 or IBM J9 GC log";
const OLD_IBM: &str = "a GC log of IBM's classic JVM";
const ANDROID: &str = "an Android log";

/// Text that explains a file in which no GC line was found.
const TEXT_SIGNATURES: &[(&str, &str, &str)] = &[
    ("<verbosegc", OPENJ9, ONLY_HOTSPOT),
    ("<gc-start id=", OPENJ9, ONLY_HOTSPOT),
    ("<af type=", OPENJ9, ONLY_HOTSPOT),
    ("<gc type=", OPENJ9, ONLY_HOTSPOT),
    ("<AF[", OLD_IBM, ONLY_HOTSPOT),
    ("<GC(", OLD_IBM, ONLY_HOTSPOT),
    (": starting collection, ", OLD_IBM, ONLY_HOTSPOT),
    ("[memory ]", "a JRockit GC log", ONLY_HOTSPOT),
    (") AllocSpace ", ANDROID, NO_ANDROID),
    ("B AllocSpace ", ANDROID, NO_ANDROID),
    ("dalvikvm", ANDROID, NO_ANDROID),
    ("GC_CONCURRENT freed", ANDROID, NO_ANDROID),
    ("GC_FOR_ALLOC freed", ANDROID, NO_ANDROID),
    ("--------- beginning of ", ANDROID, NO_ANDROID),
    ("\"selfSize\"", "a V8 heap profile (--heap-prof), which has no pauses", RECORD_V8),
    ("Full thread dump", "a Java thread dump with no GC lines", RECORD_JVM),
    (" YGCT ", "jstat's table, which has only totals", RECORD_JVM),
    ("goroutine profile:", "a pprof profile", RECORD_GO),
    ("heap profile:", "a pprof profile", RECORD_GO),
    ("<html", "a web page, perhaps an error page saved in place of a download", RECORD_ANY),
];

impl UnsupportedFormat {
    /// A file that need not be searched, given its first bytes.
    pub fn by_signature(head: &[u8]) -> Option<Self> {
        // A profile opens with a value type made of the first two entries of its string table.
        if memmem::find(&head[..head.len().min(32)], b"\x04\x08\x01\x10\x02").is_some() {
            return Some(Self { what: "a pprof profile, not a trace", advice: RECORD_GO });
        }
        if is_jar(head) {
            return Some(Self { what: "a Java program", advice: RECORD_JVM });
        }
        let known = SIGNATURES.iter().find(|(signature, ..)| head.starts_with(signature));
        known.map(|&(_, what, advice)| Self { what, advice })
    }

    /// A file that was searched to its end in vain, given its first bytes.
    pub fn without_gc_lines(head: &[u8]) -> Self {
        let signature = TEXT_SIGNATURES
            .iter()
            .find(|(signature, ..)| memmem::find(head, signature.as_bytes()).is_some());
        let odd_bytes = head.iter().filter(|byte| matches!(byte, 0..=8 | 14..=26)).count();
        let (what, advice) = match (signature, head.trim_ascii()) {
            (Some(&(_, what, advice)), _) => (what, advice),
            (_, []) => {
                ("empty", "check that the program wrote to it, and that it was copied whole")
            }
            _ if odd_bytes * 50 > head.len() => ("binary data in no known format", RECORD_ANY),
            (_, [b'{', ..] | [b'[', b'{' | b'\n', ..]) => {
                ("JSON with no trace events or GC lines", RECORD_ANY)
            }
            _ => ("text with no GC lines in it", RECORD_ANY),
        };
        Self { what, advice }
    }

    pub fn refusal(self, name: &str) -> ReadError {
        ReadError::Unusable(format!("{name} is {}; {}", self.what, self.advice))
    }
}

/// Whether this is a zip whose first entry is where Java keeps a manifest.
pub fn is_jar(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") && head.get(30..39) == Some(b"META-INF/")
}
