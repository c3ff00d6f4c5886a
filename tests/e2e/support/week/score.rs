//! What the agent heard, held against the truth.

use std::collections::{BTreeMap, BTreeSet};

use super::advisory::{Advisory, Claim};
use super::script::Step;
use super::stage::TRUNK;
use super::truth::{Compiled, Conflict, Truth};

/// Everything that reached the model in one session.
#[derive(Debug, Default)]
pub struct Heard {
    /// At the session's start and at its prompt.
    pub heads_ups: Vec<String>,
    /// Each with the step that it came at. What came at the end of the turn has the last.
    pub notes: Vec<(usize, String)>,
    pub faults: Vec<String>,
}

/// So many of so many.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Share(pub usize, pub usize);

impl Share {
    fn count(&mut self, is_right: bool) {
        *self = Self(self.0 + usize::from(is_right), self.1 + 1);
    }
}

#[derive(Debug, Default)]
pub struct Score {
    /// The advisories that were confirmed, for each [`Claim`].
    pub conflicts: Share,
    pub breaks: Share,
    pub others: usize,
    /// The files that conflict in the end, and of which a confirmed advisory told.
    pub files: Share,
    /// The same for each such file with each branch that it conflicts with.
    pub pairs: Share,
    pub advisory_characters: usize,
    pub heads_ups: usize,
    pub heads_up_characters: usize,
    pub faults: Vec<String>,
    /// Each unconfirmed advisory and each untold conflict.
    pub remarks: Vec<String>,
}

impl Score {
    pub fn advisories(&self) -> Share {
        Share(self.conflicts.0 + self.breaks.0, self.conflicts.1 + self.breaks.1 + self.others)
    }

    pub fn characters(&self) -> usize {
        self.advisory_characters + self.heads_up_characters
    }

    /// Adds one redone pull request, whose finished work has the conflicts `left`.
    pub fn add(&mut self, title: &str, steps: &[Step], truth: &Truth<'_>, left: &[Conflict], heard: &Heard) {
        self.heads_ups += heard.heads_ups.len();
        self.heads_up_characters += heard.heads_ups.iter().map(|text| text.chars().count()).sum::<usize>();
        self.faults.extend(heard.faults.iter().map(|fault| format!("{title}: {fault}")));
        let mut told = Vec::new();
        for (step, note) in &heard.notes {
            self.advisory_characters += note.chars().count();
            for advisory in Advisory::all_in(note) {
                if let Err(why) = self.judge(&advisory, *step, truth, &mut told) {
                    let (nth, name, text) = (step + 1, steps[*step].name(), advisory.text);
                    self.remarks
                        .push(format!("Unconfirmed, as {why}. {title}, step {nth} ({name}):\n{text}"));
                }
            }
        }
        let mut files = BTreeMap::<&str, BTreeSet<&str>>::new();
        for conflict in left {
            files.entry(&conflict.file).or_default().insert(&conflict.branch);
        }
        for (file, mut branches) in files {
            // Every branch that has taken trunk's change repeats trunk's conflict.
            if branches.contains(TRUNK) {
                branches = [TRUNK].into();
            }
            let named: Vec<&str> = told.iter().filter(|it| it.file == file).map(|it| &*it.branch).collect();
            self.files.count(!named.is_empty());
            branches.iter().for_each(|branch| self.pairs.count(named.contains(branch)));
            let unnamed = branches.into_iter().filter(|branch| !named.contains(branch));
            let unnamed: Vec<String> =
                unnamed.map(|branch| format!("{branch} ({:.12})", truth.scene.originals[branch])).collect();
            if !unnamed.is_empty() {
                let what = if named.is_empty() { "Untold file" } else { "Unnamed branch" };
                self.remarks.push(format!("{what}. {title}: {file} conflicts with {}", unnamed.join(", ")));
            }
        }
    }

    /// Counts an advisory, and adds the conflicts that it rightly names to `told`.
    fn judge(
        &mut self,
        advisory: &Advisory<'_>,
        step: usize,
        truth: &Truth<'_>,
        told: &mut Vec<Conflict>,
    ) -> Result<(), &'static str> {
        let branches = truth.scene.branches.keys().map(String::as_str);
        let named: Vec<&str> = branches.filter(|branch| advisory.names_branch(branch)).collect();
        match advisory.claim() {
            Claim::Conflict => {
                let mut confirmed = truth.conflicts(step, &named);
                confirmed.retain(|conflict| conflict.paths.iter().any(|path| advisory.names_file(path)));
                let is_right = !confirmed.is_empty();
                self.conflicts.count(is_right);
                told.extend(confirmed);
                is_right
                    .then_some(())
                    .ok_or("git finds no conflict of ours in that file with a branch that it names")
            }
            Claim::Break => {
                // Work that is half done often does not compile by itself, so the finished work is tried too.
                let steps = [truth.scene.after.len() - 1, step];
                let tries = named.iter().flat_map(|branch| steps.map(|step| truth.compile(step, branch)));
                let compiled = tries.max();
                self.breaks.count(compiled == Some(Compiled::Breaks));
                match compiled {
                    Some(Compiled::Breaks) => Ok(()),
                    Some(Compiled::Passes) => Err("the merge compiles"),
                    Some(Compiled::SideFails) => Err("a side does not compile by itself"),
                    Some(Compiled::NoMerge) => Err("the merge has conflicts, and cannot be compiled"),
                    Some(Compiled::NotAsked) => Err("no compiler was given"),
                    None => Err("it names no branch"),
                }
            }
            Claim::Neither => {
                self.others += 1;
                Err("it names no conflict and no break")
            }
        }
    }
}
