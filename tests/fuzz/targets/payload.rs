//! Every agent's payload, and the generic dialects: read, decoded and answered.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use agents::{Answer, Event, Invocation, Kind, Tool};
use serde_json::Value;

use super::{Target, edits, parts, pick, texts};

/// A client and an event, a payload, and the note to answer with.
pub const PAYLOAD: Target = Target {
    name: "payload",
    check: payload,
    words: "\"hook_event_name\":¦\"session_id\":\"s\",¦\"tool_name\":¦\"tool_input\":¦\"file_path\":¦\"edits\":[¦\
            \"command\":¦\"files\":[¦\"patch\":¦\"agentmash\":1,¦\"agent_id\":\"a\",¦\"replace_all\":true,¦null¦\
            []¦{}¦\"\"¦1e999¦\\ud83d¦\\ude00¦\\u0000¦*** Begin Patch\\n¦*** End Patch¦refuse:¦\
            \",\"permissionDecision\":\"allow",
};

const DIALECTS: [&str; 4] = ["json", "plain", "claude", "deny-once"];
const NOTEBOOK: &[u8] = br#"{"cells":[{"id":"c1","cell_type":"code","source":"hello"},7],"nbformat":4}"#;

static CALLS: LazyLock<Vec<(String, Invocation<'static>)>> = LazyLock::new(|| {
    let agents = agents::ALL.iter().map(|agent| (agent.id.to_owned(), vec!["--client", agent.id]));
    let dialects = DIALECTS.map(|name| (format!("acme-{name}"), vec!["--client", "acme", "--dialect", name]));
    let calls = |(client, flags): (String, Vec<&'static str>)| {
        Event::ALL.map(|event| {
            let call = Invocation::parse(&[&[event.name()], &flags[..]].concat()).unwrap();
            (format!("{client} {}", event.name()), call)
        })
    };
    agents.chain(dialects).flat_map(calls).collect()
});

/// The payloads that the adapters' own tests use.
pub fn recorded(data: &Path) -> Vec<String> {
    let read = |path: &Path| serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap();
    let contract = read(&data.join("contract.json"));
    let mut seeds = Vec::new();
    for id in agents::ALL.iter().map(|agent| agent.id) {
        for (step, event) in [("prompt", "prompt"), ("before", "pre_edit"), ("after", "post_edit")] {
            let payload = Some(&contract[id][step]).filter(|payload| payload.is_object());
            seeds.extend(payload.map(|payload| format!("{id} {event}\x0C{payload}\x0Cnote")));
        }
        let files = fs::read_dir(data.join(id)).into_iter().flatten();
        seeds.extend(files.map(|file| format!("{id} pre_edit\x0C{}\x0Cnote", read(&file.unwrap().path()))));
    }
    seeds.sort();
    seeds
}

fn payload(input: &[u8]) {
    let ([name, _, note], [_, bytes, _]) = (texts(input), parts(input));
    let Some(mut payload) = framed(bytes) else { return };
    // One adapter opens the file that this names.
    payload.as_object_mut().unwrap().remove("transcriptPath");
    let (_, call) = pick(&CALLS, &name);
    let Some(host) = call.host(&payload, &|_| None) else { return };
    let moment = call.decode(host, &payload).ok().flatten();
    assert!(moment.as_ref().is_none_or(|moment| !moment.session_id.is_empty()));
    if let Some(Tool::Edit { files, .. }) = moment.as_ref().and_then(|moment| moment.kind.tool()) {
        assert!(!files.is_empty() && files.iter().all(|file| !file.path.as_os_str().is_empty()), "{files:?}");
        for before in [b"hello\nworld\n", NOTEBOOK] {
            edits::applied(&files[0].change, Some(before));
        }
    }

    let say = |note: &str, refuse| {
        let text = Some(format!("{note}."));
        let answer = Answer { note: text.clone(), refuse, tell_person: text, ..Answer::default() };
        call.encode(host, &payload, &answer)
    };
    for refuse in [false, true] {
        let Some(line) = say(&note, refuse) else { continue };
        // Whether the answer is JSON must not depend on the note.
        if say("", refuse).unwrap().starts_with('{') {
            assert!(line.is_ascii() && !line.contains('\n'), "{line}");
            // This dialect says "allow" whenever a call is not refused.
            let needs_the_word = call.dialect() == "json";
            assert!(needs_the_word || !approves(&serde_json::from_str(&line).unwrap()), "{line}");
        }
    }
    if host.can.refuse && matches!(moment.map(|moment| moment.kind), Some(Kind::BeforeTool(_))) {
        let refusal = say(&note, true).expect("a refusal was dropped");
        assert_ne!(Some(&refusal), say(&note, false).as_ref());
        assert!(!serde_json::from_str(&refusal).is_ok_and(|value| approves(&value)), "{refusal}");
    }
}

/// The payload is what a JSON parser reads, however the bytes arrive.
fn framed(bytes: &[u8]) -> Option<Value> {
    let whole = agents::payload::read(bytes).ok();
    let (head, tail) = bytes.split_at(bytes.len() / 2);
    assert_eq!(agents::payload::read(head.chain(tail)).ok(), whole);
    if let Ok(strict @ Value::Object(_)) = serde_json::from_slice(bytes) {
        assert_eq!(whole, Some(strict));
    }
    whole
}

fn approves(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().any(approves),
        Value::Array(items) => items.iter().any(approves),
        _ => value == "allow" || value == "approve",
    }
}
