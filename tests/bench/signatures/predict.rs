//! Asking a build of agentmash which users a change breaks, with that change committed in another worktree.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::history::Checkout;
use super::labels::{Labelled, Sample};
use crate::support::World;

pub struct Prediction<'a> {
    pub change: &'a Labelled,
    pub sample: &'a Sample,
    /// The holders of high confidence in other files, each as its file and names. Any of them means a break.
    pub warnings: Vec<String>,
}

pub fn predict<'a>(binary: &Path, source: &Path, changes: &'a [Labelled]) -> Vec<Prediction<'a>> {
    let mut world = World::new();
    // This measures the judgement, so a busy machine must not cut it short.
    world.set("AGENTMASH_TIMEOUT_MS", "60000");
    let ours = Checkout::new(&world, source, "ours");
    let theirs = ours.beside("theirs", &changes[0].commit);
    let mut predictions = Vec::new();
    for change in changes {
        for trial in &change.trials {
            ours.apply("main", &change.commit, &[]);
            theirs.apply("theirs", &change.commit, &trial.applied);
            theirs.git(&["commit", "-qm", "Change the declarations"]);
            let mut check = world.command(binary, &ours.path);
            check.args(["check", "--json", "--"]).args(trial.samples.iter().map(|sample| &sample.user));
            let answer = world.run(&mut check, b"").ok().json();
            let saw_all = answer["unseen"].as_array().is_none_or(Vec::is_empty);
            assert!(saw_all && world.log().is_empty(), "{answer}\n{}", world.log());
            for sample in &trial.samples {
                let file =
                    answer["files"].as_array().unwrap().iter().find(|file| file["path"] == sample.user);
                let is_break =
                    |holder: &&Value| holder["confidence"] == "high" && holder["file_path"] != sample.user;
                let holders = file.unwrap()["holders"].as_array().unwrap().iter().filter(is_break);
                let warnings = holders.map(|holder| format!("{} {}", holder["file_path"], holder["symbols"]));
                predictions.push(Prediction { change, sample, warnings: warnings.collect() });
            }
            // Nothing that it learned of one change may colour the next.
            let home = world.home.join(".agentmash");
            if home.exists() {
                fs::remove_dir_all(home).unwrap();
            }
        }
    }
    predictions
}
