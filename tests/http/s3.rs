//! Replicas on one bucket of a real S3 service. `WEED` names SeaweedFS, if it is not on the path.

use std::process::Stdio;

use tempfile::TempDir;

use crate::common::{BINARY, Process, Server, eventually, isolated, problem};
use crate::crashes::kill_while_uploading;
use crate::support::{SAMPLE, free_ports, gc_log, listed, padded_log, upload_at_once};

const KEYS: [(&str, &str); 2] =
    [("AWS_ACCESS_KEY_ID", "test"), ("AWS_SECRET_ACCESS_KEY", "testsecret")];

/// SeaweedFS on loopback, with a bucket called `traces`.
struct S3 {
    process: Option<Process>,
    folder: TempDir,
    /// For HTTP and then for gRPC, of each of its four parts.
    ports: [u16; 8],
}

impl S3 {
    fn start() -> Self {
        let mut s3 =
            Self { process: None, folder: tempfile::tempdir().unwrap(), ports: free_ports() };
        s3.resume();
        eventually("the bucket is made", || s3.curl(&["-X", "PUT"], "traces").is_some());
        eventually("it takes writes", || s3.curl(&["-X", "PUT", "-d", "x"], "traces/x").is_some());
        s3
    }

    fn resume(&mut self) {
        let mut weed = isolated(std::env::var_os("WEED").unwrap_or("weed".into()));
        weed.args(["server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3"])
            .args(["-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=100"])
            .args(["-s3.port.iceberg=0", "-volume.preStopSeconds=0"])
            .args(["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]);
        for (part, ports) in ["s3", "master", "volume", "filer"].iter().zip(self.ports.chunks(2)) {
            weed.arg(format!("-{part}.port={}", ports[0]));
            weed.arg(format!("-{part}.port.grpc={}", ports[1]));
        }
        weed.envs(KEYS).current_dir(&self.folder).stdout(Stdio::null()).stderr(Stdio::null());
        self.process = Some(Process(weed.spawn().unwrap()));
    }

    fn stop(&mut self) {
        let mut process = self.process.take().unwrap();
        process.signal("TERM");
        process.wait();
    }

    fn endpoint(&self) -> String {
        format!("http://127.0.0.1:{}", self.ports[0])
    }

    fn curl(&self, arguments: &[&str], path: &str) -> Option<String> {
        let mut curl = isolated("curl");
        curl.args([
            "-sf",
            "-m",
            "20",
            "--aws-sigv4",
            "aws:amz:us-east-1:s3",
            "-u",
            "test:testsecret",
        ]);
        curl.args(["-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]); // an older curl leaves it out
        let output =
            curl.args(arguments).arg(format!("{}/{path}", self.endpoint())).output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    }

    /// The objects of the store, and the multipart uploads that were neither finished nor aborted.
    fn counts(&self) -> (usize, usize) {
        let objects =
            self.curl(&[], "traces?list-type=2").unwrap().matches("<Key>team/gc/").count();
        (objects, self.curl(&[], "traces?uploads=").unwrap().matches("<Upload>").count())
    }

    fn replica_on(&self, store: &str) -> Server {
        let mut serve = isolated(BINARY);
        serve.args(["serve", "--store", store]).envs(KEYS).env("TMPDIR", self.folder.path());
        Server::spawn(serve.env("AWS_ENDPOINT_URL", self.endpoint()).env("AWS_REGION", "us-east-1"))
    }

    fn replica(&self) -> Server {
        self.replica_on("s3://traces/team/gc")
    }
}

#[test]
#[ignore = "needs SeaweedFS"]
fn two_replicas_agree() {
    let s3 = S3::start();
    let replicas = [s3.replica(), s3.replica()];
    let [one, other] = &replicas;
    let trace = format!("/api/traces/{}", one.upload(SAMPLE));
    for route in ["", "/mmu?quantiles=0.99", "/mmu.svg", "/worst?view=per-proc", "/latency.csv"] {
        assert_eq!(one.text(&format!("{trace}{route}")), other.text(&format!("{trace}{route}")));
    }
    assert_eq!(one.text("/api/traces"), other.text("/api/traces"));
    assert_eq!(other.metric("parses_total"), 0);

    assert_eq!(one.delete(&trace).status(), 204);
    std::thread::sleep(std::time::Duration::from_secs(5));
    problem(other.get(&format!("{trace}/mmu.svg")), 404);
    assert_eq!(s3.counts(), (0, 0));

    let id = upload_at_once(&replicas, &padded_log(0, 1 << 20));
    assert_eq!(listed(other, "", "id"), [id]);
    assert_eq!(s3.counts(), (3, 0));
    crate::labels::no_label_is_lost_among(&replicas);
}

#[test]
#[ignore = "needs SeaweedFS"]
fn a_large_upload_goes_in_parts_and_a_refused_one_leaves_none() {
    let s3 = S3::start();
    let (server, log) = (s3.replica(), padded_log(0, 20 << 20));
    problem(server.post("/api/traces", "no collector wrote this\n".repeat(1 << 20)), 422);
    assert_eq!(s3.counts(), (0, 0));
    let trace = format!("/api/traces/{}", server.upload_bytes("large", log.clone()));
    assert!(server.text(&format!("{trace}/raw")) == log);

    let listing = s3.curl(&[], "traces?list-type=2").unwrap();
    let snapshot = listing.split(['<', '>']).find(|key| key.contains("/snapshots/")).unwrap();
    s3.curl(&["-X", "DELETE"], &format!("traces/{snapshot}")).unwrap();
    assert_eq!(s3.replica().json(&trace), server.json(&trace));
    assert_eq!(s3.counts(), (3, 0));
}

#[test]
#[ignore = "needs SeaweedFS"]
fn an_outage_is_a_503_that_passes_by_itself() {
    let mut s3 = S3::start();
    let server = s3.replica();
    let raw = format!("/api/traces/{}/raw", server.upload_bytes("before", gc_log(3)));
    assert!(problem(s3.replica_on("s3://mistyped").get("/readyz"), 503).contains("NoSuchBucket"));

    s3.process.as_ref().unwrap().signal("STOP");
    assert!(problem(server.get("/api/traces"), 503).contains("no answer"));
    s3.process.as_ref().unwrap().signal("CONT");
    s3.stop();
    assert!(problem(server.post("/api/traces", gc_log(4)), 503).contains("refused"));
    for path in ["/api/traces", "/readyz", &raw] {
        problem(server.get(path), 503);
    }
    assert_eq!(server.text("/healthz"), "ok\n");

    s3.resume();
    eventually("it recovers", || {
        server.post("/api/traces?name=after", gc_log(4)).status().is_success()
    });
    assert_eq!(listed(&server, "", "name"), ["after", "before"]);
    eventually("the first upload is served", || {
        server.get(&raw).text().is_ok_and(|t| t == gc_log(3))
    });
    assert_eq!(server.text("/readyz"), "ok\n");
}

#[test]
#[ignore = "needs SeaweedFS"]
fn fifty_kills_lose_nothing_that_was_acknowledged() {
    let s3 = S3::start();
    kill_while_uploading(|| s3.replica());
}
