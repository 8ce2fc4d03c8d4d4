//! The list of traces, newest first.
//!
//! A listing of the records and edits shows what is new, changed or gone, and only that is read.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use futures::{StreamExt, stream};
use jiff::Timestamp;
use object_store::ObjectMeta;
use tokio::sync::Mutex;

use super::keys::{EDITS, RECORDS};
use super::{Label, RECORD_TTL, Record, Store, StoreError, TraceId};

/// Up to this many keys are one request to S3, which is cheap enough to make every time.
const KEYS_PER_LISTING: usize = 1_000;
const CONCURRENT_READS: usize = 32;
/// With more records than this that cannot be fetched, the fault is the store's and not theirs.
const MAX_FAILED_READS: usize = 8;

/// Which traces to list.
pub struct Filter {
    /// Part of the name or of a label, in either case.
    pub search: String,
    /// It must have all of these.
    pub labels: Vec<Label>,
}

impl Filter {
    pub fn matches(&self, record: &Record) -> bool {
        let search = self.search.trim().to_lowercase();
        let holds_it = |text: &str| text.to_lowercase().contains(&search);
        self.labels.iter().all(|label| label.is_among(&record.labels))
            && (search.is_empty()
                || holds_it(&record.name)
                || record.labels.iter().any(|(key, value)| holds_it(&format!("{key}={value}"))))
    }
}

/// A stretch of the list.
pub struct Page {
    pub records: Vec<Arc<Record>>,
    /// Where the next page begins, if there is one.
    pub next: Option<Cursor>,
}

/// A place in the list, which uploads and deletes do not shift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cursor(Timestamp, TraceId);

impl Cursor {
    fn at(record: &Record) -> Self {
        Self(record.uploaded_at, record.id)
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0.as_nanosecond(), self.1)
    }
}

impl FromStr for Cursor {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let cursor = text.split_once('.').and_then(|(time, id)| {
            let time = Timestamp::from_nanosecond(time.parse::<i64>().ok()?.into()).ok()?;
            Some(Self(time, id.parse().ok()?))
        });
        cursor.ok_or("expected the `next` of an earlier page")
    }
}

#[derive(Default)]
pub(super) struct Catalog {
    known: Mutex<KnownRecords>,
    /// Set by this server's own writes, which must show at once.
    outdated: AtomicBool,
}

#[derive(Default)]
struct KnownRecords {
    listed_at: Option<Instant>,
    /// The last refresh that failed, for those who were waiting for it.
    failure: Option<(Instant, StoreError)>,
    /// Each trace's record and edits as they were listed, and their content unless that is unreadable.
    files: HashMap<TraceId, (Vec<ObjectMeta>, Option<Arc<Record>>)>,
    newest_first: Arc<[Arc<Record>]>,
}

impl Catalog {
    pub(super) fn changed(&self) {
        self.outdated.store(true, Ordering::SeqCst);
    }
}

impl Store {
    /// Up to `limit` traces past the cursor.
    pub async fn list(
        &self,
        filter: &Filter,
        after: Option<Cursor>,
        limit: usize,
    ) -> Result<Page, StoreError> {
        let all = self.records().await?;
        let start = after.map_or(0, |end| all.partition_point(|record| Cursor::at(record) >= end));
        let mut found = all[start..].iter().filter(|record| filter.matches(record));
        let records: Vec<_> = found.by_ref().take(limit).cloned().collect();
        let next = found.next().and(records.last()).map(|last| Cursor::at(last));
        Ok(Page { records, next })
    }

    /// Every readable record, newest first.
    pub(super) async fn records(&self) -> Result<Arc<[Arc<Record>]>, StoreError> {
        let asked_at = Instant::now();
        let mut known = self.catalog.known.lock().await;
        if let Some((_, error)) = known.failure.as_ref().filter(|(at, _)| *at >= asked_at) {
            return Err(error.clone());
        }
        if self.catalog.outdated.swap(false, Ordering::SeqCst) {
            known.listed_at = None;
        }
        let large = known.files.len() > KEYS_PER_LISTING;
        if !known.listed_at.is_some_and(|at| at >= asked_at || large && asked_at - at < RECORD_TTL)
        {
            let refreshed = self.refresh(&mut known).await;
            known.failure = refreshed.clone().err().map(|error| (Instant::now(), error));
            refreshed?;
        }
        Ok(known.newest_first.clone())
    }

    async fn refresh(&self, known: &mut KnownRecords) -> Result<(), StoreError> {
        let started = Instant::now();
        let (records, edits) =
            tokio::try_join!(self.backend.list(RECORDS), self.backend.list(EDITS))?;
        let mut listed: HashMap<TraceId, Vec<ObjectMeta>> = (records.into_iter())
            .filter_map(|file| {
                Some((TraceId::of_record_file(file.location.filename()?)?, vec![file]))
            })
            .collect();
        for file in edits {
            let id = file.location.filename().and_then(TraceId::of_object_file);
            if let Some(files) = id.and_then(|id| listed.get_mut(&id)) {
                files.push(file);
            }
        }
        if listed.is_empty() {
            self.check().await?; // a folder that is gone lists as empty
        }
        known.files.retain(|id, (file, _)| listed.get(id) == Some(file));
        listed.retain(|id, _| !known.files.contains_key(id));

        let mut reads = stream::iter(listed)
            .map(|(id, file)| async move {
                let record = self.readable_record(id, file.len() > 1).await;
                (id, file, record)
            })
            .buffer_unordered(CONCURRENT_READS);
        let mut failures = Vec::new();
        while failures.len() <= MAX_FAILED_READS
            && let Some((id, file, record)) = reads.next().await
        {
            match record {
                Ok(record) => _ = known.files.insert(id, (file, record)),
                Err(error) => failures.push((id, error)),
            }
        }
        for (id, error) in &failures {
            if failures.len() > MAX_FAILED_READS || known.files.is_empty() {
                return Err(error.clone());
            }
            tracing::warn!(%id, %error, "a trace is left out of the list until it can be fetched");
        }

        let mut records: Vec<_> = known.files.values().filter_map(|(_, r)| r.clone()).collect();
        records.sort_unstable_by_key(|record| Reverse(Cursor::at(record)));
        known.newest_first = records.into();
        known.listed_at = Some(started);
        Ok(())
    }

    /// One bad record must not hide all the others.
    async fn readable_record(
        &self,
        id: TraceId,
        has_edits: bool,
    ) -> Result<Option<Arc<Record>>, StoreError> {
        match self.read_record(id).await {
            Err(error @ (StoreError::Damaged(..) | StoreError::FromLaterRelease(_))) => {
                tracing::warn!(%error, "a trace is left out of the list");
                Ok(None)
            }
            Ok(Some(record)) if has_edits => self.with_edits(record).await.map(Some),
            result => result,
        }
    }
}
