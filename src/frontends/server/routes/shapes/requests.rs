//! The bodies of requests.

use serde_json::Value;
use utoipa::ToSchema;

use super::{EventType, Outcome, Scope, Until};

#[derive(ToSchema)]
pub struct NewEvent {
    #[schema(max_length = 200)]
    developer: String,
    #[schema(max_length = 200)]
    session_id: String,
    event_type: EventType,
    #[schema(max_length = 100)]
    tool: Option<String>,
    #[schema(max_length = 1024)]
    file_path: Option<String>,
    #[schema(max_length = 200)]
    git_branch: Option<String>,
    #[schema(max_length = 500)]
    task_hint: Option<String>,
    #[schema(max_length = 64)]
    prompt_id: Option<String>,
    #[schema(max_length = 64)]
    checkout_id: Option<String>,
    #[schema(max_length = 300)]
    change_summary: Option<String>,
    symbols: Option<Vec<String>>,
    #[schema(max_length = 64)]
    agent_type: Option<String>,
    #[schema(max_length = 50)]
    end_reason: Option<String>,
    #[schema(required = false)]
    timestamp: Value,
    diff: Option<Diff>,
    #[schema(max_length = 64)]
    report_id: Option<String>,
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
    #[schema(max_length = 64)]
    report_id: String,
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
    #[schema(required = false)]
    footprint: Value,
    #[schema(required = false)]
    claim: Value,
    diff: Option<Diff>,
}

#[derive(ToSchema)]
pub struct NewRecords {
    records: Vec<Record>,
    sent_at: Option<i64>,
}

#[derive(ToSchema)]
pub struct NewClaim {
    #[schema(max_length = 200)]
    developer: String,
    #[schema(max_length = 200)]
    session_id: String,
    #[schema(max_length = 300)]
    task: String,
    paths: Vec<String>,
    symbols: Option<Vec<String>>,
    ttl_minutes: Option<i64>,
    #[schema(max_length = 200)]
    branch: Option<String>,
    until: Option<Until>,
}

#[derive(ToSchema)]
pub struct Release {
    #[schema(max_length = 200)]
    developer: String,
    #[schema(max_length = 200)]
    session_id: String,
    #[schema(max_length = 64, required = false)]
    claim_id: String,
    all: Option<bool>,
}

#[derive(ToSchema)]
pub struct NewResolution {
    #[schema(max_length = 200)]
    developer: String,
    #[schema(max_length = 200)]
    session_id: String,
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
