//! Every setting that is advised for a JDK's log lets that JDK start, beside the flags it ran with.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::shell::Shell;

const RELEASES: [u32; 5] = [8, 11, 17, 21, 25];
/// Flags and arguments of `Paced`, each for another kind of trouble.
const TROUBLES: [(&str, &str); 3] = [
    ("-Xms40m -Xmx40m -XX:ParallelGCThreads=2 -XX:ConcGCThreads=2", "live=16 keep=30 total=120"),
    ("-Xmx128m -Xmn2m", "live=8 total=120 explicit=50 large=1500"),
    ("-Xms200m -Xmx200m -Xmn96m", "live=32 total=200"),
];
const BUDGETS: [&str; 3] = ["200us", "10ms", "1s"];

fn java(home: &Path, folder: &Path, words: &str) -> Output {
    let mut command = Command::new(home.join("bin/java"));
    command.current_dir(folder).args(words.split_whitespace()).output().unwrap()
}

fn release_of(home: &Path) -> u32 {
    let said = String::from_utf8(java(home, home, "-version").stderr).unwrap();
    let version = said.split('"').nth(1).unwrap().trim_start_matches("1.");
    version.split(['.', '-']).next().unwrap().parse().unwrap()
}

fn collectors(release: u32) -> Vec<&'static str> {
    let mut all = vec!["-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseG1GC"];
    all.extend((release < 14).then_some("-XX:+UseConcMarkSweepGC"));
    all.extend((release >= 11).then_some("-XX:+UnlockExperimentalVMOptions -XX:+UseZGC"));
    all.extend((release >= 17).then_some("-XX:+UseShenandoahGC"));
    all
}

/// Each finding's settings, and those of each answer's findings together.
fn advised(shell: &Shell) -> BTreeSet<String> {
    let mut advised = BTreeSet::new();
    for budget in BUDGETS {
        let answer = shell.json(&format!("findings gc.log --budget {budget}"));
        let settings = |finding: &serde_json::Value| {
            let settings = finding["settings"].as_array().unwrap().iter();
            settings.map(|it| it.as_str().unwrap()).collect::<Vec<_>>().join(" ")
        };
        let each: Vec<_> = answer["findings"].as_array().unwrap().iter().map(settings).collect();
        advised.insert(each.join(" ").trim().to_owned());
        advised.extend(each);
    }
    advised.remove("");
    advised
}

#[test]
#[ignore = "needs MMUSCOPE_JDKS: the homes of JDK 8, 11, 17, 21 and 25, separated as in PATH"]
fn every_jdk_starts_with_what_is_advised_for_its_logs() {
    let mut homes: Vec<(u32, PathBuf)> =
        std::env::split_paths(&std::env::var_os("MMUSCOPE_JDKS").unwrap())
            .map(|home| (release_of(&home), home))
            .collect();
    homes.sort();
    assert!(RELEASES.iter().all(|release| homes.iter().any(|it| it.0 == *release)), "{homes:?}");
    let shell = Shell::new();
    let (folder, mut javac) = (shell.path(""), Command::new(homes[0].1.join("bin/javac")));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/workloads/advice/Paced.java");
    assert!(javac.arg("-d").arg(&folder).arg(source).status().unwrap().success());

    for (release, home) in &homes {
        let logging = match release {
            8 => "-Xloggc:gc.log -XX:+PrintGCDetails -XX:+PrintGCApplicationStoppedTime",
            _ => "-Xlog:gc*,safepoint:file=gc.log:uptimenanos,level,tags:filecount=0",
        };
        let mut tried = 0;
        for collector in collectors(*release) {
            for (flags, arguments) in TROUBLES {
                // A run that ends for lack of memory leaves a log all the same.
                let program = format!("Paced rate=2000 {arguments}");
                java(home, &folder, &format!("{collector} {flags} {logging} {program}"));
                for settings in advised(&shell) {
                    let line = format!("{collector} {flags} {settings} -version");
                    let output = java(home, &folder, &line);
                    assert!(output.status.success(), "JDK {release}: {line}\n{output:?}");
                    tried += 1;
                }
            }
        }
        println!("JDK {release} started with {tried} sets of settings");
        assert!(tried >= 10, "JDK {release} got only {tried} sets of settings");
    }
}
