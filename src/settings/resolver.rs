//! Picks each setting's value from the first source that has one, and notes where it came from.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::files::Files;
use super::{SettingsError, Source};

#[derive(Clone, Copy)]
pub struct Name {
    /// Its name in reports, and its key in `config.json`.
    key: &'static str,
    variable: Option<&'static str>,
    in_config: bool,
    /// A nested repository takes it from the checkout around it.
    is_inherited: bool,
}

impl Name {
    pub fn new(key: &'static str, variable: &'static str) -> Self {
        Self { key, variable: Some(variable), in_config: true, is_inherited: true }
    }

    /// A setting that the committed config cannot make for the whole team.
    pub fn personal(key: &'static str, variable: &'static str) -> Self {
        Self { key, variable: Some(variable), in_config: false, is_inherited: true }
    }

    /// A setting that only the config has.
    pub fn shared(key: &'static str) -> Self {
        Self { key, variable: None, in_config: true, is_inherited: true }
    }

    /// A setting that is about one repository, and says nothing of those inside it.
    pub fn not_inherited(self) -> Self {
        Self { is_inherited: false, ..self }
    }
}

struct Found {
    /// `None` for a JSON array or object.
    text: Option<String>,
    source: Source,
}

pub struct Resolver<'a> {
    env: &'a dyn Fn(&str) -> Option<String>,
    files: &'a Files,
    report: Vec<(String, String, String)>,
}

impl<'a> Resolver<'a> {
    pub fn new(env: &'a dyn Fn(&str) -> Option<String>, files: &'a Files) -> Self {
        Self { env, files, report: Vec::new() }
    }

    pub fn into_report(mut self) -> Vec<(String, String, String)> {
        let skipped = self.files.skipped.iter();
        self.report
            .extend(skipped.map(|(path, why)| (".env".into(), why.clone(), path.display().to_string())));
        self.report
    }

    /// `otherwise` is what a word that is neither on nor off means.
    pub fn switch(&mut self, name: Name, default: bool, otherwise: bool) -> bool {
        let found = self.find(name);
        let word = |found: &Found| found.text.as_deref().and_then(switch_word).unwrap_or(otherwise);
        let value = found.as_ref().map_or(default, word);
        self.note(name, if value { "on" } else { "off" }, found);
        value
    }

    /// A number outside `range` becomes the nearest one inside it.
    pub fn number(
        &mut self,
        name: Name,
        default: u32,
        range: RangeInclusive<u32>,
    ) -> Result<u32, SettingsError> {
        let (low, high) = (f64::from(*range.start()), f64::from(*range.end()));
        let parse = |text: &str| {
            let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
            Some(number.clamp(low, high).round() as u32)
        };
        self.parsed(name, default, &format!("a number from {low} to {high}"), parse, u32::to_string)
    }

    /// One of `words`, the first by default. Where `off` is one, the switch words work too.
    pub fn choice(&mut self, name: Name, words: &[&'static str]) -> Result<&'static str, SettingsError> {
        let parse = |text: &str| {
            let switched = switch_word(text).filter(|_| words.contains(&"off"));
            let named = words.iter().copied().find(|word| word.eq_ignore_ascii_case(text));
            named.or(switched.map(|on| if on { words[0] } else { "off" }))
        };
        self.parsed(name, words[0], &format!("one of: {}", words.join(", ")), parse, |word| {
            (*word).to_owned()
        })
    }

    pub fn text(&mut self, name: Name) -> Result<Option<String>, SettingsError> {
        let show = |text: &Option<String>| text.as_deref().unwrap_or(NOT_SET).to_owned();
        self.parsed(name, None, "text", |text| Some(Some(text.to_owned())), show)
    }

    pub fn secret(&mut self, name: Name) -> Result<Option<String>, SettingsError> {
        let show = |text: &Option<String>| if text.is_some() { "set" } else { NOT_SET }.to_owned();
        self.parsed(name, None, "text", |text| Some(Some(text.to_owned())), show)
    }

    /// What the checkout's own files say, whatever the environment does.
    pub fn in_files(&self, name: Name) -> Option<String> {
        Resolver::new(&|_| None, self.files).find(name)?.text
    }

    pub fn source(&self, name: Name) -> Option<Source> {
        self.find(name).map(|found| found.source)
    }

    pub fn url(&mut self, name: Name) -> Result<Option<String>, SettingsError> {
        let parse =
            |text: &str| Some(Some(text.trim_end_matches('/').to_owned()).filter(|url| !url.is_empty()));
        self.parsed(name, None, "a URL", parse, |url| url.as_deref().map_or(NOT_SET.to_owned(), server_of))
    }

    fn parsed<T>(
        &mut self,
        name: Name,
        default: T,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
        show: impl Fn(&T) -> String,
    ) -> Result<T, SettingsError> {
        let found = self.find(name);
        let value = match &found {
            None => default,
            Some(found) => found.text.as_deref().and_then(parse).ok_or_else(|| SettingsError {
                place: found.source.clone(),
                cause: format!("{} must be {expected}", name.key),
            })?,
        };
        self.note(name, &show(&value), found);
        Ok(value)
    }

    fn note(&mut self, name: Name, value: &str, found: Option<Found>) {
        let source = found.map_or("default".to_owned(), |found| found.source.to_string());
        self.report.push((name.key.to_owned(), value.to_owned(), source));
    }

    fn find(&self, name: Name) -> Option<Found> {
        let layers =
            || std::iter::once(self.files).chain(self.files.outer.iter().filter(|_| name.is_inherited));
        let assigned = name.variable.and_then(|variable| self.variable(variable, layers()));
        assigned.or_else(|| layers().find_map(|files| Self::config_key(files, name)))
    }

    fn variable(&self, variable: &'static str, layers: impl Iterator<Item = &'a Files>) -> Option<Found> {
        let exported = (self.env)(variable).and_then(|text| filled(&text, Source::Variable(variable)));
        exported.or_else(|| {
            layers.flat_map(|files| &files.dotenvs).find_map(|(path, assignments)| {
                let last = assignments.iter().rfind(|assignment| assignment.name == variable)?;
                filled(&last.value, Source::Line(path.clone(), last.line))
            })
        })
    }

    fn config_key(files: &Files, name: Name) -> Option<Found> {
        let (path, members) = files.config.as_ref().filter(|_| name.in_config)?;
        let member = members.iter().rfind(|member| member.name == name.key)?;
        let source = Source::Line(path.clone(), member.line);
        match &member.value {
            Value::Null => None,
            Value::String(text) => filled(text, source),
            Value::Bool(_) | Value::Number(_) => filled(&member.value.to_string(), source),
            Value::Array(_) | Value::Object(_) => Some(Found { text: None, source }),
        }
    }
}

const NOT_SET: &str = "not set";

fn filled(text: &str, source: Source) -> Option<Found> {
    let text = text.trim();
    (!text.is_empty()).then(|| Found { text: Some(text.to_owned()), source })
}

pub fn switch_word(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "1" | "true" | "on" | "yes" => Some(true),
        "0" | "false" | "off" | "no" => Some(false),
        _ => None,
    }
}

/// Only the scheme and host of a URL are shown, because any other part can carry a key.
fn server_of(url: &str) -> String {
    let (scheme, rest) = url.split_at(url.find("://").map_or(0, |at| at + 3));
    let rest = rest.rsplit('@').next().unwrap_or_default();
    match rest.split_once(['/', '?', '#']) {
        Some((host, _)) => format!("{scheme}{host}/..."),
        None => format!("{scheme}{rest}"),
    }
}
