//! Splits a line into commands, groups and redirections.

use super::word::Word;
use super::{MAX_LINE_BYTES, among};

/// Parsing stops below this many groups, substitutions and inner shells, which bounds the stack.
pub(super) const MAX_DEPTH: usize = 24;

pub(super) struct Parsed {
    pub commands: Vec<Command>,
    /// The text of each heredoc and here-string, or `None` where it has expansions.
    pub documents: Vec<Option<String>>,
    /// False when the line may run something that `commands` does not show.
    pub understood: bool,
}

#[derive(Default)]
pub(super) struct Command {
    pub text: String,
    pub words: Vec<Word>,
    pub redirects: Vec<Redirect>,
    pub substitutions: Vec<Vec<Command>>,
    pub group: Option<(Group, Vec<Command>)>,
    /// The words are those after `for` or `case`, and run nothing.
    pub header: bool,
    pub then: Separator,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Group {
    Braces,
    Subshell,
    Branch,
    Loop,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Separator {
    #[default]
    Sequence,
    And,
    Or,
    Pipe,
    Background,
}

pub(super) enum Redirect {
    Input(Word),
    /// An index into [`Parsed::documents`].
    Document(usize),
    Output {
        target: Word,
        append: bool,
        stdout: bool,
    },
}

pub(super) fn parse(line: &str, depth: usize) -> Parsed {
    let mut parser =
        Parser { rest: line, depth, documents: Vec::new(), pending: Vec::new(), understood: true };
    let commands = if line.len() > MAX_LINE_BYTES { parser.give_up() } else { parser.list("") };
    let understood = parser.understood && parser.pending.is_empty();
    Parsed { commands, documents: parser.documents, understood }
}

/// A heredoc whose body starts after the next newline.
pub(super) struct Pending {
    index: usize,
    delimiter: Word,
    strip_tabs: bool,
}

pub(super) struct Parser<'a> {
    pub rest: &'a str,
    depth: usize,
    documents: Vec<Option<String>>,
    pending: Vec<Pending>,
    pub understood: bool,
}

impl<'a> Parser<'a> {
    /// Commands up to `closer`, which is `)`, a keyword, or empty for the end of the text.
    pub fn list(&mut self, closer: &str) -> Vec<Command> {
        if self.depth >= MAX_DEPTH {
            return self.give_up();
        }
        self.depth += 1;
        let mut commands: Vec<Command> = Vec::new();
        let mut expects_pattern = false;
        loop {
            self.skip_blanks();
            let keyword = self.keyword();
            if self.rest.is_empty() {
                self.understood &= closer.is_empty();
                break;
            } else if !closer.is_empty() && (closer == ")" || keyword == closer) && self.eat(closer) {
                break;
            } else if self.eat("\n") {
                self.read_documents();
            } else if expects_pattern {
                self.rest = self.rest.split_once(')').map_or("", |(_, body)| body);
                expects_pattern = false;
            } else if self.eat(";;") {
                expects_pattern = closer == "esac";
            } else if let Some(separator) = self.separator() {
                if let Some(last) = commands.last_mut() {
                    last.then = separator;
                }
            } else if self.eat(")") {
                self.understood = false;
            } else if among("then else elif do !", keyword) {
                self.eat(keyword);
            } else {
                expects_pattern = closer == "esac" && commands.is_empty();
                commands.push(self.command(closer));
            }
        }
        self.depth -= 1;
        commands
    }

    fn command(&mut self, closer: &str) -> Command {
        let start = self.rest;
        let mut command = Command::default();
        let keyword = self.keyword();
        let opened = match keyword {
            _ if self.rest.starts_with("((") => None,
            _ if self.eat("(") => Some((Group::Subshell, ")")),
            "{" => Some((Group::Braces, "}")),
            "if" => Some((Group::Branch, "fi")),
            "case" => Some((Group::Branch, "esac")),
            "for" | "select" | "while" | "until" => Some((Group::Loop, "done")),
            _ => None,
        };
        if let Some((group, closer)) = opened {
            self.eat(keyword);
            let mut inner = self.list(closer);
            if let Some(first) = inner.first_mut() {
                first.header = among("case for select", keyword);
            }
            command.group = Some((group, inner));
        }
        let mut end = self.rest.len();
        let mut testing = false;
        loop {
            self.skip_blanks();
            let Some(next) = self.rest.chars().next() else { break };
            if testing && "<>&|()".contains(next) {
                self.rest = &self.rest[1..];
            } else if next == '(' {
                // This is arithmetic, an array, a function's `()` or a call in another language.
                let inside = self.balanced('(', ')');
                self.understood &= start.starts_with("((") || self.rest.is_empty() && inside.is_empty();
                command.words.push(Word::unknown("[["));
                if inside.is_empty() {
                    end = self.rest.len();
                    break;
                }
            } else if !self.redirect(&mut command) {
                if "\n;&|)".contains(next) {
                    break;
                }
                let word = self.word(&mut command);
                testing =
                    if command.words.is_empty() { word.text == "[[" } else { testing && word.text != "]]" };
                let ends_case_header = closer == "esac" && command.words.len() == 1 && word.text == "in";
                command.words.push(word);
                if ends_case_header {
                    break;
                }
            }
            end = self.rest.len();
        }
        if command.group.is_none() {
            command.text = start[..start.len() - end].to_owned();
        }
        command
    }

    fn redirect(&mut self, command: &mut Command) -> bool {
        let operand = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let descriptor = &self.rest[..self.rest.len() - operand.len()];
        let operators = ["<<<", "<<-", "<<", "<&", "<>", "<(", "<", "&>>", "&>", ">>", ">|", ">&", ">(", ">"];
        let Some(operator) = operators.into_iter().find(|operator| operand.starts_with(operator)) else {
            return false;
        };
        if operator.ends_with('(') || (operator.starts_with('&') && !descriptor.is_empty()) {
            return false;
        }
        self.rest = &operand[operator.len()..];
        self.skip_blanks();
        let target = self.word(command);
        let index = self.documents.len();
        command.redirects.push(match operator {
            "<&" => return true,
            ">&" if target.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') => return true,
            "<" => Redirect::Input(target),
            "<<<" => {
                self.documents.push(target.known().map(|text| format!("{text}\n")));
                Redirect::Document(index)
            }
            "<<" | "<<-" => {
                self.documents.push(None);
                self.pending.push(Pending { index, delimiter: target, strip_tabs: operator == "<<-" });
                Redirect::Document(index)
            }
            _ => Redirect::Output {
                target,
                append: operator.ends_with(">>") || operator == "<>",
                stdout: descriptor == "1" || (descriptor.is_empty() && operator != "<>"),
            },
        });
        true
    }

    fn read_documents(&mut self) {
        for Pending { index, delimiter, strip_tabs } in std::mem::take(&mut self.pending) {
            let mut body = String::new();
            while !self.rest.is_empty() {
                let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
                self.rest = rest;
                let line = if strip_tabs { line.trim_start_matches('\t') } else { line };
                if line.strip_suffix('\r').unwrap_or(line) == delimiter.text {
                    break;
                }
                body.extend([line, "\n"]);
            }
            self.documents[index] = if delimiter.quoted { Some(body) } else { self.unquoted_document(&body) };
        }
    }

    fn separator(&mut self) -> Option<Separator> {
        use Separator::*;
        let all = [("&&", And), ("||", Or), ("|&", Pipe), ("|", Pipe), (";", Sequence), ("&", Background)];
        let found = all.into_iter().find(|(text, _)| !self.rest.starts_with("&>") && self.eat(text));
        found.map(|(_, separator)| separator)
    }

    /// The next word as it is spelled, which is how keywords are recognised.
    fn keyword(&self) -> &'a str {
        self.rest.split(ends_word).next().unwrap_or_default()
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\r") || self.eat("\\\n") {}
        if self.rest.starts_with('#') {
            self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
        }
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn give_up(&mut self) -> Vec<Command> {
        self.understood = false;
        self.rest = "";
        Vec::new()
    }
}

pub(super) fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}
