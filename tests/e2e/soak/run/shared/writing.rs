//! One new line, and the ways in which it gets into a file.

use fastrand::Rng;

use super::super::agent::Agent;
use super::super::code::Rewrite;
use super::commands::folder_of;
use super::ledger::{Ledger, PERSON, Sight, Who};
use super::tree::Tree;

pub enum Writing {
    /// By the agent's own editing tool, after it has read the file.
    Edit(Rewrite),
    /// By a shell command, to a file that may be new.
    Append { path: String, line: String },
}

impl Writing {
    /// Enters a line in the ledger. It goes into `file`, or into a new one.
    pub fn plan(
        ledger: &mut Ledger,
        who: Who,
        file: Option<String>,
        is_alone: bool,
        random: &mut Rng,
    ) -> Self {
        let sight = if who == PERSON { Sight::Unseen } else { Sight::Due };
        let Some(path) = file else {
            let near = random.choice(ledger.state.disk.keys().collect::<Vec<_>>());
            let path =
                format!("{}/new{}by{who}.ts", near.map_or("src/core", |path| folder_of(path)), ledger.step);
            ledger.made(&path, who);
            return Self::Append { path, line: ledger.new_line(who, sight) };
        };
        let mut lines = ledger.state.disk[&path].clone();
        // A conflict leaves markers, and may leave a line twice. An edit must quote what is there once.
        let is_quotable = |at: &usize| {
            lines[*at].starts_with("export") && lines.iter().filter(|line| **line == lines[*at]).count() == 1
        };
        let at = random.choice((0..lines.len()).filter(is_quotable).collect::<Vec<_>>());
        let Some(at) = at.filter(|_| random.u8(..4) > 0) else {
            return Self::Append { path, line: ledger.new_line(who, sight) };
        };
        // Beside other hooks, a report may find the room locked and be left to a worker.
        let line = ledger.new_line(who, if is_alone && who != PERSON { Sight::Seen } else { sight });
        let old = lines[at].clone();
        lines[at] = if who != PERSON && random.u8(..4) == 0 {
            ledger.replace(&old);
            line
        } else {
            format!("{old}\n{line}")
        };
        let (old, new, result) = (old + "\n", format!("{}\n", lines[at]), lines.join("\n") + "\n");
        Self::Edit(Rewrite { path, old, new, lines: (at + 1, at + 1), result })
    }

    /// With no agent it is the person's, and fires no hook.
    pub fn carry_out(&self, tree: &Tree, agent: Option<&mut Agent>) {
        match self {
            Self::Edit(rewrite) => {
                let write = || tree.write(&rewrite.path, &rewrite.result);
                let Some(agent) = agent else { return write() };
                agent.use_tool(agent.dialect.read(&tree.dir, &rewrite.path), || ());
                agent.use_tool(agent.dialect.edit(&tree.dir, rewrite), write);
            }
            Self::Append { path, line } => {
                let command = format!("mkdir -p {} && echo '{line}' >>{path}", folder_of(path));
                let run = || drop(tree.sh(&command));
                let Some(agent) = agent else { return run() };
                agent.use_tool(agent.dialect.run(&command), run);
            }
        }
    }
}
