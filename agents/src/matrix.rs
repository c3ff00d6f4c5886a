//! The tables of `docs/agents.md`, made from the adapters' data.

use crate::install::{Part, Scope};
use crate::{ALL, Agent};

/// Markdown: what each agent can do, where it is connected, and what is left to say about it.
fn markdown() -> String {
    let can = |agent: &Agent| {
        let (can, id) = (agent.can, agent.id);
        let flags = [
            can.note_before_tool,
            can.note_after_read,
            can.refuse,
            can.reports_after_tool,
            can.sees_prompts,
            can.ends_sessions,
            can.fails_closed,
        ];
        let flags = flags.map(|flag| if flag { "yes" } else { "" }).join(" | ");
        format!("`{id}` | {} | {flags} | {}", can.tier().name(), agent.checked)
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
    let abilities = "Id | Tier | Note before a tool | Note after a read | Can refuse | Reports after a tool | \
                     Sees prompts | Ends sessions | Fails closed | Checked";
    [
        table("What each agent can do", abilities, &can),
        table("Steps and blind spots", "Left to you | Not seen", &limits),
        table("Files", "`login` writes | `init --tools` writes", &files),
    ]
    .join("\n")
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
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/agents.md");
        let page = std::fs::read_to_string(path).unwrap();
        let current = format!("{}{MARK}{}", page.split_once(MARK).unwrap().0, super::markdown());
        if std::env::var_os("AGENTMASH_UPDATE_DOCS").is_some() {
            return std::fs::write(path, current).unwrap();
        }
        assert!(page == current, "docs/agents.md is stale. {MARK}");
    }
}
