//! Headless Chromium and Firefox, driven through the `chromedriver` and `geckodriver` on the `PATH`.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};

use fantoccini::actions::{InputSource, MOUSE_BUTTON_LEFT, MouseActions, PointerAction};
use fantoccini::elements::Element;
use fantoccini::key::Key;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::common::{self, Process, Server, eventually};

/// The readers of these tests live here.
pub const ZONE: &str = "Asia/Tokyo";

pub struct Browser {
    runtime: Runtime,
    client: Client,
    session: String,
    _driver: Process,
}

impl Browser {
    pub fn start() -> Self {
        Self::chromium(&json!({}), &[])
    }

    pub fn without_back_forward_cache() -> Self {
        Self::chromium(&json!({}), &["--disable-back-forward-cache"])
    }

    pub fn without_javascript() -> Self {
        Self::chromium(&json!({"profile.managed_default_content_settings.javascript": 2}), &[])
    }

    /// Chromium, and when that is done with, Firefox.
    pub fn both() -> impl Iterator<Item = Self> {
        [Self::start, Self::firefox].into_iter().map(|start| start())
    }

    fn chromium(preferences: &Value, more_flags: &[&str]) -> Self {
        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
        ];
        flags.extend(more_flags);
        // Chromium will not start as root with its sandbox on.
        flags.extend((output("id -u") == "0").then_some("--no-sandbox"));
        let capabilities = json!({
            "goog:chromeOptions": {"args": flags, "prefs": preferences},
            "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"},
        });
        let browser = Self::connect("chromedriver", "successfully on port ", &capabilities);
        browser.resize(1440, 900);
        browser
    }

    fn firefox() -> Self {
        let no_background_connections = json!({
            "app.normandy.enabled": false,
            "app.update.disabledForTesting": true,
            "browser.region.network.url": "",
            "datareporting.healthreport.uploadEnabled": false,
            "datareporting.policy.dataSubmissionEnabled": false,
            "dom.push.connection.enabled": false,
            "extensions.update.enabled": false,
            "media.gmp-manager.updateEnabled": false,
            "network.captive-portal-service.enabled": false,
            "network.connectivity-service.enabled": false,
            "services.settings.server": "data:,#remote-settings-dummy/v1",
            "toolkit.telemetry.enabled": false,
        });
        let capabilities = json!({"moz:firefoxOptions": {
            "binary": output("command -v firefox-esr || command -v firefox"),
            "args": ["--headless", "--width=1440", "--height=1000"],
            "prefs": no_background_connections,
            // Without it, a release build ignores `services.settings.server`.
            "env": {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},
        }});
        Self::connect("geckodriver", "Listening on 127.0.0.1:", &capabilities)
    }

    /// Starts a driver, which prints its port after `announcement`.
    fn connect(program: &str, announcement: &str, capabilities: &Value) -> Self {
        let mut command = Command::new(program);
        command.arg("--port=0").env("TZ", ZONE).stdout(Stdio::piped()).stderr(Stdio::null());
        if program == "geckodriver" {
            command.arg("--websocket-port=0");
        }
        let mut driver = Process(command.spawn().unwrap());
        let mut output = BufReader::new(driver.0.stdout.take().unwrap());
        let port =
            |line: String| Some(line.split_once(announcement)?.1.trim_end_matches('.').to_owned());
        let port = output.by_ref().lines().map_while(Result::ok).find_map(port).unwrap();
        let url = format!("http://127.0.0.1:{port}");
        std::thread::spawn(move || io::copy(&mut output, &mut io::sink()));

        let runtime = Runtime::new().unwrap();
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let client = runtime
            .block_on(builder.capabilities(capabilities.as_object().unwrap().clone()).connect(&url))
            .unwrap();
        let session =
            format!("{url}/session/{}", runtime.block_on(client.session_id()).unwrap().unwrap());
        Self { runtime, client, session, _driver: driver }
    }

    /// Uploads a file of `testdata`, opens its page, and returns its path in the API.
    pub fn open_trace(&self, server: &Server, name: &str, query: &str) -> String {
        let id = server.upload(name);
        self.open(&format!("{}/traces/{id}?{query}", server.url));
        format!("/api/traces/{id}")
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

    pub fn parameter(&self, name: &str) -> Option<String> {
        let url = url::Url::parse(&self.url()).unwrap();
        url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    /// Waits until an element's text holds `part`, however often the page is redrawn meanwhile.
    #[track_caller]
    pub fn shows(&self, selector: &str, part: &str) {
        let script = format!(
            "return document.readyState == 'complete' && document.querySelector({selector:?})?.innerText"
        );
        let text = || self.runtime.block_on(self.client.execute(&script, Vec::new()));
        eventually(part, || {
            text().is_ok_and(|text| text.as_str().is_some_and(|it| it.contains(part)))
        });
    }

    pub fn count(&self, selector: &str) -> u64 {
        self.run(&format!("return document.querySelectorAll({selector:?}).length"))
            .as_u64()
            .unwrap()
    }

    pub fn value(&self, selector: &str) -> String {
        self.runtime.block_on(self.find(selector).prop("value")).unwrap().unwrap()
    }

    pub fn focused(&self) -> Value {
        self.run("return document.activeElement.id")
    }

    /// Replaces a field's text, and presses Enter.
    pub fn enter(&self, selector: &str, text: &str) {
        self.runtime.block_on(self.find(selector).clear()).unwrap();
        self.press(selector, &format!("{text}{}", Key::Enter));
    }

    /// Drops files of text on the page, each given as its name and its content.
    pub fn drop_files(&self, files: &[(&str, &str)]) {
        self.run(&format!(
            "const dataTransfer = new DataTransfer();
             for (const [name, text] of {}) dataTransfer.items.add(new File([text], name));
             document.body.dispatchEvent(new DragEvent('drop', {{dataTransfer, bubbles: true, cancelable: true}}));",
            json!(files)
        ));
    }

    pub fn prefer_dark(&self) {
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": "dark"}]});
        self.devtools("Emulation.setEmulatedMedia", &features);
    }

    /// Delays every request, as a slow link does.
    pub fn delay_requests(&self, millis: u32) {
        self.devtools("Network.enable", &json!({}));
        let link = json!({"offline": false, "latency": millis, "downloadThroughput": -1, "uploadThroughput": -1});
        self.devtools("Network.emulateNetworkConditions", &link);
    }

    fn devtools(&self, name: &str, parameters: &Value) {
        self.command("goog/cdp/execute", &json!({"cmd": name, "params": parameters}));
    }

    pub fn resize(&self, width: u32, height: u32) {
        let size =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", &size);
    }

    pub fn run(&self, script: &str) -> Value {
        self.runtime.block_on(self.client.execute(script, Vec::new())).unwrap()
    }

    fn find(&self, selector: &str) -> Element {
        self.runtime.block_on(self.client.wait().for_element(Locator::Css(selector))).unwrap()
    }

    /// An element scrolled clear of the bars that stick to the window's edges.
    fn centred(&self, selector: &str) -> Element {
        let element = self.find(selector);
        self.run(&format!(
            "document.querySelector({selector:?}).scrollIntoView({{block: 'center'}})"
        ));
        element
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
        self.runtime.block_on(self.centred(selector).click()).unwrap();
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
        let element = self.centred(selector);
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

/// What a shell command prints.
fn output(command: &str) -> String {
    let output = Command::new("sh").args(["-c", command]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}
