//! Types that exist only for the OpenAPI document: they describe JSON that `analysis::protocol` reads or makes.
//! The test that fuzzes the server checks its answers against them.
#![expect(dead_code, reason = "only their schemas are used")]

mod answers;
mod requests;

use utoipa::ToSchema;

pub use answers::*;
pub use requests::*;

#[derive(ToSchema)]
pub enum Switch {
    #[schema(rename = "0")]
    Off,
    #[schema(rename = "1")]
    On,
}

/// Fields that hold one of a few words, which JSON spells in snake case.
macro_rules! words {
    ($($name:ident: $($word:ident),+;)+) => {$(
        #[derive(ToSchema)]
        #[schema(rename_all = "snake_case")]
        pub enum $name { $($word),+ }
    )+};
}

words! {
    EventType: Edit, Prompt, SessionEnd;
    Status: Stored, Duplicate, Purged, Refused;
    MatchKind: Symbol, File, Dir;
    Confidence: High, Medium, Low;
    Presence: Active, Idle, Stale, Ended;
    Kind: Branch;
    Until: Merged;
    Level: Claimed, Nearby, Recent, Parallel, Stale, Active;
    Scope: Read, Write;
    SelfIs: Session;
    CheckScope: File, Dir;
    ReconcileMode: Approve, Auto, Off;
    ReleaseOutcome: Released, AlreadyReleased;
    Outcome: Pr, Merged, NoConflict, Dismissed;
    TokenMode: Off, Any;
    BranchMemory: On, Off;
    CredentialKind: RoomKey, ApiToken, Personal, Ci, Viewer;
    Role: Viewer, Member, Admin;
}
