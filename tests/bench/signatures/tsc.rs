//! The TypeScript compiler, as one process that stays to answer for every tree.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::json;

use super::labels::{Compiler, Errors};
use crate::support::{World, tool};

pub struct Tsc {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Tsc {
    pub fn new(world: &World, checkout: &Path) -> Self {
        let (node, folder) = (tool("node"), world.root.join("tsc"));
        fs::create_dir(&folder).unwrap();
        // The script lies beside node_modules, so that it finds the compiler.
        let packages = node.ancestors().nth(2).unwrap().join("npm/node_modules");
        std::os::unix::fs::symlink(packages, folder.join("node_modules")).unwrap();
        fs::write(folder.join("errors.mjs"), include_str!("errors.mjs")).unwrap();
        let mut command = world.command(node, checkout);
        command.arg(folder.join("errors.mjs")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Self { answers: BufReader::new(child.stdout.take().unwrap()), child }
    }
}

impl Compiler for Tsc {
    fn errors(&mut self, file: &str, users: &[&str]) -> Errors {
        writeln!(self.child.stdin.as_ref().unwrap(), "{}", json!({"file": file, "users": users})).unwrap();
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        serde_json::from_str(&answer).expect("the compiler answers")
    }
}

impl Drop for Tsc {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.child.wait().unwrap();
    }
}
