//! The address by which people reach a server that stands behind a reverse proxy.

use std::str::FromStr;

use url::Url;

/// An `http` or `https` URL with a host, and perhaps a path.
#[derive(Clone, Debug)]
pub struct PublicUrl(Url);

impl PublicUrl {
    /// What every path begins with: nothing, or `/gc` without a final slash.
    pub fn prefix(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    /// As a browser writes it in `Origin`.
    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    pub fn is_secure(&self) -> bool {
        self.0.scheme() == "https"
    }
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // The prefix goes into links and into the cookie's path, where `;` and `//` have meanings.
        let is_plain = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && (url.username(), url.query(), url.fragment()) == ("", None, None)
                && !url.path().contains("//")
                && !url.path().contains(';')
        };
        let url = Url::parse(text).ok().filter(is_plain);
        url.map(Self)
            .ok_or("expected a URL such as https://gc.example.com or https://example.com/gc")
    }
}
