//! Finds secrets by their shape, in one pass over the text.

use std::ops::Range;

type Alphabet = fn(u8) -> bool;

/// A key's prefixes, the alphabet of its tail, and the tail's least length.
const KEYS: &[(&[&str], Alphabet, usize)] = &[
    (&["sk-", "pk-", "rk-"], is_url_safe, 16),
    (&["sk_live_", "rk_live_"], |b| b.is_ascii_alphanumeric(), 16),
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], is_word, 16),
    (&["glpat-"], is_url_safe, 20),
    (&["amu_", "amp_", "amt_", "mash_"], is_url_safe, 12),
    (&["npm_"], |b| b.is_ascii_alphanumeric(), 36),
    (&["AIza"], is_url_safe, 30),
    (&["xoxa-", "xoxb-", "xoxp-", "xoxr-"], |b| b.is_ascii_alphanumeric() || b == b'-', 10),
];

/// How the name of a secret setting ends, in any case.
const NAME_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "_secret",
    "_token",
    "api_key",
    "apikey",
    "secret_key",
    "access_key",
    "private_key",
];

/// How far to look for the quote that closes a value.
const MAX_QUOTED_VALUE: usize = 256;

/// A secret may begin this near to the end of another and reach beyond it, as in `token: Bearer …`.
const OVERLAP: usize = 2 * MAX_QUOTED_VALUE;

/// A user name this long with no password beside it is itself a token.
const MIN_URL_TOKEN: usize = 20;

/// Replaces each secret with `[hidden]`.
pub fn mask(text: &str) -> String {
    mask_with(text, &[])
}

/// Masks the text as it reads without its hidden characters, each of which may still start a word.
pub(super) fn mask_through_hidden(text: &str) -> String {
    let mut visible = String::with_capacity(text.len());
    let mut seams = Vec::new();
    for part in text.split(super::is_hidden).filter(|part| !part.is_empty()) {
        seams.push(visible.len());
        visible.push_str(part);
    }
    mask_with(&visible, &seams)
}

fn mask_with(text: &str, seams: &[usize]) -> String {
    let bytes = text.as_bytes();
    let mut out = String::with_capacity(text.len());
    let (mut at, mut copied, mut no_jwt_before) = (0, 0, 0);
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        let starts_word = at == 0 || !is_word(bytes[at - 1]);
        let mut found = match byte {
            b'-' => pem(&text[at..]).map(|len| 0..len),
            b':' => url_credentials(rest),
            _ if !is_word(byte) => None,
            _ if starts_word => assignment(rest).or_else(|| key(rest)).map(|len| 0..len),
            _ => seams.binary_search(&at).ok().and_then(|_| key(rest)).map(|len| 0..len),
        };
        if at >= no_jwt_before
            && rest.starts_with(b"eyJ")
            && (starts_word || seams.binary_search(&at).is_ok())
        {
            // A later start in the same run would fail the same way, and trying each is quadratic.
            no_jwt_before = at + run(rest, is_url_safe);
            found = found.or_else(|| jwt(rest).map(|len| 0..len));
        }
        if let Some(secret) = found.map(|secret| at + secret.start..at + secret.end) {
            if secret.start >= copied {
                out.extend([&text[copied..secret.start], "[hidden]"]);
            }
            copied = copied.max(secret.end);
        }
        at = (at + 1).max(copied.saturating_sub(OVERLAP));
    }
    out + &text[copied..]
}

fn key(text: &[u8]) -> Option<usize> {
    if let Some(tail) = text.strip_prefix(b"AKIA") {
        let len = tail.iter().take(17).take_while(|b| b.is_ascii_uppercase() || b.is_ascii_digit()).count();
        return (len == 16).then_some(20);
    }
    if text.get(..6).is_some_and(|word| word.eq_ignore_ascii_case(b"bearer")) {
        let start = 6 + run(&text[6..], |b| b.is_ascii_whitespace());
        if start == 6 {
            return None;
        }
        let end = start + run(&text[start..], |b| is_url_safe(b) || b".~+/".contains(&b));
        return (end - start >= 16).then(|| end + run(&text[end..], |b| b == b'='));
    }
    KEYS.iter().find_map(|&(prefixes, alphabet, least)| {
        let prefix = prefixes.iter().find(|prefix| text.starts_with(prefix.as_bytes()))?;
        let len = run(&text[prefix.len()..], alphabet);
        (len >= least).then_some(prefix.len() + len)
    })
}

fn jwt(text: &[u8]) -> Option<usize> {
    let mut end = 0;
    for lead in [&b"eyJ"[..], b".", b"."] {
        let len = run(text[end..].strip_prefix(lead)?, is_url_safe);
        if len < 10 {
            return None;
        }
        end += lead.len() + len;
    }
    Some(end)
}

fn pem(text: &str) -> Option<usize> {
    text.strip_prefix("-----BEGIN ")?;
    let after = text.split_once("-----END ").and_then(|(_, label)| label.split_once("-----"));
    Some(text.len() - after.map_or(0, |(_, rest)| rest.len()))
}

/// A secret's name, `=` or `:`, and its value.
fn assignment(text: &[u8]) -> Option<usize> {
    let header = text.get(..7).is_some_and(|name| name.eq_ignore_ascii_case(b"api-key"));
    let mut at = if header { 7 } else { run(text, is_word) };
    let name = &text[..at];
    let blanks = |at: usize| at + run(&text[at..], |b| b == b' ' || b == b'\t');
    at = blanks(at + usize::from(matches!(text.get(at), Some(b'"' | b'\''))));
    if !matches!(text.get(at), Some(b'=' | b':')) || !(header || is_secret_name(name)) {
        return None;
    }
    at = blanks(at + run(&text[at..], |b| b"=:>".contains(&b)));
    let (&first, rest) = text[at..].split_first().filter(|(first, _)| !first.is_ascii_whitespace())?;
    if matches!(first, b'"' | b'\'') {
        at += rest.iter().take(MAX_QUOTED_VALUE).position(|&b| b == first).map_or(0, |len| len + 1);
    }
    Some(at + run(&text[at..], |b| !b.is_ascii_whitespace()))
}

fn is_secret_name(name: &[u8]) -> bool {
    // In lower case these two are ordinary words, as in "unexpected token: }".
    matches!(name, b"SECRET" | b"TOKEN")
        || NAME_ENDINGS.iter().any(|ending| {
            name[name.len().saturating_sub(ending.len())..].eq_ignore_ascii_case(ending.as_bytes())
        })
}

fn url_credentials(text: &[u8]) -> Option<Range<usize>> {
    let rest = text.strip_prefix(b"://")?;
    let authority = &rest[..run(rest, |b| !b.is_ascii_whitespace() && !b"/\"'".contains(&b))];
    let user = &authority[..authority.iter().rposition(|&b| b == b'@')?];
    (user.contains(&b':') || user.len() >= MIN_URL_TOKEN).then(|| 3..3 + user.len())
}

fn run(text: &[u8], alphabet: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&b| alphabet(b)).count()
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn is_url_safe(byte: u8) -> bool {
    is_word(byte) || byte == b'-'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, masked: &str) {
        assert_eq!(mask(text), masked);
        assert_eq!(mask(masked), masked, "masking twice changes nothing");
    }

    #[test]
    fn keys_need_a_word_boundary_and_a_long_enough_tail() {
        for (prefixes, least) in [
            ("sk- pk- rk- sk_live_ rk_live_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ AKIA", 16),
            ("glpat-", 20),
            ("amu_ amp_ amt_ mash_", 12),
            ("npm_", 36),
            ("AIza", 30),
            ("xoxa- xoxb- xoxp- xoxr-", 10),
        ] {
            for prefix in prefixes.split(' ') {
                let short = format!("{prefix}{}", "X".repeat(least - 1));
                check(&format!("é{short}7, {short} a{short}7"), &format!("é[hidden], {short} a{short}7"));
            }
        }
    }

    #[test]
    fn other_shapes_are_masked() {
        check("a BEARER abc.def~ghi+jkl/mn== b", "a [hidden] b");
        check("eyJ0123456789.0123456789.0123456789!", "[hidden]!");
        check("a -----BEGIN KEY-----\nabc\n-----END KEY----- b", "a [hidden] b");
        check("a -----BEGIN KEY-----\nabc", "a [hidden]");
        check("Password: hunter2 DB_PASSWORD=é ok", "[hidden] [hidden] ok");
        check(
            "APP_SECRET='a b' GH_TOKEN=x MY_API_KEY = y x-api-key: z",
            "[hidden] [hidden] [hidden] x-[hidden]",
        );
        check("{\"passwd\": \"a b\" }", "{\"[hidden] }");
        check("postgres://me:p@ss@db/app", "postgres://[hidden]@db/app");
    }

    #[test]
    fn a_secret_that_begins_inside_another_is_masked_to_its_own_end() {
        check("Bearer DATABASE_PASSWORD = hunter2 ok", "[hidden] ok");
        check("AUTH_TOKEN=Bearer 0123456789abcdef ok", "[hidden] ok");
        check("private_key: -----BEGIN RSA KEY-----\nabc\n-----END RSA KEY----- ok", "[hidden] ok");
        check("password: password = hunter2 ok", "[hidden] ok");
        check(&"sk-".repeat(100_000), "[hidden]");
    }

    #[test]
    fn prose_is_left_alone() {
        for text in ["the password form", "unexpected token: }", "ssh://git@host:22/a@b", "bearer of news"] {
            check(text, text);
        }
        let repetitive = "eyJ-".repeat(100_000);
        check(&repetitive, &repetitive);
    }
}
