//! The files that a server has from its start.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};
use clap::Args;

use crate::cli::input::{Input, Inputs, RequestFlags};
use crate::server::{App, LiveLog};
use crate::store::{LogOptions, Record, Spooled};

#[derive(Debug, Args)]
pub struct Files {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    requests: RequestFlags,
    /// Show a log as it grows, through rotation and truncation, and keep no copy; repeat it for several
    #[arg(long, value_name = "FILE")]
    follow: Vec<PathBuf>,
}

impl Files {
    pub fn check(&self) -> anyhow::Result<()> {
        let is_clear = self.requests.requests.is_none() || self.inputs.all().len() == 1;
        ensure!(is_clear, "--requests belongs to one FILE; name just that");
        Ok(())
    }

    pub fn follow(&self) -> anyhow::Result<Vec<LiveLog>> {
        let start = |path: &PathBuf| {
            LiveLog::start(path).with_context(|| format!("cannot follow {}", path.display()))
        };
        self.follow.iter().map(start).collect()
    }

    /// Stores the files. Returns the records of the followed logs, and then theirs.
    pub async fn add_to(&self, app: &App) -> anyhow::Result<Vec<Arc<Record>>> {
        let mut records: Vec<_> = app.live_logs.iter().map(|log| log.record(None)).collect();
        for input in self.inputs.all() {
            let added = app.add(&input.name(), Vec::new(), spool(app, &input).await?).await;
            let record = added.with_context(|| input.name())?.record;
            if let Some(log) = self.requests.requests.as_deref().map(Input::from) {
                let format = self.requests.requests_format.clone();
                let options = LogOptions { name: log.name(), format, started: None };
                let attached = app.attach(record.id, options, spool(app, &log).await?).await;
                attached.with_context(|| log.name())?;
            }
            records.push(record);
        }
        Ok(records)
    }
}

async fn spool(app: &App, input: &Input) -> anyhow::Result<Spooled> {
    let mut bytes = input.open()?;
    let copy = move |spool: &mut dyn Write| io::copy(&mut bytes, spool).map(drop);
    app.store.spool(copy).await.with_context(|| input.name())
}
