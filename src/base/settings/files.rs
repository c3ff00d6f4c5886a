//! Finds and decodes the three settings files. One that is absent costs a single `stat`.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use agents::jsonc::{self, Member};

use super::dotenv::{self, Assignment};
use super::{CONFIG_PATH, DOTENV_PATH, STRANDED_CONFIG_PATH, STRANDED_DOTENV_PATH, Source};
use crate::base::disk;

/// Our own files may be this large. Of a larger `.env` of the application's, this much is read.
pub const SIZE_LIMIT: u64 = 1 << 20;

#[derive(Default)]
pub struct Files {
    /// In order of precedence.
    pub dotenvs: Vec<(PathBuf, Result<Vec<Assignment>, Broken>)>,
    pub config: Option<Config>,
    /// Trunk's config, where this checkout's own does not name the team's server.
    pub borrowed: Option<Config>,
    /// The application's `.env`, when it was not read in full, and why.
    pub skipped: Option<(PathBuf, String)>,
    /// Those of the checkouts that this one lies in, innermost first.
    pub outer: Vec<Files>,
}

pub type Config = (PathBuf, Result<Vec<Member>, Broken>);

/// A file of which nothing can be read. The cause never quotes what was written, which could be a secret.
pub struct Broken {
    pub place: Source,
    pub cause: String,
    pub fix: &'static str,
}

struct Content {
    text: String,
    cut: bool,
}

impl Files {
    pub fn read(top: &Path, fallback_top: Option<&Path>) -> Self {
        let tops = || std::iter::once(top).chain(fallback_top.filter(|&fallback| fallback != top));
        let candidates = |name: &'static str| tops().map(move |top| top.join(name)).filter_map(read);
        let mut files = Self::default();

        // This file is the application's: it may be a virtualenv or a secret manager's pipe.
        for (path, content) in candidates(".env") {
            let assignments = match content {
                Err(error) if error.kind() == NOT_A_FILE => {
                    files.skipped = Some((path, format!("not read: {error}")));
                    continue;
                }
                Ok(Content { text, cut: true }) => {
                    files.skipped = Some((path.clone(), "only the first 1 MiB is read".into()));
                    Ok(dotenv::parse(&text))
                }
                content => whole(&path, content).and_then(|text| {
                    let has_ours = text.replace('\0', "").contains(super::spelling::PREFIX);
                    Ok(dotenv::parse(&if has_ours { legible(&path, text)? } else { text }))
                }),
            };
            files.dotenvs.push((path, assignments));
            break;
        }
        let stranded = |name| tops().map(|top| top.join(name)).find(|path| path.exists());
        if let Some((path, content)) = candidates(DOTENV_PATH).next() {
            let assignments = whole(&path, content).and_then(|text| legible(&path, text));
            files.dotenvs.push((path, assignments.map(|text| dotenv::parse(&text))));
        } else {
            files.dotenvs.extend(stranded(STRANDED_DOTENV_PATH).map(not_read));
        }
        if let Some((path, content)) = candidates(CONFIG_PATH).next() {
            let members = whole(&path, content).and_then(|text| members(&path, &text));
            files.config = Some((path, members));
        } else {
            files.config = stranded(STRANDED_CONFIG_PATH).map(not_read);
        }
        files
    }

    pub fn borrow(&mut self, config: &[u8]) {
        let path = PathBuf::from(format!("trunk's {CONFIG_PATH}"));
        let members = members(&path, &decode(config));
        self.borrowed = Some((path, members));
    }

    /// A key of the checkout's own config as it is written.
    pub fn member(&self, key: &str) -> Option<&Member> {
        self.config.as_ref()?.1.as_ref().ok()?.iter().rfind(|member| member.name == key)
    }

    pub fn rules(&self) -> Option<serde_json::Value> {
        let rules = &self.member("rules")?.value;
        (!rules.is_null() && !rules.as_array().is_some_and(Vec::is_empty)).then(|| rules.clone())
    }
}

const NOT_A_FILE: ErrorKind = ErrorKind::Unsupported;

fn not_read<T>(path: PathBuf) -> (PathBuf, Result<T, Broken>) {
    let (place, cause) = (Source::File(path.clone()), "this folder is no longer read".to_owned());
    (path, Err(Broken { place, cause, fix: "Move the file to .claude/agentmash, and run `agentmash init`." }))
}

fn members(path: &Path, text: &str) -> Result<Vec<Member>, Broken> {
    jsonc::members(text).map_err(|error| Broken {
        place: Source::Line(path.to_owned(), error.line),
        cause: error.cause,
        fix: "Mend that line.",
    })
}

fn whole(path: &Path, content: io::Result<Content>) -> Result<String, Broken> {
    let (cause, fix) = match content {
        Ok(Content { text, cut: false }) => return Ok(text),
        Ok(_) => ("it is larger than the limit of 1 MiB".to_owned(), "Shorten or remove it."),
        Err(error) => (format!("it cannot be read ({error})"), "Make it a readable file, or remove it."),
    };
    Err(Broken { place: Source::File(path.to_owned()), cause, fix })
}

/// A `.env` that is not text would pass for an empty one, and in a merge conflict the lower side would quietly win.
fn legible(path: &Path, text: String) -> Result<String, Broken> {
    let (place, cause, fix) = match text.lines().position(|line| line.starts_with("<<<<<<< ")) {
        Some(above) => (Source::Line(path.to_owned(), above + 1), "a merge conflict", "Resolve it."),
        None if text.contains('\0') => (Source::File(path.to_owned()), "it is not text", "Save it as UTF-8."),
        None => return Ok(text),
    };
    Err(Broken { place, cause: cause.to_owned(), fix })
}

/// `None` when nothing is there. The kind of file is checked first, since opening a pipe would block.
fn read(path: PathBuf) -> Option<(PathBuf, io::Result<Content>)> {
    let content = match fs::metadata(&path) {
        Ok(metadata) if metadata.is_file() => read_regular(&path, metadata.len()),
        Ok(_) => Err(io::Error::new(NOT_A_FILE, "not a regular file")),
        Err(error) if disk::is_absent(&error) => return None,
        Err(error) => Err(error),
    };
    Some((path, content))
}

fn read_regular(path: &Path, size: u64) -> io::Result<Content> {
    let wanted = size.min(SIZE_LIMIT);
    let mut bytes = Vec::with_capacity(wanted as usize);
    File::open(path)?.take(wanted).read_to_end(&mut bytes)?;
    let (mut text, cut) = (decode(&bytes), size > SIZE_LIMIT);
    if cut {
        text.truncate(text.rfind('\n').unwrap_or(0));
    }
    Ok(Content { text, cut })
}

/// Gives text with plain line feeds, whatever encoding and line ends an editor saved it with.
fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() }
}
