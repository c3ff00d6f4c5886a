//! Slack and Telegram on loopback. They refuse what the real services document as too much or malformed, and also
//! what the real ones would turn into a mention, a link or formatting.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const SECRET: &str = "Hush0hush0hush";
const LIMITED_FOR: Duration = Duration::from_secs(2);

pub struct StandIn {
    url: String,
    accepted: Arc<Mutex<Vec<Value>>>,
    pub refusals: Arc<AtomicUsize>,
}

impl StandIn {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let stand_in = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            accepted: Arc::default(),
            refusals: Arc::default(),
        };
        let (accepted, refusals) = (Arc::clone(&stand_in.accepted), Arc::clone(&stand_in.refusals));
        std::thread::spawn(move || {
            let (mut last, mut limited, mut unanswered) = (None::<Instant>, None::<Instant>, Vec::new());
            for mut stream in listener.incoming().flatten() {
                let (path, body) = request(&stream);
                let is_hasty = last.is_some_and(|last| last.elapsed() < Duration::from_secs(1));
                last = Some(Instant::now());
                // Under /limited/HOW/, the first request is refused, as is any that comes too soon after it.
                let path = match path.strip_prefix("/limited/").and_then(|rest| rest.split_once('/')) {
                    Some((how, _)) if limited.is_none_or(|since| since.elapsed() < LIMITED_FOR) => {
                        refusals.fetch_add(1, Ordering::Relaxed);
                        limited = Some(Instant::now());
                        let _ = stream.write_all(too_many_requests(how).as_bytes());
                        continue;
                    }
                    Some((_, rest)) => format!("/{rest}"),
                    None => path,
                };
                let (status, answer) = match path.split('/').collect::<Vec<_>>()[1..] {
                    ["services", SECRET] => {
                        slack(&body).map_or_else(|why| (400, why.into()), |()| (200, "ok".into()))
                    }
                    [bot, "sendMessage"] if bot == format!("bot1:{SECRET}") => {
                        let verdict = if is_hasty { Err("Too Many Requests") } else { telegram(&body) };
                        let answer = json!({"ok": verdict.is_ok(), "description": verdict.err()});
                        (if verdict.is_ok() { 200 } else { 400 }, answer.to_string())
                    }
                    ["declining", ..] => {
                        (200, json!({"ok": false, "description": "chat not found"}).to_string())
                    }
                    ["moved", ..] => (307, String::new()),
                    ["silent", ..] => {
                        unanswered.push(stream);
                        continue;
                    }
                    _ => (404, format!("Cannot POST {path}\u{1b}[31m")),
                };
                if status == 200 && !answer.contains("false") {
                    accepted.lock().unwrap().push(body);
                }
                let headers = format!(
                    "location: /services/{SECRET}\r\nconnection: close\r\ncontent-length: {}",
                    answer.len()
                );
                let _ = write!(stream, "HTTP/1.1 {status} X\r\n{headers}\r\n\r\n{answer}");
            }
        });
        stand_in
    }

    /// The secret is put at the end of `path`.
    pub fn webhook(&self, path: &str) -> String {
        format!("{}/{path}{SECRET}", self.url)
    }

    pub fn accepted(&self) -> Vec<Value> {
        self.accepted.lock().unwrap().clone()
    }
}

fn too_many_requests(how: &str) -> String {
    let date = jiff::Timestamp::now() + LIMITED_FOR + Duration::from_secs(1);
    let date = jiff::fmt::rfc2822::DateTimePrinter::new().timestamp_to_rfc9110_string(&date).unwrap();
    let (header, body) = match how {
        "seconds" => ("retry-after: 2\r\n".to_owned(), json!("rate_limited")),
        "date" => (format!("retry-after: {date}\r\n"), json!("rate_limited")),
        "body" => (String::new(), json!({"ok": false, "parameters": {"retry_after": 2}})),
        _ => ("retry-after: 3600\r\n".to_owned(), json!("rate_limited")),
    };
    let length = body.to_string().len();
    format!("HTTP/1.1 429 X\r\n{header}connection: close\r\ncontent-length: {length}\r\n\r\n{body}")
}

fn request(stream: &TcpStream) -> (String, Value) {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap()];
    reader.read_exact(&mut body).unwrap();
    assert!(head.iter().any(|line| line.starts_with("content-type: application/json")), "{head:?}");
    (head[0].split(' ').nth(1).unwrap().to_owned(), serde_json::from_slice(&body).unwrap())
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn is_escaped(text: &str) -> bool {
    let is_entity = |rest: &str| ["amp;", "lt;", "gt;"].iter().any(|name| rest.starts_with(name));
    !text.contains(['<', '>']) && text.split('&').skip(1).all(is_entity)
}

fn is_live(text: &str) -> bool {
    text.contains(['@', '_', '~']) || text.contains("://")
}

pub fn slack(body: &Value) -> Result<(), &'static str> {
    let blocks = body["blocks"].as_array().ok_or("invalid_payload")?;
    require(body["text"].as_str().is_some_and(|text| is_escaped(text) && !is_live(text)), "no_text")?;
    require(blocks.len() <= 50, "invalid_blocks")?;
    let mut total = 0;
    for block in blocks {
        let text = block["text"]["text"].as_str().ok_or("invalid_blocks")?;
        let most = match (block["type"].as_str(), block["text"]["type"].as_str()) {
            (Some("header"), Some("plain_text")) => 150,
            (Some("section"), Some("mrkdwn")) => 3000,
            _ => return Err("invalid_blocks"),
        };
        total += text.chars().count();
        require((1..=most).contains(&text.chars().count()) && is_escaped(text), "invalid_blocks")?;
        let is_inert = |line: &str| {
            line.matches('`').count().is_multiple_of(2) && !line.split('`').step_by(2).any(is_live)
        };
        require(
            most == 150 || (block["text"]["verbatim"] == true && text.lines().all(is_inert)),
            "live markup",
        )?;
    }
    require(total < 13_000, "msg_blocks_too_long")
}

pub fn telegram(body: &Value) -> Result<(), &'static str> {
    require(body["chat_id"] == "-100" && body["parse_mode"] == "HTML", "chat not found")?;
    let (mut rest, mut shown, mut entities) = (body["text"].as_str().unwrap_or_default(), String::new(), 0);
    while !rest.is_empty() {
        let (text, after) = match ["b", "code"].into_iter().find(|tag| rest.starts_with(&format!("<{tag}>")))
        {
            Some(tag) => {
                entities += 1;
                rest[tag.len() + 2..].split_once(&format!("</{tag}>")).ok_or("can't find end tag")?
            }
            None => {
                let parts = rest.split_at(rest.find('<').unwrap_or(rest.len()));
                require(!parts.0.is_empty() && !is_live(parts.0), "unsupported tag or live markup")?;
                parts
            }
        };
        require(is_escaped(text), "can't parse entities")?;
        shown += &text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
        rest = after;
    }
    require((1..=4096).contains(&shown.encode_utf16().count()), "message is too long")?;
    require(entities <= 100, "too many entities")
}
