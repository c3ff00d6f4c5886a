use super::*;
use crate::edit::{Change, parse_envelope, parse_unified, summary};
use crate::text;

fn script(line: &str) -> Script {
    analyse(line, Path::new("/r"), Some(Path::new("/h")))
}

fn short(path: &Path) -> String {
    path.strip_prefix("/r").unwrap_or(path).display().to_string()
}

fn listed(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| short(path)).collect::<Vec<_>>().join(" ")
}

/// Runs every row before failing, so that one run shows all that is wrong.
#[track_caller]
fn check(rows: &[(&str, &str)], describe: impl Fn(Script) -> String) {
    let results = rows.iter().map(|&(line, expected)| (line, expected, describe(script(line))));
    let wrong: Vec<_> = results.filter(|(_, expected, actual)| expected != actual).collect();
    assert!(wrong.is_empty(), "line, expected, actual: {wrong:#?}");
}

const WRITES: &[(&str, &str)] = &[
    ("cat > f <<'EOF'\n$a > b\nrm c\nEOF\nrm d", "f=$a > b\nrm c\n, d Delete"),
    ("tee f <<-EOF >/dev/null\n\t\\$a\n\tEOF", "f=$a\n"),
    ("cat <<EOF > f\n$a\nEOF", "f Whole"),
    ("cat <<A >f; cat <<B >>g\na\nA\nb\nB", "f=a\n, g+=b\n"),
    ("echo a  'b c' >| 'x y' # > z", "x y=a b c\n"),
    ("printf '%s\\n' a b | sudo -u me tee -a f", "f+=a\nb\n"),
    ("echo -n a > f; echo b >> f", "f=ab\n"),
    ("echo -e a > f; echo $x >> g; : > h", "f Whole, g End, h="),
    ("make &> log 2>&1; make 2>>err >/dev/null", "log Whole, err End"),
    ("echo a > f || echo b > f", "f Whole"),
    ("echo a > f; sed -i s/a/b/ f", "f Whole"),
    ("cp g f; echo a >> f", "f Whole"),
    ("for x in a b; do echo a >> f; done > g", "f End, g Whole"),
    ("if [[ a > b ]]; then rm a; else rm b; fi", "a Delete, b Delete"),
    ("case $x in a|b) rm c;; *) rm d;; esac", "c Delete, d Delete"),
    ("sed -i.bak -e s/a/b/ f g", "f InPlace, g InPlace"),
    ("LC_ALL=C timeout 5 sed -i '' \"s/$a/b/\" f", "f InPlace"),
    ("perl -0pi -e 's/a/b/' f; ruby -i -pe x g", "f InPlace, g InPlace"),
    ("rm -f -- -a ~/b '~' *.c $d {e,f} .git/x node_modules/y", "-a Delete, /h/b Delete, ~ Delete"),
    ("git -C sub rm a; git rm --cached b; truncate -s 0 c", "sub/a Delete, c Whole"),
    ("(cd a && rm x); rm y; cd b/../c; rm z", "a/x Delete, y Delete, c/z Delete"),
    ("cd \"$x\"; rm a /r/b", "b Delete"),
    ("bash -lc 'cd a; rm b'; echo \"$(rm c)\" `rm d`", "a/b Delete, c Delete, d Delete"),
    ("sed s/a/b/ f > tmp && mv tmp f", "f InPlace"),
    ("jq . f > \"$t\" && mv \"$t\" f", "f InPlace"),
    ("jq . f | sponge f", "f InPlace"),
    ("cd s && apply_patch <<'E'\n*** Begin Patch\n*** Add File: n\n+x\n*** End Patch\nE", "s/n=x\n"),
    ("git apply <<'E'\n--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\nE", "f Patch"),
    ("patch -R -p1 <<'E'\n--- x/f\n+++ y/f\n@@ -1 +1 @@\n-a\n+b\nE", "f InPlace"),
    ("git commit -m \"$(cat <<'EOF'\nIt's a > b :)\nEOF\n)\"", ""),
    ("echo '>' a\\>b $((1 > 2))", ""),
];

#[test]
fn plain_writes_are_found() {
    check(WRITES, |script| {
        let describe = |file: &FileChange| {
            short(&file.path)
                + &match &file.change {
                    Change::Write(text) => format!("={text}"),
                    Change::Append(text) => format!("+={text}"),
                    Change::Opaque(reach) => format!(" {reach:?}"),
                    Change::Patch(_) => " Patch".to_owned(),
                    other => format!(" {other:?}"),
                }
        };
        script.writes.iter().map(describe).collect::<Vec<_>>().join(", ")
    });
}

#[test]
fn the_effect_is_the_worst_of_all_commands() {
    let rows = [
        ("ls -la | grep x 2>/dev/null; sleep 1 &", "ReadOnly"),
        ("git -c a=b status && git add . && git push; git stash list", "ReadOnly"),
        ("for f in *.rs; do sed -n 1,5p $f | awk 'NR>1 {print}'; done", "ReadOnly"),
        ("find . -name x | xargs grep y; command -v z", "ReadOnly"),
        ("git stash && git pull && git stash pop", "Git"),
        ("git add . && git commit -m \"$(cat <<'EOF'\nrm `x`)\nEOF\n)\"", "Commit"),
        ("git apply p", "Any"),
        ("git diff --output=f", "Any"),
        ("ls > $f", "Any"),
        ("echo $(make)", "Any"),
        ("echo ${a:-$(make)}", "Any"),
        ("cat <<E\n$(make)\nE", "Any"),
        ("sed -n '/a/w out' f", "Any"),
        ("sort -o f f", "Any"),
        ("find . -delete", "Any"),
        ("/bin/ls", "ReadOnly"),
        ("./bin/test", "Any"),
        ("echo 'open", "Any"),
    ];
    check(&rows, |script| format!("{:?}", script.effect));
}

#[test]
fn only_content_that_is_shown_is_read() {
    let rows = [
        ("cat a b; head -n 5 c; sed -n 1,2p d; cat < e", "a b c d e"),
        ("nl -ba a | sed -n 1,9p | tail -3", "a"),
        ("cat a | grep x; wc b; cat c > d; x=$(cat e); (cat f) >/dev/null", ""),
    ];
    check(&rows, |script| listed(&script.reads));
}

#[test]
fn uncertain_operands_are_guesses() {
    let rows = [
        ("python3 - <<'E'\np = 'src/a.py'\nopen(p, 'w').write(s)\nE", "src/a.py"),
        ("python -c 'print(open(\"a.py\").read())'", ""),
        ("node -e 'fs.writeFileSync(\"a.js\", s)'", "a.js"),
        ("Set-Content -Path src\\a.ts -Value $x", "src/a.ts"),
        ("[IO.File]::WriteAllText('a.ts', $x)", "a.ts"),
        ("git restore -s HEAD a; git restore --staged b; git checkout -- c; patch d < p", "a c d"),
        ("cp $a b; mv c $d", "b c"),
    ];
    check(&rows, |script| listed(&script.guesses));
}

#[test]
fn transfers_names_and_directories() {
    let rows = [("mv a b c", "a b > c true"), ("cp -t d a", "a > d false"), ("git mv a b", "a > b true")];
    check(&rows, |script| {
        let [transfer] = script.transfers.as_slice() else { return String::new() };
        format!("{} > {} {}", listed(&transfer.sources), short(&transfer.destination), transfer.moves)
    });
    check(&[("cat a; prettier -w b --out=c http://d $e > f", "b c f")], |script| listed(&script.named));
    assert_eq!(script("cd a; git -C ../b log; cd").dirs, ["/r", "/r/a", "/r/b", "/h"].map(PathBuf::from));
}

#[test]
fn a_line_splits_into_simple_commands() {
    let line = "a 'b;c' && (d | e >f) # g\nfor x in y; do h $(i) <<E\nj\nE\ndone";
    assert_eq!(commands(line), ["a 'b;c'", "d", "e >f", "i", "h $(i) <<E"]);
}

#[test]
fn huge_and_deep_lines_can_do_anything() {
    for opener in ["( ", "$(", "\"$(", "{ ", "if ", "<(", "${", "bash <<E\n"] {
        assert_eq!(script(&opener.repeat(20_000)).effect, Effect::Any, "{opener}");
    }
    assert_eq!(script(&"ls;".repeat(MAX_LINE_BYTES)).effect, Effect::Any);
}

#[test]
fn random_and_mutated_input_never_panics() {
    let mut seeds: Vec<&str> = WRITES.iter().map(|(line, _)| *line).collect();
    seeds.extend([
        "*** Begin Patch\n*** Update File: f\n@@ a\n b\n-c\n+d\n\n*** End of File\n@@\n+e\n*** End Patch",
        "diff --git \"a/\\303\" \"b/\\303\"\n--- a/f\n+++ b/f\n@@ -2,2 +2 @@\n b\n-c\n\\ No newline\n",
        "<tick a>x</tick>\npassword='é' Bearer sk-0123456789abcdef a://b:c@d -----BEGIN x",
    ]);
    let alphabet: Vec<char> = "'\"`\\$(){}[]<>|&;#~=-+@:*/ \n\r\t019abé“\u{200B}\0".chars().collect();
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..10_000 {
        let mut chars: Vec<char> = seeds[rng.usize(..seeds.len())].chars().collect();
        chars.truncate(if rng.u8(..8) == 0 { rng.usize(..20) } else { usize::MAX });
        for _ in 0..rng.usize(1..12) {
            let at = rng.usize(..=chars.len());
            let end = chars.len().min(at + rng.usize(..2));
            chars.splice(at..end, rng.choice(alphabet.iter().copied()));
        }
        let input = String::from_iter(chars);
        let script = script(&input);
        assert!(script.writes.iter().all(|file| script.named.contains(&file.path)), "{input:?}");
        assert!(script.writes.is_empty() || script.effect == Effect::Any, "{input:?}");
        assert!(commands(&input).iter().all(|command| input.contains(command)), "{input:?}");
        assert!(!text::task_hint(&input).unwrap_or_default().contains(['<', '"', '\n']), "{input:?}");

        let half: String = input.chars().skip(rng.usize(..9)).take(rng.usize(..5)).collect();
        let replacement = crate::edit::Replacement { old: half, new: "x\n".into(), all: rng.bool() };
        let patches = [parse_envelope(&input), parse_unified(&input)].into_iter().flatten().flatten();
        for change in patches.map(|file| file.change).chain([Change::Replace(vec![replacement; 2])]) {
            assert!(!summary::of_change(&change).is_empty());
            for before in ["a\nb\nc", "", &input] {
                let quoted = change.apply(Some(before.as_bytes())).map(|applied| applied.quoted);
                assert!(quoted.iter().flatten().all(|range| range.end as usize <= before.lines().count()));
            }
        }
    }
}
