//! Text fields, which show a parameter with its unit and read it as people write it.
//!
//! A field sends `typed.NAME` beside the page's own parameters, so `50` can mean milliseconds there
//! and stay nanoseconds in a URL.

use askama::Template;
use clap::Command;

use super::address::Address;
use super::units::Unit;
use crate::analysis::{AnswerError, Selection, Source};
use crate::answers::query;

/// A parameter's name without its section, its label, its unit, and a hint for the empty field.
/// They are read in this order, since dates depend on the first two.
const FIELDS: &[(&str, &str, Unit, &str)] = &[
    ("tz", "Time zone", Unit::None, "UTC"),
    ("started", "Started at", Unit::Date, "2026-03-01 14:00:00"),
    ("at", "Go to", Unit::Instant, "Paste a timestamp"),
    ("from", "From", Unit::Instant, "the start"),
    ("to", "To", Unit::Instant, "the end"),
    ("cpus", "CPUs", Unit::None, ""),
    ("budget", "Latency budget", Unit::Millis, "in ms"),
    ("work", "Work", Unit::Millis, "in ms"),
    ("rate", "Rate", Unit::None, "req/s"),
    ("window", "Window", Unit::Millis, "in ms"),
    ("n", "How many", Unit::None, ""),
    ("period", "Period", Unit::Seconds, "in s"),
    ("eden", "If eden were", Unit::Size, "in MiB"),
    ("goal", "Pause goal", Unit::Millis, "in ms"),
    ("set", "Try", Unit::Settings, ""),
    ("collection", "Open collection", Unit::None, "number"),
];

#[derive(Template)]
#[template(path = "field.html")]
pub struct Field {
    /// The id of the form that it belongs to, wherever it stands.
    form: &'static str,
    name: String,
    label: &'static str,
    unit: Unit,
    pub value: String,
    placeholder: String,
    help: String,
}

/// Makes the fields of one form.
#[derive(Clone, Copy)]
pub struct Form<'a> {
    pub id: &'static str,
    /// Declares its parameters, with their defaults and help.
    pub arguments: fn(Command) -> Command,
    pub address: &'a Address,
    pub selection: &'a Selection<'a>,
}

impl Form<'_> {
    /// The field for `budget`, or for `worst.n`.
    pub fn field(&self, name: &str) -> Field {
        let own_name = without_section(name);
        let known = FIELDS.iter().find(|field| field.0 == own_name);
        let &(_, label, unit, hint) = known.unwrap_or(&("", "", Unit::None, ""));
        let command = query::command(self.arguments);
        let argument = command.get_arguments().find(|it| it.get_long() == Some(own_name));
        let default = argument.and_then(|it| it.get_default_values().first()?.to_str());
        let help = argument.and_then(|it| it.get_help()).map(ToString::to_string);
        Field {
            form: self.id,
            name: name.to_owned(),
            label,
            unit,
            value: shown(self.address, name, unit, self.selection),
            placeholder: default.map_or(hint.to_owned(), |it| unit.show(it, self.selection)),
            help: help.unwrap_or_default(),
        }
    }
}

impl Field {
    pub fn with_placeholder(self, placeholder: impl ToString) -> Self {
        Self { placeholder: placeholder.to_string(), ..self }
    }

    fn id(&self) -> String {
        format!("field-{}", self.name.replace('.', "-"))
    }

    fn is_wide(&self) -> bool {
        matches!(self.unit, Unit::Instant | Unit::Date | Unit::Settings) || self.name == "tz"
    }
}

fn without_section(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

fn shown(address: &Address, name: &str, unit: Unit, selection: &Selection<'_>) -> String {
    address.joined(name, " ").map(|value| unit.show(&value, selection)).unwrap_or_default()
}

/// Puts what the fields in `query` sent into the address. A field left as it was changes nothing,
/// so it is free to show a rounded value.
pub fn apply_typed(source: &Source, old: Address, query: &str) -> Result<Address, AnswerError> {
    let sent: Vec<_> = form_urlencoded::parse(query.as_bytes()).collect();
    let typed =
        || sent.iter().filter_map(|(name, text)| Some((name.strip_prefix("typed.")?, text.trim())));
    if typed().next().is_none() {
        return Ok(old);
    }
    let whole_track = |address: &Address| source.select(address.without(&["from", "to"]).read()?);
    let (before, mut address) = (whole_track(&old)?, old.clone());
    for &(own_name, label, unit, _) in FIELDS {
        let Some((name, text)) = typed().find(|(name, _)| without_section(name) == own_name) else {
            continue;
        };
        if text == shown(&old, name, unit, &before) {
            continue;
        }
        let values = match text {
            "" => Ok(Vec::new()),
            _ => unit.read(text, &whole_track(&address)?),
        };
        let refuse = |why| AnswerError::BadQuery(format!("{label}: “{text}” {why}."));
        address = address.with_all(name, values.map_err(refuse)?);
    }
    Ok(address)
}
