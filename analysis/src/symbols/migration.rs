//! Numbered migrations, of which two with one number merge cleanly and then cannot both run, and numbered
//! documents such as decision records, which are cited by their numbers.

use crate::text::among;

/// The endings of guides and data, which may be numbered in a folder about migrating too.
const DOCUMENTS: [&str; 10] = ["md", "mdx", "rst", "adoc", "txt", "html", "pdf", "csv", "png", "svg"];

/// The endings of a document that is written, and not the picture or the data beside it.
const PROSE: &str = "md mdx markdown rst adoc asciidoc txt org tex typ";
/// What the documents of a series are called, in the name of their folder or before their numbers.
const SERIES: &str = "adr madr rfc rfd decision proposal pep kep eip bip kip jep sep";

/// A migration's or a document's place in its directory's sequence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Migration<'a> {
    pub folder: &'a str,
    /// As it is spelled, such as `0007` or `V7`.
    pub number: &'a str,
    /// The whole name without its endings, which the up and down halves of one migration share.
    title: &'a str,
    /// The letters before a document's number, such as `ADR`.
    series: &'a str,
    pub is_document: bool,
}

impl<'a> Migration<'a> {
    /// A numbered file or folder directly inside a folder of migrations, or a numbered SQL file anywhere.
    /// Or else a document of a numbered series.
    pub fn of(path: &'a str) -> Option<Self> {
        let starts = path.rmatch_indices('/').map(|(at, _)| at + 1).chain([0]);
        let splits = starts.map(|at| path.split_at(at));
        let migration = splits.clone().find_map(|(folder, rest)| Self::at(folder, rest));
        // A document may be a folder with its text inside.
        migration.or_else(|| splits.take(2).find_map(|(folder, rest)| Self::document(folder, rest)))
    }

    fn document(folder: &'a str, rest: &'a str) -> Option<Self> {
        rest.rsplit_once('.').filter(|(_, ending)| among(PROSE, &ending.to_ascii_lowercase()))?;
        let name = rest.split('/').next()?;
        let (before, digits) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
        let series = before.trim_end_matches(['-', '_', ' ']);
        let (number, after) =
            digits.split_at(digits.find(|c: char| !c.is_ascii_digit()).unwrap_or(digits.len()));
        let is_series = |word: &str| among(SERIES, word.to_ascii_lowercase().trim_end_matches('s'));
        // The documents may be sorted into folders below their own, as in `rfcs/text`.
        let mut parents = folder.rsplit('/').skip(1).take(2);
        let is_home = parents.any(|parent| parent.split(['-', '_', ' ', '.']).any(is_series));
        let is_named = is_series(series) || (is_home && series.bytes().all(|byte| byte.is_ascii_uppercase()));
        let goes_on = after.get(1..).is_some_and(|more| more.starts_with(|c: char| c.is_ascii_digit()));
        let is_year = number.starts_with("20") || number.starts_with("19");
        let is_date = is_year && (number.len() == 8 || (number.len() == 4 && goes_on));
        // Zeros stand in for a number that is given at the merge, and `1.2` is a section.
        let is_no_number = number.bytes().all(|byte| byte == b'0') || (goes_on && after.starts_with('.'));
        let is_whole = after.is_empty() || after.starts_with(['-', '_', ' ', '.']);
        // A translation, such as `0007-queues.fr.md`, is the same document.
        let title = after.trim_start_matches(['-', '_', ' ', '.']).split('.').next()?;
        let title = if after.starts_with('.') && !after.starts_with(". ") { "" } else { title };
        let series = if series.eq_ignore_ascii_case("adr") { "" } else { series };
        let is_numbered = is_named && is_whole && !is_date && !is_no_number;
        is_numbered.then_some(Self { folder, number, title, series, is_document: true })
    }

    fn at(folder: &'a str, rest: &'a str) -> Option<Self> {
        let name = rest.split('/').next()?;
        let digits = name.strip_prefix('V').unwrap_or(name);
        if !digits.starts_with(|first: char| first.is_ascii_digit()) {
            return None;
        }
        // Dates and dotted versions are one number: `2024-05-01-120000_users`, `V1.2__users`.
        let is_digits = |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let length: usize =
            digits.split(['_', '-', '.']).take_while(is_digits).map(|part| part.len() + 1).sum();
        let number = &name[..name.len() - digits.len() + length.checked_sub(1)?];
        let title = &name[..name[number.len()..].find('.').map_or(name.len(), |at| number.len() + at)];
        let title = title.trim_end_matches("_up").trim_end_matches("_down");
        let lower = folder.to_ascii_lowercase();
        let is_home = |part: &str| {
            (part.contains("migrat") && !part.contains("immigrat")) || part == "alembic" || part == "drizzle"
        };
        let is_document = rest.rsplit_once('.').is_some_and(|(_, ending)| DOCUMENTS.contains(&ending));
        // A day with no time orders nothing.
        let is_day = number.starts_with("20") && number.split(['_', '-', '.']).map(str::len).eq([4, 2, 2]);
        let mut parents = lower.rsplit('/').skip(1).take(if name == rest { 2 } else { 1 });
        let is_flyways = name.starts_with('V') && name.contains("__") && name.ends_with(".sql");
        let is_migration = is_flyways || parents.any(is_home) && !is_document && !is_day;
        is_migration.then_some(Self { folder, number, title, series: "", is_document: false })
    }

    /// The same for every spelling of one number in one folder.
    pub fn slot(&self) -> String {
        let (series, number) = (self.series.to_ascii_lowercase(), self.number.trim_start_matches(['V', '0']));
        format!("{}{series}{number}", self.folder)
    }

    pub fn clashes_with(&self, other: &Migration<'_>) -> bool {
        self.slot() == other.slot() && self.is_document == other.is_document && self.title != other.title
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clash(a: &str, b: &str) -> bool {
        Migration::of(a).zip(Migration::of(b)).is_some_and(|(a, b)| a.clashes_with(&b))
    }

    #[test]
    fn one_number_in_one_folder_clashes() {
        assert!(clash("app/migrations/0007_tags.py", "app/migrations/0007_roles.py"));
        assert!(clash("db/migrate/7_tags.rb", "db/migrate/007_roles.rb"));
        assert!(clash("db/customMigrations/3_a.sql", "db/customMigrations/3_b.sql"));
        assert!(clash("sql/V1.2__tags.sql", "sql/V1.2__roles.sql"));
        assert!(clash("migrations/0003_a/up.sql", "migrations/0003_b/up.sql"));
    }

    #[test]
    fn documents_of_a_series_clash() {
        assert!(clash("docs/adr/0007-use-queues.md", "docs/adr/0007-drop-the-cache.md"));
        assert!(clash("docs/adr/0007-use-queues.md", "docs/adr/ADR-007-drop-the-cache.md"));
        assert!(clash("docs/ADR-007-queues.md", "docs/adr_7_cache.rst"));
        assert!(clash(
            "doc/architecture/decisions/12-queues.adoc",
            "doc/architecture/decisions/12-cache.adoc"
        ));
        assert!(clash("decision-records/DR-3-a.md", "decision-records/DR-3-b.md"));
        assert!(clash("rfcs/text/2045-a.md", "rfcs/text/2045-b.md"));
        assert!(clash("proposals/0003-a/README.md", "proposals/0003-b/README.md"));
    }

    #[test]
    fn chapters_dates_drafts_and_the_parts_of_one_document_do_not() {
        assert!(!clash("docs/guide/03-install.md", "docs/guide/03-setup.md"));
        assert!(!clash("_posts/2024-05-01-a.md", "_posts/2024-05-01-b.md"));
        assert!(!clash("docs/decisions/2024-05-01-a.md", "docs/decisions/2024-06-02-b.md"));
        assert!(!clash("docs/adr/20240501-a.md", "docs/adr/20240501-b.md"));
        assert!(!clash("rfcs/0000-a.md", "rfcs/0000-b.md"));
        assert!(!clash("docs/ADR-007-a.md", "docs/RFC-007-b.md"));
        assert!(!clash("docs/adr/0007-a.md", "docs/adr/0007-diagram.png"));
        assert!(!clash("docs/adr/0007-a.md", "docs/adr/0007-a.fr.md"));
        assert!(!clash("proposals/0003-a/README.md", "proposals/0003-a/notes.md"));
        assert!(!clash("src/decisions/1_a.py", "src/decisions/1_b.py"));
        assert!(!clash("docs/adr/7é.md", "docs/adr/é7.md"));
    }

    #[test]
    fn other_numbers_folders_and_halves_do_not() {
        assert!(!clash("reports/2024_revenue.sql", "reports/2024_churn.sql"));
        assert!(!clash("migrations/0007_a.sql", "migrations/0008_b.sql"));
        assert!(!clash("a/migrations/0007_a.sql", "b/migrations/0007_b.sql"));
        assert!(!clash("migrations/7_a.up.sql", "migrations/7_a.down.sql"));
        assert!(!clash("migrations/2024_05_01_1200_a.php", "migrations/2024_05_01_1300_b.php"));
        assert!(!clash("docs/01-intro.md", "docs/01-start.md"));
        assert!(!clash("docs/migration/01-from-jest.md", "docs/migration/01-from-mocha.md"));
        assert!(!clash("immigration/2024_us.py", "immigration/2024_uk.py"));
        assert!(!clash("alembic/versions/2024_05_01_3a1f_a.py", "alembic/versions/2024_05_01_b2e4_b.py"));
        assert!(!clash("migrations/3é", "migrations/V"));
    }
}
