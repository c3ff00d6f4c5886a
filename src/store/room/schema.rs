//! The room's format. A released migration is never edited: a change is one more entry.

use rusqlite::{Connection, TransactionBehavior};

/// "MASH", in SQLite's header field for the owning application.
pub const APPLICATION_ID: i32 = 0x4D41_5348;

pub const MIGRATIONS: &[&str] = &[include_str!("migrations/001.sql")];

pub fn version(db: &Connection) -> rusqlite::Result<usize> {
    db.query_row("PRAGMA user_version", [], |row| row.get::<_, u32>(0)).map(|version| version as usize)
}

/// Applies the migrations that `db` lacks, all or none.
pub fn migrate(db: &mut Connection, migrations: &[&str]) -> rusqlite::Result<()> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Another process may have migrated while this one waited for the lock.
    let from = version(&transaction)?;
    if from < migrations.len() {
        migrations[from..].iter().try_for_each(|sql| transaction.execute_batch(sql))?;
        transaction.pragma_update(None, "user_version", migrations.len() as u32)?;
    }
    transaction.commit()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn released() -> Connection {
        let mut db = Connection::open_in_memory().unwrap();
        migrate(&mut db, MIGRATIONS).unwrap();
        db.execute("INSERT INTO meta VALUES ('kept', 'yes')", []).unwrap();
        db
    }

    #[test]
    fn only_missing_migrations_run_and_data_survives() {
        let mut db = released();
        let next = [MIGRATIONS, &["ALTER TABLE meta ADD COLUMN note TEXT DEFAULT 'new'"]].concat();
        migrate(&mut db, &next).unwrap();
        migrate(&mut db, &next).unwrap();
        let row: String =
            db.query_row("SELECT value || note FROM meta WHERE key = 'kept'", [], |row| row.get(0)).unwrap();
        assert_eq!((row.as_str(), version(&db).unwrap()), ("yesnew", next.len()));
    }

    #[test]
    fn a_failed_migration_changes_nothing() {
        let mut db = released();
        assert!(migrate(&mut db, &[MIGRATIONS, &["DELETE FROM meta", "NOT SQL"]].concat()).is_err());
        let rows: u32 = db.query_row("SELECT count(*) FROM meta", [], |row| row.get(0)).unwrap();
        assert_eq!((rows, version(&db).unwrap()), (1, MIGRATIONS.len()));
    }
}
