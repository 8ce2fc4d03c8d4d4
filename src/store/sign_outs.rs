//! The sessions that were ended before they expired, so that a copy of the cookie ends too.

use jiff::Timestamp;

use super::keys::SIGN_OUTS;
use super::{Store, StoreError};

/// One sign-in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SessionId {
    /// In seconds since the Unix epoch.
    pub expiry: i64,
    pub nonce: u128,
}

impl SessionId {
    fn key(self) -> String {
        format!("{SIGN_OUTS}/{}-{:032x}", self.expiry, self.nonce)
    }
}

impl Store {
    pub async fn sign_out(&self, session: SessionId) -> Result<(), StoreError> {
        self.backend.overwrite(&session.key(), &Timestamp::now()).await?;
        self.sign_outs.insert(session, true).await;
        Ok(())
    }

    pub async fn is_signed_out(&self, session: SessionId) -> Result<bool, StoreError> {
        let read = async { Ok(self.backend.read_small(&session.key()).await?.is_some()) };
        let known = self.sign_outs.try_get_with(session, Box::pin(read)).await;
        known.map_err(std::sync::Arc::unwrap_or_clone)
    }

    pub(super) async fn sweep_sign_outs(&self) -> Result<(), StoreError> {
        let yesterday = Timestamp::now().as_second() - 86_400; // a replica's clock may be behind
        for object in self.backend.list(SIGN_OUTS).await? {
            let expiry =
                object.location.filename().and_then(|name| name.split_once('-')?.0.parse().ok());
            if expiry.is_some_and(|expiry: i64| expiry < yesterday) {
                self.backend.delete(object.location.as_ref()).await?;
            }
        }
        Ok(())
    }
}
