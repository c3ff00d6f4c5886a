//! The answers that `analysis::protocol` puts together.

use serde_json::Value;
use utoipa::ToSchema;

use super::*;

#[derive(ToSchema)]
pub struct LogPage {
    epoch: String,
    reset: bool,
    records: Vec<Record>,
    cursor: i64,
    more: bool,
    now: i64,
    stream_diffs: bool,
    #[schema(required = false)]
    diffs: Vec<Value>,
    you: Standing,
}

#[derive(ToSchema)]
pub struct Standing {
    credential: String,
    role: Role,
    developer: Option<String>,
}

#[derive(ToSchema)]
pub struct Checked {
    conflict: bool,
    holders: Vec<Holder>,
    window_minutes: i64,
    scope: CheckScope,
    claimed: bool,
    claims: Vec<Claim>,
    stream_diffs: bool,
    #[schema(required = false)]
    unmerged: Vec<UnmergedFile>,
    #[schema(required = false)]
    memory_days: i64,
    #[schema(required)]
    advice: Option<Advice>,
}

#[derive(ToSchema)]
pub struct Activity {
    room_ref: String,
    label: Option<String>,
    sessions: Vec<Session>,
    hot_files: Vec<HotFile>,
    events: Vec<Event>,
    claims: Vec<Claim>,
    unmerged: Vec<UnmergedBranch>,
    memory_days: i64,
    stream_diffs: bool,
    recent_diffs: Vec<Value>,
    #[schema(required = false)]
    you: Vec<String>,
}

#[derive(ToSchema)]
pub struct Granted {
    ok: bool,
    claim: Claim,
    overlaps: Vec<Claim>,
    #[schema(required = false)]
    renewed: bool,
    replaced: Option<Value>,
}

#[derive(ToSchema)]
pub struct Released {
    ok: bool,
    outcome: ReleaseOutcome,
    released: i64,
}

#[derive(ToSchema)]
pub struct Resolved {
    ok: bool,
    resolution: Value,
    settled: Sides,
    still_open: bool,
}

#[derive(ToSchema)]
pub struct Room {
    room_ref: String,
    label: Option<String>,
    token_mode: TokenMode,
    reconcile_mode: ReconcileMode,
    stream_diffs: bool,
    branch_memory: BranchMemory,
    retention_days: Option<i64>,
}

#[derive(ToSchema)]
pub struct Document {
    openapi: String,
}

#[derive(ToSchema)]
pub struct Error {
    error: String,
    code: String,
    #[schema(required = false)]
    request_id: String,
}

#[derive(ToSchema)]
pub struct Event {
    id: i64,
    ts: i64,
    event_type: String,
    developer: Option<String>,
    session_id: Option<String>,
    tool: Option<Value>,
    file_path: Option<String>,
    git_branch: Option<String>,
    task_hint: Option<String>,
    prompt_id: Option<String>,
    checkout_id: Option<String>,
    change_summary: Option<String>,
    symbols: Option<Value>,
}

#[derive(ToSchema)]
pub struct Holder {
    developer: String,
    file_path: String,
    branch: Option<String>,
    task_hint: Option<String>,
    change_summary: Option<String>,
    minutes_ago: i64,
    last_touched: String,
    checkout_id: Option<String>,
    #[schema(required = false)]
    commit: String,
    match_kind: MatchKind,
    confidence: Confidence,
    symbols: Vec<String>,
    #[schema(required = false)]
    overlapping_symbols: Vec<String>,
    presence: Presence,
    presence_label: String,
    #[schema(required = false)]
    yours: bool,
    #[schema(required = false)]
    kind: Kind,
}

#[derive(ToSchema)]
pub struct Overlap {
    paths: Vec<String>,
    symbols: Vec<String>,
}

#[derive(ToSchema)]
pub struct Claim {
    id: String,
    developer: String,
    task: String,
    paths: Vec<String>,
    symbols: Vec<String>,
    branch: Option<String>,
    until: Option<Until>,
    created_at: String,
    expires_at: String,
    created_ts: i64,
    expires_ts: i64,
    #[schema(required = false)]
    overlap: Overlap,
    #[schema(required = false)]
    yours: bool,
}

#[derive(ToSchema)]
pub struct UnmergedFile {
    file_path: String,
    last_ts: i64,
    minutes_ago: i64,
    commit: Option<String>,
    changed_since_commit: bool,
    uncommitted: bool,
    #[schema(required = false)]
    developer: String,
    #[schema(required = false)]
    branch: String,
    task_hint: Option<String>,
    #[schema(required = false)]
    edited_since: bool,
}

#[derive(ToSchema)]
pub struct UnmergedBranch {
    developer: String,
    branch: String,
    last_ts: i64,
    minutes_ago: i64,
    task_hint: Option<String>,
    checkout_id: Option<String>,
    files: Vec<UnmergedFile>,
}

#[derive(ToSchema)]
pub struct AdvicePart {
    level: String,
    developer: String,
    text: String,
}

#[derive(ToSchema)]
pub struct Advice {
    level: Level,
    severity: i64,
    developer: String,
    file: String,
    text: String,
    parts: Vec<AdvicePart>,
    strict_block: bool,
}

#[derive(ToSchema)]
pub struct File {
    file_path: String,
    ts: i64,
    change_summary: Option<String>,
    task_hint: Option<String>,
}

#[derive(ToSchema)]
pub struct Session {
    developer: String,
    session_id: String,
    task_hint: Option<String>,
    git_branch: Option<String>,
    last_touched: String,
    presence: Presence,
    ended: bool,
    files: Vec<File>,
}

#[derive(ToSchema)]
pub struct HotFile {
    file_path: String,
    developers: Vec<String>,
    count: i64,
    last_touched: String,
    resolution: Option<Value>,
}

#[derive(ToSchema)]
pub struct Developer {
    developer: String,
    presence: Presence,
    minutes_ago: i64,
    branch: Option<String>,
    checkout_id: Option<String>,
    prompt: Option<String>,
    agent_type: Option<String>,
    files: Vec<String>,
    edits: Vec<File>,
}

#[derive(ToSchema)]
pub struct Party {
    developer: String,
    branch: Option<String>,
    task_hint: Option<String>,
    change_summary: Option<String>,
    symbols: Vec<String>,
    minutes_ago: i64,
}

#[derive(ToSchema)]
pub struct Collision {
    file_path: String,
    key: String,
    #[schema(required = false)]
    parties: Vec<Party>,
    #[schema(required = false)]
    mine: Party,
    #[schema(required = false)]
    theirs: Vec<Party>,
    #[schema(required = false)]
    shared_symbols: Vec<String>,
    #[schema(required = false)]
    same_branch: bool,
    #[schema(required = false)]
    kind: Kind,
}

#[derive(ToSchema)]
pub struct Sides {
    with: Vec<String>,
    between: Vec<String>,
}
