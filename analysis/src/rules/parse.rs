//! Reads the `rules` of a config file. Every mistake is an error, as a rule that never fires looks like one that holds.

use serde_json::Value;

use super::{On, Rule, label};
use crate::text::quote;

const KEYS: [&str; 7] = ["on", "match", "run", "reason", "fail", "timeout_ms", "name"];
const MAX_REASON: usize = 400;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{rule}: {cause}")]
pub struct RuleError {
    pub rule: String,
    pub cause: String,
}

pub fn parse(rules: &Value) -> Result<Vec<Rule>, RuleError> {
    let no_list = || RuleError { rule: "`rules`".into(), cause: "it must be a list".into() };
    let list = rules.as_array().ok_or_else(no_list)?;
    list.iter().zip(1..).map(|(value, number)| parse_one(number, value)).collect()
}

/// `number` is its place in the list, from 1.
pub fn parse_one(number: usize, value: &Value) -> Result<Rule, RuleError> {
    rule(number, value).map_err(|cause| RuleError { rule: label(number, value["name"].as_str()), cause })
}

fn rule(number: usize, value: &Value) -> Result<Rule, String> {
    let fields = value.as_object().ok_or("it must be an object")?;
    if let Some(key) = fields.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(format!("`{}` is not one of its keys, which are {}", quote(key, 40), KEYS.join(", ")));
    }
    let text = |key: &str| match fields.get(key) {
        None => Ok(None),
        Some(Value::String(text)) if !text.trim().is_empty() => Ok(Some(text.clone())),
        Some(_) => Err(format!("`{key}` must be text that is not empty")),
    };
    let on = text("on")?.as_deref().and_then(On::from_name);
    let on = on.ok_or_else(|| format!("`on` must be one of {}", On::ALL.map(On::name).join(", ")))?;
    let fails_closed = match text("fail")?.as_deref() {
        None | Some("open") => false,
        Some("closed") => true,
        Some(_) => return Err("`fail` must be open or closed".into()),
    };
    let timeout_ms = fields.get("timeout_ms").map_or(Some(on.time_ms()), Value::as_u64);
    let timeout_ms = timeout_ms.filter(|ms| (1..=on.time_ms()).contains(ms)).ok_or_else(|| {
        format!("`timeout_ms` must be from 1 to {}, or the agent would end the hook first", on.time_ms())
    })?;
    let (name, pattern, run, reason) = (text("name")?, text("match")?, text("run")?, text("reason")?);
    let is_glob = matches!(on, On::Edit | On::AfterEdit);
    match &pattern {
        Some(_) if !is_glob && on != On::Shell => Err(format!("a {} rule has nothing to `match`", on.name())),
        Some(glob) if is_glob && (glob.starts_with('!') || (glob.contains('{') && glob.contains(','))) => {
            Err("`match` is one glob, without `!` or `{a,b}`; write a rule for each".into())
        }
        _ if run.is_none() && on == On::SessionEnd => {
            Err("a session_end rule needs `run`, since nobody is left to tell".into())
        }
        _ if run.is_none() && reason.is_none() => Err("it needs `reason`, `run` or both".into()),
        _ if reason.as_ref().is_some_and(|reason| reason.chars().count() > MAX_REASON) => {
            Err(format!("`reason` is longer than {MAX_REASON} characters"))
        }
        _ => Ok(Rule { number, name, on, pattern, run, reason, fails_closed, timeout_ms }),
    }
}
