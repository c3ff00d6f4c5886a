//! Names that are no setting's, and the real ones that they come nearest to.

pub const PREFIX: &str = "AGENTMASH_";

/// Keys of `config.json` that are read whole, by the code that they belong to.
pub const OTHER_KEYS: &[&str] = &["rules", "gate"];

/// Variables that are read from the process alone, less their prefix.
pub const ENVIRONMENT_ONLY: &[&str] = &[
    "HOME",
    "SERVER",
    "ADMIN_TOKEN",
    "TOKEN",
    "DATABASE",
    "CRUSH_WATCH_MS",
    "DIGEST_WEBHOOK",
    "DIGEST_CHAT_ID",
    "DIGEST_NOW",
];

/// Those that agentmash sets for its own children or for its build.
const INTERNAL: &[&str] = &["IN_RULE", "CHAINED", "PIE"];

/// Whether a variable is addressed to agentmash, in either case.
pub fn is_ours(variable: &str) -> bool {
    variable.get(..PREFIX.len()).is_some_and(|start| start.eq_ignore_ascii_case(PREFIX))
}

/// The names of this process's variables that are addressed to agentmash.
pub fn exported() -> Vec<String> {
    std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(|name| is_ours(name)).collect()
}

/// Whether a variable that is no setting of a checkout has some other use.
pub fn has_other_use(variable: &str) -> bool {
    let is_known = |rest| ENVIRONMENT_ONLY.contains(&rest) || INTERNAL.contains(&rest);
    variable.strip_prefix(PREFIX).is_some_and(is_known)
}

/// JSON has no comments, so people write keys such as `//`, `_note` and `$schema`.
pub fn is_remark(key: &str) -> bool {
    !key.starts_with(char::is_alphabetic) || ["comment", "description", "version"].contains(&key)
}

fn letters(name: &str) -> String {
    let name = if is_ours(name) { &name[PREFIX.len()..] } else { name };
    name.chars().filter(|next| next.is_alphanumeric()).take(64).collect::<String>().to_lowercase()
}

/// From 0 to 1, whatever the case, the separators and the prefix.
pub fn likeness(written: &str, real: &str) -> f64 {
    strsim::normalized_damerau_levenshtein(&letters(written), &letters(real))
}

/// Whether `written` is so near to `real` that nothing else can have been meant.
pub fn is_slip(written: &str, real: &str) -> bool {
    likeness(written, real) >= 0.75
}
