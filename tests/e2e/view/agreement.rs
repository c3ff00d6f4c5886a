//! The hook, `check`, `status`, `conflicts`, MCP, the view and the server give one verdict.
//!
//! Each numbered folder is a scene, and each answer is boiled down to the gravest verdict in each scene.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::sides::Page;
use crate::histories::seeds;
use crate::support::machines::{Fleet, Machine, eventually};
use crate::support::scenes;

/// Few enough for every list to show them all.
const SCENES: usize = 14;

/// What we do in a scene, what they do, and the verdict. Each starts with a file `a` of twenty lines.
const TABLE: [(&str, &str, &str); 11] = [
    ("line 5 ours", "line 5 theirs", "conflict"),
    ("line 5 ours", "line 6 theirs", "conflict"),
    ("line 5 ours", "line 7 theirs", "clean"),
    ("line 5 both; line 15 ours", "line 5 both; line 10 theirs", "clean"),
    ("line 5 ours", "rm a", "conflict"),
    ("echo ours >new", "echo theirs >new", "conflict"),
    ("printf 'ours\\0' >a", "printf 'theirs\\0' >a", "unknown"),
    ("chmod +x a", "rm a", "conflict"),
    ("line 5 ours", "mv a b", "clean"),
    ("mv a b", "mv a c", "conflict"),
    ("line 5 ours", "true", "clean"),
];

#[derive(Debug, Clone, Copy, PartialEq)]
enum Where {
    Worktree,
    FetchedBranch,
    OtherMachine,
}

/// The scenes with a verdict graver than `clean`. Silence and `clean` both tell an agent to go ahead.
type Verdicts = BTreeMap<usize, &'static str>;

fn gravest<'a>(said: impl IntoIterator<Item = (&'a str, &'a str)>) -> Verdicts {
    let mut verdicts = Verdicts::new();
    for (path, words) in said {
        let scene = path.split('/').next().unwrap().parse().expect(path);
        if words.contains("conflict") {
            verdicts.insert(scene, "conflict");
        } else if words.contains("unknown") || words.contains("cannot be compared") {
            verdicts.entry(scene).or_insert("unknown");
        }
    }
    verdicts
}

fn of_list(list: &Value, path: &str, verdict: &str) -> Verdicts {
    gravest(
        list.as_array().unwrap().iter().map(|it| (it[path].as_str().unwrap(), it[verdict].as_str().unwrap())),
    )
}

/// `None` until the view has looked at the repository.
fn of_page(page: &Page) -> Option<Verdicts> {
    Some(of_list(&page.files()?.into_iter().map(|(_, file)| file).collect(), "path", "trouble"))
}

fn of_advisories(paths: &[&str], advisory: impl Fn(&str) -> String) -> Verdicts {
    let said: Vec<_> = paths.iter().map(|path| (*path, advisory(path))).collect();
    let said: Vec<_> = said
        .into_iter()
        .map(|(path, text)| (path, text.replace("will conflict", "Forecast: conflict")))
        .collect();
    gravest(
        said.iter().flat_map(|(path, text)| text.split("Forecast: ").skip(1).map(|rest| (*path, &rest[..8]))),
    )
}

/// The lines of an MCP answer that begin with a path.
fn of_prose(text: &str) -> Verdicts {
    gravest(text.split("\n- ").skip(1).map(|item| (item, item.split("\n\n").next().unwrap())))
}

/// Builds the two sides, and gives what everyone on our machine agrees on, and what the server says.
fn ask_everyone(
    theirs: Where,
    lay_out: impl FnOnce(&Path),
    mut work: impl FnMut(&Machine, &Path, usize),
) -> [Verdicts; 2] {
    let (fleet, server) = Fleet::on("server.db");
    let (alice, link) = fleet.founder(&[]);
    lay_out(&alice.shop);
    alice.sh("git add -A && git commit -qm Scenes && git push -q && git switch -qc ours");
    let bob = if theirs == Where::OtherMachine { fleet.member("bob", &link) } else { fleet.machine("bob") };
    let (them, there) = match theirs {
        Where::Worktree => (&alice, alice.world.worktree(&alice.shop, "theirs")),
        _ => (&bob, bob.shop.clone()),
    };
    them.world.sh(&there, "git checkout -qB theirs");
    for (side, (machine, top)) in [(&alice, &alice.shop), (them, &there)].into_iter().enumerate() {
        work(machine, top, side);
        machine.world.sh(top, "git add -A && git commit -qm Work");
        machine.world.settle();
    }
    match theirs {
        Where::FetchedBranch => drop((bob.sh("git push -q origin theirs"), alice.sh("git fetch -q"))),
        Where::OtherMachine => {
            [&bob, &alice].map(|it| (it.run(&["status"]).ok(), it.sync())).iter().for_each(drop)
        }
        Where::Worktree => drop((alice.world.status(&there), alice.sync())),
    }

    let checked = alice.run(&["check", "--json"]).ok().json();
    let files =
        || checked["files"].as_array().unwrap().iter().map(|file| (file["path"].as_str().unwrap(), file));
    let forecasts =
        files().flat_map(|(path, file)| file["holders"].as_array().unwrap().iter().map(move |it| (path, it)));
    let agreed = gravest(forecasts.map(|(path, holder)| (path, holder["forecast"].as_str().unwrap())));
    let agree = |who: &str, verdicts| {
        assert_eq!(agreed, verdicts, "`check` and {who}, with their work as {theirs:?}")
    };

    let session = alice.session();
    // To read a link is to read the file that it leads to.
    let (links, readable): (Vec<&str>, Vec<&str>) =
        files().map(|(path, _)| path).partition(|path| alice.shop.join(path).is_symlink());
    let of_links =
        || agreed.iter().filter(|(scene, _)| links.iter().any(|link| link.starts_with(&format!("{scene}/"))));
    let mut by_hook = of_advisories(&readable, |path| session.read(path).note);
    by_hook.extend(of_links());
    agree("the hook", by_hook);
    agree("status", of_list(&alice.world.status(&alice.shop)["contested_files"], "file_path", "forecast"));
    if theirs == Where::Worktree {
        agree(
            "status there",
            of_list(&alice.world.status(&there)["contested_files"], "file_path", "forecast"),
        );
    }
    let mcp = session.mcp();
    agree("list_contested_files", of_prose(&mcp.says("list_contested_files", json!({}), &[])));
    let forecast = |path: &str| mcp.says("forecast_paths", json!({"paths": [path]}), &[]);
    let mut by_tool = of_advisories(&readable, forecast);
    by_tool.extend(of_links());
    agree("forecast_paths", by_tool);
    mcp.close();

    let pairs = alice.run(&["conflicts", "--json"]).ok().json()["pairs"].take();
    let met = pairs.as_array().unwrap().iter().flat_map(|pair| pair["files"].as_array().unwrap().clone());
    agree("conflicts", of_list(&met.collect(), "path", "forecast"));

    let page = Page::local(&alice.world, &alice.shop);
    eventually(&format!("the view's agreement with {agreed:?}"), || of_page(&page).as_ref() == Some(&agreed));
    [agreed, of_page(&Page::at_join_link(server.anonymous(), &link)).unwrap()]
}

#[test]
fn everyone_gives_the_verdicts_of_the_table() {
    let lay_out = |top: &Path| {
        for scene in 0..TABLE.len() {
            fs::create_dir(top.join(scene.to_string())).unwrap();
            fs::write(
                top.join(format!("{scene}/a")),
                String::from_iter((1..=20).map(|n| format!("{scene}.{n}\n"))),
            )
            .unwrap();
        }
    };
    let work = |machine: &Machine, top: &Path, side: usize| {
        let steps =
            TABLE.iter().enumerate().map(|(scene, row)| format!("(cd {scene}; {})\n", [row.0, row.1][side]));
        let line = r#"line() { sed "$1s/.*/$2/" a >tmp && mv tmp a; }"#;
        machine.world.sh(top, &format!("{line}\n{}", String::from_iter(steps)));
    };
    let expected: Verdicts =
        TABLE.iter().map(|row| row.2).enumerate().filter(|(_, it)| *it != "clean").collect();
    for theirs in [Where::Worktree, Where::FetchedBranch, Where::OtherMachine] {
        let [agreed, server] = ask_everyone(theirs, lay_out, work);
        assert_eq!(agreed, expected, "with their work as {theirs:?}");
        // Nobody tells a server of a branch that is only fetched.
        assert_eq!(
            server,
            if theirs == Where::FetchedBranch { Verdicts::new() } else { agreed },
            "{theirs:?}"
        );
    }
}

/// The server is left out: it has no repository, and so knows nothing of merge drivers or moved folders.
#[test]
fn everyone_on_one_machine_agrees_about_random_work() {
    let trim = |top: &Path| {
        (SCENES..scenes::SCENES).for_each(|scene| drop(fs::remove_dir_all(top.join(scene.to_string()))))
    };
    for seed in seeds() {
        for (round, theirs) in
            [Where::Worktree, Where::FetchedBranch, Where::OtherMachine].into_iter().enumerate()
        {
            let mut rng = fastrand::Rng::with_seed(3 * seed + round as u64);
            let mut first = rng.fork();
            let lay_out = |top: &Path| (scenes::lay_out(top, &mut first), trim(top)).1;
            let work = |_: &Machine, top: &Path, _| (scenes::work(top, 100, &mut rng), trim(top)).1;
            let [agreed, _] = ask_everyone(theirs, lay_out, work);
            assert!(!agreed.is_empty() && agreed.len() < SCENES, "seed {seed} tries too little: {agreed:?}");
        }
    }
}
