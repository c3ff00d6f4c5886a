//! `accuracy REPOSITORY [--merges N]`: the forecast against `git merge-tree`, on a repository's real merges.

use std::path::Path;

use crate::support::merges::{Merge, Source};
use crate::support::replay::{EVIDENCE, LAYOUTS, Outcome};

pub fn run(args: &[String]) {
    let (repository, most) = match args {
        [repository] => (repository, Ok(1000)),
        [repository, flag, count] if flag == "--merges" => (repository, count.parse()),
        _ => usage(),
    };
    let source = Source::open(Path::new(repository));
    let listed = source.newest(most.unwrap_or_else(|_| usage()));
    let merges: Vec<Merge> = listed.iter().filter_map(|ids| source.merge(ids)).collect();
    let files = || merges.iter().flat_map(|merge| &merge.files);
    println!("{repository} at {}", source.head);
    println!(
        "{} merges; {} left out for having no base or several",
        listed.len(),
        listed.len() - merges.len()
    );
    println!(
        "{} files changed on both sides, {} of them in conflict; {} conflicts at other paths\n",
        files().count(),
        files().filter(|file| file.conflicts).count(),
        merges.iter().map(|merge| merge.other_conflicts).sum::<usize>()
    );
    println!(
        "| Layout | Evidence | Files | Conflicts | False alarms | Missed | Of those, unknown | Precision | Recall |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    let (mut all, mut remarks) = (Vec::new(), Vec::new());
    for layout in LAYOUTS {
        let outcomes = layout.replay(&source, &merges);
        print_rows(layout.name, &outcomes);
        let quarrels = files().filter(|file| layout.quarrels_with_trunk(file)).count();
        remarks.extend(
            (quarrels > 0)
                .then(|| format!("{}: {quarrels} files left out for conflicting with trunk", layout.name)),
        );
        for outcome in outcomes.iter().filter(|outcome| !outcome.is_right(0) || !outcome.is_right(1)) {
            let (git, [text, footprints]) =
                (if outcome.conflicts { "conflict" } else { "clean" }, outcome.forecasts);
            remarks.push(format!(
                "{}: {}: git {git}, full text {text}, footprints {footprints}",
                layout.name, outcome.file
            ));
        }
        all.extend(outcomes);
    }
    print_rows("all", &all);
    println!("\n{}", remarks.join("\n"));
}

fn usage() -> ! {
    eprintln!("Usage: cargo bench -- accuracy REPOSITORY [--merges N]");
    std::process::exit(1)
}

/// An `unknown` counts against the forecast: as a miss where git conflicts, and as a false alarm where it does not.
fn print_rows(layout: &str, outcomes: &[Outcome]) {
    for (at, evidence) in EVIDENCE.iter().enumerate() {
        let count = |test: &dyn Fn(&Outcome) -> bool| outcomes.iter().filter(|outcome| test(outcome)).count();
        let conflicts = count(&|outcome| outcome.conflicts);
        let missed = count(&|outcome| outcome.conflicts && !outcome.is_right(at));
        let false_alarms = count(&|outcome| !outcome.conflicts && !outcome.is_right(at));
        let unknown = count(&|outcome| outcome.forecasts[at] == "unknown");
        let found = conflicts - missed;
        let share =
            |of: usize| if of == 0 { "-".to_owned() } else { format!("{:.4}", found as f64 / of as f64) };
        println!(
            "| {layout} | {evidence} | {} | {conflicts} | {false_alarms} | {missed} | {unknown} | {} | {} |",
            outcomes.len(),
            share(found + false_alarms),
            share(conflicts)
        );
    }
}
