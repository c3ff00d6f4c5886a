//! Edits one cell of a Jupyter notebook.

use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

use super::apply::is_crlf;
use super::{ApplyError, CellEdit, CellMode};

/// The real tool draws a new cell's id at random, so only the line it takes up can be foreseen.
const NEW_CELL_ID: &str = "new-cell";

pub(super) fn apply(edit: &CellEdit, before: &[u8]) -> Result<Vec<u8>, ApplyError> {
    let bad = |why: &str| ApplyError::BadNotebook(why.to_owned());
    let mut notebook: Value = serde_json::from_slice(before).map_err(|error| bad(&error.to_string()))?;
    let has_ids = (notebook["nbformat"].as_u64(), notebook["nbformat_minor"].as_u64()) >= (Some(4), Some(5));
    let cells = notebook.get_mut("cells").and_then(Value::as_array_mut);
    let cells = cells.ok_or_else(|| bad("it has no list of cells"))?;
    let find = |id| position(cells, id).ok_or_else(|| bad("no cell has that id"));
    let index = edit.cell_id.as_deref().map(find).transpose()?;
    match (edit.mode, index) {
        (CellMode::Insert, _) => cells.insert(index.map_or(0, |index| index + 1), new_cell(edit, has_ids)),
        (_, None) => return Err(bad("the edit names no cell")),
        (CellMode::Delete, Some(index)) => drop(cells.remove(index)),
        (CellMode::Replace, Some(index)) => {
            let cell = cells[index].as_object_mut().ok_or_else(|| bad("the cell is not an object"))?;
            cell.insert("source".into(), json!(edit.source));
            if cell.get("cell_type").is_some_and(|kind| kind == "code") {
                cell.insert("execution_count".into(), Value::Null);
                cell.insert("outputs".into(), json!([]));
            }
            if let Some(kind) = &edit.cell_type {
                cell.insert("cell_type".into(), json!(kind));
            }
        }
    }
    let mut text = Vec::with_capacity(before.len());
    let mut serializer = Serializer::with_formatter(&mut text, PrettyFormatter::with_indent(b" "));
    notebook.serialize(&mut serializer).map_err(|error| bad(&error.to_string()))?;
    if is_crlf(before) {
        text = text.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
    }
    Ok(text)
}

fn position(cells: &[Value], id: &str) -> Option<usize> {
    let numbered = || id.strip_prefix("cell-")?.parse().ok().filter(|&index| index < cells.len());
    cells.iter().position(|cell| cell["id"] == id).or_else(numbered)
}

fn new_cell(edit: &CellEdit, has_ids: bool) -> Value {
    let kind = edit.cell_type.as_deref().unwrap_or("code");
    let mut cell = json!({ "cell_type": kind });
    if has_ids {
        cell["id"] = json!(NEW_CELL_ID);
    }
    cell["source"] = json!(edit.source);
    cell["metadata"] = json!({});
    if kind == "code" {
        cell["execution_count"] = Value::Null;
        cell["outputs"] = json!([]);
    }
    cell
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTEBOOK: &str = r#"{"cells":[{"id":"c1","cell_type":"code","source":"1","metadata":{},"outputs":[1]}],
        "metadata":{},"nbformat":4,"nbformat_minor":5}"#;

    fn edited(before: &str, mode: CellMode, id: Option<&str>) -> Result<Vec<u8>, ApplyError> {
        let edit = CellEdit { cell_id: id.map(Into::into), mode, cell_type: None, source: "2".into() };
        apply(&edit, before.as_bytes())
    }

    #[test]
    fn a_replaced_cell_matches_the_recorded_tool() {
        assert_eq!(
            String::from_utf8(edited(NOTEBOOK, CellMode::Replace, Some("c1")).unwrap()).unwrap(),
            "{\n \"cells\": [\n  {\n   \"id\": \"c1\",\n   \"cell_type\": \"code\",\n   \"source\": \"2\",\n   \
             \"metadata\": {},\n   \"outputs\": [],\n   \"execution_count\": null\n  }\n ],\n \
             \"metadata\": {},\n \"nbformat\": 4,\n \"nbformat_minor\": 5\n}"
        );
    }

    #[test]
    fn cells_are_inserted_and_deleted() {
        for (mode, id, sources) in [
            (CellMode::Insert, None, "21"),
            (CellMode::Insert, Some("cell-0"), "12"),
            (CellMode::Delete, Some("c1"), ""),
        ] {
            let after: Value = serde_json::from_slice(&edited(NOTEBOOK, mode, id).unwrap()).unwrap();
            let cells = after["cells"].as_array().unwrap().iter();
            assert_eq!(cells.map(|cell| cell["source"].as_str().unwrap()).collect::<String>(), sources);
        }
    }

    #[test]
    fn bad_notebooks_are_errors() {
        for before in ["", "[]", r#"{"cells":[]}"#, r#"{"cells":[1]}"#, &"[".repeat(100_000)] {
            assert!(matches!(
                edited(before, CellMode::Replace, Some("cell-0")),
                Err(ApplyError::BadNotebook(_))
            ));
        }
    }
}
