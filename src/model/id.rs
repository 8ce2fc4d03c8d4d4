//! Small indexes that stand in for pointers, so that a million spans stay one flat array.

use std::borrow::Borrow;
use std::hash::Hash;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::Index;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::clean_name;

macro_rules! id {
    ($(#[$doc:meta] $name:ident),*) => {$(
        #[$doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(NonZeroU32); // the index plus one, so that an `Option` of it is as small

        impl $name {
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl From<usize> for $name {
            fn from(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(u32::try_from(index).unwrap_or(u32::MAX)))
            }
        }

        impl From<$name> for usize {
            fn from(id: $name) -> usize {
                id.index()
            }
        }
    )*};
}

id! {
    /// One of a track's `names`.
    NameId,
    /// One of a track's `lanes`.
    LaneId,
    /// One of a track's `collections`.
    CollectionId,
    /// A node of a track's phase tree.
    PhaseId,
    /// One of a track's `stacks`.
    StackId,
    /// An entry in a track's `details`.
    DetailsId
}

/// Keeps each distinct value once, and gives it an id.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Interner<Id, Value = String> {
    values: Vec<Value>,
    /// Only readers look ids up, so snapshots leave this out.
    #[serde(skip, default = "FxHashMap::default")]
    indexes: FxHashMap<Value, usize>,
    #[serde(skip)]
    id: PhantomData<Id>,
}

impl<Id: From<usize>, Value: Eq + Hash> Interner<Id, Value> {
    pub fn intern<Key>(&mut self, value: &Key) -> Id
    where
        Key: Eq + Hash + ToOwned<Owned = Value> + ?Sized,
        Value: Borrow<Key>,
    {
        if let Some(&index) = self.indexes.get(value) {
            return index.into();
        }
        let index = self.values.len();
        self.values.push(value.to_owned());
        self.indexes.insert(value.to_owned(), index);
        index.into()
    }

    pub(super) fn drop_index(&mut self) {
        self.indexes = FxHashMap::default();
    }

    /// The values, in the order of their ids.
    pub fn values(&self) -> &[Value] {
        &self.values
    }
}

impl<Id: From<usize>> Interner<Id> {
    /// Makes every name safe to print.
    pub(super) fn clean(&mut self) {
        self.drop_index();
        self.values.iter_mut().for_each(|name| *name = clean_name(name));
    }
}

impl<Id, Value> Default for Interner<Id, Value> {
    fn default() -> Self {
        Self { values: Vec::new(), indexes: FxHashMap::default(), id: PhantomData }
    }
}

impl<Id, Value: PartialEq> PartialEq for Interner<Id, Value> {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

impl<Id: Into<usize>, Value> Index<Id> for Interner<Id, Value> {
    type Output = Value;

    fn index(&self, id: Id) -> &Value {
        &self.values[id.into()]
    }
}
