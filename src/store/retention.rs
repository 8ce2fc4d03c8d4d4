//! Deletes traces that nobody has uploaded for `--retention`.

use std::time::Duration;

use jiff::Timestamp;

use super::keys::RENEWALS;
use super::{Record, Store, StoreError};

/// An upload that is repeated sooner than this is a retry, and not worth a renewal.
const RETRY_PERIOD: Duration = Duration::from_secs(60);

impl Store {
    /// Makes the retention count from now.
    pub(super) async fn renew(&self, record: &Record) -> Result<(), StoreError> {
        let negligible = self.retention.map_or(RETRY_PERIOD, |age| RETRY_PERIOD.min(age / 100));
        if !is_older(record.uploaded_at, negligible) {
            return Ok(());
        }
        self.backend.overwrite(&record.side_key(RENEWALS), &Timestamp::now()).await
    }

    pub async fn expire(&self) -> Result<(), StoreError> {
        let Some(retention) = self.retention else { return Ok(()) };
        let records = self.records().await?;
        for listed in records.iter().filter(|record| is_older(record.uploaded_at, retention)) {
            let _lock = self.locks.lock(listed.id).await;
            // Since the listing it may have been deleted and uploaded afresh.
            let Ok(Some(record)) = self.read_record(listed.id).await else { continue };
            let renewal = self.backend.read_small(&record.side_key(RENEWALS)).await?;
            let Ok(uploaded_at) =
                renewal.map_or(Ok(record.uploaded_at), |json| serde_json::from_slice(&json))
            else {
                tracing::warn!(id = %record.id, "a trace's renewal is damaged, and counts from now");
                self.renew(&record).await?;
                continue;
            };
            if is_older(uploaded_at, retention) {
                self.remove(record.id, Some(&record)).await?;
                tracing::info!(id = %record.id, "deleted a trace past its retention");
            }
        }
        Ok(())
    }
}

fn is_older(time: Timestamp, age: Duration) -> bool {
    Duration::try_from(Timestamp::now().duration_since(time)).is_ok_and(|elapsed| elapsed > age)
}
