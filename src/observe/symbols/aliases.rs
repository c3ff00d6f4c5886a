//! The other names that barrels give to changed exports, which their users spell instead.

use std::collections::BTreeSet;
use std::time::Instant;

use analysis::content::Content;
use analysis::symbols::sketch::{Cues, may_rename};
use analysis::symbols::words::{Cue, module_word, name_cue};
use analysis::symbols::{DEFAULT, Language};
use anyhow::Result;
use githook::{Checkout, ObjectId, OnDisk};

use super::Index;
use crate::workspace::Workspace;

/// Lines that may pass a name on under another.
const RENAMING: [&str; 5] = [
    r"^export *(type *)?\{",
    r"^export (default|=) [[:alnum:]_$]+;?[[:space:]]*$",
    r"^(module\.)?exports",
    r"^(from|import|use|pub).* as ",
    r"^[[:space:]]+[[:alnum:]_]+ as [[:alnum:]_]+,?[[:space:]]*$",
];
/// The most renames in a row that are followed.
const MAX_ROUNDS: usize = 4;
/// The most files that are searched for them.
const MAX_BARRELS: usize = 5000;
const MAX_BARRELS_IN_A_HOOK: usize = 32;

/// `dirty` are the files whose content HEAD does not vouch for.
pub fn add(workspace: &Workspace, dirty: &[String], index: &mut Index) -> Result<()> {
    let words = index.words.clone();
    let cues = words.iter().map(|(word, _)| name_cue(word)).collect();
    for (alias, original) in find(workspace, cues, dirty, None)? {
        for (_, path) in words.iter().filter(|(word, _)| name_cue(word) == original) {
            index.add_word(&alias, path);
        }
    }
    Ok(())
}

/// The cue of each other name of these words, with the cue of the word.
pub fn of_committed(workspace: &Workspace, cues: &[Cue]) -> Result<Vec<(Cue, Cue)>> {
    let found = find(workspace, cues.iter().copied().collect(), &[], None)?;
    Ok(found.into_iter().map(|(alias, original)| (name_cue(alias), original)).collect())
}

/// These words and their other names. `None` if there is a `deadline`, and the search is one for the worker.
pub fn with_others(workspace: &Workspace, cues: &Cues, deadline: Option<Instant>) -> Result<Option<Cues>> {
    if let Some(head) = workspace.head.commit.filter(|_| deadline.is_some()) {
        let listed = workspace.room.memoised::<Vec<String>>(&barrels_key(head))?;
        if listed.is_none_or(|barrels| barrels.len() > MAX_BARRELS_IN_A_HOOK) {
            return Ok(None);
        }
    }
    let others = find(workspace, cues.clone(), &[], deadline)?.into_iter().map(|(alias, _)| name_cue(alias));
    Ok((!workspace.outlines.gave_up() || deadline.is_none())
        .then(|| others.chain(cues.iter().copied()).collect()))
}

/// The files of this checkout that may pass a name on under another. To list them takes a search of all.
pub fn list_barrels(workspace: &Workspace) -> Result<Vec<String>> {
    let Some(head) = workspace.head.commit else { return Ok(Vec::new()) };
    workspace.room.memo(&barrels_key(head), || barrels(workspace.checkout()))
}

fn barrels_key(head: ObjectId) -> String {
    format!("barrels {head}")
}

/// Each other name of these words, with the cue of the word.
fn find(
    workspace: &Workspace,
    cues: Cues,
    dirty: &[String],
    deadline: Option<Instant>,
) -> Result<BTreeSet<(String, Cue)>> {
    let (mut found, Some(head)) = (BTreeSet::new(), workspace.head.commit) else {
        return Ok(BTreeSet::new());
    };
    // The cue of each word that is looked for, and that of the word that it stands for.
    let mut fresh: Vec<(Cue, Cue)> = cues.into_iter().map(|cue| (cue, cue)).collect();
    for _ in 0..MAX_ROUNDS {
        let cues = Vec::from_iter(Cues::from_iter(fresh.iter().map(|(cue, _)| *cue)));
        if cues.is_empty() {
            break;
        }
        let key = format!("aliases {head} {:x}", xxhash_rust::xxh3::xxh3_64(&serde_json::to_vec(&cues)?));
        let search = || Ok(renames(workspace, &list_barrels(workspace)?, &cues, deadline));
        // What is found by a deadline may not be all.
        let mut pairs = if deadline.is_some() { search()? } else { workspace.room.memo(&key, search)? };
        pairs.extend(renames(workspace, dirty, &cues, deadline));
        let sought = std::mem::take(&mut fresh);
        for (word, alias) in &pairs {
            let word = name_cue(word);
            for (_, original) in sought.iter().filter(|(cue, _)| *cue == word) {
                fresh.extend(found.insert((alias.clone(), *original)).then(|| (name_cue(alias), *original)));
            }
        }
    }
    Ok(found)
}

fn barrels(checkout: &Checkout) -> Result<Vec<String>> {
    let pattern = RENAMING.join("|");
    let patterns = Language::extensions().map(|extension| format!("*.{extension}"));
    let git = checkout.git().args(["-c", "core.fsmonitor=false", "--no-literal-pathspecs"]);
    let grep = git.args(["grep", "--no-color", "-lzIE", "-e", &pattern, "--"]);
    let listed = grep.args(patterns).optional_text()?.unwrap_or_default();
    Ok(listed.split_terminator('\0').take(MAX_BARRELS).map(str::to_owned).collect())
}

/// The words that these files pass on under other words, as pairs of the two.
fn renames(
    workspace: &Workspace,
    paths: &[String],
    cues: &[Cue],
    deadline: Option<Instant>,
) -> BTreeSet<(String, String)> {
    let mut pairs = BTreeSet::new();
    for path in paths {
        let raw = OnDisk::read(&workspace.checkout().top.join(path)).ok();
        let text = raw
            .as_ref()
            .and_then(OnDisk::bytes)
            .map(Content::text)
            .filter(|text| may_rename(path, text, cues));
        let outline = text.and_then(|text| workspace.outlines.of(path, &text, deadline));
        for link in outline.iter().flat_map(|outline| &outline.links) {
            let original = match link.target.path.last().map(String::as_str) {
                Some(DEFAULT) | None => module_word(&link.target.module),
                Some(name) => name,
            };
            let alias = if link.name == DEFAULT { module_word(path) } else { &link.name };
            if original != alias && cues.binary_search(&name_cue(original)).is_ok() {
                pairs.insert((original.to_owned(), alias.to_owned()));
            }
        }
    }
    pairs
}
