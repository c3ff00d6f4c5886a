//! Following a value from where it is spelled out to whatever is done with it.

use std::cell::Cell;

use super::variables::Variables;
use super::{Reader, is_capitalised};
use crate::symbols::shape::{Act, Call, Marks, Site, Word};
use crate::symbols::syntax::Node;
use crate::symbols::{Family, Language};

/// How many acts in a row are followed.
const MAX_STEPS: usize = 6;
/// The most nodes that are looked at for one site.
const MAX_WORK: usize = 200;
/// The most places that one variable is followed to.
const MAX_SPELLINGS: usize = 24;

pub struct Actions<'a> {
    pub(super) reader: Reader<'a>,
    pub(super) variables: Variables<'a>,
    work: Cell<usize>,
}

/// The name that `access` takes from the value before it, if it is such a node.
pub(super) fn member_in(access: Node<'_>) -> Option<Node<'_>> {
    match access.kind() {
        "member_expression"
        | "attribute"
        | "field_expression"
        | "selector_expression"
        | "scoped_identifier"
        | "scoped_type_identifier"
        | "nested_type_identifier"
        | "nested_identifier"
        | "qualified_type"
        | "member_type" => access.named_children().skip(1).last(),
        "subscript_expression" | "subscript" => {
            access.named_children().last().filter(|it| it.kind() == "string")
        }
        _ => None,
    }
}

impl<'a> Actions<'a> {
    pub fn new(language: &'a Language, root: Node<'a>) -> Self {
        Self { reader: Reader::new(language), variables: Variables::of(root), work: Cell::new(0) }
    }

    pub(super) fn begin(&self) {
        self.work.set(0);
    }

    pub(super) fn spend(&self) -> bool {
        self.work.replace(self.work.get() + 1) < MAX_WORK
    }

    /// What is done with the path that begins at `first` and ends with the token `last`. `is_own` if the first is
    /// the file's own name for an export, and not that of a module.
    pub fn site(&self, [first, last]: [Node<'a>; 2], is_own: bool) -> Site {
        self.begin();
        let is_around = |node: &Node<'_>| node.at <= first.at;
        let is_flat = matches!(last.parent().kind(), "token_tree" | "dotted_name");
        let path = [last].into_iter().chain(last.ancestors()).find(|node| is_flat || is_around(node));
        let path = path.unwrap_or(last);
        let heir = self.heir(path).and_then(|class| class.field("name"));
        let own = Some(first).filter(|_| is_own);
        let owners = own.into_iter().chain(heir).map(|name| Word::new(name.text())).collect();
        Site::new(first.line(), owners, self.act(path, 0))
    }

    /// For a value that is no longer spelled, such as what a call gives.
    pub(super) fn act(&self, node: Node<'a>, steps: usize) -> Act {
        if steps > MAX_STEPS || !self.spend() {
            return Act::Whole;
        }
        let parent = node.parent();
        let is_first = parent.named_children().next().is_some_and(|first| first.at == node.at);
        let then = || Box::new(self.act(parent, steps + 1));
        if let Some(name) = member_in(parent).filter(|_| is_first) {
            let is_unwrapped = self.reader.is(Family::Rust) && matches!(name.text(), "unwrap" | "expect");
            let part = match is_unwrapped {
                true => Act::Unwrap(Box::new(self.act(parent.parent(), steps + 1))),
                false => Act::Part(Word::new(name.unquoted()), then()),
            };
            return if parent.child("optional_chain").is_some() { Act::Guard(Box::new(part)) } else { part };
        }
        if let Some(act) = self.as_type(node, steps) {
            return act;
        }
        let is_script = self.reader.is(Family::JavaScript);
        match (parent.kind(), node.role()) {
            ("token_tree", _) => self.in_macro(node, steps),
            ("parenthesized_expression", _) | ("generic_function" | "generic_type_with_turbofish", _)
                if is_first =>
            {
                self.act(parent, steps)
            }
            ("reference_expression", _) if parent.parent().kind() == "for_expression" => {
                self.act(parent, steps)
            }
            ("index_expression", "operand") if parent.role() == "function" => self.act(parent, steps),
            ("call_expression" | "call", "function") | ("new_expression", "constructor") => {
                self.call(parent, node, steps)
            }
            ("jsx_opening_element" | "jsx_self_closing_element", "name") => {
                Act::Call(Box::new(self.element(parent)))
            }
            ("await_expression" | "await", _) => Act::Await(then()),
            ("try_expression", _) => Act::Unwrap(then()),
            ("non_null_expression", _) => Act::Guard(then()),
            ("subscript_expression" | "subscript" | "index_expression", _) if is_first => {
                Act::Element(then())
            }
            ("struct_expression", "name") => {
                parent.field("body").map_or(Act::Whole, |body| Act::Set(self.value(body, 0)))
            }
            ("struct_pattern" | "tuple_struct_pattern", "type") => self.pattern(parent, steps),
            ("dotted_name", _) if parent.parent().kind() == "class_pattern" => {
                self.pattern(parent.parent(), steps)
            }
            ("expression_statement", _) if self.reader.is(Family::Rust) && parent.child(";").is_none() => {
                Act::Whole
            }
            ("expression_statement" | "go_statement" | "defer_statement" | "jsx_closing_element", _) => {
                Act::Nothing
            }
            // Python's grammar has no node of its own for a statement that is one expression.
            ("block" | "module", _) if self.reader.is(Family::Python) => Act::Nothing,
            ("export_statement" | "export_specifier", _) if node.is_leaf() => Act::Nothing,
            ("as_expression" | "if_statement" | "unary_expression" | "template_substitution", _)
            | ("ternary_expression", "condition")
                if is_script =>
            {
                if parent.kind() == "unary_expression" && parent.child("void").is_some() {
                    Act::Nothing
                } else {
                    tested()
                }
            }
            ("binary_expression", side) if is_script => match parent.children().nth(1).map_or("", Node::kind)
            {
                "&&" if side == "left" => tested(),
                "&&" => self.act(parent, steps + 1),
                "??" | "||" if side == "left" => Act::Guard(then()),
                "instanceof" => Act::Nothing,
                "==" | "===" | "!=" | "!==" => self.compared(parent, node),
                _ => Act::Whole,
            },
            ("return_statement", _)
                if is_script && self.function_around(node).is_some_and(|it| it.child("async").is_some()) =>
            {
                Act::Await(Box::new(Act::Whole))
            }
            ("assignment_expression" | "assignment", "left") => self.assigned(parent.field("right")),
            ("variable_declarator" | "let_declaration", "value") | ("assignment", "right")
                if parent.field("type").is_none() =>
            {
                let target = parent.children().find(|it| matches!(it.role(), "name" | "pattern" | "left"));
                target.map_or(Act::Whole, |target| self.pattern(target, steps + 1))
            }
            ("for_in_statement" | "for_statement", "right") | ("for_expression", "value") => {
                let target = parent.field("left").or(parent.field("pattern"));
                Act::Element(Box::new(target.map_or(Act::Whole, |target| self.pattern(target, steps + 1))))
            }
            ("let_condition", "value") if let Some(inner) = parent.field("pattern").and_then(opened_by) => {
                Act::Unwrap(Box::new(self.pattern(inner, steps + 1)))
            }
            ("expression_list", _) if self.reader.is(Family::Go) => self.in_go_list(parent, node, steps),
            _ => Act::Whole,
        }
    }

    pub(super) fn function_around(&self, node: Node<'a>) -> Option<Node<'a>> {
        node.scopes().find(|scope| self.reader.language.functions.contains(&scope.kind()))
    }

    fn assigned(&self, value: Option<Node<'a>>) -> Act {
        Act::Set(value.map(|value| self.value(value, 0)).unwrap_or_default())
    }

    /// A value that is compared with a literal must be able to be it.
    fn compared(&self, comparison: Node<'a>, side: Node<'a>) -> Act {
        match comparison.named_children().find(|other| other.at != side.at) {
            Some(other) if other.kind() == "string" => Act::Spell(Word::new(other.unquoted())),
            Some(other) if matches!(other.kind(), "null" | "undefined") => tested(),
            _ => Act::Guard(Box::new(Act::Whole)),
        }
    }

    fn in_go_list(&self, list: Node<'a>, node: Node<'a>, steps: usize) -> Act {
        let (statement, is_alone) = (list.parent(), list.named_children().nth(1).is_none());
        let target = |target: Node<'a>| match statement.kind() {
            "assignment_statement" if target.text() != "_" => Act::Whole,
            _ => self.pattern(target, steps + 1),
        };
        match (statement.kind(), list.role()) {
            ("assignment_statement", "left") => self.assigned(
                statement.field("right").filter(|_| is_alone).and_then(|it| it.named_children().next()),
            ),
            ("short_var_declaration" | "assignment_statement", "right") if is_alone => {
                let targets = statement.field("left").into_iter().flat_map(Node::named_children);
                let mut acts: Vec<Act> = targets.map(target).collect();
                let is_call = node.kind() == "call_expression";
                if is_call || acts.is_empty() { Act::Items(acts) } else { acts.remove(0) }
            }
            _ => Act::Whole,
        }
    }

    pub(super) fn call(&self, node: Node<'a>, callee: Node<'a>, steps: usize) -> Act {
        let list = node.field("arguments");
        if list.is_some_and(|list| list.kind() == "template_string") {
            return Act::Whole;
        }
        let given = node.field("type_arguments").or(callee.field("type_arguments"));
        let callee =
            callee.field("function").filter(|_| callee.kind() == "generic_function").unwrap_or(callee);
        let mut call = Call {
            generics: given
                .map_or(0, |list| list.named_children().filter(|it| it.kind() != "lifetime").count() as u8),
            marks: Marks::RECEIVER.when(callee.kind() == "field_expression")
                | if self.reader.is(Family::Rust) { surroundings(node) } else { Marks::NONE },
            ..self.arguments(list)
        };
        let first = list.and_then(|list| list.named_children().next());
        let is_on_class = callee.field("object").is_some_and(|object| is_capitalised(object.text()));
        if is_on_class && first.is_some_and(|first| first.text() == "self") {
            call.arguments.remove(0);
        }
        // In Go, one call may give another all of its arguments.
        if self.reader.is(Family::Go)
            && call.arguments.len() == 1
            && first.is_some_and(|it| it.kind() == "call_expression")
        {
            call.marks = call.marks | Marks::OPEN;
        }
        call.result = self.act(node, steps + 1);
        let call = Act::Call(Box::new(call));
        if node.child("?.").or(node.child("optional_chain")).is_some() {
            Act::Guard(Box::new(call))
        } else {
            call
        }
    }

    /// What is done with a variable, wherever it is spelled.
    pub(super) fn variable(&self, binder: Node<'a>, steps: usize) -> Act {
        let all = self.variables.spellings(binder);
        let is_same = |token: &&Node<'a>| {
            self.variables
                .binder(**token)
                .is_none_or(|own| own.at <= binder.at || self.reader.is(Family::Python))
        };
        let acts = all.iter().take(MAX_SPELLINGS).filter(is_same).map(|token| self.act(*token, steps + 1));
        // What is never spelled again may be exported, or be used in a way that has no token of its own.
        let is_lost = all.len() > MAX_SPELLINGS || all.is_empty() && !binder.text().starts_with('_');
        Act::several(acts.chain(is_lost.then_some(Act::Whole)))
    }
}

/// A value is looked at in a way that any type allows, though a promise would give the wrong answer.
pub(super) fn tested() -> Act {
    Act::Guard(Box::new(Act::Nothing))
}

/// What a Rust call may do, and may not, where it stands.
fn surroundings(call: Node<'_>) -> Marks {
    call.ancestors().take(32).fold(Marks::NONE, |marks, around| {
        marks
            | match around.kind() {
                "function_item" => {
                    let says =
                        |word| around.child("function_modifiers").is_some_and(|it| it.child(word).is_some());
                    Marks::UNSAFE.when(says("unsafe")) | Marks::CONSTANT.when(says("const"))
                }
                "unsafe_block" => Marks::UNSAFE,
                "const_item" | "static_item" => Marks::CONSTANT,
                _ => Marks::NONE,
            }
    })
}

/// The inside of `Some(…)` or `Ok(…)`.
fn opened_by(pattern: Node<'_>) -> Option<Node<'_>> {
    pattern.field("type").filter(|name| matches!(name.text(), "Some" | "Ok"))?.next()?.next()
}
