//! `pairs REPOSITORY [YYYY-MM-DD]…`: `conflicts` on a real week's pull requests, against `git merge-tree` on every pair.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

use crate::cost;
use crate::support::World;
use crate::support::week::{History, Replay, Stage, TRUNK, has_new_place};

type Pair = [String; 2];

/// What git made of one merge: the tree, and the files in conflict.
struct Merge(String, Vec<String>);

fn parse(answers: &str) -> Vec<Merge> {
    let merge = |answer: &str| {
        let mut words = answer.split('\0').skip(1).map(str::to_owned);
        Merge(words.next().unwrap(), words.collect())
    };
    answers.split_terminator("\0\0").map(merge).collect()
}

const MERGE: [&str; 4] = ["merge-tree", "--stdin", "--name-only", "--no-messages"];

/// Whether two branches conflict by their own work, and not only because one quarrels with the trunk that the other has.
fn is_their_own(stage: &Stage, forks: &BTreeMap<&String, String>, tips: [&String; 2]) -> bool {
    let base = stage.git(&["merge-base", tips[0], tips[1]], "");
    let [newer, older] = if forks[tips[0]] == base.trim_end() { [tips[1], tips[0]] } else { tips };
    let asked = format!("{newer} {older}\n{} {older}\n", forks[newer]);
    let [with, without] = &parse(&stage.git(&MERGE, &asked))[..] else { panic!("{asked}") };
    let changed = stage.git(&["diff", "--name-only", "--no-renames", &forks[newer], newer], "");
    with.1.iter().any(|path| {
        !without.1.contains(path)
            || (changed.lines().any(|it| it == path)
                && has_new_place(stage, (&with.0, path), (&without.0, path)))
    })
}

fn forecast(answer: &Value) -> BTreeSet<Pair> {
    let is_conflict =
        |pair: &&Value| pair["files"].as_array().unwrap().iter().any(|file| file["forecast"] == "conflict");
    let names = |pair: &Value| {
        let mut names = ["a", "b"].map(|key| pair[key].as_str().unwrap().to_owned());
        names.sort();
        names
    };
    answer["pairs"].as_array().unwrap().iter().filter(is_conflict).map(names).collect()
}

fn week(history: &History, start: i64) {
    let replay = Replay::new(history, &[]);
    let (stage, branches) = replay.fullest(start).expect("no pull request got a commit in that week");
    let mut world = World::new();
    world.set("GIT_NO_LAZY_FETCH", "1");
    let ask = || cost::of(world.command("agentmash", &stage.shop).args(["conflicts", "--json"]), "");
    let (first, again) = (ask(), ask());
    let answer: Value = serde_json::from_str(&first.stdout).unwrap();
    let told = forecast(&answer);

    let names = Vec::from_iter(branches.keys());
    let pairs: Vec<[&String; 2]> =
        (0..names.len()).flat_map(|b| (0..b).map(move |a| [a, b])).map(|at| at.map(|at| names[at])).collect();
    let asked: String = pairs.iter().map(|[a, b]| format!("{} {}\n", branches[*a], branches[*b])).collect();
    // From a file, since git answers while it is still reading.
    std::fs::write(world.root.join("asked"), asked).unwrap();
    let script = format!("git {} <'{}/asked'", MERGE.join(" "), world.root.display());
    let merging = cost::of(stage.world.command("sh", &stage.shop).args(["-c", &script]), "");
    let merges = parse(&merging.stdout);
    assert_eq!(merges.len(), pairs.len());
    let fork = |tip: &String| stage.git(&["merge-base", &branches[TRUNK], tip], "").trim_end().to_owned();
    let forks: BTreeMap<&String, String> = branches.values().map(|tip| (tip, fork(tip))).collect();
    let in_git: Vec<[&String; 2]> =
        pairs.iter().zip(&merges).filter(|(_, merge)| !merge.1.is_empty()).map(|(pair, _)| *pair).collect();
    let is_own = |pair: &&[&String; 2]| {
        pair.contains(&&TRUNK.to_owned()) || is_their_own(stage, &forks, pair.map(|name| &branches[name]))
    };
    let truth: BTreeSet<Pair> = in_git.iter().filter(is_own).map(|pair| pair.map(String::clone)).collect();

    // Two branches may change the very lines over which one of them quarrels with trunk. Git cannot merge those either.
    let is_confirmed = |pair: &&Pair| in_git.contains(&pair.each_ref());
    let (confirmed, found) = (told.iter().filter(is_confirmed).count(), told.intersection(&truth).count());
    let script = format!(
        "while read pair; do git merge-tree --write-tree $pair; done <'{}/asked'",
        world.root.display()
    );
    let one_by_one = cost::of(stage.world.command("sh", &stage.shop).args(["-c", &script]), "").milliseconds;
    println!(
        "| {:.10} | {} | {} | {} | {} | {:.3} | {:.3} | {:.1} s | {:.1} s | {:.2} s ({:.2}) | {:.2} s ({:.2}) | {:.0} MB |",
        jiff::Timestamp::from_second(start).unwrap().to_string(),
        names.len() - 1,
        truth.len(),
        in_git.len() - truth.len(),
        confirmed - found,
        confirmed as f64 / told.len() as f64,
        found as f64 / truth.len() as f64,
        one_by_one / 1000.0,
        merging.milliseconds / 1000.0,
        first.milliseconds / 1000.0,
        first.milliseconds / one_by_one,
        again.milliseconds / 1000.0,
        again.milliseconds / one_by_one,
        first.peak_megabytes,
    );
    let tips =
        |pair: &Pair| pair.each_ref().map(|name| branches.get(name).cloned().unwrap_or_default()).join(" ");
    told.iter()
        .filter(|pair| !is_confirmed(pair))
        .for_each(|pair| eprintln!("false alarm: {pair:?} {}", tips(pair)));
    truth.difference(&told).for_each(|pair| eprintln!("missed: {pair:?} {}", tips(pair)));
    world.excuse_faults().iter().for_each(|fault| eprintln!("fault: {fault}"));
}

pub fn run(args: &[String]) {
    let (mirror, weeks) =
        args.split_first().expect("name a mirror with pull requests, and then the first days of any weeks");
    cost::adopt_orphans();
    let history = History::read(Path::new(mirror));
    let day = |text: &String| {
        format!("{text}T00:00:00Z")
            .parse::<jiff::Timestamp>()
            .expect("a week is given as YYYY-MM-DD")
            .as_second()
    };
    let starts: Vec<i64> =
        if weeks.is_empty() { vec![history.busiest_week()] } else { weeks.iter().map(day).collect() };
    println!(
        "| Week | Branches | Conflict | By trunk | Of those, listed | Precision | Recall | Each pair | One batch | First run | Next run | Peak |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    starts.into_iter().for_each(|start| week(&history, start));
}
