//! The state of a page, which is its query string, and the links that change it.

use clap::{Args, Command};

use crate::analysis::{Answer, AnswerError, Scope, Selection};
use crate::answers::query;
use crate::model::Nanos;

/// Parameters in their order, each once: repeats, as a form sends them, become one comma list.
#[derive(Clone, Debug, Default)]
pub struct Address(Vec<(String, String)>);

impl Address {
    pub fn parse(query: &str) -> Self {
        let mut address = Self::default();
        for (name, value) in form_urlencoded::parse(query.as_bytes())
            .filter(|(name, value)| query::is_given(name, value))
        {
            let list = [address.get(&name).unwrap_or_default(), &value].join(",");
            address = address.with(&name, list.trim_matches(','));
        }
        address
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn pairs(&self) -> &[(String, String)] {
        &self.0
    }

    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        let mut changed = self.without(&[name]);
        changed.0.push((name.to_owned(), value.to_string()));
        changed
    }

    pub fn with_range(&self, from: Nanos, to: Nanos) -> Self {
        self.with("from", from.0).with("to", to.0)
    }

    pub fn without(&self, names: &[&str]) -> Self {
        Self(self.0.iter().filter(|(name, _)| !names.contains(&name.as_str())).cloned().collect())
    }

    /// Only the parameters that `arguments` declares.
    pub fn only(&self, arguments: fn(Command) -> Command) -> Self {
        let known = query::names(arguments);
        Self(self.0.iter().filter(|(name, _)| known.contains(name)).cloned().collect())
    }

    /// Only the parameters of an answer's route.
    pub fn of_route<A: Answer>(&self) -> Self {
        self.only(|command| Scope::augment_args(A::Query::augment_args(command)))
    }

    /// Reads the parameters that `T` has, and passes over the rest.
    pub fn read<T: Args>(&self) -> Result<T, AnswerError> {
        query::parse(&self.only(T::augment_args).query())
    }

    pub fn ask<A: Answer>(&self, selection: &Selection<'_>) -> Result<A, AnswerError> {
        A::compute(selection, &self.read()?)
    }

    /// A link to this state of the current page.
    pub fn link(&self) -> String {
        format!("?{}", self.query())
    }

    pub fn query(&self) -> String {
        // Commas are safe in a query, and lists are easier to read with them.
        form_urlencoded::Serializer::new(String::new())
            .extend_pairs(&self.0)
            .finish()
            .replace("%2C", ",")
    }
}
