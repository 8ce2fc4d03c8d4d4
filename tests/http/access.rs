//! Tokens, sessions, and pages of other sites.

use reqwest::Method;
use reqwest::blocking::Response;

use crate::common::{BINARY, Server, eventually, header, isolated, problem};
use crate::support::{files_in, gc_log};

const TOKENS: [&str; 4] = ["--token", "may-write", "--read-token", "may-read"];

fn send(server: &Server, method: Method, path: &str, headers: &[(&str, &str)]) -> Response {
    let request = server.request(method, path);
    headers
        .iter()
        .fold(request, |request, &(name, value)| request.header(name, value))
        .send()
        .unwrap()
}

fn sign_in(server: &Server, form: &str) -> Response {
    let request = server.request(Method::POST, "/sign-in").body(form.to_owned());
    request.header("content-type", "application/x-www-form-urlencoded").send().unwrap()
}

#[test]
fn unsafe_or_contradictory_flags_stop_it_from_starting() {
    for (flags, word) in [
        (&["--listen", "0.0.0.0:0"][..], "--no-auth"),
        (&["--token", " "], "empty"),
        (&["--read-token", "r"], "needs --token"),
        (&["--token", "t", "--read-token", "t"], "differ"),
        (&["--token", "t", "--no-auth"], "not both"),
        (&["--public-url", "example.com/gc"], "expected a URL"),
        (&["--retention", "0d"], "at least 1s"),
    ] {
        // No store can be made here, so even a server that ignored the flags would not stay up.
        let mut serve = isolated(BINARY);
        serve.args(["serve", "--store", BINARY]).env("MMUSCOPE_LISTEN", "127.0.0.1:0");
        let output = serve.args(flags).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && message.contains(word), "{flags:?}: {message}");
    }
}

#[test]
fn each_token_opens_what_it_should_and_is_never_logged() {
    let mut server = Server::with(&[&TOKENS[..], &["--log", "trace"]].concat());
    server.token = Some("may-write".to_owned());
    let trace = format!("/api/traces/{}", server.upload_bytes("gc.log", gc_log(3)));
    let (mmu, raw) = (format!("{trace}/mmu"), format!("{trace}/raw"));
    for (token, read, write) in [
        (None, 401, [401; 3]),
        (Some("may-writ"), 401, [401; 3]),
        (Some("may-read"), 200, [403; 3]),
        (Some("may-write"), 200, [200, 200, 204]),
    ] {
        server.token = token.map(str::to_owned);
        for path in ["/api/traces", &trace, &mmu, "/metrics", "/api/openapi.json"] {
            assert_eq!(server.get(path).status(), read, "{token:?} {path}");
        }
        let writes =
            [server.get(&raw), server.post("/api/traces", gc_log(3)), server.delete(&trace)];
        assert_eq!(writes.map(|response| response.status()), write, "{token:?}");
        assert_eq!(server.text("/healthz") + &server.text("/readyz"), "ok\nok\n");
    }
    server.token = None;
    let in_query = server.get("/api/traces?token=may-write");
    assert!(header(&in_query, "www-authenticate").starts_with("Bearer"));
    sign_in(&server, "token=may-write");
    assert!(server.log().contains("/sign-in") && !server.log().contains("may-"));
}

#[test]
fn a_browser_signs_in_once_for_every_replica() {
    let (one, other) = (Server::with(&TOKENS), Server::with(&TOKENS));
    let asked = one.get("/?q=shop");
    assert_eq!(asked.status(), 401);
    assert!(asked.text().unwrap().contains(r#"value="/?q=shop""#));
    let wrong = sign_in(&one, "token=guess");
    assert_eq!((wrong.status().as_u16(), header(&wrong, "set-cookie")), (401, String::new()));

    for (token, upload) in [("may-read", 403), ("may-write", 201)] {
        let signed_in = sign_in(&one, &format!("token={token}&next=%2F%3Fq%3Dshop"));
        assert_eq!(header(&signed_in, "location"), "/?q=shop");
        let cookie = header(&signed_in, "set-cookie");
        assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"), "{cookie}");
        assert!(!cookie.contains(token) && !cookie.contains("Secure"), "{cookie}");
        let cookies = format!("theme=dark; {}", cookie.split(';').next().unwrap());
        assert_eq!(send(&other, Method::GET, "/api/traces", &[("cookie", &cookies)]).status(), 200);
        let post = other.request(Method::POST, "/api/traces").header("cookie", cookies);
        assert_eq!(post.body(gc_log(3)).send().unwrap().status(), upload);
    }
    assert!(header(&one.post("/sign-out", ""), "set-cookie").contains("Max-Age=0"));
}

#[test]
fn signing_out_ends_every_copy_of_that_session_and_no_other() {
    let one = Server::with(&TOKENS);
    let other = Server::with(&[&TOKENS[..], &["--store", one.store().to_str().unwrap()]].concat());
    let [ended, kept] = [(); 2].map(|()| {
        let cookie = header(&sign_in(&one, "token=may-read"), "set-cookie");
        cookie.split(';').next().unwrap().to_owned()
    });
    let home = |server, cookie| send(server, Method::GET, "/", &[("cookie", cookie)]);
    assert_eq!(header(&home(&other, &ended), "cache-control"), "no-store", "or Back shows it");
    assert_eq!(home(&one, &ended).status(), 200);

    assert_eq!(send(&one, Method::POST, "/sign-out", &[("cookie", &ended)]).status(), 303);
    assert_eq!(home(&one, &ended).status(), 401);
    eventually("the replica follows", || home(&other, &ended).status() == 401);
    assert_eq!([&one, &other].map(|server| home(server, &kept).status()), [200; 2]);
}

#[test]
fn signing_in_keeps_a_links_fragment() {
    let signed_in = sign_in(&Server::with(&TOKENS), "token=may-read&next=%2F%3Fq%3Dx%23detail");
    assert_eq!(header(&signed_in, "location"), "/?q=x#detail");
}

#[test]
fn signing_in_leads_to_no_other_site() {
    let server = Server::with(&TOKENS);
    for next in ["https://a.example", "//a.example", "/%5Ca.example", "/%09/a.example", "/%0A", ""]
    {
        let signed_in = sign_in(&server, &format!("token=may-read&next={next}"));
        assert_eq!(header(&signed_in, "location"), "/", "{next}");
    }
}

#[test]
fn a_page_of_another_site_may_not_write_in_any_mode() {
    for flags in [&[][..], &["--no-auth"], &TOKENS] {
        let mut server = Server::with(flags);
        server.token = Some("may-write".to_owned());
        let trace = format!("/api/traces/{}", server.upload_bytes("gc.log", gc_log(3)));
        for from in [
            ("origin", "https://other.example"),
            ("origin", "http://127.0.0.1:1"),
            ("origin", "null"),
            ("sec-fetch-site", "cross-site"),
            ("sec-fetch-site", "same-site"),
        ] {
            problem(send(&server, Method::POST, "/api/traces", &[from]), 403);
            problem(send(&server, Method::DELETE, &trace, &[from]), 403);
            assert_eq!(
                send(&server, Method::GET, &trace, &[from]).status(),
                200,
                "links still work"
            );
        }
        assert_eq!(files_in(&server.store()).len(), 3);
        assert_eq!(send(&server, Method::DELETE, &trace, &[("origin", &server.url)]).status(), 204);
    }
}

#[test]
fn on_loopback_it_answers_only_to_its_own_names() {
    let server = Server::with(&["--public-url", "https://gc.example"]);
    let status = |host| send(&server, Method::GET, "/api/traces", &[("host", host)]).status();
    assert_eq!(["localhost:7070", "127.0.0.1", "[::1]:80", "GC.example"].map(status), [200; 4]);
    assert_eq!(["other.example", "localhost.example", "127.0.0.1.example"].map(status), [421; 3]);
}

#[test]
fn everything_carries_a_strict_policy() {
    let server = Server::start();
    let trace = format!("/api/traces/{}", server.upload_bytes("gc.log", gc_log(3)));
    for path in
        ["/", "/nothing", "/healthz", &trace, &format!("{trace}/raw"), &format!("{trace}/mmu.svg")]
    {
        let response = server.get(path);
        let policy = header(&response, "content-security-policy");
        assert_eq!(header(&response, "x-content-type-options"), "nosniff", "{path}");
        assert!(policy.starts_with("default-src 'none'"), "{path}");
        assert_eq!(policy.contains("unsafe-inline"), path.ends_with(".svg"), "{path}");
        assert_eq!(policy.contains("script-src"), !path.ends_with(".svg"), "{path}");
    }
}
