//! Small tracks for tests, written in milliseconds.

use clap::{Args, Command};

use super::{Answer, AnswerError, Scope, Source};
use crate::model::{
    Application, Collection, CollectionId, CollectionKind, Collector, Coverage, Nanos, PerCategory,
    Runtime, Span, Trace, Track, TrackBuilder,
};

/// A track that a test is still filling.
pub type TestTrack = TrackBuilder;

pub fn ms(millis: u64) -> Nanos {
    Nanos::from_millis(millis)
}

/// An empty track in which everything is measured.
pub fn track(collector: Collector) -> TestTrack {
    let mut track = Track::builder("test", collector, Application::Threads);
    track.coverage = PerCategory::from_fn(|_| Coverage::MEASURED);
    track
}

/// Adds a collection that is one pause, named after its kind, and returns it to be filled in.
pub fn collect(
    track: &mut TestTrack,
    kind: CollectionKind,
    start: Nanos,
    length: Nanos,
) -> &mut Collection {
    let (name, index) = (track.names.intern(&format!("{kind:?}")), track.collections.len());
    let collection = Some(CollectionId::from(index));
    track.spans.push(Span { collection, ..Span::pause(name, start, start + length) });
    track.add_collection(Collection::new(index as u64, kind, name, start, start + length));
    &mut track.collections[index]
}

pub fn source(track: TestTrack, duration: Nanos) -> Source {
    let track = track.finish(Nanos::ZERO, duration);
    let (runtime, format) = (Runtime::Jvm, String::new());
    Source::local("test", Trace { runtime, format, tracks: vec![track], warnings: Vec::new() })
}

/// Asks as a URL would: `scope` and `own` are query strings.
pub fn ask<A: Answer>(source: &Source, scope: &str, own: &str) -> Result<A, AnswerError> {
    A::compute(&source.select(parse::<Scope>(scope))?, &parse(own))
}

pub fn parse<T: Args>(query: &str) -> T {
    let flags = query.split_terminator('&').map(|pair| format!("--{pair}"));
    let command = T::augment_args(Command::new("test").no_binary_name(true));
    T::from_arg_matches(&command.try_get_matches_from(flags).unwrap()).unwrap()
}

#[track_caller]
pub fn assert_close(got: impl Into<Option<f64>>, expected: f64) {
    let got = got.into().unwrap();
    assert!((got - expected).abs() <= 1e-6 * expected.abs(), "{got} is not {expected}");
}
