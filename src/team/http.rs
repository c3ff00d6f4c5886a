//! Requests to a server, through the environment's proxy and trusting the system's certificates.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;
use std::time::Duration;

use analysis::text::clean;
use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use ureq::http::{Method, Request, Response, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig, TlsProvider};
use ureq::{Agent, Body};

use super::tls;
use crate::base::failure::failure;
use crate::base::home::Home;
use crate::base::refusal::Refusal;
use crate::base::settings::{HOW_TO_MOVE, is_hosted};
use crate::store::link::{Link, credentials};

/// The route that records are sent to and read from.
pub const LOG: &str = "/api/v1/log";
/// The longest answer, and the longest line of a stream.
const MAX_BYTES: u64 = 64 << 20;
/// What a person waits for.
pub const PATIENCE: Duration = Duration::from_secs(10);

pub fn is_https(url: &str) -> bool {
    url.parse::<Uri>().is_ok_and(|uri| uri.scheme_str() == Some("https"))
}

/// Whether what is sent to `url` stays on this machine.
pub fn is_loopback(url: &str) -> bool {
    let is_ours = |host: &str| {
        let address = host.trim_matches(['[', ']']).parse::<std::net::IpAddr>();
        host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|ip| ip.to_canonical().is_loopback())
    };
    url.parse::<Uri>().is_ok_and(|uri| uri.host().is_some_and(is_ours))
}

/// It follows no redirect, and gives back an answer of any status.
pub fn agent_for(url: &str) -> Agent {
    let uses_tls = is_https(url)
        || ureq::Proxy::try_from_env().is_some_and(|proxy| proxy.uri().scheme_str() == Some("https"));
    let certificates = if uses_tls { tls::authorities() } else { Vec::new() };
    let roots: Vec<Certificate<'static>> =
        certificates.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    let tls = TlsConfig::builder()
        .provider(TlsProvider::Rustls)
        .unversioned_rustls_crypto_provider(tls::provider())
        .root_certs(RootCerts::Specific(Arc::new(roots)));
    let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).tls_config(tls.build());
    config.user_agent(concat!("agentmash/", env!("CARGO_PKG_VERSION"))).build().into()
}

#[derive(Clone)]
pub struct Server {
    agent: Agent,
    url: String,
    headers: Vec<(&'static str, String)>,
}

impl Server {
    pub fn at(url: &str) -> Result<Self> {
        if is_hosted(url) {
            let cause = "that is the Node client's hosted service, which agentmash never contacts";
            return Err(failure(cause, HOW_TO_MOVE));
        }
        let is_plain = |uri: Uri| {
            matches!(uri.scheme_str(), Some("http" | "https"))
                && uri.query().is_none()
                && uri.authority().is_some_and(|host| !host.as_str().contains('@'))
        };
        if !url.parse().is_ok_and(is_plain) {
            return Err(failure(
                "the server's address is not a plain http or https URL",
                "Write it like https://agentmash.example.com, with no password or query.",
            ));
        }
        let headers = vec![("x-agentmash-hooks", env!("CARGO_PKG_VERSION").to_owned())];
        Ok(Self { agent: agent_for(url), url: url.to_owned(), headers })
    }

    pub fn of(link: &Link) -> Result<Self> {
        let server = Self::at(&link.url)?.with("x-agentmash-room", &link.key);
        let known = [("x-agentmash-token", &link.token), ("x-agentmash-room-ref", &link.room_ref)];
        let known = known.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        Ok(known.fold(server.with_machine_secret(), |server, (name, value)| server.with(name, value)))
    }

    /// A home that cannot be written only goes unrecognised.
    pub fn with_machine_secret(self) -> Self {
        match Home::find().and_then(|home| credentials::machine_secret(&home, &self.url)) {
            Ok(secret) => self.with("x-agentmash-machine", &secret),
            Err(_) => self,
        }
    }

    pub fn with(mut self, header: &'static str, value: &str) -> Self {
        self.headers.push((header, value.to_owned()));
        self
    }

    pub fn get(&self, route: &str, within: Duration) -> Result<Value> {
        self.call(Method::GET, route, None, within)
    }

    pub fn post(&self, route: &str, body: &Value, within: Duration) -> Result<Value> {
        self.call(Method::POST, route, Some(body), within)
    }

    pub fn delete(&self, route: &str) -> Result<Value> {
        self.call(Method::DELETE, route, None, PATIENCE)
    }

    /// The lines of an answer that keeps coming, for as long as `within`.
    pub fn follow(
        &self,
        route: &str,
        within: Duration,
    ) -> Result<impl Iterator<Item = Result<Value>> + use<>> {
        let response = self.send(Method::GET, route, None, within)?;
        let (server, mut body) = (self.clone(), BufReader::new(response.into_body().into_reader()));
        Ok(std::iter::from_fn(move || {
            let mut line = Vec::new();
            match (&mut body).take(MAX_BYTES).read_until(b'\n', &mut line) {
                Ok(_) if !line.ends_with(b"\n") => None,
                Ok(_) => Some(server.parse(&line)),
                Err(error) => Some(Err(server.unreachable(error))),
            }
        }))
    }

    fn call(&self, method: Method, route: &str, body: Option<&Value>, within: Duration) -> Result<Value> {
        let mut response = self.send(method, route, body, within)?;
        let bytes = response.body_mut().with_config().limit(MAX_BYTES).read_to_vec();
        self.parse(&bytes.map_err(|error| self.unreachable(error))?)
    }

    fn send(
        &self,
        method: Method,
        route: &str,
        body: Option<&Value>,
        within: Duration,
    ) -> Result<Response<Body>> {
        let request = Request::builder().method(method).uri(format!("{}{route}", self.url));
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let fix = "Run `agentmash join` with the room's link again.";
        let unsendable = |_| failure("the key or token cannot be sent in a header", fix);
        let sent = match body {
            Some(body) => {
                let request = request.header("content-type", "application/json");
                self.run(request.body(serde_json::to_vec(body)?).map_err(unsendable)?, within)
            }
            None => self.run(request.body(()).map_err(unsendable)?, within),
        };
        let mut response = sent.map_err(|error| self.unreachable(error))?;
        if response.status().is_success() {
            return Ok(response);
        }
        let retry_after = retry_after(response.headers());
        let text = response.body_mut().with_config().limit(64 << 10).read_to_vec().unwrap_or_default();
        let answer: Value = serde_json::from_slice(&text).unwrap_or_default();
        let message =
            answer["error"].as_str().or(response.status().canonical_reason()).unwrap_or("no reason");
        let refusal = Refusal {
            status: response.status().as_u16(),
            code: clean(answer["code"].as_str().unwrap_or_default(), 60),
            message: clean(message, 300),
            is_explained: answer["error"].is_string(),
            retry_after: retry_after.map(|wait| wait.min(Duration::from_secs(120))),
        };
        if refusal.status == 404 && route.starts_with(LOG) && !refusal.code.starts_with("room_") {
            let like = "like a server that speaks only protocol 1, which agentmash cannot use";
            let fix = "Run `agentmash serve` in its place, then `agentmash init --server URL --force`.";
            return Err(failure(format!("{} has no {LOG}, {like}", self.url), fix));
        }
        Err(refusal.into())
    }

    fn run(
        &self,
        request: Request<impl ureq::AsSendBody>,
        within: Duration,
    ) -> Result<Response<Body>, ureq::Error> {
        self.agent.run(self.agent.configure_request(request).timeout_global(Some(within)).build())
    }

    fn parse(&self, bytes: &[u8]) -> Result<Value> {
        serde_json::from_slice(bytes).ok().filter(Value::is_object).ok_or_else(|| self.garbled())
    }

    pub fn garbled(&self) -> anyhow::Error {
        let cause = format!("{} does not answer like an agentmash server", self.url);
        failure(cause, "Check the address, and any proxy in between.")
    }

    fn unreachable(&self, error: impl std::fmt::Display) -> anyhow::Error {
        let cause = clean(&error.to_string(), 300);
        let fix = if cause.contains("invalid peer certificate") {
            "If the server's certificate is from your own authority, add that to the system's, or name its file in SSL_CERT_FILE."
        } else {
            "Check that the server is running and that this machine can reach it. Records wait here until then."
        };
        failure(format!("cannot reach {}: {cause}", self.url), fix)
    }
}

/// Text from a server as part of a path or a query.
pub fn escaped(text: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// How long an answer's `Retry-After` asks to be left alone, which it gives in seconds or as a date.
pub fn retry_after(headers: &ureq::http::HeaderMap) -> Option<Duration> {
    let value = headers.get("retry-after")?.to_str().ok()?.trim();
    value.parse().map(Duration::from_secs).ok().or_else(|| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok()?;
        Some(date.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
    })
}

#[cfg(test)]
mod tests {
    use super::{Server, is_hosted, is_loopback};

    /// Every request goes through a [`Server`]. Making one sends nothing.
    #[test]
    fn no_client_can_be_made_for_the_hosted_service() {
        for url in ["https://agentmash.dev", "http://API.AgentMash.dev.:443/x"] {
            assert!(Server::at(url).err().unwrap().to_string().contains("hosted service"), "{url}");
        }
        for url in
            ["http://agentmash.dev.example.com", "http://myagentmash.dev", "http://example.com/agentmash.dev"]
        {
            assert!(!is_hosted(url), "{url}");
        }
    }

    #[test]
    fn a_scheme_has_no_case() {
        assert!(super::is_https("HTTPS://example.com") && !super::is_https("http://example.com/https:"));
    }

    #[test]
    fn a_name_that_only_starts_like_loopback_is_not() {
        for host in ["localhost", "LocalHost:8787", "127.0.0.1:1/x", "127.8.9.1", "[::1]:8787"] {
            assert!(is_loopback(&format!("http://{host}")), "{host}");
        }
        for host in
            ["localhost.example.com", "127.0.0.1.example.com", "127.example.com", "localhost@example.com"]
        {
            assert!(!is_loopback(&format!("http://{host}")), "{host}");
        }
    }
}
