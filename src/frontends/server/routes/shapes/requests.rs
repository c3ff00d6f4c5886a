//! The bodies of requests.

use serde_json::Value;
use utoipa::ToSchema;

use super::{EventType, Outcome, Scope, Until};

#[derive(ToSchema)]
pub struct NewEvent {
    developer: Name,
    session_id: Name,
    event_type: EventType,
    #[schema(max_length = 100)]
    tool: Option<String>,
    #[schema(max_length = 1024)]
    file_path: Option<String>,
    git_branch: Option<Name>,
    #[schema(max_length = 500)]
    task_hint: Option<String>,
    prompt_id: Option<Id>,
    checkout_id: Option<Id>,
    #[schema(max_length = 300)]
    change_summary: Option<String>,
    symbols: Option<Vec<String>>,
    agent_type: Option<Id>,
    #[schema(max_length = 50)]
    end_reason: Option<String>,
    timestamp: Option<Value>,
    diff: Option<Diff>,
    report_id: Option<Id>,
}

#[derive(ToSchema)]
pub struct Diff {
    #[schema(max_length = 4000)]
    before: Option<String>,
    #[schema(max_length = 4000)]
    after: Option<String>,
    truncated: Option<bool>,
    edits: Option<i64>,
}

#[derive(ToSchema)]
pub struct Record {
    report_id: Id,
    #[schema(max_length = 50)]
    event_type: String,
    #[schema(required = false)]
    seq: i64,
    #[schema(required = false)]
    ts: i64,
    #[schema(max_length = 200, required = false)]
    developer: String,
    #[schema(max_length = 200, required = false)]
    session_id: String,
    file_path: Option<String>,
    git_branch: Option<String>,
    task_hint: Option<String>,
    change_summary: Option<String>,
    footprint: Option<Value>,
    claim: Option<Value>,
    diff: Option<Diff>,
}

#[derive(ToSchema)]
pub struct NewRecords {
    records: Vec<Record>,
    sent_at: Option<i64>,
}

#[derive(ToSchema)]
pub struct NewClaim {
    developer: Name,
    session_id: Name,
    #[schema(max_length = 300)]
    task: String,
    paths: Vec<String>,
    symbols: Option<Vec<String>>,
    ttl_minutes: Option<i64>,
    branch: Option<Name>,
    until: Option<Until>,
}

#[derive(ToSchema)]
pub struct Release {
    developer: Name,
    session_id: Name,
    #[schema(max_length = 64, required = false)]
    claim_id: String,
    all: Option<bool>,
}

#[derive(ToSchema)]
pub struct NewResolution {
    developer: Name,
    session_id: Name,
    #[schema(max_length = 1024)]
    file_path: String,
    outcome: Outcome,
    #[schema(max_length = 2000)]
    url: Option<String>,
    #[schema(max_length = 500)]
    note: Option<String>,
}

#[derive(ToSchema)]
pub struct NewToken {
    #[schema(max_length = 60)]
    name: String,
    scopes: Vec<Scope>,
    repos: Option<Vec<RepoName>>,
    expires_in_days: Option<i64>,
}

#[derive(ToSchema)]
#[schema(max_length = 201)]
pub struct RepoName(String);

#[derive(ToSchema)]
#[schema(max_length = 200)]
pub struct Name(String);

#[derive(ToSchema)]
#[schema(max_length = 64)]
pub struct Id(String);
