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
        let evidence = Evidence::gather(change, &applied, &users, |applied, users| {
            checkout.apply("main", &change.commit, applied);
            compiler.errors(&change.file, users)
        });
        let mut samples = Vec::new();
        pending.retain(|user| match evidence.judge(&user.path) {
            Ok(errors) => {
                let misses_a_name = errors.iter().any(|error| error.kind == Kind::Unresolved);
                labelled.left_out.remove(&user.path);
                samples.push(Sample {
                    user: user.path.clone(),
                    names: user.names.clone(),
                    updated: user.updated,
                    removal: misses_a_name || user.loses_from.iter().any(|file| applied.contains(file)),
                    error: errors.first().map(|error| format!("line {}: {}", error.line, error.message)),
                });
                false
            }
            Err(reason) => {
                labelled.left_out.insert(user.path.clone(), reason.to_owned());
                true
            }
        });
        labelled.trials.extend((!samples.is_empty()).then_some(Trial { applied, samples }));
        if evidence.is_foreign() {
            break;
        }
    }
    labelled
}

/// What the compiler says with a change applied, before it, and with all of it but the declaration's file.
struct Evidence<'a> {
    change: &'a Change,
    after: Errors,
    before: Errors,
    without_file: Errors,
}

impl<'a> Evidence<'a> {
    /// Compiling is dear, so only a file that has errors is asked about again.
    fn gather(
        change: &'a Change,
        applied: &[String],
        users: &[&str],
        mut compile: impl FnMut(&[String], &[&str]) -> Errors,
    ) -> Self {
        let after = compile(applied, users);
        let mut evidence = Self { change, after, before: Errors::new(), without_file: Errors::new() };
        let mut users = users.to_vec();
        users.retain(|user| of(&evidence.after, user).next().is_some());
        if !users.is_empty() || of(&evidence.after, &change.file).next().is_some() {
            evidence.before = compile(&[], &users);
        }
        users.retain(|user| evidence.judge(user).is_ok_and(|errors| !errors.is_empty()));
        let others: Vec<String> = applied.iter().filter(|path| **path != change.file).cloned().collect();
        if !users.is_empty() && others.iter().any(|path| !change.added.contains(path)) {
            evidence.without_file = compile(&others, &users);
        }
        evidence
    }

    /// The errors that the change gives `user`, or why the compiler's word on it cannot be taken.
    fn judge(&self, user: &str) -> Result<Vec<&Error>, &'static str> {
        let errors = self.after.get(user).ok_or("the compiler does not check it against the declaration")?;
        if self.is_foreign() {
            return Err("the change is to a type from a dependency that is not installed");
        }
        if !self.is_whole() {
            return Err("the new declaration's file names something that is not there");
        }
        if !errors.is_empty() && !self.before.contains_key(user) {
            return Err("the compiler does not check it before the commit");
        }
        // A user's text is the same in every tree, so an error is known by its place.
        // Its words may quote a changed type.
        let is_in = |errors, error: &Error| {
            of(errors, user).any(|old| (old.line, old.column) == (error.line, error.column))
        };
        let new = || errors.iter().filter(|error| !is_in(&self.before, error));
        if new().next().is_none() {
            Ok(Vec::new())
        } else if new().all(|error| error.kind == Kind::Untyped) {
            Err("its only new errors are of unknown types")
        } else if new().all(|error| is_in(&self.without_file, error)) {
            Err("another part of the commit breaks it")
        } else {
            Ok(new().filter(|error| error.kind != Kind::Untyped).collect())
        }
    }

    /// A name that is not found has a type that fits everything, which would hide a break.
    fn is_whole(&self) -> bool {
        let file = &self.change.file;
        let mut unresolved = of(&self.after, file).filter(|error| error.kind == Kind::Unresolved);
        self.after.contains_key(file)
            && unresolved.all(|new| {
                of(&self.before, file).any(|old| old.kind == new.kind && old.message == new.message)
            })
    }

    /// Whether the change names a type of a missing dependency, which fits everything too.
    fn is_foreign(&self) -> bool {
        let mut errors = of(&self.before, &self.change.file).chain(of(&self.after, &self.change.file));
        errors.any(|error| error.kind == Kind::Uninstalled && self.change.words.contains(&error.message))
    }
}

fn of<'a>(errors: &'a Errors, file: &str) -> std::slice::Iter<'a, Error> {
    errors.get(file).map_or(&[][..], Vec::as_slice).iter()
}
