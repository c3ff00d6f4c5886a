//! The words for a settings file that cannot be read, and for a name that is no setting's.

use analysis::text::{mask, quote};

use super::files::{Broken, Files};
use super::resolver::Name;
use super::spelling::{self, ENVIRONMENT_ONLY, OTHER_KEYS, PREFIX};
use super::{DOTENV_PATH, Source};
use crate::base::trouble::Trouble;

/// A file with more unknown names than this is not ours at all.
const MAX_NAMED: usize = 6;
const RENAME: &str = "Rename or remove it.";
const EXPORT: &str = "Export it in your shell, and remove the line.";

pub fn broken_files(files: &Files) -> Vec<Trouble> {
    let described = |Broken { place, cause, fix }: &Broken, kept: &str| {
        Trouble::new(format!("{place}: {cause}. Its settings are not applied, and {kept}."), *fix)
    };
    let mut all = Vec::new();
    for files in std::iter::once(files).chain(&files.outer) {
        for broken in files.dotenvs.iter().filter_map(|(_, read)| read.as_ref().err()) {
            all.push(described(broken, "no prompt is stored and nothing is sent meanwhile"));
        }
        if let Some((_, Err(broken))) = &files.config {
            all.push(described(broken, "no prompt, diff or change by hand is shared meanwhile").blinding());
        }
    }
    all
}

/// `known` are all the settings of a checkout.
pub fn unknown_names(files: &Files, exported: &[String], known: &[Name]) -> Vec<Trouble> {
    let is_unknown = |variable: &str| {
        !known.iter().any(|name| name.variable == Some(variable)) && !spelling::has_other_use(variable)
    };
    let mut all = Vec::new();
    for variable in exported.iter().filter(|variable| is_unknown(variable)) {
        all.push(unknown(&Source::Variable(shown(variable)), variable, known, false));
    }
    for (path, read) in &files.dotenvs {
        for line in read.iter().flatten().filter(|line| is_unknown(&line.name)).take(MAX_NAMED) {
            all.push(unknown(&Source::Line(path.clone(), line.line), &line.name, known, false));
        }
        // The application's `.env` may hold these for a program that exports it.
        let lines = read.iter().flatten().filter(|_| path.ends_with(DOTENV_PATH));
        all.extend(lines.filter(|line| spelling::has_other_use(&line.name)).map(|line| {
            let place = Source::Line(path.clone(), line.line);
            Trouble::new(format!("{place}: {} is read only from the environment.", line.name), EXPORT)
        }));
    }
    if let Some((path, Ok(members))) = &files.config {
        let is_setting = |key: &str| known.iter().any(|name| name.in_config && name.key == key);
        let is_key = |key: &str| is_setting(key) || OTHER_KEYS.contains(&key) || spelling::is_remark(key);
        let members = members.iter().filter(|member| !is_key(&member.name)).take(MAX_NAMED);
        all.extend(members.map(|it| unknown(&Source::Line(path.clone(), it.line), &it.name, known, true)));
    }
    all.truncate(MAX_NAMED);
    all
}

fn shown(name: &str) -> String {
    quote(&mask(name), 60)
}

fn unknown(place: &Source, written: &str, known: &[Name], is_in_config: bool) -> Trouble {
    let as_written_here = |name: &Name| match name.variable {
        Some(variable) if !is_in_config => variable.to_owned(),
        Some(variable) if !name.in_config => format!("the variable {variable}, which this file cannot set"),
        None if !is_in_config => format!("{} in config.json", name.key),
        _ => name.key.to_owned(),
    };
    let settings = known.iter().flat_map(|name| name.spellings().map(|real| (real, as_written_here(name))));
    let others = if is_in_config { OTHER_KEYS } else { ENVIRONMENT_ONLY }.iter();
    let others = others.map(|real| (*real, format!("{}{real}", if is_in_config { "" } else { PREFIX })));
    let rated = settings.chain(others).map(|(real, words)| (spelling::likeness(written, real), words));
    let nearest = rated.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, words)| words).unwrap_or_default();
    let cause = match place {
        Source::Variable(_) => format!("{place}: there is no such setting. The nearest is {nearest}."),
        _ => format!("{place}: there is no setting {}. The nearest is {nearest}.", shown(written)),
    };
    Trouble::new(cause, RENAME)
}

/// Such a name may be a newer release's.
pub fn is_unknown_name(trouble: &Trouble) -> bool {
    trouble.fix == RENAME
}
