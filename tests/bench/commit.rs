//! `cargo bench -- commit [--rounds N]`: what the post-commit hook adds to `git commit`.

use crate::speed::Project;
use crate::timing::{Case, Sample, compare, rounds};

fn commit(project: &Project, round: usize) -> Sample {
    project.world.sh(&project.shop, &format!("echo '// {round}' >>src/target.ts && git add src/target.ts"));
    let sample = project.program("git", &["commit", "-qm", "Change the target"]);
    project.world.settle();
    sample
}

pub fn run(args: &[String]) {
    let (hooked, plain, rounds) = (Project::new(3000, 0, 0), Project::new(3000, 0, 0), rounds(args, 100));
    plain.world.agentmash(&plain.shop, &["git-hook", "uninstall"]).ok();
    let mut cases = [
        Case::new("`git rev-parse HEAD` (G)", |_| plain.program("git", &["rev-parse", "HEAD"])),
        Case::new("`git commit` without the hook", |round| commit(&plain, round)),
        Case::new("`git commit` with the hook", |round| commit(&hooked, round)),
    ];
    compare(&mut cases, rounds);
    let [unit, without, with] = cases.map(|case| case.percentile(50));
    println!("\nThe hook adds {:.2} ms, or {:.1} G.", with - without, (with - without) / unit);
    let reported: u32 = hooked
        .world
        .room()
        .query_row(
            "SELECT count(*) FROM records WHERE kind = 'edit' AND session LIKE 'commit-%'",
            [],
            |row| row.get(0),
        )
        .unwrap();
    assert!(reported as usize >= rounds, "only {reported} commits were reported");
    hooked.world.assert_no_faults();
}
