//! The home page: a place to drop files, the traces kept, and how to record one.

use std::collections::BTreeMap;

use askama::Template;
use jiff::Timestamp;

use super::Site;
use super::address::Address;
use crate::analysis::tracks::KeyFigures;
use crate::analysis::with_build;
use crate::model::{Nanos, Size, clean_name};
use crate::runtimes::{self, Recipe};
use crate::table::Cell;

/// One page of the stored traces.
#[derive(Debug, Default)]
pub struct Listing {
    pub traces: Vec<Listed>,
    /// What their names and labels were searched for.
    pub search: String,
    /// The labels that they were filtered by, as `KEY=VALUE`.
    pub labels: Vec<String>,
    /// The cursor of the page after.
    pub next: Option<String>,
    pub is_first_page: bool,
}

#[derive(Debug, Default)]
pub struct Listed {
    pub id: String,
    pub name: String,
    pub runtime: String,
    pub format: String,
    pub duration: Nanos,
    pub size: u64,
    pub uploaded_at: Timestamp,
    pub recorded_at: Option<Timestamp>,
    pub labels: BTreeMap<String, String>,
    pub figures: KeyFigures,
    /// Whether it is a log that is being followed.
    pub live: bool,
}

#[derive(Template)]
#[template(path = "home.html")]
struct Home<'a> {
    site: &'a Site,
    listing: &'a Listing,
    recipes: Vec<Recipe>,
    /// The name of the trace that has just been deleted.
    deleted: Option<&'a str>,
}

/// `query` is the page's query string.
pub fn home(site: &Site, listing: &Listing, query: &str) -> String {
    let deleted = form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "deleted");
    let deleted = deleted.map(|(_, name)| clean_name(&name));
    Home { site, listing, recipes: runtimes::recipes(), deleted: deleted.as_deref() }.to_string()
}

impl Listing {
    pub(super) fn older(&self) -> Option<String> {
        Some(self.link(self.filter().with("cursor", self.next.as_ref()?)))
    }

    pub(super) fn newest(&self) -> Option<String> {
        (!self.is_first_page).then(|| self.link(self.filter()))
    }

    fn link(&self, address: Address) -> String {
        address.with("q", &self.search).link_with("#traces")
    }

    pub(super) fn filter(&self) -> Address {
        Address::default().with_all("label", self.labels.clone())
    }

    /// The link that also filters by this label, or no longer does.
    pub(super) fn toggling(&self, label: &str) -> String {
        let others = self.labels.iter().filter(|known| *known != label).cloned();
        let added = self.labels.iter().all(|known| known != label).then(|| label.to_owned());
        self.link(Address::default().with_all("label", others.chain(added)))
    }
}

impl Listed {
    pub(super) fn title(&self) -> String {
        with_build(&self.name, &self.labels)
    }

    pub(super) fn date(&self) -> String {
        match self.recorded_at {
            Some(date) => date.strftime("%F %R").to_string(),
            None => self.uploaded_at.strftime("added %F %R").to_string(),
        }
    }

    pub(super) fn about(&self) -> String {
        format!(
            "{}, {}, added {}",
            self.format,
            Size(self.size),
            self.uploaded_at.strftime("%F %R UTC")
        )
    }

    pub(super) fn figures(&self) -> [Cell; 4] {
        [
            Cell::Time(self.duration),
            Cell::maybe(self.figures.gc_share, Cell::Share),
            Cell::maybe(self.figures.longest_pause_ns, Cell::Time),
            Cell::maybe(self.figures.mmu_100ms, Cell::Share),
        ]
    }
}
