//! `mmuscope record`, on scripts that stand in for a runtime and, where ignored, on real ones.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::common::{BINARY, Process, eventually, fixture, isolated};
use crate::shell::Shell;

/// Prints gctrace lines as Go does when it is asked to: `collect NUMBER`.
const GO: &str = r#"collect() {
    case $GODEBUG in *gctrace=1*) sleep 0.05
        printf "gc $1 @0.$1s 1%%: 0.1+2+0.1 ms clock, 0.2+0/1/0+0.2 ms cpu, 4->4->1 MB, 5 MB goal, 2 P\n" >&2
    esac
}
"#;

fn record(shell: &Shell, words: &[&str]) -> Command {
    let mut command = isolated(BINARY);
    shell.write("tmp/.keep", "");
    command
        .current_dir(shell.path(""))
        .env("TMPDIR", shell.path("tmp"))
        .env("HOME", shell.path(""));
    command.args(["record", "-o", "out"]).args(words).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// The recording's tracks, each of which must have dates, CPUs and pauses.
#[track_caller]
fn tracks(shell: &Shell) -> Vec<Value> {
    let tracks = shell.json("tracks out")["tracks"].as_array().unwrap().clone();
    for track in &tracks {
        let pauses = shell.json(&format!("pauses out --track {}", track["index"]));
        let started: jiff::Timestamp = pauses["started_at"].as_str().unwrap().parse().unwrap();
        assert!(jiff::Timestamp::now().duration_since(started).as_secs().abs() < 600, "{started}");
        assert!(pauses["cpus"].is_u64() && pauses["count"] != 0, "{pauses}");
    }
    let left: Vec<_> = std::fs::read_dir(shell.path("tmp")).unwrap().flatten().collect();
    assert!(!format!("{left:?}").contains("tmp/mmuscope-"), "{left:?}");
    tracks
}

fn pause_counts(tracks: &[Value]) -> Vec<Value> {
    tracks.iter().map(|it| it["pauses"].clone()).collect()
}

/// Starts it, and waits for the program's first line.
fn ready(command: &mut Command) -> (Process, String) {
    let mut process = Process(command.spawn().unwrap());
    let mut line = String::new();
    BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    (process, line.trim().to_owned())
}

fn is_running(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    !state.is_empty() && !state.starts_with(b"Z")
}

#[test]
fn output_and_status_pass_through_and_gc_lines_do_not() {
    let shell = Shell::new();
    shell.write("app", format!("{GO} echo out; echo err >&2; collect 1; collect 2; exit 7"));
    let ran = record(&shell, &["--", "sh", "app"]).output().unwrap();
    let stderr = String::from_utf8(ran.stderr).unwrap();
    assert_eq!((ran.status.code(), &*ran.stdout), (Some(7), &b"out\n"[..]), "{stderr}");
    assert!(stderr.starts_with("err\n\nRecorded 2 collections"), "{stderr}");
    assert!(stderr.ends_with("Open it with: mmuscope out\n"), "{stderr}");
    assert_eq!(tracks(&shell).len(), 1);
}

#[test]
fn a_wrapper_may_join_the_outputs() {
    let shell = Shell::new();
    shell.write("app", format!("{GO} collect 1; echo going >&2; collect 2"));
    let ran = record(&shell, &["--", "sh", "-c", "sh app 2>&1"]).output().unwrap();
    assert_eq!((&*ran.stdout, &tracks(&shell)[0]["pauses"]), (&b"going\n"[..], &4.into()));
}

#[test]
fn a_recording_that_cannot_be_written_is_kept() {
    let shell = Shell::new();
    shell.write("app", format!("{GO} collect 1; mkdir out"));
    let stderr = record(&shell, &["--", "sh", "app"]).output().unwrap().stderr;
    let stderr = String::from_utf8(stderr).unwrap();
    let (folder, _) = stderr.split_once("left in ").unwrap().1.split_once(": cannot").unwrap();
    assert_eq!(shell.json(&format!("pauses {folder}"))["count"], 2);
}

#[test]
fn a_closed_standard_error_costs_neither_the_recording_nor_the_status() {
    let shell = Shell::new();
    shell.write("app", format!("{GO} collect 1; sleep 600 & exit 7"));
    let (_, closed) = std::io::pipe().unwrap();
    let ran = record(&shell, &["--", "sh", "app"]).stderr(closed).output().unwrap();
    assert_eq!((ran.status.code(), tracks(&shell).len()), (Some(7), 1));
}

#[test]
#[cfg(target_os = "linux")]
fn nohup_still_protects_the_program() {
    let shell = Shell::new();
    let mut command = isolated("nohup");
    command.args([BINARY, "record", "-o", "out", "--", "sh", "-c", "kill -HUP $$; exit 7"]);
    assert_eq!(command.current_dir(shell.path("")).output().unwrap().status.code(), Some(7));
}

#[test]
fn child_processes_become_tracks() {
    let shell = Shell::new();
    shell.write("child", format!("{GO} collect 1; collect 2; collect 3"));
    record(&shell, &["--", "sh", "-c", "sh child & sh child; wait"]).output().unwrap();
    assert_eq!(pause_counts(&tracks(&shell)), [6, 6]);
}

#[test]
fn build_tools_are_left_out_unless_nothing_else_collected() {
    let shell = Shell::new();
    shell.write("tool.log", fixture("jvm/g1-17-restart.log.gz"));
    shell.write("app.log", fixture("jvm/zgc-17-stalls.log.gz"));
    shell.write(
        "java",
        r#"log=${JDK_JAVA_OPTIONS#*file=}; gzip -dcf "$1" >"${log%%java-%p*}java-$$.log"; sleep 1"#,
    );
    let daemon = "sh java tool.log org.gradle.launcher.daemon.bootstrap.GradleDaemon";
    // A build that hands its own properties on.
    let app =
        "sh java app.log -Dsun.java.command=org.gradle.launcher.daemon.bootstrap.GradleDaemon";
    for (script, said, kept) in [
        (format!("{daemon} & {app}; wait"), "build tools are left out: Gradle", "app.log"),
        (daemon.to_owned(), "this recording is of build tools", "tool.log"),
    ] {
        let stderr = record(&shell, &["--", "sh", "-c", &script]).output().unwrap().stderr;
        let stderr = String::from_utf8(stderr).unwrap();
        assert!(stderr.contains(said), "{stderr}");
        let pauses = |file| {
            let tracks = shell.json(&format!("tracks {file}"))["tracks"].take();
            pause_counts(tracks.as_array().unwrap())
        };
        assert_eq!(pauses("out"), pauses(kept));
    }
}

#[test]
fn a_signal_reaches_the_program_behind_its_wrapper_and_the_recording_survives() {
    for (signal, status) in [("TERM", 143), ("INT", 130)] {
        let shell = Shell::new();
        shell.write("app", format!("{GO} collect 1; echo $$; exec sleep 600"));
        let (mut process, pid) = ready(&mut record(&shell, &["--", "sh", "-c", "sh app; exit $?"]));
        process.signal(signal);
        assert_eq!(process.wait().code(), Some(status));
        assert!(!is_running(&pid) && tracks(&shell).len() == 1);
    }
}

#[test]
fn nothing_is_left_running() {
    let shell = Shell::new();
    let (mut process, pid) = ready(&mut record(&shell, &["--", "sh", "-c", "sleep 600 & echo $!"]));
    assert_eq!(process.wait().code(), Some(0));
    let stderr = std::io::read_to_string(process.0.stderr.take().unwrap()).unwrap();
    assert!(stderr.contains("nothing was recorded"), "{stderr}");
    assert!(!is_running(&pid) && !shell.path("out").exists());
}

#[test]
fn what_cannot_be_recorded_is_refused_before_it_is_harmed() {
    let shell = Shell::new();
    let other = Process(Command::new("sleep").arg("600").spawn().unwrap());
    let pid = other.0.id().to_string();
    shell.run(&format!("record -o out --pid {pid}")).refuses("only a JVM can be attached to");
    assert!(is_running(&pid));
    shell.run("record -o no/such/out -- true").refuses("cannot write no/such/out");
    shell.run("record -o out -- ./absent").refuses("cannot run ./absent");
}

#[test]
fn a_go_service_is_recorded_through_pprof() {
    let (shell, service) = (Shell::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = service.local_addr().unwrap();
    let asked = std::thread::spawn(move || {
        let (mut connection, mut request) = (service.accept().unwrap().0, [0; 4096]);
        let length = connection.read(&mut request).unwrap();
        connection.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n").unwrap();
        connection.write_all(&fixture("go/go1.22-steady.trace.gz")).unwrap();
        String::from_utf8_lossy(&request[..length]).into_owned()
    });
    assert!(
        record(&shell, &[&address.to_string(), "--duration", "2s"]).status().unwrap().success()
    );
    assert!(asked.join().unwrap().starts_with("GET /debug/pprof/trace?seconds=2 "));
    assert_eq!(tracks(&shell).len(), 1);
}

#[test]
#[ignore = "needs Node"]
fn node_workers_behind_npm_survive_a_signal_and_a_crash() {
    let shell = Shell::new();
    shell.write("package.json", r#"{"scripts": {"start": "node app.js"}}"#).write(
        "app.js",
        r#"const cluster = require("cluster"); let kept = [], ready = 0;
        for (let i = 0; i < 5e5; i++) kept.push({ i });
        if (process.argv[2]) for (;;) kept.push({});
        if (cluster.isWorker) process.send("ready");
        else for (const _ of [1, 2]) cluster.fork().on("message", () => ++ready == 2 && console.log("up"));"#,
    );
    let (mut process, line) = ready(&mut record(&shell, &["--", "npm", "start", "--silent"]));
    assert_eq!(line, "up");
    process.signal("TERM");
    process.wait();
    assert_eq!(tracks(&shell).len(), 3);
    shell.write("quiet.js", "const kept = []; for (let i = 0; i < 5e5; i++) kept.push({ i });");
    let ran = record(&shell, &["--", "sh", "-c", "node quiet.js | wc -c"]).output().unwrap();
    let [count, said] = [ran.stdout, ran.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(count.trim() == "0" && said.contains("Node process was not recorded"), "{said}");
    assert!(said.contains("out is from an earlier run"), "{said}");

    let crash = ["--", "node", "--max-old-space-size=64", "app.js", "leak"];
    assert_eq!(record(&shell, &crash).output().unwrap().status.code(), Some(134));
    assert_eq!(tracks(&shell).len(), 1);
}

#[test]
#[ignore = "needs the JDKs that MMUSCOPE_JDKS lists"]
fn every_jdk_is_recorded_behind_a_wrapper_and_while_it_runs() {
    let shell = Shell::new();
    shell.write(
        "App.java",
        r#"class App { static Object sink; public static void main(String[] args) throws Exception {
            for (int i = 0; ; i++) { sink = new byte[400_000]; Thread.sleep(1);
                if (i == 300) System.out.println("up"); } } }"#,
    );
    for home in std::env::split_paths(&std::env::var_os("MMUSCOPE_JDKS").unwrap()) {
        let tool = |name: &str| {
            let mut command = isolated(home.join("bin").join(name));
            command.current_dir(shell.path("")).stdout(Stdio::piped());
            command
        };
        assert!(tool("javac").arg("App.java").status().unwrap().success());
        let wrapper = ["--", "sh", "-c", "\"$JAVA_HOME/bin/java\" -Xmx64m App; true"];
        let (mut process, line) = ready(record(&shell, &wrapper).env("JAVA_HOME", &home));
        process.signal("TERM");
        process.wait();
        assert_eq!((&*line, tracks(&shell).len()), ("up", 1), "{home:?}");

        let (jvm, _) = ready(tool("java").args(["-Xmx64m", "App"]));
        let pid = jvm.0.id().to_string();
        let logging = || tool("jcmd").args([&pid, "VM.log", "list"]).output().unwrap().stdout;
        let before = logging();
        let ran = record(&shell, &["--pid", &pid, "--duration", "2s"]).output().unwrap();
        assert!(ran.status.success(), "{home:?}: {ran:?}");
        assert!(tracks(&shell).len() == 1 && logging() == before, "{home:?}");
    }
}

#[test]
#[ignore = "needs Go"]
fn go_run_and_go_test_record_the_program_and_not_the_toolchain() {
    let shell = Shell::new();
    let work = "for i := 0; i < 3; i++ { runtime.GC() }";
    shell
        .write("go.mod", "module app\n")
        .write("main.go", format!("package main\nimport \"runtime\"\nfunc main() {{ {work} }}\n"))
        .write(
            "main_test.go",
            "package main\nimport \"testing\"\nfunc TestMain1(*testing.T) { main() }\n",
        );
    for command in ["run", "test"] {
        let ran = record(&shell, &["--", "go", command, "."]).output().unwrap();
        assert!(ran.status.success() && tracks(&shell).len() == 1, "{ran:?}");
    }
}

#[test]
#[ignore = "needs the .NET SDK"]
fn dotnet_is_recorded_when_killed_and_without_its_sdk() {
    let (shell, source) =
        (Shell::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("workloads/dotnet"));
    for name in ["Churn.cs", "Churn.csproj"] {
        shell.write(name, std::fs::read(source.join(name)).unwrap());
    }
    let quiet =
        [("DOTNET_CLI_TELEMETRY_OPTOUT", "1"), ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")];
    let mut build = Command::new("dotnet");
    build.args(["build", "-o", "app", "--source", ".", "--disable-build-servers"]).envs(quiet);
    assert!(build.current_dir(shell.path("")).output().unwrap().status.success());
    let program =
        ["--", "timeout", "-s", "KILL", "4", "dotnet", "app/Churn.dll", "induced", "seconds=60"];
    let mut process = Process(record(&shell, &program).spawn().unwrap());
    eventually("the recording", || process.0.try_wait().unwrap().is_some());
    assert_eq!(tracks(&shell).len(), 1);

    let run = ["--", "dotnet", "run", "--no-restore", "--", "induced", "seconds=1"];
    shell.write("Changed.cs", "class Changed {}");
    let ran = record(&shell, &run).envs(quiet).output().unwrap();
    assert!(String::from_utf8_lossy(&ran.stderr).contains("left out: the .NET SDK"), "{ran:?}");
    assert_eq!(tracks(&shell).len(), 1);
}
