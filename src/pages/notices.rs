//! The pages that say one thing: that something went wrong, or that the visitor must sign in.

use askama::Template;

use super::Site;

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    site: &'a Site,
    title: &'a str,
    detail: &'a str,
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage<'a> {
    site: &'a Site,
    next: &'a str,
    refusal: Option<&'a str>,
}

/// `title` is the status in words, and `detail` says what was found and what to do.
pub fn error(site: &Site, title: &str, detail: &str) -> String {
    ErrorPage { site, title, detail }.to_string()
}

/// A form that posts `token`, and `next` as given, to `/sign-in`.
pub fn sign_in(site: &Site, next: &str, refusal: Option<&str>) -> String {
    SignInPage { site, next, refusal }.to_string()
}
