//! The JSON that scripts written for `go tool trace` expect.

use serde_json::{Value, json};

use crate::common::{Server, problem};
use crate::support::gc_log;

fn server_with_pauses() -> (Server, String) {
    let server = Server::start();
    let route = format!("/traces/{}/mmu", server.upload_bytes("gc.log", gc_log(5)));
    (server, route)
}

#[test]
fn the_plot_starts_where_the_program_gets_nothing() {
    let (server, route) = server_with_pauses();
    let plot = server.json(&format!("{route}?mode=plot&flags=system|stw"));
    assert_eq!((&plot["xMin"], &plot["quantiles"]), (&json!(1_000_000), &Value::Null));
    let curve = plot["curve"].as_array().unwrap();
    assert_eq!(curve.len(), 100);
    for point in curve.iter().filter(|point| point[0].as_u64().unwrap() < 1_000_000_000) {
        let on_paper = (1.0 - 1e7 / point[0].as_f64().unwrap()).max(0.0);
        assert!((point[1].as_f64().unwrap() - on_paper).abs() < 1e-9, "{point}");
    }
    assert!(curve[99][0].as_u64().unwrap().abs_diff(plot["xMax"].as_u64().unwrap()) <= 1);

    let nothing = server.json(&format!("{route}?mode=plot&flags="));
    assert_eq!((&nothing["xMin"], &nothing["curve"][0]), (&json!(1), &json!([1, 1.0])));
}

#[test]
fn mut_adds_three_quantiles() {
    let (server, route) = server_with_pauses();
    let plot = server.json(&format!("{route}?mode=plot&flags=stw|mut"));
    assert_eq!(plot["quantiles"], json!([0.0, 0.001, 0.01, 0.05]));
    // Pauses are a hundredth of the time, so they fill the worst 0.1% of windows but not 5%.
    let row = &plot["curve"][0];
    assert_eq!((&row[1], &row[4]), (&json!(0.0), &json!(1.0)));
    assert!(row[2].as_f64().unwrap() < 0.002);
}

#[test]
fn details_are_on_the_files_own_clock() {
    let (server, route) = server_with_pauses();
    let worst = server.json(&format!("{route}?mode=details&window=10000000&flags=stw"));
    assert_eq!((&worst[0]["Time"], &worst[0]["MutatorUtil"]), (&json!(990_000_000), &json!(0.0)));
    assert_eq!(worst.as_array().unwrap().len(), 5);
    assert_eq!(server.json(&format!("{route}?mode=details&window=1000")), Value::Null);
}

#[test]
fn a_mistyped_flag_is_refused() {
    let (server, route) = server_with_pauses();
    assert!(
        problem(server.get(&format!("{route}?mode=plot&flags=stw|perproc")), 400)
            .contains("perProc")
    );
    assert!(problem(server.get(&format!("{route}?mode=details")), 400).contains("`window`"));
}
