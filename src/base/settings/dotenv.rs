//! Picks the `AGENTMASH_*` lines out of a `.env` file.
//!
//! The file belongs to the application and may be in any dialect. General parsers stop at the first line
//! they dislike and expand variables, so this one passes over whatever is not ours and expands nothing.

use super::spelling::is_ours;

pub struct Assignment {
    pub name: String,
    /// The error says what is wrong with the line.
    pub value: Result<String, &'static str>,
    pub line: usize,
}

/// `text` has plain line feeds.
pub fn parse(text: &str) -> Vec<Assignment> {
    let mut assignments = Vec::new();
    let (mut rest, mut line) = (text, 1);
    while !rest.is_empty() {
        let mut end = line_end(rest, 0);
        let statement =
            rest[..end].trim_start_matches(|next: char| next.is_whitespace() || next == '\u{feff}');
        let exported = statement.strip_prefix("export").filter(|after| after.starts_with([' ', '\t']));
        let statement = exported.map_or(statement, str::trim_start);
        let is_name = |next: char| next.is_ascii_alphanumeric() || "_.-".contains(next);
        let (name, after) =
            statement.split_at(statement.find(|next| !is_name(next)).unwrap_or(statement.len()));
        let raw = after.trim_start().strip_prefix('=');

        if is_ours(name) {
            let value = match raw {
                Some(raw) => Some(value(raw)),
                // A shell script may export a name on a line of its own.
                None if exported.is_some() && is_blank(after) => None,
                None => Some(Err("an AGENTMASH_ line must have the form NAME=value")),
            };
            assignments.extend(value.map(|value| Assignment { name: name.to_owned(), value, line }));
        } else if let Some(raw) = raw {
            // Another variable's quoted value can span lines, and nothing inside it is a setting. A quote
            // with more text after it opens some later value, so this one was never closed.
            let start = end - raw.trim_start().len();
            if let Some(close) = closing_quote(&rest[start..]).map(|close| start + close)
                && is_blank(&rest[close + 1..line_end(rest, close)])
            {
                end = line_end(rest, close);
            }
        }
        line += 1 + rest[..end].matches('\n').count();
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    assignments
}

fn value(raw: &str) -> Result<String, &'static str> {
    let text = raw.trim_start();
    let value = if text.starts_with(QUOTES) {
        let close = closing_quote(text).ok_or("the quote is not closed on this line")?;
        if !is_blank(&text[close + 1..]) {
            return Err("only a # comment may follow the closing quote");
        }
        let inside = &text[1..close];
        if text.starts_with('"') { unescape(inside) } else { inside.to_owned() }
    } else {
        let comment = raw.match_indices('#').find(|(at, _)| raw[..*at].ends_with([' ', '\t']));
        raw[..comment.map_or(raw.len(), |(at, _)| at)].trim().to_owned()
    };
    if value.contains(['\u{fffd}', '\0']) {
        return Err("the value is not valid text; save the file as UTF-8");
    }
    Ok(value)
}

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Where the quote that `text` starts with is closed.
fn closing_quote(text: &str) -> Option<usize> {
    let mut characters = text.char_indices();
    let (_, quote) = characters.next().filter(|(_, first)| QUOTES.contains(first))?;
    while let Some((at, character)) = characters.next() {
        if character == quote {
            return Some(at);
        } else if character == '\\' && quote == '"' {
            characters.next();
        }
    }
    None
}

/// Only `\"` and `\\` are escapes, so that a name such as `CORP\nina` stays whole.
fn unescape(text: &str) -> String {
    text.split(r"\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}

fn line_end(text: &str, from: usize) -> usize {
    text[from..].find('\n').map_or(text.len(), |offset| from + offset)
}

fn is_blank(rest_of_line: &str) -> bool {
    matches!(rest_of_line.trim_start().chars().next(), None | Some('#'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &[(&str, usize)]) {
        let found = parse(text);
        assert_eq!(
            found.iter().map(|found| (found.value.as_deref().unwrap(), found.line)).collect::<Vec<_>>(),
            expected
        );
    }

    #[test]
    fn values_are_read_in_every_common_spelling() {
        check("  export\tAGENTMASH_DEV = a b  # me", &[("a b", 1)]);
        check("AGENTMASH_DEV=a#b=c", &[("a#b=c", 1)]);
        check("AGENTMASH_DEV= # nobody", &[("", 1)]);
        check("AGENTMASH_DEV='a # \\' # me", &[("a # \\", 1)]);
        check(r#"AGENTMASH_DEV="é \"b\" \\ CORP\nina""#, &[(r#"é "b" \ CORP\nina"#, 1)]);
        check("AGENTMASH_DEV=\"$USER ${HOME} $(id)\"", &[("$USER ${HOME} $(id)", 1)]);
        check("AGENTMASH_DEV=a\nexport AGENTMASH_DEV\n", &[("a", 1)]);
    }

    #[test]
    fn the_applications_lines_never_matter() {
        check(
            "# AGENTMASH_DEV=\"\nif [ x ]; then\n=\n\u{fffd}\nMY_AGENTMASH_DEV=b\nAGENTMASH_DEV=a",
            &[("a", 6)],
        );
        check("KEY=\"one\nAGENTMASH_DEV inside \\\"\ntwo\" # end\nAGENTMASH_DEV=a", &[("a", 4)]);
        check("KEY='open\nAGENTMASH_DEV=a", &[("a", 2)]);
        check("KEY=\"open\nAGENTMASH_DEV=a\nNEXT=\"b\"", &[("a", 2)]);
        check("# KEY=\"\nAGENTMASH_DEV=a\n# \"", &[("a", 2)]);
    }

    #[test]
    fn a_broken_line_of_ours_costs_only_itself() {
        for line in [
            "AGENTMASH_DEV",
            "AGENTMASH_DEV: a",
            "AGENTMASH_DEV=\"a",
            "AGENTMASH_DEV='a'b",
            "AGENTMASH_DEV=\0",
        ] {
            let found = parse(&format!("A=1\n{line}\nAGENTMASH_HOLD=1\nB=\"\n"));
            let found: Vec<_> = found.iter().map(|found| (found.line, found.value.is_ok())).collect();
            assert_eq!(found, [(2, false), (3, true)], "{line}");
        }
    }
}
