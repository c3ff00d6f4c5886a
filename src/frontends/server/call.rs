//! A request as a handler sees it.

use std::cell::{Cell, OnceCell};
use std::net::IpAddr;
use std::sync::Arc;

use analysis::protocol::body::{Body, Invalid};
use axum::extract::WebSocketUpgrade;
use axum::http::HeaderMap;
use axum::http::uri::Authority;
use axum::response::Response;

use super::App;
use super::limits::{Rate, Spent};
use super::refusal::Refusal;
use super::store::{RoomId, hash};
use super::turns::Turn;

pub type Answer = Result<Response, Refusal>;

pub struct Call {
    pub app: Arc<App>,
    /// It came under `/api/v1`.
    pub v1: bool,
    pub headers: HeaderMap,
    pub query: Vec<(String, String)>,
    /// The value of the `{name}` in the route's path, if it has one.
    pub tail: String,
    pub ends_in_slash: bool,
    pub bytes: Vec<u8>,
    pub peer: IpAddr,
    pub now: i64,
    pub upgrade: Cell<Option<WebSocketUpgrade>>,
    pub parsed: OnceCell<Result<Body, Invalid>>,
    /// Handling the request fills these in, for the rate limit headers and the log line.
    pub spent: Cell<Option<Spent>>,
    pub room: Cell<Option<RoomId>>,
    /// It has one from when it reads many records until it is answered.
    pub turn: OnceCell<Turn>,
}

impl Call {
    /// Holds a secret of the client's machine, by which that is known again after it has lost its credential.
    pub const MACHINE: &str = "x-agentmash-machine";

    /// An empty header counts as absent, as does an empty query parameter.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim).filter(|value| !value.is_empty())
    }

    pub fn bearer(&self) -> Option<&str> {
        let (scheme, token) = self.header("authorization")?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
    }

    /// The hash of the machine's secret.
    pub fn machine(&self) -> Option<String> {
        self.header(Self::MACHINE).filter(|secret| secret.len() >= 16).map(hash)
    }

    pub fn version(&self) -> Option<&str> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-+".contains(&byte);
        self.header("x-agentmash-hooks").filter(|text| text.len() <= 32 && text.bytes().all(is_plain))
    }

    pub fn has_param(&self, name: &str) -> bool {
        self.query.iter().any(|(found, _)| found == name)
    }

    pub fn param(&self, name: &str) -> Option<&str> {
        let (_, value) = self.query.iter().find(|(found, _)| found == name)?;
        Some(value.as_str()).filter(|value| !value.is_empty())
    }

    pub fn is_on(&self, name: &str) -> bool {
        matches!(self.param(name), Some("1" | "true"))
    }

    /// A positive number of at most `most`. Anything else is the default.
    pub fn amount(&self, name: &str, default: i64, most: i64) -> i64 {
        let number =
            self.param(name).and_then(|text| text.parse::<f64>().ok()).filter(|number| *number > 0.0);
        number.map_or(default, |number| number.ceil() as i64).min(most)
    }

    pub fn list(&self, name: &str, most: usize) -> Vec<String> {
        let items = self.param(name).unwrap_or_default().split(',').map(str::trim);
        items.filter(|item| !item.is_empty()).take(most).map(str::to_owned).collect()
    }

    /// A developer's name in the query, spelled as it is stored.
    pub fn name(&self, name: &str) -> Option<String> {
        self.param(name).map(analysis::text::sanitise).filter(|name| !name.is_empty())
    }

    pub fn body(&self) -> Result<&Body, Refusal> {
        let content_type = self.header("content-type").unwrap_or_default();
        let is_json = content_type.to_lowercase().starts_with("application/json");
        if self.v1 && !is_json && !self.bytes.is_empty() {
            return Err(Refusal::new(415, "json_only", "send the body as application/json"));
        }
        Ok(self.parsed.get_or_init(|| Body::parse(&self.bytes)).as_ref().map_err(Invalid::clone)?)
    }

    pub fn spend(&self, rate: Rate, who: &str) -> Result<(), Refusal> {
        let spent = self.app.limits.spend(rate, who, self.now);
        self.spent.set(Some(spent));
        spent.allowed()
    }

    /// The client's address. Of `x-forwarded-for` only the last entry is trusted: our proxy added it, and the
    /// client could have made up the others.
    pub fn address(&self) -> IpAddr {
        let forwarded = self.headers.get_all("x-forwarded-for").iter().next_back();
        let last = forwarded.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
        last.filter(|_| self.app.config.behind_proxy).unwrap_or(self.peer).to_canonical()
    }

    /// The server's address, as its clients should write it.
    pub fn server_url(&self) -> String {
        let config = &self.app.config;
        config.public_url.clone().unwrap_or_else(|| {
            let secure = config.behind_proxy && self.header("x-forwarded-proto") == Some("https");
            let is_plain =
                |host: &&str| host.bytes().all(|b| b.is_ascii_alphanumeric() || b".-_:[]".contains(&b));
            let host = self.header("host").filter(is_plain).filter(|host| host.parse::<Authority>().is_ok());
            format!("{}://{}", if secure { "https" } else { "http" }, host.unwrap_or("127.0.0.1:8787"))
        })
    }
}

/// A new secret or id, with the prefix that says what it is.
pub fn fresh(prefix: &str, length: usize) -> Result<String, Refusal> {
    Ok(format!("{prefix}{}", crate::base::ids::random(length).map_err(anyhow::Error::from)?))
}

pub fn fresh_key() -> Result<String, Refusal> {
    fresh("mash_", 32)
}

pub fn fresh_id() -> Result<String, Refusal> {
    fresh("", crate::base::ids::RECORD)
}
