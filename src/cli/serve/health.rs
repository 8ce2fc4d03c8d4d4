//! `mmuscope health`: a container's health check, for an image that holds no other program.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use clap::Args;

use super::flags;

const TIMEOUT: Duration = Duration::from_secs(4);

#[derive(Debug, Args)]
pub struct HealthArgs {
    /// The address that the server listens on
    #[arg(long, env = "MMUSCOPE_LISTEN", value_name = "HOST:PORT", value_parser = flags::address)]
    #[arg(default_value_t = flags::DEFAULT_ADDRESS)]
    listen: SocketAddr,
}

/// Exits 1 if the server is unwell, since Docker reserves 2.
pub fn health(&HealthArgs { listen }: &HealthArgs) -> ExitCode {
    let address = match listen {
        SocketAddr::V4(any) if any.ip().is_unspecified() => {
            (Ipv4Addr::LOCALHOST, any.port()).into()
        }
        SocketAddr::V6(any) if any.ip().is_unspecified() => {
            (Ipv6Addr::LOCALHOST, any.port()).into()
        }
        one => one,
    };
    match ask(address) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("mmuscope: no healthy server at {address}: {error}");
            ExitCode::FAILURE
        }
    }
}

fn ask(address: SocketAddr) -> anyhow::Result<()> {
    let mut stream = TcpStream::connect_timeout(&address, TIMEOUT)?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.write_all(b"GET /healthz HTTP/1.0\r\n\r\n")?;
    let mut status = String::new();
    BufReader::new(stream).read_line(&mut status)?;
    ensure!(status.split(' ').nth(1) == Some("200"), "it answered {:?}", status.trim());
    Ok(())
}
