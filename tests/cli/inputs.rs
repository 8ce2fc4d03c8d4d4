//! Where recordings come from, and what is said of those that cannot be read.

use std::io::{self, BufRead, BufReader};
use std::process::Stdio;

use crate::common::{Process, fixture, isolated};
use crate::shell::{Shell, pausing, serial_log};

#[test]
fn standard_input_is_read_like_a_file() {
    let shell = Shell::new();
    let piped = shell.pipe(fixture("go/sample.trace.gz"), "mmu - --format json");
    let from_file = shell.copy("go/sample.trace.gz", "trace").json("mmu trace");
    assert_eq!(piped.exits(0).json()["mmu"], from_file["mmu"]);
}

#[test]
fn a_folder_or_joined_files_are_one_log() {
    let shell = Shell::new();
    shell.write("logs/gc.log.1", serial_log(1..=2, 10, 100));
    shell.write("logs/gc.log", serial_log(3..=5, 20, 100));
    for files in ["logs", "--join logs/gc.log logs/gc.log.1", "--join logs"] {
        let pauses = shell.json(&format!("pauses {files}"));
        assert_eq!(
            (&pauses["count"], &pauses["total_ns"]),
            (&5.into(), &80_000_000.into()),
            "{files}"
        );
    }
    shell.run("pauses logs/gc.log logs/gc.log.1").refuses("--join");
}

#[test]
#[ignore = "needs Node 20 or later"]
fn the_manuals_node_command_records_a_cluster_that_is_stopped_by_a_signal() {
    let manual = include_str!("../../docs/recording.md");
    let blocks = manual.split("```sh\n").filter_map(|block| block.split_once("```"));
    let (command, _) = blocks.into_iter().find(|(block, _)| block.starts_with("node ")).unwrap();
    for signal in ["INT", "TERM"] {
        let shell = Shell::new();
        shell.write("app.js", include_str!("../../workloads/v8/cluster.js"));
        let mut sh = isolated("sh");
        sh.args(["-c", &format!("exec {command}")]).current_dir(shell.path("."));
        let mut node = Process(sh.stdout(Stdio::piped()).spawn().unwrap());
        let mut output = BufReader::new(node.0.stdout.take().unwrap());
        output.skip_until(b'\n').unwrap();
        node.signal(signal);
        // The pipe closes when the last worker has gone.
        io::copy(&mut output, &mut io::sink()).unwrap();
        let pauses = [0, 1].map(|track| shell.json(&format!("pauses . --track {track}")));
        for pauses in pauses {
            assert!(pauses["count"].as_u64() > Some(0), "{signal}: {pauses}");
            assert!(!pauses.to_string().contains("cut-off"), "{signal}: {pauses}");
        }
    }
}

#[test]
fn an_unreadable_file_is_named_with_its_fault() {
    let shell = Shell::new();
    shell
        .write("good", pausing(10))
        .write("nothing", "")
        .write("prose", "Dear diary,\nno GC today.\n");
    shell.write("future", b"go 1.99 trace\0\0\0\x01\x01\x01\x01");
    for (file, fault) in [
        ("nothing", "empty"),
        ("prose", "-Xlog:gc"),
        ("future", "1.99"),
        ("missing", "cannot read"),
    ] {
        for command in ["mmu", "report", "compare good", "check --max-pause 1s good"] {
            let ran = shell.run(&format!("{command} {file}"));
            ran.refuses(file);
            ran.refuses(fault);
            assert_eq!(ran.stdout, "");
        }
    }
}

#[test]
fn a_mistyped_command_line_says_what_would_be_right() {
    let shell = Shell::new();
    shell.write("gc.log", pausing(10));
    for (line, remedy) in [
        ("mmu gc.log --windws 1ms", "--windows"),
        ("mmu gc.log --windows soon", "1.5ms"),
        ("mmu gc.log --include stw,asist", "background, assist"),
        ("mmu gc.log --format yaml", "json"),
        ("mmu gc.log --track 3", "are 0 to 0"),
        ("worst gc.log --from 2s --to 1s", "leave nothing"),
        ("findings gc.log --budget 1ms --work 2ms", "raise the budget"),
        ("pauses", "name a FILE"),
        ("", "Usage"),
    ] {
        shell.run(line).refuses(remedy);
    }
}
