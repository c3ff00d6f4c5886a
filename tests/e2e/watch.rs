//! `agentmash watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::support::{Team, binary, commit_line, set_line};

struct Watcher {
    child: Child,
    lines: Receiver<String>,
}

impl Watcher {
    fn start(team: &Team) -> Self {
        let mut command = team.world.command(binary(), &team.shop);
        let mut child =
            command.arg("watch").env("AGENTMASH_DEV", "dana").stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let watcher = Self { child, lines };
        watcher.prints("Watching ");
        watcher
    }

    /// The very next line starts like this.
    #[track_caller]
    fn prints(&self, start: &str) {
        let line = self.lines.recv_timeout(Duration::from_secs(60)).expect("the watcher fell silent");
        assert!(line.starts_with(start), "{start:?} in {line:?}");
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn a_save_is_reported_as_the_persons_with_its_conflicts() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(5, "hers"));
    let other = team.in_worktree("other", "");
    let watcher = Watcher::start(&team);
    team.sh(&format!("{} && {}", set_line(5, "mine"), set_line(20, "mine too")));
    watcher.prints("notes.txt  saved, +2/-2 lines uncommitted · ours");
    watcher.prints("  conflict  line 5 · carol@example.com · origin/topic");

    let said = team.world.teammate(&other, "bob").set_line(20, "bob's");
    said.notes(&["dana did that", "by hand", "conflict with your edit at line 20"])
        .lacks(&["'s agent", "Someone"]);
    let status = team.world.status(&team.shop);
    let dana = status["sessions"].as_array().unwrap().iter().find(|session| session["developer"] == "dana");
    assert_eq!(dana.unwrap()["kind"], "person");
    assert!(team.sh("agentmash status").contains("dana  editing by hand"));
}

#[test]
fn new_folders_deletions_and_branch_switches_are_followed() {
    let team = Team::new();
    team.sh(&format!(
        "git switch -qc side && git rm -qr src && {} && git switch -q ours",
        commit_line(1, "side")
    ));
    let watcher = Watcher::start(&team);
    team.sh("mkdir -p deep/er && echo one >deep/er/new.txt");
    watcher.prints("deep/er/new.txt  saved, +1/-0");
    team.sh("echo two >>deep/er/new.txt");
    watcher.prints("deep/er/new.txt  saved, +2/-0");
    team.sh("git switch -q side && echo three >>deep/er/new.txt");
    watcher.prints("deep/er/new.txt  saved, +3/-0 lines uncommitted · side");
    team.sh("git switch -q ours && mv deep moved && mkdir deep && rm -r moved && rm src/cart.ts");
    watcher.prints("src/cart.ts  deleted · ours");
    team.sh("git branch -qD side && echo '// more' >>src/user.ts");
    watcher.prints("src/user.ts  saved");
    team.sh("echo again >deep/again.txt");
    watcher.prints("deep/again.txt  saved");
    team.sh("git commit -qm More src/user.ts");
    watcher.prints("src/user.ts  commit ");
}

#[test]
fn an_agents_edits_stay_its_own_and_are_counted_once() {
    let team = Team::new();
    let (bob, watcher) = (team.bob(), Watcher::start(&team));
    // The watcher sees this write before the agent reports it.
    let call = bob.begin_edit("notes.txt", "line 5\n", "bob's\n");
    team.sh(&format!("{} && echo 1 >mine.txt", set_line(5, "bob'\\''s")));
    watcher.prints("mine.txt  saved");
    call.finish(serde_json::json!({}));
    bob.bash("echo '// more' >>src/cart.ts");
    team.sh("echo 2 >>mine.txt");
    watcher.prints("mine.txt  saved, +2/-0");

    let edits = team.world.edits(&team.shop);
    let mut who: Vec<String> =
        edits.iter().map(|edit| format!("{} {}", edit["file_path"], edit["developer"])).collect();
    who.retain(|edit| !edit.contains("mine.txt"));
    assert_eq!(who, [r#""notes.txt" "bob@example.com""#, r#""src/cart.ts" "bob@example.com""#]);
    bob.write("mine.txt", "gone\n").refuses(&["dana", "erase"]);
}

#[cfg(target_os = "linux")]
#[test]
fn ignored_folders_cost_no_watch() {
    let team = Team::new();
    let watches =
        |watcher: &Watcher| team.sh(&format!("cat /proc/{}/fdinfo/* | grep -c ^inotify", watcher.child.id()));
    let watcher = Watcher::start(&team);
    let before = watches(&watcher);
    team.sh("mkdir -p build/a/b build/c && echo x >build/a/b/out && echo x >run.log && echo x >seen.txt");
    watcher.prints("seen.txt  saved");
    assert_eq!(watches(&watcher), before);
}

#[test]
fn a_second_watcher_and_a_private_tree_are_refused() {
    let team = Team::new();
    let _watcher = Watcher::start(&team);
    assert!(team.sh("! agentmash watch 2>&1").contains("is being watched already"));
    assert!(team.sh("! AGENTMASH_WORKTREE=0 agentmash watch 2>&1").contains("is switched off"));
}
