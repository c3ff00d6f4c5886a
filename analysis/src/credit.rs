//! Whose shell command made a change that was found on disk.

use std::ops::RangeInclusive;

use crate::shell::Effect;
use crate::time::{MINUTE, SECOND};

/// A command whose end was never reported (it was denied, or its agent died) stops counting after this long.
pub const MAX_COMMAND: i64 = 30 * MINUTE;

/// A shell command that some session ran, as it bears on one path.
#[derive(Debug, Clone)]
pub struct Command {
    /// Equal for commands of the same session and subagent.
    pub actor: i64,
    pub started: i64,
    pub ended: Option<i64>,
    pub effect: Effect,
    /// It plainly writes the path.
    pub writes: bool,
    /// The path, or a folder above it, is among its words.
    pub names: bool,
}

impl Command {
    fn spans(&self, when: &RangeInclusive<i64>) -> bool {
        self.started <= *when.end() && *when.start() <= self.ended.unwrap_or(self.started + MAX_COMMAND)
    }
}

/// The index of the command to credit with a change made at some time within `when`.
///
/// A wrong name is worse than none, so a command is credited only if its session's commands are the only ones
/// that name the path, or the only ones that were running.
pub fn credit(commands: &[Command], when: &RangeInclusive<i64>) -> Option<usize> {
    let mut running: Vec<_> =
        commands.iter().enumerate().filter(|(_, command)| command.spans(when)).collect();
    let tiers: [fn(&Command) -> bool; 3] = [|command| command.writes, |command| command.names, |_| true];
    let tier = tiers.into_iter().find(|tier| running.iter().any(|(_, command)| tier(command)))?;
    running.retain(|(_, command)| tier(command));
    if running.iter().any(|(_, command)| command.actor != running[0].1.actor) {
        return None;
    }
    let able = running.into_iter().filter(|(_, command)| command.effect != Effect::ReadOnly);
    able.max_by_key(|(_, command)| command.started).map(|(at, _)| at)
}

/// When a command really began. Its first hook fires before the person is asked to approve it, and what they
/// write by hand while it waits is not its work.
pub fn start_of(first_hook: i64, ended: i64, duration_ms: Option<u64>) -> i64 {
    let ran = duration_ms.and_then(|ms| i64::try_from(ms).ok()).unwrap_or(MAX_COMMAND);
    first_hook.max(ended.saturating_sub(ran).saturating_sub(5 * SECOND))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ran(actor: i64, started: i64, ended: i64) -> Command {
        Command { actor, started, ended: Some(ended), effect: Effect::Any, writes: false, names: false }
    }

    #[test]
    fn the_only_running_command_is_credited() {
        assert_eq!(credit(&[ran(1, 0, 10), ran(2, 20, 30)], &(25..=25)), Some(1));
        assert_eq!(credit(&[ran(1, 0, 10), ran(2, 20, 30)], &(15..=15)), None);
    }

    #[test]
    fn of_two_running_commands_only_one_that_names_the_path_is() {
        let naming = Command { names: true, ..ran(2, 0, 10) };
        assert_eq!(credit(&[ran(1, 0, 10), ran(2, 0, 10)], &(5..=5)), None);
        assert_eq!(credit(&[ran(1, 0, 10), naming.clone()], &(5..=5)), Some(1));
        assert_eq!(credit(&[Command { actor: 1, ..naming.clone() }, naming.clone()], &(5..=5)), None);
        assert_eq!(
            credit(&[Command { actor: 1, writes: true, ..naming.clone() }, naming], &(5..=5)),
            Some(0)
        );
    }

    #[test]
    fn a_command_that_cannot_write_is_never_credited() {
        assert_eq!(credit(&[Command { effect: Effect::ReadOnly, ..ran(1, 0, 10) }], &(5..=5)), None);
    }

    #[test]
    fn a_command_that_never_ended_stops_counting() {
        let open = [Command { ended: None, ..ran(1, 0, 0) }];
        assert_eq!(credit(&open, &(MINUTE..=MINUTE)), Some(0));
        assert_eq!(credit(&open, &(31 * MINUTE..=31 * MINUTE)), None);
    }

    #[test]
    fn waiting_for_approval_is_not_running() {
        assert_eq!(start_of(0, 60 * SECOND, Some(1000)), 54 * SECOND);
        assert_eq!(start_of(0, 2 * SECOND, Some(1000)), 0);
    }
}
