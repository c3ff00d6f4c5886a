//! Finds and decodes the three settings files. One that is absent costs a single `stat`.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use agents::jsonc::{self, Member};

use super::dotenv::{self, Assignment};
use super::{CONFIG_PATH, FORMER_CONFIG_PATH, SettingsError, Source};

/// Our own files may be this large. Of a larger `.env` of the application's, this much is read.
pub const SIZE_LIMIT: u64 = 1 << 20;

const OWN_DOTENVS: [&str; 2] = [".claude/agentmash/.env", ".claude/agentmesh/.env"];

#[derive(Default)]
pub struct Files {
    /// In order of precedence.
    pub dotenvs: Vec<(PathBuf, Vec<Assignment>)>,
    pub config: Option<(PathBuf, Vec<Member>)>,
    /// The application's `.env`, when it was not read in full, and why.
    pub skipped: Option<(PathBuf, String)>,
    /// Those of the checkouts that this one lies in, innermost first.
    pub outer: Vec<Files>,
}

struct Content {
    text: String,
    cut: bool,
}

impl Files {
    pub fn read(top: &Path, fallback_top: Option<&Path>) -> Result<Self, SettingsError> {
        let (files, errors) = Self::readable(top, fallback_top);
        errors.into_iter().next().map_or(Ok(files), Err)
    }

    /// The files that can be read, and what is wrong with the others.
    pub fn readable(top: &Path, fallback_top: Option<&Path>) -> (Self, Vec<SettingsError>) {
        let tops = || std::iter::once(top).chain(fallback_top.filter(|&fallback| fallback != top));
        let candidates = |name: &'static str| tops().map(move |top| top.join(name)).filter_map(read);
        let (mut files, mut errors) = (Self::default(), Vec::new());

        // This file is the application's: it may be a virtualenv, a secret manager's pipe or someone else's.
        for (path, content) in candidates(".env") {
            match content {
                Ok(Content { text, cut }) => {
                    if cut {
                        files.skipped = Some((path.clone(), "only the first 1 MiB is read".into()));
                    }
                    errors.extend(files.add_dotenv(path, &text).err());
                    break;
                }
                Err(error) => files.skipped = Some((path, format!("not read: {error}"))),
            }
        }
        if let Some(own) = OWN_DOTENVS.into_iter().flat_map(candidates).next() {
            errors.extend(whole(own).and_then(|(path, text)| files.add_dotenv(path, &text)).err());
        }
        if let Some(config) = [CONFIG_PATH, FORMER_CONFIG_PATH].into_iter().flat_map(candidates).next() {
            errors.extend(whole(config).and_then(|(path, text)| files.set_config(path, &text)).err());
        }
        (files, errors)
    }

    fn set_config(&mut self, path: PathBuf, text: &str) -> Result<(), SettingsError> {
        let members = jsonc::members(text).map_err(|error| at_line(&path, error.line, error.cause))?;
        self.config = Some((path, members));
        Ok(())
    }

    pub fn rules(&self) -> Option<serde_json::Value> {
        let rules = &self.config.as_ref()?.1.iter().rfind(|member| member.name == "rules")?.value;
        (!rules.is_null() && !rules.as_array().is_some_and(Vec::is_empty)).then(|| rules.clone())
    }

    fn add_dotenv(&mut self, path: PathBuf, text: &str) -> Result<(), SettingsError> {
        let assignments =
            dotenv::parse(text).map_err(|fault| at_line(&path, fault.line, fault.cause.into()))?;
        self.dotenvs.push((path, assignments));
        Ok(())
    }
}

fn at_line(path: &Path, line: usize, cause: String) -> SettingsError {
    SettingsError { place: Source::Line(path.to_owned(), line), cause }
}

/// One of our own files has to be readable to its end.
fn whole((path, content): (PathBuf, io::Result<Content>)) -> Result<(PathBuf, String), SettingsError> {
    let cause = match content {
        Ok(Content { text, cut: false }) => return Ok((path, text)),
        Ok(_) => "it is larger than the limit of 1 MiB; shorten or remove it".to_owned(),
        Err(error) => format!("it cannot be read ({error}); make it a readable file or remove it"),
    };
    Err(SettingsError { place: Source::File(path), cause })
}

/// `None` when nothing is there. The kind of file is checked first, since opening a pipe would block.
fn read(path: PathBuf) -> Option<(PathBuf, io::Result<Content>)> {
    let content = match fs::metadata(&path) {
        Ok(metadata) if metadata.is_file() => read_regular(&path, metadata.len()),
        Ok(_) => Err(io::Error::other("not a regular file")),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return None,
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
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}
