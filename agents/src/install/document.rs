//! A settings text that maps events to lists of handlers or of groups of them, and single edits to it.
//!
//! Each edit returns a new text, which is parsed again for the next one.

use jsonc_parser::ast::{self, Object};
use jsonc_parser::common::Ranged;
use serde_json::{Value, json};

use super::owner::{Owner, owner};
use super::splice::{Container, Layout};
use super::{Entry, Hooks, Setting};
use crate::jsonc::{self, SettingsError, get};
use crate::wire::{field, same_name};

pub struct Document<'a> {
    setting: &'a Setting,
    hooks: &'a Hooks,
    text: &'a str,
    root: Option<Object<'a>>,
    layout: Layout,
    /// Every handler that is ours, the Node client's or a wrapper.
    pub handlers: Vec<Handler>,
}

pub struct Handler {
    pub owner: Owner,
    trigger: String,
    matcher: Option<String>,
    value: Value,
    is_flat: bool,
    /// From the inside out: its place in its group if it has one, then the places in the event's list, in the
    /// map of events, and in the file if that is not the map.
    places: Vec<(Container, usize)>,
}

impl<'a> Document<'a> {
    pub fn parse(setting: &'a Setting, hooks: &'a Hooks, text: &'a str) -> Result<Self, SettingsError> {
        let root = jsonc::parse(text)?;
        let layout = Layout::of(text, root.as_ref());
        let mut document = Self { setting, hooks, text, layout, root, handlers: Vec::new() };
        document.handlers = document.find_handlers().unwrap_or_default();
        Ok(document)
    }

    pub fn disables_hooks(&self) -> bool {
        let (keys, off) = self.hooks.switch;
        self.root.clone().is_some_and(|root| *field(&ast::Value::Object(root).into(), keys) == off)
    }

    fn under(&self) -> Option<&'static str> {
        let is_bare = |key| {
            self.root.as_ref().is_some_and(|root| !root.properties.is_empty() && get(root, key).is_none())
        };
        self.hooks.under.filter(|key| !(self.hooks.follows_style && is_bare(key)))
    }

    fn is_for(&self, key: &str, entry: &Entry) -> bool {
        key == entry.trigger || (self.hooks.follows_style && same_name(key, entry.trigger))
    }

    /// The handler that does an entry's job: a user's wrapper, else ours exactly as we write it.
    pub fn serving(&self, entry: &Entry) -> Option<&Handler> {
        let for_event = || self.handlers.iter().filter(|handler| self.is_for(&handler.trigger, entry));
        let wraps =
            |found: &&Handler| found.owner == Owner::Wrapper && entry.overlaps(found.matcher.as_deref());
        let wanted = self.hooks.handler(self.setting, entry);
        let equals = |found: &&Handler| {
            let is_approved = self.hooks.pinned && found.value["command"] == wanted["command"];
            is_approved || (found.has_matcher_of(entry) && found.value == wanted)
        };
        for_event().find(wraps).or_else(|| for_event().find(equals))
    }

    /// Whether an entry's job is done, if only by the line that an earlier release wrote for it.
    pub fn is_served(&self, entry: &Entry) -> bool {
        let call = super::entry::call(self.setting.agent, entry.event, "");
        let was_written = |found: &Handler| {
            let runs_it = found.value["command"].as_str().is_some_and(|line| line.contains(&call));
            found.owner == Owner::Former
                && runs_it
                && self.is_for(&found.trigger, entry)
                && found.has_matcher_of(entry)
        };
        self.serving(entry).is_some() || self.handlers.iter().any(was_written)
    }

    /// The Node client's handlers, and those of ours that are altered, misplaced or doubled.
    pub fn outdated(&self) -> impl Iterator<Item = &Handler> {
        let entries = self.setting.agent.wire.entries;
        let serving: Vec<_> = entries.iter().filter_map(|entry| self.serving(entry)).collect();
        self.handlers.iter().filter(move |&handler| {
            handler.owner != Owner::Wrapper && !serving.iter().any(|&other| std::ptr::eq(other, handler))
        })
    }

    /// Takes one step towards holding `entry`, in the place of an outdated handler where there is one.
    pub fn insert(&self, entry: &Entry) -> Result<String, SettingsError> {
        let Self { setting, hooks, text, layout, .. } = self;
        let item = hooks.item(setting, entry);
        // One with the same matcher goes first, so that two entries for one event keep their places.
        let mut candidates: Vec<_> = self.outdated().filter(|old| self.is_for(&old.trigger, entry)).collect();
        candidates.sort_by_key(|old| !old.has_matcher_of(entry));
        for old in candidates {
            let replace =
                |depth: usize, value| layout.replace(text, &old.places[depth].0, old.places[depth].1, value);
            if old.is_flat {
                return Ok(replace(0, &item));
            } else if old.has_matcher_of(entry) && !(hooks.is_flat)(entry) {
                return Ok(replace(0, &hooks.handler(setting, entry)));
            } else if old.places[0].0.has_one_item() {
                return Ok(replace(1, &item));
            }
        }
        let Some(root) = &self.root else { return Ok(layout.start(text)) };
        let wrong = |value: &ast::Value, cause: String| Err(SettingsError::at(text, value.start(), cause));
        let events = match self.under().map(|key| (key, get(root, key))) {
            None => root,
            Some((key, None)) => {
                return Ok(layout.append(text, &Container::object(root), Some(key), &json!({})));
            }
            Some((_, Some((_, ast::Value::Object(events))))) => events,
            Some((key, Some((_, other)))) => return wrong(other, format!("\"{key}\" must be an object")),
        };
        let event = events.properties.iter().rfind(|event| self.is_for(event.name.as_str(), entry));
        match event.map(|event| &event.value) {
            None => Ok(layout.append(text, &Container::object(events), Some(entry.trigger), &json!([item]))),
            Some(ast::Value::Array(items)) => {
                // A place that was held for us is taken again, since an approval goes by position.
                let mut held = item.clone();
                held["hooks"] = json!([]);
                let is_held = |group: &ast::Value| hooks.pinned && Value::from(group.clone()) == held;
                Ok(match items.elements.iter().position(is_held) {
                    Some(at) => layout.replace(text, &Container::array(items), at, &item),
                    None => layout.append(text, &Container::array(items), None, &item),
                })
            }
            Some(other) => wrong(other, format!("\"{}\" must be an array", entry.trigger)),
        }
    }

    /// Removes a handler, and with it whatever held nothing else, not even a comment.
    pub fn remove(&self, handler: &Handler) -> String {
        let places = &handler.places;
        let stays = |(container, _): &(Container, usize)| container.outlasts_an_item(self.text);
        // An empty group is left where removing it would move a hook that was approved by its position.
        let holds_a_place = self.hooks.pinned && !handler.is_flat && !places[1].0.is_last(places[1].1);
        let depth = if holds_a_place { 0 } else { places.iter().position(stays).unwrap_or(places.len() - 1) };
        places[depth].0.remove(self.text, places[depth].1)
    }

    /// Anything in another shape is somebody else's business, and is passed over.
    fn find_handlers(&self) -> Option<Vec<Handler>> {
        let root = self.root.as_ref()?;
        let (events, in_file) = match self.under() {
            Some(key) => get(root, key)
                .and_then(|(at, map)| Some((map.as_object()?, Some((Container::object(root), at)))))?,
            None => (root, None),
        };
        let mut found = Vec::new();
        for (event_index, event) in events.properties.iter().enumerate() {
            let trigger = event.name.as_str();
            let counts = get(events, trigger).is_some_and(|(last, _)| last == event_index);
            let Some(items) = event.value.as_array().filter(|_| counts) else { continue };
            for (item_index, item) in items.elements.iter().enumerate() {
                let field = |key| get(item.as_object()?, key).map(|(_, value)| value);
                let matcher =
                    field("matcher").and_then(ast::Value::as_string_lit).map(|text| text.value.as_ref());
                let group = field("hooks").and_then(ast::Value::as_array);
                let handlers = group.map_or(std::slice::from_ref(item), |group| &group.elements);
                for (index, handler) in handlers.iter().enumerate() {
                    let value = Value::from(handler.clone());
                    let owner = owner(self.setting, &value);
                    if owner == Owner::Other {
                        continue;
                    }
                    let in_group = group.map(|group| (Container::array(group), index));
                    let outer =
                        [(Container::array(items), item_index), (Container::object(events), event_index)];
                    let places = in_group.into_iter().chain(outer).chain(in_file.clone()).collect();
                    let (trigger, matcher) = (trigger.to_owned(), tools_of(matcher).map(str::to_owned));
                    found.push(Handler { trigger, owner, matcher, value, is_flat: group.is_none(), places });
                }
            }
        }
        Some(found)
    }
}

impl Handler {
    fn has_matcher_of(&self, entry: &Entry) -> bool {
        self.matcher.as_deref() == tools_of(entry.matcher)
    }
}

/// `None` for a matcher that takes every tool.
fn tools_of(matcher: Option<&str>) -> Option<&str> {
    matcher.filter(|matcher| !matches!(*matcher, "" | "*"))
}
