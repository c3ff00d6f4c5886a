//! Types that exist only for the OpenAPI document: they describe JSON that `analysis::protocol` reads or makes.
//! The test that fuzzes the server checks its answers against them.
#![expect(dead_code, reason = "only their schemas are used")]

mod answers;
mod requests;

use utoipa::ToSchema;

pub use answers::*;
pub use requests::*;

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum EventType {
    Edit,
    Prompt,
    SessionEnd,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum Status {
    Stored,
    Duplicate,
    Purged,
    Refused,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum MatchKind {
    Symbol,
    File,
    Dir,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum Confidence {
    High,
    Medium,
    Low,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum Presence {
    Active,
    Idle,
    Stale,
    Ended,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum Kind {
    Branch,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum Until {
    Merged,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum Level {
    Claimed,
    Nearby,
    Recent,
    Parallel,
    Stale,
    Active,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum Scope {
    Read,
    Write,
}

#[derive(ToSchema)]
pub enum Switch {
    #[schema(rename = "0")]
    Off,
    #[schema(rename = "1")]
    On,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum SelfIs {
    Session,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum CheckScope {
    File,
    Dir,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum ReconcileMode {
    Approve,
    Auto,
    Off,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum ReleaseOutcome {
    Released,
    AlreadyReleased,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum Outcome {
    Pr,
    Merged,
    NoConflict,
    Dismissed,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum TokenMode {
    Off,
    Any,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum BranchMemory {
    On,
    Off,
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
pub enum CredentialKind {
    RoomKey,
    ApiToken,
}
