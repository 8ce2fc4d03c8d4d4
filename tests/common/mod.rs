//! Runs the real binary on a free loopback port, and talks to it as a client would.

#![allow(dead_code, reason = "each test binary uses its own part of this")]
#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder, Response};
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_mmuscope");

/// The path of a file in `testdata`.
pub fn testdata(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(name)
}

/// The content of a file in `testdata`.
pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(testdata(name)).unwrap()
}

/// A command that inherits no settings, credentials or proxies from whoever runs the tests.
pub fn isolated(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
    command
}

/// A child process that is killed when this is dropped.
pub struct Process(pub Child);

impl Process {
    /// Sends a signal by its name: `TERM`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn kill(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.0.wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A running `mmuscope serve`.
pub struct Server {
    /// `http://127.0.0.1:PORT`
    pub url: String,
    pub process: Process,
    /// Sent as a bearer token with every request, if set.
    pub token: Option<String>,
    client: Client,
    scratch: TempDir,
}

impl Server {
    /// A server on an empty store of its own.
    pub fn start() -> Self {
        Self::with(&[])
    }

    /// The same with more flags, which may name another `--store`.
    pub fn with(flags: &[&str]) -> Self {
        Self::spawn(isolated(BINARY).arg("serve").args(flags))
    }

    /// A server on a folder that outlives it.
    pub fn on(store: &Path) -> Self {
        Self::with(&["--store", store.to_str().unwrap()])
    }

    /// Runs a command that ends in a server, and waits until that listens.
    pub fn spawn(command: &mut Command) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        command
            .env("MMUSCOPE_LISTEN", "127.0.0.1:0")
            .env("MMUSCOPE_STORE", scratch.path().join("store"))
            .stdout(Stdio::piped())
            .stderr(File::create(scratch.path().join("log")).unwrap());
        let mut process = Process(command.spawn().unwrap());
        let mut line = String::new();
        BufReader::new(process.0.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.trim().strip_prefix("listening on ").map(str::to_owned);
        let server =
            Self { url: url.unwrap_or_default(), process, token: None, client: client(), scratch };
        assert!(!server.url.is_empty(), "the server did not start: {line}{}", server.log());
        server
    }

    /// The folder of its own store.
    pub fn store(&self) -> PathBuf {
        self.scratch.path().join("store")
    }

    /// What it has written to standard error.
    pub fn log(&self) -> String {
        fs::read_to_string(self.scratch.path().join("log")).unwrap()
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}{path}", self.url));
        self.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub fn get(&self, path: &str) -> Response {
        self.request(Method::GET, path).send().unwrap()
    }

    pub fn post(&self, path: &str, body: impl Into<Vec<u8>>) -> Response {
        self.request(Method::POST, path).body(body.into()).send().unwrap()
    }

    pub fn put(&self, path: &str, body: impl Into<Vec<u8>>) -> Response {
        self.request(Method::PUT, path).body(body.into()).send().unwrap()
    }

    pub fn delete(&self, path: &str) -> Response {
        self.request(Method::DELETE, path).send().unwrap()
    }

    /// The body of a `GET` that must succeed.
    #[track_caller]
    pub fn text(&self, path: &str) -> String {
        let response = self.get(path);
        let (status, text) = (response.status(), response.text().unwrap());
        assert_eq!(status, 200, "GET {path}: {text}");
        text
    }

    #[track_caller]
    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.text(path)).unwrap()
    }

    /// Uploads a file of `testdata` under its own name, and returns the trace's id.
    #[track_caller]
    pub fn upload(&self, name: &str) -> String {
        self.upload_bytes(name.rsplit('/').next().unwrap(), fixture(name))
    }

    #[track_caller]
    pub fn upload_bytes(&self, name: &str, content: impl Into<Vec<u8>>) -> String {
        let name: String = form_urlencoded::byte_serialize(name.as_bytes()).collect();
        let response = self.post(&format!("/api/traces?name={name}"), content);
        let (status, summary) = (response.status(), json(response));
        assert!(status.is_success(), "uploading {name}: {summary}");
        summary["id"].as_str().unwrap().to_owned()
    }

    /// The value of a metric, named with its labels and without `mmuscope_`.
    pub fn metric(&self, name: &str) -> u64 {
        let (metrics, start) = (self.text("/metrics"), format!("mmuscope_{name} "));
        metrics.lines().find_map(|line| line.strip_prefix(&start)).unwrap().parse().unwrap()
    }
}

/// A client that follows no redirect and uses no proxy.
pub fn client() -> Client {
    #[allow(deprecated, reason = "these tests speak no TLS, but the client wants a provider")]
    rustls::crypto::ring::default_provider().install_default().ok();
    let builder = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    // Trusting no root spares it reading the system's.
    builder.tls_certs_only([]).timeout(Duration::from_secs(180)).build().unwrap()
}

#[track_caller]
pub fn json(response: Response) -> Value {
    serde_json::from_slice(&response.bytes().unwrap()).unwrap()
}

/// Checks that this is a problem document with the status, and returns its `detail`.
#[track_caller]
pub fn problem(response: Response, status: u16) -> String {
    let (found, kind) = (response.status(), header(&response, "content-type"));
    let text = response.text().unwrap();
    assert_eq!((found.as_u16(), kind.as_str()), (status, "application/problem+json"), "{text}");
    let document: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(document["status"], status);
    document["detail"].as_str().unwrap().to_owned()
}

/// A header's value; empty if there is none.
pub fn header(response: &Response, name: &str) -> String {
    response.headers().get(name).map_or("", |value| value.to_str().unwrap()).to_owned()
}

/// Waits for something that must happen. The deadline only keeps a failure from hanging.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(120), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}
