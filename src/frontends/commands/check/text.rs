//! The answer of `agentmash check`, for a person to read at a glance.

use std::io::Write;

use analysis::advisory::lines_phrase;
use analysis::collision::{Act, Holder, Place, Verdict};
use analysis::presence::Presence;
use analysis::record::AuthorKind;
use analysis::symbols::wording;
use analysis::text::{ago, clean, count, listed, printable, quote};
use anyhow::Result;

use super::Checked;
use crate::base::clock;
use crate::frontends::commands::{print_lines, style};
use crate::services::trouble::Caveats;
use crate::workspace::Workspace;

pub fn print(workspace: &Workspace, files: &[Checked], caveats: &Caveats, out: &mut dyn Write) -> Result<()> {
    caveats.sentences().try_for_each(|sentence| writeln!(out, "{}\n", style::caution(sentence)))?;
    if files.is_empty() {
        return Ok(writeln!(
            out,
            "There are no changed files to check. Name a file to see who else is in it."
        )?);
    }
    let nobody = if caveats.is_blind() { "unknown (nobody in what could be seen)" } else { "nobody else" };
    let now = clock::now();
    let worst = |file: &Checked| file.holders.iter().map(|holder| holder.verdict).max();
    let mut ordered: Vec<&Checked> = files.iter().collect();
    ordered.sort_by_key(|file| std::cmp::Reverse(worst(file)));
    for file in ordered {
        let Some(level) = file.level() else {
            // A mistyped name must not pass for a free file.
            let is_missing = workspace.checkout().top.join(&file.path).symlink_metadata().is_err();
            let note = match (is_missing, file.own.is_empty()) {
                (_, false) => " (your own agent has changed it)",
                (true, _) => " (there is no such file here)",
                (false, _) => "",
            };
            writeln!(out, "{}  {}{note}", printable(&file.path), style::faint(nobody))?;
            continue;
        };
        writeln!(out, "{}  {}", style::strong(printable(&file.path)), style::faint(level))?;
        for holder in &file.holders {
            print_holder(holder, file.line_count, workspace.settings.share_hints, out)?;
        }
        for found in &file.claims {
            writeln!(out, "  {}  {}", style::caution("claimed "), found.claim.line(now))?;
        }
    }
    let conflicts = files.iter().filter(|file| worst(file) == Some(Verdict::Conflict)).count();
    let shared = files.iter().filter(|file| file.level().is_some()).count();
    let files = count(files.len(), "file");
    let outcome = format!("{shared} with someone else in it, {conflicts} forecast to conflict");
    Ok(writeln!(out, "\n{files} checked: {outcome}.")?)
}

pub fn print_holder(holder: &Holder, line_count: u32, show_hints: bool, out: &mut dyn Write) -> Result<()> {
    let verdict = match holder.verdict {
        Verdict::Conflict => style::bad("conflict"),
        Verdict::Unknown => style::caution("unknown "),
        Verdict::Clean if holder.is_confirmed() => style::caution("overlap "),
        Verdict::Clean => style::good("clean   "),
    };
    let lines =
        lines_phrase(if holder.conflicts.is_empty() { &holder.lines } else { &holder.conflicts }, line_count);
    let within =
        holder.declaration.as_deref().map(|name| format!(" in {}", quote(name, 60))).unwrap_or_default();
    let lines = lines.map_or_else(|| "the whole file".to_owned(), |lines| format!("{lines}{within}"));
    let what = match &holder.act {
        Act::Changed => lines,
        Act::AboutToWrite => format!("about to change {lines}"),
        Act::Created => "created it".to_owned(),
        Act::Deleted => "deleted it".to_owned(),
        Act::Moved(to) => format!("moved it to {}", printable(to)),
        Act::Neighbour if !holder.overlaps.is_empty() => format!("in {}", printable(&holder.file_path)),
        Act::Neighbour => format!("next door, in {}", printable(&holder.file_path)),
    };
    let how = match (holder.author.kind, holder.author.presence) {
        (AuthorKind::Agent, presence) => format!("agent, {}", presence.unwrap_or(Presence::Silent).word()),
        (AuthorKind::Commit, _) => "committed".to_owned(),
        (AuthorKind::Person, _) => "saved, uncommitted".to_owned(),
        (AuthorKind::Unknown, _) => "uncommitted".to_owned(),
    };
    let branch = quote(holder.branch.as_deref().unwrap_or("no branch"), 120);
    let place = match &holder.place {
        Place::Here => "this working tree".to_owned(),
        Place::Checkout(folder) => format!("{branch} in {}", quote(folder, 60)),
        Place::Elsewhere | Place::Branch => branch,
        Place::Trunk => format!("trunk ({branch})"),
    };
    let facts = style::faint(format!("{how} · {}", ago(clock::now() - holder.author.ts)));
    writeln!(out, "  {verdict}  {what} · {} · {place}  {facts}", quote(&holder.author.developer, 80))?;
    let names = wording::what(holder.overlaps_to_tell(), 60);
    let hint = holder.author.hint.as_deref().filter(|_| show_hints);
    let hint = hint.map(|hint| style::faint(format!("\"{}\"", clean(hint, 100))));
    let twins = (!holder.also_on.is_empty())
        .then(|| format!("The same version is on {}.", listed(&holder.also_on, 12, 120)));
    print_lines(out, twins.into_iter().chain(names).chain(hint).map(|line| format!("            {line}")))
}
