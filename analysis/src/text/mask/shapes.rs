//! Secrets that their shape gives away, even when they are cut short or made up: our own tokens, the most
//! common keys, assignments, and the credentials in a URL.

use std::ops::Range;

use super::run;

type Alphabet = fn(u8) -> bool;

/// A key's prefixes, the alphabet of its tail, and the tail's least length.
const KEYS: &[(&[&str], Alphabet, usize)] = &[
    (&["sk-", "pk-", "rk-"], is_url_safe, 16),
    (&["sk_live_", "rk_live_", "sk_test_", "rk_test_", "whsec_"], |b| b.is_ascii_alphanumeric(), 16),
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], is_word, 16),
    (&["glpat-"], is_url_safe, 20),
    (&["amu_", "amp_", "amt_", "mash_"], is_url_safe, 12),
    (&["npm_"], |b| b.is_ascii_alphanumeric(), 36),
    (&["AIza"], is_url_safe, 30),
    (&["xoxa-", "xoxb-", "xoxp-", "xoxr-", "xapp-"], |b| b.is_ascii_alphanumeric() || b == b'-', 10),
];

/// How the name of a secret setting ends, in any case.
const NAME_ENDINGS: &str = "password passwd _secret _token api_key apikey secret_key access_key private_key";

/// How far to look for the quote that closes a value.
const MAX_QUOTED_VALUE: usize = 256;

/// A secret may begin this near to the end of another and reach beyond it, as in `token: Bearer …`.
const OVERLAP: usize = 2 * MAX_QUOTED_VALUE;

/// A user name this long with no password beside it is itself a token.
const MIN_URL_TOKEN: usize = 20;

/// At a seam, where a hidden character was taken out, a word may start.
pub fn find(text: &str, seams: &[usize], secrets: &mut Vec<Range<usize>>) {
    let bytes = text.as_bytes();
    let (mut at, mut covered, mut no_jwt_before) = (0, 0, 0);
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
        let may_start = || starts_word || seams.binary_search(&at).is_ok();
        if at >= no_jwt_before && rest.starts_with(b"eyJ") && may_start() {
            // A later start in the same run would fail the same way, and trying each is quadratic.
            no_jwt_before = at + run(rest, is_url_safe);
            found = found.or_else(|| jwt(rest).map(|len| 0..len));
        }
        if let Some(secret) = found.map(|secret| at + secret.start..at + secret.end) {
            covered = secret.end.max(covered);
            secrets.push(secret);
        }
        at = (at + 1).max(covered.saturating_sub(OVERLAP));
    }
}

fn key(text: &[u8]) -> Option<usize> {
    if let Some(tail) = text.strip_prefix(b"AKIA").or_else(|| text.strip_prefix(b"ASIA")) {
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
        || NAME_ENDINGS.split(' ').any(|ending| {
            name[name.len().saturating_sub(ending.len())..].eq_ignore_ascii_case(ending.as_bytes())
        })
}

fn url_credentials(text: &[u8]) -> Option<Range<usize>> {
    let rest = text.strip_prefix(b"://")?;
    let authority = &rest[..run(rest, |b| !b.is_ascii_whitespace() && !b"/\"'".contains(&b))];
    // A password may hold a slash that nobody escaped. What follows the colon is then no port.
    let with_slashes = || {
        let port = &authority[authority.iter().rposition(|&b| b == b':')? + 1..];
        let is_port = port.first().is_some_and(|b| b"${<".contains(b)) || port.iter().all(u8::is_ascii_digit);
        let near = &rest[..rest.len().min(MAX_QUOTED_VALUE)];
        let address = &near[..run(near, |b| !b.is_ascii_whitespace() && !b"\"'".contains(&b))];
        address.iter().position(|&b| b == b'@').filter(|_| !is_port && !authority.ends_with(b"]"))
    };
    let user = &rest[..authority.iter().rposition(|&b| b == b'@').or_else(with_slashes)?];
    (user.contains(&b':') || user.len() >= MIN_URL_TOKEN).then(|| 3..3 + user.len())
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn is_url_safe(byte: u8) -> bool {
    is_word(byte) || byte == b'-'
}
