//! An export that loses its value breaks only those who use the value.

use super::refactors::{RESET, script};
use super::{alice_apart, checked, team_with};

const SHOP: &str = r#"w cart.ts 'class Cart {}' 'interface Item {}' 'export { Cart, Item };'
    w mid.ts 'export { Cart, Item } from "./cart";'; w index.ts 'export * from "./mid";'"#;
const USERS: &str = r#"w value.ts 'import { Cart } from "./index";' 'new Cart();'
    w heir.ts 'import * as shop from "./index";' 'class Big extends shop.Cart {}'
    w typed.ts 'import { Cart, Item } from "./index";' 'let a: Cart, b: typeof Cart, c: Item;'
    w spaced.ts 'import * as shop from "./index";' 'let a: shop.Cart;'"#;

#[test]
fn each_way_to_export_a_type_alone() {
    let team = team_with(&script(&format!("{SHOP}\n{USERS}")));
    let soft = team.in_worktree("soft", "");
    for (change, broken_by) in [
        ("sed -i 's/export {/export type {/' cart.ts", Some("cart.ts")),
        ("sed -i 's/export {/export type {/' mid.ts", Some("mid.ts")),
        ("sed -i 's/Cart,/type Cart,/' mid.ts", Some("mid.ts")),
        (r#"w mid.ts 'import type { Cart, Item } from "./cart";' 'export { Cart, Item };'"#, Some("mid.ts")),
        (r#"w index.ts 'export type * from "./mid";'"#, Some("index.ts")),
        ("sed -i 's/ Item }/ type Item }/' cart.ts mid.ts", None),
        (r#"w index.ts 'export type * from "./mid";' 'export * from "./mid";'"#, None),
        (r#"w index.ts 'export type * from "./mid";' 'export { Cart } from "./cart";'"#, None),
    ] {
        team.world.sh(&soft, &format!("{RESET}\n{}", script(change)));
        let expected = Vec::from_iter(broken_by.map(|path| format!("high {path} [Cart]")));
        for user in ["value.ts", "heir.ts"] {
            assert_eq!(checked(&team, user), expected, "{user} after {change}");
        }
        for user in ["typed.ts", "spaced.ts"] {
            assert_eq!(checked(&team, user), [""; 0], "{user} after {change}");
        }
    }
}

#[test]
fn it_is_told_in_both_directions() {
    let team = team_with(&script(SHOP));
    let (alice, bob) = (alice_apart(&team), team.bob());
    let [typed, value] =
        ["let a: Cart;", "new Cart();"].map(|line| format!("import {{ Cart }} from './index';\n{line}\n"));
    alice.edit("mid.ts", "export {", "export type {");
    bob.write("typed.ts", &typed).is_quiet();
    bob.write("value.ts", &value).notes(&["made `Cart` a type-only export, and this file uses its value"]);
    alice
        .edit("cart.ts", "export {", "export type {")
        .notes(&["begun to use `Cart`", "value.ts"])
        .lacks(&["typed.ts"]);
}

#[test]
fn a_barrel_that_gains_a_glob_of_types_is_not_half_typed() {
    let team = team_with(&script(&format!("{SHOP}\n{USERS}\nw shapes.ts 'export type Shape = 1;'")));
    team.in_worktree(
        "soft",
        &script(r#"w mid.ts 'export { Item } from "./cart";' 'export type * from "./shapes";'"#),
    );
    assert_eq!(checked(&team, "value.ts"), ["high mid.ts [Cart]"]);
}

#[test]
fn a_name_that_is_no_longer_exported_still_serves_its_own_file() {
    let team = team_with(&script("w a.ts 'export function f() {}' '' '' '' 'export function g() {}'"));
    let soft = team.in_worktree("soft", "");
    let [quiet, loud] = ["medium a.ts []", "high a.ts [f]"];
    for (change, expected) in [("1s/export //", quiet), ("1s/export \\(.*(\\)/\\1a/", loud), ("1d", loud)] {
        let change = format!("{RESET}\nsed -i '{change}' a.ts");
        let call = format!("{RESET}\necho 'f();' >>a.ts");
        for [ours, theirs] in [[&call, &change], [&change, &call]] {
            team.sh(ours);
            team.world.sh(&soft, theirs);
            assert_eq!(checked(&team, "a.ts"), [expected], "after {ours} here");
        }
    }
}

#[test]
fn in_one_tree_it_is_told_of_whoever_changed_the_statement() {
    let files = r#"w cart.ts '// Carts.' 'class Cart {}' 'export {' '  Cart,' '};'; cp cart.ts next.ts
        sed -i 's/Cart {}/Cart { constructor(a) {} }/' next.ts; w index.ts '// Carts.' '' 'export {' '  Cart,' '} from "./cart";'"#;
    for (path, old, new) in [
        ("cart.ts", "export {", "export type {"),
        ("index.ts", "export {", "export type {"),
        ("index.ts", "./cart", "./next"),
    ] {
        let team = team_with(&script(files));
        let [alice, carol] = ["alice", "carol"].map(|name| team.world.teammate(&team.shop, name));
        alice.edit(path, old, new);
        carol.edit(path, "Carts.", "All carts.");
        team.bob()
            .write("value.ts", "import { Cart } from './index';\nnew Cart();\n")
            .notes(&["ACTIVE COLLISION", "alice@example.com", "`Cart`"])
            .lacks(&["carol"]);
    }
}
