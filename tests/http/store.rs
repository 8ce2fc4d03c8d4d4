//! A store in a folder: restarts, replicas, damage, sweeping and retention.

use std::fs;

use crate::common::{Server, eventually, json, problem, testdata};
use crate::support::{
    SAMPLE, SlowUpload, age, edit_json, files_in, gc_log, listed, only_file, padded_log,
    upload_at_once,
};

#[test]
fn a_restart_keeps_every_trace_and_parses_none_again() {
    let mut first = Server::start();
    let path = format!("/api/traces/{}/worst?view=per-proc", first.upload(SAMPLE));
    let answer = first.text(&path);
    first.process.kill();
    let second = Server::on(&first.store());
    assert_eq!(second.text(&path), answer);
    assert_eq!((second.metric("parses_total"), second.metric("snapshots_read_total")), (0, 1));
}

#[test]
fn a_snapshot_that_is_stale_damaged_or_missing_is_rebuilt_once() {
    let first = Server::start();
    let path = format!("/api/traces/{}/mmu", first.upload_bytes("gc.log", gc_log(9)));
    let (answer, snapshot) = (first.text(&path), only_file(&first.store(), "snapshots"));
    let sound = fs::read(&snapshot).unwrap();
    let flipped = |at: usize| [&sound[..at], &[sound[at] ^ 1], &sound[at + 1..]].concat();
    for damage in [Some(flipped(0)), Some(flipped(sound.len() / 2)), Some(Vec::new()), None] {
        damage.map_or_else(|| fs::remove_file(&snapshot), |bad| fs::write(&snapshot, bad)).unwrap();
        let server = Server::on(&first.store());
        assert_eq!(server.text(&path), answer);
        assert_eq!(server.metric("parses_total"), 1);
        assert_eq!(fs::read(&snapshot).unwrap(), sound);
    }
}

#[test]
fn a_damaged_trace_hides_no_other_and_is_repaired_by_uploading_it_again() {
    for folder in ["records", "uploads"] {
        let first = Server::start();
        let raw = format!("/api/traces/{}/raw", first.upload_bytes("damaged", gc_log(3)));
        let file = only_file(&first.store(), folder);
        if folder == "records" { fs::write(file, "{\"vers") } else { fs::remove_file(file) }
            .unwrap();
        let server = Server::on(&first.store());
        server.upload_bytes("sound", gc_log(4));
        assert_eq!(listed(&server, "", "name")[0], "sound");
        assert!(problem(server.get(&raw), 500).contains("upload it again"));
        assert_eq!(server.post("/api/traces", gc_log(3)).status(), 201);
        assert_eq!(server.text(&raw), gc_log(3));
    }
}

#[test]
fn a_changed_upload_is_not_parsed_into_other_answers() {
    let first = Server::start();
    let path = format!("/api/traces/{}/pauses", first.upload_bytes("gc.log", gc_log(9)));
    fs::remove_file(only_file(&first.store(), "snapshots")).unwrap();
    fs::write(only_file(&first.store(), "uploads"), gc_log(9).replace("10.000", "01.000")).unwrap();
    assert!(problem(Server::on(&first.store()).get(&path), 500).contains("has changed"));
}

#[test]
fn a_flipped_bit_is_never_served_and_the_good_file_repairs_it() {
    let server = Server::start();
    let raw = format!("/api/traces/{}/raw", server.upload_bytes("first", gc_log(9)));
    fs::write(only_file(&server.store(), "uploads"), gc_log(9).replace("GC(8)", "GC(9)")).unwrap();
    assert!(problem(server.get(&raw), 500).contains("has changed"));
    assert_eq!(json(server.post("/api/traces?name=second", gc_log(9)))["name"], "first");
    assert_eq!(server.text(&raw), gc_log(9));
    assert_eq!(files_in(&server.store()).len(), 3);
}

#[test]
fn a_record_of_an_unknown_runtime_is_listed_and_survives_an_upload_and_a_sweep() {
    let first = Server::start();
    let trace = format!("/api/traces/{}", first.upload_bytes("later", gc_log(3)));
    edit_json(&only_file(&first.store(), "records"), |record| {
        (record["runtime"], record["collector"]) = ("beam".into(), "generational".into());
        record["warnings"] = serde_json::json!([{"code": "new-kind"}]);
    });
    let contents =
        || Vec::from_iter(files_in(&first.store()).iter().map(|it| fs::read(it).unwrap()));
    let before = contents();
    files_in(&first.store()).iter().for_each(|file| age(file));
    let leftover = first.store().join(format!("snapshots/{0:032x}-{0:032x}", 1));
    fs::write(&leftover, "").unwrap();
    age(&leftover);

    let server = Server::on(&first.store());
    eventually("the sweep has run", || !leftover.exists());
    assert_eq!(listed(&server, "", "runtime"), ["beam"]);
    assert!(problem(server.get(&format!("{trace}/mmu")), 503).contains("later release"));
    assert!(problem(server.post("/api/traces", gc_log(3)), 503).contains("later release"));
    assert_eq!(server.text(&format!("{trace}/raw")), gc_log(3));
    assert_eq!(contents(), before);
    assert_eq!(server.delete(&trace).status(), 204);
    assert_eq!(files_in(&first.store()).len(), 0);
}

#[test]
fn a_folder_that_is_gone_is_not_an_empty_list() {
    let server = Server::start();
    server.upload_bytes("gc.log", gc_log(3));
    let (records, moved) = (server.store().join("records"), server.store().join("moved"));
    fs::rename(&records, &moved).unwrap();
    problem(server.get("/api/traces"), 503);
    fs::rename(&moved, &records).unwrap();
    assert_eq!(listed(&server, "", "name"), ["gc.log"]);
}

fn copy_of(store: &str) -> tempfile::TempDir {
    let (original, copy) = (testdata(store), tempfile::tempdir().unwrap());
    for file in files_in(&original) {
        let target = copy.path().join(file.strip_prefix(&original).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::copy(file, target).unwrap();
    }
    copy
}

#[test]
fn the_store_of_the_first_release_still_opens() {
    let copy = copy_of("store-v1");
    let server = Server::on(copy.path());
    assert_eq!(listed(&server, "", "name"), ["rotated.log", "plain.log"]);
    let ids = listed(&server, "", "id");
    for (id, pauses) in ids.iter().zip([6, 3]) {
        let track = &server.json(&format!("/api/traces/{id}"))["tracks"][0];
        assert_eq!(track["pause_total_ns"], pauses * 10_000_000);
    }
    assert_eq!(server.text(&format!("/api/traces/{}/raw", ids[1])), gc_log(3));
    assert_eq!(server.upload_bytes("again", gc_log(3)), ids[1]);
    assert_eq!(server.metric("parses_total"), 2, "both snapshots are stale");
}

#[test]
fn a_store_with_labels_a_request_log_and_a_later_runtime_still_opens() {
    let copy = copy_of("store-v2");
    let server = Server::on(copy.path());
    assert_eq!(listed(&server, "", "runtime"), ["dotnet", "jvm"]);
    let ids = listed(&server, "", "id");
    assert_eq!(server.json(&format!("/api/traces/{}", ids[0]))["runtime"], "dotnet");
    assert_eq!(listed(&server, "label=service=shop&label=build=2", "name"), ["renamed"]);
    let measured =
        server.json(&format!("/api/traces/{}/findings?budget=100ms", ids[1]))["measured"].take();
    assert_eq!((&measured["count"], &measured["over_budget"]), (&10.into(), &1.into()));
}

#[test]
fn a_runtime_that_the_first_release_lacks_gets_a_record_that_it_leaves_alone() {
    for (file, version) in [(SAMPLE, 1), ("dotnet/net3-blocking.nettrace.gz", 2)] {
        let server = Server::start();
        server.upload(file);
        edit_json(&only_file(&server.store(), "records"), |record| {
            assert_eq!(record["version"], version)
        });
    }
}

#[test]
fn sixteen_uploads_at_once_to_two_servers_leave_one_trace() {
    let store = tempfile::tempdir().unwrap();
    let servers = [Server::on(store.path()), Server::on(store.path())];
    let id = upload_at_once(&servers, &padded_log(0, 1 << 20));
    assert_eq!(files_in(store.path()).len(), 3);
    for server in &servers {
        assert_eq!(listed(server, "", "id"), [id.as_str()]);
        assert!(server.metric("parses_total") <= 1);
    }
}

#[test]
fn a_delete_reaches_a_server_that_has_the_answer_cached() {
    let one = Server::start();
    let other = Server::on(&one.store());
    let trace = format!("/api/traces/{}", one.upload_bytes("gc.log", gc_log(3)));
    other.json(&format!("{trace}/mmu"));
    assert_eq!(one.delete(&trace).status(), 204);
    std::thread::sleep(std::time::Duration::from_secs(5)); // the promise; a slow machine only adds to it
    problem(other.get(&format!("{trace}/mmu")), 404);
    assert_eq!(listed(&other, "", "id").len(), 0);
}

#[test]
fn the_sweep_takes_leftovers_and_nothing_else() {
    let busy = Server::with(&["--stall-timeout", "10m"]);
    let (store, id) = (busy.store(), busy.upload_bytes("old", gc_log(3)));
    let log = gc_log(30);
    let (mut under_way, rest) = SlowUpload::half(&busy, &log);
    eventually("it is arriving", || files_in(&store.join("incoming")).len() == 1);
    let plant = |name: String| {
        fs::write(store.join(&name), "{\"version\":2}").unwrap();
        store.join(name)
    };
    let [lost, later, nonce] = [1, 2, 3].map(|number| format!("{number:032x}"));
    plant(format!("records/{later}.json"));
    plant(format!("uploads/{later}-{nonce}"));
    plant("uploads/someone-elses.txt".to_owned());
    let leftovers = [
        plant("incoming/mmuscope-upload-dead".to_owned()),
        plant(format!("records/{lost}.json#1")),
        plant(format!("uploads/{lost}-{nonce}")),
        plant(format!("uploads/{id}-{nonce}")),
        plant(format!("snapshots/{lost}-{nonce}")),
    ];
    files_in(&store).iter().for_each(|file| age(file));
    plant(format!("uploads/{nonce}-{nonce}")); // as if its record were about to be written
    let mut spared = files_in(&store);
    spared.retain(|file| !leftovers.contains(file));

    let _sweeper = Server::on(&store);
    eventually("the leftovers go", || leftovers.iter().all(|file| !file.exists()));
    assert_eq!(files_in(&store), spared);
    under_way.send(rest);
    assert_eq!(under_way.status(), 201);
}

#[test]
fn retention_counts_from_the_last_upload() {
    let first = Server::start();
    let long_ago = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(91 * 24);
    for (name, seconds) in [("old", 3), ("renewed", 4)] {
        let id = first.upload_bytes(name, gc_log(seconds));
        let date = long_ago + jiff::SignedDuration::from_secs(seconds.cast_signed());
        let record = first.store().join(format!("records/{id}.json"));
        edit_json(&record, |record| record["uploaded_at"] = date.to_string().into());
    }
    first.upload_bytes("new", gc_log(5));
    first.upload_bytes("again", gc_log(4));
    assert_eq!(listed(&Server::on(&first.store()), "", "name"), ["new", "renewed", "old"]);

    let server = Server::with(&["--store", first.store().to_str().unwrap(), "--retention", "90d"]);
    eventually("the oldest goes", || !listed(&server, "", "name").contains(&"old".to_owned()));
    assert_eq!(listed(&server, "", "name"), ["new", "renewed"]);
}
