//! The roles in a room, and which names count as one person's.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::body::{Body, Invalid, invalid};
use crate::text::mask;

/// It goes first, where no shortening of a name can drop it.
const UNVERIFIED: &str = "unverified:";
/// The audit trail gives these to actors who are no members.
const RESERVED: [&str; 4] = ["room-key", "operator", "server-admin", "local"];

/// Each may do all that those before it may.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Viewer,
    Member,
    Admin,
}

impl Role {
    pub const NAMES: [&str; 3] = ["viewer", "member", "admin"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Viewer, Self::Member, Self::Admin].into_iter().find(|role| role.name() == name)
    }

    pub fn of(body: &Body) -> Result<Option<Self>, Invalid> {
        Ok(body.choice("role", &Self::NAMES)?.and_then(Self::named))
    }
}

/// The same for names that differ only in case, or in letters that look alike.
fn likeness(name: &str) -> String {
    let skeleton = |text: &str| unicode_security::skeleton(text).collect::<String>().to_lowercase();
    // A capital I looks like an l, and is also an i.
    skeleton(&skeleton(&name.to_lowercase())).replace('i', "l")
}

pub fn look_alike(one: &str, other: &str) -> bool {
    likeness(one) == likeness(other)
}

/// The name that a body asks for a member to have.
pub fn name_in(body: &Body, field: &str) -> Result<String, Invalid> {
    let name = body.name(field, 200)?;
    let is_reserved = RESERVED.iter().any(|word| look_alike(word, &name))
        || likeness(&name).starts_with(&likeness(UNVERIFIED))
        || name.starts_with("tok_");
    match () {
        () if mask(&name) != name => invalid("that name looks like a secret"),
        () if is_reserved => invalid("that name is reserved"),
        () => Ok(name),
    }
}

/// The names of a room's members, under which only their own credentials write.
#[derive(Debug, Default)]
pub struct Names(HashSet<String>);

impl Names {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(names.into_iter().map(likeness).collect())
    }

    /// What a record is filed under when nothing proves that it is by `name`.
    pub fn unproven(&self, name: String) -> String {
        if self.0.contains(&likeness(&name)) { unverified(&name) } else { name }
    }
}

pub fn unverified(name: &str) -> String {
    UNVERIFIED.chars().chain(name.chars()).take(200).collect()
}

/// The name that a record's sender gave, whether or not that was proved.
pub fn claimed(name: &str) -> &str {
    name.strip_prefix(UNVERIFIED).unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_name_is_taken_in_every_spelling_that_looks_like_it() {
        let names = Names::of(["alice@example.com"]);
        for name in ["Alice@Example.COM", "ALICE@example.com", "\u{430}lice@example.com", "aIice@examp1e.com"]
        {
            assert_eq!(names.unproven(name.to_owned()), format!("unverified:{name}"));
        }
        assert_eq!(names.unproven("alicia@example.com".to_owned()), "alicia@example.com");
    }

    #[test]
    fn no_member_is_named_like_a_secret_or_like_another_actor() {
        let asked = |name: &str| name_in(&Body::of(json!({"developer": name})).unwrap(), "developer").is_ok();
        assert!(asked("ann@example.com") && asked("admin"));
        for name in ["", "Operator", "Unverified:ann", "tok_abc", "mash_0123456789abcdefghij"] {
            assert!(!asked(name), "{name}");
        }
    }
}
