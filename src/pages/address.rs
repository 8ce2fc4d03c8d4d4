//! The state of a page, which is its query string, and the links that change it.

use clap::{Args, Command};

use crate::analysis::{AnswerError, TimeRange};
use crate::answers::query;

/// Checkboxes send these once for each tick, and links write them as one comma list.
const LISTS: [&str; 2] = ["include", "quantiles"];

/// Parameters in their order.
#[derive(Clone, Debug, Default)]
pub struct Address(Vec<(String, String)>);

impl Address {
    pub fn parse(query: &str) -> Self {
        let pairs = form_urlencoded::parse(query.as_bytes()).into_owned();
        let address: Self = pairs.filter(|(name, value)| query::is_given(name, value)).collect();
        LISTS.into_iter().fold(address, |address, name| match address.joined(name, ",") {
            Some(list) => address.with(name, list.trim_matches(',')),
            None => address,
        })
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.values(name).next()
    }

    /// All the values of a parameter that may be repeated.
    pub fn joined(&self, name: &str, separator: &str) -> Option<String> {
        self.get(name).map(|_| self.values(name).collect::<Vec<_>>().join(separator))
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn pairs(&self) -> &[(String, String)] {
        &self.0
    }

    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        self.with_all(name, [value.to_string()])
    }

    pub fn with_all(&self, name: &str, values: impl IntoIterator<Item = String>) -> Self {
        let mut changed = self.without(&[name]);
        changed.0.extend(values.into_iter().map(|value| (name.to_owned(), value)));
        changed
    }

    /// With this value, unless the parameter has one.
    pub fn with_default(&self, name: &str, value: impl ToString) -> Self {
        if self.get(name).is_some() { self.clone() } else { self.with(name, value) }
    }

    pub fn with_range(&self, range: TimeRange) -> Self {
        self.with("from", range.from.0).with("to", range.to.0)
    }

    pub fn without(&self, names: &[&str]) -> Self {
        self.0.iter().filter(|(name, _)| !names.contains(&name.as_str())).cloned().collect()
    }

    /// Only the parameters that `arguments` declares.
    pub fn only(&self, arguments: fn(Command) -> Command) -> Self {
        let known = query::names(arguments);
        self.0.iter().filter(|(name, _)| known.contains(name)).cloned().collect()
    }

    /// As one section sees it: its own `section.name` parameters take the place of the page's.
    pub fn of_section(&self, section: &str) -> Self {
        let own = self.0.iter().filter_map(|(name, value)| {
            Some((name.strip_prefix(section)?.strip_prefix('.')?.to_owned(), value.clone()))
        });
        let own: Self = own.collect();
        let shared = self.0.iter().filter(|(name, _)| own.get(name).is_none());
        shared.chain(&own.0).cloned().collect()
    }

    /// Reads the parameters that `T` has, and passes over the rest.
    pub fn read<T: Args>(&self) -> Result<T, AnswerError> {
        query::parse(&self.only(T::augment_args).query())
    }

    /// A link to this state of the current page.
    pub fn link(&self) -> String {
        format!("?{}", self.query())
    }

    /// A link that ends in `rest`, which is not encoded: a fragment, or a script's placeholders.
    pub fn link_with(&self, rest: &str) -> String {
        let separator = if self.0.is_empty() || rest.starts_with('#') { "" } else { "&" };
        format!("?{}{separator}{rest}", self.query())
    }

    pub fn query(&self) -> String {
        // Commas and colons are safe in a query, and lists and dates are easier to read with them.
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish();
        query.replace("%2C", ",").replace("%3A", ":")
    }
}

impl FromIterator<(String, String)> for Address {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        Self(pairs.into_iter().collect())
    }
}
