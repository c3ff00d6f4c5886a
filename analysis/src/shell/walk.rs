//! Follows a line's commands in order: where each runs, and where its output goes.

use std::path::{Path, PathBuf};

use super::arguments::{Arguments, Inner, inner_shell, program, unwrapped};
use super::findings::{Findings, Scope, is_device, normalised};
use super::syntax::{self, Command, Group, Redirect, Separator};
use super::word::Word;
use super::{Effect, MAX_LINE_BYTES, Machine, Script, among, programs};
use crate::edit::{Change, Reach};
use crate::hazard::Files;
use crate::part::Part;

/// A loop over more words than this is followed once, for all of them together.
const MAX_ROUNDS: usize = 32;
/// After this many commands, no loop is followed more than once.
const MAX_STEPS: usize = 4096;

/// What flows into or out of a command.
#[derive(Default)]
pub(super) struct Stream {
    /// The exact text, when it is known.
    pub text: Option<String>,
    /// Files whose content it carries in readable form, once for each stretch of them.
    pub files: Vec<(PathBuf, Part)>,
    /// The words that it consists of, where it is a list of files or folders.
    pub names: Option<Vec<Word>>,
    /// It is git's stored version of a file.
    pub is_committed: bool,
    /// It is the uncommitted changes to these files, as a patch.
    pub diff_of: Option<Files>,
}

impl Stream {
    pub fn of_text(text: Option<String>) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn of_names(names: Option<Vec<Word>>) -> Self {
        Self { names, ..Self::default() }
    }

    /// What `xargs`, `read` or a substitution makes of it.
    pub fn items(&self) -> Option<Vec<Word>> {
        self.names.clone().or_else(|| Some(self.text.as_deref()?.lines().map(Word::literal).collect()))
    }

    /// Whether a file that is replaced by it is left with no uncommitted work.
    pub fn wipes(&self) -> bool {
        self.is_committed || self.text.as_deref() == Some("")
    }

    /// The change that writing this stream to a file makes.
    pub fn written(self, append: bool) -> Change {
        match (self.text, append) {
            (Some(text), false) => Change::Write(text),
            (Some(text), true) => Change::Append(text),
            (None, false) => Change::Opaque(Reach::Whole),
            (None, true) => Change::Opaque(Reach::End),
        }
    }
}

/// [`analyse`](super::analyse), with the variables, aliases and checkouts of a real machine.
pub fn analyse_on(machine: &dyn Machine, line: &str, cwd: &Path, home: Option<&Path>) -> Script {
    let (cwd, variables) = (Some(normalised(cwd)), Default::default());
    let mut scope = Scope { cwd, home, machine, variables, conditional: false, repeated: false, depth: 0 };
    let mut found = Findings::default();
    found.dirs.extend(scope.cwd.clone());
    let shown = run_line(line, &mut scope, &mut found);
    found.reads.extend(shown.files.iter().map(|(path, _)| path.clone()));
    Script { parts: shown.files, ..found.finish() }
}

pub(super) fn run_line(line: &str, scope: &mut Scope, found: &mut Findings) -> Stream {
    // `printf` can give an inner shell far more text than the line has, and so can that shell in turn.
    found.parsed_bytes += line.len();
    if found.parsed_bytes > 4 * MAX_LINE_BYTES {
        found.raise(Effect::Any);
        return Stream::default();
    }
    let parsed = syntax::parse(line, scope.depth);
    if !parsed.understood {
        found.raise(Effect::Any);
    }
    Walk { documents: &parsed.documents, found }.list(&parsed.commands, scope)
}

struct Walk<'a> {
    documents: &'a [Option<String>],
    found: &'a mut Findings,
}

impl Walk<'_> {
    fn list(&mut self, commands: &[Command], scope: &mut Scope) -> Stream {
        let mut output = Stream::default();
        let conditional = scope.conditional;
        scope.depth += 1;
        for pipeline in commands.split_inclusive(|command| command.then != Separator::Pipe) {
            let (mut stream, from) = (Stream::default(), scope.cwd.clone());
            for command in pipeline {
                stream = if pipeline.len() > 1 || command.then == Separator::Background {
                    self.command(command, stream, &mut scope.clone())
                } else {
                    self.command(command, stream, scope)
                };
            }
            // After a `cd` that fails, as into a worktree that has been removed, the rest runs where the shell was.
            if pipeline.last().is_some_and(|last| last.then == Separator::Sequence)
                && scope.cwd != from
                && self.found.has_only_read()
                && scope.cwd.as_deref().is_some_and(|to| !scope.machine.is_folder(to))
            {
                scope.cwd = from;
            }
            output.files.append(&mut stream.files);
            // What comes before the last command is mostly a `cd`.
            output.names = stream.items();
            scope.conditional = conditional || pipeline.last().is_some_and(|last| last.then == Separator::Or);
        }
        scope.depth -= 1;
        scope.conditional = conditional;
        output
    }

    fn command(&mut self, command: &Command, mut input: Stream, scope: &mut Scope) -> Stream {
        self.found.steps += 1;
        let outputs = self.substitute(command, scope);
        for redirect in &command.redirects {
            match redirect {
                // Only `< <(…)` has no text.
                Redirect::Input(word) if word.text.is_empty() => {
                    input = Stream::of_names(outputs.last().cloned().flatten());
                }
                Redirect::Input(word) => {
                    let file = scope.file(&scope.expand_one(word, &outputs));
                    let diff_of = file.as_ref().and_then(|file| self.found.patches.get(file)).cloned();
                    self.found.inputs.extend(file.clone());
                    let files = Vec::from_iter(file.map(|path| (path, Part::default())));
                    input = Stream { files, diff_of, ..Stream::default() };
                }
                Redirect::Document(index) => input = Stream::of_text(self.documents[*index].clone()),
                Redirect::Output { .. } => {}
            }
        }
        // The shell opens redirections before the command can change directory.
        let outer = scope.clone();
        let mut output = match &command.group {
            Some((group, inner)) => self.group(*group, inner, &input, scope),
            None if command.header => Stream::default(),
            None => {
                scope.assign(&command.words, &outputs);
                run_words(&scope.expand(&command.words, &outputs), &command.text, input, scope, self.found)
            }
        };
        // Going backwards lets the last redirection of standard output take the stream.
        for redirect in command.redirects.iter().rev() {
            let Redirect::Output { target, append, stdout } = redirect else { continue };
            let target = &outer.expand_one(target, &outputs);
            if among("/dev/stdout /dev/stderr", &target.text) {
                continue;
            }
            let stream = if *stdout { std::mem::take(&mut output) } else { Stream::default() };
            if !is_device(Path::new(&target.text)) {
                self.found.raise(Effect::Any);
                self.found.outputs.insert(target.text.clone());
                if !append && stream.wipes() {
                    self.found.overwrite(&outer, &command.text, &[target]);
                }
                self.found.patches.extend(outer.file(target).zip(stream.diff_of.clone()));
                self.found.write(&outer, [target], &stream.written(*append));
            }
        }
        output
    }

    fn group(&mut self, group: Group, commands: &[Command], input: &Stream, scope: &mut Scope) -> Stream {
        let mut inner = scope.clone();
        inner.conditional |= matches!(group, Group::Branch | Group::Loop);
        inner.repeated |= group == Group::Loop;
        let output = match commands.split_first().filter(|_| group == Group::Loop) {
            Some((first, body)) if first.header || first.words.iter().any(|word| word.text == "read") => {
                self.rounds(first, body, input, &mut inner)
            }
            _ => self.list(commands, &mut inner),
        };
        match group {
            Group::Braces => (scope.cwd, scope.variables) = (inner.cwd, inner.variables),
            Group::Branch | Group::Loop => {
                scope.cwd.take_if(|cwd| inner.cwd.as_ref() != Some(cwd));
                scope.forget_what_changed(&inner);
            }
            Group::Subshell => {}
        }
        output
    }

    /// Follows the body of `for name in …` or `while read name` for each value.
    fn rounds(&mut self, first: &Command, body: &[Command], input: &Stream, scope: &mut Scope) -> Stream {
        let outputs = self.substitute(first, scope);
        let (name, values) = match &first.words[..] {
            [name, keyword, values @ ..] if first.header && keyword.text == "in" => {
                (Some(name), Some(scope.expand(values, &outputs)))
            }
            words if first.header => (words.first(), None),
            words => {
                let read = Command { words: words.to_vec(), ..Command::default() };
                self.command(&read, Stream::default(), scope);
                (words.last(), input.items())
            }
        };
        let values = values.filter(|values| !values.is_empty()).unwrap_or_else(|| vec![Word::unknown("$")]);
        let is_many = values.len() > MAX_ROUNDS || self.found.steps > MAX_STEPS;
        let mut output = Stream::default();
        for value in values.chunks(if is_many { values.len() } else { 1 }) {
            scope.set(name.map_or("", |name| &name.text), value.to_vec());
            output.files.append(&mut self.list(body, scope).files);
            if self.found.steps > 2 * MAX_STEPS {
                self.found.raise(Effect::Any);
                break;
            }
        }
        output
    }

    /// What each of a command's substitutions prints, where that is known.
    fn substitute(&mut self, command: &Command, scope: &Scope) -> Vec<Option<Vec<Word>>> {
        command.substitutions.iter().map(|inner| self.list(inner, &mut scope.clone()).names).collect()
    }
}

/// Runs one command whose words have been expanded. `text` is how the line spells it.
pub(super) fn run_words(
    all: &[Word],
    text: &str,
    input: Stream,
    scope: &mut Scope,
    found: &mut Findings,
) -> Stream {
    let (words, dir) = unwrapped(all);
    let Some((first, rest)) = words.split_first() else {
        return Stream::of_text(all.is_empty().then(String::new));
    };
    let name = program(first);
    if among("cd pushd popd", name) {
        let to = match Arguments::parse(rest, "", "").operands.first() {
            Some(target) if name != "popd" && target.text != "-" => scope.resolve(target),
            None if name == "cd" => scope.home.map(normalised),
            _ => scope.former_dir(name),
        };
        scope.change_dir(to, name);
        found.dirs.extend(scope.cwd.clone());
        return Stream::default();
    }
    if name == "eval"
        && let Some(words) = rest.iter().map(Word::as_typed).collect::<Option<Vec<_>>>()
    {
        return run_line(&words.join(" "), scope, found);
    }
    let mut scope = scope.clone();
    scope.depth += 1;
    if scope.depth > syntax::MAX_DEPTH {
        found.raise(Effect::Any);
        return Stream::default();
    }
    scope.export(&all[..all.len() - words.len()]);
    if let Some(dir) = dir {
        scope.cwd = scope.resolve(&dir);
        found.dirs.extend(scope.cwd.clone());
    }
    let line = inner_shell(name, rest).and_then(|inner| match inner {
        Inner::Word(word) => {
            let after = rest.iter().skip_while(|other| !std::ptr::eq(*other, word)).skip(1);
            scope.set_arguments(&after.cloned().collect::<Vec<_>>());
            word.known()
        }
        Inner::Input => input.text.as_deref(),
    });
    if let Some(line) = line {
        return run_line(line, &mut scope, found);
    }
    programs::Call { name, words: rest, text, scope, found }.run(input)
}

/// The paths among some operands.
pub(super) fn files(scope: &Scope, operands: &[&Word]) -> Vec<PathBuf> {
    operands.iter().filter_map(|word| scope.file(word)).collect()
}
