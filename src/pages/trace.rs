//! A trace's page, and the report that is the same page in one file.

use std::cell::RefCell;

use askama::Template;

use super::address::Address;
use super::card::{Card, or_reason};
use super::context::Context;
use super::fields::Field;
use super::findings::{self, FindingsCard};
use super::heading::Heading;
use super::sections::{self, GROUPS, Section};
use super::summary::Summary;
use super::{Site, assets, curve, parameters, run, tracks};
use crate::analysis::{AnswerError, AnswerMetadata, IncludeFlags, Source};
use crate::model::{Category, Warning};

/// What the page and the report share.
#[derive(Template)]
#[template(path = "trace_body.html")]
struct Body<'a> {
    name: &'a str,
    heading: Heading<'a>,
    warnings: &'a [Warning],
    tracks: Option<Card>,
    summary: Summary<'a>,
    /// The run and the curve, or why there are none.
    plots: Result<(Card, Card), String>,
    caveats: Vec<String>,
    findings: FindingsCard,
    sections: Vec<OpenSection>,
    /// `None` in a report.
    tabs: Option<Tabs>,
}

struct OpenSection {
    section: &'static Section,
    fields: Vec<Field>,
    card: Result<Card, String>,
}

struct Tabs {
    questions: Vec<Tab>,
    /// Those of the open question.
    sections: Vec<Tab>,
    /// What the open section's form sends along.
    kept: Address,
}

struct Tab {
    id: &'static str,
    title: &'static str,
    link: String,
    is_open: bool,
}

#[derive(Template)]
#[template(path = "trace.html")]
struct Page<'a> {
    site: &'a Site,
    canonical: String,
    body: Body<'a>,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Report<'a> {
    body: Body<'a>,
    style: String,
    script: String,
}

/// The page of a trace whose path in the API is `api`.
pub fn trace(site: &Site, source: &Source, api: &str, query: &str) -> Result<String, AnswerError> {
    let (address, selection) = parameters::read(source, query)?;
    let notes = RefCell::default();
    let context = Context { selection, address: &address, api: Some(api), notes: &notes };
    let open = sections::all().find(|section| match address.get("section") {
        Some(name) => name == section.name,
        None => (section.applies)(&selection),
    });
    let mut body = Body::new(&context, Some(site), open)?;
    body.tabs = open.map(|open| Tabs::new(&context, open));
    Ok(Page { site, canonical: address.link(), body }.to_string())
}

/// One file with every section that applies, which needs no server or network.
pub fn report(source: &Source, query: &str) -> Result<String, AnswerError> {
    let (address, selection) = parameters::read(source, query)?;
    let notes = RefCell::default();
    let context = Context { selection, address: &address, api: None, notes: &notes };
    let body = Body::new(&context, None, sections::all().filter(|it| (it.applies)(&selection)))?;
    let style = assets::STYLES.map(assets::inline).concat();
    Ok(Report { body, style, script: assets::inline("readout.js") }.to_string())
}

impl<'a> Body<'a> {
    fn new(
        context: &Context<'a>,
        site: Option<&'a Site>,
        sections: impl IntoIterator<Item = &'static Section>,
    ) -> Result<Self, AnswerError> {
        let source = context.selection.source;
        let caveats = caveats(context)?;
        let (findings, judgement) = findings::with_judgement(context)?;
        let budget = context.address.get("budget").map(|_| judgement.budget_ns);
        let plots =
            run::card(context, budget).and_then(|run| Ok((run, curve::card(context, budget)?)));
        let open = |section: &'static Section| {
            let fields =
                if context.is_interactive() { section.fields(context) } else { Vec::new() };
            Ok(OpenSection { section, fields, card: or_reason((section.card)(context))? })
        };
        Ok(Self {
            name: &source.name,
            heading: Heading::new(context, site),
            warnings: &source.trace.warnings,
            tracks: tracks::card(context)?,
            summary: Summary::new(context, judgement, &findings)?,
            plots: or_reason(plots)?,
            caveats,
            findings,
            sections: sections.into_iter().map(open).collect::<Result<_, AnswerError>>()?,
            tabs: None,
        })
    }
}

/// What the file lacks or estimates, said once for the whole page. Answers word the same for the
/// categories that they use, and those notes count as said too.
fn caveats(context: &Context<'_>) -> Result<Vec<String>, AnswerError> {
    let (selection, flags) = (&context.selection, context.address.read::<IncludeFlags>()?);
    let included: Vec<Category> = flags.include().iter().collect();
    let all = AnswerMetadata::new(selection, Category::ALL, flags.view);
    let mut caveats = all.caveats.clone();
    let coarse = all.approximate_below_ns.filter(|_| selection.require_placed_pauses().is_ok());
    caveats.extend(coarse.map(|below| {
        format!("The file's timestamps are coarse, so results under {below} are approximate.")
    }));
    context.new_notes(all.notes());
    let window_notes = AnswerMetadata::new(selection, included.clone(), flags.view)
        .window_notes(&included, flags.view);
    // A report has no boxes that show what is included.
    if let (Some(included), false) = (window_notes.first(), context.is_interactive()) {
        caveats.truncate(all.caveats.len());
        caveats.insert(0, included.clone());
    }
    context.new_notes(window_notes);
    for subset in 1..1 << Category::ALL.len() {
        let used = Category::ALL.into_iter().filter(|&category| subset >> category as u8 & 1 == 1);
        context.new_notes(AnswerMetadata::of_totals(selection, used).notes());
    }
    Ok(caveats)
}

impl Tabs {
    fn new(context: &Context<'_>, open: &Section) -> Self {
        let (mut questions, mut sections) = (Vec::new(), Vec::new());
        for group in GROUPS {
            let shown = group
                .sections
                .iter()
                .filter(|it| it.name == open.name || (it.applies)(&context.selection));
            let tab = |section: &Section| Tab {
                id: section.name,
                title: section.title,
                link: context.section(section.name).link_with("#detail"),
                is_open: section.name == open.name,
            };
            let tabs: Vec<Tab> = shown.map(tab).collect();
            let Some(first) = tabs.first() else { continue };
            let is_open = tabs.iter().any(|tab| tab.is_open);
            questions.push(Tab {
                id: group.id,
                title: group.question,
                link: first.link.clone(),
                is_open,
            });
            if is_open {
                sections = tabs;
            }
        }
        Self { questions, sections, kept: context.address.with("section", open.name) }
    }
}
