//! Small files under `~/.agentmash/run` that let the hooks of one session take turns and pass things on.
//!
//! They are kept out of the room, because they are needed before it is opened and cost a few system calls.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use agents::{Agent, Invocation, Moment, Tool};

use super::guard;
use crate::base::home::{Home, create_private};
use crate::base::ids;
use crate::store::turns::TURNS;

const HEARD: &str = "run/heard";
/// Longer than any entry's timeout, so that all the entries for one event run within it.
const LEASE: Duration = Duration::from_secs(10);

fn open(folder: &Path, name: &str) -> io::Result<File> {
    let open = || File::options().read(true).write(true).create(true).truncate(false).open(folder.join(name));
    open().or_else(|_| create_private(folder).and_then(|()| open()))
}

fn locked(home: &Home, moment: &Moment, purpose: &str) -> io::Result<(File, String)> {
    let name = ids::derived(&[&moment.session_id, moment.agent_id.as_deref().unwrap_or_default(), purpose]);
    let (mut file, mut text) = (open(&home.dir.join(TURNS), &name)?, String::new());
    file.lock()?;
    file.read_to_string(&mut text)?;
    Ok((file, text))
}

/// Whether this entry is the one to handle the event, of all that fire for it.
///
/// The first entry to arrive holds a session's events of one kind and tool for as long as it keeps arriving.
/// Payloads cannot be compared instead, because an edit that is repeated after a refusal looks the same. When in
/// doubt the answer is yes, since an event handled twice is better than one that is lost.
pub fn is_ours(home: &Home, entry: &Invocation, moment: &Moment) -> bool {
    let tool = moment.kind.tool().and_then(Tool::name).unwrap_or_default();
    let take = || {
        let (mut file, holder) = locked(home, moment, &format!("{} {tool}", moment.kind.event().name()))?;
        let level = if entry.plugin { "plug".to_owned() } else { entry.global.to_string() };
        let ours = format!("{:21} {level:5}", entry.agent.id);
        let is_held =
            || Ok::<_, io::Error>(file.metadata()?.modified()?.elapsed().is_ok_and(|age| age < LEASE));
        if !holder.is_empty() && holder != ours && is_held()? {
            return Ok(false);
        }
        file.rewind()?;
        file.write_all(ours.as_bytes()).map(|()| true)
    };
    take().unwrap_or(true)
}

/// Text that waits for a moment at which the agent can hear it.
#[derive(Debug, Clone, Copy)]
pub enum Kept {
    /// Advice from before a tool, for after it.
    Note,
    /// A rule's reason from after a tool, for before the next.
    Reason,
}

pub fn keep(home: &Home, moment: &Moment, kind: Kept, text: &str) -> io::Result<()> {
    let (mut file, kept) = locked(home, moment, &format!("{kind:?}"))?;
    if kept.contains(text) { Ok(()) } else { file.write_all(format!("{text}\n\n").as_bytes()) }
}

/// All that was kept, each followed by an empty line. It stays kept until this hook has answered.
pub fn take(home: &Home, moment: &Moment, kind: Kept) -> io::Result<String> {
    let (file, notes) = locked(home, moment, &format!("{kind:?}"))?;
    if !notes.is_empty() {
        guard::once_said(move || drop(file.set_len(0)));
    }
    Ok(notes)
}

/// What the room has down as said to a session, though no hook has lived to print it.
///
/// The lock on the file is held until the answer is out, so whatever the next hook finds in it was never heard.
pub struct Unheard {
    file: File,
    /// The names that were found and that this hook has not dealt with.
    names: Vec<String>,
    has_changed: bool,
}

impl Unheard {
    pub fn open(home: &Home, moment: &Moment) -> io::Result<Self> {
        let (file, names) = locked(home, moment, "unheard")?;
        Ok(Self { file, names: names.lines().map(str::to_owned).collect(), has_changed: false })
    }

    /// Whether an earlier hook was about to say this. It is now up to this one.
    pub fn take(&mut self, name: &str) -> bool {
        let before = self.names.len();
        self.names.retain(|other| other != name);
        self.has_changed |= self.names.len() < before;
        self.names.len() < before
    }

    /// Notes that this hook is about to say it.
    pub fn add(&mut self, name: &str) -> io::Result<()> {
        self.has_changed = true;
        self.file.write_all(format!("{name}\n").as_bytes())
    }

    pub fn clear_once_said(self) {
        let Self { mut file, names, has_changed } = self;
        let rest: String = names.iter().map(|name| format!("{name}\n")).collect();
        if has_changed {
            let mut rewrite = move || {
                file.set_len(0).and_then(|()| file.rewind()).and_then(|()| file.write_all(rest.as_bytes()))
            };
            guard::once_said(move || drop(rewrite()));
        }
    }
}

/// A home that cannot be written is reported by the room, so a failure here is not.
pub fn note_heard(home: &Home, agent: &Agent) {
    let _ = open(&home.dir.join(HEARD), agent.id).and_then(|file| file.set_modified(SystemTime::now()));
}

/// How long ago one of this agent's hooks last ran on this machine.
pub fn last_heard(home: &Home, agent: &Agent) -> Option<Duration> {
    let modified = fs::metadata(home.dir.join(HEARD).join(agent.id)).ok()?.modified().ok()?;
    Some(modified.elapsed().unwrap_or_default())
}
