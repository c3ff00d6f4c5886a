//! The crew: ready-made subagents, and the teams of them that a repository holds.

pub mod manifest;
pub mod plan;
pub mod team;

pub struct Member {
    pub name: &'static str,
    /// The whole file that defines the subagent.
    pub definition: &'static str,
}

macro_rules! members {
    ($($name:literal)*) => {
        [$(Member { name: $name, definition: include_str!(concat!("members/", $name, ".md")) }),*]
    };
}

/// In the order in which teams list them.
pub static MEMBERS: [Member; 22] = members!(
    "mash-coordinator" "tally-planner" "scout-explorer"
    "flex-frontend" "pipe-backend" "swipe-mobile" "index-database" "patch-integrations" "batch-ml"
    "spell-prompts" "lingo-i18n"
    "probe-qa" "gavel-reviewer" "snag-debugger" "prune-refactor"
    "bump-dependencies" "rail-cicd" "quill-docs"
    "higgs-video" "plain-editor" "tempo-motion" "inspo-scrap"
);

/// The member that is on every team.
pub static CONDUCTOR: &Member = &MEMBERS[0];

impl Member {
    pub fn short_name(&self) -> &'static str {
        self.name.split('-').next().unwrap_or(self.name)
    }

    /// The first sentence of its description.
    pub fn job(&self) -> &'static str {
        let description = self.definition.lines().find_map(|line| line.strip_prefix("description: "));
        description.and_then(|text| text.split(". ").next()).unwrap_or_default()
    }
}

/// The member that a person means by a full or a short name.
pub fn named(word: &str) -> Option<&'static Member> {
    let is = |name: &str| name.eq_ignore_ascii_case(word.trim());
    MEMBERS.iter().find(|member| is(member.name) || is(member.short_name()))
}

/// The member that an agent's type stands for. The Node client's plugin puts its own name in front.
pub fn acting(agent_type: Option<&str>) -> Option<&'static Member> {
    let name = agent_type.map(|name| name.strip_prefix("agentmash-crew:").unwrap_or(name))?;
    MEMBERS.iter().find(|member| member.name == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_definition_has_its_name_and_model_and_uses_the_room() {
        for member in &MEMBERS {
            let model = match member.short_name() {
                "scout" => "haiku",
                "lingo" | "bump" | "quill" => "sonnet",
                _ => "inherit",
            };
            let has = |text: &str| member.definition.contains(text);
            assert!(member.definition.starts_with(&format!("---\nname: {}\n", member.name)));
            assert!(has(&format!("\nmodel: {model}\n")) && !member.job().is_empty(), "{}", member.name);
            assert!(has("`forecast_paths`") || has("`has_anyone_touched`") || has("`claim_work`"));
            assert!(has("disallowedTools") || has("`release_claim`"), "{}", member.name);
            assert_eq!(named(member.short_name()).unwrap().name, member.name);
        }
    }

    #[test]
    fn only_a_full_name_marks_an_agent_as_crew() {
        assert_eq!(acting(Some("agentmash-crew:probe-qa")).unwrap().name, "probe-qa");
        assert!(acting(Some("probe")).or(acting(Some("other:probe-qa"))).or(acting(None)).is_none());
    }

    #[test]
    fn a_server_keeps_the_name_of_each_member() {
        use analysis::protocol::body::Body;
        use analysis::protocol::intake;
        for Member { name, .. } in &MEMBERS {
            let event = format!(r#"{{"event_type": "edit", "session_id": "s", "agent_type": "{name}"}}"#);
            let sender = intake::Sender { developer: Some("ann"), ..intake::Sender::anyone(0) };
            let draft = intake::event(&Body::parse(event.as_bytes()).unwrap(), sender, "id".into()).unwrap();
            assert_eq!(draft.text("agent_type"), Some(*name));
        }
    }
}
