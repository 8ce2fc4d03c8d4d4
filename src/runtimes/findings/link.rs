//! A finding's link. It marks a moment and keeps the user's parameters, so the page that it opens
//! judges the same range and gives the same advice.

use super::{Finding, FindingsQuery};
use crate::analysis::{Selection, TimePoint, TimeRange};
use crate::model::Nanos;

pub fn to(
    finding: &Finding,
    window: TimeRange,
    selection: &Selection<'_>,
    query: &FindingsQuery,
) -> String {
    let scope = selection.scope;
    let end = |point: Option<TimePoint>| {
        Some(exact(point?.on(selection.clock, selection.track.duration, scope.tz).ok()?))
    };
    let mark = format!("{},{}", window.from.0, window.to.0);
    let parameters = [
        ("track", Some(selection.index.to_string())),
        ("section", Some(finding.section.to_owned())),
        ("mark", (finding.section == "timeline").then_some(mark)),
        ("timeline.include", finding.shows.map(|it| format!("stw,background,assist,{it}"))),
        ("from", end(scope.from)),
        ("to", end(scope.to)),
        ("started", scope.started.map(|date| date.to_string())),
        ("tz", scope.tz.map(|zone| zone.to_string())),
        ("cpus", scope.cpus.map(|cpus| cpus.to_string())),
        ("budget", query.budget.map(exact)),
        ("work", query.work.map(exact)),
        ("rate", query.rate.map(|rate| rate.0.to_string())),
    ];
    let given = parameters.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    format!("{}?{}", selection.source.url.as_deref().unwrap_or_default(), query.replace("%2C", ","))
}

/// In the largest unit that loses nothing: `5ms`.
fn exact(time: Nanos) -> String {
    let units = [("s", 1_000_000_000), ("ms", 1_000_000), ("us", 1_000)];
    let (unit, size) =
        units.into_iter().find(|it| time.0.is_multiple_of(it.1)).unwrap_or(("ns", 1));
    format!("{}{unit}", time.0 / size)
}
