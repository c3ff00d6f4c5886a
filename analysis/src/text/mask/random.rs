//! Long strings that read as random, whoever issued them.
//!
//! A string is random when drawing its characters by lot explains it better than spelling a name does.
//! Entropy alone cannot tell the two apart: `convertUtf8ToBase64` has as many different characters as a key.

use std::ops::Range;

use super::runs;

/// Shorter strings are build hashes and short ids more often than keys, unless the words before say so.
const MIN_CHARS: usize = 20;

/// The evidence, in bits, at which a string is taken for random.
const MIN_BITS: f32 = 9.0;

/// Names have far more separators than keys do.
const SEPARATOR_BITS: f32 = -2.0;

/// Git abbreviates an id to fewer digits than this.
const MIN_HEX_DIGITS: usize = 24;

/// How many bits it takes to spell the column's letter after the row's, within a word. Counted over the
/// words of 235,000 identifiers from Rust, Python, C and TypeScript libraries.
const SPELLING: [&[u8; 26]; 26] = [
    b"85449759597343949343667769",
    b"36573779358267469446389859",
    b"38663783594467269453579979",
    b"46752568289567479546577869",
    b"47436569798553756234767479",
    b"46664479299466369445497869",
    b"48672754399464569346589989",
    b"28862899397657389464587969",
    b"55445559999442359543959695",
    b"39652899496968357836376889",
    b"46651767399585668635576979",
    b"37652778297388369855569959",
    b"25662789398658439746599889",
    b"48433538496676479733569989",
    b"66448669696442549345465799",
    b"37673675496477358354588959",
    b"97675869698367759558178999",
    b"37552769396656369544568959",
    b"58483774396567547742477959",
    b"38572794299578469345598759",
    b"54564569599442749343989799",
    b"37561578397657569656997889",
    b"28663764399664378346997899",
    b"47463586496656539752769569",
    b"56584668599443628634886867",
    b"39781896499669489877898966",
];

pub fn find(text: &str, secrets: &mut Vec<Range<usize>>) {
    let strings = runs(text, |b| b.is_ascii_alphanumeric() || b"_-+/.~%".contains(&b));
    for string in strings.filter(|string| string.len() >= MIN_CHARS) {
        // Folders, hosts and extensions are judged one by one, so that a path around a key stays readable.
        let parts: Vec<Range<usize>> = runs(&text[string.clone()], |b| b != b'/' && b != b'.')
            .map(|part| string.start + part.start..string.start + part.end)
            .collect();
        let is_hex_key = |part: &&Range<usize>| is_hex_key(&text[..part.start], &text[(*part).clone()]);
        secrets.extend(parts.iter().filter(is_hex_key).cloned());
        // Base64 has slashes of its own, so a key may be several parts.
        for stretch in parts.split(|part| is_plain(&text[part.clone()])) {
            let (Some(first), Some(last)) = (stretch.first(), stretch.last()) else { continue };
            if is_random(&text[first.start..last.end]) {
                secrets.push(first.start..last.end);
            }
        }
        if text[string.clone()].contains('/') && is_base64(&text[string.clone()]) {
            secrets.push(string);
        }
    }
    let words = runs(text, |b| !b.is_ascii_whitespace() && !b"\"'`".contains(&b));
    secrets.extend(words.filter(|word| is_generated_password(&text[word.clone()])));
}

/// What a password manager makes: letters of both cases, with signs among them that break it into short runs.
fn is_generated_password(word: &str) -> bool {
    let word = word.trim_end_matches(['.', ',', ';', '?']);
    let is_sign = |b: u8| b"!@#$%^&*".contains(&b);
    let is_mixed = (12..=128).contains(&word.len())
        && word.bytes().all(|b| b.is_ascii_alphanumeric() || is_sign(b))
        && word.bytes().skip(1).any(is_sign)
        && word.bytes().any(|b| b.is_ascii_uppercase())
        && word.bytes().any(|b| b.is_ascii_lowercase());
    is_mixed && bits(&words(word).collect::<String>()) >= MIN_BITS
}

/// The evidence, in bits, that the text's letters and digits were drawn by lot. A name gives less than zero.
pub fn bits(text: &str) -> f32 {
    words(text).map(word_bits).reduce(|sum, next| sum + SEPARATOR_BITS + next).unwrap_or(0.0)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    runs(text, |b| b.is_ascii_alphanumeric()).map(|word| &text[word])
}

/// Whether some long stretch is random, whatever prefix or suffix names it.
fn is_random(text: &str) -> bool {
    let (mut evidence, mut chars) = (0.0_f32, 0);
    words(text).any(|word| {
        (evidence, chars) = if evidence > 0.0 { (evidence + SEPARATOR_BITS, chars + 1) } else { (0.0, 0) };
        (evidence, chars) = (evidence + word_bits(word), chars + word.len());
        evidence >= MIN_BITS && chars >= MIN_CHARS
    })
}

/// Whether the whole is one key, even if a few of its letters between two slashes happen to spell a word.
fn is_base64(text: &str) -> bool {
    !text.trim_end_matches('.').contains(['.', '-', '_']) && bits(text) >= text.len() as f32
}

fn is_plain(part: &str) -> bool {
    let is_word = part.len() > 2 && part.bytes().skip(1).all(|b| b.is_ascii_lowercase());
    (is_word && bits(part) < 0.0) || words(part).all(|word| word.len() > 3 && word_bits(word) < -2.0)
}

/// Long hexadecimal is a key unless it stands alone with the length of a commit id.
fn is_hex_key(before: &str, part: &str) -> bool {
    runs(part, |b| b.is_ascii_alphanumeric()).any(|word| {
        let digits =
            part[word.clone()].trim_start_matches(|c: char| c.is_ascii_uppercase() || "0x".contains(c));
        let hex = if is_hex(&part[word.clone()]) { &part[word.clone()] } else { digits };
        let has_prefix = hex.len() < word.len() || part[..word.start].ends_with('_');
        is_hex(hex)
            && match hex.len() {
                40 => has_prefix,
                // Few repositories have ids this long, and many keys do.
                64 => has_prefix || !names_a_hash(before),
                digits => digits >= MIN_HEX_DIGITS,
            }
    })
}

pub fn is_hex(word: &str) -> bool {
    word.bytes().all(|b| b.is_ascii_hexdigit())
        && word.bytes().any(|b| b.is_ascii_digit())
        && word.bytes().any(|b| b.is_ascii_alphabetic())
}

fn names_a_hash(before: &str) -> bool {
    const CUES: &str = "commit commits revert reverts pick checkout show rebase onto merge bisect sha sha256 \
                        hash checksum digest";
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(30))..];
    words(near).any(|word| crate::text::among(CUES, &word.to_ascii_lowercase()))
}

fn word_bits(word: &str) -> f32 {
    // Numbers, commit ids and the groups of a UUID are evidence of nothing.
    if word.bytes().all(|b| b.is_ascii_digit()) || is_hex(word) {
        return 0.0;
    }
    let has = |class: fn(&u8) -> bool, size: f32| if word.as_bytes().iter().any(class) { size } else { 0.0 };
    let alphabet =
        has(u8::is_ascii_lowercase, 26.0) + has(u8::is_ascii_uppercase, 26.0) + has(u8::is_ascii_digit, 10.0);
    // A short word in one case is no sign of a key with a small alphabet.
    let by_lot = if word.len() < 12 { 6.0 } else { alphabet.log2() };
    let letter = |byte: u8| usize::from(byte.to_ascii_lowercase() - b'a');
    let mut earlier = 0;
    let spelled = |pair: &[u8]| {
        let (last, next) = (pair[0], pair[1]);
        let in_capitals = std::mem::replace(&mut earlier, last).is_ascii_uppercase();
        let within_word = || f32::from(SPELLING[letter(last)][letter(next)] - b'0');
        // What the change of kind costs in a name, and then the character: 4.4 for a letter, 3.3 for a digit.
        match (last, next) {
            (b'0'..=b'9', b'0'..=b'9') => 0.8 + 3.3,
            (b'0'..=b'9', b'a'..=b'z') => 3.5 + 4.4,
            (b'0'..=b'9', _) => 2.0 + 4.4,
            (_, b'0'..=b'9') => 5.5 + 3.3,
            (b'a'..=b'z', b'a'..=b'z') => 0.3 + within_word(),
            (b'a'..=b'z', _) => 2.7 + 4.4,
            (_, b'a'..=b'z') if in_capitals => 2.5 + within_word(),
            (_, b'a'..=b'z') => 0.3 + within_word(),
            _ if in_capitals => 0.3 + within_word(),
            _ => 3.0 + within_word(),
        }
    };
    word.as_bytes().windows(2).map(spelled).map(|spelled| spelled - by_lot).sum()
}
