//! Keeping a shim inside a working tree out of `git status`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::file;
use super::ledger::{Deed, Ledger};
use crate::Result;

const NOTE: &[u8] = b"# agentmash-git-hook: the next line is removed with the hook.\n";

/// Makes `info/exclude` list exactly these files of ours, each relative to its working tree.
pub fn list(common_dir: &Path, files: &BTreeSet<PathBuf>, ledger: &mut Ledger) -> Result<bool> {
    let path = file::resolve(&common_dir.join("info/exclude"));
    let before = file::read_optional(&path)?;
    let after = rewrite(before.as_deref().unwrap_or_default(), files);
    if after == before.as_deref().unwrap_or_default() {
        return Ok(false);
    }
    if before.is_none() {
        ledger.create_dir(path.parent().unwrap_or(common_dir))?;
        ledger.note(Deed::Created, &path)?;
    }
    file::commit(file::stage(&path, &after)?, &path)?;
    Ok(true)
}

/// Whether `info/exclude` has our entry for this file.
pub fn lists(common_dir: &Path, file: &Path) -> Result<bool> {
    let entry = rewrite(b"", &BTreeSet::from([file.to_owned()]));
    Ok(read(common_dir)?.windows(entry.len()).any(|part| part == entry))
}

/// Whether `info/exclude` has an entry of ours for anything but these files.
pub fn lists_more_than(common_dir: &Path, files: &BTreeSet<PathBuf>) -> Result<bool> {
    let entries =
        read(common_dir)?.split_inclusive(|byte| *byte == b'\n').filter(|line| *line == NOTE).count();
    let wanted = files.iter().map(|file| lists(common_dir, file).map(usize::from)).sum::<Result<usize>>()?;
    Ok(entries > wanted)
}

fn read(common_dir: &Path) -> Result<Vec<u8>> {
    Ok(file::read_optional(&common_dir.join("info/exclude"))?.unwrap_or_default())
}

/// Our lines go first, so that taking them out restores even a file with no final line end.
fn rewrite(before: &[u8], files: &BTreeSet<PathBuf>) -> Vec<u8> {
    let body = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
    let mut after = before[..before.len() - body.len()].to_vec();
    for path in files {
        after.extend(NOTE);
        for part in path {
            after.push(b'/');
            for &byte in part.as_encoded_bytes() {
                match byte {
                    b'*' | b'?' | b'[' | b'\\' => after.extend([b'\\', byte]),
                    b'\n' => after.push(b'?'),
                    _ => after.push(byte),
                }
            }
        }
        after.push(b'\n');
    }
    let mut lines = body.split_inclusive(|byte| *byte == b'\n').peekable();
    while let Some(line) = lines.next() {
        if line == NOTE {
            lines.next_if(|pattern| String::from_utf8_lossy(pattern).contains("/post-commit"));
        } else {
            after.extend(line);
        }
    }
    after
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn listing_is_idempotent_and_unlisting_restores_the_bytes() {
        let files = BTreeSet::from([PathBuf::from("my [hooks]/post-commit")]);
        for before in ["", "*.o\n", "*.o", "\u{feff}*.o\r\n"] {
            let listed = rewrite(before.as_bytes(), &files);
            assert!(String::from_utf8_lossy(&listed).contains("\n/my \\[hooks]/post-commit\n"));
            assert_eq!(rewrite(&listed, &files), listed);
            assert_eq!(rewrite(&listed, &BTreeSet::new()), before.as_bytes());
        }
    }
}
