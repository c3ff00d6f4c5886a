//! Why the store would not change a room. Returning one rolls the change back.

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Denied {
    #[error("the credential ended, or lost its role, while the request was under way")]
    Lapsed,
    #[error("someone in this room has that name, or one that looks like it")]
    NameTaken,
    #[error("the member with that name was removed from this room")]
    Removed,
    #[error("the room has no member with that name")]
    NoSuchMember,
    #[error("the room has no live link or credential with that id")]
    NoSuchCredential,
    #[error("that would leave the room with no admin who has a machine")]
    LastAdmin,
    #[error("the room or the member has as many credentials as it may; revoke some first")]
    TooMany,
}
