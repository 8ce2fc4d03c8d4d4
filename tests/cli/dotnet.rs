//! A .NET trace through the answers that depend on its runtime.

use crate::shell::Shell;

#[test]
fn slow_requests_are_told_apart_by_cause() {
    let shell = Shell::new();
    shell.copy("dotnet/net8-service.nettrace.gz", "trace");
    shell.copy("dotnet/net8-service-requests.csv.gz", "log");
    let answer = shell.json("findings trace --budget 100ms --work 1ms --requests log");
    // Of the 29 over the budget, 18 are those that the service makes sleep. One of them also met a pause.
    assert_eq!(
        (&answer["verdict"], &answer["measured"]["over_budget"]),
        (&"gc".into(), &29.into())
    );
    assert!((11..=12).contains(&answer["measured"]["slow_by_gc"].as_u64().unwrap()));
    assert!(answer["findings"][0]["advice"].as_str().unwrap().contains("GC.Collect"));
}

#[test]
fn settings_are_hexadecimal() {
    let shell = Shell::new();
    shell.copy("dotnet/net8-steady.nettrace.gz", "trace");
    // Its generation 0 holds 16 MiB, so half of that takes about twice the collections.
    let collections = &shell.json("what-if trace --set DOTNET_GCgen0size=800000")["collections"];
    let ratio = collections["predicted"].as_f64().unwrap() / collections["now"].as_f64().unwrap();
    assert!((1.7..2.3).contains(&ratio), "{collections}");
    let findings = shell.json("findings trace --budget 20ms")["findings"].to_string();
    assert!(findings.contains(r#""settings":["DOTNET_GCgen0size=0x"#), "{findings}");
}
