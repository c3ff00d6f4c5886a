//! Posting to Slack and Telegram. Their URLs are their secrets, so no message here quotes one.

use std::time::Duration;

use analysis::text::clean;
use anyhow::Result;
use serde_json::Value;
use ureq::Agent;
use ureq::http::Uri;

use crate::base::failure::{failure, misuse};
use crate::frontends::commands::warn;
use crate::team::http;

/// Telegram takes one message a second for each chat.
const PAUSE: Duration = Duration::from_millis(1100);
/// How often one message is sent again after a 429, and the longest wait for that.
const MAX_RETRIES: u32 = 5;
const MAX_WAIT: Duration = Duration::from_secs(120);
/// The wait after a 429 that names none.
const DEFAULT_WAIT: Duration = Duration::from_secs(5);
/// A shorter part of a URL is a word such as `bot`, and hiding it would garble the service's answer.
const MIN_SECRET_LENGTH: usize = 6;

pub struct Webhook {
    url: String,
    is_telegram: bool,
}

/// Why a message was not taken.
struct Undelivered {
    cause: String,
    fix: &'static str,
    /// How long the service asks us to wait, if it refused only because of its rate limit.
    wait: Option<Duration>,
}

fn is_url(text: &str) -> bool {
    text.parse::<Uri>().is_ok_and(|uri| matches!(uri.scheme_str(), Some("http" | "https")))
}

impl Webhook {
    pub fn slack(url: &str) -> Result<Self> {
        let fix = "Copy it whole from the Incoming Webhooks page of your Slack app.";
        let webhook = is_url(url).then(|| Self { url: url.to_owned(), is_telegram: false });
        webhook.ok_or_else(|| misuse("the webhook is not an http or https URL", fix))
    }

    /// Takes a token, with or without `bot` before it, or a bot's URL, with or without the method.
    pub fn telegram(secret: &str) -> Result<Self> {
        let token = secret.strip_prefix("bot").unwrap_or(secret);
        let is_token = token.split_once(':').is_some_and(|(bot, key)| {
            let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
            bot.parse::<u64>().is_ok() && !key.is_empty() && key.bytes().all(is_plain)
        });
        let url = if is_token {
            format!("https://api.telegram.org/bot{token}/sendMessage")
        } else if is_url(secret) {
            let (address, query) = secret.split_at(secret.find('?').unwrap_or(secret.len()));
            format!("{}/sendMessage{query}", address.trim_end_matches('/').trim_end_matches("/sendMessage"))
        } else {
            let fix = "Give the token that BotFather sent, which has digits, a colon and letters.";
            return Err(misuse("the webhook is neither a bot token nor a URL", fix));
        };
        Ok(Self { url, is_telegram: true })
    }

    pub fn service(&self) -> &'static str {
        if self.is_telegram { "Telegram" } else { "Slack" }
    }

    /// Stops at the first failure. Only a 429 is tried again, since after any other the message may have arrived.
    pub fn send(&self, bodies: &[Value], within: Duration) -> Result<()> {
        let agent = http::agent_for(&self.url);
        for (sent, body) in bodies.iter().enumerate() {
            if sent > 0 {
                std::thread::sleep(PAUSE);
            }
            self.deliver(&agent, body, within).map_err(|Undelivered { cause, fix, .. }| {
                let partly = (sent > 0).then(|| format!(", after {sent} of {} messages", bodies.len()));
                failure(self.without_secrets(&cause) + &partly.unwrap_or_default(), fix)
            })?;
        }
        Ok(())
    }

    fn deliver(&self, agent: &Agent, body: &Value, within: Duration) -> Result<(), Undelivered> {
        for _ in 0..MAX_RETRIES {
            match self.post(agent, body, within) {
                Err(Undelivered { wait: Some(wait), .. }) if wait <= MAX_WAIT => {
                    let wait = wait.max(PAUSE);
                    let _ = warn(format!("{} asks for a wait of {} s", self.service(), wait.as_secs()));
                    std::thread::sleep(wait);
                }
                outcome => return outcome,
            }
        }
        self.post(agent, body, within)
    }

    fn post(&self, agent: &Agent, body: &Value, within: Duration) -> Result<(), Undelivered> {
        let service = self.service();
        let fix = "Check the network and any proxy, or raise --timeout.";
        let unreachable = |error: ureq::Error| Undelivered {
            cause: format!("no answer from {service}: {error}"),
            fix,
            wait: None,
        };
        let request = agent.post(&self.url).config().timeout_global(Some(within)).build();
        let mut response =
            request.content_type("application/json").send(body.to_string()).map_err(unreachable)?;
        let status = response.status();
        let bytes = response.body_mut().with_config().limit(1 << 20).read_to_vec().map_err(unreachable)?;
        let answer: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        if status.is_success() && answer["ok"].as_bool().unwrap_or(!self.is_telegram) {
            return Ok(());
        }
        let text = String::from_utf8_lossy(&bytes);
        let reason = answer["description"].as_str().or(answer["error"].as_str()).unwrap_or(&text);
        let fix = match status.as_u16() {
            300..400 => "A secret never follows a redirect. Give the final address.",
            429 | 500.. => "Try again later.",
            _ if self.is_telegram => "Check the token and the chat id, and that the bot is in the chat.",
            _ => "Check that the webhook and its channel still exist.",
        };
        // Telegram may say how long in the body alone.
        let in_body = answer["parameters"]["retry_after"].as_u64().map(Duration::from_secs);
        let asked = http::retry_after(response.headers()).max(in_body);
        let how_long =
            asked.map(|wait| format!(", and asks for a wait of {} s", wait.as_secs())).unwrap_or_default();
        let cause = format!("{service} refused the digest ({}){how_long}: {reason}", status.as_u16());
        Err(Undelivered { cause, fix, wait: (status == 429).then(|| asked.unwrap_or(DEFAULT_WAIT)) })
    }

    /// An error page may quote the address that it was asked for, whole or in parts.
    fn without_secrets(&self, text: &str) -> String {
        let parts =
            self.url.split(['/', ':', '?', '&', '=', '@']).filter(|part| part.len() >= MIN_SECRET_LENGTH);
        clean(&parts.fold(text.to_owned(), |text, part| text.replace(part, "…")), 300)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(secret: &str, url: Option<&str>) {
        assert_eq!(Webhook::telegram(secret).ok().map(|webhook| webhook.url).as_deref(), url);
    }

    #[test]
    fn a_telegram_bot_is_named_by_its_token_or_its_url() {
        check("12:a-b", Some("https://api.telegram.org/bot12:a-b/sendMessage"));
        check("bot12:a-b", Some("https://api.telegram.org/bot12:a-b/sendMessage"));
        check("https://bots.test/bot12:a/", Some("https://bots.test/bot12:a/sendMessage"));
        check("https://bots.test/bot12:a/sendMessage?x=1", Some("https://bots.test/bot12:a/sendMessage?x=1"));
        check("12:a/../b", None);
        check("ftp://bots.test", None);
    }
}
