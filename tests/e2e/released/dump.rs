//! Databases and small files as text that belongs to no machine and no day.
//!
//! A database is SQL, whose first line is a comment with JSON: when it was recorded, and whatever else opening it takes.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde_json::{Value, json};

use crate::support::World;

const YEAR: i64 = 365 * 24 * 60 * 60 * 1000;

/// Each placeholder, with what it stands for in one world.
pub type Locals = Vec<(&'static str, String)>;

fn hide(text: &str, locals: &Locals) -> String {
    locals.iter().fold(text.to_owned(), |text, (placeholder, value)| text.replace(value, placeholder))
}

fn fill(text: &str, locals: &Locals) -> String {
    locals.iter().fold(text.to_owned(), |text, (placeholder, value)| text.replace(placeholder, value))
}

/// Texts by their paths from a world's root.
pub struct Files(pub BTreeMap<String, String>);

impl Files {
    /// Those whose paths the script `list` prints.
    pub fn read(world: &World, list: &str, locals: &Locals) -> Self {
        let read = |path: &str| hide(&fs::read_to_string(world.root.join(path)).unwrap(), locals);
        Self(world.sh(&world.root, list).lines().map(|path| (hide(path, locals), read(path))).collect())
    }

    pub fn save(&self, file: &Path) {
        fs::write(file, format!("{:#}\n", json!(self.0))).unwrap();
    }

    pub fn load(file: &Path) -> Self {
        Self(serde_json::from_slice(&fs::read(file).unwrap()).unwrap())
    }

    pub fn restore(&self, world: &World, locals: &Locals) {
        for (path, text) in &self.0 {
            let file = world.root.join(fill(path, locals));
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, fill(text, locals)).unwrap();
        }
    }
}

pub fn save(file: &Path, sql: &str, about: &Value, locals: &Locals) {
    let head = json!({"recorded": jiff::Timestamp::now().to_string(), "about": about});
    fs::write(file, format!("-- {head}\n{}", hide(sql, locals))).unwrap();
}

pub struct Dump {
    pub sql: String,
    pub about: Value,
}

impl Dump {
    /// Every time in it is moved on as if it had been recorded just now, so that no record has expired.
    pub fn load(file: &Path, locals: &Locals) -> Self {
        let text = fs::read_to_string(file).unwrap();
        let (head, sql) = text.split_once('\n').unwrap();
        let mut head: Value = serde_json::from_str(&head["-- ".len()..]).unwrap();
        let recorded =
            head["recorded"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap().as_millisecond();
        let since = jiff::Timestamp::now().as_millisecond() - recorded;
        let is_gap = |next: char| !next.is_ascii_alphanumeric();
        let moved = sql.split_inclusive(is_gap).map(|piece| {
            let word = piece.trim_end_matches(is_gap);
            match word.parse::<i64>().ok().filter(|time| word.len() == 13 && (time - recorded).abs() < YEAR) {
                Some(time) => format!("{}{}", time + since, &piece[word.len()..]),
                None => piece.to_owned(),
            }
        });
        Self { sql: fill(&moved.collect::<String>(), locals), about: head["about"].take() }
    }

    pub fn restore(&self, file: &Path) {
        Connection::open(file).unwrap().execute_batch(&self.sql).unwrap();
    }

    /// What the log's rows hold. The body is the last column of each.
    pub fn records(&self) -> Vec<Value> {
        let rows = self
            .sql
            .lines()
            .filter(|line| line.split(' ').nth(2).is_some_and(|table| table.ends_with("records")));
        let body = |row: &str| {
            serde_json::from_str(&row[row.find(", '{")? + 3..].strip_suffix("');")?.replace("''", "'")).ok()
        };
        rows.filter(|row| row.starts_with("INSERT")).map(|row| body(row).expect(row)).collect()
    }
}

/// The statements that make this SQLite file again, with the settings in its header.
pub fn of_sqlite(file: &Path) -> String {
    let db = Connection::open(file).unwrap();
    let rows = |sql: &str| -> Vec<Vec<String>> {
        let mut statement = db.prepare(sql).unwrap();
        let width = statement.column_count();
        let read = statement.query_map([], |row| (0..width).map(|at| row.get_ref(at).map(literal)).collect());
        read.unwrap().map(Result::unwrap).collect()
    };
    let setting = |name: &str| format!("PRAGMA {name} = {};\n", rows(&format!("PRAGMA {name}"))[0][0]);
    let mut sql = ["auto_vacuum", "application_id", "user_version"].map(setting).concat() + "BEGIN;\n";
    let mut schema =
        db.prepare("SELECT type, name, sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite_%'").unwrap();
    for part in schema.query_map([], |row| <(String, String, String)>::try_from(row)).unwrap() {
        let (kind, name, definition) = part.unwrap();
        sql += &format!("{definition};\n");
        if kind == "table" {
            let inserts = rows(&format!("SELECT * FROM {name}")).into_iter();
            sql.extend(inserts.map(|row| format!("INSERT INTO {name} VALUES ({});\n", row.join(", "))));
        }
    }
    sql + "COMMIT;\n" + &setting("journal_mode")
}

fn literal(value: ValueRef<'_>) -> String {
    let quoted = |bytes: &[u8]| format!("'{}'", String::from_utf8_lossy(bytes).replace('\'', "''"));
    match value {
        ValueRef::Null => "NULL".to_owned(),
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => format!("{number:?}"),
        ValueRef::Text(text) => quoted(text),
        // A path stays legible, so that a placeholder can take its place.
        ValueRef::Blob(path)
            if path.starts_with(b"/") && path.iter().all(|byte| (b' '..=b'~').contains(byte)) =>
        {
            format!("CAST({} AS BLOB)", quoted(path))
        }
        ValueRef::Blob(bytes) => {
            format!("x'{}'", bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
        }
    }
}
