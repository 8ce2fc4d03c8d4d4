//! The list of collections, and above it the one that is open.

use askama::Template;
use clap::Args;

use super::card::Card;
use super::context::Context;
use super::phases;
use crate::analysis::AnswerError;
use crate::analysis::collections::{self, CollectionRow, Collections, CollectionsQuery, Sort};
use crate::model::Count;
use crate::table::{Cell, Sheet, Tabulate};

/// Rarer kinds can be asked for in the URL.
const KINDS_OFFERED: usize = 10;

#[derive(Args)]
pub struct OpenCollection {
    /// The collection to open, by the runtime's own number: 12 for GC(12)
    #[arg(long, value_name = "NUMBER")]
    collection: Option<u64>,
}

#[derive(Template)]
#[template(path = "collections.html")]
struct Introduction {
    open: Option<Detail>,
    lead: String,
    /// The links that sort, filter and page, each group with its name.
    choices: Vec<(&'static str, Vec<Choice>)>,
}

struct Detail {
    row: CollectionRow,
    start: Option<Cell>,
    on_timeline: Option<String>,
    close: Option<String>,
    sizes: Card,
    phases: Card,
}

struct Choice {
    id: String,
    label: String,
    link: String,
    is_chosen: bool,
}

pub fn card(context: &Context<'_>) -> Result<Card, AnswerError> {
    let query = context.query_of::<Collections>().with_default("sort", "longest");
    let list: Collections = context.ask(&query)?;
    let mut card = context.card::<Collections>(list.sheet(), &query);
    let open = context.address.read::<OpenCollection>()?.collection;
    card.introduction = Introduction {
        open: open.map(|number| Detail::of(context, number)).transpose()?,
        lead: card.sheet.lead.take().unwrap_or_default(),
        choices: if context.is_interactive() {
            choices(context, &list, &query.read()?)
        } else {
            Vec::new()
        },
    }
    .to_string();
    Ok(card)
}

impl Detail {
    fn of(context: &Context<'_>, number: u64) -> Result<Self, AnswerError> {
        let missing = || AnswerError::BadQuery(format!("This track has no collection {number}."));
        let sizes = collections::sizes_of(&context.selection, number).ok_or_else(missing)?;
        let CollectionRow { start_ns, end_ns, .. } = sizes.row;
        Ok(Self {
            start: context.selection.track.is_placed().then(|| context.at(start_ns)),
            on_timeline: context.moment_link(start_ns, end_ns),
            close: context.link(&context.section("collections")),
            sizes: Card::new(Sheet { tables: vec![sizes.table()], ..Sheet::default() }),
            phases: phases::of_collection(context, number)?,
            row: sizes.row,
        })
    }
}

fn choices(
    context: &Context<'_>,
    list: &Collections,
    query: &CollectionsQuery,
) -> Vec<(&'static str, Vec<Choice>)> {
    let first_page = context.section("collections").without(&["collections.skip"]);
    let choice = |name: &str, value: Option<String>, id: &str, label: &str, is_chosen| Choice {
        id: format!("{name}-{id}"),
        label: label.to_owned(),
        link: first_page.with_all(&format!("collections.{name}"), value).link_with("#detail"),
        is_chosen,
    };
    let orders = [(Sort::Longest, "longest", "Longest first"), (Sort::Time, "time", "In order")]
        .map(|(sort, name, label)| {
            choice("sort", Some(name.to_owned()), name, label, sort == list.sort)
        });
    let mut kinds = vec![choice("kind", None, "all", "All", query.kind.is_none())];
    for (index, (name, count)) in list.kinds.iter().enumerate().take(KINDS_OFFERED) {
        let (label, is_chosen) =
            (format!("{name} · {}", Count::from(*count)), query.kind.as_ref() == Some(name));
        kinds.push(choice("kind", Some(name.clone()), &index.to_string(), &label, is_chosen));
    }
    let next = list.skip + list.collections.len();
    let pages = [
        (list.skip > 0, list.skip.saturating_sub(query.n as usize), "previous", "← Previous"),
        (next < list.total, next, "next", "Next →"),
    ];
    let pages = pages.into_iter().filter(|page| page.0);
    let pages =
        pages.map(|(_, skip, id, label)| choice("skip", Some(skip.to_string()), id, label, false));
    vec![("Order", orders.into()), ("Kind", kinds), ("Page", pages.collect())]
}
