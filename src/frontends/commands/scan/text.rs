//! A scan, for a person to read.

use std::io::Write;

use analysis::scan::{MAX_FILES, Merges, Scan};
use analysis::text::{count, percent, printable, quote};
use analysis::time::span;
use anyhow::Result;

use super::Report;
use crate::frontends::commands::print_section;
use crate::frontends::commands::style::{faint, first_paths, strong};

const MAX_MERGES: usize = 10;

pub fn print(report: &Report<'_>, window: i64, out: &mut dyn Write) -> Result<()> {
    let Scan { commits, merges, .. } = &report.scan;
    let (branch, days) = (printable(report.branch), count(report.days as usize, "day"));
    if commits.total + merges.total == 0 {
        writeln!(out, "No commits on {branch} in the last {days}. Look further back with --days.")?;
    } else {
        writeln!(out, "{} on {branch} in the last {days}", strong(count(commits.total, "commit")))?;
        print_makers(&report.scan, out)?;
        print_overlaps(&report.scan, window, out)?;
        print_merges(merges, out)?;
    }
    writeln!(out)?;
    report.notes.iter().try_for_each(|note| Ok(writeln!(out, "{}", faint(note))?))
}

fn print_makers(Scan { commits, agents, .. }: &Scan, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "\n{}", strong("Who made them"))?;
    let agents = agents.iter().map(|agent| (&*agent.name, agent.commits));
    let automation = Some(("Automation", commits.automation)).filter(|(_, made)| *made > 0);
    for (name, made) in agents.chain(automation).chain([("Unattributed", commits.unattributed)]) {
        writeln!(out, "  {:20}{made:>7}{:>5}%", printable(name), percent(made, commits.total))?;
    }
    Ok(())
}

fn print_overlaps(scan: &Scan, window: i64, out: &mut dyn Write) -> Result<()> {
    let meaning = format!("· a file changed within {} of another session's change", span(window));
    writeln!(out, "\n{} {}", strong("Overlaps"), faint(meaning))?;
    for (kind, found) in [
        ("Agent and agent", scan.overlaps.agent_agent),
        ("Agent and human", scan.overlaps.agent_human),
        ("Human and human", scan.overlaps.human_human),
    ] {
        writeln!(out, "  {kind:20}{found:>7}")?;
    }
    let large = count(scan.commits.too_large, "commit");
    let left_out =
        format!("Left out: lockfiles, changelogs, generated files, and {large} of over {MAX_FILES} files.");
    writeln!(out, "  {}", faint(left_out))?;
    let rows = scan.hottest_files.iter().map(|file| {
        let (overlaps, with_agents) = (count(file.overlaps.total(), "overlap"), file.overlaps.with_agents());
        let facts = format!("{overlaps} ({with_agents} with an agent), {} sessions", file.sessions);
        format!("{}  {}", printable(&file.path), faint(facts))
    });
    print_section(out, &strong("Hottest files"), rows)
}

fn print_merges(merges: &Merges, out: &mut dyn Write) -> Result<()> {
    let summary = match (merges.total, merges.replayed) {
        (0, _) => "· no merge commits to replay".to_owned(),
        (total, 0) => format!("· {} not replayed", count(total, "merge")),
        (_, replayed) => format!("· {} of {} replayed", merges.conflicted.len(), count(replayed, "merge")),
    };
    writeln!(out, "\n{} {}", strong("Conflicted merges"), faint(summary))?;
    for merge in merges.conflicted.iter().take(MAX_MERGES) {
        let files = first_paths(merge.files.iter(), merge.files.len());
        let agent = merge.resolved_with.as_ref().map(|agent| format!(" with {}", printable(agent)));
        writeln!(out, "  {:.7}  {:.10}  {}", merge.commit, merge.date, quote(&merge.subject, 72))?;
        let resolver = format!("resolved by {}{}", quote(&merge.resolved_by, 80), agent.unwrap_or_default());
        writeln!(out, "           {files}  {}", faint(resolver))?;
    }
    if merges.conflicted.len() > MAX_MERGES {
        writeln!(out, "  and {} more, which --json lists", merges.conflicted.len() - MAX_MERGES)?;
    }
    if merges.conflicted_in_left_out_files > 0 {
        let more = merges.conflicted_in_left_out_files;
        writeln!(out, "  {}", faint(format!("{more} more conflicted only in files that are left out.")))?;
    }
    Ok(())
}
