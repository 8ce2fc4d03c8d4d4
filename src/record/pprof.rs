//! Records a Go service through the execution trace of its `net/http/pprof`.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use anyhow::{Context, bail};
use reqwest::{Client, StatusCode};
use url::Url;

use super::signals::Signals;
use super::{Scratch, say};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Beyond the duration, for the service to send the rest.
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(120);

/// A signal ends it sooner, and keeps what has come.
pub fn fetch(address: &str, duration: Duration, scratch: &mut Scratch) -> anyhow::Result<()> {
    let url = trace_url(address, duration)?;
    scratch.cpus = None;
    let signals = Signals::catch()?;
    let mut file = File::create(scratch.files().join("go.trace"))?;
    let runtime = tokio::runtime::Runtime::new()?;
    let interrupted = runtime.spawn_blocking(move || signals.wait(Duration::MAX));
    say(format!("recording for {duration:?}; Ctrl-C ends it sooner"));
    let outcome = runtime.block_on(async {
        tokio::select! {
            outcome = download(url, duration, &mut file) => outcome,
            _ = interrupted => Ok(()),
        }
    });
    runtime.shutdown_background();
    outcome
}

/// Takes the service's root, its pprof index, or the trace's own address.
fn trace_url(address: &str, duration: Duration) -> anyhow::Result<Url> {
    let scheme = if address.contains("://") { "" } else { "http://" };
    // Without a scheme or a port it is more likely a program than a host.
    let url = Url::parse(&format!("{scheme}{address}")).ok().filter(|_| address.contains(':'));
    let mut url = url.with_context(|| {
        format!("`{address}` is not a URL; to record a command, put -- before it")
    })?;
    let path = url.path().trim_end_matches('/');
    let path = match path.split_once("/debug/pprof") {
        _ if path.ends_with("/trace") => path.to_owned(),
        found => format!("{}/debug/pprof/trace", found.map_or(path, |(prefix, _)| prefix)),
    };
    url.set_path(&path);
    let others = url.query_pairs().into_owned().filter(|(name, _)| name != "seconds");
    let others: Vec<_> = others.collect();
    let seconds = duration.as_secs_f64().to_string();
    url.query_pairs_mut().clear().extend_pairs(others).append_pair("seconds", &seconds);
    Ok(url)
}

async fn download(url: Url, duration: Duration, file: &mut File) -> anyhow::Result<()> {
    crate::tls::install();
    let mut client = Client::builder().connect_timeout(CONNECT_TIMEOUT);
    if url.scheme() == "http" {
        client = client.tls_certs_only([]); // a machine without certificates will do
    }
    let request = client.build()?.get(url).timeout(duration + TRANSFER_TIMEOUT).send();
    // The URL may hold a password.
    let mut response = request.await.map_err(reqwest::Error::without_url).context(
        "the service did not answer; give the address at which it serves net/http/pprof",
    )?;
    match response.status() {
        StatusCode::OK => {}
        StatusCode::NOT_FOUND => {
            let path = response.url().path();
            bail!("the service has no {path}; check the path, and that it imports net/http/pprof")
        }
        status => {
            let reply = response.chunk().await.ok().flatten().unwrap_or_default();
            let reply: String = String::from_utf8_lossy(&reply).chars().take(200).collect();
            bail!("the service answered {status}: {}", reply.trim());
        }
    }
    // A service that dies meanwhile leaves a trace that is cut off, which its reader reports.
    while let Ok(Some(chunk)) = response.chunk().await {
        file.write_all(&chunk)?;
    }
    Ok(())
}

#[test]
fn finds_the_trace_from_any_of_the_services_addresses() {
    for (address, expected) in [
        ("localhost:6060", "http://localhost:6060/debug/pprof/trace?seconds=1.5"),
        ("http://app/admin/debug/pprof/", "http://app/admin/debug/pprof/trace?seconds=1.5"),
        ("https://app/debug/pprof/heap", "https://app/debug/pprof/trace?seconds=1.5"),
        ("app:81/own/trace?seconds=9&key=a", "http://app:81/own/trace?key=a&seconds=1.5"),
    ] {
        assert_eq!(trace_url(address, Duration::from_millis(1500)).unwrap().as_str(), expected);
    }
    assert!(trace_url("./app", Duration::ZERO).unwrap_err().to_string().contains("put -- before"));
}
