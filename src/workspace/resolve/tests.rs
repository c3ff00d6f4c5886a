use super::*;

/// `tree` is files, each begun by a line of `-- path`. The uses of the first are followed, and `expected` lists
/// where each of them ends.
#[track_caller]
fn check(tree: &str, expected: &str) {
    let dir = tempfile::tempdir().unwrap();
    let top = dir.path().canonicalize().unwrap();
    let files: Vec<(&str, &str)> = tree.split("-- ").filter_map(|file| file.split_once('\n')).collect();
    for (path, text) in &files {
        std::fs::create_dir_all(top.join(parent(path))).unwrap();
        std::fs::write(top.join(path), text).unwrap();
    }
    let outliner = |path: &str, content: &Content| {
        Outline::of(Language::of(path)?, content.bytes()?, &mut || true).map(Rc::new)
    };
    let (resolver, from, content) =
        (Tree::Disk(&top).resolver(Vec::new(), &outliner), files[0].0, Content::text(files[0].1));
    let end = |target: &Reference| match resolver.trace(from, &content, target) {
        Trace { is_lost: true, .. } => "lost".to_owned(),
        Trace { exports, .. } => {
            exports.last().map_or("outside".to_owned(), |end| format!("{}:{}", end.path, end.name))
        }
    };
    let ends: Vec<String> =
        outliner(from, &content).unwrap().uses.iter().map(|found| end(&found.target)).collect();
    assert_eq!(ends.join(" "), expected);
}

#[test]
fn relative_specifiers() {
    check("-- a.ts\nimport { x } from './b.js'\n-- b.ts\nexport let x", "b.ts:x");
    check("-- a.mts\nimport { x } from './b.mjs'\n-- b.mts\nexport let x", "b.mts:x");
    check("-- s/a.jsx\nimport X from '../b'\n-- b/index.tsx\nexport default 1", "b/index.tsx:default");
    check("-- a.mjs\nimport b from './b.cjs'; b.x\n-- b.cjs\nexports.x = 1", "b.cjs:default b.cjs:x");
    check("-- a.ts\nimport { x } from './b'\n-- b.d.ts\nexport let x\n-- b.js\nexport let x", "b.js:x");
}

#[test]
fn barrels_with_renames_and_cycles() {
    let barrels = "-- b.ts\nexport * from './c'\nexport * as n from './e'\n-- c.ts\nexport * from './b'\nexport * from './d'\n\
                   -- d.ts\nexport { x as y } from './e'\n-- e.ts\nexport let x";
    check(&format!("-- a.ts\nimport {{ y }} from './b'\n{barrels}"), "e.ts:x");
    check(&format!("-- a.ts\nimport * as b from './c'; b.n.x\n{barrels}"), "e.ts:x");
    check("-- a.ts\nimport { x } from './b'\n-- b.ts\nexport { x } from './b'", "b.ts:x");
}

#[test]
fn tsconfig_paths_and_broken_ones() {
    let rest = "-- src/b.ts\nexport let x\n-- tsconfig.json\n";
    let paths = r#"{ /* aliases */ "compilerOptions": { "paths": { "@/*": ["./src/*"] } }, }"#;
    check(&format!("-- a.ts\nimport {{ x }} from '@/b'\n{rest}{paths}"), "src/b.ts:x");
    check(&format!("-- a.ts\nimport {{ x }} from '@/b'\n{rest}{{ broken"), "lost");
    check(&format!("-- a.ts\nimport {{ x }} from './src/b'\n{rest}{{ broken"), "src/b.ts:x");
    check(
        &format!("-- a.ts\nimport {{ x }} from './src/b'\n{rest}{{\"extends\": \"./tsconfig.json\"}}"),
        "src/b.ts:x",
    );
}

#[test]
fn workspace_packages_need_no_install() {
    let package = |workspace: &str, manifest: &str| {
        format!(
            "-- p/a/a.ts\nimport {{ x }} from '@s/b'\n{workspace}\n-- p/b/src/index.ts\nexport let x\n\
             -- p/b/package.json\n{{\"name\": \"@s/b\", {manifest}}}"
        )
    };
    let (npm, pnpm) =
        ("-- package.json\n{\"workspaces\": [\"p/*\"]}", "-- pnpm-workspace.yaml\npackages:\n  - 'p/**'");
    check(&package(npm, r#""main": "src/index.ts""#), "p/b/src/index.ts:x");
    check(&package(npm, r#""main": "dist/index.js""#), "p/b/src/index.ts:x");
    check(
        &package(pnpm, r#""exports": {".": {"browser": "./no.js", "import": "./src/index.ts"}}"#),
        "p/b/src/index.ts:x",
    );
    check(&package(pnpm, r#""exports": {"types": "./dist/esm/index.d.ts"}"#), "p/b/src/index.ts:x");
    for yaml in [
        "\u{feff}packages: [docs, \"p/*\"] # ours",
        "# packages: none\r\ncatalog:\r\n  a: ^1\r\npackages:\r\n- p/* # ours\r\n- '!**/test/**'\r\n",
    ] {
        let workspace = format!("-- pnpm-workspace.yaml\n{yaml}");
        check(&package(&workspace, r#""main": "src/index.ts""#), "p/b/src/index.ts:x");
    }
    check(&package(npm, r#""main": "dist/b.cjs.js""#), "p/b/src/index.ts:x");
    check(&package(npm, r#""exports": {".": "./dist/b.mjs", "./c": "./dist/c.mjs"}"#), "p/b/src/index.ts:x");
    let own = format!("{npm}\n-- p/b/lib/main.js\nexports.x = 1");
    check(&package(&own, r#""main": "lib/main.js""#), "p/b/lib/main.js:x");
    let depends = |range: &str| {
        format!("-- package.json\n{{\"workspaces\": [\"p/a\"], \"dependencies\": {{\"@s/b\": \"{range}\"}}}}")
    };
    check(&package(&depends("file:./p/b"), r#""main": "dist/index.js""#), "p/b/src/index.ts:x");
    check(&package(&depends("*").replace("p/a", "p/*"), r#""main": "elsewhere.js""#), "lost");
}

#[test]
fn a_tsconfig_says_what_its_output_is_built_from() {
    let package = r##"-- p/source/b.ts
export let x
-- p/tsconfig.json
{"compilerOptions": {"rootDir": "./source", "outDir": "dist/",}} // built
-- p/package.json
{"name": "p", "main": "dist/b.js", "imports": {"#own/*": "./dist/*.js"}}
-- package.json
{"workspaces": ["p"]}"##;
    check(&format!("-- a.ts\nimport {{ x }} from 'p'\n{package}"), "p/source/b.ts:x");
    check(&format!("-- p/source/a.ts\nimport {{ x }} from '#own/b'\n{package}"), "p/source/b.ts:x");
    check(
        "-- a.ts\nimport { x } from './lib/b.js'\n-- lib/b.js\nexport let x\n-- src/b.ts\nexport let x",
        "lib/b.js:x",
    );
}

#[test]
fn a_half_typed_manifest_hides_no_file() {
    check("-- a.ts\nimport { x } from './b'\n-- b.ts\nexport let x\n-- package.json\n{ \"name\": ", "b.ts:x");
}

#[test]
fn other_peoples_packages_are_outside() {
    check("-- a.ts\nimport { x } from 'fs'; import { y } from 'node:os'", "outside outside");
    check("-- a.ts\nimport { x } from 'b'\n-- package.json\n{\"dependencies\": {\"b\": \"1\"}}", "outside");
    check("-- a.ts\nimport { x } from 'b'\n-- node_modules/b/index.js\nexports.x = 1", "outside");
}

#[test]
fn python() {
    let package = "-- src/p/__init__.py\nfrom .b import x as y\nfrom . import b\n-- src/p/b.py\nx = 1\n-- src/p/json.py\nz = 1";
    check(&format!("-- tests/a.py\nimport p.b\np.b.x; p.y\n{package}"), "src/p/b.py:x src/p/b.py:x");
    check(
        &format!("-- src/p/a.py\nfrom .b import *\nfrom json import z\nx\n{package}"),
        "src/p/b.py:x outside",
    );
}

#[test]
fn rust() {
    let library = "-- c/Cargo.toml\n[package]\nname = 'my-c'\n-- c/src/lib.rs\npub use b::*;\n-- c/src/b/mod.rs\npub fn x() {}";
    check(
        &format!("-- c/src/a.rs\nfn f() {{ crate::x(); super::b::x() }}\n{library}"),
        "c/src/b/mod.rs:x c/src/b/mod.rs:x",
    );
    check(
        &format!("-- d/src/main.rs\nuse my_c::x;\n-- Cargo.toml\n[workspace]\nmembers = ['*']\n{library}"),
        "c/src/b/mod.rs:x",
    );
    let facade = "-- e/Cargo.toml\n[package]\nname = 'e'\n-- e/src/lib.rs\npub extern crate my_c as c;";
    check(
        &format!(
            "-- d/src/main.rs\nuse e::c::x;\n-- Cargo.toml\n[workspace]\nmembers = ['*']\n{facade}\n{library}"
        ),
        "c/src/b/mod.rs:x",
    );
}

#[test]
fn go() {
    let module =
        "-- go.mod\nmodule x.io/m\n-- b/b.go\npackage b\nfunc X() {}\n-- b/c.go\npackage b\nfunc y() {}\n";
    check(&format!("-- a.go\npackage a\nimport \"x.io/m/b\"\nvar v = b.X\n{module}"), "b/b.go:X");
    check(&format!("-- b/a.go\npackage b\nvar v = y\n{module}"), "b/c.go:y");
}
