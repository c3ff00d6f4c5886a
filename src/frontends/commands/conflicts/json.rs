//! The answer of `conflicts --json`. Scripts depend on it, so fields are only ever added.

use analysis::collision::{Place, Verdict};
use analysis::picture::order::order;
use analysis::picture::{Kind, Meeting, Pair, Picture, Side};
use analysis::text::clean;
use analysis::time::iso;
use serde::Serialize;

use crate::services::trouble::Caveats;

#[derive(Serialize)]
pub struct Answer<'a> {
    sides: Vec<WireSide<'a>>,
    pairs: Vec<WirePair<'a>>,
    order: Vec<&'a str>,
    rebases: Vec<Rebase<'a>>,
    #[serde(flatten)]
    caveats: &'a Caveats,
}

#[derive(Serialize)]
struct WireSide<'a> {
    name: &'a str,
    developer: &'a str,
    task: Option<String>,
    presence: &'static str,
    source: &'static str,
    branch: Option<&'a str>,
    this_checkout: bool,
    files: usize,
    uncommitted: bool,
    last_touched: String,
}

#[derive(Serialize)]
struct WirePair<'a> {
    a: &'a str,
    b: &'a str,
    duplicate: bool,
    files: Vec<WireFile<'a>>,
    truncated: bool,
}

#[derive(Serialize)]
struct WireFile<'a> {
    path: &'a str,
    forecast: Verdict,
    kind: Kind,
    lines: &'a [[u32; 2]],
    declarations: &'a [String],
    other_path: Option<&'a str>,
    cause: Option<&'a str>,
    generated: bool,
}

#[derive(Serialize)]
struct Rebase<'a> {
    side: &'a str,
    files: Vec<RebasedFile<'a>>,
}

#[derive(Serialize)]
struct RebasedFile<'a> {
    path: String,
    against: Vec<&'a str>,
}

pub fn answer<'a>(picture: &'a Picture, only: Option<usize>, caveats: &'a Caveats) -> Answer<'a> {
    let (name, steps) = (|at: usize| picture.sides[at].name.as_str(), order(picture));
    let pair = |pair: &'a Pair| {
        let [a, b] = pair.sides.map(name);
        WirePair {
            a,
            b,
            duplicate: pair.duplicate,
            files: pair.files.iter().map(file).collect(),
            truncated: pair.is_cut,
        }
    };
    let rebases = steps.iter().filter(|step| step.must_rebase()).map(|step| {
        let file = |(path, others): (&str, Vec<usize>)| RebasedFile {
            path: path.to_owned(),
            against: others.into_iter().map(name).collect(),
        };
        Rebase { side: name(step.side), files: step.files().into_iter().map(file).collect() }
    });
    Answer {
        sides: picture.sides.iter().map(side).collect(),
        pairs: picture
            .pairs
            .iter()
            .filter(|pair| only.is_none_or(|only| pair.sides.contains(&only)))
            .map(pair)
            .collect(),
        order: steps.iter().map(|step| name(step.side)).collect(),
        rebases: rebases.collect(),
        caveats,
    }
}

fn side(side: &Side) -> WireSide<'_> {
    WireSide {
        name: &side.name,
        developer: &side.author.developer,
        task: side.author.hint.as_deref().map(|hint| clean(hint, 500)),
        presence: side.presence(),
        source: match side.place {
            Place::Here | Place::Checkout(_) => "worktree",
            Place::Elsewhere => "room",
            Place::Branch => "branch",
            Place::Trunk => "trunk",
        },
        branch: side.branch.as_deref(),
        this_checkout: side.is_ours,
        files: side.files,
        uncommitted: side.has_uncommitted,
        last_touched: iso(side.author.ts),
    }
}

fn file(file: &Meeting) -> WireFile<'_> {
    WireFile {
        path: &file.path,
        forecast: file.verdict,
        kind: file.kind,
        lines: &file.lines,
        declarations: &file.declarations,
        other_path: file.other_path.as_deref(),
        cause: file.cause.as_deref(),
        generated: file.generated.is_some(),
    }
}
