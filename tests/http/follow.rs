//! A log that is still being written.

use std::fs::{self, File};
use std::io::Write;

use crate::common::{Server, eventually, header, problem};
use crate::support::{files_in, gc_log, listed};

#[test]
fn a_followed_log_keeps_its_id_and_its_answers_grow_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gc.log");
    fs::write(&path, "").unwrap();
    let server = Server::with(&["--follow", path.to_str().unwrap()]);
    let trace = format!("/api/traces/{}", listed(&server, "", "id")[0]);
    problem(server.get(&format!("{trace}/mmu")), 422);

    let (mut written, mut etags) = (0, Vec::new());
    for pauses in [3, 7] {
        let log = gc_log(pauses);
        File::options()
            .append(true)
            .open(&path)
            .unwrap()
            .write_all(&log.as_bytes()[written..])
            .unwrap();
        written = log.len();
        eventually("it is read", || {
            server.json("/api/traces")["traces"][0]["size_bytes"] == written
        });
        assert_eq!(server.json(&format!("{trace}/pauses"))["count"], pauses);
        etags.push(header(&server.get(&format!("{trace}/mmu")), "etag"));
    }
    assert_ne!(etags[0], etags[1]);
    assert_eq!(server.json(&trace)["live"], true);
    assert_eq!(files_in(&server.store()).len(), 0);

    server.upload_bytes("stored", gc_log(3));
    assert_eq!(listed(&server, "", "name"), ["gc.log", "stored"]);
    for response in [server.delete(&trace), server.get(&format!("{trace}/raw"))] {
        assert!(problem(response, 409).contains("followed"));
    }
}
