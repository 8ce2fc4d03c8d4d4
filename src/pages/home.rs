//! The home page: a place to drop files, the traces kept, and how to record one.

use askama::Template;

use super::Site;
use super::address::Address;
use crate::model::Nanos;
use crate::runtimes::{self, Recipe};
use crate::table::Cell;

/// One page of the stored traces.
#[derive(Debug, Default)]
pub struct Listing {
    pub traces: Vec<Listed>,
    /// What their names were searched for.
    pub search: String,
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
    pub uploaded_at: jiff::Timestamp,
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
        Some(Address::default().with("q", &self.search).with("cursor", self.next.as_ref()?).link())
    }
}

impl Listed {
    pub(super) fn size(&self) -> Cell {
        Cell::Bytes(self.size)
    }
}
