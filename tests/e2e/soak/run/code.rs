//! The code that the team works on. Each function's body names the edit that wrote it, so a conflict that git
//! shows leads back to two edits. Bodies lie far enough apart that edits of different functions always merge.

pub const FILES: usize = 10;
pub const FUNCTIONS: usize = 12;

pub fn path(file: usize) -> String {
    format!("src/module{file}.ts")
}

fn signature(function: usize) -> String {
    format!("export function step{function}(input: string[]) {{\n")
}

const END: &str = "  return input;\n}\n";

pub fn body(function: usize, author: &str, lines: usize) -> String {
    (0..lines).map(|line| format!("  input.push(\"{author} {function} {line}\");\n")).collect()
}

pub fn first_version() -> String {
    let function = |at| format!("/** Step {at}. */\n{}{}{END}\n", signature(at), body(at, "start", 1));
    (0..FUNCTIONS).map(function).collect()
}

/// The edit that wrote a line of a body.
pub fn author(line: &str) -> Option<&str> {
    line.split_once("input.push(\"")?.1.split(' ').next()
}

/// A new body for one function.
pub struct Rewrite {
    pub path: String,
    pub old: String,
    pub new: String,
    /// The old body's first and last line, counted from 1.
    pub lines: (usize, usize),
    /// The whole file afterwards.
    pub result: String,
}

impl Rewrite {
    pub fn of(path: &str, text: &str, function: usize, new: String) -> Self {
        let (before, rest) = text.split_once(&signature(function)).unwrap();
        let old = rest.split_once(END).unwrap().0;
        let first = before.lines().count() + 2;
        Self {
            path: path.to_owned(),
            lines: (first, first + old.lines().count() - 1),
            result: text.replacen(old, &new, 1),
            old: old.to_owned(),
            new,
        }
    }

    pub fn as_patch(&self) -> String {
        let marked =
            |mark, text: &str| text.lines().map(|line| format!("{mark}{line}\n")).collect::<String>();
        let (path, old, new) = (&self.path, marked('-', &self.old), marked('+', &self.new));
        format!("*** Begin Patch\n*** Update File: {path}\n@@\n{old}{new}*** End Patch\n")
    }

    /// A command whose result cannot be known before it has run.
    pub fn as_sed(&self) -> String {
        let (path, (first, last)) = (&self.path, self.lines);
        format!("sed -i '{first},{last}c\\\n{}' {path}", self.new.trim_end().replace('\n', "\\\n"))
    }

    /// A command that spells its result out, and leaves the file empty for a moment.
    pub fn as_heredoc(&self) -> String {
        format!("cat >{} <<'END'\n{}END", self.path, self.result)
    }
}
