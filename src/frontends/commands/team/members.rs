//! `agentmash members`

use std::io::Write;

use analysis::protocol::members::Role;
use analysis::text::{ago, count};
use anyhow::Result;
use clap::Subcommand;
use serde_json::{Value, json};

use super::admin::take_new_key;
use super::{Connected, items, shown};
use crate::base::clock;
use crate::frontends::commands::{RepoArg, print_json, print_lines, style};

/// List the people in the team's room with their machines, change a role, or remove someone
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// List them, as `members` alone does
    List {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
    },
    /// Change someone's role
    Role {
        /// As `members` shows it
        name: String,
        /// An admin manages the room, a member reads and writes, and a viewer only reads
        #[arg(value_parser = Role::NAMES)]
        role: String,
    },
    /// End everything that someone holds or has made, and replace the teammates' link. Other members carry on
    Remove {
        /// As `members` shows it
        name: String,
    },
    /// End one machine's credential, or one link
    Revoke {
        /// As `members` shows it
        id: String,
    },
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    let connected = Connected::at(repo_arg)?;
    match args.action.as_ref().unwrap_or(&Action::List { json: false }) {
        Action::List { json } => {
            let answer = connected.get("/rooms/members")?;
            if *json || args.json { print_json(out, &answer) } else { list(&answer, out) }
        }
        Action::Role { name, role } => {
            let answer = connected.post("/rooms/members/role", &json!({"developer": name, "role": role}))?;
            writeln!(out, "{} now has the role {role}.", shown(&answer["developer"]))?;
            if role == Role::Viewer.name() {
                writeln!(
                    out,
                    "If they have the teammates' link, that still writes, until `agentmash rotate` replaces it."
                )?;
            }
            tell_ended(&answer, out)
        }
        Action::Remove { name } => remove(&connected, name, out),
        Action::Revoke { id } => {
            tell_ended(&connected.post("/rooms/members/revoke", &json!({ "id": id }))?, out)
        }
    }
}

fn remove(connected: &Connected, name: &str, out: &mut dyn Write) -> Result<()> {
    let answer = connected.post("/rooms/members/remove", &json!({ "developer": name }))?;
    writeln!(out, "Removed {}. The other members have nothing to do.", shown(&answer["developer"]))?;
    tell_ended(&answer, out)?;
    if let Some(unowned @ 1..) = answer["unowned_api_tokens"].as_u64() {
        let tokens = count(unowned as usize, "API token");
        writeln!(out, "It is not known who made {tokens}, so review `agentmash token list`.")?;
    }
    writeln!(
        out,
        "The teammates' link has stopped working, also for programs that have no credential of their own."
    )?;
    take_new_key(connected, &answer, false, out)
}

fn tell_ended(answer: &Value, out: &mut dyn Write) -> Result<()> {
    print_lines(out, items(&answer["ended"]).map(|ended| format!("Ended {}", described(ended, true))))
}

fn last_seen(thing: &Value) -> String {
    let when = thing["last_seen"].as_str().and_then(|text| text.parse::<jiff::Timestamp>().ok());
    when.map_or("not seen yet".to_owned(), |when| {
        format!("last seen {}", ago(clock::now() - when.as_millisecond()))
    })
}

/// A machine or a link, on one line.
fn described(thing: &Value, with_owner: bool) -> String {
    let field = |before: &str, name: &str| {
        thing[name].is_string().then(|| format!("{before}{}", shown(&thing[name])))
    };
    let what = match thing["kind"].as_str() {
        Some("personal") => field("machine ", "name"),
        Some("api") => field("API token ", "name"),
        Some("invitation") => field("invitation as ", "role"),
        Some("viewer") => Some("viewer's link".to_owned()),
        Some("ci") => Some("credential for CI".to_owned()),
        _ => Some("developer token".to_owned()),
    };
    let facts = [
        field("", "id").filter(|id| !id.is_empty()),
        what,
        field("for ", "developer").filter(|_| with_owner),
        field("made by ", "made_by"),
        field("version ", "version"),
        (thing["kind"] != "invitation").then(|| last_seen(thing)),
        field("expires ", "expires_at"),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join("  ")
}

fn list(answer: &Value, out: &mut dyn Write) -> Result<()> {
    for member in items(&answer["members"]) {
        let name = style::strong(shown(&member["developer"]));
        let you = if member["developer"] == answer["you"] { " (you)" } else { "" };
        match &member["removed_at"] {
            Value::Null => writeln!(out, "{name}{you}  {}  {}", shown(&member["role"]), last_seen(member)),
            when => writeln!(out, "{name}  removed at {}", shown(when)),
        }?;
        print_lines(
            out,
            items(&member["machines"]).map(|machine| format!("  {}", described(machine, false))),
        )?;
    }
    if items(&answer["links"]).next().is_some() {
        writeln!(out, "\n{}", style::strong("Links"))?;
        print_lines(out, items(&answer["links"]).map(|link| format!("  {}", described(link, true))))?;
    }
    if answer["has_admin"] == false {
        let how = "`agentmash members role NAME admin` ends that.";
        writeln!(
            out,
            "{} {how}",
            style::caution("The room has no admin, so anyone with its key manages it.")
        )?;
    }
    Ok(())
}
