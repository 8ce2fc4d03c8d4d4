//! The manual's `curl` lines, run as written.

use std::fs;
use std::process::Command;

use crate::common::{Server, fixture, isolated};
use crate::support::{SAMPLE, gc_log, request_log};

pub const DEPLOY: &str = include_str!("../../docs/deploy.md");
const API: &str = include_str!("../../docs/api.md");

/// The page's code blocks in one language.
pub fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}

/// Runs the blocks that have a `curl` in them as one script, in a folder with the files they name.
fn follow(page: &str, server: &Server, address: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let log = gc_log(20);
    let (old, new) = log.split_at(log.find("[9.000s]").unwrap());
    fs::write(folder.path().join("trace.out"), fixture(SAMPLE)).unwrap();
    fs::write(folder.path().join("gc.log.0"), old).unwrap();
    fs::write(folder.path().join("gc.log"), new).unwrap();
    fs::write(folder.path().join("requests.csv"), request_log(20, 0)).unwrap();

    let script: String = blocks(page, "sh").filter(|block| block.contains("curl ")).collect();
    let hosts = script.matches("://").count();
    assert!(hosts > 0 && hosts == script.matches(address).count(), "only {address} is ours to ask");
    let mut bash = isolated("bash");
    bash.args(["-euxo", "pipefail", "-c", &script.replace(address, &server.url)]);
    let output = bash.env("MMUSCOPE_TOKEN", "secret").current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn the_api_page_works() {
    let printed = follow(API, &Server::start(), "http://127.0.0.1:7070");
    assert!(!printed.lines().any(|line| line == "null"), "jq asked for a missing field: {printed}");
}

#[test]
#[ignore = "needs bash, curl and jq"]
fn the_deploy_page_works() {
    let printed = follow(DEPLOY, &Server::with(&["--token", "secret"]), "https://gc.example.com");
    assert!(
        printed.contains("/traces/") && printed.contains("mmuscope_parses_total 1"),
        "{printed}"
    );
}

#[test]
#[ignore = "needs openapi-spec-validator"]
fn the_description_is_valid_openapi() {
    let file = tempfile::NamedTempFile::with_suffix(".json").unwrap();
    fs::write(&file, Server::start().text("/api/openapi.json")).unwrap();
    let output = Command::new("openapi-spec-validator").arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn the_api_page_names_every_route_and_the_deploy_page_every_flag() {
    let api = Server::start().json("/api/openapi.json");
    for path in api["paths"].as_object().unwrap().keys() {
        let last =
            path.rsplit('/').next().unwrap().trim_end_matches(".svg").trim_end_matches(".csv");
        assert!(API.contains(&format!("/{last}")), "{path}");
    }
    let help = isolated(crate::common::BINARY).args(["serve", "--help"]).output().unwrap().stdout;
    let help = String::from_utf8(help).unwrap();
    let flags: Vec<_> = help.lines().filter_map(|line| line.trim().strip_prefix("--")).collect();
    assert!(flags.len() > 10, "{help}");
    for flag in
        flags.iter().map(|rest| rest.split(' ').next().unwrap()).filter(|&flag| flag != "join")
    {
        assert!(DEPLOY.contains(&format!("`--{flag}`")), "{flag}");
    }
}
