//! Takes away expired traces, and what a crash or an outage left behind.
//!
//! An upload under way on another server looks like a leftover: objects that no record names. Age
//! tells them apart, because an upload gives up rather than write its record late in the grace.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

use super::record::{RECORDS, SNAPSHOTS, UPLOADS};
use super::{Record, Store, StoreError, TraceId, spool};

/// How long an object may go without a record.
pub(super) const GRACE: Duration = Duration::from_secs(2 * 3600);

/// How long a scratch file may go without a lock. It is locked just after it is made.
const SCRATCH_GRACE: Duration = Duration::from_secs(60);

impl Store {
    /// Deletes the traces that were uploaded longer ago than `retention`.
    pub async fn expire(&self, retention: Duration) -> Result<(), StoreError> {
        let expired = |record: &Record| {
            let age = Timestamp::now().duration_since(record.uploaded_at);
            Duration::try_from(age).is_ok_and(|age| age > retention)
        };
        for listed in self.records().await?.iter().filter(|record| expired(record)) {
            // Since the listing it may have been deleted and uploaded afresh.
            match self.delete_if(listed.id, expired).await {
                Ok(true) => tracing::info!(id = %listed.id, "deleted a trace past its retention"),
                Ok(false) | Err(StoreError::NoSuchTrace(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Deletes leftovers. A file whose name we would not have made is never touched.
    pub async fn sweep(&self) -> Result<(), StoreError> {
        let (scratch, folder) = (self.backend.scratch.clone(), self.backend.folder.clone());
        tokio::task::spawn_blocking(move || {
            remove_files(&scratch, is_abandoned_scratch);
            if let Some(folder) = folder {
                for part in [RECORDS, SNAPSHOTS] {
                    remove_files(&folder.join(part), is_abandoned_write);
                }
            }
        })
        .await?;
        self.sweep_objects().await
    }

    async fn sweep_objects(&self) -> Result<(), StoreError> {
        let records = self.records().await?;
        let named: HashSet<&str> = records.iter().flat_map(|record| keys(record)).collect();
        let objects = [self.backend.list(UPLOADS).await?, self.backend.list(SNAPSHOTS).await?];
        for object in objects.iter().flatten() {
            let key = object.location.as_ref();
            if named.contains(key) || !older_than(GRACE, object.last_modified.into()) {
                continue;
            }
            let Some(id) = object.location.filename().and_then(TraceId::of_object_file) else {
                continue;
            };
            // The list may be behind, and leaves out records that it cannot read: ask directly.
            let Ok(record) = self.read_record(id).await else { continue };
            if !record.is_some_and(|record| keys(&record).contains(&key)) {
                self.backend.delete(key).await?;
                tracing::info!(key, "swept up a leftover");
            }
        }
        Ok(())
    }
}

fn keys(record: &Record) -> [&str; 2] {
    [&record.upload, &record.snapshot]
}

fn older_than(age: Duration, time: SystemTime) -> bool {
    time.elapsed().is_ok_and(|elapsed| elapsed > age)
}

fn untouched_for(age: Duration, path: &Path) -> bool {
    fs::symlink_metadata(path).and_then(|file| file.modified()).is_ok_and(|at| older_than(age, at))
}

/// A scratch file whose process has died, and so let go of its lock.
fn is_abandoned_scratch(name: &str, path: &Path) -> bool {
    name.starts_with(spool::PREFIX)
        && untouched_for(SCRATCH_GRACE, path)
        && path.is_file()
        && File::open(path).is_ok_and(|file| file.try_lock().is_ok())
}

/// In a folder, `object_store` writes `KEY#1` and renames it, and hides such files from listings.
fn is_abandoned_write(name: &str, path: &Path) -> bool {
    let is_ours = |key| TraceId::of_record_file(key).or(TraceId::of_object_file(key)).is_some();
    name.split_once('#').is_some_and(|(key, _)| is_ours(key)) && untouched_for(GRACE, path)
}

/// Whatever will not go now is tried again by the next sweep.
fn remove_files(folder: &Path, is_leftover: fn(&str, &Path) -> bool) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        let leftover = entry.file_name().to_str().is_some_and(|name| is_leftover(name, &path));
        if leftover && fs::remove_file(&path).is_ok() {
            tracing::info!(path = %path.display(), "swept up a leftover");
        }
    }
}
