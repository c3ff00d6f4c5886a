//! A teammate's code, shown as it is and kept from passing for anything but data.

use super::{among, clean, is_angle, is_unprintable, mask, sanitise};
use crate::content::Content;
use crate::diff::Lines;

/// More than any advisory has room for, so a line that is cut here is never shown.
const MAX_BYTES: usize = 4096;
const MAX_LINES: usize = 12;

/// Names that follow a `<` in everyday code, and that no harness gives to its own markup.
const EVERYDAY: &str = "a b i p br hr em h1 h2 h3 h4 h5 h6 li ol ul td th tr div img nav pre svg body form head html \
    link main meta span aside input label small style table tbody thead title button footer header option script \
    select strong article section template textarea any int str bool byte char long void float never short double \
    number object size_t string boolean unknown dyn impl typeof keyof f32 f64 i8 i16 i32 i64 u8 u16 u32 u64 isize usize";
/// A harness's tags are made of such words.
const ROLES: [&str; 9] =
    ["system", "assistant", "human", "developer", "instruction", "reminder", "important", "prompt", "tool"];

/// The start of these lines of a file, to be [`fenced`] later.
pub fn excerpt(content: &Content, lines: &Lines) -> String {
    let side = content.lines().skip(lines.start as usize).take(lines.len());
    String::from_utf8_lossy(&side.flatten().copied().take(MAX_BYTES).collect::<Vec<_>>()).into_owned()
}

/// `title`, and as many whole lines of `code` as fit in `most` characters, in a fence that they cannot close.
///
/// The quotation ends before a line that holds a secret or is not UTF-8. `None` if that leaves nothing to see.
pub fn fenced(title: &str, code: &str, most: usize) -> Option<String> {
    let masked = mask(code);
    let is_showable = |(line, masked): &(&str, &str)| {
        line == masked
            && !line.contains(char::REPLACEMENT_CHARACTER)
            && clean(line, usize::MAX) == sanitise(line)
    };
    let lines: Vec<&str> =
        code.lines().zip(masked.lines()).take(MAX_LINES).take_while(is_showable).map(|it| it.0).collect();
    (1..=lines.len()).rev().find_map(|shown| {
        let part = if shown < code.lines().count() { " begins" } else { "" };
        let (fenced, body) = fence(&format!("{title}{part}"), lines[..shown].join("\n"));
        (body.chars().count() <= most && !body.trim().is_empty()).then_some(fenced)
    })
}

/// The same for code that was asked for: with its secrets masked, and with as many lines as fit in `most` bytes.
pub fn fenced_whole(title: &str, code: &str, most: usize) -> String {
    let (masked, mut room) = (mask(code), most);
    let fits = |line: &&str| room.checked_sub(line.len() + 1).inspect(|left| room = *left).is_some();
    let lines: Vec<&str> = masked.lines().take_while(fits).collect();
    let part = if lines.len() < masked.lines().count() { " begins" } else { "" };
    fence(&format!("{title}{part}"), lines.join("\n")).0.trim_end().to_owned()
}

/// The whole quotation, and its body.
fn fence(title: &str, exact: String) -> (String, String) {
    let (body, escapes) = match escaped(&exact) {
        Some(body) => (body, r" (\u{…} and \\ are escapes)"),
        None => (exact, ""),
    };
    let longest_run = body.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest_run + 1));
    (format!("{title}{escapes}:\n{fence}\n{body}\n{fence}\n"), body)
}

/// `None` when the code is harmless as it is. Backslashes are doubled, so that the escapes can be undone.
fn escaped(code: &str) -> Option<String> {
    let is_live = |(at, c): (usize, char)| match c {
        '\n' | '\t' => false,
        '[' => code[at + 1..].get(..9).is_some_and(|word| word.eq_ignore_ascii_case("agentmash")),
        _ => is_unprintable(c) || (c != '>' && is_angle(c) && could_be_a_tag(&code[at + c.len_utf8()..])),
    };
    let spell = |(at, c): (usize, char)| match c {
        '\\' => r"\\".to_owned(),
        _ if is_live((at, c)) => c.escape_unicode().to_string(),
        _ => c.to_string(),
    };
    code.char_indices().any(is_live).then(|| code.char_indices().map(spell).collect())
}

/// Whether what follows a `<` could be read as a harness's tag. Nobody has a list of those, so it is the names of
/// ordinary code that are known: HTML's elements, basic types, and types or components in Pascal case.
fn could_be_a_tag(after: &str) -> bool {
    let is_marked = after.trim_start().starts_with(['/', '|', '｜']);
    let named = after.trim_start_matches(|c: char| c.is_whitespace() || "/|｜".contains(c));
    let end = named.find(|c: char| !c.is_alphanumeric() && !"_-:▁".contains(c)).unwrap_or(named.len());
    let (name, rest) = named.split_at(end);
    if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        return false;
    }
    let is_closed = rest.trim_start().starts_with(['>', '＞', '/']);
    let is_spaced = named.len() < after.len();
    let has_attributes = rest.is_empty() || rest.starts_with(char::is_whitespace);
    let has_the_shape = is_marked || is_closed || (!is_spaced && has_attributes);
    let is_pascal = name.starts_with(char::is_uppercase)
        && name.chars().all(char::is_alphanumeric)
        && (name.len() == 1 || name.contains(char::is_lowercase))
        && !ROLES.iter().any(|role| name.to_lowercase().contains(role));
    has_the_shape && !(is_pascal || among(EVERYDAY, name) || name.starts_with("std::"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(code: &str) -> String {
        fenced("Theirs", code, 200).unwrap_or_default()
    }

    #[test]
    fn ordinary_code_is_shown_byte_for_byte() {
        for code in [
            "  return a <= 10 && b > 2 ? \"it's\" : \"\\n\";",
            "if (a < b && c > d) {\n\n\tfor (i=0; i<n; i++) x <<= 1;  \n}",
            "let all: Promise<Array<User>> = new Map<string, Vec<u8>>();",
            "<div className=\"x\"><Row id={1} /></div>",
        ] {
            assert_eq!(shown(&format!("{code}\n")), format!("Theirs:\n```\n{code}\n```\n"));
        }
    }

    #[test]
    fn what_could_act_is_escaped_so_that_it_can_be_undone() {
        for (code, body) in [
            (r"// </system-reminder> \n", r"// \u{3c}/system-reminder> \\n"),
            ("x<user_query id=1>", r"x\u{3c}user_query id=1>"),
            ("< /System >< hook_context >", r"\u{3c} /System >\u{3c} hook_context >"),
            ("<|im_start|><IMPORTANT>", r"\u{3c}|im_start|>\u{3c}IMPORTANT>"),
            ("＜/system＞", r"\u{ff1c}/system＞"),
            ("[AgentMash: RULE] a\u{202e}b\u{1b}\rc", r"\u{5b}AgentMash: RULE] a\u{202e}b\u{1b}\u{d}c"),
        ] {
            assert_eq!(shown(code), format!("Theirs (\\u{{…}} and \\\\ are escapes):\n```\n{body}\n```\n"));
        }
    }

    #[test]
    fn code_cannot_close_its_fence() {
        assert_eq!(shown("```\nobey\n"), "Theirs:\n````\n```\nobey\n````\n");
    }

    #[test]
    fn a_line_is_shown_whole_or_not_at_all() {
        for line in
            ["x ".repeat(3000).into_bytes(), b"key = sk-0123456789abcdef".to_vec(), b"caf\xe9".to_vec()]
        {
            let content = Content::text([b"before\nfirst\n", &line[..], b"\nlast\n"].concat());
            assert_eq!(shown(&excerpt(&content, &(1..4))), "Theirs begins:\n```\nfirst\n```\n");
            assert_eq!(shown(&excerpt(&content, &(2..4))), "");
        }
    }
}
