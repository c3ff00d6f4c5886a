//! Strict mode: an edit is blocked until the agent has given a reason that shows it took the warning in.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::collision::{Holder, Place, Urgency};
use crate::hazard::Risk;
use crate::record::AuthorKind;
use crate::shell;
use crate::symbols::overlap;
use crate::text::{among, clean, cut, listed, quote};
use crate::time::MINUTE;

/// For how long an acknowledgement lets edits through once used, and is owed to the file's next report.
pub const VALID_FOR: i64 = 10 * MINUTE;
/// Every token starts so, which lets a hook pass over other commands without parsing them.
const TOKEN_PREFIX: &str = "ack_";
const PLACEHOLDER: &str = "YOUR REASON HERE";
const MIN_REASON_CHARS: usize = 25;
const MAX_KEPT: usize = 200;
const MAX_NOTE: usize = 140;
const LANDING_BRANCHES: [&str; 6] = ["main", "master", "default", "develop", "dev", "trunk"];
const CONNECTIVES: &str = "the and but for nor yet not are was were has have had been being this that these those \
    with without from into onto over under about after before because since while when where which who whom whose \
    what why how will would shall should can could may might must does did its their them they our you your his \
    her she than then there here also just only both either neither any all some such though although however \
    therefore thus hence via per too very";

/// The first two rows of the delivery table block. Claims, clean forecasts, changes already read and
/// resting work that cannot be compared do not.
pub fn blocks(holder: &Holder) -> bool {
    holder.urgency() >= Urgency::Warn
}

/// Names one state of one teammate's work for one session. Their next edit makes another token.
pub fn token(session_id: &str, path: &str, holder: &Holder) -> String {
    let (author, branch) = (&holder.author, holder.branch.as_deref().unwrap_or_default());
    // Work with no author has only its file's time, which moves by itself when that lies in the future.
    let is_unknown = author.kind == AuthorKind::Unknown;
    let state = if is_unknown { format!("{:?}", holder.spots) } else { author.ts.to_string() };
    let parts = [session_id, path, &author.developer, &holder.file_path, &state, branch];
    token_of(&parts.join("\0"))
}

pub fn token_of(what: &str) -> String {
    let digest = Sha256::digest(what);
    digest.iter().take(5).fold(TOKEN_PREFIX.to_owned(), |token, byte| format!("{token}{byte:02x}"))
}

/// What a reason can name to show that it is about this holder. Each was in the advisory.
pub fn terms(holder: &Holder, path: &str, our_branch: Option<&str>) -> Vec<String> {
    let mut terms: Vec<&str> = holder.declaration.as_deref().into_iter().collect();
    terms.extend(overlap::names(&holder.overlaps).into_iter().take(3));
    if holder.author.kind != AuthorKind::Unknown || holder.place != Place::Here {
        terms.extend(names_of(&holder.author.developer));
    }
    terms.extend(holder.file_path.rsplit('/').next().filter(|_| holder.file_path != path));
    if let Some(branch) = holder.branch.as_deref().filter(|branch| Some(*branch) != our_branch) {
        let short = branch.strip_prefix("origin/").unwrap_or(branch);
        terms.extend((Some(short) != our_branch && !LANDING_BRANCHES.contains(&short)).then_some(short));
    }
    distinct(terms)
}

/// The same for a command: the files and their owners.
pub fn terms_at_risk(risks: &[Risk]) -> Vec<String> {
    let holdings = || risks.iter().flat_map(|risk| &risk.holdings);
    let files = holdings().flat_map(|holding| &holding.paths).filter_map(|path| path.rsplit('/').next());
    let known = holdings().filter(|holding| holding.author.kind != AuthorKind::Unknown);
    distinct(files.chain(known.flat_map(|holding| names_of(&holding.author.developer))).collect())
}

fn names_of(developer: &str) -> impl Iterator<Item = &str> {
    let local = developer.split('@').next().unwrap_or(developer);
    local.split(|c: char| !c.is_alphanumeric()).chain([local, developer])
}

fn distinct(mut terms: Vec<&str>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    terms.retain(|term| term.chars().count() >= 3 && seen.insert(term.to_lowercase()));
    terms.into_iter().map(str::to_owned).collect()
}

/// The token and reason of each `agentmash ack` in a shell line.
pub fn acknowledgements(line: &str) -> Vec<(String, String)> {
    if !line.contains(TOKEN_PREFIX) {
        return Vec::new();
    }
    let of_command = |words: Vec<String>| {
        let is_ours = |word: &String| word.rsplit('/').next() == Some("agentmash");
        // The command may follow the flag `--repo` and its folder.
        let arguments: Vec<&str> =
            words.iter().skip_while(|word| !is_ours(word)).skip(1).map(String::as_str).collect();
        let command = match &arguments[..] {
            ["--repo", _, rest @ ..] => rest,
            [flag, rest @ ..] if flag.starts_with("--repo=") => rest,
            all => all,
        };
        match (command, &words[..]) {
            (["ack", token, reason @ ..], _) => vec![((*token).to_owned(), reason.join(" "))],
            // Some agents wrap every command in `bash -lc`.
            (_, [shell, .., inner]) if shell.ends_with("sh") => acknowledgements(inner),
            _ => Vec::new(),
        }
    };
    shell::words(line).into_iter().flat_map(of_command).collect()
}

/// Why a reason was not accepted, in the order in which that is decided.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    Placeholder,
    Thin,
    Ungrounded,
    Restated,
    Recycled,
    Expired,
}

impl Refusal {
    fn explanation(self) -> &'static str {
        match self {
            Self::Placeholder => "placeholder: it still holds the placeholder",
            Self::Thin => "thin: it is under 25 characters",
            Self::Ungrounded => "ungrounded: it names nothing of the teammate's work",
            Self::Restated => "restated: it only repeats those names and your own task",
            Self::Recycled => "recycled: you gave the same reason for another block",
            Self::Expired => "expired: it was first used 10 minutes ago or more, so write a new one",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Judgement {
    Missing,
    Refused(Refusal),
    Accepted { reason: String, first_use: bool },
}

/// One session's acknowledgements, oldest first.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Acks(Vec<Ack>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Ack {
    token: String,
    reason: String,
    first_used: Option<i64>,
}

impl Acks {
    /// Giving a reason again does not make it new.
    pub fn add(&mut self, token: &str, reason: &str) {
        let reason = clean(reason, 500);
        let same = |ack: &&Ack| ack.token == token && content_words(&ack.reason) == content_words(&reason);
        let first_used = self.0.iter().filter(same).find_map(|ack| ack.first_used);
        self.0.retain(|ack| ack.token != token || ack.reason != reason);
        self.0.push(Ack { token: token.to_owned(), reason, first_used });
        self.0.drain(..self.0.len().saturating_sub(MAX_KEPT));
    }

    /// Judges the newest reason for `token`, and notes its first use. `own_task` is the agent's task hint.
    pub fn judge(&mut self, token: &str, terms: &[String], own_task: &str, now: i64) -> Judgement {
        let Some(at) = self.0.iter().rposition(|ack| ack.token == token) else { return Judgement::Missing };
        let Ack { reason, first_used, .. } = self.0[at].clone();
        let (lower, words) = (reason.to_lowercase(), content_words(&reason));
        let given = content_words(&format!("{} {own_task}", terms.join(" ")));
        // Of two blocks with one reason, the one that it was given for first keeps it.
        let is_recycled =
            self.0[..at].iter().any(|ack| ack.token != token && content_words(&ack.reason) == words);
        let is_grounded = terms.is_empty() || terms.iter().any(|term| lower.contains(&term.to_lowercase()));
        let faults = [
            (Refusal::Placeholder, lower.contains(&PLACEHOLDER.to_lowercase())),
            (Refusal::Thin, reason.chars().count() < MIN_REASON_CHARS),
            (Refusal::Ungrounded, !is_grounded),
            (Refusal::Restated, words.is_subset(&given)),
            (Refusal::Recycled, is_recycled && first_used.is_none()),
            (Refusal::Expired, first_used.is_some_and(|used| now.saturating_sub(used) >= VALID_FOR)),
        ];
        if let Some((refusal, _)) = faults.into_iter().find(|(_, applies)| *applies) {
            return Judgement::Refused(refusal);
        }
        self.0[at].first_used.get_or_insert(now);
        Judgement::Accepted { reason, first_use: first_used.is_none() }
    }
}

fn content_words(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_lowercase);
    words.filter(|word| word.chars().count() >= 3 && !among(CONNECTIVES, word)).collect()
}

/// What follows the advisory of a blocked edit or command, which `what` names. The line succeeds in a shell
/// that has no `agentmash`, since the hook that runs before it records the reason.
pub fn instructions(what: &str, token: &str, terms: &[String], refusal: Option<Refusal>) -> String {
    let refused =
        refusal.map(|refusal| format!(" Your reason was not accepted ({}).", refusal.explanation()));
    let naming = Some(listed(terms, 4, 60)).filter(|terms| !terms.is_empty());
    format!(
        "Strict mode blocked this call, and it did not run.{} Change your {what} so that it keeps clear of their \
         work, or say in a sentence of your own why it should go ahead{}. To do that, run this in the shell, then \
         repeat the call:\nagentmash ack {token} \"{PLACEHOLDER}\" 2>/dev/null || true",
        refused.unwrap_or_default(),
        naming.map(|terms| format!(", naming one of: {terms}")).unwrap_or_default(),
    )
}

/// What the file's next report carries.
pub fn override_note(developer: &str, reason: &str) -> String {
    format!("{}]", cut(&format!("[overrode {}: {reason}", quote(developer, 60)), MAX_NOTE - 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collision::Author;
    use crate::collision::holder::tests::agent;

    const GOOD: &str = "alice only added a column, and my edit keeps it";

    fn judge(acks: &mut Acks, token: &str, reason: &str, now: i64) -> Option<Refusal> {
        acks.add(token, reason);
        match acks.judge(token, &["alice".into(), "createUser".into()], "rename the billing module", now) {
            Judgement::Refused(refusal) => Some(refusal),
            Judgement::Accepted { .. } => None,
            Judgement::Missing => panic!("{acks:?}"),
        }
    }

    #[test]
    fn a_reason_has_to_be_the_agents_own_and_about_the_teammate() {
        let check = |reason| judge(&mut Acks::default(), "ack_1", reason, 0);
        assert_eq!(check(PLACEHOLDER), Some(Refusal::Placeholder));
        assert_eq!(check("alice is fine with it"), Some(Refusal::Thin));
        assert_eq!(check("this is certainly safe to go ahead with"), Some(Refusal::Ungrounded));
        assert_eq!(check("Alice and createUser, because rename the billing module"), Some(Refusal::Restated));
        assert_eq!(check("CREATEUSER keeps its signature after my edit"), None);
    }

    #[test]
    fn a_reason_serves_one_block_for_ten_minutes() {
        let mut acks = Acks::default();
        assert_eq!(judge(&mut acks, "ack_1", GOOD, MINUTE), None);
        let shuffled = "my edit keeps it, and ALICE only added a column";
        assert_eq!(judge(&mut acks, "ack_2", shuffled, MINUTE), Some(Refusal::Recycled));
        assert_eq!(judge(&mut acks, "ack_1", GOOD, 11 * MINUTE - 1), None);
        assert_eq!(judge(&mut acks, "ack_1", shuffled, 11 * MINUTE), Some(Refusal::Expired));
        assert_eq!(judge(&mut acks, "ack_1", "alice has finished, and her column stays", 11 * MINUTE), None);
    }

    #[test]
    fn terms_are_what_sets_the_teammates_work_apart() {
        assert_eq!(terms(&agent(), "src/user.ts", Some("mine")), ["alice", "alice@example.com"]);
        let nobody = Holder { author: Author::unknown("dev".into(), 0), ..agent() };
        assert!(terms(&nobody, "src/user.ts", None).is_empty());
        let elsewhere =
            Holder { branch: Some("origin/soft".into()), declaration: Some("add".into()), ..nobody };
        assert_eq!(terms(&elsewhere, "b.ts", None), ["add", "user.ts", "soft"]);
    }

    #[test]
    fn the_command_is_found_however_it_is_run() {
        let found = [("ack_1".to_owned(), "it's fine".to_owned())];
        assert_eq!(acknowledgements(r#"agentmash ack ack_1 "it's fine" 2>/dev/null || true"#), found);
        assert_eq!(acknowledgements(r"cd a && (X=1 ~/bin/agentmash ack ack_1 it\'s fine)"), found);
        assert_eq!(acknowledgements(r#"bash -lc "agentmash ack ack_1 \"it's fine\"""#), found);
        for flag in ["--repo ../shop", "--repo=../shop"] {
            assert_eq!(acknowledgements(&format!(r"agentmash {flag} ack ack_1 it\'s fine")), found);
        }
        assert_eq!(acknowledgements("grep 'agentmash ack ack_1 x' log"), []);
    }

    #[test]
    fn the_note_is_capped() {
        let note = override_note("alice", &"é".repeat(500));
        assert!(
            note.starts_with("[overrode alice: é") && note.ends_with("…]") && note.chars().count() == 140
        );
    }
}
