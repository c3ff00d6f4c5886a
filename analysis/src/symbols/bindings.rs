//! What each imported name stands for, in the scope that imports it.

use std::collections::{HashMap, HashSet};

use super::Reference;
use super::syntax::Node;

#[derive(Default)]
pub struct Bindings<'a> {
    /// By name and scope. A variable has no target, and hides an import from further out.
    known: HashMap<(&'a str, usize), Option<Reference>>,
    imported: HashSet<&'a str>,
}

impl<'a> Bindings<'a> {
    pub fn add(&mut self, name: &'a str, scope: Node<'a>, target: Reference) {
        self.imported.insert(name);
        self.known.insert((name, scope.at), Some(target));
    }

    pub fn add_variable(&mut self, name: &'a str, scope: Node<'a>) {
        self.known.entry((name, scope.at)).or_default();
    }

    /// The scope that declares what `token` spells, or else the file.
    pub fn home_of(&self, token: Node<'a>) -> Node<'a> {
        let is_home = |scope: &Node<'a>| scope.at == 0 || self.known.contains_key(&(token.text(), scope.at));
        token.scopes().find(is_home).unwrap_or(token)
    }

    pub fn get(&self, token: Node<'a>) -> Option<&Reference> {
        let name = *self.imported.get(token.text())?;
        // Types have names of their own: in `user: user.User`, the parameter hides nothing.
        let is_type = token.kind() == "type_identifier" || token.parent().kind() == "nested_type_identifier";
        let mut found = token.scopes().filter_map(|scope| self.known.get(&(name, scope.at)));
        found.find(|target| target.is_some() || !is_type)?.as_ref()
    }
}
