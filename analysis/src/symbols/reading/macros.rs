//! The arguments of a Rust macro are not parsed, so acts in them are read from the tokens.

use super::acts::{Actions, tested};
use crate::symbols::shape::{Act, Call, Marks, Member, Record, Type};
use crate::symbols::syntax::Node;

impl<'a> Actions<'a> {
    /// What is done with the value that ends with `token`.
    pub(super) fn in_macro(&self, token: Node<'a>, steps: usize) -> Act {
        let Some(next) = token.next() else { return Act::Whole };
        match (next.kind(), next.text().chars().next()) {
            ("." | "::", _) => match next.next().filter(|name| name.is_named() && name.is_leaf()) {
                Some(name) if matches!(name.text(), "unwrap" | "expect") => {
                    Act::Unwrap(Box::new(name.next().map_or(Act::Whole, |end| self.act(end, steps + 1))))
                }
                Some(name) => Act::part(name.text(), self.act(name, steps + 1)),
                None if next.next().is_some_and(|it| it.kind() == "await") => {
                    Act::Await(Box::new(Act::Whole))
                }
                // Type arguments come between a name and what is done with it.
                None => Act::Nothing,
            },
            ("?", _) => Act::Unwrap(Box::new(self.act(next, steps + 1))),
            // A pattern that leaves out the rest asks nothing of it.
            ("token_tree", Some('(')) if next.text().ends_with("..)") => Act::Nothing,
            ("token_tree", Some('(')) => {
                let argument = |tokens: Vec<Node<'a>>| match tokens[..] {
                    [only] if only.text() == "_" => Member { kind: Type::Any, ..Member::default() },
                    [only] => Member { kind: self.value(only, 0), ..Member::default() },
                    _ => Member::default(),
                };
                let is_method = token.previous().is_some_and(|before| before.kind() == ".");
                Act::Call(Box::new(Call {
                    arguments: split(next).into_iter().map(argument).collect(),
                    marks: Marks::RECEIVER.when(is_method) | Marks::UNSAFE,
                    result: self.act(next, steps + 1),
                    generics: 0,
                }))
            }
            ("token_tree", Some('{')) => {
                let mut record = Record::default();
                for tokens in split(next) {
                    let value =
                        if let [_, _, only] = tokens[..] { self.value(only, 0) } else { Type::Unknown };
                    match tokens[0].text() {
                        ".." => record.marks = Marks::OPEN,
                        name => record.members.push(Member::new(name, value, Marks::NONE)),
                    }
                }
                Act::Set(record.into())
            }
            ("," | ")", _) if is_printed(token.parent()) => tested(),
            _ => Act::Whole,
        }
    }
}

/// Whether these are the arguments of a macro that makes text of whatever it is given.
fn is_printed(group: Node<'_>) -> bool {
    let mut format = group.named_children().take(3).filter(|it| it.kind() == "string_literal");
    group.parent().kind() == "macro_invocation"
        && format.any(|it| it.text().contains('{'))
        && group
            .parent()
            .field("macro")
            .is_some_and(|name| !name.text().contains("assert") && name.text() != "vec")
}

/// The tokens between the commas of a group, less those of a closure's parameters and of type arguments.
fn split(group: Node<'_>) -> Vec<Vec<Node<'_>>> {
    let mut parts = vec![Vec::<Node<'_>>::new()];
    let (mut is_in_bars, mut angles) = (false, 0_usize);
    for token in group.children().skip(1).filter(|token| token.next().is_some()) {
        let Some(part) = parts.last_mut() else { break };
        let before = part.last().map(|last| last.text());
        match token.text() {
            "," if !is_in_bars && angles == 0 => {
                parts.push(Vec::new());
                continue;
            }
            "|" if is_in_bars || matches!(before, None | Some("move" | ":")) => is_in_bars = !is_in_bars,
            "<" if angles > 0 || before == Some("::") => angles += 1,
            sign @ (">" | ">>") => angles = angles.saturating_sub(sign.len()),
            _ => (),
        }
        part.push(token);
    }
    parts.retain(|part| !part.is_empty());
    parts
}
