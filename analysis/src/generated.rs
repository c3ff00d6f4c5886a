//! Files that a tool writes. A conflict in one is settled by running the tool again, and never by hand.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Generated {
    Lock,
    /// Git's attributes mark it `linguist-generated`.
    Marked,
}

/// The lock files whose names do not say so by their ending.
const LOCKS: [&str; 8] = [
    "npm-shrinkwrap.json",
    "go.sum",
    "go.work.sum",
    "Package.resolved",
    "Cartfile.resolved",
    "pylock.toml",
    "Manifest.toml",
    "cabal.project.freeze",
];
const ENDINGS: [&str; 8] =
    [".lock", ".lockb", ".lockfile", "-lock.json", ".lock.json", "-lock.yaml", "-lock.yml", ".lock.hcl"];

pub fn is_lock_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    LOCKS.contains(&name) || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lock_files_are_known_in_any_folder() {
        let locks =
            ["Cargo.lock", "web/package-lock.json", "pnpm-lock.yaml", "uv.lock", "a/go.sum", "bun.lockb"];
        assert!(locks.iter().all(|path| is_lock_file(path)));
        assert!(
            !["src/lock.rs", "block.json", "x.lock/a.ts", "go.mod"].iter().any(|path| is_lock_file(path))
        );
    }
}
