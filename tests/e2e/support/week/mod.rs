//! A week of a real project, in which a scripted agent redoes pull requests through the installed hooks.
//! `docs/internals/noise.md` has the method.

pub mod advisory;
mod history;
mod score;
mod script;
mod stage;
mod truth;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

pub use history::{Finished, History, WEEK};
use score::Heard;
pub use score::{Score, Share};
use script::Step;
pub use stage::{Stage, TRUNK};
use truth::Truth;
pub use truth::has_new_place;

use super::World;

pub struct Replay<'a> {
    history: &'a History,
    stage: Stage,
    /// Each binary that is tried, with its score so far.
    pub scores: Vec<(PathBuf, Score)>,
    /// A shell command that succeeds in a tree which compiles.
    pub compiler: Option<String>,
    /// Where it is not empty, the pull requests that may be redone.
    pub only: Vec<u32>,
}

/// What is so of a redone pull request, whichever binary is tried.
#[derive(Debug)]
pub struct Redone {
    pub number: u32,
    /// Its tip, its base and trunk, as the mirror knows them.
    pub commits: String,
    pub edits: usize,
    pub branches: Vec<String>,
    pub conflicting_files: BTreeSet<String>,
}

impl<'a> Replay<'a> {
    pub fn new(history: &'a History, binaries: &[PathBuf]) -> Self {
        let scores = binaries.iter().map(|binary| (binary.clone(), Score::default())).collect();
        Self { history, stage: Stage::new(history), scores, compiler: None, only: Vec::new() }
    }

    /// Leaves the checkout in place, as the last agent leaves it.
    pub fn keep(&mut self) -> &Path {
        self.stage.world.keep();
        &self.stage.shop
    }

    /// Redoes up to `most` pull requests of the week from `start`. The seed chooses them, blind to their conflicts.
    pub fn week(&mut self, start: i64, most: usize, seed: u64) -> Vec<Redone> {
        let mut moments = self.history.moments(start);
        moments.retain(|moment| self.only.is_empty() || self.only.contains(&moment.number));
        fastrand::Rng::with_seed(seed).shuffle(&mut moments);
        moments.iter().filter_map(|moment| self.redo(moment)).take(most).collect()
    }

    /// Sets the stage for the moment of a week with the most pull requests in flight. Gives each branch's tip, and trunk's.
    pub fn fullest(&self, start: i64) -> Option<(&Stage, BTreeMap<String, String>)> {
        let (stage, mut moments) = (&self.stage, self.history.moments(start));
        moments.sort_by_key(|moment| std::cmp::Reverse(moment.others.len()));
        let scene = moments.iter().find_map(|moment| {
            let base = self.base_of(moment);
            let work = script::changes(stage, &base, &self.history.commits[moment.tip].id, &[]);
            Some(stage.scene(self.history, moment, &base, &script::steps(stage, &work)?))
        })?;
        stage.set(&scene);
        Some((stage, scene.branches))
    }

    fn base_of(&self, moment: &history::Moment) -> String {
        let [tip, trunk] = [moment.tip, moment.trunk].map(|at| &self.history.commits[at].id);
        self.stage.git(&["merge-base", trunk, tip], "").trim_end().to_owned()
    }

    fn redo(&mut self, moment: &history::Moment) -> Option<Redone> {
        let stage = &self.stage;
        let [tip, trunk] = [moment.tip, moment.trunk].map(|at| &self.history.commits[at].id);
        let base = self.base_of(moment);
        let work = script::changes(stage, &base, tip, &[]);
        let steps = script::steps(stage, &work)?;
        let scene = stage.scene(self.history, moment, &base, &steps);
        let truth = Truth::new(stage, &scene, &work, self.compiler.as_deref());
        let branches: Vec<&str> = scene.branches.keys().map(String::as_str).collect();
        let left = truth.conflicts(steps.len() - 1, &branches);
        for (binary, score) in &mut self.scores {
            stage.set(&scene);
            let heard = listen(binary, &stage.shop, &moment.task, &steps);
            score.add(&format!("Pull request {}", moment.number), &steps, &truth, &left, &heard);
        }
        Some(Redone {
            number: moment.number,
            commits: format!("{tip:.12} from {base:.12}, with trunk at {trunk:.12}"),
            edits: steps.iter().filter(|step| step.is_edit()).count(),
            branches: branches.into_iter().filter(|name| *name != stage::TRUNK).map(str::to_owned).collect(),
            conflicting_files: left.into_iter().map(|conflict| conflict.file).collect(),
        })
    }
}

/// One session, in a home that has seen no other. Each hook's background work ends before the next hook starts.
fn listen(binary: &Path, shop: &Path, task: &str, steps: &[Step]) -> Heard {
    let mut world = World::new();
    world.set("GIT_NO_LAZY_FETCH", "1");
    fs::remove_file(world.bin.join("agentmash")).unwrap();
    std::os::unix::fs::symlink(binary, world.bin.join("agentmash")).unwrap();
    // `init` runs elsewhere, since it would change files that the project tracks, and those may name hooks of its own.
    let installed = world.root.join("installed");
    fs::create_dir(&installed).unwrap();
    let script =
        "git init -q --template= && agentmash init && mkdir -p \"$0\" && cp -R .claude/agentmash \"$0\"";
    world.run(world.command("sh", &installed).args(["-ec", script]).arg(shop.join(".claude")), b"").ok();
    let mut session = world.session(&installed, "agent");
    session.dir = shop.to_owned();

    let mut heard = Heard::default();
    let opening = [session.start("startup").note, session.prompt(task).note];
    heard.heads_ups.extend(opening.into_iter().filter(|note| !note.is_empty()));
    for (at, step) in steps.iter().enumerate() {
        let said = step.take(&session);
        heard.notes.push((at, said.note));
        if said.refused {
            let again = step.take(&session);
            assert!(!again.refused, "{} was refused twice: {}", step.name(), again.note);
            heard.notes.push((at, again.note));
        }
    }
    heard.notes.push((steps.len() - 1, session.stop().note));
    heard.faults = world.excuse_faults();
    heard
}
