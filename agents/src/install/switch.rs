//! A setting outside the hooks' own file that turns them all off.

use std::path::PathBuf;

use toml_edit::Document;

use super::{Content, Setting};

/// The file that turns an agent's hooks off, and how it does. Of `settings`, the first that has a say decides.
pub fn switched_off<'a>(settings: impl IntoIterator<Item = &'a Setting>) -> Option<(PathBuf, String)> {
    let (is_on, file, how) = settings.into_iter().find_map(|setting| {
        let (name, table, keys) = setting.contents().find_map(|content| match content {
            Content::Hooks(hooks) => hooks.feature,
            _ => None,
        })?;
        let file = setting.path.with_file_name(name);
        let document = Document::parse(super::file::read(&file).ok()??).ok()?;
        let (key, is_on) =
            keys.iter().find_map(|key| Some((key, document.get(table)?.get(key)?.as_bool()?)))?;
        Some((is_on, file, format!("`{key} = false` under `[{table}]`")))
    })?;
    (!is_on).then_some((file, how))
}
