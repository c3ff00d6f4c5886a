//! A new signature is a break only for the uses that no longer fit.

use super::{alice_apart, checked, team_with};
use crate::support::Team;

const API: &str = "cat >src/api.ts <<'END'
export interface Options {
  root: string;
}

export function save(id: string, force?: boolean) {}

export function open(options: Options) {}
END";
const SAVE: &str = "import { save } from './api';\n\nexport function run() {\n  save('a');\n}\n";
const OPTIONAL: (&str, &str) = ("force?: boolean", "force?: boolean, quiet?: boolean");
const REQUIRED: (&str, &str) = ("force?: boolean", "force: boolean");
const TOO_FEW: &str = "it now needs 2 arguments, and line 4 passes 1";

fn sed((old, new): (&str, &str)) -> String {
    format!("sed -i.old 's/{old}/{new}/' src/api.ts && rm src/api.ts.old")
}

fn on_a_branch(team: &Team, change: (&str, &str)) {
    team.world.sh(&team.carol, "git pull -q");
    team.carol_pushes("topic", &format!("{} && git commit -qam Change", sed(change)));
}

#[test]
fn a_change_that_fits_is_listed_and_one_that_breaks_is_told() {
    type Source<'a> = &'a dyn Fn(&Team, (&str, &str));
    let sources: [Source; 2] = [&on_a_branch, &|team, change| drop(team.in_worktree("soft", &sed(change)))];
    for source in sources {
        let team = team_with(API);
        source(&team, OPTIONAL);
        team.bob().write("src/run.ts", SAVE).is_quiet();
        assert_eq!(checked(&team, "src/run.ts"), ["medium src/api.ts [save]"]);

        let team = team_with(API);
        source(&team, REQUIRED);
        team.bob().write("src/run.ts", SAVE).notes(&["signature of `save`", TOO_FEW]);
        assert_eq!(checked(&team, "src/run.ts"), ["high src/api.ts [save]"]);
    }
}

#[test]
fn what_is_remembered_of_a_branch_ends_when_the_use_changes() {
    let team = team_with(API);
    on_a_branch(&team, (", force?: boolean", ""));
    let bob = team.bob();
    let aliased =
        "import { save as keep } from './api';\n\nexport function run() {\n  keep(\n    'a',\n  );\n}\n";
    bob.write("src/run.ts", aliased).is_quiet();
    assert_eq!(checked(&team, "src/run.ts"), ["medium src/api.ts [save]"]);
    bob.edit("src/run.ts", "'a',", "'b',").is_quiet();
    bob.edit("src/run.ts", "'b',", "'b',\n    true,")
        .notes(&["it now takes 1 argument, and line 4 passes 2"]);
    assert_eq!(checked(&team, "src/run.ts"), ["high src/api.ts [save]"]);
}

#[test]
fn a_type_breaks_a_call_that_never_spells_it() {
    let team = team_with(API);
    on_a_branch(&team, ("root: string;", "root: string; base: string;"));
    let (bob, import) = (team.bob(), "import { open } from './api';\n");
    bob.write("src/a.ts", &format!("{import}open(given);\n")).is_quiet();
    assert_eq!(checked(&team, "src/a.ts"), [""; 0]);
    bob.write("src/b.ts", &format!("{import}open({{ root: '' }});\n")).notes(&["`open`", "now needs `base`"]);
}

#[test]
fn in_one_tree_a_call_is_set_against_the_signature_as_it_is() {
    let team = team_with(API);
    let (alice, bob) = (team.world.teammate(&team.shop, "alice"), team.bob());
    alice.edit("src/api.ts", REQUIRED.0, REQUIRED.1);
    bob.write("src/fits.ts", &SAVE.replace("'a'", "'a', true")).is_quiet();
    bob.write("src/run.ts", SAVE).notes(&["ACTIVE COLLISION", TOO_FEW]);
}

#[test]
fn our_change_is_set_against_their_new_uses_alone() {
    let old_use = "printf \"import { save } from './api';\\nsave('old');\\n\" >src/run.ts";
    let team = team_with(&format!("{API}\n{old_use}"));
    let (alice, bob) = (alice_apart(&team), team.bob());
    alice.edit("src/run.ts", "save('old');", "save('old');\nsave('new', true);");
    bob.edit("src/api.ts", REQUIRED.0, REQUIRED.1).is_quiet();
    bob.edit("src/api.ts", ", force: boolean", "").notes(&["begun to use `save`", "their line 3 passes 2"]);
}

#[test]
fn a_use_that_they_left_unmended_still_breaks() {
    let team = team_with(&format!("{API}\nprintf \"{SAVE}\" >src/run.ts"));
    let soft = team.in_worktree("soft", &format!("{} && echo '// Runs.' >>src/run.ts", sed(REQUIRED)));
    let is_broken = || checked(&team, "src/run.ts").contains(&"high src/api.ts [save]".to_owned());
    assert!(is_broken());
    team.world.sh(&soft, "sed -i.old \"s/'a'/'a', true/\" src/run.ts && rm src/run.ts.old");
    assert!(!is_broken());
    team.sh("echo \"save('b');\" >>src/run.ts");
    assert!(is_broken());
}

#[test]
fn another_machine_sends_shapes_in_both_directions() {
    let team = team_with(API);
    let far = team.far_machine("soft");
    let (alice, bob) = (far.teammate(&far.root.join("shop"), "alice"), team.bob());
    alice.edit("src/api.ts", OPTIONAL.0, "force?: boolean, secretFlag?: SecretType");
    alice.write("src/far.ts", "import { open } from './api';\nopen({ root: 'secret' }).secretPart;\n");
    team.world.receive_from(&far);
    bob.write("src/fits.ts", SAVE).is_quiet();
    assert_eq!(checked(&team, "src/fits.ts"), ["medium src/api.ts [save]"]);

    alice.edit("src/api.ts", REQUIRED.0, REQUIRED.1);
    team.world.receive_from(&far);
    bob.write("src/run.ts", SAVE).notes(&[TOO_FEW]);

    let is_broken = || checked(&team, "src/api.ts").contains(&"high src/far.ts [open]".to_owned());
    team.sh(&sed(("options: Options", "options: Options, more?: 1")));
    assert!(!is_broken());
    team.sh(&sed(("more?", "more")));
    assert!(is_broken());

    let sql = "SELECT group_concat(body) FROM records WHERE origin = 2";
    let sent: String = team.world.room().query_row(sql, [], |row| row.get(0)).unwrap();
    assert!(sent.contains("\"shape\"") && !sent.to_lowercase().contains("secret"), "{sent}");
}

#[test]
fn a_resting_branch_answers_for_the_uses_that_are_not_ours() {
    let team = team_with(&format!("{API}\nprintf \"{SAVE}\" >src/run.ts"));
    on_a_branch(&team, ("id: string", "id: Key"));
    let bob = team.bob();
    bob.read("src/run.ts").is_quiet();
    bob.edit("src/run.ts", "function run", "function start").is_quiet();
    assert_eq!(checked(&team, "src/run.ts"), ["high src/api.ts [save]"]);
    bob.edit("src/run.ts", "save('a');", "save('a');\n  save(other);")
        .notes(&["argument 1 has another type, and line 5 passes it"]);

    // It plainly breaks a use that it has, but one that trunk gained since is between it and trunk.
    let team = team_with(&format!("{API}\nprintf \"{SAVE}\" >src/run.ts"));
    on_a_branch(&team, REQUIRED);
    team.sh("git switch -q main && cp src/run.ts src/later.ts && git add . && git commit -qm Later
        git push -q && git switch -qC ours");
    let bob = team.bob();
    bob.read("src/run.ts").notes(&[TOO_FEW]);
    bob.read("src/later.ts").is_quiet();
    bob.edit("src/later.ts", "save('a');", "save('a');\n  save(1);").notes(&["now needs 2"]);
}

#[test]
fn a_hook_looks_again_at_each_edit_that_can_touch_a_changed_shape() {
    let api =
        format!("{API}\necho 'export function load(): Options {{ return {{ root: \"\" }}; }}' >>src/api.ts");
    let run = "import { load, open, Options } from './api';\n\nexport function run(given) {\n  const loaded =\n    load();\n  log(loaded.size);\n  \
               open({\n    ...given,\n  });\n  if (given) {\n    work();\n  }\n}\n";
    for (change, (old, new), said) in [
        (("root: string;", "base: string;"), ("work();", "work(loaded.root);"), "`root`"),
        (("root: string;", "root: string; base: string;"), ("...given,", "root: given,"), "`base`"),
        (
            ("root: string;", "root: string; base?: string;"),
            ("work();", "const all: Required<Options> = { root: '' };"),
            "`base`",
        ),
    ] {
        let team = team_with(&api);
        on_a_branch(&team, change);
        let bob = team.bob();
        bob.write("src/run.ts", run).is_quiet();
        bob.read("src/run.ts").is_quiet();
        bob.edit("src/run.ts", "if (given)", "if (!given)").is_quiet();
        bob.edit("src/run.ts", old, new).notes(&[said]);
    }
}
