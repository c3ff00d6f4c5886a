//! `duplicates REPOSITORY [--weeks N] [--verbose]`: how often the two signs of duplicate work are right, among pull
//! requests that were in flight together. `docs/internals/duplicates.md` has the method.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::rc::Rc;

use analysis::content::Content;
use analysis::same_change::{FileChange, is_same, is_telling};
use analysis::ticket::{Ticket, in_branch, in_commit};

use crate::support::World;
use crate::support::week::{Finished, History};

const USAGE: &str = "Usage: cargo bench -- duplicates REPOSITORY [--weeks N] [--verbose]";

/// What is known of one pull request.
struct Side {
    number: u32,
    is_merged: bool,
    subject: String,
    tickets: Vec<Ticket>,
    /// The ids of each file's blobs, before and after.
    files: BTreeMap<String, [String; 2]>,
}

/// What is found between two.
struct Pair<'a> {
    sides: [&'a Side; 2],
    ticket: Option<&'a Ticket>,
    is_same_change: bool,
    share_a_file: bool,
}

/// One `git cat-file --batch`, which answers for any number of objects.
struct Objects(Child, BufReader<ChildStdout>);

impl Objects {
    fn of(world: &World, mirror: &Path) -> Self {
        let mut git = world.command("git", mirror);
        git.args(["cat-file", "--batch"]).env("GIT_NO_LAZY_FETCH", "1");
        let mut child = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        Self(child, answers)
    }

    fn get(&mut self, id: &str) -> Content {
        if id.bytes().all(|digit| digit == b'0') {
            return Content::Absent;
        }
        self.0.stdin.as_ref().unwrap().write_all(format!("{id}\n").as_bytes()).unwrap();
        let mut header = String::new();
        self.1.read_line(&mut header).unwrap();
        // A submodule's commit is missing, and so are the largest files of some mirrors.
        let Some(Ok(size)) = header.split_whitespace().nth(2).map(str::parse::<usize>) else {
            return Content::opaque(id.as_bytes());
        };
        let mut bytes = vec![0; size + 1];
        self.1.read_exact(&mut bytes).unwrap();
        if Content::is_text(&bytes) { Content::text(&bytes[..size]) } else { Content::opaque(id.as_bytes()) }
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
}

pub fn run(args: &[String]) {
    let (is_verbose, args): (Vec<&str>, Vec<&str>) =
        args.iter().map(String::as_str).partition(|it| *it == "--verbose");
    let (mirror, weeks) = match args[..] {
        [mirror] => (Path::new(mirror), 520),
        [mirror, "--weeks", weeks] if let Ok(weeks) = weeks.parse() => (Path::new(mirror), weeks),
        _ => {
            eprintln!("{USAGE}");
            std::process::exit(1)
        }
    };
    let (world, history) = (World::new(), History::read(mirror));
    let (pulls, pairs) = history.contemporaries(weeks);
    let mut objects = Objects::of(&world, mirror);
    let sides = pulls.iter().zip(files(&world, mirror, &history, &pulls));
    let sides: Vec<Side> = sides.map(|(pull, files)| side(&history, &mut objects, pull, files)).collect();
    let paths =
        sides.iter().map(|side| side.files.keys().map(String::as_str).filter(|it| is_telling(it)).collect());
    let paths: Vec<BTreeSet<&str>> = paths.collect();

    let mut changes = HashMap::new();
    let compare = |at: &[usize; 2]| {
        let (sides, paths) = (at.map(|at| &sides[at]), at.map(|at| &paths[at]));
        let change = |side: usize, path: &str| {
            let change = changes.entry((at[side], path.to_owned())).or_insert_with(|| {
                let [before, after] = sides[side].files[path].each_ref().map(|id| objects.get(id));
                Rc::new(FileChange::of(path, &before, &after))
            });
            Ok::<_, ()>(change.clone())
        };
        let ticket = sides[1].tickets.iter().find(|ours| sides[0].tickets.iter().any(|it| ours.is(it, &[])));
        let share_a_file = !paths[0].is_disjoint(paths[1]);
        Pair { sides, ticket, share_a_file, is_same_change: share_a_file && is_same(paths, change).unwrap() }
    };
    let pairs: Vec<Pair<'_>> = pairs.iter().map(compare).collect();
    println!("{} pull requests make {} pairs in flight together.", sides.len(), pairs.len());
    print_table(&pairs);
    for pair in pairs.iter().filter(|it| !is_verbose.is_empty() && (it.is_same_change || it.ticket.is_some()))
    {
        let signs = [
            pair.is_same_change.then_some("same-change"),
            pair.ticket.map(|it| &*it.id),
            pair.share_a_file.then_some("common-file"),
        ];
        println!("\n{}", Vec::from_iter(signs.into_iter().flatten()).join(" "));
        for Side { number, is_merged, subject, files, .. } in pair.sides {
            println!(
                "  {number}{} ({} files) {subject}",
                if *is_merged { " merged" } else { "" },
                files.len()
            );
        }
    }
}

fn files(
    world: &World,
    mirror: &Path,
    history: &History,
    pulls: &[Finished],
) -> Vec<BTreeMap<String, [String; 2]>> {
    let id = |at: usize| &history.commits[at].id;
    let spans: String = pulls.iter().map(|pull| format!("{} {}\n", id(pull.tip), id(pull.fork))).collect();
    let list = world.root.join("spans");
    std::fs::write(&list, spans).unwrap();
    let listed =
        world.sh(mirror, &format!("git diff-tree --stdin --always -r --no-renames <'{}'", list.display()));
    let mut all: Vec<BTreeMap<_, _>> = Vec::new();
    for line in listed.lines() {
        match line.split_once('\t').map(|(facts, path)| (Vec::from_iter(facts.split(' ')), path)) {
            Some((facts, path)) => {
                drop(all.last_mut().unwrap().insert(path.to_owned(), [facts[2], facts[3]].map(str::to_owned)))
            }
            None => all.push(BTreeMap::new()),
        }
    }
    assert_eq!(all.len(), pulls.len());
    all
}

fn side(
    history: &History,
    objects: &mut Objects,
    pull: &Finished,
    files: BTreeMap<String, [String; 2]>,
) -> Side {
    let (merges, commits): (Vec<_>, Vec<_>) =
        pull.own.iter().map(|&at| &history.commits[at]).partition(|it| it.parents.len() > 1);
    let mut tickets = Vec::new();
    for commit in &commits {
        let object = objects.get(&commit.id);
        let text = String::from_utf8_lossy(object.bytes().unwrap_or_default());
        tickets.extend(in_commit(text.split_once("\n\n").unwrap_or_default().1));
    }
    // A mirror has no names of branches, but the subjects of merges often do.
    let landed = pull
        .landing
        .and_then(|at| history.commits[at].subject.strip_prefix("Merge pull request")?.split_once('/'));
    let updated = merges.iter().find_map(|it| it.subject.rsplit_once(" into "));
    tickets.extend(in_branch(landed.or(updated).unwrap_or_default().1));
    let subject = commits.first().map(|it| it.subject.clone()).unwrap_or_default();
    Side { number: pull.number, is_merged: pull.landing.is_some(), subject, tickets, files }
}

fn print_table(pairs: &[Pair<'_>]) {
    type Test<'a> = &'a dyn Fn(&Pair<'_>) -> bool;
    let signs: [(&str, Test<'_>); 4] = [
        ("Any", &|_| true),
        ("A common file", &|it| it.share_a_file),
        ("Same ticket", &|it| it.ticket.is_some()),
        ("Same change", &|it| it.is_same_change),
    ];
    let both_merged: Test<'_> = &|it| it.sides.iter().all(|side| side.is_merged);
    println!(
        "\n| Pairs with |{} Both merged |",
        String::from_iter(signs.map(|(title, _)| format!(" {title} |")))
    );
    println!("|---|{}", "--:|".repeat(signs.len() + 1));
    for (title, has) in signs {
        let count = |also: Test<'_>| format!(" {} |", pairs.iter().filter(|it| has(it) && also(it)).count());
        println!(
            "| {title} |{}{}",
            String::from_iter(signs.map(|(_, also)| count(also))),
            count(both_merged)
        );
    }
}
