//! The punctuation that formatters add and drop, because the code means the same without it.

use super::dialect::Dialect;
use super::tokens::{Kind, Token};

/// How tightly an operator binds. Brackets and the ends of statements bind nothing.
type Grip = u8;
const LOOSE: Grip = 0;
const COMMA: Grip = 1;
const ASSIGN: Grip = 2;
const CHOICE: Grip = 3;
const COMPARE: Grip = 7;
const PREFIX: Grip = 14;
const POWER: Grip = 15;
const POSTFIX: Grip = 16;
const ATOM: Grip = 17;

/// Words after which a parenthesis opens a group, and no call.
const LEADING_WORDS: &[&[u8]] = &[
    b"return", b"if", b"elif", b"else", b"while", b"for", b"in", b"of", b"and", b"or", b"not", b"is",
    b"yield", b"await", b"assert", b"del", b"with", b"as", b"throw", b"raise", b"case", b"switch", b"range",
    b"import", b"except", b"default", b"typeof", b"async", b"let",
];

/// A pair of brackets that is open.
#[derive(Clone, Copy)]
struct Group {
    open: usize,
    commas: u32,
    /// The loosest operator directly inside.
    grip: Grip,
    /// It lists the members of a type or the arms of a `match`, between which commas come and go.
    has_members: bool,
    /// The first token of the statement that is under way in it.
    statement: usize,
}

struct Code<'a, 'b> {
    tokens: &'b [Token<'a>],
    dialect: Dialect,
}

/// For each of `tokens`, among which are no comments, whether it could as well be left out.
pub(super) fn optional(tokens: &[Token<'_>], dialect: Dialect) -> Vec<bool> {
    let code = Code { tokens, dialect };
    let mut optional = vec![false; tokens.len()];
    let file = Group { open: usize::MAX, commas: 0, grip: ATOM, has_members: false, statement: 0 };
    let (mut group, mut outer) = (file, Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        if token.kind == Kind::Literal {
            continue;
        }
        let (previous, next) = (code.text(at.wrapping_sub(1)), code.text(at + 1));
        match token.text {
            b"(" | b"[" | b"{" => {
                let has_members = token.text == b"{" && code.opens_a_type(at, &group);
                outer.push(group);
                group = Group { open: at, has_members, statement: at + 1, ..file };
            }
            b")" | b"]" | b"}" => {
                let Some(around) = outer.pop() else { continue };
                let trails = previous == b"," && !code.needs_its_comma(&group, at);
                if trails {
                    optional[at - 1] = true;
                }
                if group.commas > u32::from(trails) {
                    group.grip = group.grip.min(COMMA);
                }
                if code.are_optional(&group, at, &around) {
                    (optional[group.open], optional[at]) = (true, true);
                    group = Group { grip: around.grip.min(group.grip.max(CHOICE)), ..around };
                } else {
                    group = around;
                }
                if token.text == b"}" {
                    group.statement = at + 1;
                }
            }
            b"," => {
                group.commas += 1;
                let ends_bounds = dialect == Dialect::Rust && next == b"{" && code.text(group.open) != b"(";
                optional[at] =
                    group.has_members || next == b">" || (ends_bounds && code.text(group.open) != b"[");
            }
            b";" => {
                optional[at] = code.is_spare_semicolon(at, &group);
                group.statement = at + 1;
            }
            b"|" if dialect == Dialect::Script && matches!(previous, b"=" | b":" | b"(" | b"<") => {
                optional[at] = true
            }
            text => {
                group.has_members |=
                    text == b"=>" && dialect == Dialect::Rust && code.text(group.open) == b"{";
                group.grip = group.grip.min(code.grip(at).unwrap_or(ATOM));
            }
        }
    }
    optional
}

impl Code<'_, '_> {
    fn text(&self, at: usize) -> &[u8] {
        self.tokens.get(at).map_or(b"", |token| token.text)
    }

    fn starts_a_line(&self, at: usize) -> bool {
        at == 0 || self.tokens.get(at).is_none_or(|token| token.line != self.tokens[at - 1].line)
    }

    /// Whether a value ends just before `at`, so that a bracket there calls or indexes it.
    fn follows_a_value(&self, at: usize) -> bool {
        let Some(last) = self.tokens.get(at.wrapping_sub(1)) else { return false };
        match last.kind {
            Kind::Word => !LEADING_WORDS.contains(&last.text) || self.text(at.wrapping_sub(2)) == b".",
            Kind::Sign => matches!(last.text, b")" | b"]" | b"}" | b"?."),
            _ => true,
        }
    }

    fn is_call(&self, open: usize) -> bool {
        let is_generic_or_macro = || match self.text(open.wrapping_sub(1)) {
            b">" => self.tokens[open.saturating_sub(24)..open].iter().any(|token| token.text == b"<"),
            b"!" => self.follows_a_value(open - 1),
            _ => false,
        };
        let starts_a_statement = self.dialect == Dialect::Python && self.starts_a_line(open);
        (self.follows_a_value(open) && !starts_a_statement) || is_generic_or_macro()
    }

    fn grip(&self, at: usize) -> Option<Grip> {
        Some(match self.text(at) {
            b"for" | b"yield" | b":=" => COMMA,
            b"=" | b"+=" | b"-=" | b"*=" | b"=>" | b"lambda" => ASSIGN,
            b"?" if self.dialect == Dialect::Rust => POSTFIX,
            b"?" | b"if" | b"else" | b".." => CHOICE,
            b"||" | b"or" | b"??" => 4,
            b"&&" | b"and" => 5,
            b"not" => 6,
            b"==" | b"!=" | b"===" | b"!==" | b"<" | b">" | b"<=" | b">=" => COMPARE,
            b"in" | b"is" | b"instanceof" | b"as" => COMPARE,
            b"!" | b"~" | b"await" | b"typeof" | b"new" => PREFIX,
            b"-" | b"+" | b"*" | b"&" | b"**" if !self.follows_a_value(at) => PREFIX,
            // Languages disagree on these, so they rank alike and parentheses between them count.
            b"|" | b"^" | b"&" => COMPARE,
            b"+" | b"-" => 12,
            b"*" | b"/" | b"%" | b"//" | b"@" => 13,
            b"**" => POWER,
            b"." | b"?." | b"::" => POSTFIX,
            _ => return None,
        })
    }

    fn opens_a_type(&self, open: usize, around: &Group) -> bool {
        let head = &self.tokens[around.statement.max(open.saturating_sub(12)).min(open)..open];
        // With no semicolon between them, the statement before may be in there too.
        let starts =
            |token: &Token<'_>| matches!(token.text, b"const" | b"let" | b"var" | b"export" | b"return");
        let head = &head[head.iter().rposition(starts).unwrap_or(0)..];
        let previous = self.text(open.wrapping_sub(1));
        let names_a_type =
            |pair: &[Token<'_>]| matches!(pair[0].text, b"interface" | b"type") && pair[1].kind == Kind::Word;
        self.dialect == Dialect::Script
            && (around.has_members
                || previous == b"<"
                || (previous == b":" && self.text(around.open) != b"{")
                || head.windows(2).any(names_a_type))
    }

    /// The comma of `(a,)` and of `x[a,]` makes a tuple.
    fn needs_its_comma(&self, group: &Group, close: usize) -> bool {
        if group.commas > 1 || matches!(self.dialect, Dialect::Script | Dialect::Go) {
            return false;
        }
        match self.text(group.open) {
            b"(" => !self.is_call(group.open) && self.text(group.open.wrapping_sub(1)) != b"import",
            b"[" => self.follows_a_value(group.open) && !self.starts_a_line(close),
            _ => false,
        }
    }

    fn is_spare_semicolon(&self, at: usize, group: &Group) -> bool {
        let ends_a_block = self.text(at + 1) == b"}";
        match self.dialect {
            _ if matches!(self.text(group.open), b"(" | b"[") => {
                self.dialect == Dialect::Go && self.starts_a_line(at + 1)
            }
            // Elsewhere it decides whether a block has a value.
            Dialect::Rust => {
                ends_a_block && matches!(self.text(group.statement), b"return" | b"break" | b"continue")
            }
            Dialect::Other => ends_a_block || self.starts_a_line(at + 1),
            _ => true,
        }
    }

    /// Whether the brackets of `group`, which ends at `close`, change nothing.
    fn are_optional(&self, group: &Group, close: usize, around: &Group) -> bool {
        let open = group.open;
        let back = |steps: usize| self.text(open.wrapping_sub(steps));
        match (self.text(open), self.text(close)) {
            (b"{", b"}") => {
                let is_one_expression = group.statement == open + 1
                    || group.statement == close && self.text(close - 1) == b"}"
                    || matches!(self.text(open + 1), b"return" | b"break" | b"continue");
                self.dialect == Dialect::Rust && matches!(back(1), b"=>" | b"|" | b"||") && is_one_expression
            }
            (b"(", b")") if close == open + 1 => matches!(back(2), b"new" | b"class"),
            (b"(", b")") if !self.is_call(open) => self.groups_nothing(group, close, around),
            _ => false,
        }
    }

    fn groups_nothing(&self, group: &Group, close: usize, around: &Group) -> bool {
        let before = group.open.wrapping_sub(1);
        let left = match self.text(before) {
            b"=" | b"=>" | b"if" | b"else" | b"?" | b"for" | b"yield" | b":=" | b"+=" | b"-=" | b"*=" => {
                LOOSE
            }
            b"in" if group.grip == COMMA && self.text(close + 1) == b":" => LOOSE,
            _ => self.grip(before).unwrap_or(LOOSE),
        };
        let right = match self.text(close + 1) {
            b"(" | b"[" if !self.starts_a_line(close + 1) => POSTFIX,
            b"=" | b"=>" | b"for" => LOOSE,
            b"in" if self.text(before) == b"for" => LOOSE,
            b"if" | b"not" | b"await" | b"new" | b"yield" | b"!" | b"@" if self.starts_a_line(close + 1) => {
                LOOSE
            }
            _ => self.grip(close + 1).unwrap_or(LOOSE),
        };
        if group.grip == COMMA {
            // A tuple needs no parentheses only where it is all of a statement's value or target.
            let is_listed = self.text(before) == b"," || self.text(close + 1) == b",";
            let is_bare = self.dialect == Dialect::Python && around.open == usize::MAX
                || self.text(before) == b"import";
            return is_bare && !is_listed && left == LOOSE && right == LOOSE;
        }
        // These do not group from the left.
        let is_unchained = matches!(right, CHOICE | COMPARE | POWER);
        (group.grip > left
            || (group.grip == left && matches!(self.text(before), b"&&" | b"||" | b"and" | b"or")))
            && (group.grip > right || (group.grip == right && !is_unchained))
    }
}
