//! The manual, held to the product: the guides' commands print what they show, and every link leads somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{PROJECT, World};

const NEXT_STEP: &str = "@@ next step @@\n";

/// Each `sh` block of a page, with the `text` block that shows its output.
fn steps(page: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(format!("{PROJECT}/docs/{page}")).unwrap();
    let mut steps: Vec<(String, String)> = Vec::new();
    for block in text.split("\n```").skip(1).step_by(2) {
        match block.split_once('\n') {
            Some(("sh", script)) => steps.push((script.to_owned(), String::new())),
            Some(("text", shown)) => steps.last_mut().unwrap().1 = shown.to_owned(),
            _ => {}
        }
    }
    assert!(steps.iter().any(|(_, shown)| !shown.is_empty()), "{page} shows no output");
    steps
}

/// In what a page shows, `…` stands for any text.
fn fits(shown: &str, line: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else { return shown == line };
    line.strip_prefix(start)
        .is_some_and(|line| (0..=line.len()).any(|at| line.get(at..).is_some_and(|end| fits(rest, end))))
}

#[test]
fn the_guide_and_the_troubleshooting_page_work_as_written() {
    let mut all = steps("guide.md");
    // The guide's last two steps clean up.
    let before_cleaning = all.len() - 2;
    all.splice(before_cleaning..before_cleaning, steps("troubles.md"));
    let script: String = all.iter().map(|(script, _)| format!("echo {NEXT_STEP}{script}\n")).collect();

    let world = World::new();
    let ran = world
        .run(world.command("bash", &world.root).args(["-ec", &format!("exec 2>&1\n{script}")]), b"")
        .ok();
    let outputs: Vec<&str> = ran.stdout.split(NEXT_STEP).skip(1).collect();
    assert_eq!(outputs.len(), all.len());
    for ((script, shown), output) in all.iter().zip(outputs) {
        for shown in shown.lines().filter(|line| !line.is_empty()) {
            assert!(
                output.lines().any(|line| fits(shown, line)),
                "{script}\nprinted no `{shown}`:\n{output}"
            );
        }
    }
}

fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("\n```").step_by(2).collect()
}

/// As GitHub makes them from headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let letters = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        letters.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_leads_somewhere() {
    let folders =
        ["", "docs", "docs/internals"].map(|folder| fs::read_dir(Path::new(PROJECT).join(folder)).unwrap());
    let files = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let pages: Vec<PathBuf> = files.filter(|path| path.extension().is_some_and(|it| it == "md")).collect();
    let mut broken = Vec::new();
    for page in &pages {
        let text = prose(page);
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !target.exists() || !(anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor)) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(pages.len() > 20 && broken.is_empty(), "{broken:#?}");
}
