//! The tables of `docs/agents.md` and `docs/internals/agents.md`, made from the adapters' data.

use crate::install::{Part, Scope};
use crate::{ALL, Agent};

/// Each page under `docs/`, with its tables in Markdown.
fn pages() -> [(&'static str, String); 2] {
    let support = |agent: &Agent| format!("`{}` | {} | {}", agent.id, agent.can.tier().name(), agent.checked);
    let can = |agent: &Agent| {
        let can = agent.can;
        let flags = [
            can.note_before_tool,
            can.note_after_read,
            can.refuse,
            can.reports_after_tool,
            can.sees_prompts,
            can.ends_sessions,
            can.fails_closed,
        ];
        flags.map(|flag| if flag { "yes" } else { "" }).join(" | ")
    };
    let files = |agent: &Agent| {
        let names = |scope| {
            let mut names: Vec<_> = agent.parts(scope).iter().map(Part::usual_path).collect();
            names.dedup();
            names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
        };
        format!("{} | {}", names(Scope::User), names(Scope::Project))
    };
    let limits = |agent: &Agent| format!("{} | {}", agent.to_do(false).join(" "), agent.blind.join(" "));
    let abilities = "Note before a tool | Note after a read | Can refuse | Reports after a tool | \
                     Sees prompts | Ends sessions | Fails closed";
    let for_users = [
        table("Supported agents", "Id | Tier | Checked", &support),
        table("Steps and blind spots", "Left to you | Not seen", &limits),
    ];
    let for_maintainers = [
        table("What each agent can do", abilities, &can),
        table("Files", "`login` writes | `init --tools` writes", &files),
    ];
    [("agents.md", for_users.join("\n")), ("internals/agents.md", for_maintainers.join("\n"))]
}

fn table(title: &str, columns: &str, row: &dyn Fn(&Agent) -> String) -> String {
    let rule = "---|".repeat(columns.split('|').count());
    let rows: String = ALL.iter().map(|agent| format!("| {} | {} |\n", agent.name, row(agent))).collect();
    format!("## {title}\n\n| Agent | {columns} |\n|---|{rule}\n{rows}")
}

#[cfg(test)]
mod tests {
    const MARK: &str =
        "<!-- The rest is generated: AGENTMASH_UPDATE_DOCS=1 cargo test -p agentmash-agents matrix -->\n\n";

    #[test]
    fn the_documented_matrix_is_current() {
        for (name, tables) in super::pages() {
            let path = format!("{}/../docs/{name}", env!("CARGO_MANIFEST_DIR"));
            let page = std::fs::read_to_string(&path).unwrap();
            let current = format!("{}{MARK}{tables}", page.split_once(MARK).unwrap().0);
            if std::env::var_os("AGENTMASH_UPDATE_DOCS").is_some() {
                std::fs::write(path, current).unwrap();
            } else {
                assert!(page == current, "docs/{name} is stale. {MARK}");
            }
        }
    }
}
