//! The few fields of a trace event that matter here.
//!
//! ```text
//! Node 16  {"pid":32214,"tid":32214,"ts":1004637944,"tts":46607,"ph":"X","cat":"v8",
//!           "name":"V8.GCScavenger","dur":483,"tdur":251,"args":{}}
//! ```

use std::borrow::Cow;
use std::fmt;

use memchr::memmem;
use serde::de::Visitor;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::model::Nanos;
use crate::read::text::Scanner;

#[derive(Debug, Deserialize)]
pub struct Event<'a> {
    #[serde(default)]
    pub pid: Id,
    #[serde(default)]
    pub tid: Id,
    /// The type: `X` is a whole span, `B` and `E` its two ends, `I` an instant, `M` a name.
    #[serde(default, borrow)]
    pub ph: Cow<'a, str>,
    #[serde(default, borrow)]
    pub name: Cow<'a, str>,
    pub ts: Option<Micros>,
    pub dur: Option<Micros>,
    /// CPU time.
    pub tdur: Option<Micros>,
    #[serde(borrow)]
    args: Option<&'a RawValue>,
    /// Fails on an array, so that a document in mid-file is not swallowed whole as one event.
    #[serde(default, rename = "traceEvents")]
    _document: (),
}

impl<'a> Event<'a> {
    /// Arguments are parsed only on demand, since most events' are of no use.
    pub fn args(&self) -> Args<'a> {
        self.args.and_then(|args| serde_json::from_str(args.get()).ok()).unwrap_or_default()
    }
}

/// A process or a thread.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Id {
    Number(i64),
    Text(Box<str>),
}

// An untagged enum would buffer each value first.
impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(IdVisitor)
    }
}

struct IdVisitor;

impl Visitor<'_> for IdVisitor {
    type Value = Id;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number or a string")
    }

    fn visit_i64<E>(self, number: i64) -> Result<Id, E> {
        Ok(Id::Number(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Id, E> {
        Ok(Id::Number(number.cast_signed()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Id, E> {
        Ok(Id::Text(text.into()))
    }
}

impl Default for Id {
    fn default() -> Self {
        Self::Number(0)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Micros(f64);

impl Micros {
    pub fn nanos(self) -> Nanos {
        // The whole part is exact even for times since 1970, which the product would not be.
        let whole = self.0 as u64;
        Nanos::from_micros(whole) + Nanos(((self.0 - whole as f64) * 1e3 + 0.5) as u64)
    }
}

/// The arguments of all the events whose arguments are read.
#[derive(Debug, Default, Deserialize)]
pub struct Args<'a> {
    /// Of `MinorGC` and `MajorGC`.
    #[serde(rename = "type", default, borrow)]
    pub cause: Cow<'a, str>,
    #[serde(rename = "usedHeapSizeBefore")]
    pub before: Option<u64>,
    #[serde(rename = "usedHeapSizeAfter")]
    pub after: Option<u64>,
    /// Of `V8.GCTraceGCNVP`: the name-value record, as a string of JSON.
    pub value: Option<String>,
    /// Of `V8.GC_Heap_Stats`: a string of JSON, left escaped.
    #[serde(borrow)]
    stats: Option<&'a RawValue>,
    /// Of `V8.GCSpeedSummary`.
    pub old_generation_speed: Option<f64>,
    /// Of `process_name` and `thread_name`.
    pub name: Option<String>,
    /// Of `version`.
    pub node: Option<String>,
    /// Of `num_cpus`.
    pub number: Option<u32>,
}

impl<'a> Args<'a> {
    /// The figure that follows these `keys`, in turn, in the heap statistics. They run to
    /// kilobytes, so they are searched and not parsed.
    pub fn statistic(&self, keys: &[&str]) -> Option<u64> {
        let after = |text: &'a str, key: &&str| {
            Some(&text[memmem::find(text.as_bytes(), key.as_bytes())? + key.len()..])
        };
        Scanner(keys.iter().try_fold(self.stats?.get(), after)?).word(r#"\":"#)?.integer()
    }
}

/// What Chromium and its DevTools write beside the events.
#[derive(Deserialize)]
pub struct Metadata {
    #[serde(rename = "cpu-num-cores")]
    cores: Option<u32>,
    #[serde(rename = "hardwareConcurrency")]
    concurrency: Option<u32>,
}

impl Metadata {
    pub fn cpus(json: &[u8]) -> Option<u32> {
        let metadata: Self = serde_json::from_slice(json).ok()?;
        metadata.cores.or(metadata.concurrency)
    }
}
