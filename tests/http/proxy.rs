//! Behind a reverse proxy, under a path prefix.

use std::fs;
use std::process::Stdio;

use reqwest::Method;

use crate::common::{Process, Server, client, eventually, header, isolated, json};
use crate::manual::{DEPLOY, blocks};
use crate::support::{free_ports, gc_log, padded_log};

#[test]
fn the_public_url_gives_the_prefix_the_origin_and_a_secure_cookie() {
    let mut server = Server::with(&["--public-url", "https://tools.example/gc/", "--token", "t"]);
    let form =
        server.request(Method::POST, "/gc/sign-in").header("origin", "https://tools.example");
    let form = form.header("content-type", "application/x-www-form-urlencoded").body("token=t");
    let signed_in = form.send().unwrap();
    assert_eq!(header(&signed_in, "location"), "/gc/");
    let cookie = header(&signed_in, "set-cookie");
    assert!(cookie.contains("; Secure") && cookie.contains("; Path=/gc;"), "{cookie}");

    server.token = Some("t".to_owned());
    let id = server.upload_bytes("gc.log", gc_log(3));
    for prefix in ["/gc", ""] {
        assert_eq!(
            server.json(&format!("{prefix}/api/traces/{id}"))["url"],
            format!("/gc/traces/{id}")
        );
    }
    assert_eq!(server.text("/gc"), server.text("/gc/"));
    assert_eq!(server.get("/gcapi/traces").status(), 404);
    assert_eq!(server.json("/gc/api/openapi.json")["servers"][0]["url"], "/gc");
}

/// nginx with the `location` block of the manual, led to `upstream`.
fn nginx(folder: &std::path::Path, port: u16, upstream: &str) -> Process {
    let block = blocks(DEPLOY, "nginx").next().unwrap();
    let location = block.replace("http://127.0.0.1:7070", upstream);
    assert_ne!(location, block);
    let scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    let scratch = scratch.map(|kind| format!("{kind}_temp_path {kind};")).concat();
    let configuration = format!(
        "daemon off; master_process off; pid pid; events {{}}
         http {{ access_log off; {scratch} server {{ listen 127.0.0.1:{port}; {location} }} }}"
    );
    fs::write(folder.join("nginx.conf"), configuration).unwrap();
    let mut nginx = isolated("nginx");
    nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder).stderr(Stdio::null());
    Process(nginx.spawn().unwrap())
}

#[test]
#[ignore = "needs nginx"]
fn a_browser_works_through_nginx_whether_or_not_it_strips_the_prefix() {
    for stripping in ["", "/"] {
        let (folder, [port]) = (tempfile::tempdir().unwrap(), free_ports());
        let origin = format!("http://127.0.0.1:{port}");
        let server = Server::with(&["--public-url", &format!("{origin}/gc"), "--token", "t"]);
        let _nginx = nginx(folder.path(), port, &(server.url.clone() + stripping));
        let client = client();
        let request = |method, path: &str| client.request(method, format!("{origin}{path}"));
        eventually("nginx listens", || request(Method::GET, "/gc/healthz").send().is_ok());

        let form = request(Method::GET, "/gc/?q=a").send().unwrap().text().unwrap();
        assert!(form.contains(r#"action="/gc/sign-in""#) && form.contains(r#"value="/gc/?q=a""#));
        let post = |path| request(Method::POST, path).header("origin", &origin);
        let form = post("/gc/sign-in").header("content-type", "application/x-www-form-urlencoded");
        let cookie = header(&form.body("token=t").send().unwrap(), "set-cookie");
        let cookie = cookie.split(';').next().unwrap();

        let upload = post("/gc/api/traces").header("cookie", cookie).body(padded_log(0, 3 << 20));
        let summary = json(upload.send().unwrap());
        let get = |path: &str| request(Method::GET, path).header("cookie", cookie).send().unwrap();
        let page = get(summary["url"].as_str().unwrap()).text().unwrap();
        let links =
            page.split("=\"/").skip(1).map(|rest| rest.split(['"', '?', '#']).next().unwrap());
        let links: std::collections::BTreeSet<_> = links.collect();
        assert!(links.len() > 3, "{page}");
        for link in links {
            // The request log's address is for a PUT, and holds nothing until then.
            let exists = link.ends_with("/request-log") || get(&format!("/{link}")).status() != 404;
            assert!(link.starts_with("gc/") && exists, "{link}");
        }
    }
}
