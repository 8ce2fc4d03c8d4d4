//! Inputs and probes that several topics use.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::common::{BINARY, Server, isolated, json};

pub const STARTED: &str = "2026-03-01T12:00:00Z";
pub const SAMPLE: &str = "go/sample.trace.gz";

/// A JVM's log with a pause of 10 ms at the end of each of its first `seconds`.
pub fn gc_log(seconds: u64) -> String {
    let mut log = "[0.005s][info][gc] Using G1\n".to_owned();
    for second in 1..=seconds {
        let pause = "Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(256M) 10.000ms";
        writeln!(log, "[{second}.000s][info][gc] GC({}) {pause}", second - 1).unwrap();
    }
    log
}

/// A JMeter log for [`gc_log`] if that began at [`STARTED`]. There are ten requests of 2 ms a
/// second, and `slow` of them take half a second, between two pauses.
pub fn request_log(seconds: u64, slow: u64) -> String {
    let started = STARTED.parse::<jiff::Timestamp>().unwrap().as_millisecond().cast_unsigned();
    let row = |index: u64| {
        let elapsed = if index % 10 == 1 && index / 10 < slow { 500 } else { 2 };
        format!("{},{elapsed},checkout,200\n", started + index * 100 + 20)
    };
    "timeStamp,elapsed,label,responseCode\n".to_owned()
        + &String::from_iter((0..seconds * 10).map(row))
}

/// A log of about `bytes`, most of it application output, which no other `seed` gives.
pub fn padded_log(seed: u64, bytes: usize) -> String {
    let line = format!("order {seed} was handled {}\n", "and then ".repeat(100));
    gc_log(3) + &line.repeat(bytes / line.len() + 1)
}

/// Every file in a folder and below, in order.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// Makes a file look a day old.
pub fn age(path: &Path) {
    let yesterday = SystemTime::now() - Duration::from_secs(24 * 3600);
    File::open(path).unwrap().set_modified(yesterday).unwrap();
}

/// The one file in a folder of the store.
pub fn only_file(store: &Path, folder: &str) -> PathBuf {
    let [file] = files_in(&store.join(folder)).try_into().unwrap();
    file
}

/// Changes a JSON file.
pub fn edit_json(file: &Path, edit: impl FnOnce(&mut serde_json::Value)) {
    let mut json = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    edit(&mut json);
    fs::write(file, json.to_string()).unwrap();
}

/// A server under the limits of a shell's `ulimit`.
pub fn server_under(ulimit: &str) -> Server {
    let script = format!("ulimit {ulimit} && exec \"$0\" serve");
    Server::spawn(isolated("sh").args(["-c", &script, BINARY]))
}

pub fn connect(server: &Server) -> TcpStream {
    TcpStream::connect(server.url.strip_prefix("http://").unwrap()).unwrap()
}

/// One field of every trace on a page of the list.
pub fn listed(server: &Server, query: &str, field: &str) -> Vec<String> {
    let list = server.json(&format!("/api/traces?{query}"));
    let traces = list["traces"].as_array().unwrap().iter();
    traces.map(|trace| trace[field].as_str().unwrap().to_owned()).collect()
}

/// Sends the same upload 16 times at once, spread over the servers. Exactly one may be the first.
pub fn upload_at_once(servers: &[Server], content: &str) -> String {
    let upload = |server: &Server| {
        let response = server.post("/api/traces", content);
        (response.status().as_u16(), json(response))
    };
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let clients = servers.iter().cycle().take(16).map(|server| scope.spawn(|| upload(server)));
        clients.collect::<Vec<_>>().into_iter().map(|client| client.join().unwrap()).collect()
    });
    let count = |wanted| outcomes.iter().filter(|(status, _)| *status == wanted).count();
    assert_eq!((count(201), count(200)), (1, 15), "{outcomes:?}");
    let summary = &outcomes[0].1;
    assert!(outcomes.iter().all(|(_, other)| other == summary));
    summary["id"].as_str().unwrap().to_owned()
}

/// Ports for programs that cannot pick their own and say which.
pub fn free_ports<const N: usize>() -> [u16; N] {
    let listeners = [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.map(|listener| listener.local_addr().unwrap().port())
}

/// An upload that is sent by hand, a piece at a time.
pub struct SlowUpload(BufReader<TcpStream>);

impl SlowUpload {
    /// Sends the head, with these lines among its headers.
    pub fn begin(server: &Server, headers: &str) -> Self {
        let stream = connect(server);
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        let mut upload = Self(BufReader::new(stream));
        upload.send(&format!("POST /api/traces HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n\r\n"));
        upload
    }

    /// Sends the head and the first half, and returns the rest.
    pub fn half<'a>(server: &Server, content: &'a str) -> (Self, &'a str) {
        let mut upload = Self::begin(server, &format!("Content-Length: {}", content.len()));
        let (first, rest) = content.split_at(content.len() / 2);
        upload.send(first);
        (upload, rest)
    }

    pub fn send(&mut self, text: &str) {
        self.0.get_mut().write_all(text.as_bytes()).unwrap();
    }

    pub fn status(&mut self) -> u16 {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        line.split(' ').nth(1).unwrap().parse().unwrap()
    }
}
