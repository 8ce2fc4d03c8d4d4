//! What a reader skipped or doubts. `docs/formats/warnings.md` explains each code.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::name::clean;

/// Characters in a message, which may quote the file.
const MAX_MESSAGE: usize = 4000;

/// Something that was skipped, cut off or doubtful. It is shown with every answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Warning {
    /// Stable and in kebab case, for scripts: `cut-off`, `lines-not-understood`.
    #[schema(value_type = String)]
    pub code: WarningCode,
    /// Whole sentences: what was found, and what it means for the answers.
    pub message: String,
}

impl Warning {
    pub fn new(code: WarningCode, message: impl AsRef<str>) -> Self {
        Self { code, message: clean(message.as_ref(), MAX_MESSAGE) }
    }

    /// Whether GC work may be missing from the time that the tracks cover.
    pub fn hides_work(&self) -> bool {
        self.code.hides_work()
    }
}

macro_rules! codes {
    ($($variant:ident $text:literal, hides_work: $hides_work:literal;)*) => {
        /// The kind of a warning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum WarningCode {
            $(#[serde(rename = $text)] $variant,)*
            /// One that a later release stored.
            #[serde(other, rename = "unknown")]
            Unknown,
        }

        impl WarningCode {
            #[cfg(test)]
            const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                    Self::Unknown => "unknown",
                }
            }

            fn hides_work(self) -> bool {
                match self {
                    $(Self::$variant => $hides_work,)*
                    Self::Unknown => true,
                }
            }
        }
    };
}

codes! {
    BackgroundTooLow "background-too-low", hides_work: true;
    CrashBlockOnly "crash-block-only", hides_work: true;
    CutOff "cut-off", hides_work: false;
    CyclesMissing "cycles-missing", hides_work: true;
    Damaged "damaged", hides_work: true;
    EventsDropped "events-dropped", hides_work: true;
    EventsOutOfOrder "events-out-of-order", hides_work: false;
    FileMissing "file-missing", hides_work: true;
    FilesOverlap "files-overlap", hides_work: false;
    FilesRepeated "files-repeated", hides_work: false;
    FilesSkipped "files-skipped", hides_work: false;
    LinesNotUnderstood "lines-not-understood", hides_work: true;
    LinesNotUsed "lines-not-used", hides_work: true;
    LinesRepeated "lines-repeated", hides_work: false;
    LongLines "long-lines", hides_work: false;
    MoreWarnings "more-warnings", hides_work: true;
    OnlyLongPauses "only-long-pauses", hides_work: true;
    OrderUnsure "order-unsure", hides_work: true;
    OtherRuntime "other-runtime", hides_work: false;
    PartlyRecorded "partly-recorded", hides_work: true;
    PausesMissing "pauses-missing", hides_work: true;
    RepeatedChunks "repeated-chunks", hides_work: false;
    SharedHelperThreads "shared-helper-threads", hides_work: false;
    StartsEarly "starts-early", hides_work: true;
    TimeGoesBack "time-goes-back", hides_work: false;
    UnfinishedEvents "unfinished-events", hides_work: true;
    UnusualRuntime "unusual-runtime", hides_work: true;
    WritersMixed "writers-mixed", hides_work: true;
    ZoneAssumed "zone-assumed", hides_work: false;
}

impl fmt::Display for WarningCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl PartialEq<&str> for WarningCode {
    fn eq(&self, text: &&str) -> bool {
        self.as_str() == *text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_code_and_whether_it_hides_work() {
        let rows = include_str!("../../docs/formats/warnings.md").lines();
        let listed = rows.filter_map(|row| {
            let (code, rest) = row.strip_prefix("| `")?.split_once('`')?;
            Some((code, rest.ends_with("| yes |")))
        });
        let codes = WarningCode::ALL.iter().map(|code| (code.as_str(), code.hides_work()));
        assert_eq!(listed.collect::<Vec<_>>(), codes.collect::<Vec<_>>());
    }

    #[test]
    fn a_code_of_a_later_release_is_read_and_doubted() {
        let stored = r#"{"code": "not-yet-invented", "message": ""}"#;
        assert!(serde_json::from_str::<Warning>(stored).unwrap().hides_work());
    }
}
