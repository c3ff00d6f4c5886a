//! Replaying real merges through the binary, as two people on two machines.
//!
//! Only the files that both sides changed are rebuilt, each merge in a folder of its own, so that one small
//! repository stands for many merges. Git's verdict comes from the real commits.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::World;
use super::merges::{File, Merge, Source, Stage};

/// A rebuilt repository takes no further merge once it has this many files.
const BATCH: usize = 200;

/// How the two sides stand to trunk and to each other.
#[derive(Debug, Clone, Copy)]
pub struct Layout {
    pub name: &'static str,
    /// The commits that both machines have, each on the one before, with the fetched branch that ends there.
    common: [(Stage, &'static str); 2],
    ours: Side,
    theirs: Side,
}

/// A branch, the index of the common commit that it starts from, and what it commits there.
type Side = (&'static str, usize, Stage);

const AT_BASE: [(Stage, &str); 2] = [(Stage::Earlier, "main"), (Stage::Base, "main")];
const MOVED_ON: [(Stage, &str); 2] = [(Stage::Base, "main"), (Stage::Halfway, "main")];
const SHARED: [(Stage, &str); 2] = [(Stage::Earlier, "main"), (Stage::Base, "topic")];

pub const LAYOUTS: [Layout; 5] = [
    Layout {
        name: "same fork",
        common: AT_BASE,
        ours: ("ours", 1, Stage::First),
        theirs: ("theirs", 1, Stage::Second),
    },
    Layout {
        name: "they are trunk",
        common: AT_BASE,
        ours: ("ours", 1, Stage::Second),
        theirs: ("main", 1, Stage::First),
    },
    Layout {
        name: "we forked later",
        common: MOVED_ON,
        ours: ("ours", 1, Stage::First),
        theirs: ("theirs", 0, Stage::Second),
    },
    Layout {
        name: "they forked later",
        common: MOVED_ON,
        ours: ("ours", 0, Stage::Second),
        theirs: ("theirs", 1, Stage::First),
    },
    Layout {
        name: "shared branch",
        common: SHARED,
        ours: ("topic", 1, Stage::First),
        theirs: ("topic", 1, Stage::Second),
    },
];

pub const EVIDENCE: [&str; 2] = ["full text", "footprints"];

/// What the product said of one file.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The merge's id and the file's path.
    pub file: String,
    pub conflicts: bool,
    /// The gravest forecast for each kind of [`EVIDENCE`], or `nobody`.
    pub forecasts: [&'static str; 2],
}

impl Outcome {
    /// `unknown` is never right.
    pub fn is_right(&self, evidence: usize) -> bool {
        let forecast = self.forecasts[evidence];
        forecast != "unknown" && (forecast == "conflict") == self.conflicts
    }
}

impl Layout {
    fn forks_differ(&self) -> bool {
        self.ours.1 != self.theirs.1
    }

    /// Whether both sides changed the file after leaving trunk.
    fn is_shared(&self, file: &File) -> bool {
        !self.forks_differ() || file.at(Stage::Halfway) != file.at(Stage::First)
    }

    /// Git calls a side's conflict with trunk a conflict of the two sides, and the forecast deliberately does not.
    pub fn quarrels_with_trunk(&self, file: &File) -> bool {
        self.forks_differ() && self.is_shared(file) && file.conflicts_halfway
    }

    pub fn replay(&self, source: &Source, merges: &[Merge]) -> Vec<Outcome> {
        let (mut outcomes, mut batch) = (Vec::new(), Vec::new());
        for (at, merge) in merges.iter().enumerate() {
            let files =
                merge.files.iter().filter(|file| self.is_shared(file) && !self.quarrels_with_trunk(file));
            batch.extend(files.map(|file| (merge.id.as_str(), file)));
            // Otherwise a file of one merge could pass for the new place of another's.
            let has_move = batch.iter().any(|(_, file)| file.leaves_its_path());
            if !batch.is_empty() && (has_move || batch.len() >= BATCH || at + 1 == merges.len()) {
                outcomes.extend(self.replay_batch(source, &std::mem::take(&mut batch)));
            }
        }
        outcomes
    }

    fn replay_batch(&self, source: &Source, files: &[(&str, &File)]) -> Vec<Outcome> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
        let [ours, theirs] = [self.ours, self.theirs].map(|side| self.machine(source, files, side, now));
        let name = usize::from(self.ours.2 == Stage::Second);
        let paths: Vec<String> =
            files.iter().map(|(id, file)| format!("{id}/{}", file.names[name])).collect();

        theirs.world.agentmash(&theirs.repo, &["check", "--json", "nothing"]).ok();
        ours.world.receive_from(&theirs.world);
        let from_footprints = ours.forecasts(&paths);

        ours.world.room().execute("DELETE FROM records WHERE origin = 2", []).unwrap();
        let fetch =
            format!("git fetch -q '{}' HEAD:refs/remotes/origin/{}", theirs.repo.display(), self.theirs.0);
        ours.world.sh(&ours.repo, &fetch);
        let from_text = ours.forecasts(&paths);

        let outcome = |(at, file): (usize, String)| Outcome {
            file,
            conflicts: files[at].1.conflicts,
            forecasts: [from_text[at], from_footprints[at]],
        };
        paths.into_iter().enumerate().map(outcome).collect()
    }

    /// A home with a clone that has the common commits, and then makes one side's commit while agentmash follows it.
    fn machine(
        &self,
        source: &Source,
        files: &[(&str, &File)],
        (branch, fork, stage): Side,
        now: u64,
    ) -> Machine {
        let world = World::new();
        let repo = world.root.join("clone");
        world.borrow_objects(&repo, &source.objects);
        let common = self.common.map(|(stage, branch)| (stage, format!("remotes/origin/{branch}")));
        let mut stream = String::new();
        for (at, (stage, name)) in common.into_iter().chain([(stage, "replay/work".into())]).enumerate() {
            let (mark, time) = (at + 1, now - 60 + at as u64);
            writeln!(
                stream,
                "commit refs/{name}\nmark :{mark}\ncommitter Dev <dev@example.com> {time} +0000\ndata 0"
            )
            .unwrap();
            stream += if at == 0 { "deleteall\n" } else { "from :1\ndeleteall\n" };
            for (id, file) in files {
                for (path, blob) in file.at(stage) {
                    writeln!(stream, "M 100644 {blob} {id}/{path}").unwrap();
                }
            }
        }
        writeln!(stream, "\nreset refs/heads/{branch}\nfrom :{}", fork + 1).unwrap();
        world.run(world.command("git", &repo).args(["fast-import", "--quiet"]), stream.as_bytes()).ok();
        world.sh(
            &repo,
            &format!(
                "git remote add origin ../origin.git
                 mkdir -p .git/info && echo '* -text -eol -filter -ident !merge' >.git/info/attributes
                 git symbolic-ref HEAD refs/heads/{branch} && git reset -q --hard
                 agentmash check --json nothing
                 git read-tree -u --reset refs/replay/work && git commit -q --allow-empty -m '{stage:?}'"
            ),
        );
        Machine { world, repo }
    }
}

struct Machine {
    world: World,
    repo: PathBuf,
}

impl Machine {
    fn forecasts(&self, paths: &[String]) -> Vec<&'static str> {
        let args: Vec<&str> =
            ["check", "--json", "--"].into_iter().chain(paths.iter().map(String::as_str)).collect();
        let answer = self.world.agentmash(&self.repo, &args).ok().json();
        let gravest = |path: &String| {
            let files = answer["files"].as_array().unwrap().iter();
            // A path that is a folder on our side is not listed.
            let holders = files
                .filter(|file| file["path"] == *path)
                .flat_map(|file| file["holders"].as_array().unwrap());
            let said: Vec<_> = holders.map(|holder| &holder["forecast"]).collect();
            ["conflict", "unknown", "clean"].into_iter().find(|word| said.iter().any(|said| *said == word))
        };
        paths.iter().map(|path| gravest(path).unwrap_or("nobody")).collect()
    }
}

impl World {
    /// Copies what `other` would send to a server into this world's room, as if it had come from there.
    pub fn receive_from(&self, other: &World) {
        let room = self.room();
        room.execute("ATTACH ? AS other", [Path::to_str(&other.room_file()).unwrap()]).unwrap();
        let columns = "id, kind, ts, session, checkout, branch, path, counter, stored, emptied, body";
        let copy = format!(
            "INSERT OR IGNORE INTO records ({columns}, origin) SELECT {columns}, 2 FROM other.records WHERE origin = 0 ORDER BY seq"
        );
        room.execute(&copy, []).unwrap();
    }
}
