//! The gate, with real pushes to a real bare repository and throwaway keys.

mod evidence;
mod install;
mod land;
mod symbols;
mod why;

use std::path::PathBuf;
use std::process::Command;

use crate::support::{Ran, World, binary};

const CONFIG: &str = ".claude/agentmash/config.json";
const SIGNERS: &str = ".claude/agentmash/allowed_signers";
const LIST_MALLORY: &str =
    "echo \"mallory@example.com $(cat ../keys/mallory.pub)\" >>.claude/agentmash/allowed_signers";

/// The repositories of `repos/gated.sh`. Each is named by its folder.
struct Gated {
    world: World,
}

impl Gated {
    fn without_hook(init: &[&str]) -> Self {
        let world = World::new();
        world.recipe("shop", init);
        world.recipe("gated", &[]);
        Self { world }
    }

    fn new() -> Self {
        let gated = Self::without_hook(&[]);
        gated.run("origin.git", "agentmash gate install").ok();
        gated
    }

    fn dir(&self, name: &str) -> PathBuf {
        self.world.root.join(name)
    }

    fn sh(&self, name: &str, script: &str) -> String {
        self.world.sh(&self.dir(name), script)
    }

    fn run(&self, name: &str, script: &str) -> Ran {
        self.world.run(self.world.command("sh", &self.dir(name)).args(["-ec", script]), b"")
    }

    fn commit(&self, name: &str, script: &str) {
        self.sh(name, &format!("{script}\ngit add -A\ngit commit -qm Work"));
    }

    fn land_command(&self, name: &str, during_check: &str) -> Command {
        let mut command = self.world.command(binary(), &self.dir(name));
        command.arg("land").env("DURING_CHECK", during_check).env("ROOT", &self.world.root);
        command
    }

    fn land_while(&self, name: &str, during_check: &str) -> Ran {
        self.world.run(&mut self.land_command(name, during_check), b"")
    }

    fn land(&self, name: &str) -> Ran {
        self.land_while(name, "")
    }

    fn trunk(&self) -> String {
        self.sh("origin.git", "git rev-parse main")
    }

    /// The attempt fails for this reason, and leaves both trunk and the temporary folder as they were.
    #[track_caller]
    fn refuses(&self, reason: &str, attempt: impl FnOnce() -> Ran) {
        let before = self.trunk();
        let ran = attempt();
        assert!(ran.code == Some(1) && ran.stderr.contains(reason), "expected {reason:?}: {ran:#?}");
        assert_eq!(self.trunk(), before);
        assert_eq!(self.sh("tmp", "ls -A"), "");
    }

    #[track_caller]
    fn refuses_push(&self, name: &str, refspec: &str, reason: &str) {
        self.refuses(reason, || self.run(name, &format!("git push origin {refspec}")));
    }

    /// Makes a landing of `name`'s branch on `onto` without the product, as docs/internals/gate.md describes one. The sed
    /// script `edit` changes the statement before it is signed.
    fn craft(&self, name: &str, onto: &str, edit: &str) -> String {
        let script = format!(
            r#"onto=$(git rev-parse {onto}) && tree=$(git merge-tree --write-tree $onto HEAD)
            printf '%s\n' 'Land it' '' 'Agentmash-Gate: 1' 'Agentmash-Trunk: refs/heads/main' \
                "Agentmash-Onto: $onto" "Agentmash-Merges: $(git rev-parse HEAD)" "Agentmash-Tree: $tree" \
                'Agentmash-Signer: {name}@example.com' 'Agentmash-Check: ["test","sh check.sh"]' |
                sed '{edit}' >../statement
            signature=$(ssh-keygen -q -Y sign -n ${{NAMESPACE-agentmash-gate}} -f ../keys/{name} <../statement)
            echo "Agentmash-Signature: $(echo "$signature" | grep -v ^- | tr -d '\n')" >>../statement
            git commit-tree -p $onto -p HEAD $tree <../statement"#
        );
        self.sh(name, &script)
    }
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in:\n{text}");
}
