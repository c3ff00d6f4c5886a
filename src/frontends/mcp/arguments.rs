//! A tool's parameters. One description gives both the schema that agents see and the checks on what they send.

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::base::failure::failure;

const MAX_ITEM: usize = 1000;

#[derive(Clone, Copy)]
pub enum Shape {
    Switch,
    /// The least and the most.
    Number(i64, i64),
    /// The fewest and the most characters.
    Text(usize, usize),
    /// The fewest and the most texts.
    List(usize, usize),
    Choice(&'static [&'static str]),
}

pub struct Parameter {
    pub name: &'static str,
    pub shape: Shape,
    pub required: bool,
    pub about: &'static str,
}

impl Shape {
    fn schema(self) -> Value {
        match self {
            Self::Switch => json!({"type": "boolean"}),
            Self::Number(least, most) => json!({"type": "integer", "minimum": least, "maximum": most}),
            Self::Text(fewest, most) => json!({"type": "string", "minLength": fewest, "maxLength": most}),
            Self::List(fewest, most) => {
                json!({"type": "array", "items": {"type": "string"}, "minItems": fewest, "maxItems": most})
            }
            Self::Choice(words) => json!({"type": "string", "enum": words}),
        }
    }

    fn fits(self, value: &Value) -> bool {
        match (self, value) {
            (Self::Switch, Value::Bool(_)) => true,
            (Self::Number(least, most), _) => {
                whole(value).is_some_and(|number| (least..=most).contains(&number))
            }
            (Self::Text(fewest, most), Value::String(text)) => {
                (fewest..=most).contains(&text.trim().chars().count())
            }
            (Self::List(fewest, most), Value::Array(items)) => {
                (fewest..=most).contains(&items.len())
                    && items.iter().all(|item| Self::Text(1, MAX_ITEM).fits(item))
            }
            (Self::Choice(words), Value::String(word)) => words.contains(&word.as_str()),
            _ => false,
        }
    }

    fn wanted(self) -> String {
        match self {
            Self::Switch => "true or false".to_owned(),
            Self::Number(least, most) => format!("a whole number from {least} to {most}"),
            Self::Text(fewest, most) => format!("a string of {fewest} to {most} characters"),
            Self::List(fewest, most) => format!("an array of {fewest} to {most} strings that are not empty"),
            Self::Choice(words) => format!("one of {}", words.join(", ")),
        }
    }
}

/// Some clients write every number with a fraction.
fn whole(value: &Value) -> Option<i64> {
    value.as_f64().filter(|number| number.fract() == 0.0).map(|number| number as i64)
}

pub fn schema(parameters: &[Parameter]) -> Map<String, Value> {
    let property = |parameter: &Parameter| {
        let mut schema = parameter.shape.schema();
        schema["description"] = parameter.about.into();
        (parameter.name.to_owned(), schema)
    };
    let required = parameters.iter().filter(|parameter| parameter.required).map(|parameter| parameter.name);
    Map::from_iter([
        ("type".to_owned(), "object".into()),
        ("properties".to_owned(), Value::Object(parameters.iter().map(property).collect())),
        ("required".to_owned(), required.collect()),
    ])
}

/// Arguments that fit their parameters. An unknown one is passed over, and null is the same as none.
pub struct Arguments(Value);

impl Arguments {
    pub fn check(parameters: &[Parameter], given: Map<String, Value>) -> Result<Self> {
        let given = Value::Object(given);
        for Parameter { name, shape, required, .. } in parameters {
            let value = &given[name];
            if (*required || !value.is_null()) && !shape.fits(value) {
                let fault = if value.is_null() { "missing" } else { "not valid" };
                return Err(failure(format!("`{name}` is {fault}"), format!("Give {}.", shape.wanted())));
            }
        }
        Ok(Self(given))
    }

    pub fn switch(&self, name: &str) -> Option<bool> {
        self.0[name].as_bool()
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        whole(&self.0[name])
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0[name].as_str()
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        self.0[name].as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
    }
}
