//! The built-in rules for crew members, who share a working tree and act for a person who is not watching.
//!
//! They look at words and not at text, so a commit message or a search that mentions a command is let through.

use crate::shell;
use crate::text::among;

pub struct Guard {
    pub name: &'static str,
    pub reason: &'static str,
    applies: fn(&Command<'_>) -> bool,
}

pub const GUARDS: [Guard; 11] = [
    Guard {
        name: "bulk staging",
        reason: "It would take in other members' files. Name each of your own.",
        applies: |command| {
            (command.is("git", "add stage")
                && (command.has('A', "--all") || command.has('u', "--update"))
                && command.operands().count() == 1)
                || (command.is("git", "add stage commit") && command.operands().any(is_everything))
                || (command.is("git", "commit") && command.has('a', "--all"))
        },
    },
    Guard {
        name: "stash",
        reason: "It would move other members' changes away under them. `git show HEAD:PATH` gives an old version.",
        applies: |command| {
            command.is("git", "stash") && !matches!(command.operands().nth(1), Some("list" | "show"))
        },
    },
    Guard {
        name: "hard reset",
        reason: "It would discard other members' changes. Undo your own by editing.",
        applies: |command| {
            let only_unstages = command.has('S', "--staged") && !command.has('W', "--worktree");
            (command.is("git", "reset") && command.says("--hard --merge"))
                || (command.is("git", "checkout switch")
                    && (command.has('f', "--force") || command.says("--discard-changes")))
                || (command.is("git", "checkout restore")
                    && command.operands().any(is_everything)
                    && !only_unstages)
        },
    },
    Guard {
        name: "clean",
        reason: "It would delete other members' new files. Delete your own by name.",
        applies: |command| command.is("git", "clean") && !command.has('n', "--dry-run"),
    },
    Guard {
        name: "amend",
        reason: "The last commit may be somebody else's. Make a new one.",
        applies: |command| command.is("git", "commit") && command.says("--amend"),
    },
    Guard {
        name: "rebase",
        reason: "It would rewrite the history that the others are working on.",
        applies: |command| {
            command.is("git", "rebase") || (command.is("git", "pull") && command.has('r', "--rebase"))
        },
    },
    Guard {
        name: "push",
        reason: "The person decides what leaves this machine.",
        applies: |command| {
            (command.is("git", "push") && !command.has('n', "--dry-run"))
                || command.is("agentmash", "land")
                || command.is("gh", "pr") && command.says("merge")
        },
    },
    Guard {
        name: "broad rm -rf",
        reason: "It reaches beyond your own files. Name the folder that you made, by its path in the project.",
        applies: |command| {
            command.program == "rm"
                && (command.has('r', "--recursive") || command.has('R', "--recursive"))
                && command.operands().any(is_broad)
        },
    },
    Guard {
        name: "database drop",
        reason: "Data cannot be brought back. Write a migration.",
        applies: drops_data,
    },
    Guard {
        name: "publishing",
        reason: "A release cannot be taken back, so the person makes it.",
        applies: |command| {
            let publishers = "npm pnpm yarn bun cargo poetry uv flit hatch lerna changeset vsce";
            let publishes = command.runs(publishers, "publish unpublish")
                || command.is("twine", "upload")
                || command.is("gem docker podman helm", "push")
                || (command.is("gh", "release") && command.says("create upload delete"));
            publishes && !command.says("--dry-run")
        },
    },
    Guard {
        name: "deploy",
        reason: "It changes a running system, so the person does it.",
        applies: |command| {
            let deploys = command.runs("npm pnpm yarn bun make just vercel netlify fly flyctl wrangler firebase serverless sls cdk sam gcloud mvn kamal", "deploy")
                || (command.program == "vercel" && (command.words.is_empty() || command.says("--prod")) && !command.says("build"))
                || command.is("terraform tofu pulumi cdk railway", "apply destroy up")
                || (among("kubectl helm", command.program) && command.says("apply delete install upgrade uninstall rollback"));
            deploys && !command.words.iter().any(|word| word.starts_with("--dry-run"))
        },
    },
];

impl Guard {
    pub fn message(&self) -> String {
        format!(
            "[AgentMash: RULE] The crew's guard ({}) refused this command. {} If the task needs it, say so in your report.",
            self.name, self.reason
        )
    }
}

/// The first guard that a command of this line runs into.
pub fn against(line: &str, top: Option<&std::path::Path>) -> Option<&'static Guard> {
    // The checkout at `top`, and any folder above it, is everything however it is spelled.
    let is_top = |word: &String| {
        let folder = crate::path::native(word.trim_end_matches("/*"));
        std::path::Path::new(word).has_root() && top.is_some_and(|top| top.starts_with(folder))
    };
    shell::plain_commands(line).iter_mut().find_map(|words| {
        words.iter_mut().skip(1).filter(|word| is_top(word)).for_each(|word| ".".clone_into(word));
        let command = Command::of(words).filter(|command| !command.says("--help"))?;
        GUARDS.iter().find(|guard| (guard.applies)(&command))
    })
}

struct Command<'a> {
    program: &'a str,
    words: Vec<&'a str>,
}

impl<'a> Command<'a> {
    fn of(words: &'a [String]) -> Option<Self> {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let launched = match words.as_slice() {
            ["npx" | "bunx" | "uvx", rest @ ..]
            | ["pnpm" | "yarn" | "npm" | "bundle", "exec" | "dlx", rest @ ..] => rest,
            all => all,
        };
        let mut words = launched.iter().copied().skip_while(|word| word.starts_with('-'));
        let program = words.next()?.rsplit('/').next()?.split('@').next()?;
        let mut kept = Vec::new();
        while let Some(word) = words.next() {
            kept.push(word);
            // A commit's message is neither an option nor a path.
            if program == "git" && kept[0] == "commit" && matches!(word, "-m" | "--message") {
                words.next();
            }
        }
        Some(Self { program, words: kept })
    }

    fn operands(&self) -> impl Iterator<Item = &'a str> {
        self.words.iter().copied().filter(|word| !word.starts_with('-'))
    }

    /// Each argument is a list of words separated by spaces.
    fn is(&self, programs: &str, subcommands: &str) -> bool {
        among(programs, self.program) && self.operands().next().is_some_and(|word| among(subcommands, word))
    }

    /// The same, where the word may come later, as in `npm run deploy`.
    fn runs(&self, programs: &str, tasks: &str) -> bool {
        let is_other_job = self.is(programs, "test add install remove view build");
        among(programs, self.program)
            && !is_other_job
            && self.operands().take(3).any(|word| among(tasks, word.split(':').next().unwrap_or(word)))
    }

    fn says(&self, words: &str) -> bool {
        self.words.iter().any(|word| among(words, word))
    }

    /// Letters after an `m` are a message that was written without a space.
    fn has(&self, short: char, long: &str) -> bool {
        self.words.iter().any(|word| match word.strip_prefix('-') {
            Some(letters) if !letters.starts_with('-') => {
                letters.chars().take_while(|letter| *letter != 'm').any(|letter| letter == short)
            }
            _ => *word == long,
        })
    }
}

fn is_everything(path: &str) -> bool {
    among(". ./ * ./* .. ../ :/ :/.", path)
}

/// The working folder or one above it, a home, git's own folder, a folder near the root, or a variable that could
/// be any of those.
fn is_broad(path: &str) -> bool {
    let parts: Vec<_> = path.split('/').filter(|part| !among(" . * .* **", part)).collect();
    match parts.as_slice() {
        [] | [.., ".git" | ".."] => true,
        [first, ..] if first.starts_with('~') || among("$HOME ${HOME}", first) => parts.len() <= 2,
        [only] if only.starts_with('$') => true,
        ["tmp", _, ..] => false,
        _ => path.starts_with('/') && parts.len() <= 2,
    }
}

fn drops_data(command: &Command<'_>) -> bool {
    let clients = "psql mysql mariadb sqlite3 duckdb mongo mongosh redis-cli clickhouse-client mysqladmin";
    let is_drop = |word: &&str| {
        let text = word.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let phrases = ["drop database", "drop schema", "drop table", "truncate ", "dropdatabase(", ".drop()"];
        among("drop flushall flushdb", &text) || phrases.iter().any(|phrase| text.contains(phrase))
    };
    command.program == "dropdb"
        || (among(clients, command.program) && command.words.iter().any(is_drop))
        || (among("rails rake", command.program) && command.says("db:drop db:reset"))
        || (among("prisma supabase", command.program) && command.says("reset --force-reset"))
        || (command.program == "php" && command.says("migrate:fresh db:wipe"))
}
