//! `mmuscope serve`, and `mmuscope FILE...`, which is the same with a browser opened on it.

mod files;
mod flags;
mod health;

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::net::SocketAddr;

use anyhow::Context;
use clap::{Args, Parser};
use tokio::net::TcpListener;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use files::Files;
use flags::{Flags, LogFormat};
pub use health::{HealthArgs, health};

use crate::server::{self, App};
use crate::store::Location;

#[derive(Debug, Args)]
pub struct ServeArgs {
    #[command(flatten)]
    files: Files,
    #[command(flatten)]
    flags: Flags,
}

/// The few flags of `serve` that a viewer needs. Its variables apply as well.
#[derive(Debug, Args)]
pub struct OpenArgs {
    #[command(flatten)]
    files: Files,
    /// The address to listen on [default: 127.0.0.1:7070, or a free port if that is taken]
    #[arg(long, value_name = "HOST:PORT", value_parser = flags::address)]
    listen: Option<SocketAddr>,
    /// Where a copy of each file is kept, until you delete it on the home page [default: mmuscope in your data directory]
    #[arg(long, value_name = "PLACE")]
    store: Option<Location>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Server,
    /// For someone at this machine, who wants to see the files and no log.
    Viewer,
}

/// Serves until the process is told to stop.
pub fn serve(args: &ServeArgs) -> anyhow::Result<()> {
    start(args, Mode::Server)
}

/// Serves, and opens the browser on the files.
pub fn open(OpenArgs { files, listen, store }: OpenArgs) -> anyhow::Result<()> {
    let mut flags = Flags::parse_from(["mmuscope"]);
    flags.listen = listen.or(flags.listen);
    flags.store = store.or(flags.store);
    start(&ServeArgs { files, flags }, Mode::Viewer)
}

fn start(args: &ServeArgs, mode: Mode) -> anyhow::Result<()> {
    let default_level = if mode == Mode::Viewer { Level::WARN } else { Level::INFO };
    start_log(args.flags.log.unwrap_or(default_level), args.flags.log_format);
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(run(args, mode));
    runtime.shutdown_background(); // a parse that nobody waits for is not worth finishing
    outcome
}

async fn run(args: &ServeArgs, mode: Mode) -> anyhow::Result<()> {
    args.files.check()?;
    let settings = args.flags.settings()?;
    let (store, memory) = (settings.store.to_string(), settings.capacity.memory);
    let listener = listen(&args.flags, mode).await?;
    let app = App::open(settings, args.files.follow()?)
        .with_context(|| format!("cannot keep traces in {store}"))?;
    ignore_file_size_signal()?;
    let records = args.files.add_to(&app).await?;
    let stop = stop_signal()?;

    let root = format!("http://{}", listener.local_addr()?);
    let pages: Vec<_> =
        records.iter().map(|record| root.clone() + &app.page_path(record)).collect();
    // A server is no less use for a closed standard output.
    writeln!(io::stdout(), "listening on {root}").ok();
    for (record, page) in records.iter().zip(&pages) {
        writeln!(io::stdout(), "{page}  {}", record.name).ok();
    }
    tracing::info!(version = env!("CARGO_PKG_VERSION"), store, memory, "started");
    if mode == Mode::Viewer && records.iter().any(|record| !record.is_live) {
        let note = format!(
            "A copy is kept in {store}. To remove it, delete the trace at {root}{}/",
            app.prefix()
        );
        writeln!(io::stderr(), "{note}").ok();
    }
    if mode == Mode::Viewer {
        browse(if let [page] = &pages[..] { page.clone() } else { root + app.prefix() + "/" });
    }
    server::serve(&app, listener, stop).await;
    Ok(())
}

async fn listen(flags: &Flags, mode: Mode) -> anyhow::Result<TcpListener> {
    let address = flags.address();
    let any_port_will_do = mode == Mode::Viewer && flags.listen.is_none();
    let listener = match TcpListener::bind(address).await {
        Err(error) if error.kind() == ErrorKind::AddrInUse && any_port_will_do => {
            TcpListener::bind(SocketAddr::new(address.ip(), 0)).await
        }
        listener => listener,
    };
    listener.with_context(|| format!("cannot listen on {address}; choose another with --listen"))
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

/// A write past `ulimit -f` then fails with an error, where by default it kills the process.
fn ignore_file_size_signal() -> io::Result<()> {
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default())?;
    Ok(())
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
