//! The rule that picks how the client gets to run.

use super::config::Registration;

/// Where the folder that would take the shim is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Place {
    /// In the git directory, or outside the working tree by this repository's own config.
    #[default]
    Local,
    WorkingTree,
    /// Other repositories may use it.
    Shared,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    OptedOut,
    HooksOff,
    WorkingTree,
    Shared,
    Tracked,
    /// An ignore rule would bring the shim back into `git status`.
    Visible,
    /// The manager's hook is not executable, so nothing that hangs from it runs.
    ManagerOff,
    LocalTaken,
    /// lefthook's next install would have to move the shim to `post-commit.old`, and would fail.
    OldTaken,
    Unchainable,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Occupant {
    #[default]
    Nobody,
    Shim,
    Foreign,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Facts {
    pub config_hooks: bool,
    pub registration: Registration,
    pub opted_out: bool,
    /// The client already runs through something that this repository must not change.
    pub provided: bool,
    pub place: Place,
    pub occupant: Occupant,
    /// Something that rules out a shim even when it is forced.
    pub obstacle: Option<Obstacle>,
    /// The folder is in the working tree, but is husky's own and holds nothing of the team's.
    pub generated: bool,
    /// A manager has the hook file, or is likely to want it.
    pub contested: bool,
    pub uses_lfs: bool,
    pub forced: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Way {
    Provided,
    Shim,
    Config,
    Refuse(Obstacle),
}

pub fn choose(facts: &Facts) -> Way {
    let config = facts.config_hooks && !facts.opted_out;
    let possible = facts.obstacle.is_none();
    if facts.provided {
        return Way::Provided;
    }
    // A way that works is kept, except a shim that stands in the way of Git LFS.
    if facts.occupant == Occupant::Shim && possible {
        return if config && facts.uses_lfs { Way::Config } else { Way::Shim };
    }
    if facts.opted_out {
        return Way::Refuse(Obstacle::OptedOut);
    }
    let free = possible && facts.place == Place::Local && facts.occupant == Occupant::Nobody;
    if config && (!free || facts.contested || facts.registration != Registration::Absent) {
        return Way::Config;
    }
    match (facts.obstacle, facts.place) {
        (Some(obstacle), _) => Way::Refuse(obstacle),
        (None, _) if facts.forced || facts.generated => Way::Shim,
        (None, Place::Local) => Way::Shim,
        (None, Place::WorkingTree) => Way::Refuse(Obstacle::WorkingTree),
        (None, Place::Shared) => Way::Refuse(Obstacle::Shared),
    }
}

#[cfg(test)]
mod tests {
    use super::Way::{Config, Provided, Refuse, Shim};
    use super::*;

    #[track_caller]
    fn check(set_up: impl Fn(&mut Facts), on_old_git: Way, on_new_git: Way) {
        let mut facts = Facts::default();
        set_up(&mut facts);
        assert_eq!(
            (choose(&facts), choose(&Facts { config_hooks: true, ..facts })),
            (on_old_git, on_new_git)
        );
    }

    #[test]
    fn only_a_free_local_folder_gets_the_shim_on_new_git() {
        check(|_| (), Shim, Shim);
        check(|f| f.occupant = Occupant::Foreign, Shim, Config);
        check(|f| f.contested = true, Shim, Config);
        check(|f| (f.place, f.generated) = (Place::WorkingTree, true), Shim, Config);
    }

    #[test]
    fn force_overrides_the_place_and_nothing_else() {
        check(|f| f.place = Place::Shared, Refuse(Obstacle::Shared), Config);
        check(|f| f.place = Place::WorkingTree, Refuse(Obstacle::WorkingTree), Config);
        check(|f| (f.place, f.forced) = (Place::Shared, true), Shim, Config);
        check(
            |f| (f.obstacle, f.forced) = (Some(Obstacle::Tracked), true),
            Refuse(Obstacle::Tracked),
            Config,
        );
        check(|f| f.opted_out = true, Refuse(Obstacle::OptedOut), Refuse(Obstacle::OptedOut));
    }

    #[test]
    fn a_working_way_is_kept() {
        check(|f| f.provided = true, Provided, Provided);
        check(|f| (f.occupant, f.contested) = (Occupant::Shim, true), Shim, Shim);
        check(|f| (f.occupant, f.place) = (Occupant::Shim, Place::Shared), Shim, Shim);
        check(|f| f.registration = Registration::Complete, Shim, Config);
        check(|f| (f.occupant, f.uses_lfs) = (Occupant::Shim, true), Shim, Config);
    }
}
