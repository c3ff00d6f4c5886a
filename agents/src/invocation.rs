//! The words after `agentmash hook`, and the command line that says them.

use serde_json::Value;

use crate::{Agent, Answer, DecodeError, Env, Event, Moment, by_id, generic, normalized};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum UsageError {
    #[error("usage: agentmash hook <event> --client <id>")]
    Incomplete,
    #[error("unknown event `{0}`; use session_start, prompt, pre_edit, post_edit, stop or session_end")]
    Event(String),
    #[error("`{0}` is no client id; use a lower-case letter, then up to 20 letters, digits or hyphens")]
    Client(String),
    #[error("unknown dialect `{0}`; use json, plain, claude, deny-once or the id of an agent with hooks")]
    Dialect(String),
    #[error("unknown input `{0}`; use native, normalized or auto")]
    Input(String),
}

#[derive(Debug, Clone, Copy)]
pub struct Invocation<'a> {
    pub event: Event,
    /// The agent whose entry this is. Another may be running it: see [`Self::host`].
    pub agent: &'static Agent,
    /// The entry is at user level.
    pub global: bool,
    /// The entry is our plugin's.
    pub plugin: bool,
    dialect: Option<&'a str>,
    input: Option<&'a str>,
}

impl<'a> Invocation<'a> {
    /// Words that it does not know are passed over, so that an entry written by a newer release still works.
    pub fn parse(words: &[&'a str]) -> Result<Self, UsageError> {
        let value = |flag: &str| {
            let after = words.iter().position(|word| *word == flag).and_then(|at| words.get(at + 1).copied());
            after.or_else(|| words.iter().find_map(|word| word.strip_prefix(flag)?.strip_prefix('=')))
        };
        let event = value("--event").or(words.first().copied().filter(|word| !word.starts_with('-')));
        let (Some(event), Some(client)) = (event, value("--client")) else {
            return Err(UsageError::Incomplete);
        };
        let event = Event::from_name(event).ok_or_else(|| UsageError::Event(event.into()))?;
        let (dialect, input) = (value("--dialect"), value("--input"));
        if let Some(input) = input.filter(|input| !matches!(*input, "native" | "normalized" | "auto")) {
            return Err(UsageError::Input(input.into()));
        }
        let agent = agent(client, dialect)?;
        let (global, plugin) = (words.contains(&"--global"), words.contains(&crate::install::bundle::FLAG));
        Ok(Self { event, agent, global, plugin, dialect, input })
    }

    /// The line that means "nothing to say" to whoever gave these words, even if their `--input` is wrong.
    pub fn silence(words: &[&str]) -> Option<String> {
        let words: Vec<&str> = words.iter().copied().filter(|word| !word.starts_with("--input")).collect();
        Invocation::parse(&words).ok().and_then(|entry| entry.agent.silence(entry.event))
    }

    /// The name of the format that it answers in.
    pub fn dialect(&self) -> &str {
        self.dialect.unwrap_or_else(|| default_dialect(self.agent.id))
    }

    /// The line to register with an agent.
    pub fn command(&self) -> String {
        let given = [("dialect", self.dialect), ("input", self.input)];
        let flags: String =
            given.iter().filter_map(|(flag, value)| Some(format!(" --{flag} {}", (*value)?))).collect();
        crate::install::command(self.agent, self.event, &flags)
    }

    /// The agent that is really calling, or `None` when this entry should stay silent.
    pub fn host(&self, payload: &Value, env: Env) -> Option<&'static Agent> {
        if self.dialect.is_some() || self.is_normalized(payload) {
            return Some(self.agent);
        }
        self.agent.host(payload, env)
    }

    pub fn decode(&self, host: &Agent, payload: &Value) -> Result<Option<Moment>, DecodeError> {
        if self.is_normalized(payload) {
            return normalized::decode(host.id, self.event, payload);
        }
        host.decode(self.event, payload)
    }

    /// The line to print. Normalized input takes its event from the command line, here as in decoding.
    pub fn encode(&self, host: &Agent, payload: &Value, answer: &Answer) -> Option<String> {
        host.encode(self.event, self.native(payload), answer)
    }

    /// The payload where it is the host's own, and else null.
    pub fn native<'p>(&self, payload: &'p Value) -> &'p Value {
        if self.is_normalized(payload) { &Value::Null } else { payload }
    }

    fn is_normalized(&self, payload: &Value) -> bool {
        self.input == Some("normalized") || (self.input != Some("native") && payload["agentmash"] == 1)
    }
}

fn with_hooks(id: &str) -> Option<&'static Agent> {
    by_id(id).filter(|agent| !agent.wire.entries.is_empty())
}

fn default_dialect(client: &str) -> &str {
    if with_hooks(client).is_some() || generic::dialect(client).is_some() { client } else { "claude" }
}

fn agent(client: &str, dialect: Option<&str>) -> Result<&'static Agent, UsageError> {
    if let Some(known) = with_hooks(client).filter(|_| dialect.is_none_or(|dialect| dialect == client)) {
        return Ok(known);
    }
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    let starts_with_letter = client.starts_with(|first: char| first.is_ascii_lowercase());
    if !starts_with_letter || client.len() > 21 || !client.bytes().all(is_allowed) {
        return Err(UsageError::Client(client.into()));
    }
    let dialect = dialect.unwrap_or_else(|| default_dialect(client));
    let like = generic::dialect(dialect).or_else(|| with_hooks(dialect).copied());
    let like = like.ok_or_else(|| UsageError::Dialect(dialect.into()))?;
    // A process handles one call, so this is made once.
    let id: &str = String::leak(client.to_owned());
    Ok(Box::leak(Box::new(Agent { id, name: id, ..like })))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stray_event_name_in_normalized_input_costs_no_refusal() {
        let call = Invocation::parse(&["pre_edit", "--client", "claude"]).unwrap();
        let payload = serde_json::json!({"agentmash": 1, "hook_event_name": "PostToolUse", "files": ["a"]});
        let refusal = Answer { refuse: true, ..Answer::default() };
        assert!(call.encode(call.agent, &payload, &refusal).unwrap().contains("deny"));
    }
}
