//! Deletes what a crash or an outage left behind.
//!
//! An upload under way on another server looks like a leftover: objects that no record names. Age
//! tells them apart, because an upload gives up rather than write its record late in the grace.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use super::keys::{RECORDS, REQUEST_LOGS, TRACE_FOLDERS, stem_of};
use super::{Record, Store, StoreError, TraceId, spool};

/// How long an object may go without a record.
const GRACE: Duration = Duration::from_secs(2 * 3600);

/// How long a scratch file may go without a lock. It is locked just after it is made.
const SCRATCH_GRACE: Duration = Duration::from_secs(60);

/// Fails a write of objects that took so long that a sweep might come before their record.
pub(super) async fn within_grace<T>(
    write: impl Future<Output = Result<T, StoreError>>,
) -> Result<T, StoreError> {
    let started = Instant::now();
    let written = write.await?;
    // The other half of the grace is for clocks that disagree.
    if started.elapsed() > GRACE / 2 {
        return Err(StoreError::Unavailable("storing the upload took too long".to_owned()));
    }
    Ok(written)
}

impl Store {
    /// Deletes leftovers. A file whose name we would not have made is never touched.
    pub async fn sweep(&self) -> Result<(), StoreError> {
        let (scratch, folder) = (self.backend.scratch.clone(), self.backend.folder.clone());
        tokio::task::spawn_blocking(move || {
            remove_files(&scratch, is_abandoned_scratch);
            if let Some(folder) = folder {
                for part in TRACE_FOLDERS.into_iter().chain([RECORDS]) {
                    remove_files(&folder.join(part), is_abandoned_write);
                }
            }
        })
        .await?;
        self.sweep_objects().await?;
        self.sweep_sign_outs().await
    }

    async fn sweep_objects(&self) -> Result<(), StoreError> {
        let records = self.records().await?;
        let stems: HashSet<&str> = records.iter().map(|record| record.stem()).collect();
        for folder in TRACE_FOLDERS {
            for object in self.backend.list(folder).await? {
                let (key, name) = (object.location.as_ref(), object.location.filename());
                let Some((name, id)) = name.zip(name.and_then(TraceId::of_object_file)) else {
                    continue;
                };
                let is_log = folder == REQUEST_LOGS && !name.ends_with(".json");
                if (stems.contains(stem_of(name)) && !is_log)
                    || !older_than(GRACE, object.last_modified.into())
                {
                    continue;
                }
                // The list may be behind, and leaves out records that it cannot read: ask directly.
                let Ok(record) = self.read_record(id).await else { continue };
                let is_leftover = match record.filter(|record| record.stem() == stem_of(name)) {
                    Some(record) => is_log && self.is_replaced(&record, key).await,
                    None => true,
                };
                if is_leftover {
                    self.backend.delete(key).await?;
                    tracing::info!(key, "deleted a leftover");
                }
            }
        }
        Ok(())
    }

    /// Whether the trace is known to have another request log than this one, or none.
    async fn is_replaced(&self, record: &Record, key: &str) -> bool {
        self.read_log(record).await.is_ok_and(|log| log.is_none_or(|log| log.content != key))
    }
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
            tracing::info!(path = %path.display(), "deleted a leftover");
        }
    }
}
