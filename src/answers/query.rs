//! Reads a URL's query string as flags, so that one type, with one set of defaults, limits and help
//! texts, serves both.

use std::error::Error;

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgMatches, Args, Command};

use crate::analysis::AnswerError;

/// The one parameter whose empty value means something: that nothing is included.
const MAY_BE_EMPTY: &str = "include";

/// Reads `query`, given without the `?`, into any set of flags.
pub fn parse<T: Args>(query: &str) -> Result<T, AnswerError> {
    T::from_arg_matches(&matches(T::augment_args, query)?).map_err(|error| explain(&error))
}

/// A command that has only the `arguments` given.
pub fn command(arguments: fn(Command) -> Command) -> Command {
    arguments(Command::new("query").no_binary_name(true).disable_help_flag(true))
}

pub fn matches(arguments: fn(Command) -> Command, query: &str) -> Result<ArgMatches, AnswerError> {
    let command = command(arguments);
    let known: Vec<&str> =
        command.get_arguments().filter_map(|argument| argument.get_long()).collect();
    let mut flags = Vec::new();
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        if !known.contains(&&*name) {
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            return Err(AnswerError::BadQuery(format!(
                "`{name}` is no parameter here; this route takes {known}"
            )));
        }
        // A form sends its blank fields too.
        if !value.is_empty() || name == MAY_BE_EMPTY {
            flags.push(format!("--{name}={value}"));
        }
    }
    command.try_get_matches_from(flags).map_err(|error| explain(&error))
}

/// Words a mistake for someone who typed a URL, not flags.
pub(super) fn explain(error: &clap::Error) -> AnswerError {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let flag = context(ContextKind::InvalidArg);
    let name = flag.trim_start_matches('-').split(' ').next().unwrap_or_default();
    let wrong_value =
        |remedy| format!("`{name}` cannot be `{}`: {remedy}", context(ContextKind::InvalidValue));
    AnswerError::BadQuery(match (error.kind(), error.source()) {
        (ErrorKind::ValueValidation, Some(reason)) => wrong_value(reason.to_string()),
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::Lens;
    use crate::analysis::mmu::MmuQuery;
    use crate::model::{Category, Nanos};

    fn included(query: &str) -> Vec<Category> {
        parse::<Lens>(query).unwrap().include().iter().collect()
    }

    #[test]
    fn include_is_a_list_however_it_is_sent() {
        assert_eq!(included(""), Lens::default().include().iter().collect::<Vec<_>>());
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
}
