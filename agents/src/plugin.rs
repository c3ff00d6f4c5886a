//! The plugins in `plugins/`, which forward to the binary for agents that run no commands.

use serde_json::{Value, json};

use crate::answers::{Reply, object};
use crate::install::Setting;

const ASK: &str = include_str!("../plugins/ask.js");
const IMPORT: &str = "import { asker } from \"./ask.js\";\n";

/// One file that stands alone, because an agent's plugin folder can resolve no import of ours. The shared part
/// exports nothing there, since some agents take every export for a plugin.
pub(crate) fn bundle(source: &str, setting: &Setting) -> String {
    let shared = ASK.replace("export function", "function");
    source.replace(IMPORT, &shared).replace("CLIENT_ID", setting.agent.id)
}

/// What `ask.js` expects to read.
pub(crate) fn encode(reply: &Reply) -> Option<Value> {
    let fields = [("refusal", reply.refusal), ("note", reply.note), ("message", reply.for_person)];
    object(fields.map(|(key, text)| (key, text.map(|text| json!(text)))))
}
