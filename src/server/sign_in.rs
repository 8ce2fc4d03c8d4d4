//! Signing in with a token, for a cookie, and signing out.

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::http::header::{SET_COOKIE, WWW_AUTHENTICATE};
use axum::http::{HeaderName, StatusCode};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::{Extension, Form};
use serde::Deserialize;

use super::problem::CHALLENGE;
use super::{App, Problem};
use crate::pages::{self, Site};
use crate::store::SessionId;

const CLEAR_SITE_DATA: HeaderName = HeaderName::from_static("clear-site-data");

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Fields {
    token: String,
    /// The page to go on to.
    next: String,
}

pub async fn form(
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

pub async fn sign_in(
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

/// Ends the session on every replica. If the store cannot record that, the cookie still goes.
pub async fn sign_out(
    State(app): State<Arc<App>>,
    session: Option<Extension<SessionId>>,
) -> impl IntoResponse {
    let recorded = match session {
        Some(Extension(session)) => app.store.sign_out(session).await.map_err(Problem::from),
        None => Ok(()),
    };
    let headers = [
        (SET_COOKIE, app.access.sign_out().to_string()),
        (CLEAR_SITE_DATA, "\"cache\"".to_owned()),
    ];
    (headers, recorded.map(|()| Redirect::to(&format!("{}/sign-in", app.prefix()))))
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
