//! What is acknowledged stays, whatever happens to the process or the disk.

use std::collections::HashMap;
use std::time::Duration;

use reqwest::Method;

use crate::common::{BINARY, Server, client, isolated, problem};
use crate::support::{gc_log, listed, padded_log};

const BYTES: usize = 200_000;

/// Kills a server 50 times while three clients upload, then checks the store with another.
pub fn kill_while_uploading(start: impl Fn() -> Server) {
    let client = client();
    let mut acknowledged = HashMap::new();
    for round in 0..50_u64 {
        let mut server = start();
        let (sender, receiver) = std::sync::mpsc::channel();
        let upload = |seed: u64| {
            let url = format!("{}/api/traces?name={seed}", server.url);
            let response = client.post(url).body(padded_log(seed, BYTES)).send().ok()?;
            assert_eq!(response.status(), 201);
            sender.send((seed, response.headers()["location"].to_str().unwrap().to_owned())).ok()
        };
        std::thread::scope(|scope| {
            for first in (0..3).map(|client| (round * 3 + client) << 32) {
                scope.spawn(move || (first..).map_while(upload).count());
            }
            // Counting from a first success puts the kill among uploads on a machine of any speed.
            let first = receiver.recv_timeout(Duration::from_secs(120));
            let scatter = blake3::hash(&round.to_le_bytes()).as_bytes()[0];
            std::thread::sleep(Duration::from_micros(u64::from(scatter) * 150));
            server.process.kill();
            acknowledged.extend([first.unwrap()]);
        });
        acknowledged.extend(receiver.try_iter());
    }

    let server = start();
    for (&seed, trace) in &acknowledged {
        assert_eq!(server.text(&format!("{trace}/raw")), padded_log(seed, BYTES));
    }
    // Any that got in without an acknowledgement must be whole too.
    let page = "limit=1000";
    for (id, seed) in listed(&server, page, "id").iter().zip(listed(&server, page, "name")) {
        assert_eq!(server.json(&format!("/api/traces/{id}"))["tracks"][0]["pauses"], 3);
        let upload = server.text(&format!("/api/traces/{id}/raw"));
        assert_eq!(upload, padded_log(seed.parse().unwrap(), BYTES));
    }
    assert_eq!(server.metric("parses_total"), 0);
}

#[test]
fn fifty_kills_lose_nothing_that_was_acknowledged() {
    let store = tempfile::tempdir().unwrap();
    kill_while_uploading(|| Server::on(store.path()));
}

#[test]
#[ignore = "needs a mount namespace of its own, from unshare"]
fn a_full_disk_is_a_507_that_harms_nothing_and_passes() {
    // A file system of 64 pages, which only this server sees and which goes when it does.
    let script = r#"mkdir "$MMUSCOPE_STORE" && mount -t tmpfs -o nr_blocks=64 tmpfs "$MMUSCOPE_STORE" &&
        exec "$0" serve"#;
    let server = Server::spawn(isolated("unshare").args(["-rm", "sh", "-c", script, BINARY]));
    let first = server.upload_bytes("first", gc_log(3));
    let detail = problem(server.post("/api/traces", padded_log(0, 20 << 20)), 507);
    assert!(detail.contains("No space left"), "{detail}");

    // Ever smaller uploads run out of room in the upload, then the snapshot, then the record.
    let shrinking = (0..70).rev().map(|pages| padded_log(pages, pages as usize * 4096));
    let statuses: Vec<_> = shrinking.map(|log| server.post("/api/traces", log).status()).collect();
    assert!(statuses.iter().all(|&status| status == 507 || status == 201), "{statuses:?}");
    let ids = listed(&server, "", "id");
    assert_eq!(ids.len(), 2, "one fits exactly, so the refused left nothing: {statuses:?}");
    assert_eq!(server.text(&format!("/api/traces/{first}/raw")), gc_log(3));

    let filler = server.request(Method::DELETE, &format!("/api/traces/{}", ids[0]));
    assert_eq!(filler.send().unwrap().status(), 204);
    server.upload_bytes("after", gc_log(4));
}
