//! The layers of `src/`: imports point one way, and the modules of one layer form no cycle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::layout::sources;
use crate::support::PROJECT;

/// Each may import only those before it.
const LAYERS: [&str; 8] =
    ["base", "store", "workspace", "observe", "team", "collisions", "services", "frontends"];

type Module = Vec<String>;

/// Every path that some code names through `crate::` or `super::`, with the braces of `use` multiplied out.
fn paths_in(code: &str) -> Vec<Module> {
    let code: String = code.lines().flat_map(|line| [line.split("//").next().unwrap(), " "]).collect();
    let mut paths = Vec::new();
    for (at, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        if code[..at].ends_with(|before: char| before == ':' || before == '_' || before.is_alphanumeric()) {
            continue;
        }
        let (mut open, mut path) = (Vec::<String>::new(), String::new());
        for next in code[at..].chars().chain([';']) {
            match next {
                '{' if path.ends_with("::") => open.push(path.clone()),
                ' ' if !open.is_empty() => (),
                _ if next.is_alphanumeric() || "_:".contains(next) => path.push(next),
                _ => {
                    paths.push(path.split("::").map(str::to_owned).collect());
                    open.truncate(open.len() - usize::from(next == '}' && !open.is_empty()));
                    let Some(prefix) = open.last() else { break };
                    path.clone_from(prefix);
                }
            }
        }
    }
    paths
}

/// What is wrong with the imports of these files, which are given by their paths below `src/`.
fn faults(files: &BTreeMap<String, String>) -> Vec<String> {
    let module_of = |file: &str| -> Module {
        file.trim_end_matches(".rs").split('/').filter(|name| *name != "mod").map(str::to_owned).collect()
    };
    let modules: BTreeSet<Module> = files.keys().map(|file| module_of(file)).collect();
    let rank = |module: &Module| LAYERS.iter().position(|layer| module.first().is_some_and(|it| it == layer));
    let (mut faults, mut edges) = (Vec::new(), BTreeSet::new());
    for (file, code) in files.iter().filter(|(file, _)| *file != "main.rs" && !file.ends_with("/tests.rs")) {
        let from = module_of(file);
        if rank(&from).is_none() {
            faults.push(format!("{file} is in no layer"));
            continue;
        }
        for path in paths_in(code.split("#[cfg(test)]\nmod tests {").next().unwrap()) {
            let up = path.iter().take_while(|name| *name == "super").count();
            let to =
                if up == 0 { path[1..].to_vec() } else { [&from[..from.len() - up], &path[up..]].concat() };
            if rank(&to) > rank(&from) {
                faults.push(format!("{file} imports {}, from a higher layer", to.join("::")));
            } else if let (Some(from), Some(to)) = (from.get(..2), to.get(..2))
                && from != to
                && modules.contains(to)
            {
                edges.insert((from.join("::"), to.join("::")));
            }
        }
    }
    // An import that is part of a cycle has another leading to it, and another leading on from it.
    let mut left = edges.len() + 1;
    while edges.len() < left {
        left = edges.len();
        let all = edges.clone();
        edges.retain(|(from, to)| all.iter().any(|it| it.1 == *from) && all.iter().any(|it| it.0 == *to));
    }
    faults.extend(edges.iter().map(|(from, to)| format!("{from} imports {to}, in a cycle")));
    faults
}

#[test]
fn imports_point_down_and_form_no_cycle() {
    let src = Path::new(PROJECT).join("src");
    let code = sources(&src).into_iter().filter(|file| file.extension().is_some_and(|it| it == "rs"));
    let name = |file: &Path| file.strip_prefix(&src).unwrap().to_str().unwrap().replace('\\', "/");
    let files: BTreeMap<_, _> = code.map(|file| (name(&file), fs::read_to_string(&file).unwrap())).collect();
    assert!(LAYERS.iter().all(|layer| files.contains_key(&format!("{layer}/mod.rs"))));
    assert_eq!(faults(&files), [""; 0]);
}

#[test]
fn each_way_of_breaking_the_layers_is_noticed() {
    let check = |a: &str, b: &str, expected: &[&str]| {
        let files = [("store/a.rs", a), ("store/b/mod.rs", b), ("base/c.rs", "")];
        assert_eq!(faults(&files.map(|(name, code)| (name.to_owned(), code.to_owned())).into()), expected);
    };
    let upward = ["store/a.rs imports team::wake, from a higher layer"];
    let cycle = ["store::a imports store::b, in a cycle", "store::b imports store::a, in a cycle"];
    check("use super::b::B; // crate::team", "use crate::base::{c, d};", &[]);
    check("use crate::team::wake;", "", &upward);
    check("use crate::{base::{c, d},\n    team::wake};", "", &upward);
    check("fn f() { super::super::team::wake(); }", "", &upward);
    check("use super::b::B;", "use crate::store::{a, e};", &cycle);
    assert_eq!(faults(&[("stray.rs".to_owned(), String::new())].into()), ["stray.rs is in no layer"]);
}
