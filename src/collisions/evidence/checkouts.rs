//! Holders in other checkouts on this machine, as their files are on disk at this moment.

use analysis::collision::{Act, Author, Holder, Place, Source};
use analysis::content::Content;
use analysis::fingerprint::Fingerprint;
use analysis::record::CheckoutId;
use anyhow::{Context, Result};
use githook::{Branch, Checkout, Head, OnDisk, Repo};

use super::moves;
use super::ours::{MergeBases, OurSide};
use super::theirs::{Found, TheirSide};
use crate::base::{clock, faults};
use crate::store::room::Intent;
use crate::workspace::neighbours;
use crate::workspace::working_file::read_settled;

/// A file that is written without a pause is taken as it is after this many more looks.
const MAX_REREADS: u32 = 3;

pub fn gather(ours: &OurSide<'_>, found: &mut Found) -> Result<()> {
    let OurSide { workspace, file, .. } = *ours;
    let mut intents = ours.room.intents(&file.path)?;
    intents.retain(|intent| !intent.landed && intent.record.checkout_id.as_ref() != Some(&workspace.id));
    for (group, checkouts) in neighbours::by_repository(workspace)?.iter().enumerate() {
        let mut clone = None;
        for checkout in checkouts {
            ours.query.in_time()?;
            let mut visit = || -> Result<()> {
                let read = || read_settled(workspace, checkout, &file.path);
                let mut raw = read()?;
                let is_there = |it: &&Intent| it.record.checkout_id == Some(workspace.ids.of(&checkout.top));
                let intent = intents.iter().find(is_there);
                // Most checkouts have the very bytes that we have, or that we started from. That settles nothing
                // for a file that we moved, which git may pair with another of theirs.
                let is_ours = matches!(raw, OnDisk::Bytes(_))
                    && (raw == file.raw || raw.bytes() == file.committed.bytes())
                    && ours.former_name()?.is_none();
                let never_had_it =
                    raw == OnDisk::Missing && file.raw == OnDisk::Missing && file.head.is_none();
                if ((is_ours || never_had_it) && intent.is_none()) || !checkout.exists() {
                    return Ok(());
                }
                if group > 0 && clone.is_none() {
                    clone = Some(Repo::open(checkout.clone())?);
                }
                let repo = clone.as_ref().unwrap_or(ours.repo);
                // A file from before a rebase or a switch, on the HEAD from after it, would seem to undo all that came.
                let mut tries = 0;
                loop {
                    let (visit, again) = (Visit::new(ours, repo, checkout)?, read()?);
                    if again == raw || tries == MAX_REREADS {
                        return visit.run(raw, intent, found);
                    }
                    (raw, tries) = (again, tries + 1);
                }
            };
            let passed_over = || format!("passed over the checkout {}", checkout.top.display());
            visit().with_context(passed_over).unwrap_or_else(faults::fault);
        }
    }
    Ok(())
}

struct Visit<'a> {
    ours: &'a OurSide<'a>,
    repo: &'a Repo,
    checkout: &'a Checkout,
    head: Head,
    is_rebasing: bool,
}

impl<'a> Visit<'a> {
    fn new(ours: &'a OurSide<'a>, repo: &'a Repo, checkout: &'a Checkout) -> Result<Self> {
        let (mut head, is_rebasing) = (repo.head_of(checkout)?, checkout.is_rebasing());
        // In mid-rebase HEAD has half of the branch, whose ref still has all of it.
        if let Some(branch) = head.branch.as_deref().filter(|_| is_rebasing) {
            head.commit = repo.tip(&Branch::local_ref(branch))?.or(head.commit);
        }
        Ok(Self { ours, repo, checkout, head, is_rebasing })
    }

    fn run(&self, raw: OnDisk, intent: Option<&Intent>, found: &mut Found) -> Result<()> {
        let (workspace, file) = (self.ours.workspace, self.ours.file);
        if !workspace.lines.will_meet(self.repo, self.head.commit, self.head.branch.as_deref())? {
            return Ok(());
        }
        let mut bases = self.ours.meet(self.repo, self.head.commit, false)?;
        // What they have at our path is the moved file only while they have not committed it there.
        let is_elsewhere = bases.path != file.path
            && (raw == OnDisk::Missing || self.repo.blob_id(self.head.commit, &file.path)?.is_some());
        let raw = if is_elsewhere { OnDisk::read(&self.checkout.top.join(&bases.path))? } else { raw };
        let (mut content, mut committed) = self.read(&bases.path, raw)?;
        found.checked_out.extend(self.head.branch.clone().zip(self.head.commit));
        let mut moved_to = None;
        if content == Content::Absent && bases.base.as_ref().is_some_and(|base| *base != Content::Absent) {
            moved_to = self.moved_to(&bases, &committed)?;
            if let Some(to) = &moved_to {
                (content, committed) = self.read(to, OnDisk::read(&self.checkout.top.join(to))?)?;
            }
            if let (Some(to), Content::Absent) = (&moved_to, &bases.start) {
                // Trunk moved it before they left, so only what they did to it there is theirs.
                bases.start = workspace.repo.content(bases.start_commit, to)?;
            }
        }
        let id = workspace.ids.of(&self.checkout.top);
        let theirs = TheirSide {
            key: self.ours.key(self.head.branch.as_deref(), &id),
            place: Place::Checkout(self.checkout.folder_name()),
            branch: self.head.label(),
            repo: self.repo,
            tip: self.head.commit,
            top: Some(&self.checkout.top),
            content,
            moved_to,
        };
        let about_to = intent.map(|intent| self.about_to(&theirs, &bases, intent)).transpose()?.flatten();
        let is_known = theirs.content == committed
            && found.takes_in(&theirs.state(), &theirs.key, theirs.branch.as_deref());
        // Only work counts as dealt with. A checkout from before the file began must not hide its deletion.
        let on_disk = if !is_known && theirs.has_news(self.ours, &bases)? {
            found.states.push((theirs.state(), Some(theirs.key.clone())));
            if committed != bases.start {
                found.states.push(((committed.state(), theirs.moved_to.clone()), None));
            }
            self.on_disk(theirs, &bases, &id, &committed)?
        } else {
            None
        };
        found.holders.extend(match (on_disk, about_to) {
            (Some(on_disk), Some(about_to)) if about_to.verdict <= on_disk.verdict => Some(on_disk),
            (on_disk, about_to) => about_to.or(on_disk),
        });
        Ok(())
    }

    /// A file's working and committed content. While git is merging other people's lines into the working file,
    /// only what is committed is known to be this checkout's.
    fn read(&self, path: &str, raw: OnDisk) -> Result<(Content, Content)> {
        let blob = self.repo.blob_id(self.head.commit, path)?;
        let (committed, incoming) = (self.repo.blob(blob)?, self.checkout.merge_head());
        if self.is_rebasing || (incoming.is_some() && self.repo.blob_id(incoming, path)? != blob) {
            return Ok((committed.clone(), committed));
        }
        Ok((self.repo.working_content(self.checkout, path, &raw, blob)?, committed))
    }

    fn moved_to(&self, bases: &MergeBases, committed: &Content) -> Result<Option<String>> {
        let Self { ours, repo, checkout, .. } = *self;
        match (committed, self.head.commit) {
            (Content::Absent, Some(tip)) => ours.new_name(&bases.all, repo, tip, &bases.path),
            _ => moves::uncommitted(ours.workspace, repo, checkout, &bases.path, &Fingerprint::of(committed)),
        }
    }

    fn on_disk(
        &self,
        theirs: TheirSide<'_>,
        bases: &MergeBases,
        id: &CheckoutId,
        committed: &Content,
    ) -> Result<Option<Holder>> {
        let (workspace, asker) = (self.ours.workspace, self.ours.query.asker);
        let path = theirs.moved_to.as_ref().unwrap_or(&bases.path);
        let is_committed = theirs.content == *committed;
        let modified =
            githook::changed_at(&self.checkout.top.join(path)).map_or(0, |(at, _)| at.min(clock::now()));
        let developer = || self.repo.user_email().unwrap_or_else(|| asker.developer.clone());
        let from_git = || match theirs.tip.filter(|_| is_committed) {
            Some(tip) => self.ours.commit_author(bases, theirs.repo, tip, path),
            None => Ok(Author::unknown(developer(), modified)),
        };
        let edits = workspace.room.marked_in(id, &bases.path)?;
        let reported_on = if theirs.moved_to.is_some() { &Content::Absent } else { &theirs.content };
        let reported = self.ours.reported_author(bases, reported_on, &edits)?;
        let Some((author, source)) = reported.or_else(Source::Worktree, from_git)? else { return Ok(None) };
        let is_abandoned =
            author.ts.max(if is_committed { 0 } else { modified }) < workspace.settings.horizon();
        if is_abandoned || asker.owns(&author) {
            return Ok(None);
        }
        theirs.into_holder(self.ours, bases, author, source).map(Some)
    }

    /// An agent there was let through on this file, and has not written yet.
    fn about_to(
        &self,
        theirs: &TheirSide<'_>,
        bases: &MergeBases,
        intent: &Intent,
    ) -> Result<Option<Holder>> {
        let author = self.ours.query.author(&intent.record)?;
        let Some(version) = intent.version.as_ref().filter(|_| !self.ours.query.asker.owns(&author)) else {
            return Ok(None);
        };
        if self.ours.has(bases, false, |_| Some(version.clone()))? {
            return Ok(None);
        }
        let holder = Holder::new(theirs.key.clone(), author, Source::Room, theirs.place.clone(), &bases.path);
        let holder = Holder { branch: theirs.branch.clone(), act: Act::AboutToWrite, ..holder };
        self.ours.holder(holder, bases, (version, None), None).map(Some)
    }
}
