//! Picks each setting's value from the first source that has one, and notes where it came from and what is amiss.

use std::ops::RangeInclusive;

use serde_json::Value;

use super::files::{Config, Files};
use super::{Source, mistakes, spelling};
use crate::base::trouble::Trouble;

#[derive(Clone, Copy)]
pub struct Name {
    /// Its name in reports, and its key in `config.json`.
    pub key: &'static str,
    pub variable: Option<&'static str>,
    pub in_config: bool,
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

    /// Its key and its variable. People write either where the other belongs.
    pub fn spellings(self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.key).chain(self.variable)
    }

    pub fn is_meant_by(self, written: &str) -> bool {
        self.spellings().any(|real| spelling::is_slip(written, real))
    }
}

struct Found {
    /// `None` for a JSON array or object, and for a line that cannot be read.
    text: Option<String>,
    source: Source,
}

pub struct Resolver<'a> {
    env: &'a dyn Fn(&str) -> Option<String>,
    /// The names of the process's variables that are addressed to agentmash.
    exported: &'a [String],
    files: &'a Files,
    asked: Vec<Name>,
    report: Vec<(String, String, String)>,
    troubles: Vec<Trouble>,
    /// The keys of the settings whose values could not be used.
    lost: Vec<&'static str>,
}

impl<'a> Resolver<'a> {
    pub fn new(env: &'a dyn Fn(&str) -> Option<String>, exported: &'a [String], files: &'a Files) -> Self {
        Self {
            env,
            exported,
            files,
            asked: Vec::new(),
            report: Vec::new(),
            troubles: Vec::new(),
            lost: Vec::new(),
        }
    }

    /// To be asked after every setting has been, since any other name is then a mistake.
    pub fn troubles(&self) -> Vec<Trouble> {
        let mut all = mistakes::broken_files(self.files);
        all.extend(self.troubles.iter().cloned());
        all.extend(mistakes::unknown_names(self.files, self.exported, &self.asked));
        all
    }

    pub fn into_report(mut self) -> Vec<(String, String, String)> {
        let skipped = self.files.skipped.iter();
        self.report
            .extend(skipped.map(|(path, why)| (".env".into(), why.clone(), path.display().to_string())));
        self.report
    }

    /// `otherwise` is what a word that is neither on nor off means. Where that is not the default, it is the side
    /// that shares less, and a misspelt name or a broken file that may have asked for it gets it too.
    pub fn switch(&mut self, name: Name, default: bool, otherwise: bool) -> bool {
        let doubt = (otherwise != default).then(|| self.broken_before(name)).flatten();
        let Some(source) = doubt else { return self.switch_as_written(name, default, otherwise) };
        self.note(name, switch_name(otherwise), Some(source));
        otherwise
    }

    /// The same, whatever a broken file may say.
    pub fn switch_as_written(&mut self, name: Name, default: bool, otherwise: bool) -> bool {
        if otherwise != default
            && let Some(source) = self.slip(name, default)
        {
            self.note(name, switch_name(otherwise), Some(source));
            return otherwise;
        }
        let unset = if self.find(name).is_some() { otherwise } else { default };
        self.parsed(name, unset, "on or off", switch_word, |on| switch_name(*on).to_owned())
    }

    /// Whether what was written for this setting may not be what it got.
    pub fn is_in_doubt(&self, name: Name) -> bool {
        self.lost.contains(&name.key) || self.broken_before(name).is_some()
    }

    /// A broken file that would have its say before the source that has a value.
    pub fn broken_before(&self, name: Name) -> Option<Source> {
        let source = self.source(name);
        let path = match &source {
            Some(Source::Variable(_)) => return None,
            Some(Source::File(path) | Source::Line(path, _)) => Some(path),
            None => None,
        };
        let dotenvs = self.layers(name).flat_map(|files| &files.dotenvs).filter(|_| name.variable.is_some());
        let dotenvs = dotenvs.map(|(path, read)| (path, read.as_ref().err()));
        let configs = self.configs(name).map(|(path, read)| (path, read.as_ref().err()));
        let mut earlier = dotenvs.chain(configs).take_while(|(file, _)| Some(*file) != path);
        earlier.find_map(|(_, broken)| Some(broken?.place.clone()))
    }

    /// Where a name that was surely meant for this switch asks for something other than its default.
    fn slip(&self, name: Name, default: bool) -> Option<Source> {
        let asks = |text: Option<&str>| {
            text.is_none_or(|text| !text.trim().is_empty() && switch_word(text.trim()) != Some(default))
        };
        let is_slip = |written: &str| Some(written) != name.variable && name.is_meant_by(written);
        let mut exported = self.exported.iter().filter(|written| is_slip(written));
        if let Some(written) = exported.find(|it| (self.env)(it).is_some_and(|text| asks(Some(&text)))) {
            return Some(Source::Variable(written.clone()));
        }
        let assigned = self.layers(name).flat_map(|files| &files.dotenvs).find_map(|(path, read)| {
            let found =
                read.iter().flatten().find(|it| is_slip(&it.name) && asks(it.value.as_deref().ok()))?;
            Some(Source::Line(path.clone(), found.line))
        });
        assigned.or_else(|| {
            self.configs(name).find_map(|(path, read)| {
                let mut slips =
                    read.iter().flatten().filter(|it| it.name != name.key && name.is_meant_by(&it.name));
                let found = slips.find(|it| !it.value.is_null() && asks(text_of(&it.value).as_deref()))?;
                Some(Source::Line(path.clone(), found.line))
            })
        })
    }

    /// A number outside `range` becomes the nearest one inside it.
    pub fn number(&mut self, name: Name, default: u32, range: RangeInclusive<u32>) -> u32 {
        let (low, high) = (f64::from(*range.start()), f64::from(*range.end()));
        let parse = |text: &str| {
            let number = text.parse::<f64>().ok().filter(|number| number.is_finite())?;
            Some(number.clamp(low, high).round() as u32)
        };
        self.parsed(name, default, &format!("a number from {low} to {high}"), parse, u32::to_string)
    }

    /// One of `words`, the first by default. Where `off` is one, the switch words work too.
    pub fn choice(&mut self, name: Name, words: &[&'static str]) -> &'static str {
        let parse = |text: &str| {
            let switched = switch_word(text).filter(|_| words.contains(&"off"));
            let named = words.iter().copied().find(|word| word.eq_ignore_ascii_case(text));
            named.or(switched.map(|on| if on { words[0] } else { "off" }))
        };
        let expected = format!("one of: {}", words.join(", "));
        self.parsed(name, words[0], &expected, parse, |word| (*word).to_owned())
    }

    pub fn text(&mut self, name: Name) -> Option<String> {
        let show = |text: &Option<String>| text.as_deref().unwrap_or(NOT_SET).to_owned();
        self.parsed(name, None, "text", |text| Some(Some(text.to_owned())), show)
    }

    /// A setting of the config that is a JSON object. `read` makes what it can of it, and says what it could not.
    pub fn structure<T: Default>(
        &mut self,
        name: Name,
        read: fn(&Value) -> (T, Vec<String>),
        show: fn(&T) -> String,
    ) -> T {
        let found = self.configs(name).find_map(|(path, members)| {
            let member = members.iter().flatten().rfind(|it| it.name == name.key && !it.value.is_null())?;
            Some((read(&member.value), Source::Line(path.clone(), member.line)))
        });
        let (read, source) = found.unzip();
        let (value, faults) = read.unwrap_or_default();
        if let Some((source, fault)) = source.as_ref().zip(faults.first()) {
            self.troubles.push(Trouble::new(format!("{source}: {fault}."), "Mend that setting."));
        }
        self.note(name, &show(&value), source);
        value
    }

    pub fn secret(&mut self, name: Name) -> Option<String> {
        let show = |text: &Option<String>| if text.is_some() { "set" } else { NOT_SET }.to_owned();
        self.parsed(name, None, "text", |text| Some(Some(text.to_owned())), show)
    }

    /// What the checkout's own files say, whatever the environment does.
    pub fn in_files(&self, name: Name) -> Option<String> {
        Resolver::new(&|_| None, &[], self.files).find(name)?.text
    }

    pub fn source(&self, name: Name) -> Option<Source> {
        self.find(name).map(|found| found.source)
    }

    pub fn url(&mut self, name: Name) -> Option<String> {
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
    ) -> T {
        let found = self.find(name);
        let value = found.as_ref().map(|found| found.text.as_deref().and_then(parse));
        if let (Some(found), Some(None)) = (&found, &value) {
            let fault = self.fault_at(&found.source).map(|fault| format!("{fault}, so {} is", name.key));
            let fault = fault.unwrap_or_else(|| format!("{} must be {expected}, so it is", name.key));
            let cause = format!("{}: {fault} taken as {}.", found.source, show(&default));
            // Without these, the wrong branches are compared or the team is not found.
            let blinds = ["trunk", "url", "room"].contains(&name.key);
            self.troubles.push(Trouble { blinds, ..Trouble::new(cause, "Mend that setting.") });
            self.lost.push(name.key);
        }
        let value = value.flatten().unwrap_or(default);
        self.note(name, &show(&value), found.map(|found| found.source));
        value
    }

    /// What is wrong with a line of a `.env`, if it cannot be read at all.
    fn fault_at(&self, source: &Source) -> Option<&'static str> {
        let Source::Line(path, line) = source else { return None };
        let mut dotenvs =
            std::iter::once(self.files).chain(&self.files.outer).flat_map(|files| &files.dotenvs);
        let (_, read) = dotenvs.find(|(file, _)| file == path)?;
        read.iter().flatten().find(|it| it.line == *line)?.value.as_ref().err().copied()
    }

    fn note(&mut self, name: Name, value: &str, source: Option<Source>) {
        let source = source.map_or("default".to_owned(), |source| source.to_string());
        self.report.push((name.key.to_owned(), value.to_owned(), source));
        self.asked.push(name);
    }

    fn layers(&self, name: Name) -> impl Iterator<Item = &'a Files> + use<'a> {
        std::iter::once(self.files).chain(self.files.outer.iter().filter(move |_| name.is_inherited))
    }

    fn configs(&self, name: Name) -> impl Iterator<Item = &'a Config> + use<'a> {
        let all = self.layers(name).flat_map(|files| files.config.iter().chain(&files.borrowed));
        all.filter(move |_| name.in_config)
    }

    fn find(&self, name: Name) -> Option<Found> {
        let assigned = name.variable.and_then(|variable| self.variable(variable, self.layers(name)));
        assigned.or_else(|| self.configs(name).find_map(|config| Self::config_key(config, name)))
    }

    fn variable(&self, variable: &'static str, layers: impl Iterator<Item = &'a Files>) -> Option<Found> {
        let exported =
            (self.env)(variable).and_then(|text| filled(&text, Source::Variable(variable.to_owned())));
        exported.or_else(|| {
            layers.flat_map(|files| &files.dotenvs).find_map(|(path, read)| {
                let last = read.iter().flatten().rfind(|assignment| assignment.name == variable)?;
                let source = Source::Line(path.clone(), last.line);
                match &last.value {
                    Ok(text) => filled(text, source),
                    Err(_) => Some(Found { text: None, source }),
                }
            })
        })
    }

    fn config_key((path, read): &Config, name: Name) -> Option<Found> {
        let member = read.iter().flatten().rfind(|member| member.name == name.key)?;
        let source = Source::Line(path.clone(), member.line);
        match text_of(&member.value) {
            _ if member.value.is_null() => None,
            Some(text) => filled(&text, source),
            None => Some(Found { text: None, source }),
        }
    }
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

fn switch_name(is_on: bool) -> &'static str {
    if is_on { "on" } else { "off" }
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
///
/// A URL parser would not do: it takes the start of a password with an unescaped `/` for the host and port.
fn server_of(url: &str) -> String {
    let (scheme, rest) = url.split_at(url.find("://").map_or(0, |at| at + 3));
    let rest = rest.rsplit('@').next().unwrap_or_default();
    match rest.split_once(['/', '?', '#']) {
        Some((host, _)) => format!("{scheme}{host}/..."),
        None => format!("{scheme}{rest}"),
    }
}
