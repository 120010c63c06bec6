//! Access control, and the cookie that identifies a visitor.
//!
//! A server on a loopback address needs no token. Either way, a request must name this server as its
//! `Host`, and must not come from another site's page, which could otherwise use the visitor's browser
//! to reach the server.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::header::{
    AUTHORIZATION, CACHE_CONTROL, CONTENT_SECURITY_POLICY, HOST, HeaderName, HeaderValue, ORIGIN,
    REFERRER_POLICY, SET_COOKIE, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use cookie::{Cookie, SameSite};

use super::headers::{cookie, header};
use super::http_error::{ErrorFormat, HttpError, HttpResult};
use super::secret::Secret;
use crate::Result;
use crate::util::format;

const VISITOR_COOKIE: &str = "teralife";
const COOKIE_LIFETIME: cookie::time::Duration = cookie::time::Duration::days(365);
/// Only the replies from these paths, where a visit can begin, set cookies.
const PATHS_WITH_COOKIES: [&str; 3] = ["/", "/pattern", "/new"];

const SECURITY_POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; \
    form-action 'self'; frame-ancestors 'none'";
/// Every reply gets these, unless its route has set the same header.
const DEFAULT_HEADERS: [(HeaderName, &str); 4] = [
    (CONTENT_SECURITY_POLICY, SECURITY_POLICY),
    (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (REFERRER_POLICY, "same-origin"),
    (CACHE_CONTROL, "no-store"),
];

pub struct Auth {
    address: SocketAddr,
    /// `None` only on a loopback address.
    token: Option<Secret>,
    /// The names that a request's `Host` may have. There is at least one, and the first goes in the
    /// printed address.
    hosts: Vec<String>,
}

/// An address for other people to open.
pub struct ShareLink {
    pub url: String,
    /// Whether it works from other machines.
    pub is_reachable: bool,
}

impl Auth {
    /// `get_token` is called only if the address needs a token.
    pub fn new(
        address: SocketAddr,
        mut hosts: Vec<String>,
        get_token: impl FnOnce() -> Result<Secret>,
    ) -> Result<Self> {
        let mut token = None;
        if !address.ip().is_loopback() {
            token = Some(get_token()?);
            hosts.extend(sysinfo::System::host_name());
        }
        hosts.push("localhost".into());
        Ok(Self { address, token, hosts })
    }

    /// The address that the server prints, with its token if it has one.
    pub fn url(&self) -> String {
        let query = self.token.map(|token| format!("?token={token}")).unwrap_or_default();
        if self.address.ip().is_unspecified() {
            format!("http://{}:{}/{query}", self.hosts[0], self.address.port())
        } else {
            format!("http://{}/{query}", self.address)
        }
    }

    /// A link to the page with this query, for a visitor who sees the server at `origin`.
    pub fn link(&self, origin: &str, query: &str) -> ShareLink {
        let is_local = is_this_machine(origin);
        let url = match self.token {
            // The visitor's own address would be of no use to others, but the printed one is.
            Some(_) if is_local => format!("{}&{query}", self.url()),
            Some(token) => format!("{origin}/?token={token}&{query}"),
            None => format!("{origin}/?{query}"),
        };
        ShareLink { url, is_reachable: self.token.is_some() || !is_local }
    }

    /// The name includes the port, since browsers share cookies among a host's ports.
    fn token_cookie_name(&self) -> String {
        format!("teralife-token-{}", self.address.port())
    }

    /// Whether a `Host` header names this server. With a token, any IP address does.
    fn is_own_host(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        match ip_address(authority.host()) {
            Some(address) => address.is_loopback() || self.token.is_some(),
            None => self.hosts.iter().any(|own| own.eq_ignore_ascii_case(authority.host())),
        }
    }

    /// Refuses an unknown `Host`, and requests from another site's page.
    fn check_site(&self, headers: &HeaderMap) -> HttpResult<()> {
        let forbid = |why: String| Err(HttpError::new(StatusCode::FORBIDDEN, why));
        let host = header(headers, HOST).unwrap_or("");
        if !self.is_own_host(host) {
            return forbid(format!(
                "the Host {} is not this server's; its --allow-host adds a name",
                format::quoted(host)
            ));
        }
        if let Some(origin) = header(headers, ORIGIN)
            && !is_origin_of(origin, host)
        {
            return forbid(format!("the Origin {} is another site", format::quoted(origin)));
        }
        // Another site may link to this one, but may not embed or fetch it.
        let is_from_another_site =
            matches!(header(headers, "sec-fetch-site"), Some("cross-site" | "same-site"));
        let is_a_followed_link = header(headers, "sec-fetch-dest") == Some("document");
        if is_from_another_site && !is_a_followed_link {
            return forbid("the request comes from another site's page".into());
        }
        Ok(())
    }

    fn check_token(&self, request: &Request) -> HttpResult<()> {
        let Some(token) = self.token else { return Ok(()) };
        if self.tokens_in(request).any(|text| token.matches(&text)) {
            return Ok(());
        }
        Err(HttpError::new(
            StatusCode::UNAUTHORIZED,
            "this server needs its token, and yours is missing or out of date; \
             open the address that it printed, or ask for a new link",
        ))
    }

    /// All that a request offers as the token: in its query, its `Authorization` header and its cookie.
    fn tokens_in(&self, request: &Request) -> impl Iterator<Item = String> {
        let Query(query) =
            Query::<Vec<(String, String)>>::try_from_uri(request.uri()).unwrap_or_default();
        let in_query = query.into_iter().filter(|(key, _)| key == "token").map(|(_, value)| value);
        let authorization = header(request.headers(), AUTHORIZATION);
        let as_bearer = authorization.and_then(|value| value.strip_prefix("Bearer "));
        let in_cookie = cookie(request.headers(), &self.token_cookie_name());
        in_query.chain(as_bearer.map(String::from)).chain(in_cookie)
    }

    /// Checks a request, and returns its visitor's ID. That is a new ID if it has no valid cookie.
    fn identify(&self, request: &Request) -> HttpResult<Secret> {
        self.check_site(request.headers())?;
        self.check_token(request)?;
        match cookie(request.headers(), VISITOR_COOKIE).as_deref().and_then(Secret::parse) {
            Some(visitor) => Ok(visitor),
            None => Ok(Secret::new()?),
        }
    }

    /// The values of the `Set-Cookie` headers that keep a visitor's ID, and the token.
    fn cookies_for(&self, visitor: Secret) -> Vec<HeaderValue> {
        let mut cookies = vec![lasting_cookie(VISITOR_COOKIE, visitor)];
        cookies.extend(self.token.map(|token| lasting_cookie(&self.token_cookie_name(), token)));
        cookies
    }
}

/// The address that a host's name is, if it is one. An IPv6 address is in brackets.
fn ip_address(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

/// Whether an origin is `localhost` or a loopback address. One that names no host counts too.
fn is_this_machine(origin: &str) -> bool {
    let Ok(uri) = origin.parse::<Uri>() else { return true };
    let Some(host) = uri.host() else { return true };
    host == "localhost" || ip_address(host).is_some_and(|address| address.is_loopback())
}

/// Whether an origin is `SCHEME://` and then this host and port.
fn is_origin_of(origin: &str, host: &str) -> bool {
    origin.split_once("://").is_some_and(|(_, own_host)| own_host.eq_ignore_ascii_case(host))
}

fn lasting_cookie(name: &str, secret: Secret) -> HeaderValue {
    let cookie = Cookie::build((name, secret.to_string()))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .max_age(COOKIE_LIFETIME);
    cookie.to_string().parse().expect("a cookie is ASCII")
}

/// Middleware for every route. It refuses a request that may not pass, and otherwise gives the route
/// its visitor's ID. It then puts any error in the form that the client wants, and adds the default
/// headers and the cookies.
pub async fn check_request(
    State(auth): State<Arc<Auth>>,
    mut request: Request,
    next: Next,
) -> Response {
    let error_format = ErrorFormat::wanted_by(request.headers());
    let mut cookies = Vec::new();
    let reply = match auth.identify(&request) {
        Ok(visitor) => {
            if PATHS_WITH_COOKIES.contains(&request.uri().path()) {
                cookies = auth.cookies_for(visitor);
            }
            request.extensions_mut().insert(visitor);
            next.run(request).await
        }
        Err(refusal) => refusal.into_response(),
    };
    let mut reply = error_format.apply_to(reply);
    for (name, value) in DEFAULT_HEADERS {
        reply.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    for cookie in cookies {
        reply.headers_mut().append(SET_COOKIE, cookie);
    }
    reply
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
        let link = |auth: &Auth, origin| {
            let link = auth.link(origin, "shared=1");
            (link.url, link.is_reachable)
        };
        assert_eq!(link(&auth, "http://10.0.0.5"), (format!("http://10.0.0.5{query}"), true));
        assert_eq!(link(&auth, "http://[::1]"), (format!("http://lab:80{query}"), true));
        let local = Auth::new("127.0.0.1:80".parse().unwrap(), Vec::new(), Secret::new).unwrap();
        assert_eq!(link(&local, "http://localhost"), ("http://localhost/?shared=1".into(), false));
    }
}
