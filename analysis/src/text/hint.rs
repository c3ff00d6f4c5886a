//! Tells what a person asked for from what their harness wrapped around it.

const MAX_HINT_CHARS: usize = 500;

const PASTED: &str = "pasted_content";

const HARNESS_TAGS: &str = "task-notification agent-message teammate-message cross-session-message channel \
    remote-review remote-review-progress slack-ping slack-tag-message tick fetched-web-content \
    coordinator-relay ci-monitor-event side-sessions-event scheduled-task system-reminder system_reminder \
    user-prompt-submit-hook ide_opened_file ide_selection artifact-view-context artifact-type-instructions \
    cowritten-artifact-html artifact-file-content artifact-origin-notes artifact-stored-declaration \
    artifact-content-authored-by-others session-mentions command-name command-message command-args \
    command-contents skill-format local-command-stdout local-command-stderr local-command-caveat bash-input \
    bash-stdout bash-stderr bash-exit-code function_results tool_use_error sandbox_violations \
    persisted-output total_tokens fork-boilerplate";

const RELAYED_OPENINGS: &[&str] = &[
    "[SYSTEM NOTIFICATION - NOT USER INPUT]",
    "Another Claude session sent a message",
    "A peer session sent a message",
    "This came from another Claude session",
];

/// The task a prompt states, ready to store, or `None` when no person wrote any of it.
pub fn task_hint(prompt: &str) -> Option<String> {
    Some(super::clean(&task_text(prompt)?, MAX_HINT_CHARS)).filter(|hint| !hint.is_empty())
}

/// The same at full length and with nothing masked, so it is not to be stored.
pub fn task_text(prompt: &str) -> Option<String> {
    let prompt = prompt.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
    let (typed, pasted) = without_blocks(&prompt);
    let text = if typed.trim().is_empty() { pasted.trim() } else { typed.trim() };
    if opening_tag(text).is_some_and(|tag| tag != PASTED)
        || RELAYED_OPENINGS.iter().any(|opening| text.starts_with(opening))
    {
        return None;
    }
    Some(text.to_owned())
}

/// The text outside all blocks, and the text inside pasted ones.
fn without_blocks(mut rest: &str) -> (String, String) {
    let (mut typed, mut pasted) = (String::new(), String::new());
    // A tag that is never closed is searched for only once.
    let mut unclosed = Vec::new();
    while !rest.is_empty() {
        let start = rest.trim_start_matches([' ', '\t']);
        if let Some(tag) = opening_tag(start).filter(|tag| !unclosed.contains(tag))
            && let Some(body) = after_tag(start)
        {
            let self_closing = start[..start.len() - body.len()].ends_with("/>");
            match if self_closing { Some(("", body)) } else { split_at_close(body, tag) } {
                Some((inside, after)) => {
                    if tag == PASTED {
                        pasted.extend([inside, "\n"]);
                    }
                    rest = after;
                    continue;
                }
                None => unclosed.push(tag),
            }
        }
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        typed.extend([line, "\n"]);
        rest = after;
    }
    (typed, pasted)
}

fn opening_tag(text: &str) -> Option<&str> {
    let name = text.strip_prefix('<')?.split(|c: char| c.is_whitespace() || c == '>' || c == '/').next()?;
    (name == PASTED || super::among(HARNESS_TAGS, name)).then_some(name)
}

/// What follows the `>` of a tag that ends on this line.
fn after_tag(text: &str) -> Option<&str> {
    text[text.find(['>', '\n'])?..].strip_prefix('>')
}

fn split_at_close<'a>(body: &'a str, tag: &str) -> Option<(&'a str, &'a str)> {
    let close = format!("</{tag}");
    let (at, _) =
        body.match_indices(&close).find(|(at, _)| body[at + close.len()..].starts_with(['>', ' ']))?;
    Some((&body[..at], after_tag(&body[at..])?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(prompt: &str, hint: Option<&str>) {
        assert_eq!(task_hint(prompt).as_deref(), hint);
    }

    #[test]
    fn harness_blocks_are_dropped() {
        check("<system-reminder a=\"b\">\r\nx\r\n</system-reminder>\r\nFix\rit", Some("Fix it"));
        check("<tick/><ide_selection>x</ide_selection>Fix\n<channel id=1 />\nit", Some("Fix it"));
        check("Explain <tick>x</tick>", Some("Explain tickx/tick"));
        check("<ticket>x</ticket>", Some("ticketx/ticket"));
        check("<pasted_content id=1>\nlog\n</pasted_content id=1>\nWhy?", Some("Why?"));
        check("<pasted_content>log</pasted_content>", Some("log"));
    }

    #[test]
    fn machine_messages_are_not_prompts() {
        check(" \u{200B}\n", None);
        check("<command-name>/clear</command-name>", None);
        check("<task-notification>\ndone", None);
        check("<tick/>\nA peer session sent a message: hi", None);
        check(&"<tick>\n".repeat(20_000), None);
    }

    #[test]
    fn hints_are_masked_and_cut() {
        check("log in with password=abc", Some("log in with [hidden]"));
        check(&"é".repeat(501), Some(&format!("{}…", "é".repeat(499))));
    }
}
