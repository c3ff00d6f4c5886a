//! The Rust compiler, through `cargo check` of only the targets that hold the files asked about.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

use super::labels::{Compiler, Error, Errors, Kind};

/// It is added to each file. Its warning comes from the check of types, so a file that gives none was never
/// checked: the compiler stopped at an import, an earlier crate failed, or a `cfg` leaves the file out.
const CANARY: &str = "\n#[warn(deprecated)] fn _canary(text: &str) -> &str { text.trim_left() }\n";
const UNRESOLVED: [&str; 9] =
    ["E0405", "E0412", "E0422", "E0425", "E0432", "E0433", "E0531", "E0583", "E0603"];

pub struct Rustc {
    checkout: PathBuf,
    target: PathBuf,
    /// One lock file is carried from tree to tree, so that dependencies are seldom built again.
    lock: Option<Vec<u8>>,
}

impl Rustc {
    pub fn new(checkout: &Path, target: PathBuf) -> Self {
        Self { checkout: checkout.to_owned(), target, lock: None }
    }

    /// It keeps this process's environment, which leads to the toolchain and the registry. It runs outside the
    /// checkout, so that the project's own toolchain and cargo settings are not read.
    fn cargo(&self, args: &[&str]) -> Output {
        let mut cargo = Command::new("cargo");
        cargo.args(args).arg("--manifest-path").arg(self.checkout.join("Cargo.toml"));
        cargo.current_dir(self.checkout.parent().unwrap()).env("CARGO_TARGET_DIR", &self.target);
        cargo
            .envs([("RUSTFLAGS", "--cap-lints=warn -Cdebuginfo=0"), ("CARGO_BUILD_JOBS", "1")])
            .output()
            .unwrap()
    }

    /// For each package, cargo's arguments for the targets whose roots are nearest to the files.
    fn targets(&self, files: &[&str]) -> BTreeMap<String, BTreeSet<String>> {
        let metadata = self.cargo(&["metadata", "--no-deps", "--format-version=1"]).stdout;
        let metadata: Value = serde_json::from_slice(&metadata).unwrap_or_default();
        let mut all = Vec::new();
        for package in list(&metadata["packages"]) {
            for target in list(&package["targets"]) {
                let argument = match text(&target["kind"][0]) {
                    "custom-build" => continue,
                    kind @ ("bin" | "test" | "example" | "bench") => {
                        format!("--{kind}={}", text(&target["name"]))
                    }
                    _ => "--lib".to_owned(),
                };
                all.push((Path::new(text(&target["src_path"])), text(&package["id"]), argument));
            }
        }
        let mut chosen = BTreeMap::<String, BTreeSet<String>>::new();
        for file in files.iter().map(|file| self.checkout.join(file)) {
            let nearness = |root: &Path| {
                let folder = root.parent().filter(|folder| file.starts_with(folder));
                folder.map(|folder| (root == file, folder.components().count()))
            };
            let best = all.iter().filter_map(|(root, ..)| nearness(root)).max();
            // A library and a program may share a folder. More than that are tests which share a helper.
            for (_, package, argument) in
                all.iter().filter(|(root, ..)| best.is_some() && nearness(root) == best).take(2)
            {
                chosen.entry((*package).to_owned()).or_default().insert(argument.clone());
            }
        }
        chosen
    }
}

impl Compiler for Rustc {
    fn errors(&mut self, file: &str, users: &[&str]) -> Errors {
        let (files, lock) = ([&[file], users].concat(), self.checkout.join("Cargo.lock"));
        self.lock.iter().for_each(|kept| fs::write(&lock, kept).unwrap());
        for path in files.iter().map(|file| self.checkout.join(file)) {
            fs::write(&path, [fs::read(&path).unwrap(), CANARY.into()].concat()).unwrap();
        }
        let (mut errors, mut checked) = (Errors::new(), BTreeSet::new());
        for (package, targets) in self.targets(&files) {
            // The profile for tests takes in a file's own tests, which the product reads too.
            let check = [
                "check",
                "--profile=test",
                "--keep-going",
                "--ignore-rust-version",
                "--message-format=json",
                "-p",
                &package,
            ];
            let output =
                self.cargo(&Vec::from_iter(check.into_iter().chain(targets.iter().map(String::as_str))));
            let lines = String::from_utf8_lossy(&output.stdout);
            if !output.status.success() && !lines.contains(r#""level":"error""#) {
                eprintln!("{}", String::from_utf8_lossy(&output.stderr));
            }
            for line in
                lines.lines().filter(|line| line.contains(r#""level":"error""#) || line.contains("_canary"))
            {
                let message = &serde_json::from_str::<Value>(line).unwrap()["message"];
                let Some(mut span) = list(&message["spans"]).find(|span| span["is_primary"] == true) else {
                    continue;
                };
                // An error inside a macro belongs to the file that calls it.
                while span["expansion"].is_object() {
                    span = &span["expansion"]["span"];
                }
                let (path, code) = (text(&span["file_name"]).to_owned(), text(&message["code"]["code"]));
                if message["level"] == "error" {
                    errors.entry(path).or_default().push(Error {
                        line: span["line_start"].as_u64().unwrap(),
                        column: span["column_start"].as_u64().unwrap(),
                        kind: if UNRESOLVED.contains(&code) { Kind::Unresolved } else { Kind::Other },
                        message: format!("{code} {}", text(&message["message"])),
                    });
                } else if code == "deprecated" && text(&span["text"][0]["text"]) == CANARY.trim() {
                    checked.insert(path);
                }
            }
        }
        self.lock = fs::read(lock).ok();
        checked.into_iter().map(|path| errors.remove_entry(&path).unwrap_or((path, Vec::new()))).collect()
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
