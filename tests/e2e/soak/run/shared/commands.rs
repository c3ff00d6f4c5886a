//! The commands that put work at risk, spelled out for the checkout as it stands.

use fastrand::Rng;

use super::tree::State;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Reset,
    CheckoutAll,
    Restore,
    Clean,
    Stash,
    Pop,
    Drop,
    Remove,
    RemoveGlob,
    Move,
    MoveFolder,
    Stage,
    Commit,
    Switch,
}

/// One pass runs each of these once. They come in pairs where the second needs the first.
pub const PASS: [&[Kind]; 12] = [
    &[Kind::Reset],
    &[Kind::CheckoutAll],
    &[Kind::Restore],
    &[Kind::Clean],
    &[Kind::Stash, Kind::Pop],
    &[Kind::Stash, Kind::Drop],
    &[Kind::Remove],
    &[Kind::RemoveGlob],
    &[Kind::Move, Kind::Reset],
    &[Kind::MoveFolder],
    &[Kind::Stage, Kind::Commit],
    &[Kind::Switch],
];

/// What the person does with no hook to stop them, one in each pass.
pub const BY_HAND: [&str; 4] = [
    "git reset -q --hard && git clean -qfd",
    "git checkout .",
    "git stash -u && git stash drop",
    "rm -rf src && git checkout .",
];

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').unwrap().0
}

impl Kind {
    /// `file` is the one to aim at, and `step` makes new names.
    pub fn spell(self, file: &str, step: usize, state: &State, random: &mut Rng) -> String {
        let folder = folder_of(file);
        let mover = if state.index.contains_key(file) && random.bool() { "git mv" } else { "mv" };
        let spellings = match self {
            Self::Reset => vec!["git reset --hard".into(), format!("git -C {folder} reset --hard HEAD")],
            Self::CheckoutAll => vec!["git checkout .".into(), format!("cd {folder} && git checkout -- .")],
            Self::Restore => vec![format!("git restore {file}"), "git restore --staged --worktree .".into()],
            Self::Clean => vec!["git clean -fd".into(), format!("git clean -f {folder}")],
            Self::Stash => vec!["git stash".into(), "git stash -u".into()],
            Self::Pop => vec!["git stash pop".into()],
            Self::Drop => vec!["git stash drop".into(), "git stash clear".into()],
            Self::Remove => vec![format!("rm {file}")],
            Self::RemoveGlob => vec![format!("rm {folder}/*.ts"), "rm -f src/*/new*.ts".into()],
            Self::Move => vec![format!("{mover} {file} {folder}/moved{step}.ts")],
            Self::MoveFolder => vec![format!("{mover} {folder} src/area{step}")],
            Self::Stage => vec![format!("git add {file}"), "git add -A".into()],
            Self::Commit => vec!["git add -A && git commit -qm Work".into(), "git commit -qam Work".into()],
            Self::Switch => vec![
                format!("git switch -c topic{step}"),
                "git switch -".into(),
                "git switch --discard-changes -".into(),
            ],
        };
        random.choice(spellings).unwrap()
    }
}
