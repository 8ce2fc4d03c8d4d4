//! Rates and forecasts of real recordings, against the runtimes' own figures.

use std::io::Read;

use flate2::read::GzDecoder;
use serde_json::Value;

use crate::common::{Server, fixture};

const G1_LOG: &str = "jvm/g1-17-ergo-burst.log.gz";

fn answer(server: &Server, id: &str, name: &str) -> Value {
    server.json(&format!("/api/traces/{id}/{name}"))
}

#[test]
fn the_forecast_beats_g1_and_the_decaying_average() {
    let server = Server::start();
    let backtest = &answer(&server, &server.upload(G1_LOG), "prediction")["backtest"];
    let error = |method: &str| backtest[method]["mean_absolute_error_ns"].as_f64().unwrap() / 1e6;
    // These three were worked out from the log's text by a separate script.
    assert_eq!(backtest["count"], 155);
    assert!((error("runtime") - 5.14).abs() < 0.01);
    assert!((error("decaying_average") - 4.86).abs() < 0.01);
    assert!(error("forecast") < 4.86, "{backtest}");
    assert!((0.90..=0.99).contains(&backtest["bound_held"].as_f64().unwrap()), "{backtest}");
}

#[test]
fn cutting_a_log_short_changes_no_earlier_forecast() {
    let server = Server::start();
    for name in [G1_LOG, "v8/node20-nvp.log.gz", "ark/synthetic-g1-detailed.log.gz"] {
        let mut log = String::new();
        GzDecoder::new(&*fixture(name)).read_to_string(&mut log).unwrap();
        let lines: Vec<&str> = log.split_inclusive('\n').collect();
        let forecasts = |lines: &[&str]| -> Vec<[Value; 2]> {
            let prediction =
                answer(&server, &server.upload_bytes(name, lines.concat()), "prediction");
            let points = prediction["points"].as_array().unwrap().iter();
            points.map(|point| ["predicted_ns", "upper_ns"].map(|key| point[key].clone())).collect()
        };
        let whole = forecasts(&lines);
        for fifths in 1..5 {
            let cut = forecasts(&lines[..lines.len() * fifths / 5]);
            // The cut may fall inside the last pause's own lines.
            let earlier = cut.len() - 1;
            assert!(earlier > 10 && cut.len() < whole.len(), "{name}");
            assert_eq!(cut[..earlier], whole[..earlier], "{name}");
        }
    }
}

#[test]
fn the_scavenge_speed_is_v8s_own() {
    let server = Server::start();
    for (name, form) in
        [("v8/node20-nvp.log.gz", "scavenge"), ("v8/node26-nvp-json.log.gz", "scavenge-survivors")]
    {
        let rates = answer(&server, &server.upload(name), "rates");
        let speeds = rates["speeds"].as_array().unwrap();
        let speed = speeds.iter().find(|speed| speed["speed"] == form).unwrap();
        let [ours, own] =
            ["recent_bytes_per_ms", "runtime_bytes_per_ms"].map(|key| speed[key].as_f64().unwrap());
        assert!((ours / own - 1.0).abs() < 0.01, "{name}: {speed}");
    }
}
