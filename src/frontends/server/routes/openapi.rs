//! The OpenAPI document of `/api/v1`. Its paths come from the table of routes, and a test fails for a route
//! that is not described here.

use analysis::protocol::joined;
use serde_json::{Map, Value, json};

use super::{Handler, ROUTES, Route, V1};
use crate::frontends::server::access::Right;

/// An object's schema from a list of `name:type`. A `!` after the name makes the field required, a `?` after the
/// type allows null, and `[type]` is a list. A type is `int`, `bool`, `any`, `text` with an optional greatest
/// length, words joined by `|`, or the name of a component.
fn object(fields: &str) -> Value {
    let properties: Map<String, Value> =
        parts(fields).map(|(name, _, schema)| (name.to_owned(), schema)).collect();
    let required: Vec<&str> =
        parts(fields).filter_map(|(name, required, _)| required.then_some(name)).collect();
    json!({"type": "object", "properties": properties, "required": required})
}

fn parts(fields: &str) -> impl Iterator<Item = (&str, bool, Value)> {
    let fields = fields.split_whitespace().filter_map(|field| field.split_once(':'));
    fields.map(|(name, kind)| (name.trim_end_matches('!'), name.ends_with('!'), schema(kind)))
}

fn schema(kind: &str) -> Value {
    if let Some(kind) = kind.strip_suffix('?') {
        return json!({"anyOf": [schema(kind), {"type": "null"}]});
    }
    if let Some(item) = kind.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return json!({"type": "array", "items": schema(item)});
    }
    match (kind, kind.strip_prefix("text").and_then(|most| most.parse::<u32>().ok())) {
        (_, Some(most)) => json!({"type": "string", "maxLength": most}),
        ("text", _) => json!({"type": "string"}),
        ("int", _) => json!({"type": "integer"}),
        ("bool", _) => json!({"type": "boolean"}),
        ("any", _) => json!({}),
        _ if kind.starts_with(char::is_uppercase) => json!({"$ref": format!("#/components/schemas/{kind}")}),
        _ => json!({"type": "string", "enum": kind.split('|').collect::<Vec<_>>()}),
    }
}

#[rustfmt::skip]
const COMPONENTS: &[(&str, &str)] = &[
    ("Error", "error!:text code!:text request_id:text"),
    ("Diff", "before:text4000? after:text4000? truncated:bool? edits:int?"),
    ("NewEvent", "developer!:text200 session_id!:text200 event_type!:edit|prompt|session_end tool:text100? \
        file_path:text1024? git_branch:text200? task_hint:text500? prompt_id:text64? checkout_id:text64? \
        change_summary:text300? symbols:[text]? agent_type:text64? end_reason:text50? timestamp:any diff:Diff? \
        report_id:text64?"),
    ("Event", "id!:int ts!:int event_type!:text developer:text? session_id:text? tool:any file_path:text? \
        git_branch:text? task_hint:text? prompt_id:text? checkout_id:text? change_summary:text? symbols:any"),
    ("Record", "report_id!:text64 event_type!:text50 seq:int ts:int developer:text200 session_id:text200 \
        file_path:text? git_branch:text? task_hint:text? change_summary:text? footprint:any claim:any diff:Diff?"),
    ("Result", "report_id!:text status!:stored|duplicate|purged|refused error:text"),
    ("Holder", "developer!:text file_path!:text branch:text? task_hint:text? change_summary:text? minutes_ago!:int \
        last_touched!:text checkout_id:text? commit:text match_kind!:symbol|file|dir confidence!:high|medium|low \
        symbols!:[text] overlapping_symbols:[text] presence!:active|idle|stale|ended presence_label!:text \
        yours:bool kind:branch"),
    ("Overlap", "paths!:[text] symbols!:[text]"),
    ("Claim", "id!:text developer!:text task!:text paths!:[text] symbols!:[text] branch:text? until:merged? \
        created_at!:text expires_at!:text created_ts!:int expires_ts!:int overlap:Overlap yours:bool"),
    ("UnmergedFile", "file_path!:text last_ts!:int minutes_ago!:int commit:text? changed_since_commit!:bool \
        uncommitted!:bool developer:text branch:text task_hint:text? edited_since:bool"),
    ("UnmergedBranch", "developer!:text branch!:text last_ts!:int minutes_ago!:int task_hint:text? \
        checkout_id:text? files!:[UnmergedFile]"),
    ("AdvicePart", "level!:text developer!:text text!:text"),
    ("Advice", "level!:claimed|nearby|recent|parallel|stale|active severity!:int developer!:text file!:text \
        text!:text parts!:[AdvicePart] strict_block!:bool"),
    ("File", "file_path!:text ts!:int change_summary:text? task_hint:text?"),
    ("Session", "developer!:text session_id!:text task_hint:text? git_branch:text? last_touched!:text \
        presence!:active|idle|stale|ended ended!:bool files!:[File]"),
    ("HotFile", "file_path!:text developers!:[text] count!:int last_touched!:text resolution:any"),
    ("Developer", "developer!:text presence!:active|idle|stale|ended minutes_ago!:int branch:text? \
        checkout_id:text? prompt:text? agent_type:text? files!:[text] edits!:[File]"),
    ("Party", "developer!:text branch:text? task_hint:text? change_summary:text? symbols!:[text] minutes_ago!:int"),
    ("Collision", "file_path!:text key!:text parties:[Party] mine:Party theirs:[Party] shared_symbols:[text] \
        same_branch:bool kind:branch"),
    ("Sides", "with!:[text] between!:[text]"),
    ("Token", "id!:text name!:text scopes!:[read|write] repos:[text]? expires_at:text? last_used:text? revoked_at:text?"),
];

/// A route's summary, its query or body, and its answer.
#[rustfmt::skip]
fn description(route: &Route) -> Option<[&'static str; 3]> {
    Some(match (route.method, route.path) {
        ("POST", "/log") => ["Add up to 500 records to the room's log", "records!:[Record] sent_at:int?",
            "epoch!:text results!:[Result]"],
        ("GET", "/log") => ["Read the log from a cursor. With follow=1, one page a line, without end",
            "epoch:text after:int last:text limit:int follow:0|1",
            "epoch!:text reset!:bool records!:[Record] cursor!:int more!:bool now!:int stream_diffs!:bool diffs:[any]"],
        ("POST", "/events") => ["Report an edit, a prompt or the end of a session", "NewEvent",
            "ok!:bool id!:int duplicate:bool purged:bool"],
        ("GET", "/events") => ["List events, newest first", "minutes:int limit:int cursor:text",
            "room_ref!:text events!:[Event] next_cursor!:text?"],
        ("GET", "/check") => ["Ask who else is in a file",
            "file_path!:text developer:text symbols:text imports:text branch:text checkout_id:text memory:0|1 \
             self:session session_id:text200 hints:0|1",
            "conflict!:bool holders!:[Holder] window_minutes!:int scope!:file|dir claimed!:bool claims!:[Claim] \
             stream_diffs!:bool unmerged:[UnmergedFile] memory_days:int advice!:Advice?"],
        ("GET", "/activity") => ["See the room at a glance", "minutes:int developer:text",
            "room_ref!:text label:text? sessions!:[Session] hot_files!:[HotFile] events!:[Event] claims!:[Claim] \
             unmerged!:[UnmergedBranch] memory_days!:int stream_diffs!:bool recent_diffs!:[any] you:[text]"],
        ("GET", "/team") => ["List the other developers of the last hour", "developer:text",
            "developers!:[Developer] unmerged!:[UnmergedBranch]"],
        ("GET", "/collisions") => ["List files that two developers have edited",
            "developer:text session_id:text minutes:int advisory:0|1 memory:0|1",
            "reconcile_mode!:approve|auto|off window_minutes!:int collisions!:[Collision]"],
        ("POST", "/claims") => ["Claim paths, or renew an until-merged claim",
            "developer!:text200 session_id!:text200 task!:text300 paths!:[text] symbols:[text]? ttl_minutes:int? \
             branch:text200? until:merged?",
            "ok!:bool claim!:Claim overlaps!:[Claim] renewed:bool replaced:any"],
        ("GET", "/claims") => ["List the claims that stand", "path:text paths:text symbols:text exclude:text developer:text",
            "claims!:[Claim] you:[text]"],
        ("POST", "/claims/release") => ["Release one claim, or a session's",
            "developer!:text200 session_id!:text200 claim_id:text64 all:bool?",
            "ok!:bool outcome!:released|already_released released!:int"],
        ("POST", "/resolutions") => ["Say that a collision has been dealt with",
            "developer!:text200 session_id!:text200 file_path!:text1024 outcome!:pr|merged|no_conflict|dismissed \
             url:text2000? note:text500?",
            "ok!:bool resolution!:any settled!:Sides still_open!:bool"],
        ("GET", "/live") => ["Follow the room over a WebSocket", "", ""],
        ("GET", "/stream") => ["Follow the room as server-sent events", "", ""],
        ("GET", "/room") => ["Describe the room", "",
            "room_ref!:text label:text? token_mode!:off|any reconcile_mode!:approve|auto|off stream_diffs!:bool \
             branch_memory!:on|off retention_days:int?"],
        ("GET", "/me") => ["Describe the credential", "",
            "credential!:room_key|api_token token:Token? scopes!:[read|write] expires_at:text? room_ref!:text label:text?"],
        ("POST", "/tokens") => ["Make an API token. Its secret is given only here",
            "name!:text60 scopes!:[read|write] repos:[text201]? expires_in_days:int?", "token!:text id!:text room_ref!:text"],
        ("GET", "/tokens") => ["List API tokens", "", "tokens!:[Token]"],
        ("DELETE", "/tokens/{id}") => ["Revoke an API token and close its streams", "", "ok!:bool"],
        ("GET", "/openapi.json") => ["This document", "", "openapi!:text"],
        _ => return None,
    })
}

fn operation(route: &Route, [summary, input, output]: [&str; 3]) -> Value {
    let content = |fields: &str| {
        let is_component = fields.starts_with(char::is_uppercase);
        json!({"application/json": {"schema": if is_component { schema(fields) } else { object(fields) }}})
    };
    let mut parameters = Vec::new();
    let mut operation = json!({"summary": summary, "responses": {
        "2XX": {"description": "Done", "content": content(output)},
        "default": {"description": "Refused", "content": content("Error")},
    }});
    if route.method == "POST" {
        operation["requestBody"] = json!({"required": true, "content": content(input)});
    } else {
        let query = |(name, required, schema)| json!({"name": name, "in": "query", "required": required, "schema": schema});
        parameters.extend(parts(input).map(query));
    }
    if route.path.ends_with("{id}") {
        parameters.push(json!({"name": "id", "in": "path", "required": true, "schema": schema("text")}));
    }
    match route.handler {
        Handler::Open(_) => operation["security"] = json!([]),
        Handler::Room(Right::Stream, _) if route.path == "/live" => {
            operation["responses"] =
                json!({"101": {"description": "JSON frames"}, "default": operation["responses"]["default"]});
        }
        Handler::Room(Right::Stream, _) => {
            operation["responses"]["2XX"]["content"] = json!({"text/event-stream": {}})
        }
        Handler::Room(Right::SyncRead, _) => {
            operation["responses"]["2XX"]["content"]["application/x-ndjson"] = json!({})
        }
        Handler::Room(Right::Write | Right::SyncWrite, _) => parameters.push(json!({
            "name": "x-agentmash-token", "in": "header", "schema": schema("text"),
            "description": "A developer token. The write is stored under its developer.",
        })),
        Handler::Room(..) => {}
    }
    joined(operation, json!({"parameters": parameters}))
}

pub fn document() -> Value {
    let mut paths = json!({});
    for route in ROUTES.iter().filter(|route| route.prefixes.contains(&V1)) {
        if let Some(description) = description(route) {
            paths[format!("/api/v1{}", route.path)][route.method.to_lowercase()] =
                operation(route, description);
        }
    }
    let schemas: Map<String, Value> =
        COMPONENTS.iter().map(|(name, fields)| ((*name).to_owned(), object(fields))).collect();
    json!({
        "openapi": "3.1.0",
        "info": {"title": "agentmash", "version": env!("CARGO_PKG_VERSION")},
        "security": [{"bearer": []}, {"room": []}, {"bearer": [], "room": []}],
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {
            "bearer": {"type": "http", "scheme": "bearer", "description": "The room key (mash_…) or an API token (amp_…)."},
            "room": {"type": "apiKey", "in": "header", "name": "x-agentmash-room",
                     "description": "The room key, or beside an API token the room's ref (rm_…)."},
        }},
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_route_is_described_and_every_reference_resolves() {
        for route in ROUTES.iter().filter(|route| route.prefixes.contains(&V1)) {
            assert!(description(route).is_some(), "{} {}", route.method, route.path);
        }
        let document = document();
        for reference in document.to_string().split("\"$ref\":\"#").skip(1) {
            let pointer = reference.split('"').next().unwrap();
            assert!(document.pointer(pointer).is_some(), "{pointer}");
        }
    }
}
