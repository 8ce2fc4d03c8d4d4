//! Each format, as its tool writes it or its documentation describes it.

use std::fs;

use super::read;
use crate::model::requests::{Edge, RequestLog};
use crate::read::Limits;
use crate::read::testing::{TESTDATA, fixture};

/// 2026-03-01T14:03:20Z
const MILLIS: i64 = 1_772_373_800_000;
const NGINX: &str = r#"$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent" $msec $request_time"#;

fn try_read(bytes: impl AsRef<[u8]>, format: &str) -> Result<RequestLog, String> {
    read(bytes.as_ref(), Some(format), Limits::default()).map_err(|error| error.to_string())
}

fn file(name: &str) -> Vec<u8> {
    fs::read(format!("{TESTDATA}/requests/{name}")).unwrap()
}

/// Each request's start since 1970, or since the log's own origin, and its duration, in ms.
fn millis(log: &RequestLog) -> Vec<(i64, i64)> {
    let origin = log.origin.map_or(0, |origin| origin.as_nanosecond());
    let millis = |nanos: i128| (nanos / 1_000_000) as i64;
    let times = log.requests.iter().map(|it| (origin + i128::from(it.start.0), it.duration.0));
    times.map(|(start, duration)| (millis(start), millis(duration.into()))).collect()
}

/// Every tool saw the same four requests of 300 ms, so a start taken for an end is far out.
#[test]
fn real_logs_agree_with_the_server() {
    let server = String::from_utf8(file("server.csv")).unwrap();
    let starts = server.lines().skip(1).map(|row| row[..13].parse().unwrap());
    let starts: Vec<i64> = starts.collect();
    for (name, format, read_as, route) in [
        ("server.csv", "", "CSV", "request"),
        ("k6.json.gz", "", "k6 JSON", "http://127.0.0.1:18083/users/:id"),
        ("nginx.log", NGINX, "nginx log", "GET /users/:id"),
        ("nginx.json", "", "nginx log", "/users/:id"),
        ("caddy.json.gz", "", "Caddy log", "/users/:id"),
        ("traefik.json.gz", "", "Traefik log", "/users/:id"),
        ("pino.json.gz", "", "pino-http log", "/users/:id"),
        ("otlp.json.gz", "", "OTLP JSON", "GET /users/{id}"),
    ] {
        let log = try_read(file(name), format).unwrap();
        assert_eq!((&*log.format, log.names.values()), (read_as, &[route.to_owned()][..]));
        assert_eq!(log.requests.len(), starts.len(), "{name}");
        for ((start, duration), real) in millis(&log).into_iter().zip(&starts) {
            assert!((start - real).abs() < 40 && (295..350).contains(&duration), "{name}");
        }
    }
}

#[test]
fn json_is_read_alike_in_lines_indented_and_in_an_array() {
    for name in ["k6.json.gz", "pino.json.gz", "traefik.json.gz"] {
        let lines = String::from_utf8(fixture(&format!("requests/{name}"))).unwrap();
        let values: Vec<serde_json::Value> =
            lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let indented: Vec<String> = values.iter().map(|value| format!("{value:#}\r\n")).collect();
        let array = serde_json::Value::from(values);
        let expected = millis(&try_read(&lines, "").unwrap());
        let shapes = [
            lines.replace('\n', "\r"),
            indented.concat(),
            format!("{array}"),
            format!("{array:#}"),
        ];
        for text in shapes {
            assert_eq!(millis(&try_read(text, "").unwrap()), expected, "{name}");
        }
    }
    let cut = "[\n{\"start\": 1772373800001,\n \"duration_ms\": 7},\n{\"start\": 17";
    let log = try_read(cut, "").unwrap();
    assert_eq!(millis(&log), [(MILLIS + 1, 7)]);
    assert!(log.notes.concat().contains("breaks off at line 4"), "{:?}", log.notes);
}

#[test]
fn whole_seconds_keep_their_order_and_their_second() {
    let (coarse, exact) =
        (try_read(file("k6.csv.gz"), "").unwrap(), try_read(file("k6.json.gz"), "").unwrap());
    assert_eq!((coarse.whole_seconds, exact.whole_seconds), (Some(Edge::End), None));
    let seconds =
        |log| millis(log).into_iter().map(|(start, length)| ((start + length) / 1000, length));
    assert!(seconds(&coarse).eq(seconds(&exact)));
}

/// hey sent each request when the one before was answered.
#[test]
fn heys_offsets_are_starts() {
    let log = try_read(file("hey.csv"), "").unwrap();
    assert_eq!((log.origin, log.requests.len()), (None, 3));
    let dated = millis(&try_read(file("hey.csv"), "origin=2026-03-01T14:03:20Z").unwrap());
    assert_eq!(dated[0], (MILLIS + 1, 303));
    assert!((dated[0].0 + dated[0].1 - dated[1].0).abs() <= 2);
}

#[test]
fn each_way_to_write_one_request_gives_the_same() {
    for (format, text) in [
        ("", "timeStamp,elapsed,label,responseCode,Latency\n1772373800250,120,Home,200,80"),
        ("", "1772373800250,120,Home,200,OK,Thread Group 1-1,text,true,10"),
        ("", "timeStamp|elapsed|label\n2026/03/01 14:03:20.250|120|Home"),
        ("", "1772373800250000000,200,120000000,0,2,,b2s=,,0,GET,http://localhost/,"),
        (
            "",
            r#"{"seq":0,"code":200,"timestamp":"2026-03-01T15:03:20.25+01:00","latency":120000000,"bytes_out":0}"#,
        ),
        (
            "",
            r#"[2026-03-01T14:03:20.250Z] "GET / HTTP/2" 204 - 154 0 120 100 "10.0.0.1" "curl" "id" "host" "10.0.0.2:80""#,
        ),
        (
            "",
            r#"[2026-03-01T14:03:20.250Z] "GET / HTTP/1.1" 200 - via_upstream - "-" 0 135 120 119 "-" "curl" "id""#,
        ),
        ("", r#"{"start_time":"2026-03-01T14:03:20.250Z","duration":120,"response_flags":"-"}"#),
        ("%START_TIME(%s.%3f)% %RESPONSE_CODE% %DURATION%\\n", "1772373800.250 200 120"),
        ("log_format t '$status|${msec}|'\n  '$request_time';", "200|1772373800.370|0.120"),
        (
            "",
            "{\"level\":\"info\",\"msg\":\"up\"}\npod/a {\"level\":\"info\",\"time\":\"2026-03-01T14:03:20.37Z\",\"took\":\"120ms\"}",
        ),
        ("end=at,duration=http.d:us", r#"{"at":1772373800370,"http":{"d":1.2e5}}"#),
        (
            "",
            "Load test 3\r\n\r\nStart;Response time (ms)\r\n2026-03-01 14:03:20,25 UTC;120,0\r\n;\r\n",
        ),
        ("", "db_latency_ms\tlatency_s\tendTime\n3\t0.12\t1772373800370000"),
        ("", "started_at,finished_at\n2026-03-01 15:03:20.25 +0100 CET,2026-03-01T14:03:20.37Z"),
        ("tz=Europe/Paris", "start,duration\n2026-03-01T15:03:20.25,120ms"),
        ("start=timestamp,duration=took:ms", "timestamp,took\n1772373800.25,120"),
        ("status,end,duration_ms", "a,b,c\n200,1772373800.37,120"),
        ("start=2,duration=1:ms", "120,1772373800250"),
    ] {
        let log = try_read(text, format).map(|log| millis(&log));
        assert_eq!(log, Ok(vec![(MILLIS + 250, 120)]), "{text}");
    }
}

#[test]
fn what_is_ambiguous_is_asked_for() {
    let span = |service: &str| {
        format!(
            r#"{{"resourceSpans":[{{"resource":{{"attributes":[{{"key":"service.name","value":{{"stringValue":"{service}"}}}}]}},"scopeSpans":[{{"spans":[
            {{"kind":"SPAN_KIND_SERVER","parentSpanId":"1","startTimeUnixNano":1772373800250000000,"endTimeUnixNano":"1772373800370000000"}},
            {{"kind":3,"parentSpanId":"2","startTimeUnixNano":"1772373800260000000","endTimeUnixNano":"1772373800270000000"}}]}}]}}]}}"#
        )
    };
    let spans = span("cart") + &span("shop");
    assert_eq!(millis(&try_read(&spans, "service=cart").unwrap()), [(MILLIS + 250, 120)]);
    for (text, says) in [
        ("timestamp,duration_ms\n1772373800.25,120", "`start=timestamp` or `end=timestamp`"),
        (r#"{"time":1772373800.25,"latency":120}"#, "`end=time,duration=latency:ms`"),
        ("start,duration\n1772373800.25,120", "line 2: the duration `120` has no unit"),
        ("start,duration_ms\n12.5,120", "the time `12.5` has no unit"),
        ("start,duration_ms\n01/03/2026 14:03:20,120", "`01/03/2026 14:03:20` is no time"),
        (&String::from_utf8(file("nginx.log")).unwrap(), "log_format"),
        (&spans, "cart, shop"),
        ("start,duration_ms\n", "holds no requests"),
        ("", "empty"),
        (r#"[2026-03-01T14:03:20.250Z] "GET / HTTP/2" 200 - more 0 135 120 "-""#, "found no time"),
    ] {
        let message = try_read(text, "").unwrap_err();
        assert!(message.contains(says), "{text}: {message}");
    }
    assert!(try_read("x", "$remote_addr $status").unwrap_err().contains("$request_time"));
    assert!(try_read(file("nginx.log"), "$msec $request_time").unwrap_err().contains("line 1"));
}

#[test]
fn lines_that_are_left_out_are_counted() {
    let log = try_read("start_s,ms\n1.5,2\nstart_s,ms\n2.5,-\n3.5,4\n4", "").unwrap();
    assert_eq!(log.requests.len(), 2);
    assert!(log.notes.concat().contains("left out: 2. The first is line 4"), "{:?}", log.notes);
}

#[test]
fn any_line_ending_will_do() {
    let text = String::from_utf8(file("nginx.json")).unwrap();
    for ending in ["\r\n", "\r", "\n\n"] {
        assert_eq!(try_read(text.replace('\n', ending).trim_end(), ""), try_read(&text, ""));
    }
}

#[test]
fn no_cut_or_changed_byte_panics() {
    for (name, format) in [("nginx.log", NGINX), ("nginx.json", ""), ("hey.csv", "")] {
        let whole = file(name);
        let count = |bytes: &[u8]| try_read(bytes, format).map_or(0, |log| log.requests.len());
        for at in (0..whole.len()).step_by(3) {
            let changed = [&whole[..at], "é\"99999999999999999".as_bytes(), &whole[at..]].concat();
            assert!(count(&whole[..at]).max(count(&changed)) <= count(&whole));
        }
    }
}
