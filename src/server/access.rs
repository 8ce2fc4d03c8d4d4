//! Who may do what.
//!
//! A browser lends its place on the network, and its cookies, to any page that it shows. So a
//! write must come from one of our own pages, and a server on loopback answers only to its own
//! names: a page on a name that was re-pointed at 127.0.0.1 would otherwise count as ours.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, COOKIE, HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use cookie::{Cookie, SameSite};
use jiff::Timestamp;

use super::{App, Problem, PublicUrl};
use crate::store::{SessionId, StoreError};

const SESSION_COOKIE: &str = "mmuscope_session";
const SESSION_LENGTH: cookie::time::Duration = cookie::time::Duration::days(30);

/// What the sender of a request may do. Handlers find it as an extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Anonymous,
    Reader,
    Writer,
}

impl Role {
    pub fn may_write(self) -> bool {
        self == Self::Writer
    }

    pub fn require(self, needed: Self) -> Result<(), Problem> {
        match self {
            _ if self >= needed => Ok(()),
            Self::Anonymous => Err(Problem::new(
                StatusCode::UNAUTHORIZED,
                "the token is missing or wrong; send `Authorization: Bearer TOKEN`, or sign in",
            )),
            _ => Err(Problem::new(
                StatusCode::FORBIDDEN,
                "this is the read token; to upload, delete or fetch a recording, use the write token",
            )),
        }
    }
}

/// A token, held only as a hash. Comparing two hashes takes the same time whatever they hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token(blake3::Hash);

impl Token {
    pub fn new(secret: &str) -> Self {
        Self(blake3::derive_key("mmuscope 1 access token", secret.trim().as_bytes()).into())
    }

    /// Any server with this token can check the signature, so signing in needs no shared state.
    fn signature(&self, SessionId { expiry, nonce }: SessionId) -> blake3::Hash {
        blake3::keyed_hash(self.0.as_bytes(), format!("{expiry}.{nonce}").as_bytes())
    }
}

/// A server's rules of access.
pub struct Access {
    /// With none, everyone may write.
    pub tokens: Vec<(Token, Role)>,
    pub on_loopback: bool,
    pub public_url: Option<PublicUrl>,
}

impl Access {
    /// What every path in a link begins with.
    pub fn prefix(&self) -> &str {
        self.public_url.as_ref().map_or("", PublicUrl::prefix)
    }

    pub fn has_sign_in(&self) -> bool {
        !self.tokens.is_empty()
    }

    /// The cookie for a browser that gave `secret`, if that is a token.
    pub fn sign_in(&self, secret: &str) -> Option<Cookie<'static>> {
        let (token, _) = self.find(secret)?;
        let expiry = Timestamp::now().as_second() + SESSION_LENGTH.whole_seconds();
        let nonce = uuid::Uuid::new_v4().as_u128();
        let signature = token.signature(SessionId { expiry, nonce });
        Some(self.cookie(format!("{expiry}.{nonce:x}.{signature}"), SESSION_LENGTH))
    }

    pub fn sign_out(&self) -> Cookie<'static> {
        self.cookie(String::new(), cookie::time::Duration::ZERO)
    }

    fn cookie(&self, value: String, lifetime: cookie::time::Duration) -> Cookie<'static> {
        let path = Some(self.prefix()).filter(|prefix| !prefix.is_empty()).unwrap_or("/");
        Cookie::build((SESSION_COOKIE, value))
            .path(path.to_owned())
            .max_age(lifetime)
            .http_only(true)
            .same_site(SameSite::Lax) // `Strict` would ask again for every link shared in a chat
            .secure(self.public_url.as_ref().is_some_and(PublicUrl::is_secure))
            .build()
    }

    fn find(&self, secret: &str) -> Option<&(Token, Role)> {
        let given = Token::new(secret);
        self.tokens.iter().find(|(token, _)| *token == given)
    }

    /// The sender's role, with the session that gives it if a cookie does.
    fn authenticate(&self, headers: &HeaderMap) -> Option<(Role, Option<SessionId>)> {
        if !self.has_sign_in() {
            return Some((Role::Writer, None));
        }
        match text(headers, AUTHORIZATION.as_str()).and_then(|h| h.split_once(' ')) {
            Some((scheme, secret)) if scheme.eq_ignore_ascii_case("bearer") => {
                self.find(secret).map(|&(_, role)| (role, None))
            }
            _ => (headers.get_all(COOKIE).iter())
                .flat_map(|line| Cookie::split_parse(String::from_utf8_lossy(line.as_bytes())))
                .flatten()
                .filter(|cookie| cookie.name() == SESSION_COOKIE)
                .find_map(|cookie| self.session(cookie.value(), Timestamp::now()))
                .map(|(role, session)| (role, Some(session))),
        }
    }

    fn session(&self, cookie: &str, now: Timestamp) -> Option<(Role, SessionId)> {
        let mut parts = cookie.splitn(3, '.');
        let expiry = parts.next()?.parse().ok().filter(|&expiry| expiry > now.as_second())?;
        let session = SessionId { expiry, nonce: u128::from_str_radix(parts.next()?, 16).ok()? };
        let signature = blake3::Hash::from_hex(parts.next()?).ok()?;
        let signer = self.tokens.iter().find(|(token, _)| token.signature(session) == signature);
        signer.map(|&(_, role)| (role, session))
    }

    fn check_host(&self, headers: &HeaderMap) -> Result<(), Problem> {
        let Some(given) = headers.get(HOST).filter(|_| self.on_loopback) else { return Ok(()) };
        let is_ours = |host: &str| {
            host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
                || host.eq_ignore_ascii_case("localhost")
                || self.public_url.as_ref().is_some_and(|url| host.eq_ignore_ascii_case(url.host()))
        };
        if Authority::try_from(given.as_bytes()).is_ok_and(|given| is_ours(given.host())) {
            return Ok(());
        }
        let detail = format!(
            "this server listens on loopback and is not {given:?}; \
             behind a proxy, give it the proxy's address with --public-url"
        );
        Err(Problem::new(StatusCode::MISDIRECTED_REQUEST, detail))
    }

    /// Browsers say where a request comes from in `Sec-Fetch-Site`, though over plain HTTP only
    /// in `Origin`. A request with neither is not from a page.
    fn check_origin(&self, headers: &HeaderMap) -> Result<(), Problem> {
        let is_ours = |origin: &str| {
            origin.split_once("://").is_some_and(|(_, at)| Some(at) == text(headers, HOST.as_str()))
                || self.public_url.as_ref().is_some_and(|url| url.origin() == origin)
        };
        let allowed = match (text(headers, "sec-fetch-site"), headers.get(ORIGIN)) {
            (Some(site), _) => matches!(site, "same-origin" | "none"),
            (None, Some(origin)) => origin.to_str().is_ok_and(is_ours),
            (None, None) => true,
        };
        let detail = "a page of another site may not write here; \
                      if it is this server's own page behind a proxy, set --public-url";
        allowed.then_some(()).ok_or_else(|| Problem::new(StatusCode::FORBIDDEN, detail))
    }
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    str::from_utf8(headers.get(name)?.as_bytes()).ok()
}

/// For every route: refuses other sites, and finds the sender's [`Role`] and session.
pub async fn identify(
    State(app): State<Arc<App>>,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    app.access.check_host(request.headers())?;
    if !request.method().is_safe() {
        app.access.check_origin(request.headers())?;
    }
    let (role, session) =
        app.access.authenticate(request.headers()).unwrap_or((Role::Anonymous, None));
    let mut has_ended = false;
    if let Some(session) = session {
        request.extensions_mut().insert(session);
        let signed_out = app.store.is_signed_out(session).await;
        has_ended = !matches!(signed_out, Ok(false));
        // The open routes go on working while the store is unavailable.
        request.extensions_mut().insert(signed_out.err());
    }
    request.extensions_mut().insert(if has_ended { Role::Anonymous } else { role });
    Ok(next.run(request).await)
}

/// For the routes that are not open: reading takes a reader, and anything else a writer.
pub async fn require_role(request: Request, next: Next) -> Result<Response, Problem> {
    if let Some(Some(unverified)) = request.extensions().get::<Option<StoreError>>() {
        return Err(unverified.clone().into());
    }
    let role = request.extensions().get().copied().unwrap_or(Role::Anonymous);
    role.require(if request.method().is_safe() { Role::Reader } else { Role::Writer })?;
    Ok(next.run(request).await)
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;

    use super::*;

    fn access(write: &str) -> Access {
        let tokens = vec![(Token::new(write), Role::Writer), (Token::new("look"), Role::Reader)];
        Access { tokens, on_loopback: false, public_url: None }
    }

    #[test]
    fn a_session_ends_with_its_time_or_its_token_and_cannot_be_prolonged() {
        let cookie = access("old").sign_in("old").unwrap();
        let (session, now) = (cookie.value(), Timestamp::now());
        let role = |token, cookie: &str, now| access(token).session(cookie, now).map(|it| it.0);
        assert_eq!(role("old", session, now), Some(Role::Writer));
        assert_eq!(role("old", session, now + (31 * 24).hours()), None);
        assert_eq!(role("new", session, now), None);
        assert_eq!(role("old", &format!("9{session}"), now), None);
    }
}
