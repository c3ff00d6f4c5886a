//! A single hook entry that is no part of an agent's usual set, in the grouped layout. It goes by its command.

use jsonc_parser::ast::{self, Object};
use jsonc_parser::common::Ranged;
use serde_json::{Value, json};

use super::splice::{Container, Layout};
use crate::jsonc::{self, SettingsError, get, split_bom};

/// The entry's place in its group, the event's list, the map of events and the file.
fn places(root: &Object, trigger: &str, command: &str) -> Option<[(Container, usize); 4]> {
    let (in_file, events) = get(root, "hooks")?;
    let (in_events, groups) = get(events.as_object()?, trigger)?;
    let is_it = |handler: &ast::Value| Value::from(handler.clone())["command"] == command;
    groups.as_array()?.elements.iter().enumerate().find_map(|(in_groups, group)| {
        let handlers = get(group.as_object()?, "hooks")?.1.as_array()?;
        Some([
            (Container::array(handlers), handlers.elements.iter().position(is_it)?),
            (Container::array(groups.as_array()?), in_groups),
            (Container::object(events.as_object()?), in_events),
            (Container::object(root), in_file),
        ])
    })
}

/// The text without the entry, and without whatever held nothing else.
pub fn remove(text: &str, trigger: &str, command: &str) -> Result<String, SettingsError> {
    let (bom, body) = split_bom(text);
    let Some(places) = jsonc::parse(body)?.and_then(|root| places(&root, trigger, command)) else {
        return Ok(text.to_owned());
    };
    let stays = |(container, _): &&(Container, usize)| container.outlasts_an_item(body);
    let (container, index) = places.iter().find(stays).unwrap_or(&places[3]);
    remove(&format!("{bom}{}", container.remove(body, *index)), trigger, command)
}

/// The text with the handler in a group of its own, unless its command is there already.
pub(super) fn add(text: &str, trigger: &str, handler: &Value) -> Result<String, SettingsError> {
    let (bom, body) = split_bom(text);
    let root = jsonc::parse(body)?;
    let layout = Layout::of(body, root.as_ref());
    let Some(root) = root else { return add(&format!("{bom}{}", layout.start(body)), trigger, handler) };
    if places(&root, trigger, handler["command"].as_str().unwrap_or_default()).is_some() {
        return Ok(text.to_owned());
    }
    let group = json!({"hooks": [handler]});
    let wrong = |value: &ast::Value, cause: String| Err(SettingsError::at(body, value.start(), cause));
    let (container, key, value) = match get(&root, "hooks") {
        None => (Container::object(&root), Some("hooks"), json!({trigger: [group]})),
        Some((_, ast::Value::Object(events))) => match get(events, trigger) {
            None => (Container::object(events), Some(trigger), json!([group])),
            Some((_, ast::Value::Array(groups))) => (Container::array(groups), None, group),
            Some((_, other)) => return wrong(other, format!("\"{trigger}\" must be an array")),
        },
        Some((_, other)) => return wrong(other, "\"hooks\" must be an object".into()),
    };
    Ok(format!("{bom}{}", layout.append(body, &container, key, &value)))
}
