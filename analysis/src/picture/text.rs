//! The picture as lines of text, for a terminal or an agent. Past a screenful it shows the gravest and counts the rest.

use super::order::{Step, order};
use super::report::{NOT_ALL_COMPARED, Options, Sections, facts, nature, place};
use super::{Kind, Meeting, Pair, Picture};
use crate::collision::Verdict;
use crate::text::{count, cut, listed, paths, printable, quote};

const MAX_PAIRS: usize = 15;
const MAX_MINOR_PAIRS: usize = 8;
const MAX_FILES: usize = 4;
const MAX_STEPS: usize = 15;
/// The sides that are named in a list.
const MAX_LISTED: usize = 30;

/// How a piece of the text should stand out, where it can.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Title,
    Bad,
    Caution,
    Faint,
}

struct Page<'a> {
    picture: &'a Picture,
    options: Options,
    paint: &'a dyn Fn(Tone, String) -> String,
    lines: Vec<String>,
}

fn name(name: &str) -> String {
    cut(&printable(name), 200)
}

pub fn text(picture: &Picture, options: Options, paint: &dyn Fn(Tone, String) -> String) -> String {
    let all = Sections::of(picture, options.only);
    let mut page = Page { picture, options, paint, lines: vec![all.summary(picture, options.only, &name)] };
    page.pairs("Conflicts", Tone::Bad, (&all.conflicts, MAX_PAIRS), |file| file.verdict == Verdict::Conflict);
    if all.conflicts.len() > MAX_PAIRS {
        page.title("Files with the most conflicts");
        for (path, pairs) in Sections::busiest(&all.conflicts).into_iter().take(MAX_FILES + 1) {
            page.lines.push(format!("  {}  {}", name(path), paint(Tone::Faint, count(pairs, "pair"))));
        }
    }
    if all.regenerated.len() > MAX_MINOR_PAIRS {
        let files: Vec<&str> =
            Sections::busiest(&all.regenerated).into_iter().map(|(path, _)| path).collect();
        page.title("Conflicts in lock files and generated files alone");
        page.lines.push(format!(
            "  {}, in {}",
            count(all.regenerated.len(), "pair"),
            paths(&files, MAX_FILES)
        ));
    } else {
        let (title, pairs) =
            ("Conflicts in lock files and generated files alone", (&all.regenerated[..], MAX_MINOR_PAIRS));
        page.pairs(title, Tone::Caution, pairs, |file| file.verdict == Verdict::Conflict);
    }
    page.pairs("Names that break", Tone::Caution, (&all.breaks, MAX_MINOR_PAIRS), |file| {
        file.kind == Kind::Symbol
    });
    page.pairs("No forecast", Tone::Caution, (&all.unknown, MAX_MINOR_PAIRS), |file| {
        file.verdict == Verdict::Unknown
    });
    page.pairs("Largely the same change", Tone::Caution, (&all.duplicates, MAX_MINOR_PAIRS), |_| false);
    page.order();
    page.lines.join("\n")
}

impl Page<'_> {
    fn title(&mut self, title: &str) {
        self.lines.extend([String::new(), (self.paint)(Tone::Title, title.to_owned())]);
    }

    fn more(&mut self, indent: &str, (all, most): (usize, usize), noun: &str) {
        if all > most {
            let more = format!("and {}", count(all - most, &format!("more {noun}")));
            self.lines.push(format!("{indent}{}", (self.paint)(Tone::Faint, more)));
        }
    }

    fn pairs(
        &mut self,
        title: &str,
        tone: Tone,
        (pairs, most): (&[&Pair], usize),
        is_shown: fn(&Meeting) -> bool,
    ) {
        if !pairs.is_empty() {
            self.title(title);
        }
        for pair in pairs.iter().take(most) {
            let [a, b] = pair.sides.map(|at| (self.paint)(tone, name(&self.picture.sides[at].name)));
            self.lines.push(format!("  {a} and {b}"));
            let files: Vec<&Meeting> = pair.files.iter().filter(|file| is_shown(file)).collect();
            for file in files.iter().take(MAX_FILES) {
                let moved = file.other_path.as_deref().filter(|_| file.kind != Kind::Symbol);
                let path = [Some(name(&file.path)), moved.map(name)]
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join(" or ");
                let place = place(file).map(|place| format!(", {place}")).unwrap_or_default();
                let why = file.cause.as_deref().map_or(nature(file).to_owned(), printable);
                self.lines.push(format!("    {path}{place}  {}", (self.paint)(Tone::Faint, why)));
            }
            self.more("    ", (files.len(), MAX_FILES), "file");
            if pair.is_cut && !files.is_empty() {
                self.lines.push(format!("    {}", (self.paint)(Tone::Faint, NOT_ALL_COMPARED.to_owned())));
            }
        }
        self.more("  ", (pairs.len(), most), "pair");
    }

    fn order(&mut self) {
        let steps: Vec<(usize, Step<'_>)> = (1..).zip(order(self.picture)).collect();
        let is_wanted =
            |(_, step): &&(usize, Step<'_>)| self.options.only.is_none_or(|only| only == step.side);
        let (late, free): (Vec<_>, Vec<_>) =
            steps.iter().filter(is_wanted).partition(|(_, step)| step.must_rebase());
        if !free.is_empty() {
            let mut meetings = free.iter().flat_map(|(_, step)| &step.meets).flat_map(|pair| &pair.files);
            let known = if meetings.any(|file| file.verdict == Verdict::Unknown) { "known " } else { "" };
            let first = if late.is_empty() { "" } else { " first," };
            self.title(&format!("Merge{first} with no {known}conflict"));
        }
        if free.len() > MAX_STEPS {
            let mut names: Vec<_> = free.iter().map(|(_, step)| &self.picture.sides[step.side]).collect();
            names.sort_by_key(|side| !side.is_ours);
            let names: Vec<&String> = names.into_iter().map(|side| &side.name).collect();
            let list = format!("{}: {}", count(names.len(), "side"), listed(&names, MAX_LISTED, 200));
            self.lines.extend(wrapped(&list).into_iter().map(|line| format!("  {line}")));
        } else {
            free.iter().for_each(|(number, step)| self.step(*number, step));
        }
        if !late.is_empty() {
            self.title(if free.is_empty() { "Rebase before merging" } else { "Then rebase, and merge" });
        }
        let is_shown = |at: usize, side: usize| at < MAX_STEPS || self.picture.sides[side].is_ours;
        let shown: Vec<_> =
            late.iter().enumerate().filter(|(at, (_, step))| is_shown(*at, step.side)).collect();
        shown.iter().for_each(|(_, (number, step))| self.step(*number, step));
        self.more("  ", (late.len(), shown.len()), "side");
    }

    fn step(&mut self, number: usize, step: &Step<'_>) {
        let (sides, Options { now, show_hints, .. }) = (&self.picture.sides, self.options);
        let side = &sides[step.side];
        let task = side
            .author
            .hint
            .as_deref()
            .filter(|_| show_hints)
            .map(|task| format!("  \"{}\"", quote(task, 60)));
        let facts = (self.paint)(
            Tone::Faint,
            facts(side, now).iter().map(|it| quote(it, 80)).collect::<Vec<_>>().join(" · "),
        );
        self.lines.push(format!("  {number:>2}. {}{}  {facts}", name(&side.name), task.unwrap_or_default()));
        let files = step.files();
        for (path, others) in files.iter().take(MAX_FILES) {
            let others: Vec<&String> = others.iter().map(|at| &sides[*at].name).collect();
            self.lines.push(format!("        {}, against {}", name(path), listed(&others, 3, 200)));
        }
        self.more("        ", (files.len(), MAX_FILES), "file");
    }
}

fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() < 96) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
