//! The git commands that discard or take the changes in a working tree.

use crate::hazard::{Action, Files, Glob, Reset, State};
use crate::shell::among;
use crate::shell::arguments::Arguments;
use crate::shell::programs::Call;
use crate::shell::walk::{Stream, run_line};
use crate::shell::word::Word;

/// Options with which a command asks before each change, only looks, or reads its paths from a file.
const HARMLESS: &str = "-h --help --patch --interactive --dry-run --pathspec-from-file";

impl<'a> Call<'a, '_> {
    pub(super) fn note_git_hazards(&mut self, subcommand: &str, input: &Stream) {
        // `None` is a command that does nothing to uncommitted work, or whose operands are not known.
        let _: Option<()> = match subcommand {
            "reset" => self.reset(),
            "checkout" => self.checkout(),
            "switch" => self.switch(),
            "restore" => self.restore(),
            "clean" => self.clean(),
            "add" | "stage" => self.add(),
            "commit" => self.commit(),
            "stash" => self.stash(),
            "rm" => self.remove(),
            "worktree" => self.worktree(),
            "init" | "clone" => self.init_or_clone(subcommand),
            "submodule" => self.submodule(),
            "rebase" | "pull" | "merge" | "cherry-pick" | "revert" | "am" | "bisect" => {
                self.replay(subcommand)
            }
            "checkout-index" | "read-tree" | "apply" => self.plumbing(subcommand, input),
            _ => None,
        };
    }

    /// The arguments, unless they make the command harmless. `harmless` adds its own short options for that.
    pub(super) fn options(&self, valued: &str, flags: &str, harmless: &str) -> Option<Arguments<'a>> {
        let arguments = Arguments::abbreviated(self.words, valued, "", &format!("{flags} {HARMLESS}"));
        (!arguments.has(HARMLESS) && !arguments.has(harmless)).then_some(arguments)
    }

    pub(super) fn act(&mut self, action: Action) -> Option<()> {
        let dir = self.scope.real_cwd()?;
        let is_new = self.found.new_checkouts.iter().any(|top| dir.starts_with(top));
        (!is_new).then(|| self.found.hazard(dir, self.text, action))
    }

    /// Resets the submodules among `files`.
    fn reset_submodules(&mut self, files: &Files) -> Option<()> {
        for top in self.scope.machine.submodules(self.scope.cwd.as_deref()?) {
            if files.has(&top, None) {
                self.found.hazard(top, self.text, Action::Reset { mode: Reset::Hard, to: None });
            }
        }
        Some(())
    }

    /// For a command that discards `files` in the checkout, and does so in submodules if it is told to.
    pub(super) fn recurse(&mut self, arguments: &Arguments<'_>, files: &Files) -> Option<()> {
        let recurses = match arguments.last("--recurse-submodules --no-recurse-submodules") {
            Some(option) => option == "--recurse-submodules",
            None => self.config("submodule.recurse").is_some_and(|value| is_true(&value)),
        };
        recurses.then(|| self.reset_submodules(files))?
    }

    fn reset(&mut self) -> Option<()> {
        const MODES: &str = "--soft --mixed --hard --merge --keep";
        let arguments = self.options("", &format!("{MODES} --recurse-submodules --quiet"), "-p")?;
        let mode = arguments.last(MODES);
        let (to, paths) = self.revision_and_paths(&arguments, mode.is_some_and(|mode| mode != "--mixed"));
        if !paths.is_empty() {
            return self.act(Action::Unstage(self.pathspecs(paths)));
        }
        let mode = match mode {
            Some("--hard") => Reset::Hard,
            Some("--merge") => Reset::Merge,
            Some("--soft" | "--keep") => Reset::Soft,
            _ => Reset::Mixed,
        };
        self.act(Action::Reset { mode, to: to.and_then(revision) })?;
        (mode == Reset::Hard).then(|| self.recurse(&arguments, &Files::EVERY))?
    }

    /// Without a `--`, git takes the first operand for a revision if there is one of that name.
    pub(super) fn revision_and_paths<'w>(
        &self,
        arguments: &'w Arguments<'a>,
        is_sure: bool,
    ) -> (Option<&'a Word>, &'w [&'a Word]) {
        let is_revision = |word: &Word| match (revision(word), self.scope.cwd.as_deref()) {
            (Some(name), Some(cwd)) => among("HEAD -", &name) || self.scope.machine.is_revision(cwd, &name),
            _ => false,
        };
        match (arguments.operands.split_first(), arguments.before_dashes) {
            (Some((first, rest)), Some(1..)) => (Some(first), rest),
            (Some((first, rest)), None) if is_sure || is_revision(first) => (Some(first), rest),
            _ => (None, &arguments.operands),
        }
    }

    fn restore(&mut self) -> Option<()> {
        let flags = "--staged --worktree --overlay --recurse-submodules --quiet";
        let arguments = self.options("-s --source", flags, "-p")?;
        let (files, staged) = (self.pathspecs(&arguments.operands), arguments.has("-S --staged"));
        if staged && !arguments.has("-W --worktree") {
            return self.act(Action::Unstage(files));
        }
        let source = arguments.value("-s --source").map(|word| revision(word).unwrap_or("HEAD".into()));
        let source = source.or_else(|| staged.then(|| "HEAD".to_owned()));
        self.act(Action::Restore { files: files.clone(), source, overlay: arguments.has("--overlay") })?;
        self.recurse(&arguments, &files)
    }

    fn clean(&mut self) -> Option<()> {
        let arguments = self.options("-e --exclude", "--force --quiet", "-n -i")?;
        let force = arguments.count("-f --force");
        if force == 0 && self.config("clean.requireForce").is_none_or(|value| is_true(&value)) {
            return None;
        }
        let spared = arguments.values("-e --exclude").filter_map(|word| {
            let pattern = word.as_typed()?.trim_end_matches('/');
            if !pattern.contains('/') {
                return Some(Files::Named(pattern.to_owned(), Glob::Parts));
            }
            let top = self.scope.machine.top(self.scope.cwd.as_deref()?)?;
            Some(Files::Matching(top, pattern.trim_start_matches('/').to_owned(), Glob::Parts))
        });
        let files =
            self.pathspecs_or_here(&arguments.operands)?.except(Files::Any(spared.collect()).within());
        let folders = arguments.has("-d") || !arguments.operands.is_empty();
        if !arguments.has("-X") {
            self.act(Action::Clean { files: files.clone(), folders });
        }
        let ignored_too = arguments.has("-x -X");
        (folders && force > 1).then(|| self.act(Action::DeleteRepositories { files, ignored_too }))?
    }

    fn add(&mut self) -> Option<()> {
        let flags = "--all --update --intent-to-add --force --verbose --edit --refresh";
        let arguments = self.options("--chmod", flags, "-n -p -i -e -N --edit --intent-to-add --refresh")?;
        let is_idle = arguments.operands.is_empty() && !arguments.has("-A --all -u --update");
        // An index of the caller's own is how a snapshot is made without disturbing anyone.
        if is_idle || self.scope.recall("GIT_INDEX_FILE").is_some() {
            return None;
        }
        let files = self.pathspecs_or_all(&arguments.operands);
        self.act(Action::Stage(if arguments.has("-u --update") { tracked(files) } else { files }))
    }

    fn commit(&mut self) -> Option<()> {
        let valued = "-m -F -C -c -t --message --file --author --date --fixup --squash --reuse-message \
                      --reedit-message --template --trailer --cleanup";
        let flags = "--all --amend --include --only --allow-empty --allow-empty-message --short --porcelain";
        let arguments = self.options(valued, flags, "-p --short --porcelain")?;
        let files =
            if arguments.has("-a --all") { Files::EVERY } else { self.pathspecs(&arguments.operands) };
        let only = arguments.has("-o --only") || !arguments.operands.is_empty();
        let staged = !only || arguments.has("-i --include");
        self.act(Action::Commit { files, staged, amend: arguments.has("--amend") })
    }

    fn stash(&mut self) -> Option<()> {
        let flags = "--include-untracked --all --keep-index --staged --index --quiet";
        let arguments = self.options("-m --message", flags, "-p")?;
        let (verb, rest) = match &arguments.operands[..] {
            [verb, rest @ ..] if arguments.before_dashes != Some(0) => (verb.known()?, rest),
            all => ("push", all),
        };
        let entry = |word: Option<&&Word>| {
            let name = word.map_or("0", |word| word.text.trim_start_matches("refs/"));
            name.trim_start_matches("stash@{").trim_end_matches('}').parse().ok()
        };
        self.act(match verb {
            "push" | "save" => {
                let files = self.pathspecs_or_all(if verb == "push" { rest } else { &[] });
                Action::Stash(match () {
                    () if arguments.has("-S --staged") => files.and(Files::That(State::Staged)),
                    () if arguments.has("-u --include-untracked -a --all") => files,
                    () => tracked(files),
                })
            }
            "pop" | "apply" => Action::Unstash { entry: entry(rest.first())?, drops: verb == "pop" },
            "branch" => Action::Unstash { entry: entry(rest.get(1))?, drops: true },
            "drop" => Action::DropStash(Some(entry(rest.first())?)),
            "clear" => Action::DropStash(None),
            _ => return None,
        })
    }

    /// Without `--force`, git itself keeps a file that has changes.
    fn remove(&mut self) -> Option<()> {
        let arguments = self.options("", "--force --cached --quiet", "-n")?;
        let files = tracked(self.pathspecs(&arguments.operands));
        if arguments.has("--cached") {
            return self.act(Action::Unstage(files));
        }
        arguments.has("-f --force").then(|| self.found.delete(self.text, files))
    }

    fn worktree(&mut self) -> Option<()> {
        let arguments = self.options("-b -B --reason", "--force", "-n")?;
        let [verb, target, ..] = arguments.operands[..] else { return None };
        if verb.text == "add" {
            return self.makes_checkout(target);
        }
        if verb.text != "remove" || !arguments.has("-f --force") {
            return None;
        }
        let path = self.scope.real_path(target)?;
        self.act(Action::RemoveWorktree { path, name: target.text.clone() })
    }

    fn submodule(&mut self) -> Option<()> {
        let at = self.words.iter().position(|word| !word.text.starts_with('-'))?;
        if self.words[at].text == "foreach" {
            let command = self.words[at + 1..].iter().skip_while(|word| word.text.starts_with('-'));
            let line = command.map(Word::as_typed).collect::<Option<Vec<_>>>()?.join(" ");
            for top in self.scope.machine.submodules(self.scope.cwd.as_deref()?) {
                let mut scope = self.scope.clone();
                scope.cwd = Some(top);
                self.found.dirs.extend(scope.cwd.clone());
                run_line(&line, &mut scope, self.found);
            }
            return Some(());
        }
        let arguments = self.options("--reference --depth -j --jobs", "--force --all", "-n")?;
        let (verb, paths) = arguments.operands.split_first().filter(|_| arguments.has("-f --force"))?;
        let files = self.pathspecs_or_all(paths);
        match verb.known()? {
            "update" => self.reset_submodules(&files),
            "deinit" => {
                let tops = self.scope.machine.submodules(self.scope.cwd.as_deref()?);
                let meant = tops.into_iter().filter(|top| files.has(top, None)).map(Files::under);
                self.found.delete(self.text, Files::Any(meant.collect()));
                Some(())
            }
            _ => None,
        }
    }

    fn plumbing(&mut self, subcommand: &str, input: &Stream) -> Option<()> {
        let arguments = self.options("--prefix", "--force --all --reset --reverse --cached --check", "-n")?;
        let from_index = |files| Action::Restore { files, source: None, overlay: true };
        self.act(match subcommand {
            _ if arguments.has("--prefix --cached --check") => return None,
            "checkout-index" if arguments.has("-f --force") && arguments.has("-a --all") => {
                from_index(self.pathspecs_or_here(&[])?)
            }
            "checkout-index" if arguments.has("-f --force") => {
                from_index(self.pathspecs(&arguments.operands))
            }
            "read-tree" if arguments.has("--reset") && arguments.has("-u") => {
                let source = revision(arguments.operands.first()?).or(Some("HEAD".into()));
                Action::Restore { files: Files::EVERY, source, overlay: false }
            }
            "apply" if arguments.has("-R --reverse") => {
                return self.reverse_patch(arguments.operands.first().copied(), input);
            }
            _ => return None,
        })
    }

    /// For a patch, in `file` or else on the input, that the line has made from uncommitted changes.
    pub(in crate::shell) fn reverse_patch(&mut self, file: Option<&Word>, input: &Stream) -> Option<()> {
        let files = match file.filter(|word| word.text != "-") {
            Some(word) => self.found.patches.get(&self.scope.file(word)?),
            None => input.diff_of.as_ref(),
        };
        self.act(Action::Restore { files: files?.clone(), source: None, overlay: true })
    }
}

fn tracked(files: Files) -> Files {
    files.except(Files::That(State::Untracked))
}

/// A revision as it is spelled, unless the line computes it.
pub(super) fn revision(word: &Word) -> Option<String> {
    word.known().map(str::to_owned)
}

pub(super) fn is_true(value: &str) -> bool {
    !among("false no off 0", &value.to_ascii_lowercase())
}
