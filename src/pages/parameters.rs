//! The parameters of a trace's page.
//!
//! A bare name is the whole page's: the range, the flags, the budget, the moment being looked at.
//! `worst.n` is one section's. `typed.budget` is what a field sent, which [`fields`] reads.

use std::sync::LazyLock;

use clap::builder::PossibleValuesParser;
use clap::{Arg, Args, Command};

use super::address::Address;
use super::collections::OpenCollection;
use super::fields;
use super::moment::{self, MomentQuery};
use super::sections::{self, Section};
use crate::analysis::mmu::MmuQuery;
use crate::analysis::verdict::VerdictQuery;
use crate::analysis::{AnswerError, Scope, Selection, Source};
use crate::answers::{ANSWERS, query};

/// Several times what the page's own forms send.
const MAX_PARAMETERS: usize = 200;

/// Adds the parameters of every answer. Where two share a name, the first describes it and the
/// last checks it. Each section then holds it to its own limit.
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
        // Answers sort by different things, so no one value would do for all.
        all.retain(|argument| argument.get_id() != "sort");
        all
    });
    command.args(&*ALL)
}

/// Adds the parameters that are the whole page's.
pub fn page_arguments(command: Command) -> Command {
    let names = PossibleValuesParser::new(sections::all().map(|section| section.name));
    let command = command.arg(Arg::new("section").long("section").value_parser(names));
    let groups = [
        Scope::augment_args,
        MmuQuery::augment_args,
        VerdictQuery::augment_args,
        MomentQuery::augment_args,
        OpenCollection::augment_args,
    ];
    groups.into_iter().fold(command, |command, add| add(command))
}

/// Refuses a query that is wrong for any trace.
pub fn check_query(query: &str) -> Result<(), AnswerError> {
    normalize(&Address::parse(query)).map(drop)
}

/// The page's address as links write it, and what it selects.
pub fn read<'a>(source: &'a Source, query: &str) -> Result<(Address, Selection<'a>), AnswerError> {
    let sent = normalize(&Address::parse(query))?;
    let mut address = normalize(&fields::apply_typed(source, sent, query)?)?;
    if source.trace.tracks.len() > 1 {
        address = moment::on_track_of_date(source, address)?;
        address = address.with("track", source.select(address.read()?)?.index);
    }
    let selection = source.select(address.read()?)?;
    Ok((address, selection))
}

/// Gives each parameter to the page or to a section, checks it, and drops those that are nobody's.
fn normalize(sent: &Address) -> Result<Address, AnswerError> {
    AnswerError::at_most(MAX_PARAMETERS, "the query", sent.pairs().len())?;
    let mut address = sent.only(page_arguments);
    query::matches(page_arguments, &address.query())?;
    let open = sections::all().find(|section| Some(section.name) == address.get("section"));
    let bare =
        sent.without(&query::names(page_arguments).iter().map(|it| &**it).collect::<Vec<_>>());
    let mut pairs = address.pairs().to_vec();
    for (name, value) in bare.pairs() {
        let owners = owners(name, value, open)?;
        let own_name = name.rsplit('.').next().unwrap_or_default();
        pairs.extend(
            owners.iter().map(|owner| (format!("{}.{own_name}", owner.name), value.clone())),
        );
    }
    address = pairs.into_iter().collect();
    // A collection opens above the list, and `phases` is always the whole range's.
    if address.get("collection").is_some() && address.get("section").is_none_or(|it| it == "phases")
    {
        address = address.with("section", "collections");
    }
    if ["at", "mark", "zoom"].iter().any(|name| address.get(name).is_some()) {
        address = address.with_default("section", "timeline");
    }
    Ok(address)
}

/// The sections that a parameter is for. A bare name is the open section's if that has it, and
/// otherwise that of every section that accepts the value.
fn owners(
    name: &str,
    value: &str,
    open: Option<&'static Section>,
) -> Result<Vec<&'static Section>, AnswerError> {
    let (prefix, name) = name.split_once('.').map_or((None, name), |(it, name)| (Some(it), name));
    let has_it = |section: &&Section| query::names(section.arguments).iter().any(|it| it == name);
    let only = prefix.or(open.filter(has_it).map(|section| section.name));
    let named = sections::all().filter(|section| only.is_none_or(|only| only == section.name));
    let query = Address::default().with(name, value).query();
    let (accepting, refusals): (Vec<_>, Vec<_>) = named
        .filter(has_it)
        .map(|section| query::matches(section.arguments, &query).map(|_| section))
        .partition(Result::is_ok);
    if accepting.is_empty() { refusals } else { accepting }.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn normalized(query: &str) -> Result<String, AnswerError> {
        Ok(normalize(&Address::parse(query))?.query())
    }

    #[test]
    fn a_released_link_keeps_its_meaning() {
        for (released, meant) in [
            ("section=requests&n=500", "section=requests&requests.n=500"),
            ("window=5ms&budget=3ms", "budget=3ms&worst.window=5ms"),
            ("section=worst&goal=5ms", "section=worst&prediction.goal=5ms"),
            ("section=phases&collection=6", "collection=6&section=collections"),
            ("include=&include=stw&include=sweep", "include=stw,sweep"),
        ] {
            assert_eq!(normalized(released).as_deref(), Ok(meant));
        }
    }

    #[test]
    fn ignores_what_is_nobodys_and_refuses_what_is_wrong() {
        assert_eq!(normalized("utm_source=chat&a.b=c&worst.colour=red").as_deref(), Ok(""));
        for wrong in ["worst.n=500", "section=worst&n=500", "period=soon", "section=nowhere"] {
            assert!(normalized(wrong).is_err(), "{wrong}");
        }
    }
}
