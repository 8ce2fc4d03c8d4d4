//! The home page: a place to drop files, the traces kept, and how to record one.

use std::collections::BTreeMap;

use askama::Template;
use jiff::Timestamp;

use super::Site;
use super::address::Address;
use crate::analysis::tracks::KeyFigures;
use crate::model::{Nanos, Size};
use crate::runtimes::{self, Recipe};
use crate::table::Cell;

/// One page of the stored traces.
#[derive(Debug, Default)]
pub struct Listing {
    pub traces: Vec<Listed>,
    /// What their names were searched for.
    pub search: String,
    /// The labels that they were filtered by, as `KEY=VALUE`.
    pub labels: Vec<String>,
    /// The cursor of the page after.
    pub next: Option<String>,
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
}

pub fn home(site: &Site, listing: &Listing) -> String {
    Home { site, listing, recipes: runtimes::recipes() }.to_string()
}

impl Listing {
    pub(super) fn older(&self) -> Option<String> {
        Some(self.filter().with("q", &self.search).with("cursor", self.next.as_ref()?).link())
    }

    pub(super) fn filter(&self) -> Address {
        Address::default().with_all("label", self.labels.clone())
    }

    /// The link that also filters by this label, or no longer does.
    pub(super) fn toggling(&self, label: &str) -> String {
        let others = self.labels.iter().filter(|known| *known != label).cloned();
        let added = self.labels.iter().all(|known| known != label).then(|| label.to_owned());
        Address::default().with_all("label", others.chain(added)).link()
    }
}

impl Listed {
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
