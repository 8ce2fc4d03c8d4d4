//! Objects by key, and the few places where a folder and a bucket differ.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::{Duration, SystemTime};
use std::{env, fmt};

use bytes::Bytes;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{
    ClientConfigKey, Error, GetResult, GetResultPayload, ObjectMeta, ObjectStore, ObjectStoreExt,
    PutMode, PutPayload, RetryConfig, UpdateVersion, WriteMultipart,
};
use serde::Serialize;
use tempfile::NamedTempFile;
use tokio::io::AsyncReadExt;
use tokio::task::spawn_blocking;
use tokio_util::io::{ReaderStream, StreamReader, SyncIoBridge};
use tokio_util::sync::CancellationToken;

use super::keys::{RECORDS, SNAPSHOTS, UPLOADS};
use super::{StoreError, TraceId};

const INCOMING: &str = "incoming";
const FOLDERS: [&str; 4] = [RECORDS, UPLOADS, SNAPSHOTS, INCOMING];

/// S3 takes 10,000 parts, so this allows an upload of 80 GiB.
const PART: u64 = 8 << 20;
const CONCURRENT_PARTS: usize = 3;
const UPDATE_ATTEMPTS: u64 = 16;

/// How long a request for a few bytes may take, retries included, before the store counts as unavailable.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(8);

/// Where a store is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    Folder(PathBuf),
    Bucket { name: String, prefix: String },
}

impl FromStr for Location {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bucket = text.strip_prefix("s3://").map(|url| url.split_once('/').unwrap_or((url, "")));
        match bucket {
            Some((name, prefix)) if !name.is_empty() => {
                Ok(Self::Bucket { name: name.to_owned(), prefix: prefix.to_owned() })
            }
            None if !text.is_empty() && !text.contains("://") => Ok(Self::Folder(text.into())),
            _ => Err("expected a folder, or s3://bucket/prefix"),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.display().fmt(f),
            Self::Bucket { name, prefix } => write!(f, "s3://{name}/{prefix}"),
        }
    }
}

/// Whether a write to a folder waits for the disk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    Synced,
    Rebuildable,
}

/// An object's bytes, for async code.
pub type Content = BoxStream<'static, io::Result<Bytes>>;

pub struct Backend {
    /// A write to these is on disk when it returns.
    objects: Box<dyn ObjectStore>,
    pub folder: Option<PathBuf>,
    /// Where uploads arrive. A folder has its own, so that keeping one is only a rename.
    pub scratch: PathBuf,
}

impl Backend {
    pub fn open(location: &Location) -> io::Result<Self> {
        match location {
            Location::Folder(folder) => Self::open_folder(folder),
            Location::Bucket { name, prefix } => Self::open_bucket(name, prefix),
        }
    }

    fn open_folder(folder: &Path) -> io::Result<Self> {
        for part in FOLDERS {
            fs::create_dir_all(folder.join(part))?;
        }
        sync_folder(folder)?;
        let scratch = folder.join(INCOMING);
        let objects = LocalFileSystem::new_with_prefix(folder)?.with_fsync(true);
        Ok(Self { objects: Box::new(objects), folder: Some(folder.to_owned()), scratch })
    }

    fn open_bucket(name: &str, prefix: &str) -> io::Result<Self> {
        use AmazonS3ConfigKey::{Client, Endpoint, S3Endpoint};
        crate::tls::install();
        let builder = AmazonS3Builder::from_env();
        let endpoint =
            builder.get_config_value(&S3Endpoint).or(builder.get_config_value(&Endpoint));
        // Counted from a request's start. It ends before `ReadTimeout`, so silence is not retried.
        let retry_timeout = Duration::from_secs(50);
        let retry = RetryConfig { max_retries: 4, retry_timeout, ..Default::default() };
        let bucket = builder
            .with_bucket_name(name)
            .with_allow_http(endpoint.is_some_and(|url| url.starts_with("http://")))
            .with_retry(retry)
            // Objects go one at a time anyway, and some compatible stores lack `DeleteObjects`.
            .with_disable_bulk_delete(true)
            // All of a download counts against `Timeout`. `ReadTimeout` limits its silences, and
            // the whole of each part that is sent.
            .with_config(Client(ClientConfigKey::Timeout), "24h")
            .with_config(Client(ClientConfigKey::ReadTimeout), "60s")
            .build()?;
        let objects = Box::new(PrefixStore::new(bucket, prefix));
        Ok(Self { objects, folder: None, scratch: env::temp_dir() })
    }

    pub async fn check(&self) -> Result<(), StoreError> {
        match &self.folder {
            Some(folder) => {
                // Snapshots' folder is made again with the next one.
                for part in FOLDERS.into_iter().filter(|&part| part != SNAPSHOTS) {
                    drop(tokio::fs::read_dir(folder.join(part)).await?);
                }
                Ok(())
            }
            // Only a listing tells a missing bucket from a missing key.
            None => self.list("nothing").await.map(drop),
        }
    }

    pub async fn list(&self, folder: &str) -> Result<Vec<ObjectMeta>, StoreError> {
        let (mut listing, mut objects) = (self.objects.list(Some(&folder.into())), Vec::new());
        while let Some(object) = with_timeout(async { Ok(listing.try_next().await?) }).await? {
            objects.push(object);
        }
        Ok(objects)
    }

    pub async fn get(&self, key: &str) -> Result<Option<GetResult>, StoreError> {
        with_timeout(async { if_found(self.objects.get(&key.into()).await) }).await
    }

    pub async fn read(&self, key: &str) -> Result<Option<Bytes>, StoreError> {
        let Some(object) = self.get(key).await? else { return Ok(None) };
        Ok(Some(object.bytes().await?))
    }

    pub async fn read_small(&self, key: &str) -> Result<Option<Bytes>, StoreError> {
        with_timeout(self.read(key)).await
    }

    /// Writes the object as JSON unless there is one, and says whether it did.
    pub async fn create(&self, key: &str, value: &impl Serialize) -> Result<bool, StoreError> {
        match self.objects.put_opts(&key.into(), json(value)?, PutMode::Create.into()).await {
            Ok(_) => Ok(true),
            Err(Error::AlreadyExists { .. }) => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    /// Writes the object as JSON, atomically.
    pub async fn overwrite(&self, key: &str, value: &impl Serialize) -> Result<(), StoreError> {
        Ok(self.objects.put(&key.into(), json(value)?).await.map(drop)?)
    }

    /// Rewrites the object from what it holds, and loses no other server's write. `change` may be
    /// called more than once, and returns `None` to leave the object as it is.
    pub async fn update<T: Serialize>(
        &self,
        key: &str,
        change: impl Fn(Option<Bytes>) -> Result<Option<T>, StoreError>,
    ) -> Result<(), StoreError> {
        // A folder has no conditional writes. Where it has no locks either, the later write wins.
        let folder = self.folder.clone();
        let lock = move || File::open(folder?).ok().filter(|folder| folder.lock().is_ok());
        let _lock = with_timeout(async { Ok(spawn_blocking(lock).await?) }).await?;
        for attempt in 1..=UPDATE_ATTEMPTS {
            let (mode, old) = match self.get(key).await? {
                None => (PutMode::Create, None),
                Some(old) if self.folder.is_some() => {
                    (PutMode::Overwrite, Some(old.bytes().await?))
                }
                Some(old) => {
                    let version = UpdateVersion { e_tag: old.meta.e_tag.clone(), version: None };
                    (PutMode::Update(version), Some(old.bytes().await?))
                }
            };
            let Some(new) = change(old)? else { return Ok(()) };
            match self.objects.put_opts(&key.into(), json(&new)?, mode.into()).await {
                Err(Error::AlreadyExists { .. } | Error::Precondition { .. }) => {
                    tokio::time::sleep(Duration::from_millis(fastrand::u64(..20 * attempt))).await;
                }
                written => return Ok(written.map(drop)?),
            }
        }
        Err(StoreError::Conflict("other servers keep changing this trace"))
    }

    /// Makes a scratch file an object, atomically. Once `cancelled`, this may stop short of that.
    pub async fn keep(
        &self,
        key: &str,
        scratch: NamedTempFile,
        durability: Durability,
        cancelled: &CancellationToken,
    ) -> Result<(), StoreError> {
        let Some(root) = self.folder.clone() else {
            return self.send(key, scratch.reopen()?, cancelled).await;
        };
        let target = root.join(key);
        let rename = move || {
            let folder = target.parent().unwrap_or(&root);
            if fs::create_dir(folder).is_ok() {
                sync_folder(&root)?;
            }
            scratch.as_file().set_modified(SystemTime::now())?; // the sweep's grace counts from here
            if durability == Durability::Rebuildable {
                return fs::rename(scratch.path(), &target);
            }
            scratch.as_file().sync_all()?;
            fs::rename(scratch.path(), &target)?;
            sync_folder(folder)
        };
        Ok(spawn_blocking(rename).await??)
    }

    /// Copies to a bucket, holding only a few parts at a time.
    async fn send(
        &self,
        key: &str,
        file: File,
        cancelled: &CancellationToken,
    ) -> Result<(), StoreError> {
        let size = file.metadata()?.len();
        let mut source = tokio::fs::File::from_std(file);
        let mut next_part = async || {
            let mut part = Vec::with_capacity(size.min(PART) as usize);
            (&mut source).take(PART).read_to_end(&mut part).await?;
            io::Result::Ok(Bytes::from(part))
        };
        if size <= PART {
            self.objects.put(&key.into(), next_part().await?.into()).await?;
            return Ok(());
        }
        let parts = self.objects.put_multipart(&key.into()).await?;
        let mut parts = WriteMultipart::new_with_chunk_size(parts, PART as usize);
        let sent = cancelled.run_until_cancelled(async {
            for _ in 0..size.div_ceil(PART) {
                parts.wait_for_capacity(CONCURRENT_PARTS).await?;
                parts.put(next_part().await?);
            }
            Ok(parts.wait_for_capacity(0).await?)
        });
        match sent.await {
            Some(Ok(())) => Ok(parts.finish().await.map(drop)?),
            stopped => {
                parts.abort().await.ok();
                stopped.unwrap_or(Ok(()))
            }
        }
    }

    /// Deletes for good. An object that is already gone is no error.
    pub async fn delete(&self, key: &str) -> Result<(), StoreError> {
        let found =
            with_timeout(async { if_found(self.objects.delete(&key.into()).await) }).await?;
        if let Some(mut parent) = found.and(self.folder.as_ref()).map(|folder| folder.join(key)) {
            parent.pop();
            spawn_blocking(move || sync_folder(&parent)).await??;
        }
        Ok(())
    }

    /// Deletes objects that no record names. The sweep takes any that will not go now.
    pub async fn discard(&self, keys: impl IntoIterator<Item = &String>) {
        let deletes: Vec<_> = keys.into_iter().map(|key| self.delete(key)).collect();
        futures::future::join_all(deletes).await;
    }
}

fn json(value: &impl Serialize) -> Result<PutPayload, StoreError> {
    Ok(serde_json::to_vec_pretty(value).map_err(StoreError::internal)?.into())
}

/// Reads the whole object.
pub async fn has_hash(object: GetResult, hash: TraceId) -> Result<bool, StoreError> {
    let (mut content, mut hasher) = (stream(object), Box::new(blake3::Hasher::new()));
    while let Some(chunk) = content.try_next().await? {
        hasher.update(&chunk);
    }
    Ok(TraceId::of(&hasher) == hash)
}

pub fn stream(object: GetResult) -> Content {
    match object.payload {
        // The library's own stream takes a file 8 KiB at a time.
        GetResultPayload::File(file, _) => {
            ReaderStream::with_capacity(tokio::fs::File::from_std(file), 1 << 18).boxed()
        }
        GetResultPayload::Stream(chunks) => chunks.map_err(io::Error::other).boxed(),
    }
}

/// An object's content, for a thread that may block.
pub fn reader(object: GetResult) -> impl Read + Send + 'static {
    SyncIoBridge::new(StreamReader::new(stream(object)))
}

fn if_found<T>(result: object_store::Result<T>) -> Result<Option<T>, StoreError> {
    match result {
        Err(Error::NotFound { .. }) => Ok(None),
        result => Ok(Some(result?)),
    }
}

async fn with_timeout<T>(
    request: impl Future<Output = Result<T, StoreError>>,
) -> Result<T, StoreError> {
    let timed_out = |_| StoreError::Unavailable(format!("no answer in {REQUEST_TIMEOUT:?}"));
    tokio::time::timeout(REQUEST_TIMEOUT, request).await.map_err(timed_out)?
}

/// Makes a change to a folder's entries survive a power cut. Only Unix has a call for it.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
