//! The `ignore` setting: branches and paths that are nobody's unmerged work.

use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;
use gix_glob::{Pattern, wildmatch};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ignore {
    /// As `git branch --list` takes them, so `*` also matches a slash.
    pub branches: Vec<String>,
    /// As the lines of a `.gitignore` at the top of the repository.
    pub paths: Vec<String>,
}

impl Ignore {
    /// `names` are those that one branch goes by: with its remote, and without.
    pub fn has_branch(&self, names: &[&str]) -> bool {
        let fits = |pattern: &str, name: &str| match pattern.ends_with('/') {
            true => name.starts_with(pattern),
            false => wildmatch(pattern.into(), name.into(), Mode::empty()),
        };
        let verdict = self.branches.iter().rev().find_map(|written| {
            let pattern = written.strip_prefix('!').unwrap_or(written);
            names.iter().any(|name| fits(pattern, name)).then_some(pattern == written)
        });
        verdict.unwrap_or(false)
    }

    pub fn has_path(&self, path: &str) -> bool {
        let folders = || path.match_indices('/').map(|(at, _)| (&path[..at], true));
        let verdict = self.paths.iter().rev().find_map(|written| {
            let anchored = written.strip_prefix('.').filter(|rest| rest.starts_with('/'));
            let pattern = Pattern::from_bytes(anchored.unwrap_or(written).as_bytes())?;
            let fits = |(path, is_folder): (&str, bool)| {
                let name_at = path.rfind('/').map(|at| at + 1);
                let mode = Mode::NO_MATCH_SLASH_LITERAL;
                pattern.matches_repo_relative_path(
                    path.into(),
                    name_at,
                    Some(is_folder),
                    Case::Sensitive,
                    mode,
                )
            };
            folders().chain([(path, false)]).any(fits).then_some(!pattern.is_negative())
        });
        verdict.unwrap_or(false)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(patterns: &[&str]) -> Ignore {
        let patterns: Vec<String> = patterns.iter().map(|&pattern| pattern.to_owned()).collect();
        Ignore { branches: patterns.clone(), paths: patterns }
    }

    #[test]
    fn a_branch_matches_with_its_remote_or_without() {
        let names = ["origin/renovate/npm/left-pad", "renovate/npm/left-pad"];
        for pattern in ["renovate/*", "renovate/**", "renovate/", "origin/renovate/*", "*left-pad"] {
            assert!(of(&[pattern]).has_branch(&names), "{pattern}");
        }
        assert!(!of(&["renovate", "npm/*", "upstream/*"]).has_branch(&names));
        assert!(!of(&["renovate/*", "!renovate/npm/*"]).has_branch(&names));
    }

    #[test]
    fn a_path_matches_as_in_a_gitignore() {
        for pattern in ["*.lock", "web", "web/", "./web", "/web/app", "web/**", "**/yarn.lock", "app/"] {
            assert!(of(&[pattern]).has_path("web/app/yarn.lock"), "{pattern}");
        }
        assert!(!of(&["/app", "./app", "web/*.lock", "yarn.lock/", ""]).has_path("web/app/yarn.lock"));
        assert!(!of(&["*.lock", "!yarn.lock"]).has_path("web/app/yarn.lock"));
    }
}
