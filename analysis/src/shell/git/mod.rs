//! What git's subcommands do to a working tree.

mod branches;
mod hazards;
mod making;
mod pathspec;

use super::programs::Call;
use super::walk::{Stream, run_line};
use super::word::Word;
use super::{Effect, among, syntax};
use crate::edit::{Change, parse_unified_stripping};

/// These change refs, the index or settings at most.
const READ_ONLY: &str = "status log diff show fetch push add blame grep branch tag remote config describe \
    rev-parse rev-list ls-files ls-tree ls-remote cat-file merge-base merge-tree shortlog reflog show-ref \
    for-each-ref symbolic-ref name-rev check-ignore check-attr diff-tree diff-index diff-files range-diff \
    cherry count-objects version help";

const MOVING: &str =
    "stash pull checkout switch merge rebase reset restore cherry-pick revert clean worktree";

/// Git's other commands that have a meaning here. No alias can stand for a command that git has.
const OTHERS: &str = "commit stage rm mv apply am submodule bisect checkout-index read-tree init clone";

/// Separates git's own options, each with its value if it takes one, from the subcommand and what follows.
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

/// What `-c` sets is kept among the variables, under a name that no variable can have.
fn setting(key: &str) -> String {
    format!("git setting {}", key.to_ascii_lowercase())
}

impl Call<'_, '_> {
    pub fn git(&mut self, input: Stream) -> Stream {
        let subcommand = self.subcommand();
        if let Some(alias) = self.alias(&subcommand) {
            return self.run_alias(&alias, input);
        }
        self.found.makes_refs |= among("fetch pull branch tag remote", &subcommand);
        let output = self.git_output(&subcommand).unwrap_or_default();
        self.note_git_hazards(&subcommand, &input);
        self.git_writes(subcommand, input);
        output
    }

    fn alias(&self, name: &str) -> Option<String> {
        if matches!(name, "" | "$") || [READ_ONLY, MOVING, OTHERS].iter().any(|list| among(list, name)) {
            return None;
        }
        self.config(&format!("alias.{name}"))
    }

    fn config(&self, key: &str) -> Option<String> {
        match self.scope.recall(&setting(key)) {
            Some(given) => Some(given.text),
            None => self.scope.machine.git_config(self.scope.cwd.as_deref()?, key),
        }
    }

    /// Git gives an alias that starts with `!` to a shell at the top of the checkout, with the arguments after it.
    fn run_alias(&mut self, alias: &str, input: Stream) -> Stream {
        let (mut scope, known) = (self.scope.clone(), self.found.hazards.len());
        let output = match alias.strip_prefix('!') {
            Some(line) => {
                scope.cwd = scope.cwd.as_deref().and_then(|cwd| scope.machine.top(cwd));
                scope.set_arguments(&[&[Word::literal("git")], self.words].concat());
                run_line(&format!("{line} \"$@\""), &mut scope, self.found)
            }
            None => {
                let parsed =
                    syntax::parse(alias, scope.depth).commands.into_iter().next().unwrap_or_default();
                let spelled = parsed.words.iter().map(|word| Word::literal(&word.text));
                let mut words = vec![Word::literal("git")];
                words.extend(spelled.chain(self.words.iter().cloned()));
                super::walk::run_words(&words, self.text, input, &mut scope, self.found)
            }
        };
        self.found.hazards[known..].iter_mut().for_each(|hazard| self.text.clone_into(&mut hazard.command));
        output
    }

    fn git_writes(&mut self, subcommand: String, input: Stream) {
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
        let mut work_tree = self.scope.recall("GIT_WORK_TREE");
        for option in options {
            match option {
                [name, dir] if name.text == "-C" && dir.known() != Some("") => {
                    self.scope.cwd = self.scope.resolve(dir);
                    self.found.dirs.extend(self.scope.cwd.clone());
                }
                [name, given] if name.text == "-c" && !given.expands => {
                    let (key, value) = given.text.split_once('=').unwrap_or((&given.text, "true"));
                    self.scope.set(&setting(key), vec![Word::literal(value)]);
                }
                [name, dir] if name.text == "--work-tree" => work_tree = Some(dir.clone()),
                [both] if both.text.starts_with("--work-tree=") => {
                    work_tree = Some(both.tail("--work-tree=".len()));
                }
                [flag] if flag.text == "--literal-pathspecs" => {
                    self.scope.set(pathspec::LITERAL, vec![Word::literal("1")]);
                }
                _ => {}
            }
        }
        // From outside its working tree, git acts as if it were at the top.
        if let Some(top) = work_tree.map(|dir| self.scope.resolve(&dir))
            && !self.scope.cwd.as_ref().zip(top.as_ref()).is_some_and(|(cwd, top)| cwd.starts_with(top))
        {
            self.scope.cwd = top;
            self.found.dirs.extend(self.scope.cwd.clone());
        }
        self.words = words.get(1..).unwrap_or_default();
        words.first().map_or("", |word| if word.expands { "$" } else { &word.text }).to_owned()
    }
}
