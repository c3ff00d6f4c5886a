//! Names on branches are found without a parse of every file, and what is remembered of them never goes stale.

use super::{CALL, RENAME, RENAMED, checked};
use crate::support::Team;

const SHOP: &str = r#"cat >src/shop.ts <<'END'
export class Shop {
  open(day: string) {
    return day;
  }
}
export function price(item: string) {
  return 1;
}
END
cat >src/till.ts <<'END'
import { Shop } from './shop';
export function ring(shop: Shop) {
  // The price is not ours to say.
  return 1;
}
END"#;

fn team_with(script: &str) -> Team {
    let team = super::team_with(script);
    team.world.sh(&team.carol, "git pull -q");
    team
}

fn carol_changes(team: &Team, branch: &str, change: &str) {
    team.carol_pushes(branch, &format!("sed -i.old '{change}' src/shop.ts && git commit -qam Change"));
}

fn parsed(team: &Team) -> i64 {
    let sql = "SELECT count(*) FROM memos WHERE key GLOB 'outline *'";
    team.world.room().query_row(sql, [], |row| row.get(0)).unwrap()
}

#[test]
fn no_file_is_parsed_until_one_that_spells_its_changed_names_is_asked_about() {
    let team = team_with(SHOP);
    carol_changes(&team, "dear", "s/item: string/item: string, count: number/");
    team.carol_pushes("topic", &format!("{RENAME} && git commit -qam Rename"));
    assert_eq!(checked(&team, "notes.txt"), [""; 0]);
    assert_eq!(parsed(&team), 0);
    assert_eq!(checked(&team, "src/till.ts"), [""; 0]);
    assert_eq!(parsed(&team), 1, "the asker's file only mentions `price`");
    team.sh("echo \"import { price } from './shop'; price('a');\" >src/bill.ts");
    assert_eq!(checked(&team, "src/bill.ts"), ["high src/shop.ts [price]"]);
    assert_eq!(parsed(&team), 4, "the new file, and both versions of the one that it imports");
}

#[test]
fn a_name_that_is_only_mentioned_costs_one_parse_and_a_new_use_of_it_is_told() {
    let team = team_with(SHOP);
    team.in_worktree("dear", "sed -i.old 's/item: string/item: Item/' src/shop.ts");
    let bob = team.bob();
    bob.read("src/till.ts").is_quiet();
    let before = parsed(&team);
    let edit = bob.begin_edit("src/till.ts", "return 1", "return 2");
    assert_eq!(parsed(&team), before);
    edit.fail().is_quiet();
    bob.edit("src/till.ts", "{ Shop } from './shop';", "{ Shop, price } from './shop';\nprice('a');")
        .notes(&["`price`", "dear"]);
}

#[test]
fn a_use_of_a_member_that_is_written_later_is_told() {
    let team = team_with(SHOP);
    carol_changes(&team, "hours", "s/day: string/day: Date/");
    let bob = team.bob();
    bob.read("src/till.ts").is_quiet();
    bob.edit("src/till.ts", "return 1", "return 2").is_quiet();
    bob.edit("src/till.ts", "return 2", "return shop.open('now')").notes(&["Shop.open", "origin/hours"]);
}

#[test]
fn a_changed_body_is_listed_for_those_who_ask_and_is_no_news_to_an_agent() {
    let team =
        team_with(&format!("{SHOP}\nsed -i.old 's/{{ Shop }}/{{ Shop, price }}/' src/till.ts; rm src/*.old"));
    carol_changes(&team, "dear", "s/return 1/return 2/");
    team.bob().edit("src/till.ts", "return 1", "return price('a')").is_quiet();
    assert_eq!(checked(&team, "src/till.ts"), ["medium src/shop.ts [price]"]);
}

#[test]
fn what_was_found_goes_when_the_branch_is_undone_deleted_or_taken_over() {
    let endings = [
        "git switch -qc undo origin/topic && git revert -n HEAD && git commit -qm Undo && git push -q origin undo:topic \
         && git switch -q ours",
        "git push -q origin :topic",
        "git checkout origin/topic -- src/user.ts",
    ];
    for ending in endings {
        let team = team_with(&format!("printf \"{CALL}\" >src/signup.ts"));
        team.carol_pushes("topic", &format!("{RENAME} && git commit -qam Rename"));
        team.bob().read("src/signup.ts").notes(&[RENAMED]);
        team.world.teammate(&team.shop, "second").read("src/signup.ts").notes(&[RENAMED, "origin/topic"]);
        team.sh(ending);
        team.world.session(&team.shop, "third").read("src/signup.ts").lacks(&["origin/topic"]);
    }
}

#[test]
fn a_branch_that_has_begun_to_use_a_name_is_found_under_any_of_its_names() {
    let imports = ["{ price } from './shop'", "{ cost as price } from './index'"];
    for import in imports {
        let team =
            team_with(&format!("{SHOP}\necho \"export {{ price as cost }} from './shop';\" >src/index.ts"));
        let uses = format!("printf \"import {import};\\nprice('a');\\n\" >src/cart.ts");
        team.carol_pushes("cart", &format!("{uses} && git add . && git commit -qm Cart"));
        let bob = team.bob();
        bob.edit("src/shop.ts", "return 1", "return 2").is_quiet();
        bob.edit("src/shop.ts", "item: string", "item: Item").notes(&[
            "`price`",
            "src/cart.ts",
            "origin/cart",
        ]);
    }
}

#[test]
fn a_name_is_found_by_what_a_barrel_calls_it() {
    let team =
        team_with(&format!("{SHOP}\necho \"export {{ price as cost }} from './shop';\" >src/index.ts"));
    carol_changes(&team, "dear", "s/item: string/item: Item/");
    team.bob()
        .write("src/cart.ts", "import { cost } from './index';\ncost('a');\n")
        .notes(&["`price`", "origin/dear"]);
}

#[test]
fn a_branch_that_ours_is_built_on_is_compared_from_where_we_left_it() {
    let team = team_with(SHOP);
    team.carol_pushes("tax", "echo 'export function tax() {}' >>src/shop.ts && git commit -qam Tax");
    team.sh("git merge -q origin/tax && git switch -qc later && sed -i.old s/tax/duty/ src/shop.ts && rm src/*.old
             git commit -qam Duty && git push -q origin later:tax && git switch -q ours && git branch -qD later");
    let uses = "import { tax } from './shop';\ntax();\n";
    team.bob().write("src/cart.ts", uses).notes(&["renamed `tax` to `duty`"]);
}

#[test]
fn a_worktree_on_a_release_line_is_not_parsed() {
    let team = team_with(SHOP);
    team.carol_pushes("release/1.x", &format!("{RENAME} && git commit -qam Rename"));
    team.sh("git worktree add -q ../old release/1.x && echo 'export const fix = 1;' >>../old/src/shop.ts");
    team.carol_pushes("main", "echo 'export const more = 1;' >>src/till.ts && git commit -qam More");
    assert_eq!(checked(&team, "notes.txt"), [""; 0]);
    assert_eq!(parsed(&team), 0);
}

#[test]
fn a_search_through_many_barrels_is_left_to_the_worker() {
    let barrels =
        "for n in $(seq 40); do echo \"export { price as cost$n } from './shop';\" >src/barrel$n.ts; done";
    let team = team_with(&format!("{SHOP}\n{barrels}"));
    let uses = "printf \"import { cost7 } from './barrel7';\\ncost7('a');\\n\" >src/cart.ts";
    team.carol_pushes("cart", &format!("{uses} && git add . && git commit -qm Cart"));
    let bob = team.bob();
    bob.edit("src/shop.ts", "item: string", "item: string, count: number").is_quiet();
    team.world.settle();
    bob.edit("src/shop.ts", "return 1", "return 2").notes(&["`price`", "src/cart.ts", "origin/cart"]);
}
