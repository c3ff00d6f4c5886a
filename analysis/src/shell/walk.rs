//! Follows a line's commands in order: where each runs, and where its output goes.

use std::path::{Path, PathBuf};

use super::arguments::{Arguments, Inner, Unwrapped, inner_shell, program, unwrapped};
use super::findings::{Findings, Scope, is_device, normalised};
use super::syntax::{self, Command, Group, Redirect, Separator};
use super::word::Word;
use super::{Effect, MAX_LINE_BYTES, Script, among, programs};
use crate::edit::{Change, Reach};

/// What flows into or out of a command.
#[derive(Default)]
pub(super) struct Stream {
    /// The exact text, when it is known.
    pub text: Option<String>,
    /// Files whose content it carries in readable form.
    pub files: Vec<PathBuf>,
}

impl Stream {
    pub fn of_text(text: Option<String>) -> Self {
        Self { text, files: Vec::new() }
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

pub(super) fn script(line: &str, cwd: &Path, home: Option<&Path>) -> Script {
    let mut scope = Scope { cwd: Some(normalised(cwd)), home, conditional: false, repeated: false, depth: 0 };
    let mut found = Findings::default();
    found.dirs.extend(scope.cwd.clone());
    let shown = run_line(line, &mut scope, &mut found);
    found.reads.extend(shown.files);
    found.finish()
}

fn run_line(line: &str, scope: &mut Scope, found: &mut Findings) -> Stream {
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
            let mut stream = Stream::default();
            for command in pipeline {
                stream = if pipeline.len() > 1 || command.then == Separator::Background {
                    self.command(command, stream, &mut scope.clone())
                } else {
                    self.command(command, stream, scope)
                };
            }
            output.files.append(&mut stream.files);
            scope.conditional = conditional || pipeline.last().is_some_and(|last| last.then == Separator::Or);
        }
        scope.depth -= 1;
        scope.conditional = conditional;
        output
    }

    fn command(&mut self, command: &Command, mut input: Stream, scope: &mut Scope) -> Stream {
        for inner in &command.substitutions {
            self.list(inner, &mut scope.clone());
        }
        for redirect in &command.redirects {
            match redirect {
                Redirect::Input(word) => {
                    input = Stream { text: None, files: Vec::from_iter(scope.file(word)) };
                    self.found.inputs.extend(input.files.iter().cloned());
                }
                Redirect::Document(index) => input = Stream::of_text(self.documents[*index].clone()),
                Redirect::Output { .. } => {}
            }
        }
        // The shell opens redirections before the command can change directory.
        let outer = scope.clone();
        let mut output = match &command.group {
            Some((group, inner)) => self.group(*group, inner, scope),
            None if command.header => Stream::default(),
            None => self.simple(command, input, scope),
        };
        // Going backwards lets the last redirection of standard output take the stream.
        for redirect in command.redirects.iter().rev() {
            let Redirect::Output { target, append, stdout } = redirect else { continue };
            if among("/dev/stdout /dev/stderr", &target.text) {
                continue;
            }
            let stream = if *stdout { std::mem::take(&mut output) } else { Stream::default() };
            if !is_device(Path::new(&target.text)) {
                self.found.raise(Effect::Any);
                self.found.outputs.insert(target.text.clone());
                self.found.write(&outer, [target], &stream.written(*append));
            }
        }
        output
    }

    fn group(&mut self, group: Group, commands: &[Command], scope: &mut Scope) -> Stream {
        let mut inner = scope.clone();
        inner.conditional |= matches!(group, Group::Branch | Group::Loop);
        inner.repeated |= group == Group::Loop;
        let output = self.list(commands, &mut inner);
        match group {
            Group::Braces => scope.cwd = inner.cwd,
            Group::Branch | Group::Loop if inner.cwd != scope.cwd => scope.cwd = None,
            _ => {}
        }
        output
    }

    fn simple(&mut self, command: &Command, input: Stream, scope: &mut Scope) -> Stream {
        let Unwrapped { words, dir } = unwrapped(&command.words);
        let Some((first, rest)) = words.split_first() else {
            return Stream::of_text(command.words.is_empty().then(String::new));
        };
        let name = program(first);
        if among("cd pushd popd", name) {
            scope.cwd = match Arguments::parse(rest, "", "").operands.first() {
                Some(target) if name != "popd" => scope.resolve(target),
                None if name == "cd" => scope.home.map(normalised),
                _ => None,
            };
            self.found.dirs.extend(scope.cwd.clone());
            return Stream::default();
        }
        let mut scope = scope.clone();
        if let Some(dir) = dir {
            scope.cwd = scope.resolve(&dir);
            self.found.dirs.extend(scope.cwd.clone());
        }
        let line = inner_shell(name, rest).and_then(|inner| match inner {
            Inner::Word(word) => word.known(),
            Inner::Input => input.text.as_deref(),
        });
        if let Some(line) = line {
            return run_line(line, &mut scope, self.found);
        }
        programs::Call { name, words: rest, text: &command.text, scope, found: self.found }.run(input)
    }
}

/// The paths among some operands.
pub(super) fn files(scope: &Scope, operands: &[&Word]) -> Vec<PathBuf> {
    operands.iter().filter_map(|word| scope.file(word)).collect()
}
