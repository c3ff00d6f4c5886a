//! A page in headless Chromium, driven through `browser.mjs`.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{PROJECT, World, tool};

pub struct Browser {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Browser {
    /// At the live view, once that is up to date.
    pub fn open(world: &World, link: &str) -> Self {
        let mut browser = Self::at(world, link);
        browser.sees("#link", "Live");
        browser
    }

    pub fn at(world: &World, link: &str) -> Self {
        let chromium = tool("chromium");
        let packages = chromium.ancestors().nth(2).unwrap().join("npm-browser");
        let mut command = world.command(tool("browser-node"), &world.root);
        command.arg(Path::new(PROJECT).join("tests/e2e/view/browser.mjs")).arg(&chromium).arg(packages);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut browser = Self { child, answers };
        browser.act(json!(["open", link]));
        browser
    }

    #[track_caller]
    pub fn act(&mut self, action: Value) -> Value {
        writeln!(self.child.stdin.as_ref().unwrap(), "{action}").unwrap();
        let line = self.answers.next().expect("the browser has gone").unwrap();
        let mut answer: Value = serde_json::from_str(&line).unwrap();
        assert!(answer["error"].is_null(), "{action}: {}", answer["error"].as_str().unwrap());
        answer["value"].take()
    }

    /// Waits until something that matches the selector shows this text.
    #[track_caller]
    pub fn sees(&mut self, selector: &str, text: &str) {
        self.act(json!(["sees", selector, text]));
    }

    #[track_caller]
    pub fn evaluate(&mut self, script: &str) -> Value {
        self.act(json!(["evaluate", script]))
    }

    /// In both themes, on a desktop and a phone, axe-core finds nothing and nothing sticks out to the side.
    /// Pictures are kept in the folder that `AGENTMASH_TEST_PICTURES` names.
    #[track_caller]
    pub fn assert_accessible(&mut self, name: &str) {
        for (theme, width) in [("dark", 375), ("light", 375), ("dark", 1280), ("light", 1280)] {
            self.act(json!(["look", theme, width, 700]));
            if let Ok(folder) = std::env::var("AGENTMASH_TEST_PICTURES") {
                self.act(json!(["photograph", format!("{folder}/{name}-{theme}-{width}.png")]));
            }
            assert_eq!(self.act(json!(["violations"])), json!([]), "{name}, {theme}, {width}");
            assert_eq!(self.evaluate("document.documentElement.scrollWidth"), width, "{name}");
        }
    }

    /// The page was loaded once, and has had no error, broken no policy and asked nothing of another server.
    #[track_caller]
    pub fn assert_well_behaved(&mut self) {
        assert_eq!(self.act(json!(["conduct"])), json!({"loads": 1, "faults": []}));
    }
}

impl Drop for Browser {
    /// Waiting closes the driver's input, on which it closes the browser.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
