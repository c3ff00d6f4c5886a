//! The git commands that move a checkout to another branch, or rewrite the one that it is on.

use super::hazards::{is_true, revision};
use crate::hazard::{Action, Files, Reset};
use crate::shell::among;
use crate::shell::arguments::Arguments;
use crate::shell::programs::Call;
use crate::shell::word::Word;

const SWITCH_TO_UNKNOWN: Action = Action::Switch { to: None, creates: false, start: None, force: false };

impl Call<'_, '_> {
    pub(super) fn checkout(&mut self) -> Option<()> {
        let flags = "--force --no-force --detach --track --merge --ours --theirs --no-overlay --quiet \
                     --recurse-submodules --no-recurse-submodules";
        let arguments = self.options("-b -B --orphan --conflict", flags, "-p")?;
        let force = arguments.last("-f --force --no-force").is_some_and(|option| option != "--no-force");
        if let Some(branch) = arguments.value("-b -B --orphan") {
            return self.move_to(&arguments, Some(branch), true, force);
        }
        match self.revision_and_paths(&arguments, arguments.has("--detach -t --track")) {
            (None, []) if force => {
                self.act(Action::Reset { mode: Reset::Hard, to: None })?;
                self.recurse(&arguments, &Files::EVERY)
            }
            (None, []) => arguments.has("--detach").then(|| self.move_to(&arguments, None, false, force))?,
            (to, []) => self.move_to(&arguments, to, false, force),
            (source, paths) => {
                // A branch that the line is about to make or fetch, or whose name it computes, is no revision yet.
                if let ([only], None, None) = (paths, source, arguments.before_dashes)
                    && only.many.is_none()
                    && (only.expands && force || self.found.makes_refs && !only.text.contains('.'))
                {
                    self.move_to(&arguments, Some(only), false, force);
                }
                let source = source.map(|word| revision(word).unwrap_or("HEAD".to_owned()));
                let (files, overlay) = (self.pathspecs(paths), !arguments.has("--no-overlay"));
                self.act(Action::Restore { files: files.clone(), source, overlay })?;
                self.recurse(&arguments, &files)
            }
        }
    }

    pub(super) fn switch(&mut self) -> Option<()> {
        let flags = "--force --discard-changes --detach --track --merge --quiet --recurse-submodules \
                     --no-recurse-submodules";
        let arguments = self.options("-c -C --create --force-create --orphan --conflict", flags, "-h")?;
        let new = arguments.value("-c -C --create --force-create --orphan");
        let force = arguments.has("-f --force --discard-changes");
        self.move_to(&arguments, new.or(arguments.operands.first().copied()), new.is_some(), force)
    }

    /// GitHub's client runs git for these.
    pub(in crate::shell) fn gh(&mut self) -> Option<()> {
        match self.arguments("-b --branch -R --repo -u --upstream-remote-name").operands[..] {
            [noun, verb, ..] if noun.text == "pr" && among("checkout co", &verb.text) => {
                self.act(SWITCH_TO_UNKNOWN)
            }
            [noun, verb, ref rest @ ..] if noun.text == "repo" && verb.text == "clone" => self.clones(rest),
            _ => None,
        }
    }

    fn move_to(
        &mut self,
        arguments: &Arguments<'_>,
        to: Option<&Word>,
        creates: bool,
        force: bool,
    ) -> Option<()> {
        let to = to.and_then(revision).filter(|name| name != "-");
        let start = arguments.operands.first().filter(|_| creates).and_then(|word| revision(word));
        self.act(Action::Switch { to, creates, start, force })?;
        force.then(|| self.recurse(arguments, &Files::EVERY))?
    }

    /// The commands that apply commits one by one, or go through them.
    pub(super) fn replay(&mut self, subcommand: &str) -> Option<()> {
        let flags = "--abort --skip --continue --quit --edit-todo --show-current-patch --rebase --no-rebase \
                     --ff-only --interactive --autostash";
        let arguments = Arguments::abbreviated(self.words, "-m -x -s -X --onto --exec", "", flags);
        let rebases = || match arguments.last("-r --rebase --no-rebase --ff-only") {
            Some("-r" | "--rebase") => arguments.value("--rebase").is_none_or(|how| is_true(&how.text)),
            Some(_) => false,
            None => self.config("pull.rebase").is_some_and(|value| is_true(&value)),
        };
        let moves = |verb: &&Word| among("start good bad new old skip run reset", &verb.text);
        self.act(match subcommand {
            _ if arguments.has("-h --help --continue --quit --edit-todo --show-current-patch") => {
                return None;
            }
            "rebase" if arguments.has("--abort --skip") => Action::Abort(Reset::Hard),
            _ if arguments.has("--abort --skip") => Action::Abort(Reset::Merge),
            "rebase" => Action::Rebase,
            "pull" if rebases() => Action::Rebase,
            "pull" | "merge" if arguments.has("--autostash") => Action::Autostash,
            "bisect" if arguments.operands.first().is_some_and(moves) => SWITCH_TO_UNKNOWN,
            _ => return None,
        })
    }
}
