//! Text that came from someone else, made safe to store and to show.

mod english;
mod fence;
mod follow_up;
mod hint;
mod json;
mod mask;

pub use english::{ago, count, listed, paths, percent};
pub use fence::{excerpt, fenced, fenced_whole};
pub use follow_up::is_follow_up;
pub use hint::{task_hint, task_text};
pub use json::lenient_json;
pub use mask::{mask, mask_start};

const MAX_BRANCH_CHARS: usize = 200;

/// One trimmed line with no hidden characters, angle brackets or double quotes, so that it can neither
/// close the quotes it is shown in nor pass for a harness's markup.
pub fn sanitise(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut gap = false;
    for c in text.chars().filter(|&c| !is_hidden(c) && !is_angle(c)) {
        if c.is_control() || c.is_whitespace() {
            gap = !out.is_empty();
            continue;
        }
        if std::mem::take(&mut gap) {
            out.push(' ');
        }
        out.push(if c == '"' { '\'' } else { c });
    }
    out
}

/// Text that is about to leave the machine, with paths made relative to the `checkouts` or to `home`.
pub fn without_folders(text: &str, checkouts: &[String], home: Option<&str>) -> String {
    let folders = checkouts.iter().map(|top| (top.as_str(), ".")).chain(home.map(|home| (home, "~")));
    let spelled = |(folder, short)| crate::path::spellings(folder).into_iter().map(move |it| (it, short));
    let mut folders: Vec<(String, &str)> = folders.flat_map(spelled).collect();
    folders.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
    // A longer name that begins alike is another folder.
    let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_' || c == '-');
    let shorten = |text: String, (folder, short): &(String, &str)| {
        let mut parts = text.split(folder.as_str());
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |done, rest| done + if goes_on(rest) { folder.as_str() } else { short } + rest)
    };
    folders.iter().filter(|(folder, _)| folder.len() > 1).fold(text.to_owned(), shorten)
}

/// At most `max` code points, the last of them `…` when something was left out.
pub fn cut(text: &str, max: usize) -> String {
    match max.checked_sub(1) {
        None => String::new(),
        Some(_) if text.chars().nth(max).is_none() => text.to_owned(),
        Some(kept) => text.chars().take(kept).chain(['…']).collect(),
    }
}

/// The form in which text is stored: masked, sanitised and cut.
pub fn clean(text: &str, max: usize) -> String {
    // Sanitising can join the halves of a secret or glue one to the word before it, so masking has to
    // look at the text on both sides of it.
    cut(&mask_start(&sanitise(&mask_start(text, max)), max), max)
}

/// The form in which stored text is shown: sanitised and cut.
pub fn quote(text: &str, max: usize) -> String {
    cut(&sanitise(text), max)
}

/// A path as it is spelled, with U+FFFD for whatever could hide text or drive a terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if is_unprintable(c) { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

/// Text as one word of a command that its reader is to run.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "._-/+@=,".contains(c);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => text.to_owned(),
        false => format!("'{}'", printable(text).replace('\'', r"'\''")),
    }
}

/// The short name of a branch, unless git would refuse it or it is unsafe to quote.
pub fn branch_name(name: &str) -> Option<String> {
    let name = name.strip_prefix("refs/heads/").unwrap_or(name);
    let refused = name.chars().nth(MAX_BRANCH_CHARS).is_some()
        || matches!(name, "@" | "HEAD")
        || name.starts_with('-')
        || name.ends_with('.')
        || name.contains("..")
        || name.contains("@{")
        || name.split('/').any(|part| part.is_empty() || part.starts_with('.') || part.ends_with(".lock"))
        || name.chars().any(|c| is_unprintable(c) || is_angle(c) || " ~^:?*[\\\"".contains(c));
    (!refused).then(|| name.to_owned())
}

/// Whether a list of words separated by spaces holds this one.
pub(crate) fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

fn is_unprintable(c: char) -> bool {
    c.is_control() || is_hidden(c) || matches!(c, '\u{2028}' | '\u{2029}')
}

/// Unicode's format characters (category Cf), tags and variation selectors.
#[rustfmt::skip]
fn is_hidden(c: char) -> bool {
    !c.is_ascii() && matches!(u32::from(c),
        0xAD | 0x600..=0x605 | 0x61C | 0x6DD | 0x70F | 0x890..=0x891 | 0x8E2 | 0x180E | 0x200B..=0x200F
        | 0x202A..=0x202E | 0x2060..=0x2064 | 0x2066..=0x206F | 0xFE00..=0xFE0F | 0xFEFF | 0xFFF9..=0xFFFB
        | 0x110BD | 0x110CD | 0x13430..=0x1343F | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A
        | 0xE0000..=0xE007F | 0xE0100..=0xE01EF)
}

/// Angle brackets, and the characters that can pass for the start of a tag.
#[rustfmt::skip]
fn is_angle(c: char) -> bool {
    matches!(u32::from(c),
        0x3C | 0x3E | 0x2C2 | 0x1438 | 0x16B2 | 0x2039 | 0x2329 | 0x276C | 0x276E | 0x2770 | 0x27E8 | 0x27EA
        | 0x29FC | 0x2D66 | 0x3008 | 0x300A | 0xFE64 | 0xFF1C | 0x1032D | 0x16AEC | 0x1D236)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_folders_are_shortened() {
        let text = "/home/me/shop/a.ts, /home/me/shop-2/a.ts and /home/meg are not /home/me.";
        let short = without_folders(text, &["/home/me/shop".to_owned()], Some("/home/me"));
        assert_eq!(short, "./a.ts, ~/shop-2/a.ts and /home/meg are not ~.");
    }

    #[test]
    fn sanitising_leaves_one_inert_line() {
        assert_eq!(sanitise("  a\r\n\tb\u{2028}c\u{85}\0d "), "a b c d");
        assert_eq!(sanitise("<b>\"x\"\u{FF1C}/b>"), "b'x'/b");
        assert_eq!(sanitise("a\u{200B}\u{E0041}\u{FE0F}b \u{202E} é"), "ab é");
        assert_eq!(quote("<long> text", 5), "long…");
        assert_eq!(printable("a  \"<b>\"\x1b\n\u{202E}"), "a  \"<b>\"\u{FFFD}\u{FFFD}\u{FFFD}");
    }

    #[test]
    fn cutting_counts_code_points_and_the_ellipsis() {
        assert_eq!([0, 1, 2, 3, 4].map(|max| cut("é😀z", max)), ["", "…", "é…", "é😀z", "é😀z"]);
    }

    #[test]
    fn cleaning_finds_disguised_secrets() {
        assert_eq!(clean("s\u{200B}k-0123456789abcdef\u{200B}tail", 99), "[hidden]");
        assert_eq!(clean("key\u{200B}sk-0123456789abcdef", 99), "key[hidden]");
        assert_eq!(clean("key<sk-0123456789abcdef>", 99), "key[hidden]");
        assert_eq!(clean("sk-01234567<>89abcdef", 99), "[hidden]");
        assert_eq!(clean("use sk-0123456789abcdef", 9), "use [hid…");
    }

    #[test]
    fn branch_names_follow_git_and_the_protocol() {
        assert_eq!(branch_name("refs/heads/fix/é-1").as_deref(), Some("fix/é-1"));
        let long = "a".repeat(201);
        for bad in
            ["", "a b", "a..b", "-a", "a/", "a/.b", "a.lock", "a@{1}", "a<b", "a\"", "a\u{200B}", &long]
        {
            assert_eq!(branch_name(bad), None, "{bad:?}");
        }
    }
}
