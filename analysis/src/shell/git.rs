//! What git's subcommands do to a working tree.

use super::programs::Call;
use super::walk::Stream;
use super::word::Word;
use super::{Effect, among};
use crate::edit::{Change, parse_unified_stripping};

/// These change refs, the index or settings at most.
const READ_ONLY: &str = "status log diff show fetch push add blame grep branch tag remote config describe \
    rev-parse rev-list ls-files ls-tree ls-remote cat-file merge-base merge-tree shortlog reflog show-ref \
    for-each-ref symbolic-ref name-rev check-ignore check-attr diff-tree diff-index diff-files range-diff \
    cherry count-objects version help";

const MOVING: &str =
    "stash pull checkout switch merge rebase reset restore cherry-pick revert clean worktree";

/// Parts git's own options, each with its value if it takes one, from the subcommand and what follows.
pub(super) fn split_options(mut words: &[Word]) -> (Vec<&[Word]>, &[Word]) {
    let mut options = Vec::new();
    while let Some(option) = words.first().filter(|word| word.text.starts_with('-')) {
        let has_value = among("-C -c --git-dir --work-tree --namespace --config-env", &option.text);
        let (option, rest) = words.split_at(words.len().min(1 + usize::from(has_value)));
        options.push(option);
        words = rest;
    }
    (options, words)
}

impl Call<'_, '_> {
    pub fn git(&mut self, input: Stream) {
        let subcommand = self.subcommand();
        let arguments = self.arguments(match subcommand.as_str() {
            "commit" => "-m -F -C -c --message --file --author --date --fixup",
            "checkout" | "switch" => "-b -B -c -C --orphan",
            "restore" => "-s --source",
            "apply" => "-p -C --directory --include --exclude",
            "stash" | "merge" => "-m --message",
            _ => "",
        });
        let lists = arguments.operands.first().is_some_and(|word| among("list show", &word.text));
        let effect = match subcommand.as_str() {
            _ if arguments.has("--output") => Effect::Any,
            "" => Effect::ReadOnly,
            "stash" | "worktree" if lists => Effect::ReadOnly,
            "apply" if arguments.has("--check --stat --numstat") && !arguments.has("--apply") => {
                Effect::ReadOnly
            }
            "rebase" if arguments.has("-x --exec") => Effect::Any,
            "commit" => Effect::Commit,
            name if among(READ_ONLY, name) => Effect::ReadOnly,
            name if among(MOVING, name) => Effect::Git,
            _ => Effect::Any,
        };
        self.found.raise(effect);
        if effect == Effect::ReadOnly {
            return;
        }
        self.found.name(&self.scope, arguments.operands.iter().copied().chain(arguments.value("--output")));
        match subcommand.as_str() {
            _ if arguments.has("--cached -n --dry-run") => {}
            "rm" => self.write(&arguments.operands, Change::Delete),
            "mv" => self.transfer(true),
            "restore" if arguments.has("-S --staged") && !arguments.has("-W --worktree") => {}
            "restore" | "checkout" => self.found.guess(&self.scope, arguments.operands.iter().copied()),
            "apply" => {
                if let Some(dir) = arguments.value("--directory") {
                    self.scope.cwd = self.scope.resolve(dir);
                }
                let strip = arguments.value("-p").and_then(|word| word.text.parse().ok());
                let patch = input.text.and_then(|text| parse_unified_stripping(&text, strip).ok());
                self.patched(patch, !arguments.has("-R --reverse --include --exclude"));
            }
            _ => {}
        }
    }

    /// Consumes git's own options, following `-C`, and the subcommand after them.
    fn subcommand(&mut self) -> String {
        let (options, words) = split_options(self.words);
        for option in options {
            if let [name, dir] = option
                && name.text == "-C"
            {
                self.scope.cwd = self.scope.resolve(dir);
                self.found.dirs.extend(self.scope.cwd.clone());
            }
        }
        self.words = words.get(1..).unwrap_or_default();
        words.first().map_or("", |word| if word.expands { "$" } else { &word.text }).to_owned()
    }
}
