//! The command line of a hook: one string that sh, bash, zsh, fish and PowerShell all run.
//!
//! A committed line cannot know its shell, so it has a part for PowerShell and a part for the others:
//!
//! ```text
//! set payload -Description \''; POWERSHELL; exit 0; '\'; exec /bin/sh -c 'SH'
//! ```
//!
//! A backslash escapes nothing in PowerShell, which therefore sees `\''` as a finished word, runs its part and exits.
//! To the others `\''` opens a quote that `'\'` closes, so that part is an idle argument of `set`. Hosts add rules:
//!
//! - Nothing may follow the last command, not even a comment, since Cursor's CLI appends a here-document.
//! - Cursor on Windows pipes the payload into the first command, which is why that stores it.
//! - Windows PowerShell 5.1 has no `&&` or `||`.
//! - Gemini CLI and Qwen Code replace a plain `$HOME` or `$PATH` by its text, which may hold a quote.
//! - Grok Build skips a line with any variable that sh's part does not assign, so `$null` is written `$()`.
//! - No part may hold a single quote, or two backslashes in a row, which fish would take for one.

use crate::Agent;

/// The agentmash home comes first, because what a package manager puts on `PATH` may be a slow launcher.
const SEARCH_PATH: &str = r#"export PATH="${HOME-}/.agentmash/bin${PATH:+:$PATH}""#;
const SEARCH_PATH_IN_POWERSHELL: &str =
    "try { sal agentmash (gcm ~/.agentmash/bin/agentmash -ea 1).Path } catch {}";
/// cmd would otherwise prefer an `agentmash.bat` in the repository.
const SEARCH_PATH_IN_CMD: &str =
    r"set NoDefaultCurrentDirectoryInExePath=1& set PATH=%USERPROFILE%\.agentmash\bin;%PATH%";
/// How long a timed line waits for the binary, whose own watchdog ends it sooner.
pub(super) const TIMER_SECONDS: u64 = 5;

/// What an agent may hand a line to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shells {
    /// A POSIX shell, fish or PowerShell.
    Usual,
    /// Those, and on Windows also cmd.
    AlsoCmd,
    /// A POSIX shell on every system, even where there is no `/bin/sh`.
    Posix,
}

/// What a line makes of the binary's answer. Only a signal ends it with any status but 0.
#[derive(Debug, Clone, Copy)]
pub(super) enum Ending<'a> {
    Quiet,
    /// This is printed in place of no answer, and of that of a binary that failed.
    Silence(&'a str),
    /// This is printed where there is no binary.
    Missing(&'a str),
    /// An answer that begins with this mark goes to standard error, with the exit status 2.
    Signal(&'a str),
}

/// The line that has this agent run `call`, a command that begins with `agentmash`.
pub(super) fn line(agent: &Agent, call: &str, ending: Ending) -> String {
    let sh = in_sh(call, ending, agent.needs_timer);
    let cmd = match agent.shells {
        Shells::Posix => return sh,
        Shells::Usual => String::new(),
        // Single quotes mean nothing to cmd alone, and `rem` hides the rest of the line from it.
        Shells::AlsoCmd => format!("cmd='& {SEARCH_PATH_IN_CMD}& {call} 2>nul& exit 0& rem '"),
    };
    let powershell = in_powershell(call, ending);
    format!(r"set payload -Description {cmd}\''; {powershell}; exit 0; '\'; exec /bin/sh -c '{sh}'")
}

fn in_sh(call: &str, ending: Ending, is_timed: bool) -> String {
    let run = format!("{call} 2>/dev/null");
    let run = if is_timed { timed(&run) } else { run };
    let quoted = |text| quoted(text, '\\');
    let script = match ending {
        Ending::Quiet if is_timed => format!("({run}) || true"),
        Ending::Quiet => format!("{run} || true"),
        Ending::Silence(text) => {
            format!(r#"said=$({run}) && [ -n "$said" ] || said={}; printf "%s\n" "$said""#, quoted(text))
        }
        // The exit status cannot tell a missing binary from a broken one, so the shell looks for it.
        Ending::Missing(text) => format!("{run} || command -v agentmash >/dev/null || echo {}", quoted(text)),
        Ending::Signal(mark) => format!(
            r#"said=$({run}) && case "$said" in {mark}*) printf "%s\n" "${{said#{mark}}}" >&2; exit 2;; esac; exit 0"#
        ),
    };
    format!("{SEARCH_PATH}; {script}")
}

fn in_powershell(call: &str, ending: Ending) -> String {
    let run = format!("if (gv payload -va) {{ (gv payload -va) | {call} 2>$() }} else {{ {call} 2>$() }}");
    let kept =
        format!("try {{ $said = {run}; if (gv LASTEXITCODE -va) {{ throw }} }} catch {{ $said = $() }}");
    let quoted = |text| quoted(text, '`');
    let script = match ending {
        Ending::Quiet => format!("try {{ {run} }} catch {{}}"),
        Ending::Silence(text) => format!("{kept}; if ($said) {{ $said }} else {{ {} }}", quoted(text)),
        Ending::Missing(text) => format!("try {{ {run} }} catch {{ {} }}", quoted(text)),
        Ending::Signal(mark) => format!(
            r#"{kept}; $said = $said -join "`n"; if ($said.StartsWith("{mark}")) {{ [Console]::Error.WriteLine($said.Substring({})); exit 2 }}"#,
            mark.len()
        ),
    };
    format!("{SEARCH_PATH_IN_POWERSHELL}; {script}")
}

/// One of our own fixed texts in double quotes, for a shell with this escape character.
fn quoted(text: &str, escape: char) -> String {
    format!("\"{}\"", text.replace('`', &format!("{escape}`")).replace('"', &format!("{escape}\"")))
}

/// The body of a subshell that ends as `run` does, or kills it and fails when the time is up.
///
/// macOS has no `timeout`, and sh cannot wait for the first of two jobs. So the subshell waits for a `sleep`,
/// which a second job cuts short when the binary ends. If the `sleep` runs out, that job is told to kill the
/// binary, and first its children, which would hold the output open if it is a script. A job in the background
/// loses standard input, so that travels as descriptor 3. It also ignores Ctrl-C, so the subshell has to outlive that.
fn timed(run: &str) -> String {
    let job = format!(
        r#"{run} <&3 3<&- & trap "pkill -9 -P $!; kill -9 $!; exit 1" ALRM; wait $!; ended=$?; kill -9 $timer; exit $ended"#
    );
    format!(
        "trap \"\" INT QUIT; exec 2>/dev/null 3<&0; sleep {TIMER_SECONDS} >/dev/null 3<&- & timer=$!; \
         {{ {job}; }} & wait $timer && kill -ALRM $!; wait $!"
    )
}

/// A plugin's form of a line. Where the agentmash home has no binary, it runs the one under the folder that this
/// variable names. That folder stays off `PATH`, because on Windows its name has a colon.
#[cfg(test)]
pub(super) fn or_else_in(line: &str, root: &str) -> String {
    let sh = format!(
        r#"test -x "${{HOME-}}/.agentmash/bin/agentmash" || agentmash() {{ "${root}/bin/agentmash" "$@"; }}"#
    );
    let powershell = format!(r#"sal agentmash "$env:{root}/bin/agentmash.exe""#);
    line.replace(SEARCH_PATH, &format!("{sh}; {SEARCH_PATH}"))
        .replace(SEARCH_PATH_IN_POWERSHELL, &format!("{powershell}; {SEARCH_PATH_IN_POWERSHELL}"))
}
