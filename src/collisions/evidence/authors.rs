//! Who did the work in another tree: a session that reported it, or whoever git names.

use analysis::blame::blame;
use analysis::collision::{Author, Source};
use analysis::content::Content;
use analysis::fingerprint::Fingerprint;
use analysis::record::AuthorKind;
use anyhow::Result;
use githook::{Commit, ObjectId, Repo};

use super::ours::{MergeBases, OurSide};
use crate::store::room::Marked;
use crate::workspace::recorder::Recorder;

pub enum Authorship {
    /// All of it is the asker's own.
    Asker,
    Teammate(Author),
    Unreported,
}

impl Authorship {
    /// The author and the source, or `None` for the asker's own work. `from_git` says what git knows.
    pub fn or_else(
        self,
        source: Source,
        from_git: impl FnOnce() -> Result<Author>,
    ) -> Result<Option<(Author, Source)>> {
        Ok(match self {
            Self::Asker => None,
            Self::Teammate(author) => Some((author, Source::Room)),
            Self::Unreported => Some((from_git()?, source)),
        })
    }
}

impl OurSide<'_> {
    /// The reported author of their work, from `edits`: the newest who is not the asker.
    pub fn reported_author(
        &self,
        bases: &MergeBases,
        theirs: &Content,
        edits: &[Marked],
    ) -> Result<Authorship> {
        let query = self.query;
        if edits.is_empty() {
            return Ok(Authorship::Unreported);
        }
        let marks: Vec<_> = edits.iter().map(|edit| &edit.marks).collect();
        let pieces = blame(&Fingerprint::of(&bases.start), &Fingerprint::of(theirs), &marks);
        let mut indexes: Vec<Option<usize>> = pieces.iter().map(|piece| piece.author).collect();
        if indexes.is_empty() {
            indexes.push(edits.iter().position(|edit| edit.state == theirs.state()));
        }
        indexes.sort_unstable();
        indexes.dedup();
        let mut unreported = indexes.contains(&None);
        for at in indexes.into_iter().flatten() {
            match query.author_at(edits[at].seq)? {
                Some(author) if query.asker.owns(&author) => (),
                Some(author) if author.kind != AuthorKind::Unknown => {
                    return Ok(Authorship::Teammate(author));
                }
                _ => unreported = true,
            }
        }
        Ok(if unreported { Authorship::Unreported } else { Authorship::Asker })
    }

    /// The author of the newest commit of theirs that changed `path`.
    pub fn commit_author(
        &self,
        bases: &MergeBases,
        repo: &Repo,
        tip: ObjectId,
        path: &str,
    ) -> Result<Author> {
        of_commit(&self.workspace.recorder, repo.commit(self.newest_commit(bases, repo, tip, path)?)?)
    }

    pub fn newest_commit(
        &self,
        bases: &MergeBases,
        repo: &Repo,
        tip: ObjectId,
        path: &str,
    ) -> Result<ObjectId> {
        let revisions = self.history.revisions(repo, bases.start_commit, tip, path)?;
        Ok(revisions.first().map_or(tip, |revision| revision.commit))
    }
}

pub fn of_commit(recorder: &Recorder, commit: Commit) -> Result<Author> {
    Ok(Author::of_commit(recorder.author_of(&commit)?, commit.id.to_string(), commit.subject, commit.ts))
}
