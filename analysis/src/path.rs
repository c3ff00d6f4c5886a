//! Paths inside a repository, as records spell them: relative, with `/` between their parts. And the way there from the
//! paths of a system, which Windows spells in several ways.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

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
    Path::new(path).components().all(|part| matches!(part, std::path::Component::Normal(_)))
}

/// With `/` between its parts on every system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The way from `top` to `path`, unless that lies elsewhere or is not UTF-8.
pub fn below(top: &Path, path: &Path) -> Option<String> {
    path.strip_prefix(top).ok().filter(|inside| inside.to_str().is_some()).map(slashed)
}

/// The path that a POSIX shell or a `file:` URL means on this system.
pub fn native(path: &str) -> PathBuf {
    cfg!(windows).then(|| with_drive(path)).flatten().map_or_else(|| path.into(), PathBuf::from)
}

/// `C:/shop` for Git Bash's `/c/shop`, or a URL's `/C:/shop`.
fn with_drive(path: &str) -> Option<String> {
    let inside = path.strip_prefix('/')?;
    let (drive, rest) = inside.split_once('/').unwrap_or((inside, ""));
    let is_drive = matches!(drive.as_bytes(), [letter] | [letter, b':'] if letter.is_ascii_alphabetic());
    is_drive.then(|| format!("{}:/{rest}", drive[..1].to_ascii_uppercase()))
}

/// `C:\shop` for `\\?\C:\shop`, and `\\host\share` for `\\?\UNC\host\share`.
pub fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    let on_drive = || (rest.get(1..3) == Some(r":\")).then(|| rest.to_owned());
    rest.strip_prefix(r"UNC\").map(|share| format!(r"\\{share}")).or_else(on_drive)
}

/// The ways in which people write a folder. One on a drive has several, since each shell has its own.
pub(crate) fn spellings(folder: &str) -> Vec<String> {
    let Some((drive, rest)) = folder.split_once(r":\").filter(|(drive, _)| drive.len() == 1) else {
        return vec![folder.to_owned()];
    };
    let forward = rest.replace('\\', "/");
    let with =
        |drive| [format!(r"{drive}:\{rest}"), format!("{drive}:/{forward}"), format!("/{drive}/{forward}")];
    [drive.to_ascii_uppercase(), drive.to_ascii_lowercase()].into_iter().flat_map(with).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drive_is_read_from_a_shells_path_or_a_urls() {
        let read = ["/c/Users/dana", "/D:/shop", "/c", "/dev/null", "/1/a", "c/a", "/é/a"].map(with_drive);
        let wanted = [Some("C:/Users/dana"), Some("D:/shop"), Some("C:/"), None, None, None, None];
        assert_eq!(read.each_ref().map(Option::as_deref), wanted);
    }

    #[test]
    fn a_verbatim_prefix_goes_where_the_path_has_a_plain_form() {
        let plain = [r"\\?\C:\shop", r"\\?\UNC\host\share\a", r"\\?\Volume{1}\a", r"C:\shop"]
            .map(without_verbatim_prefix);
        assert_eq!(
            plain.each_ref().map(Option::as_deref),
            [Some(r"C:\shop"), Some(r"\\host\share\a"), None, None]
        );
    }

    #[test]
    fn a_windows_home_is_taken_out_of_a_prompt_however_it_is_spelled() {
        let typed = r"C:\Users\dana\a c:\Users\dana\shop\b C:/Users/dana/c /c/Users/dana/shop/d";
        let (tops, home) = ([r"C:\Users\dana\shop".to_owned()], Some(r"C:\Users\dana"));
        assert_eq!(crate::text::without_folders(typed, &tops, home), r"~\a .\b ~/c ./d");
    }
}
