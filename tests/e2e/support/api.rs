//! An HTTP client for a server that a test started.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::{HeaderMap, Request, Response};

#[derive(Clone)]
pub struct Api {
    pub url: String,
    headers: BTreeMap<&'static str, String>,
    agent: ureq::Agent,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    /// The body, which must have come with this status.
    #[track_caller]
    pub fn is(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        serde_json::from_str(&self.text).unwrap_or_else(|_| self.text.clone().into())
    }

    #[track_caller]
    pub fn is_refusal(&self, status: u16, code: &str) {
        assert_eq!(self.is(status)["code"], code, "{}", self.text);
    }
}

impl Api {
    pub fn new(url: &str) -> Self {
        let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
        let agent = config.timeout_global(Some(Duration::from_secs(300))).build().into();
        // The Node client sends this even with no body.
        Self { url: url.to_owned(), headers: [("content-type", "application/json".to_owned())].into(), agent }
    }

    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut api = self.clone();
        api.headers.insert(name, value.to_owned());
        api
    }

    pub fn without(&self, name: &str) -> Self {
        let mut api = self.clone();
        api.headers.remove(name);
        api
    }

    /// The same credentials, at another server.
    pub fn at(&self, url: &str) -> Self {
        Self { headers: self.headers.clone(), ..Self::new(url) }
    }

    pub fn key(&self) -> &str {
        &self.headers["x-agentmash-room"]
    }

    fn open(&self, method: &str, path: &str, body: &[u8]) -> Result<Response<ureq::Body>, ureq::Error> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        if method == "POST" { self.agent.run(request.body(body)?) } else { self.agent.run(request.body(())?) }
    }

    pub fn try_send(&self, method: &str, path: &str, body: &[u8]) -> Result<Reply, ureq::Error> {
        let (head, mut body) = self.open(method, path, body)?.into_parts();
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, text: body.read_to_string()? })
    }

    #[track_caller]
    pub fn send(&self, method: &str, path: &str, body: &[u8]) -> Reply {
        self.try_send(method, path, body).unwrap()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, b"")
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, body.to_string().as_bytes())
    }

    /// The lines of a stream, until it ends or breaks. `None` when it is refused.
    pub fn try_lines(&self, path: &str) -> Option<impl Iterator<Item = String> + Send + use<>> {
        let response = self.open("GET", path, b"").ok().filter(|response| response.status() == 200)?;
        Some(BufReader::new(response.into_body().into_reader()).lines().map_while(Result::ok))
    }

    /// The pages of the log as they come, from `query` on.
    pub fn follow(&self, query: &str) -> impl Iterator<Item = Value> + Send + use<> {
        let lines = self.try_lines(&format!("/api/v1/log?follow=1&{query}")).expect("the stream was refused");
        lines.map(|line| serde_json::from_str(&line).unwrap())
    }

    /// Writes records to the log, and gives their statuses.
    #[track_caller]
    pub fn append(&self, records: Value) -> Vec<String> {
        let answer = self.post("/api/v1/log", json!({"records": records})).is(200);
        answer["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(|result| result["status"].as_str().unwrap().to_owned())
            .collect()
    }

    /// The whole log.
    #[track_caller]
    pub fn records(&self) -> Vec<Value> {
        let (mut records, mut after) = (Vec::new(), json!(0));
        loop {
            let page = self.get(&format!("/api/v1/log?after={after}")).is(200);
            records.extend(page["records"].as_array().unwrap().iter().cloned());
            after = page["cursor"].clone();
            if page["more"] == false {
                return records;
            }
        }
    }
}
