//! Landings that would merge cleanly and still break.

use super::Gated;

const USE: &str = r#"echo 'import { findUser } from "./user"; findUser("1");' >src/page.ts"#;
const RENAME: &str = "sed -i s/findUser/lookUp/ src/user.ts";

#[track_caller]
fn alice_lands(gated: &Gated, refusal: Option<&str>) {
    match refusal {
        Some(reason) => gated.refuses(reason, || gated.land("alice")),
        None => drop(gated.land("alice").ok()),
    }
}

/// Bob lands `theirs`. Then Alice, who has not seen it, lands `ours`.
#[track_caller]
fn check(theirs: &str, ours: &str, refusal: Option<&str>) -> Gated {
    let gated = Gated::new();
    gated.commit("bob", theirs);
    gated.land("bob").ok();
    gated.commit("alice", ours);
    alice_lands(&gated, refusal);
    gated
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_break_by_either_side_is_refused() {
    check(
        RENAME,
        USE,
        Some("origin/main renamed `findUser` to `lookUp` in src/user.ts, and src/page.ts has"),
    );
    check(USE, RENAME, Some("alice renamed `findUser`"));
    check("git mv src/user.ts src/people.ts", USE, Some("removed `findUser`"));
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_new_signature_is_accepted_once_the_branch_has_it() {
    let widen = "sed -i 's/findUser(id: string/&, all: boolean/' src/user.ts";
    let gated = check(widen, USE, Some("changed the signature of `findUser`"));
    gated.sh("alice", "git merge -q origin/main; agentmash land");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn what_still_works_is_no_break() {
    check("sed -i s/load/fetch/ src/user.ts", USE, None);
    check("mkdir src/user; git mv src/user.ts src/user/index.ts", USE, None);
    let namesake =
        format!("echo 'export const findUser = String;' >src/own.ts; {}", USE.replace("./user", "./own"));
    check(RENAME, &namesake, None);
    check(
        "sed -i 's/export function findUser/function findUser/' src/user.ts",
        "echo 'findUser(\"1\");' >>src/user.ts",
        None,
    );
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_type_only_export_breaks_a_use_that_has_become_one_of_its_value() {
    for (line, refusal) in
        [("let a = new Cart();", Some("made `Cart` a type-only")), ("let a: Cart, b: Cart;", None)]
    {
        let gated = Gated::new();
        let page =
            |line: &str| format!(r#"printf 'import {{ Cart }} from "./till";\n{line}\n' >src/page.ts"#);
        gated.commit(
            "bob",
            &format!("echo 'class Cart {{}} export {{ Cart }};' >src/till.ts; {}", page("let a: Cart;")),
        );
        gated.land("bob").ok();
        gated.sh("alice", "git pull -q origin main");
        gated.commit("bob", "sed -i 's/export/& type/' src/till.ts");
        gated.land("bob").ok();
        gated.commit("alice", &page(line));
        alice_lands(&gated, refusal);
    }
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_partial_clone_sees_a_break_in_a_file_that_it_has_not_fetched() {
    let gated = Gated::new();
    gated.sh(
        "",
        "git -C origin.git config uploadpack.allowFilter true
        git clone -q --filter=blob:none -c user.email=alice@example.com -c user.signingKey=$PWD/keys/alice \
            file://$PWD/origin.git thin",
    );
    gated.commit("bob", RENAME);
    gated.land("bob").ok();
    gated.commit("thin", USE);
    gated.refuses("renamed `findUser`", || gated.land("thin"));
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_barrel_that_stops_passing_a_name_on_is_a_break() {
    for (line, refusal) in
        [("{ createUser }", Some("removed `findUser` in src/index.ts")), ("{ findUser }", None)]
    {
        let gated = Gated::new();
        gated.commit("bob", r#"echo 'export * from "./user";' >src/index.ts"#);
        gated.land("bob").ok();
        gated.sh("alice", "git fetch -q && git merge -q origin/main");
        gated.commit("bob", &format!(r#"echo 'export {line} from "./user";' >src/index.ts"#));
        gated.land("bob").ok();
        gated.commit("alice", &USE.replace("./user", "./index"));
        alice_lands(&gated, refusal);
    }
}
