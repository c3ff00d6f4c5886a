//! The commits that have been read so far, which all walks of one repository share.

use std::fs;
use std::rc::Rc;
use std::time::SystemTime;

use gix::ObjectId;
use gix::hashtable::HashMap;

use super::source::{Node, Source};
use crate::{Repo, Result};

/// About 30 MB of them.
const MAX_NODES: usize = 150_000;

#[derive(Default)]
pub struct Graph {
    nodes: HashMap<ObjectId, Rc<Node>>,
    /// When the clone was last made shallower or deeper.
    cut_at: Option<SystemTime>,
    /// Git's commit-graph file, once it has been looked for. It spares unpacking the commits that it lists.
    index: Option<Option<gix::commitgraph::Graph>>,
}

impl Repo {
    /// Forgets what was read before a shallow clone's depth changed.
    pub(super) fn begin_walk(&self) {
        let cut_at = fs::metadata(self.checkout.common_dir.join("shallow")).and_then(|it| it.modified()).ok();
        let mut graph = self.history.graph.borrow_mut();
        if graph.cut_at != cut_at {
            *graph = Graph { cut_at, ..Graph::default() };
            self.history.paths.take();
            if let Some(Some(library)) = self.history.sources.library.get() {
                library.read_shallow_file();
            }
        }
    }

    /// `None` for a commit that this clone lacks.
    pub(super) fn node(&self, id: ObjectId) -> Result<Option<Rc<Node>>> {
        let mut graph = self.history.graph.borrow_mut();
        if let Some(node) = graph.nodes.get(&id) {
            return Ok(Some(node.clone()));
        }
        if id.kind() != self.gix.object_hash() {
            return Ok(None);
        }
        let sources = &self.history.sources;
        let in_process = self.indexed(&mut graph, id).map(|node| vec![node]);
        let nodes = match in_process.or_else(|| sources.library()?.commits(&[id], &[]).ok()) {
            Some(nodes) => nodes,
            None if self.has(id) => sources.program.commits(&[id], &[])?,
            None => return Ok(None),
        };
        graph.add(nodes);
        Ok(graph.nodes.get(&id).cloned())
    }

    fn indexed(&self, graph: &mut Graph, id: ObjectId) -> Option<Node> {
        let is_whole = graph.cut_at.is_none();
        let open = || {
            let index = self.gix.commit_graph_if_enabled().ok().flatten();
            index.filter(|_| is_whole && !self.history.sources.has_replacements())
        };
        let index = graph.index.get_or_insert_with(open).as_ref()?;
        let commit = index.commit_by_id(id)?;
        let parents = commit.iter_parents().map(|at| Some(index.id_at(at.ok()?).to_owned()));
        Some(Node { id, parents: parents.collect::<Option<_>>()?, time: commit.committer_timestamp() as i64 })
    }

    /// Where the git program reads commits, one run brings all that `tips` have and `hidden` lack.
    pub(super) fn read_ahead(&self, tips: &[ObjectId], hidden: &[ObjectId]) {
        let sources = &self.history.sources;
        if tips.len() > 1 && !hidden.is_empty() && sources.library().is_none() {
            // What this does not bring is asked for again, and any error is reported then.
            self.history.graph.borrow_mut().add(sources.program.commits(tips, hidden).unwrap_or_default());
        }
    }
}

impl Graph {
    fn add(&mut self, nodes: Vec<Node>) {
        if self.nodes.len() > MAX_NODES {
            self.nodes.clear();
        }
        self.nodes.extend(nodes.into_iter().map(|node| (node.id, Rc::new(node))));
    }
}
