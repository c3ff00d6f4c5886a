//! The source that a JavaScript package builds a file from, so that nothing need be built.

use serde_json::Value;

use super::{Files, join, packages};

/// Folders that a package's build writes, and the formats that it may sort its output by.
pub const FOLDERS: [&str; 5] = ["dist", "build", "lib", "out", "types"];
const FORMATS: [&str; 7] = ["esm", "cjs", "es", "types", "modern", "legacy", "src"];
const ENDINGS: [&str; 6] = [".d.ts", ".d.mts", ".d.cts", ".js", ".mjs", ".cjs"];

fn stem(name: &str) -> Option<&str> {
    ENDINGS.iter().find_map(|end| name.strip_suffix(end))
}

fn plain(path: &str) -> &str {
    path.trim_start_matches('.').trim_matches('/')
}

fn source(files: &Files, folder: &str, stem: &str) -> Option<String> {
    let sources = ["ts", "tsx", "mts", "cts", "js"].map(|ending| join(folder, &format!("{stem}.{ending}")));
    sources.into_iter().find(|source| files.has(source))
}

/// For the file `inner` of the package in `folder`: by the usual layout, by its tsconfig, or as its bundled entry.
pub fn source_of(files: &Files, folder: &str, inner: &str) -> Option<String> {
    let (_, built) = inner.split_once('/').filter(|(first, _)| FOLDERS.contains(first))?;
    let unsorted = built.split_once('/').filter(|(format, _)| FORMATS.contains(format)).map(|(_, rest)| rest);
    let (src, mut stems) = (join(folder, "src"), [stem(built)?].into_iter().chain(unsorted.and_then(stem)));
    // A `lib` folder that is there may well be written by hand.
    let is_own = || inner.starts_with("lib/") && files.has(&join(folder, inner));
    let as_entry =
        || (is_entry(files, folder, inner) && !is_own()).then(|| source(files, &src, "index")).flatten();
    let by_layout = stems.find_map(|stem| source(files, &src, stem));
    by_layout.or_else(|| compiled(files, folder, inner)).or_else(as_entry)
}

/// For any path, where the tsconfig beside its output folder says that the compiler writes it.
pub fn compiled_from(files: &Files, path: &str) -> Option<String> {
    stem(path)?;
    let mut starts = std::iter::once(0).chain(path.match_indices('/').map(|(at, _)| at + 1));
    let is_output =
        |at: &usize| path[*at..].split_once('/').is_some_and(|(first, _)| FOLDERS.contains(&first));
    let at = starts.find(is_output).filter(|_| !path.contains("node_modules"))?;
    compiled(files, path[..at].trim_end_matches('/'), &path[at..])
}

fn compiled(files: &Files, folder: &str, inner: &str) -> Option<String> {
    ["tsconfig.json", "tsconfig.build.json"].iter().find_map(|name| {
        let text = files.text(&join(folder, name))?;
        let config: Value = jsonc_parser::parse_to_serde_value(&text, &Default::default()).ok()?;
        let option = |name: &str| {
            config["compilerOptions"][name].as_str().filter(|path| !path.contains("..")).map(plain)
        };
        let built = inner.strip_prefix(option("outDir")?)?.strip_prefix('/')?;
        source(files, &join(folder, option("rootDir").unwrap_or("src")), stem(built)?)
    })
}

/// Whether importing the package by its bare name may lead to `inner`.
fn is_entry(files: &Files, folder: &str, inner: &str) -> bool {
    fn names(value: &Value, inner: &str) -> bool {
        match value {
            Value::Object(choices) => {
                choices.iter().any(|(key, value)| !key.starts_with("./") && names(value, inner))
            }
            other => other.as_str().is_some_and(|path| plain(path) == inner),
        }
    }
    let fields = ["main", "module", "types", "typings", "exports"];
    packages::manifest(files, folder)
        .is_some_and(|manifest| fields.iter().any(|field| names(&manifest[field], inner)))
}
