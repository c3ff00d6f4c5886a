//! `cargo bench -- real REPOSITORY [--branches N]… [--rounds N] [--keep]`: what agentmash costs on real history.
//!
//! `REPOSITORY` is a mirror of a public project, with its pull requests under `refs/pull/*/head`. It is only read.
//! The newest of them become fetched branches, and each tip is committed again today, so that none is too old to count.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};

use crate::cost::{self, Cost};
use crate::support::{Session, World, binary};
use crate::timing::rounds;

const SOURCES: [&str; 8] = ["ts", "tsx", "js", "mjs", "py", "rs", "go", "c"];

struct Project {
    world: World,
    shop: PathBuf,
    /// L: one `git diff --name-only` for each branch.
    listing: Cost,
    /// The source files, those that most branches change first, each with their number.
    files: Vec<(String, usize)>,
}

impl Project {
    fn new(mirror: &Path, branches: usize) -> Self {
        let mut world = World::new();
        world.set("GIT_NO_LAZY_FETCH", "1");
        let shop = world.root.join("shop");
        let ask = |args: &str| world.sh(mirror, &format!("git {args}"));
        world.borrow_objects(&shop, Path::new(&ask("rev-parse --path-format=absolute --git-path objects")));
        let pulls = ask(&format!(
            "for-each-ref --sort=-version:refname --count={branches} --format='%(objectname) %(tree) %(parent)' 'refs/pull/*/head'"
        ));
        assert_eq!(pulls.lines().count(), branches, "the repository has too few pull requests");
        let now = UNIX_EPOCH.elapsed().unwrap().as_secs();
        let mut stream = format!("reset refs/remotes/origin/main\nfrom {}\n", ask("rev-parse HEAD"));
        for (at, pull) in pulls.lines().enumerate() {
            let [_, tree, parents @ ..] = &pull.split_whitespace().collect::<Vec<_>>()[..] else {
                panic!("{pull}")
            };
            let who = format!("Dev <dev{}@example.com> {} +0000", at % 40, now - 3600 - 60 * at as u64);
            stream += &format!("commit refs/remotes/origin/pull-{at}\ncommitter {who}\ndata 4\nWork\n");
            for (at, parent) in parents.iter().enumerate() {
                stream += &format!("{} {parent}\n", if at == 0 { "from" } else { "merge" });
            }
            stream += &format!("M 040000 {tree} \"\"\n");
        }
        world.run(world.command("git", &shop).args(["fast-import", "--quiet"]), stream.as_bytes()).ok();
        world.sh(
            &shop,
            "git remote add origin https://example.com/project.git && git pack-refs --all
             git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
             git checkout -q --no-track -b ours origin/main
             agentmash init >/dev/null && git add -f .claude && git add -A && git commit -qm 'Add agentmash'
             git update-ref refs/remotes/origin/main HEAD",
        );
        world.sh(&shop, "rm -r ~/.agentmash/rooms ~/.agentmash/run/rooms; sleep 1; git status -s");

        let (mut listing, mut changed) = (Cost::default(), BTreeMap::<String, usize>::new());
        for at in 0..branches {
            let range = format!("origin/main...origin/pull-{at}");
            let one = cost::of(world.command("git", &shop).args(["diff", "--name-only", &range]), "");
            one.stdout.lines().for_each(|path| *changed.entry(path.to_owned()).or_default() += 1);
            listing.add(&one);
        }
        let is_source = |path: &&str| path.rsplit_once('.').is_some_and(|(_, end)| SOURCES.contains(&end));
        let tracked = world.sh(&shop, "git ls-files");
        let counted = tracked
            .lines()
            .filter(is_source)
            .map(|path| (path.to_owned(), changed.get(path).copied().unwrap_or(0)));
        let mut files: Vec<_> = counted.filter(|(path, _)| editable(&shop.join(path)).len() >= 100).collect();
        files.sort_by_key(|(_, branches)| std::cmp::Reverse(*branches));
        Self { world, shop, listing, files }
    }

    fn run(&self, script: &str) -> Cost {
        cost::of(self.world.command("sh", &self.shop).args(["-ec", script]), "")
    }

    fn program(&self, program: impl AsRef<std::ffi::OsStr>, args: &[&str]) -> Cost {
        cost::of(self.world.command(program, &self.shop).args(args), "")
    }

    fn check(&self, path: &str) -> Cost {
        let cost = self.program(binary(), &["check", "--json", path]);
        let answer: Value = serde_json::from_str(&cost.stdout).unwrap();
        assert!(answer["unseen"] == json!([]) && answer["files"][0]["path"] == path, "{answer}");
        cost
    }

    /// As a fetch would: trunk gains a commit that changes one source file.
    fn move_trunk(&self, round: usize) {
        let path = &self.files[self.files.len() / 2 + round].0;
        self.run(&format!(
            "export GIT_INDEX_FILE=.git/moving; git read-tree origin/main
             blob=$( (git show 'origin/main:{path}'; echo) | git hash-object -w --stdin)
             git update-index --cacheinfo 100644,$blob,'{path}'
             git update-ref refs/remotes/origin/main $(git commit-tree -p origin/main -m Move $(git write-tree))"
        ));
    }

    /// An edit of one line of a function, at a place that differs from round to round.
    fn edit(&self, path: &str, round: usize) -> Value {
        let lines = editable(&self.shop.join(path));
        let line = &lines[fastrand::Rng::with_seed(round as u64).usize(..lines.len())];
        json!({"file_path": self.shop.join(path), "old_string": format!("\n{line}\n"), "new_string": format!("\n{line}\n{line}\n")})
    }

    /// Each edit comes from a new session that has read the file, so nothing is saved by having been said before.
    fn before_an_edit(&self, path: &str, rounds: usize) -> Cost {
        let one = |round| {
            let session = self.world.session(&self.shop, &format!("{path}-{round}"));
            tool(&session, "PostToolUse", "Read", json!({"file_path": self.shop.join(path)}));
            let cost = tool(&session, "PreToolUse", "Edit", self.edit(path, round));
            hook(&session, "SessionEnd", json!({"reason": "other"}));
            cost
        };
        Cost::median((0..rounds).map(one).collect())
    }

    /// A start, 5 prompts, 20 reads, 20 edits, 20 commands, 2 commits and a fetch. It works in the busiest file, and in
    /// nine others from all over the ranking.
    fn session(&self) -> Cost {
        let session = self.world.session(&self.shop, "whole");
        let mut total = hook(&session, "SessionStart", json!({"source": "startup"}));
        for step in 0..20 {
            let path = &self.files[step % 10 * self.files.len() / 10].0;
            let (file, edit) = (self.shop.join(path), self.edit(path, step));
            let mut costs =
                Vec::from_iter((step % 4 == 0).then(|| {
                    hook(&session, "UserPromptSubmit", json!({"prompt": format!("Do task {step}")}))
                }));
            costs.extend(
                ["PreToolUse", "PostToolUse"]
                    .map(|event| tool(&session, event, "Read", json!({"file_path": file}))),
            );
            costs.push(tool(&session, "PreToolUse", "Edit", edit.clone()));
            let [old, new] = ["old_string", "new_string"].map(|name| edit[name].as_str().unwrap());
            fs::write(&file, fs::read_to_string(&file).unwrap().replacen(old, new, 1)).unwrap();
            costs.push(tool(&session, "PostToolUse", "Edit", edit.clone()));
            let command = match step {
                9 | 19 => "git commit -qam Work",
                14 => "git fetch",
                _ => "npm test",
            };
            costs.push(tool(&session, "PreToolUse", "Bash", json!({"command": command})));
            match step {
                9 | 19 => costs.push(self.run(command)),
                14 => self.move_trunk(step),
                _ => (),
            }
            costs.push(tool(&session, "PostToolUse", "Bash", json!({"command": command})));
            costs.extend((step % 4 == 3).then(|| hook(&session, "Stop", json!({}))));
            costs.iter().for_each(|cost| total.add(cost));
        }
        total
    }
}

/// The indented lines that a file has only once, which an edit can quote.
fn editable(file: &Path) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap_or_default();
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    text.lines().for_each(|line| *counts.entry(line).or_default() += 1);
    let is_fit = |line: &&str| counts[line] == 1 && (line.starts_with("    ") || line.starts_with('\t'));
    text.lines().filter(|_| !text.contains('\r')).filter(is_fit).map(str::to_owned).collect()
}

fn hook(session: &Session<'_>, event: &str, fields: Value) -> Cost {
    let mut total = Cost::default();
    for entry in session.entries(event, fields["tool_name"].as_str()) {
        total.add(&cost::of(&mut session.command(&entry), &session.payload(event, &fields).to_string()));
    }
    total
}

fn tool(session: &Session<'_>, event: &str, name: &str, input: Value) -> Cost {
    hook(session, event, json!({"tool_name": name, "tool_input": input}))
}

pub fn run(args: &[String]) {
    let mirror = Path::new(args.first().expect("name a repository")).canonicalize().unwrap();
    let asked = args.windows(2).filter(|pair| pair[0] == "--branches").map(|pair| pair[1].parse().unwrap());
    let sizes = Some(Vec::from_iter(asked)).filter(|sizes| !sizes.is_empty()).unwrap_or(vec![30, 300, 3000]);
    let rounds = rounds(args, 15);
    cost::adopt_orphans();
    for branches in sizes {
        let mut project = Project::new(&mirror, branches);
        if args.iter().any(|arg| arg == "--keep") {
            eprintln!("Keeping {}", project.world.keep().display());
        }
        // A declaration file is all interface, so its users are in it even where nobody has changed it.
        let quietest = project.files.iter().rfind(|(path, _)| !path.ends_with(".d.ts")).unwrap();
        let ((busiest, in_it), (quiet, in_quiet)) = (&project.files[0], quietest);
        let unit = Cost::median((0..31).map(|_| project.program("git", &["rev-parse", "HEAD"])).collect());
        let (g, l) = (("G", unit.milliseconds), ("L", project.listing.milliseconds));
        println!(
            "\n{branches} branches, {in_it} in {busiest} and {in_quiet} in {quiet}. G is {:.2} ms and L {:.0} ms.\n",
            g.1, l.1
        );
        println!("| Case | Processor time | In units | Peak memory |\n|---|--:|--:|--:|");
        let row = |name: &str, cost: Cost, (unit, size): (&str, f64)| {
            let Cost { milliseconds, peak_megabytes, .. } = cost;
            println!(
                "| {name} | {milliseconds:.1} ms | {:.2} {unit} | {peak_megabytes:.0} MB |",
                milliseconds / size
            );
        };
        row("The first `check` of the busiest file", project.check(busiest), l);
        let next = |round| {
            project.move_trunk(round);
            project.check(busiest)
        };
        row("The next, after trunk moves by one commit", Cost::median((0..3).map(next).collect()), l);
        // Whatever a machine does only once is not part of any one edit or session.
        row(
            "The first session's start",
            hook(
                &project.world.session(&project.shop, "first"),
                "SessionStart",
                json!({"source": "startup"}),
            ),
            l,
        );
        row("Before an edit of the busiest file", project.before_an_edit(busiest, rounds), g);
        row("Before an edit where nobody is", project.before_an_edit(quiet, rounds), g);
        row("A whole session", project.session(), g);
        match project.world.command("clash", &project.shop).arg("--version").output() {
            Ok(_) => {
                row("`clash check` of the busiest file", project.program("clash", &["check", busiest]), g)
            }
            Err(_) => eprintln!("`clash` is not on PATH, so it is left out"),
        }
    }
}
