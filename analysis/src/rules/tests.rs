use serde_json::{Value, json};

use super::*;

fn rule(on: &str, pattern: &str) -> Rule {
    parse(&json!([{"on": on, "match": pattern, "reason": "No"}])).unwrap().remove(0)
}

#[test]
fn a_pattern_is_tried_on_each_command() {
    let check = |line: &str| !rule("shell", "^git commit").commands_in(line).unwrap().is_empty();
    for line in [
        "git commit -m x",
        "cd x && git commit",
        "echo $(git commit)",
        "if true; then git  'commit'; fi",
        "A=1 sudo /usr/bin/git -C x -c a=b commit",
        "bash -lc 'ls; git commit'",
        "sh <<'EOF'\ngit commit\nEOF",
        "bash +x -c -o pipefail 'git commit' _ -n",
        "bash -s x <<EOF\ngit commit\nEOF",
        "eval \"git commit\"",
    ] {
        assert!(check(line), "{line}");
    }
    for line in
        ["echo 'git commit'", "git log # git commit", "cat <<EOF\ngit commit\nEOF", "git -C", "", "\"'$("]
    {
        assert!(!check(line), "{line}");
    }
}

#[test]
fn globs_read_as_in_gitignore() {
    let check = |glob: &str, path: &str| rule("edit", glob).covers(path);
    assert!(check("*.lock", "a/b/Cargo.lock") && check(".env*", "/srv/.env.local"));
    assert!(check("db/**", "db/a/b.sql") && check("db/", "db/a") && check("./db/old", "db/old/1.sql"));
    assert!(check("**/gen/*.ts", "gen/a.ts") && check("/a.txt", "a.txt"));
    assert!(!check("src/*.ts", "src/a/b.ts") && !check("/a.txt", "b/a.txt") && !check("db/**", "/db/a"));
}

#[test]
fn errors_name_the_rule() {
    #[track_caller]
    fn check(second: Value, expected: &str) {
        let rules = parse(&json!([{"on": "stop", "run": "true"}, second]));
        let error = rules.and_then(|rules| rules.iter().try_for_each(Rule::check)).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
    check(json!(3), "rule 2: it must be an object");
    check(json!({"on": "commit", "name": "tests"}), "rule 2 (tests): `on` must be one of shell, edit");
    check(json!({"on": "shell", "matches": "x"}), "rule 2: `matches` is not one of its keys");
    check(json!({"on": "shell", "match": "(", "run": "x"}), "rule 2: `match` is no regular expression");
    check(json!({"on": "edit", "match": "*.{a,b}", "run": "x"}), "rule 2: `match` is one glob");
    check(json!({"on": "stop", "match": "x", "run": "x"}), "rule 2: a stop rule has nothing to `match`");
    check(json!({"on": "shell", "run": "x", "fail": "shut"}), "rule 2: `fail` must be");
    check(
        json!({"on": "shell", "run": "x", "timeout_ms": 9000}),
        "rule 2: `timeout_ms` must be from 1 to 3000",
    );
    check(json!({"on": "shell"}), "rule 2: it needs `reason`");
    check(json!({"on": "session_end", "reason": "x"}), "rule 2: a session_end rule needs `run`");
}

#[test]
fn the_guard_knows_what_reaches_beyond_a_members_files() {
    #[track_caller]
    fn check(expected: Option<&str>, lines: &str) {
        for line in lines.split(" | ") {
            assert_eq!(
                guard::against(line, Some("/home/me/shop".as_ref())).map(|guard| guard.name),
                expected,
                "{line}"
            );
        }
    }
    check(Some("bulk staging"), "git add -A | git add . | cd x && git add -u | git commit -am x");
    check(Some("stash"), "git stash | git -C x stash pop");
    check(
        Some("hard reset"),
        "git reset --hard HEAD | git checkout -- . | git restore . | git switch -f main",
    );
    check(Some("clean"), "git clean -fdx");
    check(Some("amend"), "git commit --amend --no-edit");
    check(Some("rebase"), "git rebase main | git pull --rebase");
    check(Some("push"), "git push | sh -c 'git push -f' | agentmash land");
    check(
        Some("broad rm -rf"),
        "rm -rf . | rm -fr * | rm -r -f / | rm -rf ~ | rm -rf \"$DIR\"/ | rm -rf .git | rm -rf ../*",
    );
    check(
        Some("database drop"),
        "dropdb shop | psql -c 'DROP  TABLE a' | npx prisma migrate reset | bin/rails db:drop",
    );
    check(Some("publishing"), "npm publish | cargo publish -p a | docker push a | gh release create v1");
    check(
        Some("deploy"),
        "npm run deploy:prod | npx -y vercel@latest --prod | terraform apply | kubectl -n a apply -f b",
    );
    check(
        None,
        "git add a.ts | git add -A src/a | git commit -m '--amend' a.ts | git commit -m. | git stash list",
    );
    check(
        None,
        "git clean -n | git reset a.ts | git restore --staged . | git checkout -b fix | git push --help",
    );
    check(
        None,
        "rm -rf node_modules dist/* /tmp/x | grep -r 'DROP TABLE' . | echo git push | psql -c 'select 1'",
    );
    check(
        None,
        "npm publish --dry-run | cargo test publish | npm test deploy | terraform plan | kubectl get pods",
    );
}

#[test]
fn the_checkout_is_everything_by_its_absolute_path_too() {
    let refuses = |line| guard::against(line, Some("/home/me/work/shop".as_ref())).is_some();
    assert!(
        refuses("rm -rf /home/me/work/shop")
            && refuses("rm -rf /home/me/work/*")
            && refuses("git add /home/me/work/shop")
    );
    assert!(!refuses("rm -rf /home/me/work/shop/build"));
}
