//! `mmuscope serve`, and `mmuscope FILE...`, which is the same with a browser opened on it.

mod flags;
mod health;

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Context;
use clap::{Args, Parser};
use tokio::net::TcpListener;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use flags::{Flags, LogFormat};
pub use health::{HealthArgs, health};

use super::input::Inputs;
use crate::server::{self, App};
use crate::store::{Location, Record};

#[derive(Debug, Args)]
pub struct ServeArgs {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    flags: Flags,
}

/// The few flags of `serve` that are of use at a desk. Its variables apply as well.
#[derive(Debug, Args)]
pub struct OpenArgs {
    #[command(flatten)]
    inputs: Inputs,
    /// The address to listen on [default: 127.0.0.1:7070, or a free port if that is taken]
    #[arg(long, value_name = "HOST:PORT", value_parser = flags::address)]
    listen: Option<SocketAddr>,
    /// Where traces are kept [default: your data directory]
    #[arg(long, value_name = "PLACE")]
    store: Option<Location>,
}

/// Whom the server is started for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Audience {
    Network,
    /// Someone at this machine, who wants to see the files and no log.
    Desk,
}

/// Serves until the process is told to stop.
pub fn serve(args: &ServeArgs) -> anyhow::Result<()> {
    start(args, Audience::Network)
}

/// Serves, and opens the browser on the files.
pub fn open(OpenArgs { inputs, listen, store }: OpenArgs) -> anyhow::Result<()> {
    let mut flags = Flags::parse_from(["mmuscope"]);
    flags.listen = listen.or(flags.listen);
    flags.store = store.or(flags.store);
    start(&ServeArgs { inputs, flags }, Audience::Desk)
}

fn start(args: &ServeArgs, audience: Audience) -> anyhow::Result<()> {
    let usual_level = if audience == Audience::Desk { Level::WARN } else { Level::INFO };
    start_log(args.flags.log.unwrap_or(usual_level), args.flags.log_format);
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(run(args, audience));
    runtime.shutdown_background(); // a parse that nobody waits for is not worth finishing
    outcome
}

async fn run(args: &ServeArgs, audience: Audience) -> anyhow::Result<()> {
    let settings = args.flags.settings()?;
    let store = settings.store.to_string();
    let listener = listen(&args.flags, audience).await?;
    let app = App::open(settings).with_context(|| format!("cannot keep traces in {store}"))?;
    let records = add_files(&app, &args.inputs).await?;
    let stop = stop_signal()?;

    let root = format!("http://{}", listener.local_addr()?);
    let pages: Vec<_> =
        records.iter().map(|record| root.clone() + &app.page_path(record)).collect();
    // A server is no less use for a closed standard output.
    writeln!(io::stdout(), "listening on {root}").ok();
    for (record, page) in records.iter().zip(&pages) {
        writeln!(io::stdout(), "{page}  {}", record.name).ok();
    }
    tracing::info!(version = env!("CARGO_PKG_VERSION"), store, "started");
    if audience == Audience::Desk {
        browse(if let [page] = &pages[..] { page.clone() } else { root + app.prefix() + "/" });
    }
    server::serve(&app, listener, args.flags.retention, stop).await;
    Ok(())
}

async fn listen(flags: &Flags, audience: Audience) -> anyhow::Result<TcpListener> {
    let address = flags.address();
    let any_port_will_do = audience == Audience::Desk && flags.listen.is_none();
    let listener = match TcpListener::bind(address).await {
        Err(error) if error.kind() == ErrorKind::AddrInUse && any_port_will_do => {
            TcpListener::bind(SocketAddr::new(address.ip(), 0)).await
        }
        listener => listener,
    };
    listener.with_context(|| format!("cannot listen on {address}; choose another with --listen"))
}

async fn add_files(app: &App, inputs: &Inputs) -> anyhow::Result<Vec<Arc<Record>>> {
    let mut records = Vec::new();
    for input in inputs.all() {
        let (name, mut bytes) = (input.name(), input.open()?);
        let added = async {
            let content = app.store.spool(move |spool| io::copy(&mut bytes, spool).map(drop));
            app.keep(&name, content.await?).await
        };
        records.push(added.await.with_context(|| name.clone())?.record);
    }
    Ok(records)
}

/// On a thread of its own: a text browser does not return until it is closed.
fn browse(url: String) {
    std::thread::spawn(move || {
        if webbrowser::open(&url).is_err() {
            writeln!(io::stderr(), "No browser could be started. Open {url}").ok();
        }
    });
}

/// Listens from this call on, not from the first poll, so that no signal is missed.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

fn start_log(level: Level, format: LogFormat) {
    // Libraries are held to warnings: their debug lines can show requests to the store.
    let filter = Targets::new().with_target("mmuscope", level).with_default(level.min(Level::WARN));
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    let lines = match format {
        LogFormat::Text => lines.with_ansi(io::stderr().is_terminal()).boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry().with(lines).with(filter).try_init().ok();
}
