//! Other people's text: prompts on their way into the room, and source files.

use analysis::content::Content;
use analysis::symbols::{self, Language, Outline};
use analysis::{declaration, text};

use super::{Target, parts, texts};

/// The text before a secret, and the text after it.
pub const TEXT: Target = Target {
    name: "text",
    check: prompt,
    words: "password¦_TOKEN¦api-key¦=¦: ¦\"¦Bearer ¦sk-¦AKIA¦eyJ¦://¦@¦-----BEGIN ¦-----END ¦-----¦0123456789abcdef¦\
            \u{200B}¦\u{202E}¦<tick>¦</tick>¦<tick/>¦<pasted_content>¦</pasted_content>¦refs/heads/",
};

/// An extension, and two versions of a source file.
pub const OUTLINE: Target = Target {
    name: "outline",
    check: outline,
    words: "export ¦default ¦import ¦ from 'a'¦require('a')¦module.exports¦function ¦class ¦const ¦ as ¦=>¦def ¦\
            __all__¦pub ¦fn ¦use ¦impl ¦mod ¦::¦func ¦type ¦package ¦/*¦${¦@",
};

const HEART: &str = "Zq9Zq9Zq9";
const SECRETS: [&str; 6] = [
    "ghp_Zq9Zq9Zq9Zq9Zq9Zq9",
    "Bearer Zq9Zq9Zq9Zq9Zq9Zq9",
    "DATABASE_PASSWORD = Zq9Zq9Zq9",
    "eyJ0123456789.0123456789.Zq9Zq9Zq9Zq9",
    "postgres://me:Zq9Zq9Zq9@db",
    "-----BEGIN KEY-----\nZq9Zq9Zq9\n-----END KEY-----",
];

fn prompt(input: &[u8]) {
    let ([whole], [before, after]) = (texts(input), texts(input));
    let masked = text::mask(&whole);
    assert!(masked == whole || masked.contains("[hidden]"), "{masked:?}");
    for shown in [text::task_hint(&whole).unwrap_or_default(), text::quote(&whole, 500)] {
        assert!(shown.chars().count() <= 500 && shown == text::sanitise(&shown), "{shown:?}");
        assert!(!shown.contains(|c: char| c.is_control() || "<>\"\u{202E}".contains(c)), "{shown:?}");
    }
    assert!(text::branch_name(&whole).is_none_or(|name| name == text::printable(&name)));

    if !text::sanitise(&whole).contains(HEART) {
        let planted = format!("{before} {} {after}", SECRETS[input.len() % SECRETS.len()]);
        for stored in [text::mask(&planted), text::task_hint(&planted).unwrap_or_default()] {
            assert!(!stored.contains(HEART), "{planted:?} is stored as {stored:?}");
        }
    }
}

fn outline(input: &[u8]) {
    let ([extension, ..], [_, before, after]) = (texts::<3>(input), parts(input));
    let lines = before.split(|&byte| byte == b'\n').count() as u32;
    let name = declaration::enclosing(&Content::text(before), lines / 2);
    assert!(name.is_none_or(|name| !name.is_empty() && name == text::sanitise(&name)));

    let Some(language) = Language::of(&format!("a.{extension}")) else { return };
    // A hook's deadline, in steps.
    let mut steps = 0..500;
    let [Some(old), Some(new)] =
        [before, after].map(|text| Outline::of(language, text, &mut || steps.next().is_some()))
    else {
        return;
    };
    assert!(
        old.declarations.iter().all(|found| !found.lines.is_empty() && found.lines.end <= lines),
        "{old:?}"
    );
    assert!(old.uses.iter().flat_map(|found| &found.lines).all(|&line| line < lines), "{old:?}");
    assert!(old.uses.is_sorted_by_key(|found| &found.target), "{old:?}");
    assert!(symbols::compare(&old, &old).is_empty() && symbols::new_uses(&old, &old).is_empty(), "{old:?}");
    for change in symbols::compare(&old, &new) {
        assert!(change.lines(&old, &new).start <= change.lines(&old, &new).end);
    }
}
