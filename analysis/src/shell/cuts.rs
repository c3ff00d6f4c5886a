//! Which lines of their input `head`, `tail`, `sed -n` and `bat` print.

use super::arguments::Arguments;
use super::word::Word;
use crate::part::Cut;

/// One cut for each stretch that the program prints, or none when it prints everything.
pub(super) fn cuts(program: &str, words: &[Word], arguments: &Arguments<'_>) -> Vec<Cut> {
    let found = match program {
        "head" | "tail" => ends(program, words, arguments).map(|cut| vec![cut]),
        "sed" | "gsed" => {
            let mut arguments = Arguments::parse(words, "-e --expression", "");
            let scripts = arguments.take_script("-e --expression").into_iter();
            let scripts = scripts.chain(arguments.values("-e --expression"));
            let commands = scripts.flat_map(|script| script.text.split(';')).map(str::trim);
            // A `q` only saves reading on.
            let printing = commands.filter(|command| !command.is_empty() && !command.ends_with('q'));
            printing.take(MAX_STRETCHES).map(|command| span(command.strip_suffix('p')?, ',')).collect()
        }
        "bat" | "batcat" => {
            arguments.values("-r --line-range").take(MAX_STRETCHES).map(|it| span(&it.text, ':')).collect()
        }
        _ => Some(Vec::new()),
    };
    found.unwrap_or(vec![Cut::UNKNOWN])
}

/// Each stage of a pipeline multiplies the stretches, so there is a limit to those that are followed.
pub(super) const MAX_STRETCHES: usize = 8;

fn ends(program: &str, words: &[Word], arguments: &Arguments<'_>) -> Option<Cut> {
    if arguments.has("-c --bytes") {
        return None;
    }
    let bare =
        words.first().and_then(|word| word.text.strip_prefix('-')).filter(|it| it.parse::<u32>().is_ok());
    let count = arguments.value("-n --lines").map(|word| &*word.text).or(bare).unwrap_or("10");
    Some(match (program, count.strip_prefix('+')) {
        ("head", _) => Cut::Span(1, count.parse().ok()?),
        (_, Some(first)) => Cut::Span(first.parse().ok()?, u32::MAX),
        (_, None) => Cut::Last(count.parse().ok()?),
    })
}

fn span(range: &str, separator: char) -> Option<Cut> {
    let (first, last) = range.split_once(separator).unwrap_or((range, range));
    let first: u32 = if first.is_empty() { 1 } else { first.trim().parse().ok()? };
    Some(match last.trim() {
        "" | "$" => Cut::Span(first, u32::MAX),
        last if last.starts_with('+') => Cut::Span(first, first.saturating_add(last.parse().ok()?)),
        last => Cut::Span(first, last.parse().ok()?),
    })
}
