use super::*;
use crate::edit::Change;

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
    ("for n in $all; do sed -i 1d f; done; sed -ni 1d g; sed -i 1d h h", "f InPlace, g InPlace, h InPlace"),
    ("sed -i.bak -e s/a/b/ f g", "f InPlace, g InPlace"),
    ("LC_ALL=C timeout 5 sed -i '' \"s/$a/b/\" f", "f InPlace"),
    ("perl -0pi -e 's/a/b/' f; ruby -i -pe x g", "f InPlace, g InPlace"),
    (
        "rm -f -- -a ~/b '~' *.c $d {e,f} .git/x node_modules/y",
        "-a Delete, /h/b Delete, ~ Delete, e Delete, f Delete",
    ),
    ("git -C sub rm a; git rm --cached b; truncate -s 0 c", "sub/a Delete, c Whole"),
    ("git --config-env a=B rm a; bash -s x <<E\nrm b\nE", "a Delete, b Delete"),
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
fn a_command_shows_the_lines_that_it_picks() {
    let rows = [
        ("cat a; sed -n p a; bat a", "0..100 0..100 0..100"),
        ("head a; head -3 a; head -n 500 a; tail -n5 a; tail -n +91 a", "0..10 0..3 0..100 95..100 90..100"),
        ("sed -n '5,9p;20p;21q' a; sed -n -e '98,$p' a; bat -r 2:+3 a", "4..9 19..20 97..100 1..5"),
        ("nl -ba a | sed -n 11,30p | tail -3", "27..30"),
        ("sed -n /x/p a; head -c 9 a", "100..100 100..100"),
    ];
    let lines = |(_, part): &(_, crate::part::Part)| format!("{:?}", part.lines(100));
    check(&rows, |script| script.parts.iter().map(lines).collect::<Vec<_>>().join(" "));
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
fn shells_that_feed_each_other_are_given_up_on() {
    let multiplied = |line: String, _| {
        let format = line.replace('\\', r"\\").replace('%', "%%").replace('\'', r"'\''");
        format!("printf '{format};%s' {}| sh", "ls\\; ".repeat(100))
    };
    assert_eq!(script(&(0..1).fold("ls".to_owned(), multiplied)).effect, Effect::ReadOnly);
    assert_eq!(script(&(0..5).fold("ls".to_owned(), multiplied)).effect, Effect::Any);
}
