//! A browser trades a token for a cookie, and gives the cookie back.

use std::sync::Arc;

use axum::Form;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::http::header::{SET_COOKIE, WWW_AUTHENTICATE};
use axum::response::{Html, IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::App;
use super::problem::CHALLENGE;
use crate::pages::{self, Site};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    token: String,
    /// The page to go on to.
    next: String,
}

pub async fn ask(
    State(app): State<Arc<App>>,
    site: Site,
    Query(fields): Query<Fields>,
) -> Response {
    let next = own_page(&site, fields.next);
    if app.access.has_sign_in() {
        Html(pages::sign_in(&site, &next, None)).into_response()
    } else {
        Redirect::to(&next).into_response()
    }
}

pub async fn enter(
    State(app): State<Arc<App>>,
    site: Site,
    Form(fields): Form<Fields>,
) -> Response {
    let next = own_page(&site, fields.next);
    match app.access.sign_in(&fields.token) {
        Some(cookie) => ([(SET_COOKIE, cookie.to_string())], Redirect::to(&next)).into_response(),
        None => {
            let page = pages::sign_in(&site, &next, Some("That is not this server's token."));
            (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, CHALLENGE)], Html(page)).into_response()
        }
    }
}

pub async fn leave(State(app): State<Arc<App>>) -> impl IntoResponse {
    let form = format!("{}/sign-in", app.prefix());
    ([(SET_COOKIE, app.access.sign_out().to_string())], Redirect::to(&form))
}

/// `next` if it is a path on this server, and otherwise the home page. Browsers read `//host` and
/// `/\host` as another site, even with tabs or line breaks between the slashes.
fn own_page(site: &Site, next: String) -> String {
    let home = format!("{}/", site.prefix);
    let is_ours = next.strip_prefix(&home).is_some_and(|rest| {
        !rest.starts_with(['/', '\\']) && rest.bytes().all(|byte| byte.is_ascii_graphic())
    });
    if is_ours { next } else { home }
}
