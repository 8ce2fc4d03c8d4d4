//! Holds [`VERSION`] to its promise: a store trusts any snapshot that carries it.
//!
//! `testdata/models.txt` has the version, and a hash of the model of each recording. With
//! `UPDATE_MODELS=1` the test rewrites it, but never over changed models of the same version.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::VERSION;
use super::testing::{TESTDATA, read};

#[test]
fn a_changed_model_needs_a_new_version() {
    let path = Path::new(TESTDATA).join("models.txt");
    let recorded = fs::read_to_string(&path).unwrap();
    let (heading, hashes) = (format!("version {VERSION}\n"), model_hashes());
    if let Some(lines) = recorded.strip_prefix(&heading) {
        let changed: Vec<_> = (lines.lines().filter_map(|line| line.split_once(' ')))
            .filter(|&(hash, name)| hashes.get(name).is_some_and(|now| now != hash))
            .map(|(_, name)| name)
            .collect();
        assert!(changed.is_empty(), "raise read::VERSION: the models of {changed:?} have changed");
    }
    let now = hashes.iter().fold(heading, |text, (name, hash)| text + &format!("{hash} {name}\n"));
    if std::env::var_os("UPDATE_MODELS").is_some() {
        fs::write(path, now).unwrap();
    } else {
        assert!(now == recorded, "testdata/models.txt is out of date: test with UPDATE_MODELS=1");
    }
}

fn model_hashes() -> BTreeMap<String, String> {
    let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let folders = entries(Path::new(TESTDATA)).filter(|path| path.is_dir());
    let files = folders.flat_map(|folder| entries(&folder));
    let hash = |path: std::path::PathBuf| {
        let model = postcard::to_stdvec(&read(fs::read(&path).unwrap()).ok()?).unwrap();
        let name = path.strip_prefix(TESTDATA).unwrap().to_str().unwrap().replace('\\', "/");
        Some((name, blake3::hash(&model).to_hex()[..16].to_owned()))
    };
    files.filter(|path| path.extension().is_some_and(|it| it == "gz")).filter_map(hash).collect()
}
