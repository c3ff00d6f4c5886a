//! Seeded random work in a checkout. Each numbered folder is a scene of its own, so that one merge tries many.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use fastrand::Rng;

pub const SCENES: usize = 60;

const ATTRIBUTES: [&str; 5] = ["-merge", "binary", "merge=binary", "merge=union", "merge=unheard-of"];

/// What both sides do in a scene, so that their work meets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Theme {
    Lines,
    Attributes,
    Modes,
    NewPaths,
    Moves,
    Folders,
}

pub fn theme(scene: usize) -> Theme {
    use Theme::*;
    [Lines, Attributes, Modes, Lines, NewPaths, Moves, Lines, Folders, Modes, Moves][scene % 10]
}

/// Changes a few lines, or moves or copies some to another place.
pub fn scramble<T: Clone>(lines: &mut Vec<T>, rng: &mut Rng, mut line: impl FnMut(&mut Rng) -> T) {
    let start = rng.usize(..=lines.len());
    let end = (start + rng.usize(..4)).min(lines.len());
    let (at, block): (_, Vec<T>) = match rng.u8(..4) {
        0 => (None, lines.drain(start..end).collect()),
        1 => (None, lines[start..end].to_vec()),
        _ => {
            lines.drain(start..end.min(start + 2));
            (Some(start), (0..rng.u8(..3)).map(|_| line(rng)).collect())
        }
    };
    let at = at.unwrap_or_else(|| rng.usize(..=lines.len()));
    lines.splice(at..at, block);
}

/// Few different lines, so that they repeat. The `tag` keeps git from taking one file for another that has moved.
fn line(tag: &str, rng: &mut Rng) -> String {
    format!("{tag} {}\n", if rng.u8(..4) == 0 { rng.u32(10..) } else { rng.u32(..6) })
}

fn text(tag: &str, rng: &mut Rng) -> String {
    (0..rng.usize(14..30)).map(|_| line(tag, rng)).collect()
}

pub fn lay_out(top: &Path, rng: &mut Rng) {
    let mut attributes = String::new();
    for scene in 0..SCENES {
        let folder = top.join(scene.to_string());
        fs::create_dir_all(&folder).unwrap();
        let names: &[&str] = match theme(scene) {
            Theme::Folders => &["stays", "old/a", "old/deep/b"],
            Theme::Lines | Theme::Attributes => &["a"],
            _ => &["stays", "a"],
        };
        for name in names {
            fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
            fs::write(folder.join(name), text(&format!("{scene}/{name}"), rng)).unwrap();
        }
        if theme(scene) == Theme::Attributes {
            attributes += &format!("/{scene}/* {}\n", ATTRIBUTES[rng.usize(..ATTRIBUTES.len())]);
        }
    }
    fs::write(top.join(".gitattributes"), attributes).unwrap();
}

/// Takes a step in about `percent` of the scenes.
pub fn work(top: &Path, percent: u8, rng: &mut Rng) {
    for scene in 0..SCENES {
        if rng.u8(..100) < percent {
            step(&top.join(scene.to_string()), scene, rng);
        }
    }
}

/// A step that does not fit what earlier ones left, such as an edit of a deleted file, fails and changes nothing.
fn step(folder: &Path, scene: usize, rng: &mut Rng) {
    let at = |name: &str| folder.join(name);
    let is_file = |name: &str| at(name).symlink_metadata().is_ok_and(|file| file.is_file());
    let edit = |names: &[&str], tag: &str, rng: &mut Rng| {
        let Some(name) = names.iter().find(|name| is_file(name)) else { return Ok(()) };
        let mut lines: Vec<String> =
            fs::read_to_string(at(name))?.split_inclusive('\n').map(Into::into).collect();
        scramble(&mut lines, rng, |rng| line(&format!("{scene}/{tag}"), rng));
        fs::write(at(name), lines.concat())
    };
    let make_executable = |name: &str| match is_file(name) {
        true => fs::set_permissions(at(name), fs::Permissions::from_mode(0o755)),
        false => Ok(()),
    };
    let _ = match (theme(scene), rng.u8(..6)) {
        (Theme::Modes, 0 | 1) => make_executable("a"),
        (Theme::Modes, 2) => {
            fs::remove_file(at("a")).and_then(|()| symlink(format!("{scene}-{}", rng.u8(..2)), at("a")))
        }
        (Theme::Modes | Theme::Moves, 3) => fs::remove_file(at("a")),
        (Theme::NewPaths, 0 | 1) => fs::write(at("new"), format!("{scene} is new\n").repeat(rng.usize(..3))),
        (Theme::NewPaths, 2) => {
            fs::write(at("new"), format!("{scene} is new\n")).and_then(|()| make_executable("new"))
        }
        (Theme::NewPaths, 3) => fs::remove_file(at("a"))
            .and_then(|()| fs::create_dir(at("a")))
            .and_then(|()| fs::write(at("a/inner"), text(&format!("{scene}/a/inner"), rng))),
        (Theme::NewPaths, 4) => fs::create_dir_all(at("new")).and_then(|()| {
            fs::write(at(&format!("new/{}", rng.u8(..3))), text(&format!("{scene}/inner"), rng))
        }),
        (Theme::Moves, 0..3) => fs::rename(at("a"), at(["b", "c"][rng.usize(..2)])),
        (Theme::Folders, 0 | 1) => fs::rename(at("old"), at("moved")),
        (Theme::Folders, 2..5) => {
            let name = format!("{}/{}", ["old", "old/deep"][rng.usize(..2)], rng.u32(..));
            fs::write(at(&name), text(&name, rng))
        }
        (Theme::Folders, _) => edit(&["old/a", "moved/a"], "old/a", rng),
        _ => edit(&["a", "b", "c"], "a", rng),
    };
}
