//! Which files a sparse checkout leaves out, told without reading the index.

use std::fs;

use gix::glob::pattern::Case;
use gix::glob::{Pattern, wildmatch};

use crate::Checkout;

const PATTERNS: &str = "info/sparse-checkout";

impl Checkout {
    /// The patterns stay behind when a checkout is made whole again.
    pub(crate) fn was_ever_sparse(&self) -> bool {
        self.git_dir.join(PATTERNS).exists()
    }

    /// Whether the checkout is sparse now, and its patterns leave `path` out.
    pub(crate) fn leaves_out(&self, path: &str) -> bool {
        let says_so = |file| {
            let config = gix::config::File::from_path_no_includes(file, gix::config::Source::Local).ok()?;
            config.boolean("core.sparseCheckout").ok()?
        };
        let files = [self.git_dir.join("config.worktree"), self.common_dir.join("config")];
        files.into_iter().find_map(says_so) == Some(true)
            && fs::read_to_string(self.git_dir.join(PATTERNS)).is_ok_and(|patterns| !takes(&patterns, path))
    }
}

/// The last pattern that matches the path decides, or else the last that matches its nearest folder.
fn takes(patterns: &str, path: &str) -> bool {
    let lines = patterns.lines().filter(|line| !line.starts_with('#'));
    let patterns: Vec<Pattern> =
        lines.filter_map(|line| Pattern::from_bytes(line.trim_end().as_bytes())).collect();
    let folders = path.rmatch_indices('/').map(|(at, _)| (&path[..at], true));
    let decide = |(path, is_dir): (&str, bool)| {
        let (name_at, mode) = (path.rfind('/').map(|at| at + 1), wildmatch::Mode::NO_MATCH_SLASH_LITERAL);
        patterns.iter().rfind(|pattern| {
            pattern.matches_repo_relative_path(path.into(), name_at, Some(is_dir), Case::Sensitive, mode)
        })
    };
    std::iter::once((path, false)).chain(folders).find_map(decide).is_some_and(|last| !last.is_negative())
}

#[cfg(test)]
mod tests {
    use super::takes;

    #[test]
    fn a_cone_takes_its_folder_and_the_files_on_the_way_to_it() {
        let cone = "/*\n!/*/\n/src/\n!/src/*/\n/src/api/\n";
        for (path, is_taken) in [
            ("README.md", true),
            ("src/main.rs", true),
            ("src/api/v1/user.rs", true),
            ("src/ui/page.rs", false),
            ("docs/guide.md", false),
        ] {
            assert_eq!(takes(cone, path), is_taken, "{path}");
        }
        assert!(takes("*.md\n!old.md\n", "docs/new.md") && !takes("*.md\n!old.md\n", "docs/old.md"));
    }
}
