//! The settings that say which room on a server a checkout belongs to.

use std::fmt;

use super::resolver::{Name, Resolver};
use super::{Source, split_link};

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Team {
    /// The room key, a secret.
    pub key: Option<String>,
    /// Where the key was given as a whole link, its server. The key then goes nowhere else.
    pub url_in_link: Option<String>,
    pub room_ref: Option<String>,
    /// The person's own environment gives the key and any server, and no file of the repository has a say.
    pub is_from_environment: bool,
    pub in_files: Named,
    /// Nothing forbids streaming edits' text. Allowing it takes `agentmash diffs on`.
    pub stream_diffs: bool,
    key_is_in_config: bool,
}

/// The room that the checkout's files name, which the environment may hide.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Named {
    pub url: Option<String>,
    pub key: Option<String>,
    pub room_ref: Option<String>,
}

impl Team {
    pub(super) fn resolve(from: &mut Resolver<'_>, url: Name, is_nested: bool) -> Self {
        let key = Name::new("room", "AGENTMASH_ROOM").not_inherited();
        let room_ref = Name::new("room_ref", "AGENTMASH_ROOM_REF").not_inherited();
        let is_exported = |source: &Source| matches!(source, Source::Variable(_));
        let in_config =
            |source: &Source| matches!(source, Source::Line(path, _) if path.ends_with("config.json"));
        let given = from.secret(key);
        let link = given.as_deref().and_then(split_link);
        Self {
            // What is exported for a project was not meant for the repositories inside it.
            is_from_environment: !is_nested
                && from.source(key).as_ref().is_some_and(is_exported)
                && (link.is_some() || from.source(url).as_ref().is_none_or(is_exported)),
            in_files: Named {
                url: from.in_files(url).map(|url| url.trim_end_matches('/').to_owned()),
                key: from.in_files(key),
                room_ref: from.in_files(room_ref),
            },
            key_is_in_config: from.source(key).as_ref().is_some_and(in_config),
            url_in_link: link.map(|(url, _)| url.to_owned()),
            key: link.map(|(_, key)| key.to_owned()).or(given.clone()),
            room_ref: from.text(room_ref),
            stream_diffs: from.switch(Name::new("stream_diffs", "AGENTMASH_DIFFS"), true, false),
        }
    }

    pub fn is_committed(&self, key: &str) -> bool {
        self.key_is_in_config && self.key.as_deref() == Some(key)
    }
}

impl fmt::Debug for Team {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Team").field("room_ref", &self.room_ref).finish_non_exhaustive()
    }
}
