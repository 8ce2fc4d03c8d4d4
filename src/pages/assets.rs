//! The files of `static`, built into the binary.

use std::borrow::Cow;

use rust_embed::Embed;

#[derive(Embed)]
#[folder = "static"]
struct Static;

pub const STYLES: [&str; 5] = ["theme.css", "site.css", "trace.css", "answers.css", "plot.css"];

/// A file's media type and content.
pub fn asset(name: &str) -> Option<(&'static str, Cow<'static, [u8]>)> {
    let media_type = match name.rsplit_once('.')?.1 {
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => return None,
    };
    Some((media_type, Static::get(name)?.data))
}

/// A file's text, for the report to hold.
pub fn inline(name: &str) -> String {
    Static::get(name)
        .map(|file| String::from_utf8_lossy(&file.data).into_owned())
        .unwrap_or_default()
}
