//! The shape of each kind of declaration.

use super::{MAX_MEMBERS, Reader, decorations, is_decorated, last_name};
use crate::symbols::Family;
use crate::symbols::shape::{Callable, Marks, Member, Record, Shape, Type, Word, add_overloads};
use crate::symbols::syntax::Node;

const SIGNATURES: [&str; 6] = [
    "function_signature",
    "method_signature",
    "abstract_method_signature",
    "function_signature_item",
    "method_elem",
    "lambda",
];
/// Python decorators that make a constructor of a class's fields.
const DATA_CLASSES: [&str; 5] = ["dataclass", "define", "frozen", "mutable", "s"];
/// Python base classes that say what kind of class it is, and give it no constructor.
const MARKERS: [&str; 7] = ["object", "ABC", "Generic", "Protocol", "NamedTuple", "TypedDict", "BaseModel"];

impl<'a> Reader<'a> {
    /// Whether a declaration is of something that an annotation can name.
    pub fn is_type(self, node: Node<'_>) -> bool {
        let kinds = [
            "interface_declaration",
            "type_alias_declaration",
            "enum_declaration",
            "type_alias_statement",
            "struct_item",
            "enum_item",
            "trait_item",
            "type_item",
            "type_spec",
            "type_alias",
        ];
        kinds.contains(&node.kind()) || self.language.classes.contains(&node.kind())
    }

    pub fn shape(self, declaration: Node<'a>) -> Shape {
        let is_plain = declaration.field("type").is_none();
        let has_heading = |value: &Node<'_>| self.language.has_heading(*value) || value.kind() == "lambda";
        let node = self.language.value_of(declaration).filter(has_heading).filter(|_| is_plain);
        let node = node.unwrap_or(declaration);
        let mut shape = Shape { marks: self.marks(declaration), ..Shape::default() };
        let typed = |role: &str| node.field(role).map_or(Type::Unknown, |kind| self.type_of(kind));
        shape.kind = match node.kind() {
            _ if node.role() == "type" => self.type_of(node),
            kind if self.language.functions.contains(&kind) || SIGNATURES.contains(&kind) => {
                let callable = self.callable(node);
                if node.child("get").is_some() || is_decorated(node, &["property", "cached_property"]) {
                    shape.marks =
                        shape.marks | Marks::READ_ONLY.when(!is_decorated(node, &["cached_property"]));
                    callable.result
                } else if node.child("set").is_some() || is_decorated(node, &["setter", "deleter"]) {
                    Type::Unknown
                } else {
                    Type::Function(vec![callable])
                }
            }
            "class_definition" => self.python_class(node).into(),
            kind if self.language.classes.contains(&kind) => self.script_class(node).into(),
            "interface_declaration"
            | "enum_declaration"
            | "struct_item"
            | "union_item"
            | "enum_item"
            | "enum_variant"
            | "trait_item" => self.record(node).into(),
            "type_alias_declaration" => typed("value"),
            "type_alias_statement" => typed("right"),
            // A constant with no annotation has the kind of its literal.
            _ if is_plain && self.is(Family::JavaScript) => {
                match self.language.value_of(node).map(|value| self.literal(value)) {
                    Some(Type::Literal(plain, _)) => Type::Plain(plain, Word::default()),
                    _ => Type::Unknown,
                }
            }
            _ => typed("type"),
        };
        if self.is_type(node) {
            shape.generics = self.generics(node);
        }
        shape
    }

    fn marks(self, node: Node<'a>) -> Marks {
        let access = node.child("visibility_modifier").or(node.child("accessibility_modifier"));
        Marks::INNER.when(access.is_some_and(|access| !matches!(access.text(), "pub" | "public")))
            | Marks::STATIC.when(node.child("static").is_some() && self.is(Family::JavaScript))
            | Marks::READ_ONLY.when(node.child("readonly").is_some())
            | Marks::OPTIONAL.when(node.child("?").is_some())
    }

    /// Takes a declaration, or a type that is written as its members.
    pub(super) fn record(self, node: Node<'a>) -> Record {
        let body = node.field("body").or(node.child("field_declaration_list")).unwrap_or(node);
        let is_in =
            |attribute: Node<'_>, name: &str| attribute.text().trim_start_matches("#[").starts_with(name);
        let derives = decorations(node).filter(|attribute| is_in(*attribute, "derive")).flat_map(Node::walk);
        let mut record = Record {
            traits: derives
                .filter(|it| it.kind() == "identifier")
                .skip(1)
                .map(|it| Word::new(it.text()))
                .collect(),
            marks: Marks::CHOICE.when(matches!(node.kind(), "enum_item" | "enum_declaration"))
                | Marks::CONTRACT.when(matches!(node.kind(), "trait_item" | "interface_type"))
                | Marks::NON_EXHAUSTIVE.when(decorations(node).any(|it| is_in(it, "non_exhaustive"))),
            ..Record::default()
        };
        let extended = node.child("extends_type_clause").into_iter().flat_map(Node::named_children);
        record.bases = extended.map(|base| self.type_of(base)).collect();
        record.bases.extend(node.field("bounds").into_iter().flat_map(|list| self.bounds(list)));
        if body.kind() == "ordered_field_declaration_list" {
            self.ordered_fields(body, &mut record);
        } else if body.at != node.at || !self.is(Family::Rust) {
            body.named_children().take(MAX_MEMBERS).for_each(|member| self.add_member(member, &mut record));
        }
        record
    }

    fn ordered_fields(self, list: Node<'a>, record: &mut Record) {
        let is_variant = list.parent().kind() == "enum_variant";
        let mut parameters = Vec::new();
        for (place, kind) in list.fields("type").enumerate() {
            let access = kind.previous().filter(|it| it.kind() == "visibility_modifier");
            let marks = Marks::INNER.when(access.is_some_and(|access| access.text() != "pub"));
            let field = Member::new(&place.to_string(), self.type_of(kind), marks);
            parameters.push(Member { name: Word::default(), ..field.clone() });
            match is_variant || access.is_some() {
                true => record.members.push(field),
                false => record.marks = record.marks | Marks::SEALED,
            }
        }
        record.marks = record.marks | Marks::ORDERED;
        record.calls.push(Callable { parameters, ..Callable::default() });
    }

    /// Adds what `node` declares in the body of a type, a class or an `impl`.
    pub(super) fn add_member(self, node: Node<'a>, record: &mut Record) {
        let name = ["name", "property", "left"].iter().find_map(|role| node.field(role));
        match (node.kind(), name) {
            ("call_signature" | "construct_signature", _) => record.calls.push(self.callable(node)),
            ("index_signature", _) => record.marks = record.marks | Marks::OPEN,
            ("type_elem", _) => record.bases.push(self.type_of(node)),
            ("field_declaration", _) if self.is(Family::Go) => {
                let (kind, marks) = (self.annotation(node), Marks::OPTIONAL);
                let embedded = node.field("type").filter(|_| name.is_none());
                record.bases.extend(embedded.map(|_| kind.clone()));
                let names = node.fields("name").map(Node::text).chain(embedded.map(last_name));
                record.members.extend(names.map(|name| Member::new(name, kind.clone(), marks)));
            }
            ("field_declaration", _)
                if node.parent().parent().kind() != "enum_variant"
                    && node.child("visibility_modifier").is_none() =>
            {
                record.marks = record.marks | Marks::SEALED;
            }
            (_, None) if node.role() == "name" => {
                record.members.push(Member::new(node.unquoted(), Type::Unknown, Marks::NONE));
            }
            (_, None) => (),
            (kind, Some(name)) => {
                let Shape { kind: found, marks, .. } = self.deeper().shape(node);
                let has_default =
                    kind == "function_item" || kind == "const_item" && node.field("value").is_some();
                let is_method = SIGNATURES.contains(&kind) || self.language.functions.contains(&kind);
                let marks = marks | Marks::OPTIONAL.when(has_default) | Marks::METHOD.when(is_method);
                let member = Member::new(name.unquoted(), found, marks);
                match (record.members.iter_mut().find(|known| known.name == member.name), member.kind) {
                    (Some(Member { kind: Type::Function(calls), .. }), Type::Function(more)) => {
                        add_overloads(calls, more);
                    }
                    (Some(known), _) => known.marks = known.marks.without(Marks::READ_ONLY),
                    (None, kind) => record.members.push(Member { kind, ..member }),
                }
            }
        }
    }

    fn script_class(self, class: Node<'a>) -> Record {
        let heritage =
            class.child("class_heritage").filter(|heritage| heritage.text().starts_with("extends"));
        let base = heritage.and_then(|it| it.child("extends_clause").unwrap_or(it).named_children().next());
        let mut record = Record {
            bases: base.iter().map(|base| self.type_of(*base)).collect(),
            marks: Marks::CLASS | Marks::ABSTRACT.when(class.child("abstract").is_some()),
            ..Record::default()
        };
        for member in members_of(class) {
            if member.child("abstract").is_some() {
                self.add_member(member, &mut record);
            } else if member.field("name").is_some_and(|name| name.text() == "constructor") {
                let mut constructor = self.callable(member);
                constructor.marks = constructor.marks | self.marks(member);
                constructor.generics = self.generics(class);
                add_overloads(&mut record.calls, vec![constructor]);
            }
        }
        if record.calls.is_empty() && record.bases.is_empty() {
            let marks = Marks::LAX.when(self.language.name == "javascript");
            record.calls.push(Callable { generics: self.generics(class), marks, ..Callable::default() });
        }
        record
    }

    fn python_class(self, class: Node<'a>) -> Record {
        let given = || class.field("superclasses").into_iter().flat_map(Node::named_children);
        let bases = || given().filter(|base| base.kind() != "keyword_argument");
        let is = |name: &str| bases().any(|base| last_name(base) == name);
        let others = bases().filter(|base| !MARKERS.contains(&last_name(*base)));
        let mut record =
            Record { bases: others.map(|base| self.type_of(base)).collect(), ..Record::default() };
        let is_choice = bases().any(|base| last_name(base).ends_with("Enum"));
        record.marks = Marks::CLASS.when(!is("TypedDict")) | Marks::CHOICE.when(is_choice);
        for member in members_of(class) {
            if member.field("name").is_some_and(|name| name.text() == "__init__") {
                add_overloads(
                    &mut record.calls,
                    vec![Callable { result: Type::Unknown, ..self.callable(member) }],
                );
            } else if is_choice && member.kind() == "assignment"
                || is_decorated(member, &["abstractmethod"])
                || is("Protocol") && member.field("body").is_none_or(|body| body.text().ends_with("..."))
            {
                self.add_member(member, &mut record);
            }
        }
        let has_fields = is_decorated(class, &DATA_CLASSES)
            || ["NamedTuple", "TypedDict", "BaseModel"].map(is).contains(&true);
        if record.calls.is_empty() && has_fields {
            let says = |option: &str| given().chain(decorations(class)).any(|it| it.text().contains(option));
            let by_name = is("TypedDict") || is("BaseModel") || says("kw_only=True");
            let marks = Marks::NOT_BY_PLACE.when(by_name) | Marks::OPTIONAL.when(says("total=False"));
            let mut parameters = self.python_fields(class, marks);
            if is("TypedDict") {
                record.members = parameters.clone();
            }
            // The fields of its bases come first, and are not known.
            if !record.bases.is_empty() {
                parameters.iter_mut().for_each(|own| own.marks = own.marks | Marks::NOT_BY_PLACE);
                parameters.push(Member::new("", Type::Unknown, Marks::REST));
                parameters.push(Member::new("", Type::Unknown, Marks::NAMED_REST | Marks::NOT_BY_PLACE));
            }
            record.calls.push(Callable { parameters, ..Callable::default() });
        } else if record.calls.is_empty() && record.bases.is_empty() && !class.text().contains("def __new__")
        {
            record.calls.push(Callable::default());
        }
        record
    }

    /// The parameters that a data class makes of its fields.
    fn python_fields(self, class: Node<'a>, mut marks: Marks) -> Vec<Member> {
        let mut found = Vec::new();
        for field in members_of(class) {
            let Some((name, kind)) = field.field("left").zip(field.field("type")) else { continue };
            let value = field.field("right");
            let options = value.filter(|value| matches!(last_name(*value), "field" | "Field"));
            let options = options.and_then(|call| call.field("arguments")).map(Node::text);
            let says = |option: &str| options.is_some_and(|options| options.contains(option));
            if last_name(kind) == "KW_ONLY" {
                marks = marks | Marks::NOT_BY_PLACE;
            } else if !kind.text().contains("ClassVar") && !says("init=False") {
                let first = value.and_then(|call| call.field("arguments")?.named_children().next());
                let is_given = first.is_some_and(|it| !matches!(it.kind(), "keyword_argument" | "ellipsis"));
                let has_default =
                    value.is_some() && (options.is_none() || is_given || says("default") || says("factory"));
                let own = Marks::OPTIONAL.when(has_default || kind.text().contains("NotRequired["))
                    | Marks::NOT_BY_PLACE.when(says("kw_only=True"));
                found.push(Member::new(name.text(), self.type_of(kind), marks | own | Marks::BY_NAME));
            }
        }
        found
    }
}

/// The declarations in the body of a class or an `impl`.
pub(super) fn members_of(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let all = class.field("body").into_iter().flat_map(Node::named_children).take(MAX_MEMBERS);
    all.map(|member| member.field("definition").or(member.child("assignment")).unwrap_or(member))
}
