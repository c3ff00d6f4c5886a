//! A tool's arguments are a struct. Its schema is what agents see, and what they send is checked against it.

use std::ops::RangeInclusive;

use anyhow::Result;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

use crate::base::failure::failure;

pub const MAX_MINUTES: i64 = 7 * 24 * 60;
/// The most characters in a path or a symbol.
pub const MAX_NAME: usize = 1000;

/// Some agents refuse a schema with more than the plainest keywords, or with a list of types.
pub fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|settings| settings.meta_schema = None);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten();
    for property in properties.filter_map(|(_, property)| property.as_object_mut()) {
        property.retain(|keyword, _| keyword != "format" && keyword != "default");
        if let Some(kind) = property["type"].get(0).cloned() {
            property["type"] = kind;
        }
    }
    schema.into()
}

/// The arguments that the schema names, ready for serde, which checks no bounds and does not say what to give.
/// An unknown argument is passed over, and null is the same as none.
pub fn checked(schema: &Value, mut given: Map<String, Value>) -> Result<Value> {
    let mut arguments = Map::new();
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let is_required =
            schema["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name));
        let value = match given.remove(name).unwrap_or_default() {
            Value::Null if !is_required => continue,
            // Some clients write every number with a fraction.
            value => value.as_f64().filter(|it| it.fract() == 0.0).map_or(value, |it| (it as i64).into()),
        };
        if let Err(wanted) = check(property, &value) {
            let fault = if value.is_null() { "missing" } else { "not valid" };
            return Err(failure(format!("`{name}` is {fault}"), format!("Give {wanted}.")));
        }
        arguments.insert(name.clone(), value);
    }
    Ok(arguments.into())
}

/// Fails with a description of the values that fit.
fn check(schema: &Value, value: &Value) -> Result<(), String> {
    let bounds = |least: &str, most: &str| {
        schema[least].as_i64().unwrap_or(0)..=schema[most].as_i64().unwrap_or(i64::MAX)
    };
    let span = |range: &RangeInclusive<i64>| format!("{} to {}", range.start(), range.end());
    let (fits, wanted) = if let Some(words) = schema["enum"].as_array() {
        let listed: Vec<&str> = words.iter().filter_map(Value::as_str).collect();
        (words.contains(value), format!("one of {}", listed.join(", ")))
    } else if schema["type"] == "integer" {
        let range = bounds("minimum", "maximum");
        let fits = |number| range.contains(&number);
        (value.as_i64().is_some_and(fits), format!("a whole number from {}", span(&range)))
    } else if schema["type"] == "string" {
        let range = bounds("minLength", "maxLength");
        let fits = |text: &str| range.contains(&(text.trim().chars().count() as i64));
        (value.as_str().is_some_and(fits), format!("a string of {} characters", span(&range)))
    } else if schema["type"] == "array" {
        let range = bounds("minItems", "maxItems");
        let fits = |items: &Vec<Value>| {
            range.contains(&(items.len() as i64))
                && items.iter().all(|it| check(&schema["items"], it).is_ok())
        };
        let wanted = format!("an array of {} strings that are not empty", span(&range));
        (value.as_array().is_some_and(fits), wanted)
    } else {
        (value.is_boolean(), "true or false".to_owned())
    };
    if fits { Ok(()) } else { Err(wanted) }
}
