//! An interface as facts about its parts, and what counts as breaking it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

const TYPES: [&str; 6] = ["string", "number", "integer", "boolean", "array", "object"];
/// Said of an input. It is the one fact that may go and may not come.
const REQUIRED: &str = "required";
/// The fields whose values a host acts on.
const VERDICTS: [&str; 5] = ["agentmash", "action", "decision", "permissionDecision", "hookEventName"];

/// A field's subject is its parent's, a dot and its name.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Facts(BTreeMap<String, BTreeSet<String>>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
}

impl Facts {
    pub fn load(release: &Path, name: &str) -> Self {
        Self(serde_json::from_slice(&fs::read(release.join(format!("{name}.json"))).unwrap()).unwrap())
    }

    /// A line for each subject, so that a difference between two releases reads well.
    pub fn save(&self, release: &Path, name: &str) {
        let lines: Vec<_> =
            self.0.iter().map(|(subject, facts)| format!("{}: {}", json!(subject), json!(facts))).collect();
        fs::write(release.join(format!("{name}.json")), format!("{{\n{}\n}}\n", lines.join(",\n"))).unwrap();
    }

    pub fn note(&mut self, subject: &str) -> &mut BTreeSet<String> {
        self.0.entry(subject.to_owned()).or_default()
    }

    pub fn add(&mut self, subject: &str, fact: &str) {
        self.note(subject).insert(fact.to_owned());
    }

    /// Adds the fields and types of an answer. A null shows only that its field exists.
    pub fn add_sample(&mut self, subject: &str, value: &Value) {
        if VERDICTS.iter().any(|field| subject.ends_with(&format!(".{field}"))) {
            self.add(subject, &format!("= {value}"));
        }
        let kind = match value {
            Value::Null => None,
            Value::Bool(_) => Some("boolean"),
            Value::Number(_) => Some("number"),
            Value::String(_) => Some("string"),
            Value::Array(items) => {
                items.iter().for_each(|item| self.add_sample(&format!("{subject}[]"), item));
                Some("array")
            }
            Value::Object(fields) => {
                fields.iter().for_each(|(name, field)| self.add_sample(&format!("{subject}.{name}"), field));
                Some("object")
            }
        };
        self.note(subject).extend(kind.map(str::to_owned));
    }

    /// Adds the fields, types and listed values of a JSON schema, whose references lead into `document`.
    pub fn add_schema(&mut self, subject: &str, schema: &Value, document: &Value, role: Role) {
        if let Some(reference) = schema["$ref"].as_str() {
            return self.add_schema(subject, document.pointer(&reference[1..]).unwrap(), document, role);
        }
        let list = |key: &str| schema[key].as_array().into_iter().flatten();
        let kinds = list("type").chain([&schema["type"]]).filter_map(Value::as_str);
        let kinds = kinds.filter(|kind| role == Role::Input || *kind != "null");
        self.note(subject).extend(kinds.map(str::to_owned));
        list("enum").for_each(|value| self.add(subject, &format!("= {value}")));
        for part in ["anyOf", "oneOf", "allOf"].into_iter().flat_map(list) {
            self.add_schema(subject, part, document, role);
        }
        if let Some(item) = schema.get("items") {
            self.add_schema(&format!("{subject}[]"), item, document, role);
        }
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            self.add_schema(&format!("{subject}.{name}"), field, document, role);
        }
        for name in list("required").filter_map(Value::as_str) {
            self.add(&format!("{subject}.{name}"), if role == Role::Input { REQUIRED } else { "always" });
        }
    }

    /// These facts less the `removals`, each of which is a subject, or a subject and one of its listed values.
    ///
    /// A subject takes its flags and fields along, but only if it really is missing from the `current` facts.
    pub fn without(mut self, removals: &[&str], current: &Self) -> Self {
        for removal in removals {
            if let Some((subject, value)) = removal.split_once(" = ") {
                self.0.get_mut(subject).map(|facts| facts.remove(&format!("= {value}")));
            } else if !current.0.contains_key(*removal) && self.0.remove(*removal).is_some() {
                let is_part = |rest: &str| rest.starts_with([' ', '.', '[']);
                self.0.retain(|subject, _| !subject.strip_prefix(removal).is_some_and(is_part));
            }
        }
        self
    }

    /// Keeps of these subjects only that they exist.
    pub fn only_naming(mut self, is_one: impl Fn(&str) -> bool) -> Self {
        self.0.iter_mut().filter(|(subject, _)| is_one(subject)).for_each(|(_, facts)| facts.clear());
        self
    }

    /// What a program that was written against these facts would find wrong with the `current` ones.
    pub fn broken_by(&self, current: &Self) -> Vec<String> {
        let is_type = |fact: &&String| TYPES.contains(&fact.as_str());
        let mut breaks = Vec::new();
        for (subject, old) in &self.0 {
            let Some(new) = current.0.get(subject) else {
                breaks.push(format!("{subject} is gone"));
                continue;
            };
            let lost = old.difference(new).filter(|fact| *fact != REQUIRED);
            breaks.extend(lost.map(|fact| format!("{subject} is no longer: {fact}")));
            let retyped =
                new.difference(old).filter(is_type).filter(|_| old.iter().any(|fact| is_type(&fact)));
            breaks.extend(retyped.map(|fact| format!("{subject} can now be: {fact}")));
        }
        for (subject, _) in current.0.iter().filter(|(_, facts)| facts.contains(REQUIRED)) {
            let is_in_old_input =
                subject.rsplit_once('.').is_some_and(|(parent, _)| self.0.contains_key(parent));
            if is_in_old_input && self.0.get(subject).is_none_or(|old| !old.contains(REQUIRED)) {
                breaks.push(format!("{subject} is now required"));
            }
        }
        breaks
    }
}

#[test]
fn an_answer_may_only_gain_fields() {
    let of = |sample: Value| {
        let mut facts = Facts::default();
        facts.add_sample("it", &sample);
        facts
    };
    let released = of(json!({"files": [{"line": 1, "hint": null}], "action": "deny"}));
    let check = |sample, breaks: &[&str]| assert_eq!(released.broken_by(&of(sample)), breaks);
    check(json!({"files": [{"line": 2, "hint": "a", "new": 1}], "action": "deny", "more": {}}), &[]);
    check(json!({"files": [{"line": 1}], "action": "deny"}), &["it.files[].hint is gone"]);
    check(json!({"files": [{"row": 1, "hint": null}], "action": "deny"}), &["it.files[].line is gone"]);
    check(
        json!({"files": [{"line": "1", "hint": null}], "action": "deny"}),
        &["it.files[].line is no longer: number", "it.files[].line can now be: string"],
    );
    check(
        json!({"files": [{"line": 1, "hint": null}], "action": "block"}),
        &[r#"it.action is no longer: = "deny""#],
    );
}

#[test]
fn a_removal_excuses_only_what_it_names() {
    let check = |removals: &[&str], breaks: &[&str]| {
        let (mut released, mut current) = (Facts::default(), Facts::default());
        released.add_sample("it", &json!({"file": {"line": 1}, "files": 2, "action": "deny"}));
        current.add_sample("it", &json!({"action": "block"}));
        assert_eq!(released.without(removals, &current).broken_by(&current), breaks);
    };
    let deny = r#"it.action = "deny""#;
    check(&["it.file", "it.files", deny], &[]);
    check(&["it.file", deny], &["it.files is gone"]);
    check(&["it", "it.files", deny], &["it.file is gone", "it.file.line is gone"]);
    check(&["it.file", "it.files", "it.action"], &[r#"it.action is no longer: = "deny""#]);
}

#[test]
fn an_input_may_not_demand_more() {
    let of = |values: &[&str], required: &[&str]| {
        let mut facts = Facts::default();
        let schema = json!({"properties": {"a": {"enum": values}}, "required": required});
        facts.add_schema("it", &schema, &Value::Null, Role::Input);
        facts
    };
    assert_eq!(of(&["x"], &["a"]).broken_by(&of(&["x", "y"], &[])), [""; 0]);
    assert_eq!(of(&["x"], &[]).broken_by(&of(&[], &[])), [r#"it.a is no longer: = "x""#]);
    assert_eq!(
        of(&[], &[]).broken_by(&of(&[], &["a", "b"])),
        ["it.a is now required", "it.b is now required"]
    );
}
