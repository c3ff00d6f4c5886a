//! The ids that records carry. Each is text on the wire, and a type of its own here so that none passes for another.

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub fn new(id: impl Into<String>) -> Self {
                Self(id.into())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(out)
            }
        }
    };
}

id! {
    /// Made where the record was written, so storing a record twice changes nothing.
    RecordId
}

id! {
    /// An agent's session. A commit stands in as `commit-<7 hex>`, and changes with no known author as `worktree-…`.
    SessionId
}

id! {
    /// One working tree on one machine.
    CheckoutId
}

impl SessionId {
    /// The stand-in for the commit whose id begins with `short`.
    pub fn of_commit(short: &str) -> Self {
        Self(format!("commit-{short}"))
    }
}
