//! The one checkout in which every pull request is redone, and the branches that it has fetched.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use super::history::{History, Moment, WEEK};
use super::script::Step;
use crate::support::World;

pub const TRUNK: &str = "main";

/// Its world only ever runs git, and the compiler.
pub struct Stage {
    pub world: World,
    pub shop: PathBuf,
}

/// The commits of one replay.
pub struct Scene {
    pub base: String,
    /// The agent's work as it stands after each step.
    pub after: Vec<String>,
    /// The tip of each fetched branch, trunk too, by its name without `origin/`.
    pub branches: BTreeMap<String, String>,
    /// The same tips as the mirror knows them.
    pub originals: BTreeMap<String, String>,
}

impl Stage {
    pub fn new(history: &History) -> Self {
        let mut world = World::new();
        world.set("GIT_NO_LAZY_FETCH", "1");
        let shop = world.root.join("shop");
        world.borrow_objects(&shop, &history.objects);
        world.sh(
            &shop,
            "git remote add origin https://example.com/project.git
             mkdir .git/info && echo /.claude/agentmash >.git/info/exclude",
        );
        Self { world, shop }
    }

    /// Exit status 1 is how git says "conflict".
    pub fn git(&self, args: &[&str], input: &str) -> String {
        let ran = self.world.run(self.world.command("git", &self.shop).args(args), input.as_bytes());
        assert!(matches!(ran.code, Some(0 | 1)), "{ran:?}");
        ran.stdout
    }

    /// Writes the commits of a replay. Those of the last week are written again with the same trees, authors and
    /// subjects, dated as if the moment had just passed, since older work does not count.
    pub fn scene(&self, history: &History, moment: &Moment, base: &str, steps: &[Step]) -> Scene {
        let others = moment.others.iter().map(|&(number, tip)| (format!("pr-{number}"), tip));
        let tips: Vec<(String, usize)> = others.chain([(TRUNK.to_owned(), moment.trunk)]).collect();
        let mut is_held = vec![false; history.commits.len()];
        tips.iter().for_each(|&(_, tip)| is_held[tip] = true);
        for (at, commit) in history.commits.iter().enumerate().rev() {
            if is_held[at] {
                commit.parents.iter().for_each(|&parent| is_held[parent] = true);
            }
        }

        let now = UNIX_EPOCH.elapsed().unwrap().as_secs() as i64;
        let (mut stream, mut marks) = (String::new(), BTreeMap::<usize, String>::new());
        let name = |marks: &BTreeMap<usize, String>, at: usize| {
            marks.get(&at).unwrap_or(&history.commits[at].id).clone()
        };
        for (at, commit) in history.commits.iter().enumerate().filter(|(at, _)| is_held[*at]) {
            if commit.time <= moment.time - WEEK && !commit.parents.iter().any(|at| marks.contains_key(at)) {
                continue;
            }
            let time = now - 1200 - (moment.time - commit.time).max(0);
            stream += &format!("reset refs/replay\ncommit refs/replay\nmark :{}\n", at + 1);
            stream += &format!("committer {} {time} +0000\n{}", commit.author, data(&commit.subject));
            for (nth, &parent) in commit.parents.iter().enumerate() {
                stream += &format!("{} {}\n", if nth == 0 { "from" } else { "merge" }, name(&marks, parent));
            }
            stream += &format!("M 040000 {} \"\"\n\n", commit.tree);
            marks.insert(at, format!(":{}", at + 1));
        }

        let base = history.commits.iter().position(|commit| commit.id == base).unwrap();
        let mut wanted: Vec<String> = tips.iter().map(|&(_, tip)| name(&marks, tip)).collect();
        wanted.push(name(&marks, base));
        for (nth, step) in steps.iter().enumerate() {
            let mark = format!(":{}", history.commits.len() + 1 + nth);
            stream +=
                &format!("commit refs/replay\nmark {mark}\ncommitter Dev <dev@example.com> {now} +0000\n");
            stream += &format!("{}from {}\n", data("Step"), wanted.last().unwrap());
            stream += &match step {
                Step::Read { .. } => String::new(),
                Step::Edit { path, mode, text, .. } | Step::Write { path, mode, text } => {
                    format!("M {mode} inline \"{path}\"\n{}", data(text))
                }
                Step::Remove { path } => format!("D \"{path}\"\n"),
                Step::Move { from, path } => format!("R \"{from}\" \"{path}\"\n"),
            };
            stream += "\n";
            wanted.push(mark);
        }
        stream
            .extend(wanted.iter().filter(|it| it.starts_with(':')).map(|mark| format!("get-mark {mark}\n")));
        let written = self.git(&["fast-import", "--quiet", "--force"], &stream);
        let mut written = written.lines().map(str::to_owned);
        let mut ids =
            wanted.into_iter().map(|it| if it.starts_with(':') { written.next().unwrap() } else { it });
        let scene = Scene {
            originals: tips
                .iter()
                .map(|(name, at)| (name.clone(), history.commits[*at].id.clone()))
                .collect(),
            branches: tips.into_iter().map(|(name, _)| (name, ids.next().unwrap())).collect(),
            base: ids.next().unwrap(),
            after: ids.collect(),
        };
        let redone = self.git(&["rev-parse", &format!("{}^{{tree}}", scene.after.last().unwrap())], "");
        assert_eq!(redone.trim_end(), history.commits[moment.tip].tree, "the steps of {}", moment.number);
        scene
    }

    /// Leaves a clean checkout of the base that knows the scene's branches, and nothing of an earlier replay.
    pub fn set(&self, scene: &Scene) {
        let line = |(name, tip)| format!("{tip} refs/remotes/origin/{name}\n");
        fs::write(self.shop.join(".git/packed-refs"), scene.branches.iter().map(line).collect::<String>())
            .unwrap();
        self.world.sh(
            &self.shop,
            &format!(
                "git checkout -qf -B work {} && git clean -qffdx
                 git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/{TRUNK}
                 find .git -mindepth 1 -maxdepth 1 ! -name HEAD ! -name config ! -name index ! -name info \
                   ! -name objects ! -name refs ! -name packed-refs -exec rm -r {{}} +
                 git update-ref -d refs/replay && git pack-refs --all",
                scene.base
            ),
        );
    }
}

fn data(text: &str) -> String {
    format!("data {}\n{text}\n", text.len())
}
