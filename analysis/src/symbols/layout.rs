//! What a line of source belongs to, going by indentation alone. It costs a hundredth of a parse.

use super::Family;
use super::words::{has_word, words};

/// Words that begin declarations without naming them.
const KEYWORDS: &str = "export default declare abstract async function class interface type enum const let var \
    namespace module exports def pub crate super fn struct trait impl static unsafe extern func mod";
/// The word after one of these is all that a line declares.
const NAMING_ONE: &str = "function class interface type enum namespace def fn struct trait mod";
/// Nothing between the braces of these is a function's body, whatever it looks like.
const OF_TYPES: &str = "interface type struct enum";
/// These take brackets and a block, and are no functions.
const OF_BLOCKS: &str = "if else for while switch catch with class impl trait";
/// These declare something that is used by its name alone, unlike a variable or a module.
const OF_DECLARATIONS: &str = "function class interface def fn struct enum trait impl func";
const OF_TESTS: &str = "describe test it";
/// How many words after `func` may name it, allowing for a receiver.
const GO_NAMES: usize = 5;

fn is_among(list: &str, word: &[u8]) -> bool {
    list.split(' ').any(|known| known.as_bytes() == word)
}

/// `None` for a blank line or a comment.
pub fn indent(line: &[u8]) -> Option<usize> {
    let text = line.trim_ascii();
    let is_comment = [&b"//"[..], b"# ", b"* ", b"/**", b"*/"].iter().any(|start| text.starts_with(start));
    (!is_comment && !matches!(text, b"" | b"*" | b"#")).then(|| line.len() - line.trim_ascii_start().len())
}

/// Whether a line carries on a statement that began above it at the same depth.
fn goes_on(line: &[u8]) -> bool {
    let text = line.trim_ascii();
    matches!(text.first(), Some(b')' | b']' | b'}' | b'>')) || matches!(text, b"{" | b"where")
}

/// The first line of a statement, and the one after which its block begins.
#[derive(Debug, Clone, Copy)]
pub struct Opening<'a> {
    pub at: usize,
    pub first: &'a [u8],
    last: &'a [u8],
}

impl Opening<'_> {
    fn leading_words(&self) -> impl Iterator<Item = &[u8]> {
        words(self.first.split(|byte| b"(=".contains(byte)).next().unwrap_or_default())
    }

    fn opens_a_body(&self, family: Family) -> bool {
        let last = self.last.trim_ascii();
        let Some(head) = last.strip_suffix(if family == Family::Python { b":" } else { b"{" }) else {
            return false;
        };
        let count = |bracket: u8| head.iter().filter(|byte| **byte == bracket).count();
        let declares = |keyword: &[u8]| words(self.first).take(5).any(|word| word == keyword);
        match family {
            Family::Python => declares(b"def"),
            Family::Rust => declares(b"fn") && count(b')') >= count(b'('),
            Family::Go => {
                self.first.starts_with(b"func ")
                    && !matches!(words(head).last(), Some(b"struct" | b"interface"))
            }
            Family::JavaScript if is_a_call(self.first.trim_ascii_start()) && count(b'(') > count(b')') => {
                head.trim_ascii_end().ends_with(b"=>")
            }
            // After one of these signs, a brace begins a type or a value.
            Family::JavaScript => {
                count(b')') >= count(b'(').max(usize::from(!declares(b"function")))
                    && !head.trim_ascii_end().last().is_some_and(|byte| b":<|&,=(?[".contains(byte))
                    && !self.leading_words().any(|word| is_among(OF_BLOCKS, word))
            }
        }
    }
}

/// Whose bodies are asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cut {
    Functions,
    /// Those of types too.
    Types,
}

pub struct Layout<'a> {
    pub lines: Vec<&'a [u8]>,
    pub family: Family,
}

impl<'a> Layout<'a> {
    /// The line above `at` that a statement at this depth begins on, or the block around it.
    fn above(&self, at: usize, is_it: impl Fn(usize, &[u8]) -> bool) -> Option<(usize, usize)> {
        (0..at).rev().find_map(|at| {
            indent(self.lines[at]).filter(|depth| is_it(*depth, self.lines[at])).map(|depth| (at, depth))
        })
    }

    fn opening(&self, at: usize, depth: usize) -> Opening<'a> {
        let start = self.above(at + 1, |its, line| its <= depth && !goes_on(line)).map_or(at, |(at, _)| at);
        Opening { at: start, first: self.lines[start], last: self.lines[at] }
    }

    /// The statements around a line at `at` with this indent, outermost first.
    pub fn around(&self, mut at: usize, mut depth: usize) -> Vec<Opening<'a>> {
        let mut openings = Vec::new();
        while let Some((line, its)) = (depth > 0).then(|| self.above(at, |its, _| its < depth)).flatten() {
            let opening = self.opening(line, its);
            // The text of a string that spans lines may begin anywhere.
            let is_prose = its == 0 && !is_a_statement(opening.first);
            (at, depth) = (opening.at, if is_prose { depth } else { its });
            openings.push(opening);
        }
        openings.reverse();
        openings
    }

    /// The statement that the line at `at` begins or carries on, after those around it.
    pub fn statements(&self, at: usize) -> Vec<Opening<'a>> {
        let Some(depth) = indent(self.lines[at]) else { return Vec::new() };
        let own = self.opening(at, depth);
        let mut openings =
            self.around(own.at, if depth == 0 && !is_a_statement(own.first) { 1 } else { depth });
        openings.push(own);
        openings
    }

    /// Whether what these statements enclose is surely in the body of a function.
    pub fn is_a_body(&self, around: &[Opening<'_>]) -> bool {
        let is_code = |opening: &&Opening<'_>| !opening.leading_words().any(|word| is_among(OF_TYPES, word));
        around.iter().take_while(is_code).any(|opening| opening.opens_a_body(self.family))
    }

    /// The lines of each unindented function, type or test, with its decorations.
    pub fn declarations(&self) -> Vec<std::ops::Range<usize>> {
        let (mut found, mut at, mut decorated) = (Vec::new(), 0, None);
        while let Some(line) = self.lines.get(at) {
            if indent(line) != Some(0) {
                at += 1;
                continue;
            }
            let (start, end) = (decorated.take().unwrap_or(at), self.end_of(at));
            let mut leading = words(line).take_while(|word| is_among(KEYWORDS, word));
            if line.starts_with(b"@") || line.starts_with(b"#[") {
                decorated = Some(start);
            } else if !is_a_link(line) && leading.any(|word| is_among(OF_DECLARATIONS, word))
                || self.family == Family::JavaScript
                    && words(line).next().is_some_and(|it| is_among(OF_TESTS, it))
            {
                found.push(start..end);
            }
            at = end;
        }
        found
    }

    /// The first line of each outermost function or type, and the lines of its body.
    pub fn bodies(&self, cut: Cut) -> Vec<(usize, std::ops::Range<usize>)> {
        let (mut bodies, mut at) = (Vec::new(), 0);
        let sign = if self.family == Family::Python { b":" } else { b"{" };
        while let Some(line) = self.lines.get(at) {
            at += 1;
            let Some(depth) = line.trim_ascii_end().ends_with(sign).then(|| indent(line)).flatten() else {
                continue;
            };
            let opening = self.opening(at - 1, depth);
            // `export type {` lists names, and declares none.
            let is_a_type =
                !is_a_link(opening.first) && opening.leading_words().any(|word| is_among(OF_TYPES, word));
            let has_members = || opening.leading_words().any(|word| is_among("class impl trait", word));
            if is_a_type || opening.opens_a_body(self.family) || (cut == Cut::Types && has_members()) {
                let is_inside = |line: &&&[u8]| indent(line).is_none_or(|own| own > depth);
                let end = at + self.lines[at..].iter().take_while(is_inside).count();
                bodies
                    .extend(((cut == Cut::Types || !is_a_type) && end > at).then_some((opening.at, at..end)));
                at = end;
            }
        }
        bodies
    }

    /// The lines that a value which is spelled at `at` can be followed through: its outermost function, else its
    /// declaration, and for a variable of the whole file, all of that.
    pub fn passage(&self, at: usize) -> std::ops::Range<usize> {
        let statements = self.statements(at);
        let Some(outermost) = statements.first() else { return at..at + 1 };
        let is_named = |word: &[u8]| is_among(NAMING_ONE, word) || matches!(word, b"impl" | b"func");
        let is_closed = is_a_link(outermost.first) || outermost.leading_words().any(is_named);
        let function = statements.iter().find(|opening| opening.opens_a_body(self.family));
        let Some(opening) = function.or(is_closed.then_some(outermost)) else { return 0..self.lines.len() };
        let depth = indent(opening.first);
        let is_inside = |line: &&&[u8]| indent(line).is_none_or(|own| Some(own) > depth) || goes_on(line);
        opening.at..at + 1 + self.lines[at + 1..].iter().take_while(is_inside).count()
    }

    /// The lines of the expression that the line at `at` begins or ends, with its arguments, fields or cases. The block
    /// of a function, a condition or a loop is no part of it.
    pub fn expression(&self, at: usize) -> std::ops::Range<usize> {
        let Some(depth) = indent(self.lines[at]) else { return at..at };
        let opening = self.opening(at, depth);
        let is_assigned = opening.at > 0 && self.lines[opening.at - 1].trim_ascii_end().ends_with(b"=");
        let is_plain = |word: &[u8]| is_among("if else elif for while", word);
        let has_block = opening.opens_a_body(self.family)
            || words(opening.first).next().is_some_and(is_plain)
                && opening.last.trim_ascii_end().last().is_some_and(|byte| b"{:".contains(byte));
        let is_inside = |line: &&&[u8]| {
            !has_block
                && (indent(line).is_none_or(|own| own > depth)
                    || indent(line) == Some(depth) && goes_on(line))
        };
        opening.at - usize::from(is_assigned)
            ..at + 1 + self.lines[at + 1..].iter().take_while(is_inside).count()
    }

    /// The variables that an expression on these lines is given to.
    pub fn variables(&self, lines: std::ops::Range<usize>) -> Vec<&'a [u8]> {
        let mut found = Vec::new();
        for line in &self.lines[lines] {
            let ends = [" =", " :=", " of ", " in "]
                .iter()
                .filter_map(|sign| memchr::memmem::find(line, sign.as_bytes()));
            let end = ends.min();
            let is_a_name = |word: &&[u8]| !is_among(KEYWORDS, word) && !is_among("if for while mut", word);
            found.extend(words(&line[..end.unwrap_or(line.len())]).filter(is_a_name));
            if end.is_some() {
                return found;
            }
            // Only a pattern that takes a value apart goes on over several lines.
            if line.contains(&b'(') || line.contains(&b'.') {
                break;
            }
        }
        Vec::new()
    }

    /// The unindented lines above `at` whose brackets are still open. A string that spans lines may hide them from
    /// [`Self::around`].
    pub fn unclosed(&self, at: usize) -> Vec<usize> {
        let mut open = Vec::new();
        for (at, line) in self.lines[..at].iter().enumerate().filter(|(_, line)| indent(line) == Some(0)) {
            let closed = goes_on(line).then(|| open.pop()).flatten();
            if line.trim_ascii_end().last().is_some_and(|byte| b"{([".contains(byte)) {
                open.push(closed.unwrap_or(at));
            }
        }
        open
    }

    /// Where the statement that begins at `at` ends, if it is not indented.
    pub fn end_of(&self, at: usize) -> usize {
        let is_inside = |line: &&&[u8]| indent(line).is_none_or(|depth| depth > 0) || goes_on(line);
        at + 1 + self.lines[at + 1..].iter().take_while(is_inside).count()
    }

    /// The lines of each import, and of each statement that exports what is declared elsewhere.
    pub fn links(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        (0..self.lines.len()).filter(|at| is_a_link(self.lines[*at])).map(|at| at..self.end_of(at))
    }
}

/// Whether a line of JavaScript begins with a call, such as `test(`, that is no wrapper around a module.
pub fn is_a_call(line: &[u8]) -> bool {
    let callee = line.split(|byte| *byte == b'(').next().filter(|callee| callee.len() < line.len());
    let is_a_name =
        |callee: &[u8]| callee.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_$.".contains(byte));
    let is_plain = |word: &[u8]| !is_among(KEYWORDS, word) && !is_among(OF_BLOCKS, word) && word != b"define";
    callee.is_some_and(|callee| is_a_name(callee) && words(callee).next().is_some_and(is_plain))
        && !has_word(line, "exports")
}

fn is_a_statement(line: &[u8]) -> bool {
    let second = line.iter().find(|byte| !byte.is_ascii_alphanumeric() && !b"_$. ".contains(byte));
    is_a_link(line)
        || words(line).next().is_some_and(|word| is_among(KEYWORDS, word) || is_among(OF_BLOCKS, word))
        || second.is_some_and(|byte| b"=:(![".contains(byte))
        || line.starts_with(b"@")
        || line.starts_with(b"#[")
}

/// Whether this line begins an import, or a statement that exports what is declared elsewhere.
pub fn is_a_link(line: &[u8]) -> bool {
    const STARTS: [&str; 11] = [
        "import",
        "from ",
        "use ",
        "pub use ",
        "pub(crate) use ",
        "export {",
        "export type {",
        "export *",
        "export =",
        "__all__",
        "extern crate ",
    ];
    let is_unindented = line.first().is_some_and(|byte| byte.is_ascii_lowercase() || *byte == b'_');
    let names_a_default = || line.starts_with(b"export default ") && words(line).count() == 3;
    is_unindented
        && (STARTS.iter().any(|start| line.starts_with(start.as_bytes()))
            || has_word(line, "require")
            || names_a_default())
}

/// The words that may name what a statement's first line declares.
pub fn declared(line: &[u8]) -> Vec<&[u8]> {
    let names = |text| words(text).filter(|word| !is_among(KEYWORDS, word));
    let mut parts = line.split(|byte| *byte == b'=');
    let left = parts.next().unwrap_or_default();
    let mut leading = words(left).skip_while(|word| is_among(KEYWORDS, word) && !is_among(NAMING_ONE, word));
    if leading.next().is_some_and(|word| is_among(NAMING_ONE, word))
        && let Some(name) = leading.next()
    {
        return vec![name];
    }
    if line.starts_with(b"func ") {
        return names(left).take(if line.starts_with(b"func (") { GO_NAMES } else { 1 }).collect();
    }
    // As in `const a = 1, b = 2`.
    let more = parts.rev().skip(1).filter(|part| part.contains(&b',')).filter_map(|part| words(part).last());
    // A name may be a keyword of another language.
    let assigned = words(left).last().filter(|word| left.len() < line.len() && *word != b"exports");
    names(left).chain(more).chain(assigned).collect()
}
