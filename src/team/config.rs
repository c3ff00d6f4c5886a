//! Writing a repository's `config.json`, which is edited as text.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};

use crate::base::failure::failure;
use crate::base::settings::CONFIG_PATH;

/// Sets each member, or removes it for `None`. Tells whether the file changed.
pub fn set(top: &Path, members: &[(&str, Option<&str>)]) -> Result<bool> {
    let path = top.join(CONFIG_PATH);
    let text = match fs::read_to_string(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => "{\n}\n".to_owned(),
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            let cause = format!("{} is not UTF-8, so it cannot be edited", path.display());
            return Err(failure(cause, "Save it as UTF-8, then run the command again."));
        }
        other => other.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let edited = edit(&text, members).with_context(|| format!("cannot edit {}", path.display()))?;
    if edited == text {
        return Ok(false);
    }
    fs::create_dir_all(path.parent().unwrap_or(top))
        .and_then(|()| agents::write_atomically(&path, edited.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(true)
}

fn edit(text: &str, members: &[(&str, Option<&str>)]) -> Result<String> {
    let (bom, body) = agents::jsonc::split_bom(text);
    let root = CstRootNode::parse(body, &ParseOptions::default())?;
    let object = root.object_value_or_set();
    for (name, value) in members {
        match (object.get(name), value.map(|value| CstInputValue::String(value.to_owned()))) {
            (Some(member), Some(value)) => member.set_value(value),
            (Some(member), None) => member.remove(),
            (None, Some(value)) => drop(object.append(name, value)),
            (None, None) => (),
        }
    }
    Ok(format!("{bom}{root}"))
}

#[cfg(test)]
mod tests {
    use super::edit;

    #[test]
    fn comments_and_layout_survive() {
        let text = "\u{feff}{\r\n\t// ours\r\n\t\"room\": \"old\",\r\n\t\"url\": \"a\"\r\n}";
        let edited = edit(text, &[("url", Some("b")), ("room_ref", Some("rm_1")), ("label", None)]).unwrap();
        assert_eq!(
            edited,
            "\u{feff}{\r\n\t// ours\r\n\t\"room\": \"old\",\r\n\t\"url\": \"b\",\r\n\t\"room_ref\": \"rm_1\"\r\n}"
        );
    }
}
