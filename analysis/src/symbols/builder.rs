//! The part of outlining that is the same in every language.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::bindings::Bindings;
use super::hash::{hashes, mix};
use super::reading::{Actions, Reader};
use super::shape::{Act, Handling, Site, Type, Word};
use super::syntax::Node;
use super::{DEFAULT, Declaration, Family, Language, Link, Outline, Reference, Use};

/// The most names of one dotted path that are kept.
const MAX_SEGMENTS: usize = 8;
/// A longer name is generated, and protocol 1 would not carry it.
const MAX_NAME: usize = 120;
const MAX_DECLARATIONS: usize = 10_000;

pub struct Builder<'a> {
    pub language: &'a Language,
    outline: Outline,
    places: HashMap<String, usize>,
    /// Every top-level declaration, exported or not.
    pub locals: HashMap<&'a str, Vec<Node<'a>>>,
    pub bindings: Bindings<'a>,
    /// The sites of each use, and how many of them stand for a value.
    uses: BTreeMap<Reference, (Vec<Site>, usize)>,
    actions: Actions<'a>,
    /// The import statements, whose names have been counted already.
    imports: Vec<Range<usize>>,
    /// What is being exported just now is exported as a type alone.
    pub is_type_only: bool,
    /// The imported names that stand for types alone.
    pub type_bindings: HashSet<&'a str>,
    /// The errors that are only syntax which the grammar lacks.
    pub excused: HashSet<usize>,
}

pub fn outline<'a>(language: &'a Language, root: Node<'a>) -> Outline {
    let (outline, places, locals, bindings, uses, imports) = Default::default();
    let (is_type_only, type_bindings, excused) = Default::default();
    let mut builder = Builder {
        language,
        outline,
        places,
        locals,
        bindings,
        uses,
        actions: Actions::new(language, root),
        imports,
        is_type_only,
        type_bindings,
        excused,
    };
    let declared = language.declared_in(root);
    for &(name, node) in &declared {
        builder.locals.entry(name).or_default().push(node);
    }
    (language.read_imports)(root, &mut builder);
    for &(name, node) in declared.iter().filter(|(_, node)| (language.is_exported)(*node)) {
        builder.declare(name, name, node);
    }
    (language.read_exports)(root, &mut builder);
    builder.read_uses(root);
    if language.family == Family::JavaScript {
        builder.read_private(&declared);
    }

    let is_module = |token| builder.bindings.get(token).is_some_and(|bound| bound.path.is_empty());
    let loose = builder.actions.loose(root, &is_module);

    let mut outline = builder.outline;
    outline.declarations.sort_by_key(|declaration| declaration.lines.start);
    let (uses, values): (_, Vec<usize>) =
        builder.uses.into_iter().map(|(target, (sites, values))| ((target, sites), values)).unzip();
    let handling = Handling { uses, loose };
    for (((target, sites), values), manners) in handling.uses.iter().zip(values).zip(handling.manners()) {
        let lines = sites.iter().map(|site| site.line).collect();
        outline.uses.push(Use { target: target.clone(), lines, values, manners });
    }
    outline.handling = Some(Arc::new(handling));
    let mut flaw_end = 0;
    for flaw in root.walk().filter(|node| node.is_flaw() && !builder.excused.contains(&node.at)) {
        if flaw.at >= flaw_end {
            flaw_end = flaw.end();
            let before = mix(outline.flaws.unwrap_or(0), flaw.kind());
            outline.flaws = Some(flaw.text().split_whitespace().fold(before, mix));
        }
    }
    outline
}

impl<'a> Builder<'a> {
    /// Exports `node` as `name`, with its methods. The file itself knows it as `local`.
    pub fn declare(&mut self, name: &str, local: &str, node: Node<'a>) {
        self.add(name, local, node);
        let class = self.language.held_by(node);
        self.language.attributes_of(class).into_iter().for_each(|member| self.note_member(name, member));
        for (member, method) in self.language.methods_of(class) {
            // Whoever uses a class calls its constructor, under the class's own name.
            if self.language.constructors.contains(&member) {
                let signature = hashes(self.language, method, local).signature;
                if let Some(&at) = self.places.get(name) {
                    let class = &mut self.outline.declarations[at];
                    class.signature = class.signature.wrapping_add(signature);
                }
            } else {
                self.declare_method(name, local, member, method);
            }
        }
    }

    pub fn declare_method(&mut self, owner: &str, local: &str, member: &str, method: Node<'a>) {
        self.add(&format!("{owner}.{member}"), local, method);
    }

    /// Overloads, and a type and a value of one name, are one declaration.
    fn add(&mut self, name: &str, local: &str, node: Node<'a>) {
        if name.is_empty() || name.len() > MAX_NAME || self.places.len() >= MAX_DECLARATIONS {
            return;
        }
        let (found, lines) = (hashes(self.language, node, local), node.lines());
        let (is_first, declarations) = (!self.places.contains_key(name), &mut self.outline.declarations);
        let at = *self.places.entry(name.to_owned()).or_insert_with(|| {
            declarations.push(Declaration {
                name: name.to_owned(),
                lines: lines.clone(),
                is_alias: self.language.is_alias(node),
                inherits: (self.language.inherits)(self.language.held_by(node)),
                is_type_only: true,
                ..Declaration::default()
            });
            declarations.len() - 1
        });
        let (known, reader) = (&mut declarations[at], Reader::new(self.language));
        match is_first {
            true => known.shape = reader.shape(node),
            false => known.shape.merge(reader.shape(node)),
        }
        known.is_type |= reader.is_type(node);
        known.signature = known.signature.wrapping_add(found.signature);
        known.body = known.body.wrapping_add(found.body);
        known.lines = known.lines.start.min(lines.start)..known.lines.end.max(lines.end);
        known.is_function |= found.is_function;
        known.is_flawed |= found.is_flawed;
        // A method is reached through a value that came some other way.
        known.is_type_only &= !name.contains('.') && (self.is_type_only || self.language.is_type(node));
    }

    /// Notes the place from which a declaration elsewhere is exported as `name`.
    pub fn note_listing(&mut self, name: &str, at: Node<'a>) {
        if let Some(&place) = self.places.get(name) {
            self.outline.declarations[place].listed = Some(at.statement().lines());
        }
    }

    /// Hashes what is not exported just as an export would be. No export may be added after this.
    fn read_private(&mut self, declared: &[(&'a str, Node<'a>)]) {
        let (exported, noted) = (self.outline.declarations.len(), self.outline.private.len());
        for &(name, node) in declared {
            if self.places.get(name).is_none_or(|at| *at >= exported) {
                self.declare(name, name, node);
            }
        }
        self.outline.private.truncate(noted);
        let private = self.outline.declarations.drain(exported..).filter(|found| !found.name.contains('.'));
        for found in private {
            self.outline.private.push((found.name.clone(), found.signature));
            self.outline.own_types.extend(found.is_type.then_some(found));
        }
    }

    /// Notes that the file implements a Rust trait for one of its types.
    pub fn note_trait(&mut self, owner: &str, name: &str) {
        if let Some(&at) = self.places.get(owner)
            && let Type::Record(record) = &mut self.outline.declarations[at].shape.kind
        {
            record.traits.push(Word::new(name));
        }
    }

    /// Notes a member that `owner` has, though it is no export of its own.
    pub fn note_member(&mut self, owner: &str, member: &str) {
        let name = format!("{owner}.{member}");
        if name.len() <= MAX_NAME && self.outline.private.len() < MAX_DECLARATIONS {
            self.outline.private.push((name, 0));
        }
    }

    /// Notes that `code` may give exports which have not been read. Its start and length stand for all of it.
    pub fn note_opening(&mut self, code: Node<'a>) {
        let before = self.outline.openings.unwrap_or(0).wrapping_add(code.text().len() as u64);
        self.outline.openings = Some(code.text().split_whitespace().take(32).fold(before, mix));
    }

    /// Notes that `statement` is an import, so that its words are not taken for uses again.
    pub fn note_import(&mut self, statement: Node<'a>) {
        self.imports.push(statement.at..statement.end());
    }

    /// An import of `target` under the name `local`. Naming something in an import is a use of it.
    pub fn bind(&mut self, local: &'a str, target: Reference, at: Node<'a>) {
        self.bind_in(at.scope(), local, target, at);
    }

    pub fn bind_in(&mut self, scope: Node<'a>, local: &'a str, target: Reference, at: Node<'a>) {
        self.note_use(target.clone(), at);
        self.bindings.add(local, scope, target);
    }

    pub fn link(&mut self, name: &str, target: Reference, at: Node<'a>) {
        if name.len() <= MAX_NAME {
            let (name, line, statement) = (name.to_owned(), at.line(), at.statement().lines());
            self.outline.links.push(Link { name, target, line, statement, is_type_only: self.is_type_only });
        }
    }

    /// A place that only names `target`, as an import does.
    pub fn note_use(&mut self, target: Reference, at: Node<'a>) {
        self.note_act(target, at, Act::Nothing);
    }

    /// An expression that stands for `target`.
    pub fn note_value(&mut self, target: Reference, value: Node<'a>) {
        self.note_act(target, value, self.actions.site([value; 2], false).act);
    }

    pub fn note_act(&mut self, target: Reference, at: Node<'a>, act: Act) {
        self.note_site(target, at, Site::new(at.line(), Vec::new(), act));
    }

    fn note_site(&mut self, mut target: Reference, at: Node<'a>, site: Site) {
        target.path.truncate(MAX_SEGMENTS);
        if !target.path.is_empty() {
            let mut around = at.ancestors().take(MAX_SEGMENTS).chain([at]);
            let (sites, values) = self.uses.entry(target).or_default();
            sites.push(site);
            *values += usize::from(!around.any(|node| self.language.is_type(node)));
        }
    }

    /// Reads dotted paths from the tokens, which finds them in types, markup and macro arguments alike.
    fn read_uses(&mut self, root: Node<'a>) {
        let language = self.language;
        let has_globs = self.outline.globs().next().is_some();
        let is_open = language.family == Family::Go || (has_globs && language.family != Family::JavaScript);
        self.imports.sort_by_key(|range| range.start);
        let mut imports = std::mem::take(&mut self.imports).into_iter().peekable();
        for statement in root.children() {
            let tokens: Vec<Node<'a>> = statement.walk().filter(|node| node.is_leaf()).collect();
            let variables = tokens.iter().filter(|token| language.is_variable(**token));
            let variables: HashSet<&str> = variables.map(|token| token.text()).collect();
            for (at, &token) in tokens.iter().enumerate() {
                while imports.next_if(|range| range.end <= token.at).is_some() {}
                let follows_dot = at > 0 && [".", "?.", "::"].contains(&tokens[at - 1].kind());
                if follows_dot
                    || !language.is_reference(token)
                    || imports.peek().is_some_and(|range| range.contains(&token.at))
                {
                    continue;
                }
                let steps = tokens[at + 1..].chunks_exact(2).take(MAX_SEGMENTS);
                let rest: Vec<&str> = steps
                    .take_while(|step| language.separators.contains(&step[0].kind()) && step[1].is_named())
                    .map(|step| step[1].text())
                    .collect();
                let name = token.text();
                // A Rust path never starts at a variable, and may start at any module or crate.
                let is_path = language.family == Family::Rust && !rest.is_empty();
                let mut last = tokens[at + 2 * rest.len()];
                let target = match self.bindings.get(token) {
                    // A module that is called is its own default export.
                    Some(module) if module.path.is_empty() && rest.is_empty() => {
                        let is_called = tokens.get(at + 1).is_some_and(|next| next.kind() == "(");
                        module.then(if is_called { &[DEFAULT] } else { &[] })
                    }
                    Some(bound) => bound.then(&rest),
                    None if variables.contains(name) && !is_path => continue,
                    None if self.places.contains_key(name) => {
                        last = token;
                        Reference::new("", &[name])
                    }
                    None if self.locals.contains_key(name) => continue,
                    None if is_open || is_path => Reference::new("", &[name]).then(&rest),
                    None => continue,
                };
                let is_own = last.at == token.at
                    || name.starts_with(char::is_uppercase)
                    || self
                        .bindings
                        .get(token)
                        .is_some_and(|bound| language.family == Family::JavaScript && !bound.path.is_empty());
                self.note_site(target, token, self.actions.site([token, last], is_own));
            }
        }
    }
}
