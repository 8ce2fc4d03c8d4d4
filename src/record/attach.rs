//! Records a JVM that is already running, through `jcmd`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::signals::Signals;
use super::{Scratch, say};
use crate::runtimes::hotspot::{LOG_DECORATORS, LOG_TAGS};
use crate::runtimes::launch::output_of;

const POLL: Duration = Duration::from_millis(200);
const JFR_MARGIN_SECS: u64 = 120;
const RESTART: &str = "restart it under `mmuscope record`";

/// Records until the duration is over, the JVM ends, or a signal comes.
pub fn attach(pid: u32, duration: Duration, scratch: &mut Scratch) -> anyhow::Result<()> {
    let jvm = Jvm::find(pid)?;
    let signals = Signals::catch()?;
    let name = format!("mmuscope-{}", uuid::Uuid::new_v4());
    // The JVM writes the file, as its own user and perhaps in a container of its own.
    let path = format!("/tmp/{name}");
    let inside = Path::new(&format!("/proc/{pid}/root")).join(&path[1..]);
    let seen = if inside.parent().is_some_and(Path::exists) { inside } else { path.clone().into() };
    if jvm.root_differs() {
        scratch.cpus = None;
    }

    let filename = format!("filename={path}");
    let (output, named) = (format!("output={path}"), format!("name={name}"));
    let (what, decorators) = (format!("what={LOG_TAGS}"), format!("decorators={LOG_DECORATORS}"));
    let reply = jvm.ask(&["VM.log", &output, &what, &decorators, "output_options=filecount=0"]);
    // JDK 8 cannot add a log while it runs.
    let by_jfr = reply.contains("Unknown diagnostic command");
    let remove_log = || {
        // An output that logs nothing is removed, which leaves the logging as it was.
        jvm.ask(&["VM.log", &output, "what=all=off"]);
        if jvm.ask(&["VM.log", "list"]).contains(&name) {
            say(format!("process {pid} still logs; run: jcmd {pid} VM.log {output} what=all=off"));
        }
    };
    let log = if by_jfr {
        // It ends by itself if this process is killed.
        let limit = format!("duration={}s", duration.as_secs().saturating_add(JFR_MARGIN_SECS));
        let reply = jvm.ask(&["JFR.start", &named, "settings=profile", &limit, &filename]);
        ensure!(
            reply.contains("Started recording"),
            "process {pid} can start neither a log nor a flight recording; {RESTART}. jcmd said: \
             {reply}"
        );
        None
    } else {
        // Once open, it can be read even if the JVM and its container end.
        let log = File::open(&seen).inspect_err(|_| remove_log());
        let said = reply.lines().take(2).collect::<Vec<_>>().join(" ");
        Some(log.ok().with_context(|| {
            format!(
                "process {pid} began no log; run this as its user, or {RESTART}. jcmd said: {said}"
            )
        })?)
    };

    say(format!("recording process {pid} for {duration:?}; Ctrl-C ends it sooner"));
    let began = Instant::now();
    while began.elapsed() < duration && executable(pid).is_some() && signals.wait(POLL).is_none() {}

    match executable(pid) {
        Some(_) if by_jfr => _ = jvm.ask(&["JFR.stop", &named, &filename]),
        Some(_) => remove_log(),
        None => {}
    }
    let copied = log.map_or_else(|| File::open(&seen), Ok).and_then(|mut file| {
        io::copy(&mut file, &mut File::create(scratch.files().join(format!("java-{pid}")))?)
    });
    fs::remove_file(&seen).or_else(|_| fs::remove_file(&path)).ok();
    copied.map(drop).with_context(|| format!("cannot read what process {pid} recorded"))
}

struct Jvm {
    pid: u32,
    jcmd: PathBuf,
}

impl Jvm {
    /// jcmd begins by sending SIGQUIT, which ends anything but a JVM. So this must be sure.
    fn find(pid: u32) -> anyhow::Result<Self> {
        let program = executable(pid).with_context(|| format!("there is no process {pid}"))?;
        // JDK 8 keeps its `java` in a folder of its own.
        let near = ["jcmd", "../../bin/jcmd"].map(|it| program.with_file_name("").join(it));
        let jcmd = near.into_iter().find(|jcmd| jcmd.is_absolute() && jcmd.is_file());
        let jcmd = jcmd.unwrap_or("jcmd".into());
        let libraries = fs::read_to_string(format!("/proc/{pid}/maps")).unwrap_or_default();
        let is_listed =
            || output_of(&jcmd, &["-l"]).lines().any(|it| it.starts_with(&format!("{pid} ")));
        if libraries.contains("/libjvm.") || is_listed() {
            ensure!(
                !output_of(&jcmd, &["-h"]).is_empty(),
                "attaching to a JVM needs jcmd, which comes with a JDK; put it on the PATH"
            );
            return Ok(Self { pid, jcmd });
        }
        if libraries.contains("/libcoreclr.") {
            bail!(
                "process {pid} is a .NET program; record it with \
                 `dotnet-trace collect -p {pid} --profile gc-collect`"
            );
        }
        bail!(
            "process {pid} is not a JVM of this user, and only a JVM can be attached to. For a Go \
             service, give the URL of its net/http/pprof. For Node, or Go without pprof, restart \
             it with `mmuscope record -o FILE -- COMMAND`"
        )
    }

    fn ask(&self, command: &[&str]) -> String {
        output_of(&self.jcmd, &[&[&*self.pid.to_string()], command].concat()).trim().to_owned()
    }

    /// Whether it runs in a container, whose CPUs are not this process's.
    fn root_differs(&self) -> bool {
        let mounts = |process: &str| fs::read_link(format!("/proc/{process}/ns/mnt")).ok();
        mounts(&self.pid.to_string()) != mounts("self")
    }
}

/// `None` unless the process is running; empty if it hides its program.
fn executable(pid: u32) -> Option<PathBuf> {
    let (mut system, pid) = (System::new().ok()?, Pid::from_u32(pid));
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_exe(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
    let process = system.process(pid).filter(|it| it.status() != ProcessStatus::Zombie)?;
    Some(process.exe().map(Path::to_owned).unwrap_or_default())
}
