//! Turns what a client sent into a record that is safe to store and to pass on.

use serde::Deserialize;
use serde_json::{Value, json};

use super::body::{Body, Invalid, invalid, relative, whole};
use super::draft::Draft;
use super::members::Names;
use super::policy::{ERASURE_KIND, Scope, Settings};
use crate::claims::MAX_TASK_CHARS;
use crate::collision::resolutions::MAX_NOTE_CHARS;
use crate::group::distinct;
use crate::record::WireRecord;
use crate::text::{clean, mask, printable, sanitise, task_hint};
use crate::time::SECOND;

const MAX_RECORD_BYTES: usize = 128 * 1024;
const MAX_DIFF_CHARS: usize = 4000;
/// A smaller difference between two clocks may be only the time on the wire.
const TOLERATED_SKEW: i64 = 5 * SECOND;

/// Protocol 1 keeps no other `agent_type`.
const CREW: &str = "mash-coordinator tally-planner scout-explorer flex-frontend pipe-backend swipe-mobile \
    index-database patch-integrations batch-ml spell-prompts lingo-i18n probe-qa gavel-reviewer snag-debugger \
    prune-refactor bump-dependencies rail-cicd quill-docs higgs-video plain-editor tempo-motion inspo-scrap";

/// Who is writing, and when it arrived.
#[derive(Debug, Clone, Copy)]
pub struct Sender<'a> {
    /// Whose credential it is. Their name replaces the body's.
    pub developer: Option<&'a str>,
    /// The names that a sender without one may not take.
    pub members: Option<&'a Names>,
    /// It may settle only its own work, and set no default branch.
    pub is_confined: bool,
    pub now: i64,
}

impl Sender<'_> {
    /// One whose word is taken for everything.
    pub const fn anyone(now: i64) -> Self {
        Self { developer: None, members: None, is_confined: false, now }
    }

    pub fn name(&self, body: &Body) -> Result<String, Invalid> {
        match (self.developer, self.members) {
            (Some(name), _) => Ok(name.to_owned()),
            (None, Some(members)) => Ok(members.unproven(body.name("developer", 200)?)),
            (None, None) => body.name("developer", 200),
        }
    }
}

/// The body of `POST /events`. `fresh_id` serves when it has no `report_id`.
pub fn event(body: &Body, sender: Sender<'_>, fresh_id: String) -> Result<Draft, Invalid> {
    let reported = body.name("event_type", 50)?;
    // Any other type is only stored, so an event can never pass for a claim, a purge or settings.
    let kind =
        ["edit", "prompt", "session_end"].into_iter().find(|kind| *kind == reported).unwrap_or("other");
    let line = |name, most| Ok(body.text(name, most)?.map(sanitise).filter(|text| !text.is_empty()));
    let path = body.text("file_path", 1024)?.map(relative).transpose()?;
    let symbols = symbols(body)?;
    let is_crew = |name: &&str| kind == "edit" && CREW.split(' ').any(|member| member == *name);
    let fields = json!({
        "developer": sender.name(body)?,
        "session_id": body.name("session_id", 200)?,
        "reported_type": (kind == "other").then_some(&reported),
        "tool": line("tool", 100)?,
        "file_path": path.filter(|path| !path.is_empty()),
        "git_branch": body.branch("git_branch")?,
        "task_hint": body.text("task_hint", 500)?.and_then(task_hint),
        "prompt_id": body.id("prompt_id").filter(|_| matches!(kind, "edit" | "prompt")),
        "checkout_id": body.id("checkout_id").filter(|_| kind == "edit"),
        "change_summary": body.text("change_summary", 300)?.map(|text| clean(text, 300)),
        "symbols": (!symbols.is_empty()).then_some(symbols),
        "agent_type": body.id("agent_type").filter(is_crew),
        "end_reason": line("end_reason", 50)?.filter(|_| kind == "session_end"),
    });
    let ts = body.get("timestamp").and_then(moment).map_or(sender.now, |ts| ts.min(sender.now));
    let id = body.id("report_id").map_or(fresh_id, str::to_owned);
    Ok(Draft { diff: diff(body)?, ..Draft::new(id, kind, ts, fields) })
}

fn moment(value: &Value) -> Option<i64> {
    whole(value).or_else(|| Some(value.as_str()?.parse::<jiff::Timestamp>().ok()?.as_millisecond()))
}

fn symbols(body: &Body) -> Result<Vec<&str>, Invalid> {
    let is_name = |name: &&str| {
        (1..=120).contains(&name.chars().count())
            && name.chars().all(|c| c.is_alphanumeric() || "_$".contains(c))
    };
    Ok(distinct(body.texts("symbols", 500)?.filter(is_name)).collect())
}

fn diff(body: &Body) -> Result<Option<Value>, Invalid> {
    let Some(diff) = body.get("diff") else { return Ok(None) };
    let diff = Body::of(diff.clone())?;
    Ok(Some(json!({
        "before": diff.text("before", MAX_DIFF_CHARS)?.map(mask),
        "after": diff.text("after", MAX_DIFF_CHARS)?.map(mask),
        "truncated": diff.flag("truncated")?.unwrap_or(false),
        "edits": diff.number("edits", 0..=i64::from(u32::MAX))?.unwrap_or(1),
    })))
}

/// What to add to a sender's times, given what its clock said when it sent them.
pub fn skew(sent_at: Option<i64>, now: i64) -> i64 {
    let skew = sent_at.map_or(0, |sent_at| now.saturating_sub(sent_at));
    if skew.saturating_abs() > TOLERATED_SKEW { skew } else { 0 }
}

/// One record of `POST /api/v1/log`. Fields and kinds that this version does not know are kept.
pub fn record(value: Value, sender: Sender<'_>, skew: i64) -> Result<Draft, Invalid> {
    let body = Body::of(value)?;
    let Some(id) = body.id("report_id").map(str::to_owned) else {
        return invalid("report_id must be 1 to 64 letters, digits, `_` or `-`");
    };
    let kind = body.name("event_type", 50)?;
    let sent = body.number("ts", i64::MIN..=i64::MAX)?;
    let ts = sent.map_or(sender.now, |ts| ts.saturating_add(skew).min(sender.now));
    let draft = match kind.as_str() {
        "purge" => Draft::purge(id, Scope::of(&body)?, ts),
        ERASURE_KIND => match sender.developer {
            Some(developer) => Draft::erasure(id, Scope::of(&body)?, developer, ts),
            None => return invalid("erasing one's own records takes a personal credential"),
        },
        "settings" => {
            let asked = Body::of(body.get("settings").cloned().unwrap_or_default())?;
            let mut changes = Settings::changes(&asked)?;
            changes.extend(asked.0.into_iter().filter(|(name, _)| !Settings::knows(name)));
            if json!(changes).to_string().len() > 4096 {
                return invalid("the settings are longer than 4096 bytes");
            }
            Draft::settings(id, changes, ts)
        }
        _ => {
            // A diff is a courtesy, so a bad one does not cost the record.
            let diff = diff(&body).ok().flatten();
            Draft { diff, ..Draft::new(id, &kind, ts, cleaned(body, &kind, sender, skew)?) }
        }
    };
    if draft.body().len() > MAX_RECORD_BYTES {
        return invalid(format!("the record is longer than {MAX_RECORD_BYTES} bytes"));
    }
    Ok(Draft { relayed: true, ..draft })
}

fn cleaned(mut body: Body, kind: &str, sender: Sender<'_>, skew: i64) -> Result<Value, Invalid> {
    // A backslash is an ordinary character in the names that git gives, so a good path is kept as it is.
    for name in ["file_path", "moved_to"] {
        body.text(name, 4096)?.map(relative).transpose()?;
    }
    let needs_author = matches!(kind, "edit" | "prompt" | "claim" | "release" | "resolution" | "settled");
    let developer = if needs_author { Some(sender.name(&body)?) } else { sender.name(&body).ok() };
    let safe = [
        ("developer", developer),
        ("session_id", body.text("session_id", 200)?.map(printable)),
        ("git_branch", body.branch("git_branch")?),
        ("task_hint", body.text("task_hint", usize::MAX)?.map(|text| clean(text, 500))),
        ("change_summary", body.text("change_summary", usize::MAX)?.map(|text| clean(text, 300))),
    ];
    body.0.extend(safe.map(|(name, text)| (name.to_owned(), text.into())));
    body.0.retain(|name, value| !value.is_null() && name != "ts");
    let mut fields = Value::Object(body.0);
    for (place, most) in [
        ("/claim/task", MAX_TASK_CHARS),
        ("/resolution/note", MAX_NOTE_CHARS),
        ("/resolution/url", MAX_NOTE_CHARS),
    ] {
        if let Some(Value::String(text)) = fields.pointer_mut(place) {
            *text = clean(text, most);
        }
    }
    for place in ["/claim/created_ts", "/claim/expires_ts"] {
        if let Some(time) = fields.pointer_mut(place) {
            *time = whole(time).unwrap_or(0).saturating_add(skew).into();
        }
    }
    if let (true, Some(Value::Object(settlement))) = (sender.is_confined, fields.get_mut("settlement")) {
        settlement.insert("own_only".to_owned(), true.into());
    }
    // What no reader could decode is refused here, where its sender learns of it.
    match WireRecord::deserialize(&fields) {
        Ok(_) => Ok(fields),
        Err(error) => invalid(clean(&format!("not a record: {error}"), 200)),
    }
}
