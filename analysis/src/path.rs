//! Paths inside a repository, as records spell them: relative, with `/` between their parts.

/// The path that covers the whole repository.
pub const EVERYTHING: &str = ".";

/// A path covers itself and everything below it.
pub fn covers(outer: &str, inner: &str) -> bool {
    outer == EVERYTHING
        || inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether one path lies below the other.
pub fn are_nested(one: &str, other: &str) -> bool {
    one != other && (covers(one, other) || covers(other, one))
}

/// Empty at the top of the repository.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The stored spelling, which is empty for the top. `None` for a path that is absolute or has `..` in it.
pub(crate) fn normalised(path: &str) -> Option<String> {
    let has_drive =
        matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    (!has_drive && !path.starts_with(['/', '\\']) && !parts.contains(&"..")).then(|| parts.join("/"))
}

/// Whether a path stays inside the folder that it starts from. One in a teammate's record could lead anywhere.
pub fn is_plain(path: &str) -> bool {
    std::path::Path::new(path).components().all(|part| matches!(part, std::path::Component::Normal(_)))
}
