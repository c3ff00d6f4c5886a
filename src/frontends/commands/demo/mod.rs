//! `agentmash demo`. The story is fixed, and every advisory in it is what a real hook answered.

mod stage;

use std::io::Write;

use anyhow::{Context, Result, ensure};

use super::style;
use stage::{Heard, Stage};

const WIDTH: usize = 96;

const USER: &str = "export function createUser(name: string) {
  const user = { name, active: true };
  save(user);
  return user;
}

export function deleteUser(id: string) {
  remove(id);
}

export function findUser(id: string) {
  return load(id);
}
";
const CART: &str = "export const items = [];\n";
const PRICE: &str = "export const VAT = 0.19;\n\nexport const gross = (net: number) => net * (1 + VAT);\n";

pub fn run(out: &mut dyn Write) -> Result<()> {
    let stage = Stage::build(&[("src/user.ts", USER), ("src/cart.ts", CART), ("src/price.ts", PRICE)])?;
    let mut story = Story { out, scenes: 0 };
    story.say(
        "A throwaway repository, set up by `agentmash init`, has two worktrees: shop on main, and roles on a \
         branch. Scripted sessions send Claude Code's payloads to the installed hooks.",
    )?;
    let alice = stage.session("alice", "shop", "Add soft deletes for users")?;
    let bob = stage.session("bob", "shop", "Log every deletion")?;
    let carol = stage.session("carol", "roles", "Give users a role")?;

    story.scene("Two agents in one working tree")?;
    alice.read("src/user.ts")?;
    alice.edit("src/user.ts", "remove(id);", "update(id, { deletedAt: now() });")?;
    story.say("Alice's agent rewrites deleteUser. Bob's agent opens the same file, and is told:")?;
    story.quote(bob.read("src/user.ts")?)?;

    story.scene("Another worktree, other lines")?;
    story.say(
        "Carol's agent changes createUser on its own branch. The file is the same, but the work will merge:",
    )?;
    story.quote(carol.edit("src/user.ts", "active: true", "active: true, role: 'member'")?)?;

    story.scene("Another worktree, the same lines")?;
    story.say(
        "Then it changes deleteUser too. Nothing is committed yet, and the conflict is already known:",
    )?;
    story.quote(carol.edit("src/user.ts", "remove(id);", "if (isAdmin()) remove(id);")?)?;

    story.scene("A person commits")?;
    bob.read("src/price.ts")?;
    stage.commit("src/price.ts", &PRICE.replace("0.19", "0.21"), "Raise VAT to 21%")?;
    story.say(
        "Bob's agent reads src/price.ts. Dana, who uses no agent, commits to it. Then the agent edits it:",
    )?;
    story.quote(bob.edit("src/price.ts", "net * (1 + VAT)", "round(net * (1 + VAT))")?)?;

    story.scene("Work is about to be erased")?;
    bob.read("src/cart.ts")?;
    alice.edit("src/cart.ts", "[];", "[];\nexport const removed = [];")?;
    story.say(
        "Alice's agent adds a line to src/cart.ts. Bob's agent writes the whole file from an older read:",
    )?;
    story.quote(bob.write("src/cart.ts", "export const items = logged([]);\n")?)?;

    story.scene("agentmash status")?;
    for line in stage.status()?.lines() {
        writeln!(story.out, "{}", format!("   {line}").trim_end())?;
    }
    stage.delete()?;
    Ok(writeln!(
        out,
        "\nAll of that is deleted now. To use it in a repository of yours, run `agentmash init` there."
    )?)
}

struct Story<'a> {
    out: &'a mut dyn Write,
    scenes: u32,
}

impl Story<'_> {
    fn scene(&mut self, title: &str) -> Result<()> {
        self.scenes += 1;
        Ok(writeln!(self.out, "\n{}", style::strong(format!("{}. {title}", self.scenes)))?)
    }

    fn say(&mut self, text: &str) -> Result<()> {
        let indent = if self.scenes == 0 { "" } else { "   " };
        Ok(wrap(text).iter().try_for_each(|line| writeln!(self.out, "{indent}{line}"))?)
    }

    fn quote(&mut self, heard: Heard) -> Result<()> {
        ensure!(!heard.text.is_empty(), "the hook said nothing; its log has: {}", heard.log);
        let (tag, rest) = heard.text.split_once("] ").context("the hook's answer has no tag")?;
        let paint: fn(String) -> String = match heard.refused {
            true => style::bad,
            false if rest.contains("Forecast: clean") => style::good,
            false => style::caution,
        };
        let (bar, outcome) = (paint("│".to_owned()), if heard.refused { " (refused)" } else { "" });
        writeln!(self.out, "\n   {bar} {}{}", paint(format!("{tag}]")), style::faint(outcome))?;
        Ok(wrap(rest).iter().try_for_each(|line| writeln!(self.out, "   {bar} {line}"))?)
    }
}

fn wrap(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH - 5) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
