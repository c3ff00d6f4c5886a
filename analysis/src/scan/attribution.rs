//! Who made a commit, judged from the traces that agents leave in history.

use std::collections::HashMap;

use serde::Serialize;

use super::Commit;

/// The traces of one agent. All but `name` are in lower case.
#[derive(Debug, Clone, Copy)]
pub struct Signature<'a> {
    pub name: &'a str,
    /// Its addresses and forge logins. A display name alone proves nothing, since people have such names too.
    pub accounts: &'a [&'a str],
    /// The starts of trailers of its own.
    pub trailers: &'a [&'a str],
    /// What it appends to the name of the person it commits for.
    pub name_suffix: Option<&'a str>,
    /// The starts of lines that it writes into a message.
    pub markers: &'a [&'a str],
    pub branch_prefix: Option<&'a str>,
}

impl<'a> Signature<'a> {
    pub const fn new(name: &'a str, accounts: &'a [&'a str]) -> Self {
        Self { name, accounts, trailers: &[], name_suffix: None, markers: &[], branch_prefix: None }
    }

    fn is(&self, who: &Identity) -> bool {
        self.accounts.iter().any(|account| who.has_account(account))
            || self.name_suffix.is_some_and(|suffix| who.name.ends_with(suffix))
    }
}

/// Strongest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trace {
    Trailer,
    Author,
    Marker,
    Branch,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Maker<'a> {
    Agent(&'a str, Trace),
    Automation,
    Unattributed,
}

#[derive(Debug, Clone)]
pub struct Credit<'a> {
    pub maker: Maker<'a>,
    /// The address of the person behind the commit, or of the bot where no person is named.
    pub person: String,
}

impl<'a> Credit<'a> {
    pub fn agent(&self) -> Option<&'a str> {
        if let Maker::Agent(name, _) = self.maker { Some(name) } else { None }
    }
}

struct Identity {
    name: String,
    email: String,
}

impl Identity {
    fn new(name: &str, email: &str) -> Self {
        Self { name: name.trim().to_lowercase(), email: email.trim().to_lowercase() }
    }

    fn login(&self) -> Option<&str> {
        self.email.strip_suffix("@users.noreply.github.com")?.rsplit('+').next()
    }

    fn has_account(&self, account: &str) -> bool {
        self.email == account
            || self.login() == Some(account)
            || (account.ends_with("[bot]") && self.name == account)
    }

    fn is_automation(&self) -> bool {
        let mailbox = self.email.split('@').next().unwrap_or_default();
        ["[bot]", "-bot", " bot"].iter().any(|end| self.name.ends_with(end) || mailbox.ends_with(end))
            || matches!(mailbox, "bot" | "github-actions")
            || matches!(&*self.email, "noreply@github.com" | "action@github.com" | "actions@github.com")
    }
}

/// One credit for each commit. `commits` begins with the tip.
pub fn credits<'a>(commits: &[Commit], known: &[Signature<'a>]) -> Vec<Credit<'a>> {
    commits.iter().zip(branches(commits)).map(|(commit, branch)| credit(commit, branch, known)).collect()
}

fn credit<'a>(commit: &Commit, branch: Option<&str>, known: &[Signature<'a>]) -> Credit<'a> {
    let message = commit.message.to_lowercase();
    let lines = || message.lines().map(|line| line.trim_start_matches([' ', '\t', '🤖']));
    let has_line = |starts: &[&str]| starts.iter().any(|start| lines().any(|line| line.starts_with(start)));
    let coauthors: Vec<Identity> = lines()
        .filter_map(|line| line.strip_prefix("co-authored-by:")?.split_once('<'))
        .map(|(name, email)| Identity::new(name, email.split('>').next().unwrap_or_default()))
        .collect();
    let author = Identity::new(&commit.author_name, &commit.author_email);
    let committer = Identity::new(&commit.committer_name, &commit.committer_email);

    let shows = |agent: &Signature<'_>, trace| match trace {
        Trace::Trailer => coauthors.iter().any(|who| agent.is(who)) || has_line(agent.trailers),
        Trace::Author => agent.is(&author),
        Trace::Marker => has_line(agent.markers),
        Trace::Branch => branch.zip(agent.branch_prefix).is_some_and(|(name, start)| name.starts_with(start)),
    };
    let found = [Trace::Trailer, Trace::Author, Trace::Marker, Trace::Branch].into_iter().find_map(|trace| {
        known.iter().find(|agent| shows(agent, trace)).map(|agent| Maker::Agent(agent.name, trace))
    });
    let maker = match found {
        // A formatter that runs on an agent's branch is still a formatter.
        None | Some(Maker::Agent(_, Trace::Branch)) if author.is_automation() => Maker::Automation,
        found => found.unwrap_or(Maker::Unattributed),
    };
    let is_person = |who: &&Identity| {
        !who.is_automation() && !known.iter().flat_map(|agent| agent.accounts).any(|id| who.has_account(id))
    };
    let person =
        [&author].into_iter().chain(&coauthors).chain([&committer]).find(is_person).unwrap_or(&author);
    Credit { maker, person: if person.email.is_empty() { &person.name } else { &person.email }.clone() }
}

/// For each commit, the branch named by the merge that first brought it in.
fn branches(commits: &[Commit]) -> Vec<Option<&str>> {
    let mut unvisited: HashMap<&str, usize> =
        commits.iter().enumerate().map(|(at, commit)| (&*commit.id, at)).collect();
    let mut branches = vec![None; commits.len()];
    let mut tips: Vec<(&str, Option<&str>)> =
        commits.first().map(|tip| (&*tip.id, None)).into_iter().collect();
    // A line of first parents is walked newest first, so the stack yields its oldest merge first.
    while let Some((mut id, branch)) = tips.pop() {
        while let Some(at) = unvisited.remove(id) {
            branches[at] = branch;
            let Some((first, merged)) = commits[at].parents.split_first() else { break };
            tips.extend(merged.iter().map(|tip| (&**tip, merged_branch(commits[at].subject()))));
            id = first;
        }
    }
    branches
}

fn merged_branch(subject: &str) -> Option<&str> {
    let rest = subject.strip_prefix("Merge ")?;
    if let Some(quoted) = rest.strip_prefix("branch '") {
        return quoted.split('\'').next();
    }
    // The other forms begin with a remote or an owner, who may well share an agent's name.
    let qualified = match rest.strip_prefix("remote-tracking branch '") {
        Some(quoted) => quoted.split('\'').next()?,
        None => rest.strip_prefix("pull request ")?.split_once(" from ")?.1,
    };
    Some(qualified.split_once('/')?.1)
}
