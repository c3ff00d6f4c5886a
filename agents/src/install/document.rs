//! A settings text in the shape `hooks` → event → groups → handlers, and single edits to it.
//!
//! Each edit returns a new text, which is parsed again for the next one.

use jsonc_parser::ast::{self, Object};
use jsonc_parser::common::Ranged;
use serde_json::{Value, json};

use super::entry::{Entry, Owner, owner};
use super::splice::{Container, Layout};
use crate::Agent;
use crate::jsonc::{self, SettingsError, get};

pub struct Document<'a> {
    agent: &'a Agent,
    text: &'a str,
    root: Option<Object<'a>>,
    layout: Layout,
    /// Every handler that is ours, the Node client's or a wrapper.
    pub handlers: Vec<Handler>,
}

pub struct Handler {
    pub trigger: String,
    pub owner: Owner,
    matcher: Option<String>,
    value: Value,
    /// From the inside out: its place in the group, the group's in the event, the event's in `hooks`, and
    /// that of `hooks` in the file.
    places: [(Container, usize); 4],
}

impl<'a> Document<'a> {
    pub fn parse(agent: &'a Agent, text: &'a str) -> Result<Self, SettingsError> {
        let root = jsonc::parse(text)?;
        let handlers = root.as_ref().and_then(|root| find_handlers(agent, root)).unwrap_or_default();
        Ok(Self { agent, text, layout: Layout::of(text, root.as_ref()), root, handlers })
    }

    pub fn disables_hooks(&self) -> bool {
        let switch = self.root.as_ref().and_then(|root| get(root, "disableAllHooks"));
        switch.and_then(|(_, value)| value.as_boolean_lit()).is_some_and(|switch| switch.value)
    }

    /// The handler that does an entry's job: a user's wrapper, else ours exactly as we write it.
    pub fn serving(&self, entry: &Entry) -> Option<&Handler> {
        let for_event = || self.handlers.iter().filter(|handler| handler.trigger == entry.trigger);
        let wraps =
            |found: &&Handler| found.owner == Owner::Wrapper && entry.overlaps(found.matcher.as_deref());
        let equals = |found: &&Handler| {
            found.matcher.as_deref() == entry.matcher && found.value == entry.handler(self.agent)
        };
        for_event().find(wraps).or_else(|| for_event().find(equals))
    }

    /// The Node client's handlers, and those of ours that are altered, misplaced or doubled.
    pub fn outdated(&self) -> impl Iterator<Item = &Handler> {
        let serving: Vec<_> = self.agent.entries.iter().filter_map(|entry| self.serving(entry)).collect();
        self.handlers.iter().filter(move |&handler| {
            handler.owner != Owner::Wrapper && !serving.iter().any(|&other| std::ptr::eq(other, handler))
        })
    }

    /// Takes one step towards holding `entry`, in the place of an outdated handler where there is one.
    pub fn insert(&self, entry: &Entry) -> Result<String, SettingsError> {
        let Self { agent, text, layout, .. } = self;
        for old in self.outdated().filter(|old| old.trigger == entry.trigger) {
            let [(handlers, handler), (groups, group), ..] = &old.places;
            if old.matcher.as_deref() == entry.matcher {
                return Ok(layout.replace(text, handlers, *handler, &entry.handler(agent)));
            } else if handlers.has_one_item() {
                return Ok(layout.replace(text, groups, *group, &entry.group(agent)));
            }
        }
        let Some(root) = &self.root else {
            let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { layout.newline };
            return Ok(format!("{text}{line_break}{{}}{}", layout.newline));
        };
        let wrong = |value: &ast::Value, cause: String| Err(SettingsError::at(text, value.start(), cause));
        let hooks = match get(root, "hooks") {
            None => return Ok(layout.append(text, &Container::object(root), Some("hooks"), &json!({}))),
            Some((_, ast::Value::Object(hooks))) => hooks,
            Some((_, other)) => return wrong(other, "\"hooks\" must be an object".into()),
        };
        let group = entry.group(agent);
        match get(hooks, entry.trigger) {
            None => Ok(layout.append(text, &Container::object(hooks), Some(entry.trigger), &json!([group]))),
            Some((_, ast::Value::Array(groups))) => {
                Ok(layout.append(text, &Container::array(groups), None, &group))
            }
            Some((_, other)) => wrong(other, format!("\"{}\" must be an array", entry.trigger)),
        }
    }

    /// Removes a handler, and with it whatever held nothing else, not even a comment.
    pub fn remove(&self, handler: &Handler) -> String {
        let [inner @ .., top] = &handler.places;
        let stays = |(container, _): &&(Container, usize)| {
            !container.has_one_item() || container.has_comment(self.text)
        };
        let (container, index) = inner.iter().find(stays).unwrap_or(top);
        container.remove(self.text, *index)
    }
}

/// Anything in another shape is somebody else's business, and is passed over.
fn find_handlers(agent: &Agent, root: &Object) -> Option<Vec<Handler>> {
    let (hooks_index, hooks) = get(root, "hooks")?;
    let hooks = hooks.as_object()?;
    let mut found = Vec::new();
    for (event_index, event) in hooks.properties.iter().enumerate() {
        let trigger = event.name.as_str();
        let counts = get(hooks, trigger).is_some_and(|(last, _)| last == event_index);
        let Some(groups) = event.value.as_array().filter(|_| counts) else { continue };
        for (group_index, group) in groups.elements.iter().enumerate() {
            let field = |key| get(group.as_object()?, key).map(|(_, value)| value);
            let Some(handlers) = field("hooks").and_then(ast::Value::as_array) else { continue };
            let matcher =
                field("matcher").and_then(ast::Value::as_string_lit).map(|text| text.value.as_ref());
            let matcher = matcher.filter(|matcher: &&str| !matches!(*matcher, "" | "*"));
            for (index, handler) in handlers.elements.iter().enumerate() {
                let value = Value::from(handler.clone());
                let owner = owner(agent, &value);
                if owner != Owner::Other {
                    let places = [
                        (Container::array(handlers), index),
                        (Container::array(groups), group_index),
                        (Container::object(hooks), event_index),
                        (Container::object(root), hooks_index),
                    ];
                    let (trigger, matcher) = (trigger.to_owned(), matcher.map(str::to_owned));
                    found.push(Handler { trigger, owner, matcher, value, places });
                }
            }
        }
    }
    Some(found)
}
