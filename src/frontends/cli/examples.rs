//! The examples that help, the man pages and docs/commands.md show.
//!
//! An example belongs to the command that its first words name, and to that one's parent. This table also gives
//! `agentmash --help` its headings, and the order of the commands under them.

/// What follows `agentmash` on the line, and what that does.
pub type Example = (&'static str, &'static str);

/// For `agentmash --help` itself.
pub const FIRST_STEPS: &[Example] = &[
    ("conflicts", "See which branches conflict, in any repository"),
    ("demo", "See what agents are told, without changing anything"),
    ("login", "Connect every agent on this machine"),
    ("check --help", "See a command's options and examples"),
];

#[rustfmt::skip]
pub const TOPICS: &[(&str, &[Example])] = &[
    ("Every day", &[
        ("conflicts", "See which branches conflict, and which to merge first"),
        ("conflicts soft-deletes --markdown", "Write one branch's conflicts for its pull request"),
        ("check", "Forecast conflicts for everything that this branch has changed"),
        ("check src/user.ts src/billing", "See who else is in a file and a folder"),
        ("check --exit-code", "Fail a script if a conflict is forecast"),
        ("status", "See the last hour"),
        ("status --watch", "Keep it on the screen"),
        ("status --json --minutes 480", "Give a script the last eight hours"),
        ("show soft-deletes", "Print all that a branch or its worktree has changed"),
        ("show origin/audit-log src/user.ts", "Print their side of a conflict"),
        ("view", "Open the live view"),
        ("view --port 8080 --no-open", "Serve it on a fixed port, as for an SSH tunnel"),
        ("rescue", "List the uncommitted work that was wiped"),
        ("rescue src/user.ts", "Merge that file's lost work back in"),
    ]),
    ("Set up", &[
        ("demo", "See five short scenes, with the hooks' real answers"),
        ("login", "Connect every agent that is installed"),
        ("login --tools claude,codex", "Connect exactly these two"),
        ("login --room", "Get a developer token for a team room that demands one"),
        ("logout", "Put every agent's settings back as they were"),
        ("init", "Write entries to commit, so that teammates' agents take part too"),
        ("init --tools claude,cursor --no-git-hook", "Write entries for two agents, and leave git's hooks alone"),
        ("init --server https://mash.example.com", "Also create a room on the team's server, and print its join link"),
        ("uninstall", "Remove everything that init wrote here"),
        ("uninstall --tools cursor", "Remove only Cursor's entries"),
        ("tools", "See which agents are connected, and when each was last heard from"),
        ("tools add codex gemini", "Connect these, or repair their entries"),
        ("tools remove cursor", "Disconnect one agent"),
        ("git-hook", "Install the hook"),
        ("git-hook status", "See whether git will run it, and why not"),
        ("doctor", "Find out why an agent hears nothing"),
        ("doctor --fix", "Mend what can safely be mended"),
    ]),
    ("Look back", &[
        ("history", "See the last 24 hours"),
        ("history --since 3d --person alice --path src/billing", "See what one person did in a folder"),
        ("digest", "Print the last seven days"),
        ("digest --since 24h --to slack --dry-run", "See what would be posted to Slack"),
        ("digest --to telegram --chat-id -1001234567890", "Post it, with the bot's token in AGENTMASH_DIGEST_WEBHOOK"),
        ("scan", "Look at the last 90 days of this repository"),
        ("scan ../shop --days 365 --no-merges", "Take a quicker look at a year of another"),
    ]),
    ("Work beside others", &[
        ("claim src/billing -m \"Move invoices to the new tax model\"", "Claim a folder for two hours"),
        ("claim src/user.ts --symbol createUser -m \"Add roles\" --until-merged", "Claim a file until this branch is merged"),
        ("release", "End every claim that you made in this checkout"),
        ("release src/billing", "End those inside a folder"),
        ("watch", "Report your saves until you press Ctrl-C"),
        ("ack TOKEN \"Alice asked me to finish this function\"", "Answer a refusal, with the token that it gave"),
        ("wake on", "Have new sessions woken by conflicts"),
        ("wake", "See whether that is on"),
    ]),
    ("Rules and the gate", &[
        ("rules", "List the rules"),
        ("rules --try \"git push --force\"", "See whether a command would be refused"),
        ("rules --try db/schema.sql --on edit", "See whether an edit would be"),
        ("trust", "Show the rules, and let them run"),
        ("trust --revoke", "Stop them from running"),
        ("crew add Checkout --agents flex,pipe,probe", "Make a team for frontend, backend and QA"),
        ("crew remove Checkout --agents probe", "Take one member off it"),
        ("crew update --dry-run", "See what this version would rewrite"),
        ("crew list", "See the teams, and who can be on one"),
        ("land", "Land the current branch"),
        ("gate install --repo /srv/git/shop.git", "Guard the repository that people push to"),
        ("gate uninstall --repo /srv/git/shop.git", "Stop guarding it"),
        ("gate verify HEAD~1 HEAD --trunk main", "Judge trunk's newest commit, as a CI job does"),
        ("why origin/main", "See the evidence for trunk's newest commit"),
    ]),
    ("Share a room with a team", &[
        ("serve", "Serve on 127.0.0.1:8787, with SQLite"),
        ("serve --behind-proxy --public-url https://mash.example.com", "Serve behind a proxy that does TLS"),
        ("serve --database postgres://mash@localhost/mash", "Keep the rooms in PostgreSQL"),
        ("serve admin alice@example.com --database server.db", "Name a room's admin, on the server's machine"),
        ("join https://mash.example.com/r/KEY", "Join by a teammate's link"),
        ("join", "Accept the server and key that the repository names"),
        ("leave", "Go back to the room on this machine"),
        ("sync", "Make sure that this machine and the server agree"),
    ]),
    ("Manage a team's room", &[
        ("invite --for bob@example.com", "Let one person in"),
        ("invite --me", "Add another machine of your own"),
        ("invite --role viewer --expires 30d", "Make a link for a shared screen"),
        ("invite --ci --for ci", "Make the one variable that CI jobs and cloud agents need"),
        ("members", "See who is in the room, on which machines"),
        ("members list --json", "The same, for a script"),
        ("members role bob@example.com admin", "Let someone else manage the room too"),
        ("members remove bob@example.com", "Shut out someone who has left"),
        ("members revoke cr_0123456789ab", "End a lost laptop's credential, or a link"),
        ("rotate", "Replace the teammates' link, and let the old one work for three days"),
        ("rotate --grace-minutes 0", "End a key that has leaked"),
        ("revoke", "Make old keys stop working now"),
        ("revoke --developer alice@example.com", "End one person's tokens"),
        ("secure any", "Demand a developer token for every write"),
        ("secure --retention-days 30", "Keep records for a month"),
        ("token create --name dashboard --read-only --expires 30d", "Make a token that only reads"),
        ("token list", "See the tokens, and when each was last used"),
        ("token revoke dashboard", "End one by its name"),
        ("reconcile off", "Turn the overlap notice off"),
        ("diffs on", "Stream the text of edits to the live view"),
        ("audit", "See who changed the room's members, keys and settings"),
        ("purge prompts --yes", "Erase every task hint, and keep the edits"),
        ("purge events --mine --yes", "Erase your own records, on every machine"),
        ("purge copies --yes", "Erase this machine's copies of uncommitted files"),
        ("delete --yes", "Delete the room for everyone"),
    ]),
    ("For agents, scripts and shells", &[
        ("hook --print-command --client my-agent --event pre_edit --dialect plain", "Get the line to register with an agent that has no adapter"),
        ("hook post_edit --client claude < payload.json", "Report an edit from a script"),
        ("mcp --repo ~/shop", "Serve one repository's room, as an agent's MCP settings would"),
        ("completions bash > ~/.local/share/bash-completion/completions/agentmash", "For bash"),
        ("completions zsh > ~/.zfunc/_agentmash", "For zsh, with ~/.zfunc in fpath"),
        ("completions fish > ~/.config/fish/completions/agentmash.fish", "For fish"),
        ("manpages ~/.local/share/man/man1", "Make `man agentmash` work"),
        ("version", "Print the version"),
    ]),
];

pub fn all() -> impl Iterator<Item = Example> {
    TOPICS.iter().flat_map(|(_, examples)| examples.iter().copied())
}

/// Those of a command such as `["token", "create"]`, or with no words those of the program.
pub fn of(command: &[String]) -> Vec<Example> {
    if command.is_empty() {
        return FIRST_STEPS.to_vec();
    }
    all().filter(|(line, _)| line.split(' ').take(command.len()).eq(command)).collect()
}

/// The commands of one topic.
pub fn commands(examples: &[Example]) -> Vec<&'static str> {
    let mut names: Vec<_> = examples.iter().filter_map(|(line, _)| line.split(' ').next()).collect();
    names.dedup();
    names
}
