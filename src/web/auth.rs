//! Access control, and the cookie that identifies a visitor.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::header::{self as name, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use cookie::{Cookie, SameSite};

use super::headers::{cookie, header};
use super::http_error::{ErrorFormat, HttpError, HttpResult};
use crate::Result;
use crate::util::format;

const VISITOR_COOKIE: &str = "teralife";
const SECURITY_POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; \
    form-action 'self'; frame-ancestors 'none'";

/// 128 random bits: a visitor's ID, or the token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Secret(u128);

impl Secret {
    pub fn new() -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| std::io::Error::other(error.to_string()))?;
        Ok(Self(u128::from_le_bytes(bytes)))
    }

    pub fn parse(text: &str) -> Option<Self> {
        u128::from_str_radix(text, 16).ok().filter(|_| text.len() == 32).map(Self)
    }

    /// Compares in constant time, so that timing does not reveal the token.
    fn matches(self, text: &str) -> bool {
        constant_time_eq::constant_time_eq(self.to_string().as_bytes(), text.as_bytes())
    }
}

impl fmt::Display for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

pub struct Auth {
    address: SocketAddr,
    /// There is one unless the address is loopback.
    token: Option<Secret>,
    /// The names that a request's `Host` may have. The first goes in the printed address.
    hosts: Vec<String>,
}

impl Auth {
    /// `token` is called only if the address needs one.
    pub fn new(
        address: SocketAddr,
        mut hosts: Vec<String>,
        token: impl FnOnce() -> Result<Secret>,
    ) -> Result<Self> {
        let token = (!address.ip().is_loopback()).then(token).transpose()?;
        if token.is_some() {
            hosts.extend(sysinfo::System::host_name());
        }
        hosts.push("localhost".into());
        Ok(Self { address, token, hosts })
    }

    pub fn url(&self) -> String {
        let token = self.token.map(|token| format!("?token={token}")).unwrap_or_default();
        match self.address.ip().is_unspecified() {
            true => format!("http://{}:{}/{token}", self.hosts[0], self.address.port()),
            false => format!("http://{}/{token}", self.address),
        }
    }

    /// The address at which other people open a page with this query, for a visitor who sees the
    /// server at `origin`, and whether it works from other machines.
    pub fn link(&self, origin: &str, query: &str) -> (String, bool) {
        let host = origin.parse::<Uri>().ok().and_then(|uri| uri.host().map(String::from));
        let is_local = host.is_none_or(|host| {
            let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
            address.map_or(host == "localhost", |address| address.is_loopback())
        });
        match self.token {
            Some(_) if is_local => (format!("{}&{query}", self.url()), true),
            Some(token) => (format!("{origin}/?token={token}&{query}"), true),
            None => (format!("{origin}/?{query}"), !is_local),
        }
    }

    /// The name includes the port, since browsers share cookies among a host's ports.
    fn token_cookie(&self) -> String {
        format!("teralife-token-{}", self.address.port())
    }

    /// Refuses an unknown `Host`, and requests from another site's page.
    fn check_site(&self, headers: &HeaderMap) -> HttpResult<()> {
        let forbid = |why: String| Err(HttpError::new(StatusCode::FORBIDDEN, why));
        let host = header(headers, name::HOST).unwrap_or("");
        let is_ours = host.parse::<Authority>().is_ok_and(|authority| {
            match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
                Ok(address) => address.is_loopback() || self.token.is_some(),
                Err(_) => self.hosts.iter().any(|own| own.eq_ignore_ascii_case(authority.host())),
            }
        });
        if !is_ours {
            return forbid(format!(
                "the Host {} is not this server's; its --allow-host adds a name",
                format::quoted(host)
            ));
        }
        let is_own_page = |origin: &str| {
            origin.split_once("://").is_some_and(|(_, from)| from.eq_ignore_ascii_case(host))
        };
        if let Some(origin) = header(headers, name::ORIGIN).filter(|&origin| !is_own_page(origin)) {
            return forbid(format!("the Origin {} is another site", format::quoted(origin)));
        }
        // Another site may link to this one, but may not embed or fetch it.
        let is_foreign =
            matches!(header(headers, "sec-fetch-site"), Some("cross-site" | "same-site"));
        if is_foreign && header(headers, "sec-fetch-dest") != Some("document") {
            return forbid("the request comes from another site's page".into());
        }
        Ok(())
    }

    /// The token may be in the query, in an `Authorization` header or in a cookie.
    fn check_token(&self, request: &Request) -> HttpResult<()> {
        let Some(token) = self.token else { return Ok(()) };
        let query =
            Query::<Vec<(String, String)>>::try_from_uri(request.uri()).unwrap_or_default().0;
        let in_query = query.into_iter().filter(|(key, _)| key == "token").map(|(_, value)| value);
        let bearer = header(request.headers(), name::AUTHORIZATION)
            .and_then(|value| value.strip_prefix("Bearer "));
        let mut shown = in_query
            .chain(bearer.map(String::from))
            .chain(cookie(request.headers(), &self.token_cookie()));
        match shown.any(|text| token.matches(&text)) {
            true => Ok(()),
            false => Err(HttpError::new(
                StatusCode::UNAUTHORIZED,
                "this server needs its token, and yours is missing or out of date; \
                 open the address that it printed, or ask for a new link",
            )),
        }
    }
}

/// Middleware for every route. It passes the visitor's ID to the route, and sets it as a cookie.
pub async fn check_request(
    State(auth): State<Arc<Auth>>,
    request: Request,
    next: Next,
) -> Response {
    let error_format = ErrorFormat::wanted_by(request.headers());
    let (reply, cookies) = match authorize_and_run(&auth, request, next).await {
        Ok(passed) => passed,
        Err(error) => (error.into_response(), Vec::new()),
    };
    let mut reply = error_format.apply_to(reply);
    for (key, value) in [
        (name::CONTENT_SECURITY_POLICY, SECURITY_POLICY),
        (name::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (name::REFERRER_POLICY, "same-origin"),
        (name::CACHE_CONTROL, "no-store"),
    ] {
        reply.headers_mut().entry(key).or_insert(HeaderValue::from_static(value));
    }
    for (key, secret) in cookies {
        let cookie = Cookie::build((key, secret.to_string()))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax);
        let cookie = cookie.max_age(cookie::time::Duration::days(365)).to_string();
        reply.headers_mut().append(name::SET_COOKIE, cookie.parse().expect("a cookie is ASCII"));
    }
    reply
}

/// The route's reply, and the cookies to set.
async fn authorize_and_run(
    auth: &Auth,
    mut request: Request,
    next: Next,
) -> HttpResult<(Response, Vec<(String, Secret)>)> {
    auth.check_site(request.headers())?;
    auth.check_token(&request)?;
    let known = cookie(request.headers(), VISITOR_COOKIE).as_deref().and_then(Secret::parse);
    let visitor = known.map_or_else(Secret::new, Ok)?;
    let mut cookies = Vec::new();
    if matches!(request.uri().path(), "/" | "/pattern" | "/new") {
        cookies.push((VISITOR_COOKIE.into(), visitor));
        cookies.extend(auth.token.map(|token| (auth.token_cookie(), token)));
    }
    request.extensions_mut().insert(visitor);
    Ok((next.run(request).await, cookies))
}

#[cfg(test)]
mod tests {
    use axum::body::Body;

    use super::*;

    #[test]
    fn a_non_loopback_server_needs_the_token() {
        let auth =
            Auth::new("0.0.0.0:80".parse().unwrap(), vec!["lab".into()], Secret::new).unwrap();
        let token = auth.url().strip_prefix("http://lab:80/?token=").unwrap().to_owned();
        let accepts = |query: &str, key: &str, value: &str| {
            auth.check_token(&Request::get(query).header(key, value).body(Body::empty()).unwrap())
                .is_ok()
        };
        assert!(accepts(&format!("/?size=9&token={token}"), "accept", ""));
        assert!(accepts("/", "authorization", &format!("Bearer {token}")));
        assert!(accepts("/", "cookie", &format!("a=b; teralife-token-80={token}")));
        assert!(!accepts("/", "cookie", &format!("teralife={token}")));
        assert!(!accepts("/?token=", "authorization", "Bearer "));
        assert!(!accepts(&format!("/?token={}", &token[1..]), "accept", ""));
    }

    #[test]
    fn a_link_has_the_token_and_an_address_that_others_can_reach() {
        let auth =
            Auth::new("0.0.0.0:80".parse().unwrap(), vec!["lab".into()], Secret::new).unwrap();
        let query = format!("/?token={}&shared=1", auth.token.unwrap());
        let link = |auth: &Auth, origin| auth.link(origin, "shared=1");
        assert_eq!(link(&auth, "http://10.0.0.5"), (format!("http://10.0.0.5{query}"), true));
        assert_eq!(link(&auth, "http://[::1]"), (format!("http://lab:80{query}"), true));
        let local = Auth::new("127.0.0.1:80".parse().unwrap(), Vec::new(), Secret::new).unwrap();
        assert_eq!(link(&local, "http://localhost"), ("http://localhost/?shared=1".into(), false));
    }
}
