//! Reads a URL's query string as flags, so that one type, with one set of defaults, limits and help
//! texts, serves both.

use std::error::Error;
use std::num::{IntErrorKind, ParseFloatError, ParseIntError};

use clap::error::{ContextKind, ErrorKind};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command};

use crate::analysis::AnswerError;

/// Reads `query`, given without the `?`, into any set of flags.
pub fn parse<T: Args>(query: &str) -> Result<T, AnswerError> {
    T::from_arg_matches(&matches(T::augment_args, query)?).map_err(|error| explain(&error))
}

/// The same for a page, whose links pick up parameters such as `utm_source` on their way.
pub fn parse_ignoring_unknown<T: Args>(query: &str) -> Result<T, AnswerError> {
    let known = names(T::augment_args);
    let pairs = form_urlencoded::parse(query.as_bytes());
    let pairs = pairs.filter(|(name, _)| known.iter().any(|known| known == name));
    parse(&form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish())
}

/// A command that has only the `arguments` given.
pub fn command(arguments: fn(Command) -> Command) -> Command {
    arguments(Command::new("query").no_binary_name(true).disable_help_flag(true))
}

/// The parameters that `arguments` declares.
pub fn names(arguments: fn(Command) -> Command) -> Vec<String> {
    command(arguments).get_arguments().filter_map(Arg::get_long).map(str::to_owned).collect()
}

/// A form sends its blank fields too, and only an empty `include` means something.
pub fn is_given(name: &str, value: &str) -> bool {
    !value.is_empty() || name == "include"
}

/// Refuses a query with any parameter that is not among the `known`.
fn require_known(query: &str, known: &[String]) -> Result<(), AnswerError> {
    let mut names = form_urlencoded::parse(query.as_bytes()).map(|(name, _)| name.into_owned());
    let Some(name) = names.find(|name| !known.contains(name)) else { return Ok(()) };
    let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
    Err(AnswerError::BadQuery(format!("`{name}` is no parameter here; this route takes {known}")))
}

pub fn matches(arguments: fn(Command) -> Command, query: &str) -> Result<ArgMatches, AnswerError> {
    require_known(query, &names(arguments))?;
    let given =
        form_urlencoded::parse(query.as_bytes()).filter(|(name, value)| is_given(name, value));
    let flags = given.map(|(name, value)| format!("--{name}={value}"));
    command(arguments).try_get_matches_from(flags).map_err(|error| explain(&error))
}

/// The query string that says the same as the flags that were typed.
pub fn of_flags(arguments: fn(Command) -> Command, matches: &ArgMatches) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    for name in names(arguments)
        .iter()
        .filter(|name| matches.value_source(name) == Some(ValueSource::CommandLine))
    {
        query.extend_pairs(
            matches
                .get_raw(name)
                .into_iter()
                .flatten()
                .map(|value| (name, value.to_string_lossy())),
        );
    }
    query.finish()
}

/// Words a mistake for someone who typed a URL, not flags.
pub(super) fn explain(error: &clap::Error) -> AnswerError {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let flag = context(ContextKind::InvalidArg);
    let name = flag.trim_start_matches('-').split(' ').next().unwrap_or_default();
    let wrong_value =
        |remedy| format!("`{name}` cannot be `{}`: {remedy}", context(ContextKind::InvalidValue));
    AnswerError::BadQuery(match (error.kind(), error.source()) {
        (ErrorKind::ValueValidation, Some(reason)) => wrong_value(expectation(reason)),
        (ErrorKind::InvalidValue, _) => {
            wrong_value(format!("it is one of {}", context(ContextKind::ValidValue)))
        }
        (ErrorKind::MissingRequiredArgument, _) => format!("`{name}` is needed"),
        (ErrorKind::ArgumentConflict, _) if context(ContextKind::PriorArg) == flag => {
            format!("`{name}` is given twice; it takes one value")
        }
        (kind, _) => format!("`{name}`: {kind}"),
    })
}

/// What a value should have been, in our words where a parser of Rust's or clap's refused it.
fn expectation(reason: &(dyn Error + 'static)) -> String {
    let text = reason.to_string();
    // clap has no type for a number out of range.
    let range = text.split_once(" is not in ").and_then(|(_, range)| range.split_once(".."));
    match (reason.downcast_ref().map(ParseIntError::kind), range) {
        (Some(IntErrorKind::PosOverflow), _) => "that is too large".to_owned(),
        (Some(_), _) => "expected a whole number without a sign or a unit".to_owned(),
        (_, Some((least, most))) => match most.strip_prefix('=') {
            Some(most) => format!("expected a whole number from {least} to {most}"),
            None => format!("expected a whole number of at least {least}"),
        },
        _ if reason.is::<ParseFloatError>() => "expected a number, such as 2.5".to_owned(),
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::IncludeFlags;
    use crate::analysis::mmu::MmuQuery;
    use crate::model::{Category, Nanos};

    fn included(query: &str) -> Vec<Category> {
        parse::<IncludeFlags>(query).unwrap().include().iter().collect()
    }

    #[test]
    fn include_is_a_list_however_it_is_sent() {
        assert_eq!(included(""), IncludeFlags::default().include().iter().collect::<Vec<_>>());
        assert_eq!(included("include="), []);
        assert_eq!(included("include=stw,assist"), [Category::Stw, Category::Assist]);
        assert_eq!(
            included("include=&include=stw&include=assist"),
            [Category::Stw, Category::Assist]
        );
    }

    #[test]
    fn blank_fields_are_not_given() {
        let query: MmuQuery = parse("windows=1ms%2C2us&quantiles=&view=").unwrap();
        assert_eq!(
            (query.windows, query.quantiles),
            (vec![Nanos(1_000_000), Nanos(2_000)], vec![])
        );
    }

    #[test]
    fn a_mistake_is_named_beside_what_would_be_right() {
        for (query, words) in [
            ("includ=stw", ["`includ`", "include, view, windows"]),
            ("include=stw,asist", ["`asist`", "background, assist"]),
            ("view=perproc", ["`perproc`", "system, per-proc"]),
            ("windows=0", ["`windows`", "above zero"]),
            ("quantiles=NaN", ["`quantiles`", "at most 1"]),
            ("view=system&view=system", ["`view`", "twice"]),
        ] {
            let message = parse::<MmuQuery>(query).unwrap_err().to_string();
            assert!(words.iter().all(|word| message.contains(word)), "{query}: {message}");
        }
    }

    #[test]
    fn numbers_are_refused_in_our_own_words() {
        #[derive(Debug, Args)]
        struct Numbers {
            #[arg(long, value_parser = clap::value_parser!(u32).range(1..=16))]
            cpus: Option<u32>,
            #[arg(long, value_parser = clap::value_parser!(u64).range(2..))]
            width: Option<u64>,
            #[arg(long)]
            track: Option<usize>,
            #[arg(long)]
            rate: Option<f64>,
        }

        for (query, message) in [
            ("cpus=0", "`cpus` cannot be `0`: expected a whole number from 1 to 16"),
            ("width=1", "`width` cannot be `1`: expected a whole number of at least 2"),
            ("cpus=4x", "`cpus` cannot be `4x`: expected a whole number without a sign or a unit"),
            (
                "track=-1",
                "`track` cannot be `-1`: expected a whole number without a sign or a unit",
            ),
            (
                "track=99999999999999999999",
                "`track` cannot be `99999999999999999999`: that is too large",
            ),
            ("rate=fast", "`rate` cannot be `fast`: expected a number, such as 2.5"),
        ] {
            assert_eq!(parse::<Numbers>(query).unwrap_err().to_string(), message);
        }
    }
}
