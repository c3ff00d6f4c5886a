//! Asking a compiler which unchanged users a change breaks.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::history::{Change, Checkout, User};

pub trait Compiler {
    /// The errors of `file` and of `users`, as the checkout now has them. A file is absent from the answer if its types
    /// were not checked, or not against `file`, since its silence would then mean nothing.
    fn errors(&mut self, file: &str, users: &[&str]) -> Errors;
}

pub type Errors = BTreeMap<String, Vec<Error>>;

#[derive(Deserialize)]
pub struct Error {
    pub line: u64,
    pub column: u64,
    pub kind: Kind,
    pub message: String,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A module or a top-level name cannot be found.
    Unresolved,
    /// The message is a name that the file imports from a dependency that is not installed.
    Uninstalled,
    /// A type is not known, which a dependency that is not installed can cause.
    Untyped,
    Other,
}

/// One line of the file of labels.
#[derive(Serialize, Deserialize)]
pub struct Labelled {
    pub commit: String,
    pub file: String,
    pub trials: Vec<Trial>,
    /// The users that got no label, each with the reason.
    pub left_out: BTreeMap<String, String>,
}

/// The commit's parent, with the commit's version of some files.
#[derive(Serialize, Deserialize)]
pub struct Trial {
    pub applied: Vec<String>,
    pub samples: Vec<Sample>,
}

#[derive(Serialize, Deserialize)]
pub struct Sample {
    pub user: String,
    pub names: Vec<String>,
    pub updated: bool,
    /// Whether it also uses something that was removed or renamed outright.
    pub removal: bool,
    /// The first error that the change gives it, if it breaks.
    pub error: Option<String>,
}

/// Applies the file alone. For the users that this leaves unjudged, it applies all of the commit but them.
pub fn label(change: &Change, checkout: &Checkout<'_>, compiler: &mut dyn Compiler) -> Labelled {
    let mut labelled = Labelled {
        commit: change.commit.clone(),
        file: change.file.clone(),
        trials: Vec::new(),
        left_out: BTreeMap::new(),
    };
    let mut pending: Vec<&User> = change.users.iter().collect();
    for is_alone in [true, false] {
        let users: Vec<&str> = pending.iter().map(|user| user.path.as_str()).collect();
        let applied: Vec<String> = match is_alone {
            true => change.added.iter().chain([&change.file]).cloned().collect(),
            false => change.touched.iter().filter(|path| !users.contains(&path.as_str())).cloned().collect(),
        };
        if pending.is_empty() || !is_alone && applied.len() == change.added.len() + 1 {
            break;
        }
        let mut compile = |applied: &[String], users: &[&str]| {
            checkout.apply("main", &change.commit, applied);
            compiler.errors(&change.file, users)
        };
        let after = compile(&applied, &users);
        // Compiling is dear, so only a file that has errors is asked about again.
        let failing: Vec<&str> = users
            .iter()
            .copied()
            .filter(|user| after.get(*user).is_some_and(|errors| !errors.is_empty()))
            .collect();
        let is_settled = failing.is_empty() && after.get(&change.file).is_none_or(Vec::is_empty);
        let before = if is_settled { Errors::new() } else { compile(&[], &failing) };
        let is_whole = after.contains_key(&change.file)
            && unresolved(&after, &change.file)
                .all(|new| unresolved(&before, &change.file).any(|old| old == new));
        let mut of_file = [&before, &after].into_iter().flat_map(|errors| errors.get(&change.file)).flatten();
        let is_foreign =
            of_file.any(|error| error.kind == Kind::Uninstalled && change.words.contains(&error.message));
        let broken: Vec<&str> =
            failing.into_iter().filter(|user| first_new(&after, &before, user).is_some()).collect();
        let without_file = match is_whole && !is_alone && !broken.is_empty() {
            true => compile(
                &Vec::from_iter(applied.iter().filter(|path| **path != change.file).cloned()),
                &broken,
            ),
            false => Errors::new(),
        };

        let judge = |user: &User| {
            let errors =
                after.get(&user.path).ok_or("the compiler does not check it against the declaration")?;
            if is_foreign {
                return Err("the change is to a type from a dependency that is not installed");
            }
            if !is_whole {
                return Err("the new declaration's file names something that is not there");
            }
            if !errors.is_empty() && !before.contains_key(&user.path) {
                return Err("the compiler does not check it before the commit");
            }
            let new = || errors.iter().filter(|error| !is_in(&before, &user.path, error));
            let Some(first) = new().find(|error| error.kind != Kind::Untyped) else {
                return new()
                    .next()
                    .map_or(Ok((None, false)), |_| Err("its only new errors are of unknown types"));
            };
            if new().all(|error| is_in(&without_file, &user.path, error)) {
                return Err("another part of the commit breaks it");
            }
            let error = format!("line {}: {}", first.line, first.message);
            Ok((Some(error), new().any(|error| error.kind == Kind::Unresolved)))
        };
        let mut samples = Vec::new();
        pending.retain(|user| match judge(user) {
            Ok((error, misses_a_name)) => {
                labelled.left_out.remove(&user.path);
                samples.push(Sample {
                    user: user.path.clone(),
                    names: user.names.clone(),
                    updated: user.updated,
                    removal: misses_a_name || user.loses_from.iter().any(|file| applied.contains(file)),
                    error,
                });
                false
            }
            Err(reason) => {
                labelled.left_out.insert(user.path.clone(), reason.to_owned());
                true
            }
        });
        labelled.trials.extend((!samples.is_empty()).then_some(Trial { applied, samples }));
        if is_foreign {
            break;
        }
    }
    labelled
}

/// A name that is not found has a type that fits everything, which would hide a break.
fn unresolved<'a>(errors: &'a Errors, file: &str) -> impl Iterator<Item = &'a String> {
    let all = errors.get(file).into_iter().flatten();
    all.filter(|error| error.kind == Kind::Unresolved).map(|error| &error.message)
}

/// A user's text is the same in every tree, so its errors are known by their place. Their words may quote a changed type.
fn is_in(errors: &Errors, user: &str, error: &Error) -> bool {
    errors
        .get(user)
        .into_iter()
        .flatten()
        .any(|other| (other.line, other.column) == (error.line, error.column))
}

fn first_new<'a>(after: &'a Errors, before: &Errors, user: &str) -> Option<&'a Error> {
    after.get(user)?.iter().find(|error| !is_in(before, user, error))
}
