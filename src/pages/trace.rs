//! A trace's page, and the report that is the same page in one file.

use std::sync::LazyLock;

use askama::Template;
use clap::{Arg, Args, Command};

use super::address::Address;
use super::card::{Card, Context, or_reason};
use super::controls::Fields;
use super::curve::{self, FlagsForm};
use super::sections::{Chosen, SECTIONS, Section};
use super::timeline::Marked;
use super::verdict::VerdictCard;
use super::{Site, assets, key_figures};
use crate::analysis::{AnswerError, Scope, Selection, Source, TrackSummary};
use crate::answers::{ANSWERS, query};
use crate::model::Trace;
use crate::table::Cell;

/// What the page and the report share.
#[derive(Template)]
#[template(path = "trace_body.html")]
struct Body<'a> {
    name: &'a str,
    trace: &'a Trace,
    track: TrackSummary,
    /// The start and length of the range, unless it is the whole track.
    range: Option<(Cell, Cell)>,
    verdict: VerdictCard,
    figures: Vec<(String, Cell)>,
    curve: Result<Card, String>,
    sections: Vec<Shown>,
    live: Option<Controls<'a>>,
}

struct Shown {
    section: &'static Section,
    fields: Option<Fields>,
    card: Result<Card, String>,
}

/// What only a server can act on.
struct Controls<'a> {
    site: &'a Site,
    page: &'a str,
    api: &'a str,
    address: &'a Address,
    flags_form: FlagsForm,
    scope: Fields,
    tabs: &'static [Section],
}

#[derive(Template)]
#[template(path = "trace.html")]
struct Page<'a> {
    site: &'a Site,
    body: Body<'a>,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Report<'a> {
    body: Body<'a>,
    style: String,
    script: String,
}

/// Adds the parameters of every answer. Where two share a name, the first describes it and the
/// last, which allows most, checks it. Each section then holds it to its own limit.
pub fn report_arguments(command: Command) -> Command {
    static ALL: LazyLock<Vec<Arg>> = LazyLock::new(|| {
        let mut all: Vec<Arg> = Vec::new();
        for answer in ANSWERS.iter().map(|entry| query::command(entry.arguments)) {
            for argument in answer.get_arguments() {
                match all.iter_mut().find(|known| known.get_id() == argument.get_id()) {
                    Some(known) => {
                        *known = known.clone().value_parser(argument.get_value_parser().clone());
                    }
                    None => all.push(argument.clone()),
                }
            }
        }
        all
    });
    command.args(&*ALL)
}

/// Adds the parameters of a trace's page: a report's, and what to show of it.
pub fn page_arguments(command: Command) -> Command {
    Marked::augment_args(Chosen::augment_args(report_arguments(command)))
}

/// The page of a trace whose path in the API is `api`.
pub fn trace(site: &Site, source: &Source, api: &str, query: &str) -> Result<String, AnswerError> {
    let (address, selection) = read(source, query)?;
    let fallback = if selection.require_placed_pauses().is_ok() { "worst" } else { "pauses" };
    let chosen = address.read::<Chosen>()?.section.unwrap_or_else(|| fallback.to_owned());
    let sections = SECTIONS.iter().filter(|section| section.name == chosen);
    let mut body = Body::new(&Context { selection, address: &address, api: Some(api) }, sections)?;
    body.live = Some(Controls {
        site,
        page: source.url.as_deref().unwrap_or_default(),
        api,
        address: &address,
        flags_form: FlagsForm::of_track(&selection, &address)?,
        scope: Fields::of::<Scope>(&address, &[("from", "From"), ("to", "To"), ("cpus", "CPUs")]),
        tabs: SECTIONS,
    });
    Ok(Page { site, body }.to_string())
}

/// One file with every section, which needs no server or network.
pub fn report(source: &Source, query: &str) -> Result<String, AnswerError> {
    let (address, selection) = read(source, query)?;
    let body = Body::new(&Context { selection, address: &address, api: None }, SECTIONS.iter())?;
    let style = ["theme.css", "site.css", "answers.css", "plot.css"].map(assets::inline).concat();
    Ok(Report { body, style, script: assets::inline("readout.js") }.to_string())
}

fn read<'a>(source: &'a Source, query: &str) -> Result<(Address, Selection<'a>), AnswerError> {
    query::matches(page_arguments, query)?;
    let address = Address::parse(query);
    let selection = source.select(address.read()?)?;
    Ok((address, selection))
}

impl<'a> Body<'a> {
    fn new(
        context: &Context<'a>,
        sections: impl Iterator<Item = &'static Section>,
    ) -> Result<Self, AnswerError> {
        let (selection, range) = (&context.selection, context.selection.range);
        let track = TrackSummary::of(selection);
        let show = |section: &'static Section| {
            let fields = section.fields(context.address).filter(|_| context.is_live());
            Ok(Shown { section, fields, card: or_reason((section.card)(context))? })
        };
        Ok(Self {
            name: &selection.source.name,
            trace: &selection.source.trace,
            range: (range.length() < track.duration_ns)
                .then(|| (Cell::Instant(range.from), Cell::Time(range.length()))),
            verdict: VerdictCard::new(context)?,
            figures: key_figures::of(selection, &track, &context.address.read()?),
            track,
            curve: or_reason(curve::card(context))?,
            sections: sections.map(show).collect::<Result<_, AnswerError>>()?,
            live: None,
        })
    }
}
