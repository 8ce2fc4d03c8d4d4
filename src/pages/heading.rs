//! What a recording is, and the controls for the whole page.

use askama::Template;

use super::Site;
use super::address::Address;
use super::context::{Context, MOMENT};
use super::curve::FLAGS;
use super::fields::{Field, Form};
use crate::analysis::Selection;
use crate::model::{Count, Nanos};
use crate::runtimes::{self, Setting};
use crate::table::Cell;

#[derive(Template)]
#[template(path = "heading.html")]
pub struct Heading<'a> {
    name: &'a str,
    facts: Vec<String>,
    /// As `KEY=VALUE`.
    labels: Vec<String>,
    settings: Vec<Setting>,
    /// The start and length of the range, unless it is the whole track.
    range: Option<(Cell, Nanos)>,
    controls: Option<Controls<'a>>,
}

/// What only a server can act on.
struct Controls<'a> {
    site: &'a Site,
    page: &'a str,
    api: &'a str,
    address: &'a Address,
    /// What the form for the whole page sends along.
    kept: Address,
    scope: Vec<Field>,
    /// The field for a timestamp, and what it sends along.
    go_to: Option<(Field, Address)>,
    whole_track: String,
    /// Lacks the zone's name, which only the browser knows.
    local_zone: Option<String>,
    has_request_log: bool,
    /// The bytes read so far of a log that is being followed.
    live_size: Option<u64>,
}

impl<'a> Heading<'a> {
    pub fn new(context: &Context<'a>, site: Option<&'a Site>) -> Self {
        let (selection, range) = (&context.selection, context.selection.range);
        let is_part = range.length() < selection.track.duration;
        Self {
            name: &selection.source.name,
            facts: facts(selection),
            labels: selection
                .source
                .labels
                .iter()
                .map(|(key, value)| format!("{key}={value}"))
                .collect(),
            settings: runtimes::settings(selection),
            range: is_part.then(|| (context.at(range.from), range.length())),
            controls: site.map(|site| Controls::new(context, site)),
        }
    }
}

impl<'a> Controls<'a> {
    fn new(context: &Context<'a>, site: &'a Site) -> Self {
        let (selection, address, form) = (&context.selection, context.address, context.view_form());
        let has_curve = selection.require_placed_pauses().is_ok();
        let mut scope = Vec::new();
        if selection.track.is_placed() {
            scope.extend(["from", "to", "tz"].map(|name| form.field(name)));
            let start = selection.clock.start.map(|_| selection.clock.label(Nanos::ZERO));
            scope.push(
                form.field("started")
                    .with_placeholder(start.as_deref().unwrap_or("not in the file")),
            );
        }
        // Where the file has no count, its field is beside the curve.
        let own_count = selection.track.processors.iter().map(|change| change.count).max();
        scope.extend(own_count.map(|count| form.field("cpus").with_placeholder(count)));
        let mut go_to = Form { id: "go-to", ..form }.field("at");
        if selection.clock.start.is_none() {
            go_to = go_to.with_placeholder("Seconds since the start");
        }
        let can_change_zone = selection.clock.start.is_some() && address.get("tz").is_none();
        Self {
            site,
            page: selection.source.url.as_deref().unwrap_or_default(),
            api: context.api.unwrap_or_default(),
            address,
            kept: address.without(if has_curve { &FLAGS } else { &[] }),
            scope,
            go_to: has_curve.then(|| (go_to, context.section("timeline"))),
            whole_track: address.without(&MOMENT).without(&["from", "to"]).link(),
            local_zone: can_change_zone.then(|| address.link_with("tz=")),
            live_size: selection.source.live_size,
            has_request_log: selection.source.requests.is_some(),
        }
    }
}

impl Controls<'_> {
    /// The list of the traces that have a label.
    fn listing(&self, label: &str) -> String {
        let filter = Address::default().with("label", label);
        format!("{}/{}", self.site.prefix, filter.link_with("#traces"))
    }

    /// A followed log is not in the store, so nothing of it can be changed.
    fn may_write(&self) -> bool {
        self.site.may_write && self.live_size.is_none()
    }
}

fn facts(selection: &Selection<'_>) -> Vec<String> {
    let (trace, track) = (&selection.source.trace, selection.track);
    let (collector, tracks) = (track.collector.to_string(), Count::from(trace.tracks.len()));
    let cpus = match selection.cpu_count() {
        Some(1) => "1 CPU".to_owned(),
        Some(count) => format!("{count} CPUs"),
        None => "CPU count unknown".to_owned(),
    };
    let facts = [
        Some(trace.format.clone()),
        (!trace.format.contains(&collector)).then_some(collector),
        (tracks.0 > 1).then(|| format!("{}, one of {tracks} tracks", track.name)),
        Some(cpus),
        track.is_placed().then(|| track.duration.to_string()),
        track.is_placed().then(|| dates(selection).unwrap_or_else(|| "no dates".to_owned())),
    ];
    facts.into_iter().flatten().collect()
}

/// `2026-03-01 14:00:00 to 15:30:12 UTC`
fn dates(selection: &Selection<'_>) -> Option<String> {
    let (start, end) =
        (selection.clock.zoned(Nanos::ZERO)?, selection.clock.zoned(selection.track.duration)?);
    let start_format = if start.offset() == end.offset() { "%F %T" } else { "%F %T %Z" };
    let end_format = if start.date() == end.date() { "%T %Z" } else { "%F %T %Z" };
    Some(format!("{} to {}", start.strftime(start_format), end.strftime(end_format)))
}
