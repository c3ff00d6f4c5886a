//! The traces that agents leave in git history, including agents that have no hooks.

use analysis::scan::Signature;

pub const SIGNATURES: &[Signature<'static>] = &[
    Signature {
        markers: &["generated with [claude code]", "generated with claude code", "https://claude.ai/code/"],
        branch_prefix: Some("claude/"),
        ..Signature::new("Claude Code", &["noreply@anthropic.com", "claude[bot]"])
    },
    Signature {
        markers: &["generated with [codex]", "generated with codex"],
        branch_prefix: Some("codex/"),
        ..Signature::new("Codex", &["noreply@openai.com", "codex@openai.com", "chatgpt-codex-connector[bot]"])
    },
    Signature {
        trailers: &["made-with: cursor"],
        branch_prefix: Some("cursor/"),
        ..Signature::new("Cursor", &["cursoragent@cursor.com", "cursor[bot]"])
    },
    Signature {
        branch_prefix: Some("copilot/"),
        ..Signature::new("Copilot", &["copilot", "copilot@github.com", "copilot-swe-agent[bot]"])
    },
    Signature {
        markers: &["generated with [devin]"],
        branch_prefix: Some("devin/"),
        ..Signature::new("Devin", &["devin-ai-integration[bot]"])
    },
    Signature::new("Gemini CLI", &["gemini-cli", "gemini-cli@google.com", "gemini-cli[bot]"]),
    Signature::new("Gemini Code Assist", &["gemini-code-assist[bot]"]),
    Signature::new("Antigravity", &["antigravity@google.com"]),
    Signature::new("Jules", &["google-labs-jules[bot]"]),
    Signature {
        name_suffix: Some("(aider)"),
        markers: &["aider: "],
        ..Signature::new("Aider", &["aider@aider.chat", "noreply@aider.chat"])
    },
    Signature {
        markers: &["generated with [opencode]", "generated with opencode"],
        ..Signature::new("OpenCode", &["noreply@opencode.ai", "opencode-agent[bot]"])
    },
    Signature { trailers: &["amp-thread-id:", "amp-thread:"], ..Signature::new("Amp", &["amp@ampcode.com"]) },
    Signature::new("Droid", &["factory-droid[bot]"]),
];
