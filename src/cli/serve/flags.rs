//! The flags of `serve`, each with its variable, and the rules between them.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use anyhow::{Context, ensure};
use bytesize::ByteSize;
use clap::builder::BoolishValueParser;
use clap::{Parser, ValueEnum, value_parser};
use jiff::{Span, SpanRelativeTo};

use crate::read::Limits;
use crate::scheduler::{Capacity, memory, processors};
use crate::server::{Access, PublicUrl, Role, Settings, Token};
use crate::store::Location;

pub const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 7070);

#[derive(Debug, Parser)]
pub struct Flags {
    /// The address to listen on; port 0 picks a free one [default: 127.0.0.1:7070]
    #[arg(long, env = "MMUSCOPE_LISTEN", value_name = "HOST:PORT", value_parser = address)]
    pub listen: Option<SocketAddr>,
    /// Where traces are kept: a folder, or s3://bucket/prefix [default: your data directory]
    #[arg(long, env = "MMUSCOPE_STORE", value_name = "PLACE")]
    pub store: Option<Location>,
    /// The token that may read and write. Needed on any address but loopback
    #[arg(long, env = "MMUSCOPE_TOKEN", hide_env_values = true, value_parser = token)]
    token: Option<Token>,
    /// A token that may only read
    #[arg(long, env = "MMUSCOPE_READ_TOKEN", hide_env_values = true, value_parser = token)]
    #[arg(value_name = "TOKEN")]
    read_token: Option<Token>,
    /// Let everyone in, because a proxy in front signs people in
    #[arg(long, env = "MMUSCOPE_NO_AUTH", value_parser = BoolishValueParser::new())]
    no_auth: bool,
    /// The address that people use, behind a reverse proxy: its host, path prefix and scheme
    #[arg(long, env = "MMUSCOPE_PUBLIC_URL", value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// Delete traces this long after their last upload, such as 90d [default: keep them]
    #[arg(long, env = "MMUSCOPE_RETENTION", value_name = "AGE", value_parser = period)]
    retention: Option<Duration>,
    /// The largest upload
    #[arg(long, env = "MMUSCOPE_MAX_UPLOAD", value_name = "SIZE", default_value = "4GB")]
    max_upload: ByteSize,
    /// The most that an upload may unpack to
    #[arg(long, env = "MMUSCOPE_MAX_UNPACKED", value_name = "SIZE", default_value = "16GB")]
    max_unpacked: ByteSize,
    /// Uploads parsed at a time; others wait [default: half the processors, and at least 2]
    #[arg(long, env = "MMUSCOPE_MAX_PARSES", value_name = "COUNT")]
    #[arg(value_parser = value_parser!(u16).range(1..=128))]
    max_parses: Option<u16>,
    /// An upload times out after this long without progress
    #[arg(long, env = "MMUSCOPE_STALL_TIMEOUT", value_name = "TIME", default_value = "30s")]
    #[arg(value_parser = period)]
    stall_timeout: Duration,
    /// Memory for the whole server; work past it waits [default: 80% of the container's or machine's]
    #[arg(long, env = "MMUSCOPE_MEMORY", value_name = "SIZE")]
    memory: Option<ByteSize>,
    /// The part of --memory for parsed traces and finished answers, at most half [default: a quarter, up to 1GB]
    #[arg(long, env = "MMUSCOPE_CACHE", value_name = "SIZE")]
    cache: Option<ByteSize>,
    /// How long work waits for memory or a slot before it gets a 503
    #[arg(long, env = "MMUSCOPE_QUEUE_TIMEOUT", value_name = "TIME", default_value = "60s")]
    #[arg(value_parser = period)]
    queue_timeout: Duration,
    /// The least that is logged: error, warn, info or debug [default: info, which has requests]
    #[arg(long, env = "MMUSCOPE_LOG", value_name = "LEVEL")]
    pub log: Option<tracing::Level>,
    /// The form of the log, which goes to standard error
    #[arg(long, env = "MMUSCOPE_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    pub log_format: LogFormat,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

impl Flags {
    pub fn address(&self) -> SocketAddr {
        self.listen.unwrap_or(DEFAULT_ADDRESS)
    }

    pub fn settings(&self) -> anyhow::Result<Settings> {
        let default_store = || Some(Location::Folder(dirs::data_local_dir()?.join("mmuscope")));
        let store = self.store.clone().or_else(default_store);
        Ok(Settings {
            store: store.context("you have no data directory; say where traces go with --store")?,
            access: self.access()?,
            max_upload: self.max_upload.0,
            limits: Limits { max_unpacked: self.max_unpacked.0 },
            capacity: self.capacity(),
            stall_timeout: self.stall_timeout,
            retention: self.retention,
        })
    }

    fn capacity(&self) -> Capacity {
        let memory = self.memory.map_or_else(memory::default_limit, |size| size.0);
        Capacity {
            memory,
            cache: self
                .cache
                .map_or((memory / 4).min(ByteSize::gb(1).0), |size| size.0.min(memory / 2)),
            max_parses: self.max_parses.map_or((processors() / 2).max(2), usize::from),
            queue_timeout: self.queue_timeout,
        }
    }

    fn access(&self) -> anyhow::Result<Access> {
        let on_loopback = self.address().ip().to_canonical().is_loopback();
        let (write, read) = (self.token.clone(), self.read_token.clone());
        ensure!(
            on_loopback || write.is_some() || self.no_auth,
            "anyone who can reach {} could read and delete every trace; set --token \
             (MMUSCOPE_TOKEN), or --no-auth behind a proxy that signs people in",
            self.address()
        );
        ensure!(!(self.no_auth && write.is_some()), "give --token or --no-auth, not both");
        ensure!(read.is_none() || write.is_some(), "--read-token needs --token as well");
        ensure!(read.is_none() || read != write, "--read-token must differ from --token");
        let tokens = write.zip(Some(Role::Writer)).into_iter().chain(read.zip(Some(Role::Reader)));
        Ok(Access { tokens: tokens.collect(), on_loopback, public_url: self.public_url.clone() })
    }
}

pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    // A name such as localhost may have both kinds of address, and most clients can do IPv4.
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("expected a host and a port, such as 127.0.0.1:7070 or 0.0.0.0:7070")
}

/// Refuses nothing but a blank, since clap repeats a refused value.
fn token(secret: &str) -> Result<Token, &'static str> {
    if secret.trim().is_empty() { Err("a token cannot be empty") } else { Ok(Token::new(secret)) }
}

fn period(text: &str) -> Result<Duration, &'static str> {
    let length = |span: Span| span.to_duration(SpanRelativeTo::days_are_24_hours());
    let period = text.parse().and_then(length).and_then(Duration::try_from).ok();
    period
        .filter(|period| period.as_secs() > 0)
        .ok_or("expected at least 1s, such as 30s, 12h or 90d")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_may_be_in_days_but_not_in_months() {
        assert_eq!(period("90d"), Ok(Duration::from_secs(90 * 86_400)));
        assert_eq!(period("1h 30m"), Ok(Duration::from_secs(5_400)));
        for text in ["90", "3mo", "-1d", "500ms", ""] {
            assert!(period(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_mistyped_url_does_not_become_a_folder() {
        let bucket = |prefix: &str| Location::Bucket { name: "b".into(), prefix: prefix.into() };
        assert_eq!("s3://b".parse(), Ok(bucket("")));
        assert_eq!("s3://b/team/gc".parse(), Ok(bucket("team/gc")));
        for text in ["gs://b/gc", "s3://", ""] {
            assert!(text.parse::<Location>().is_err(), "{text}");
        }
    }
}
