use super::order::order;
use super::*;

/// Sides named by their numbers, of which the last is trunk, and a conflict in one file for each of `rivals`.
fn picture(count: usize, rivals: &[[usize; 2]]) -> Picture {
    let side = |at: usize| Side {
        name: format!("side-{at}"),
        place: if at == count { Place::Trunk } else { Place::Branch },
        author: Author { hint: Some(format!("Task {at}")), ..Author::unknown("dev@example.com".into(), 0) },
        files: 1,
        ..Side::default()
    };
    let pair = |sides: &[usize; 2]| {
        let file = Meeting::new(&format!("src/{}.ts", sides[0] % 7), Verdict::Conflict, Kind::SameLines);
        Pair { sides: *sides, files: vec![Meeting { lines: vec![[4, 6]], ..file }], ..Pair::default() }
    };
    Picture { sides: (0..=count).map(side).collect(), pairs: rivals.iter().map(pair).collect() }
}

fn random(rng: &mut fastrand::Rng, count: usize, chance: f32) -> Vec<[usize; 2]> {
    let all = (0..=count).flat_map(|b| (0..b).map(move |a| [a, b]));
    all.filter(|[_, b]| rng.f32() < if *b == count { 0.1 } else { chance }).collect()
}

fn plain(picture: &Picture) -> String {
    text(picture, Options { show_hints: true, ..Options::default() }, &|_, text| text)
}

#[test]
fn the_order_lands_as_many_as_any_other_before_a_conflict() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..200 {
        let count = 2 + round % 10;
        let rivals = random(&mut rng, count, 0.1 + (round % 5) as f32 / 8.0);
        let lands =
            |set: &u32| rivals.iter().all(|pair| pair.iter().any(|at| *at < count && set >> at & 1 == 0));
        let best = (0..1_u32 << count).filter(lands).map(u32::count_ones).max().unwrap() as usize;
        let picture = picture(count, &rivals);
        let steps = order(&picture);
        assert_eq!(steps.iter().take_while(|step| !step.must_rebase()).count(), best, "{rivals:?}");
        assert_eq!(crate::group::distinct(steps.iter().map(|step| step.side)).count(), count);
        assert_eq!(steps.iter().map(|step| step.meets.len()).sum::<usize>(), rivals.len());
    }
}

#[test]
fn five_sides_are_shown_in_full() {
    let mut picture = picture(4, &[[0, 1], [0, 2], [3, 4]]);
    picture.pairs[1].duplicate = true;
    insta::assert_snapshot!(plain(&picture), @r#"
    4 sides with work that side-4 lacks. 3 pairs conflict.

    Conflicts
      side-0 and side-1
        src/0.ts, lines 4-6  both change these lines
      side-0 and side-2
        src/0.ts, lines 4-6  both change these lines
      side-3 and side-4
        src/3.ts, lines 4-6  both change these lines

    Largely the same change
      side-0 and side-2

    Merge first, with no conflict
       1. side-1  "Task 1"  dev@example.com · just now
       2. side-2  "Task 2"  dev@example.com · just now

    Then rebase, and merge
       3. side-3  "Task 3"  dev@example.com · just now
            src/3.ts, against side-4
       4. side-0  "Task 0"  dev@example.com · just now
            src/0.ts, against side-1, side-2
    "#);
}

#[test]
fn three_hundred_sides_fit_two_screens_and_one_comment() {
    let picture = picture(300, &random(&mut fastrand::Rng::with_seed(2), 300, 0.02));
    let (text, markdown) = (plain(&picture), markdown(&picture, Options::default()));
    assert!(
        text.lines().count() < 110 && text.contains("more pairs") && text.contains("most conflicts"),
        "{text}"
    );
    assert!(markdown.len() < 60_000 && markdown.contains("<details>"), "{markdown}");
}

#[test]
fn a_teammates_text_stays_text() {
    let mut picture = picture(2, &[[0, 1]]);
    let nasty = "a|b `c` @all <img src=x>\n# \u{1b}[31m";
    (picture.sides[0].name, picture.sides[0].author.hint) = (nasty.into(), Some(nasty.into()));
    picture.pairs[0].files[0].path = nasty.into();
    let markdown = markdown(&picture, Options { show_hints: true, ..Options::default() });
    let quoted = "`` a\\|b `c` @all <img src=x>\u{fffd}# \u{fffd}[31m ``";
    assert!(
        markdown.contains(quoted) && !markdown.replace(quoted, "").contains(['@', '\u{1b}']),
        "{markdown}"
    );
    assert!(!plain(&picture).contains('\u{1b}') && !plain(&picture).contains("\n#"));
}

#[test]
fn a_name_has_no_more_than_tells_it_apart() {
    let checkout = |folder: &str| Place::Checkout(folder.into());
    let all = [
        (Some("origin/topic"), Place::Branch, "topic"),
        (Some("origin/fix"), Place::Branch, "origin/fix"),
        (Some("fix"), checkout("one"), "fix@one"),
        (Some("fix"), Place::Elsewhere, "fix@dev"),
        (Some("fix"), Place::Elsewhere, "fix@dev~2"),
        (None, checkout("detached"), "detached"),
        (Some("main"), checkout("shop"), "main@shop"),
        (Some("main"), Place::Trunk, "main"),
    ];
    let author = Author::unknown("dev@example.com".into(), 0);
    let side = |(branch, place, _): (Option<&str>, Place, &str)| Side {
        branch: branch.map(str::to_owned),
        is_ours: place == checkout("shop"),
        place,
        author: author.clone(),
        ..Side::default()
    };
    let mut sides = all.clone().map(side);
    naming::name(
        &mut sides,
        &all.clone().map(|it| it.0.map(|name| name.trim_start_matches("origin/").to_owned())),
    );
    assert_eq!(sides.each_ref().map(|side| side.name.as_str()), all.map(|it| it.2));
    let found = ["topic", "origin/topic", "fix", "one", "trunk", "nobody"]
        .map(|asked| naming::find(sides.iter(), asked));
    assert_eq!(found, [vec![0], vec![0], vec![2, 3, 4], vec![2], vec![7], vec![]]);
}
