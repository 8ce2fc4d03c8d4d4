//! From a request's body, raw or multipart, to files that the store can take.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{io, iter};

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Request};
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderName, StatusCode};
use bytes::Bytes;
use bytesize::ByteSize;
use futures::{Stream, StreamExt, TryStreamExt};
use tokio::sync::SemaphorePermit;

use super::{App, Problem, labels};
use crate::store::{Added, Label, Spooled};

/// Uploads that one server receives, or has waiting for their parse, at a time.
pub const MAX_UPLOADS: usize = 128;
/// What a form that brings a recording may have beside its files.
pub const TRACE_FIELDS: &[&str] = &["name", "join", "label"];
const MAX_PARTS: usize = 256;
const MAX_FIELD_BYTES: u64 = 4_096;

/// Room for the boundaries and headers of a multipart body, beyond its files.
const MULTIPART_OVERHEAD: u64 = 1 << 20;

/// The form's parser holds and rescans all that it has not found a part in.
const MAX_UNPARSED: usize = 4 << 20;

/// Everything that one request brought.
pub struct Upload<'a> {
    /// At least one.
    pub files: Vec<Received>,
    /// The fields of a form that are no files.
    pub fields: Vec<(String, String)>,
    _permit: SemaphorePermit<'a>,
}

impl Upload<'_> {
    /// Those of its `label` fields, each of which may hold several.
    pub fn labels(&self) -> Result<Vec<Label>, Problem> {
        let fields = self.fields.iter().filter(|(field, _)| field == "label");
        labels::parse_list(&fields.map(|(_, list)| &**list).collect::<Vec<_>>().join(","))
    }

    pub fn take_field(&mut self, name: &str) -> Option<String> {
        self.fields.extract_if(.., |(field, _)| field == name).last().map(|(_, value)| value)
    }
}

/// One file of an upload.
pub struct Received {
    /// What the sender called it; empty for a raw body.
    pub name: String,
    content: Spooled,
}

impl App {
    /// Reads the request's body onto the disk. A form may have the given `fields` beside its files.
    pub async fn receive(&self, request: Request, fields: &[&str]) -> Result<Upload<'_>, Problem> {
        let is_form = header(&request, CONTENT_TYPE)
            .is_some_and(|kind| kind.to_ascii_lowercase().starts_with("multipart/form-data"));
        let longest = self.max_upload.saturating_add(if is_form { MULTIPART_OVERHEAD } else { 0 });
        if header(&request, CONTENT_LENGTH).and_then(|length| length.parse().ok()) > Some(longest) {
            return Err(self.upload_too_large());
        }
        let permit = self.uploads.try_acquire().map_err(|_| {
            let detail = format!("{MAX_UPLOADS} uploads are under way already; try again shortly");
            Problem::new(StatusCode::TOO_MANY_REQUESTS, detail)
        })?;
        let mut upload = Upload { files: Vec::new(), fields: Vec::new(), _permit: permit };
        if is_form {
            self.receive_form(request, longest, fields, &mut upload).await?;
        } else {
            let chunks = request.into_body().into_data_stream().map_err(|error| broken(&error));
            let content = self.spool(chunks, self.max_upload).await?;
            upload.files.push(Received { name: String::new(), content });
        }
        Ok(upload)
    }

    /// Makes one trace of the files, with its own name unless it is given another.
    pub async fn add_files(
        &self,
        name: Option<&str>,
        labels: Vec<Label>,
        files: Vec<Received>,
    ) -> Result<Added, Problem> {
        let (own_name, content) = self.bundle(files).await?;
        self.add(name.filter(|name| !name.trim().is_empty()).unwrap_or(&own_name), labels, content)
            .await
    }

    /// Several files are one rotated log, which is named after the first. That may be empty only
    /// if it has just been rotated, and others begin with its name.
    pub async fn bundle(&self, mut files: Vec<Received>) -> Result<(String, Spooled), Problem> {
        let names = || files.iter().map(|file| (file.content.size == 0, base_name(&file.name)));
        let first = names().min().unwrap_or_default().1;
        let is_stem = |name: &&str| first.strip_prefix(name).is_some_and(|it| it.starts_with('.'));
        let name = names().map(|(_, name)| name).filter(is_stem).max().unwrap_or(first).to_owned();
        if files.len() == 1 {
            return Ok((name, files.remove(0).content));
        }
        let paths = files.iter().map(|file| (file.name.clone(), file.content.path().to_owned()));
        Ok((name, self.store.spool_bundle(paths.collect()).await?))
    }

    async fn receive_form(
        &self,
        mut request: Request,
        longest: u64,
        fields: &[&str],
        upload: &mut Upload<'_>,
    ) -> Result<(), Problem> {
        DefaultBodyLimit::max(usize::try_from(longest).unwrap_or(usize::MAX)).apply(&mut request);
        let unparsed = Arc::new(AtomicUsize::new(0));
        let request = request.map(|body| counted(body, unparsed.clone()));
        let parsed = |_: &Bytes| unparsed.store(0, Ordering::Relaxed);
        let mut form = Multipart::from_request(request, &()).await.map_err(|e| broken(&e))?;
        let refusal = |error: axum::extract::multipart::MultipartError| match error.status() {
            StatusCode::PAYLOAD_TOO_LARGE => self.upload_too_large(),
            _ => broken(&error),
        };
        let (mut room, mut text_field) = (self.max_upload, None);
        while let Some(part) = form.next_field().await.map_err(refusal)? {
            match (part.file_name(), part.name()) {
                (None, Some(field)) if fields.contains(&field) => {
                    let field = field.to_owned();
                    let value = text(&field, part.map_err(refusal)).await?;
                    upload.fields.push((field, value));
                }
                (name, field) => {
                    if name.is_none() {
                        text_field = Some(field.unwrap_or_default().to_owned());
                    }
                    let name = name.unwrap_or_default().to_owned();
                    let content =
                        self.spool(part.map_err(refusal).inspect_ok(parsed), room).await?;
                    room -= content.size;
                    // A browser sends a nameless, empty part for a picker that was left alone.
                    if !name.is_empty() || content.size > 0 {
                        upload.files.push(Received { name, content });
                    }
                }
            }
            if upload.files.len().max(upload.fields.len()) > MAX_PARTS {
                let detail = format!(
                    "the form has over {MAX_PARTS} files or fields; send files as one archive"
                );
                return Err(Problem::too_large(detail));
            }
        }
        // Alone, it is a file that was sent without its name.
        if let Some(field) =
            text_field.filter(|_| upload.files.iter().any(|it| !it.name.is_empty()))
        {
            return Err(Problem::bad_request(format!(
                "the form's field {field:?} is unknown; besides files it takes `{}`",
                fields.join("`, `")
            )));
        }
        if upload.files.is_empty() {
            return Err(Problem::bad_request(
                "the form holds no file; choose one and send it again",
            ));
        }
        Ok(())
    }

    async fn spool(
        &self,
        chunks: impl Stream<Item = Result<Bytes, Problem>>,
        room: u64,
    ) -> Result<Spooled, Problem> {
        self.store.spool_stream(at_most(room, chunks, || self.upload_too_large())).await
    }

    fn upload_too_large(&self) -> Problem {
        Problem::too_large(format!(
            "the upload is larger than this server's --max-upload of {}; \
             compress it with gzip or zstd, or raise the limit",
            ByteSize(self.max_upload).display().si()
        ))
    }
}

fn header(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name)?.to_str().ok()
}

/// A form's body, which fails once too much of it has come with no part of a file in it.
fn counted(body: Body, unparsed: Arc<AtomicUsize>) -> Body {
    Body::from_stream(body.into_data_stream().map(move |chunk| {
        let chunk = chunk.map_err(io::Error::other)?;
        match unparsed.fetch_add(chunk.len(), Ordering::Relaxed) {
            ..MAX_UNPARSED => Ok(chunk),
            _ => Err(io::Error::other("the form's boundary is not in it")),
        }
    }))
}

fn at_most(
    mut room: u64,
    chunks: impl Stream<Item = Result<Bytes, Problem>>,
    refusal: impl Fn() -> Problem,
) -> impl Stream<Item = Result<Bytes, Problem>> {
    chunks.map(move |chunk| {
        let chunk = chunk?;
        room = room.checked_sub(chunk.len() as u64).ok_or_else(&refusal)?;
        Ok(chunk)
    })
}

async fn text(
    field: &str,
    chunks: impl Stream<Item = Result<Bytes, Problem>>,
) -> Result<String, Problem> {
    let refusal =
        || Problem::bad_request(format!("`{field}` is over {MAX_FIELD_BYTES} bytes long"));
    let chunks: Vec<Bytes> = at_most(MAX_FIELD_BYTES, chunks, refusal).try_collect().await?;
    Ok(String::from_utf8_lossy(&chunks.concat()).into_owned())
}

fn broken(error: &(dyn Error + 'static)) -> Problem {
    let cause = iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    Problem::bad_request(format!("the upload did not arrive whole: {cause}; send it again"))
}

fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
