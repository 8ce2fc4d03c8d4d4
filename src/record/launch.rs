//! How to start a command so that any runtime under it records itself.
//!
//! A wrapper script hides which runtime that is, so every runtime's variables are set.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::capture::GcLines;

pub struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub environment: Vec<(&'static str, OsString)>,
    pub on_stdout: Option<GcLines>,
    pub on_stderr: Option<GcLines>,
    /// For scripts that the runtime is to load.
    scripts: PathBuf,
    /// For a file from each process.
    files: PathBuf,
}

impl Launch {
    pub fn prepare(words: &[OsString], scripts: &Path, files: &Path) -> io::Result<Self> {
        let mut launch = Self {
            program: words.first().map(PathBuf::from).unwrap_or_default(),
            arguments: words.iter().skip(1).cloned().collect(),
            environment: Vec::new(),
            on_stdout: None,
            on_stderr: None,
            scripts: scripts.to_owned(),
            files: files.to_owned(),
        };
        for prepare in [go, hotspot, node, dotnet] {
            prepare(&mut launch)?;
        }
        Ok(launch)
    }

    /// Whether the command is this program itself, and no wrapper.
    pub fn runs(&self, program: &str) -> bool {
        self.program.file_name() == Some(OsStr::new(program))
    }

    /// Whether the program is known to write no GC lines among its output, which can then stay a
    /// terminal.
    pub fn writes_own_files(&self) -> bool {
        self.runs("java") || self.runs("dotnet")
    }

    pub fn set(&mut self, variable: &'static str, value: impl Into<OsString>) {
        self.environment.push((variable, value.into()));
    }

    /// Adds to what the user has in a variable.
    pub fn append(&mut self, variable: &'static str, separator: &str, value: &str) {
        let own = env::var_os(variable).filter(|own| !own.is_empty());
        let values = Vec::from_iter(own.into_iter().chain([value.into()]));
        self.set(variable, values.join(OsStr::new(separator)));
    }

    pub fn file(&self, name: &str) -> String {
        self.files.join(name).display().to_string()
    }

    pub fn script(&self, name: &str, text: &str) -> io::Result<String> {
        let path = self.scripts.join(name);
        fs::write(&path, text)?;
        Ok(path.display().to_string())
    }
}

/// Both of a program's outputs; empty if it cannot be run.
pub fn output_of(program: &Path, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).output();
    output.map_or(String::new(), |it| {
        String::from_utf8_lossy(&[it.stdout, it.stderr].concat()).into()
    })
}

const GCTRACE: GcLines = GcLines {
    name: "go",
    starts: &["gc # @#s #%"],
    ends: &[" P", " P (forced)"],
    position: |line| {
        let (number, rest) = line.strip_prefix("gc ")?.split_once(" @")?;
        Some((number.parse().ok()?, rest.split_once('s')?.0.parse().ok()?))
    },
};

/// Only a program itself can start an execution trace, as a test binary does when asked.
fn go(launch: &mut Launch) -> io::Result<()> {
    if launch.writes_own_files() {
        return Ok(());
    }
    launch.on_stderr = Some(GCTRACE);
    // The toolchain is written in Go too, so only the program that it runs is recorded.
    let script =
        match launch.arguments.first().filter(|_| launch.runs("go")).and_then(|it| it.to_str()) {
            Some("run") => "GODEBUG=${GODEBUG:+$GODEBUG,}gctrace=1 exec \"$@\"".to_owned(),
            Some("test") => {
                format!(
                    "test=$1; shift; exec \"$test\" '-test.trace={}'$$.trace \"$@\"",
                    launch.file("go-")
                )
            }
            _ => {
                launch.append("GODEBUG", ",", "gctrace=1");
                return Ok(());
            }
        };
    let exec = format!("-exec=sh '{}'", launch.script("go.sh", &script)?);
    launch.arguments.insert(1, exec.into());
    Ok(())
}

fn hotspot(launch: &mut Launch) -> io::Result<()> {
    let log = launch.file("java-%p.log");
    // JDK 8 does not read this variable, and would refuse the flag.
    let unified =
        format!("'-Xlog:gc*,safepoint:file={log}:time,uptimenanos,level,tags:filecount=0'");
    launch.append("JDK_JAVA_OPTIONS", " ", &unified);
    let java = match env::var_os("JAVA_HOME") {
        _ if launch.runs("java") => launch.program.clone(),
        _ if ["go", "node", "dotnet"].iter().any(|other| launch.runs(other)) => return Ok(()),
        Some(home) => Path::new(&home).join("bin/java"),
        None => "java".into(),
    };
    if output_of(&java, &["-version"]).contains("version \"1.") {
        // A wrapper may choose a later JDK after all, which must still start.
        let legacy = format!(
            "-XX:+IgnoreUnrecognizedVMOptions '-Xloggc:{log}' -XX:+PrintGCDetails \
             -XX:+PrintGCDateStamps -XX:+PrintGCTimeStamps -XX:+PrintGCApplicationStoppedTime"
        );
        launch.append("JAVA_TOOL_OPTIONS", " ", &legacy);
    }
    Ok(())
}

const TRACE_GC: GcLines = GcLines {
    name: "node",
    starts: &["[#] # ms: pause=", "[#] # ms: GC: {"],
    ends: &[""],
    position: |_| None,
};

/// Trace events show more, but Node holds them in memory, and a signal or a crash loses them.
fn node(launch: &mut Launch) -> io::Result<()> {
    if launch.writes_own_files() || launch.runs("go") {
        return Ok(());
    }
    launch.on_stdout = Some(TRACE_GC);
    // NODE_OPTIONS may not hold these flags. A package manager's own heap is of no interest.
    let script = launch.script(
        "trace-gc.cjs",
        r#"if (!/\b(npm|npx|yarn|pnpm|corepack)(-cli|-prefix|-[\d.]+)?(\.c?js)?$/.test(process.argv[1]))
  for (const flag of ["--trace-gc-nvp", "--trace-gc"]) require("v8").setFlagsFromString(flag);
"#,
    )?;
    launch.append("NODE_OPTIONS", " ", &format!("--require \"{script}\""));
    Ok(())
}

fn dotnet(launch: &mut Launch) -> io::Result<()> {
    let mut providers = "Microsoft-Windows-DotNETRuntime:0x1:4".to_owned();
    // The private provider crashes .NET 6 at start-up, so it is on only where that cannot run.
    if launch.runs("dotnet") && !output_of(&launch.program, &["--list-runtimes"]).contains(" 6.") {
        providers += ",Microsoft-Windows-DotNETRuntimePrivate:0x1:4";
    }
    launch.set("DOTNET_EnableEventPipe", "1");
    launch.set("DOTNET_EventPipeOutputPath", launch.file("dotnet-{pid}.nettrace"));
    launch.set("DOTNET_EventPipeOutputStreaming", "1");
    launch.set("DOTNET_EventPipeConfig", providers);
    Ok(())
}
