//! Headless Chromium, driven through the `chromedriver` on the `PATH`.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use fantoccini::actions::{InputSource, MOUSE_BUTTON_LEFT, MouseActions, PointerAction};
use fantoccini::elements::Element;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::common::{self, Process, eventually};

pub struct Browser {
    runtime: Runtime,
    client: Client,
    session: String,
    _driver: Process,
}

impl Browser {
    pub fn start() -> Self {
        Self::with(json!({}))
    }

    pub fn without_javascript() -> Self {
        Self::with(json!({"profile.managed_default_content_settings.javascript": 2}))
    }

    fn with(preferences: Value) -> Self {
        let mut driver = Process(
            Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn().unwrap(),
        );
        let mut output = BufReader::new(driver.0.stdout.take().unwrap());
        let port = |line: String| {
            Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned())
        };
        let url = format!(
            "http://127.0.0.1:{}",
            output.by_ref().lines().map_while(Result::ok).find_map(port).unwrap()
        );
        std::thread::spawn(move || io::copy(&mut output, &mut io::sink()));

        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-background-networking",
            "--disable-component-update",
            "--window-size=1280,1000",
        ];
        // Chromium will not start as root with its sandbox on.
        flags.extend(
            (Command::new("id").arg("-u").output().unwrap().stdout == b"0\n")
                .then_some("--no-sandbox"),
        );
        let capabilities = json!({
            "goog:chromeOptions": {"args": flags, "prefs": preferences},
            "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"},
        });
        let runtime = Runtime::new().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let client = runtime
            .block_on(builder.capabilities(capabilities.as_object().unwrap().clone()).connect(&url))
            .unwrap();
        let session =
            format!("{url}/session/{}", runtime.block_on(client.session_id()).unwrap().unwrap());
        Self { runtime, client, session, _driver: driver }
    }

    pub fn open(&self, url: &str) {
        self.runtime.block_on(self.client.goto(url)).unwrap();
    }

    pub fn back(&self) {
        self.runtime.block_on(self.client.back()).unwrap();
    }

    pub fn url(&self) -> String {
        self.runtime.block_on(self.client.current_url()).unwrap().into()
    }

    /// Waits until the URL holds `part`. The scripts change the URL and the page together.
    pub fn reaches(&self, part: &str) {
        eventually(part, || self.url().contains(part));
    }

    pub fn resize(&self, width: u32, height: u32) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.command(
            "goog/cdp/execute",
            &json!({"cmd": "Emulation.setDeviceMetricsOverride", "params": size}),
        );
    }

    pub fn run(&self, script: &str) -> Value {
        self.runtime.block_on(self.client.execute(script, Vec::new())).unwrap()
    }

    fn find(&self, selector: &str) -> Element {
        self.runtime.block_on(self.client.wait().for_element(Locator::Css(selector))).unwrap()
    }

    pub fn text(&self, selector: &str) -> String {
        self.runtime.block_on(self.find(selector).text()).unwrap()
    }

    pub fn html(&self, selector: &str) -> String {
        self.runtime.block_on(self.find(selector).html(false)).unwrap()
    }

    pub fn is_ticked(&self, selector: &str) -> bool {
        self.runtime.block_on(self.find(selector).is_selected()).unwrap()
    }

    pub fn click(&self, selector: &str) {
        self.runtime.block_on(self.find(selector).click()).unwrap();
    }

    pub fn press(&self, selector: &str, keys: &str) {
        self.runtime.block_on(self.find(selector).send_keys(keys)).unwrap();
    }

    pub fn pick_files(&self, paths: &[&Path]) {
        self.press(
            "#files",
            &paths.iter().map(|path| path.to_str().unwrap()).collect::<Vec<_>>().join("\n"),
        );
    }

    /// Presses the mouse `from` pixels right of an element's middle, and lets go at `to`.
    pub fn drag(&self, selector: &str, from: f64, to: f64) {
        let element = self.find(selector);
        self.run(&format!(
            "document.querySelector({selector:?}).scrollIntoView({{block: 'center'}})"
        ));
        let mouse = MouseActions::new("mouse".to_owned())
            .then(PointerAction::MoveToElement { element, duration: None, x: from, y: 0.0 })
            .then(PointerAction::Down { button: MOUSE_BUTTON_LEFT })
            .then(PointerAction::MoveBy { duration: None, x: to - from, y: 0.0 })
            .then(PointerAction::Up { button: MOUSE_BUTTON_LEFT });
        self.runtime.block_on(self.client.perform_actions(mouse)).unwrap();
    }

    /// Asserts that the console stayed empty, and that every request went to `origin`.
    pub fn assert_quiet_and_only_at(&self, origin: &str) {
        assert_eq!(self.command("se/log", &json!({"type": "browser"})), json!([]));
        let log = self.command("se/log", &json!({"type": "performance"}));
        let events = log.as_array().unwrap().iter().map(|entry| {
            serde_json::from_str::<Value>(entry["message"].as_str().unwrap()).unwrap()
        });
        let urls: Vec<String> = events
            .filter_map(|event| {
                Some(event["message"]["params"]["request"]["url"].as_str()?.to_owned())
            })
            .collect();
        assert!(urls.iter().any(|url| url.starts_with(origin)), "no request was seen at all");
        let is_local =
            |url: &String| [origin, "data:", "chrome:"].iter().any(|start| url.starts_with(start));
        assert!(urls.iter().all(is_local), "{urls:?}");
    }

    /// One of chromedriver's own commands, beyond WebDriver's.
    fn command(&self, path: &str, body: &Value) -> Value {
        let request =
            common::client().post(format!("{}/{path}", self.session)).body(body.to_string());
        serde_json::from_str::<Value>(&request.send().unwrap().text().unwrap()).unwrap()["value"]
            .take()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.runtime.block_on(self.client.clone().close()).ok();
    }
}
