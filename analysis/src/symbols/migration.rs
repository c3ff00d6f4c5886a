//! Numbered migrations, of which two with one number merge cleanly and then cannot both run.

/// The endings of guides and data, which may be numbered in a folder about migrating too.
const DOCUMENTS: [&str; 10] = ["md", "mdx", "rst", "adoc", "txt", "html", "pdf", "csv", "png", "svg"];

/// A migration's place in its directory's sequence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Migration<'a> {
    pub folder: &'a str,
    /// As it is spelled, such as `0007` or `V7`.
    pub number: &'a str,
    /// The whole name without its endings, which the up and down halves of one migration share.
    title: &'a str,
}

impl<'a> Migration<'a> {
    /// A numbered file or folder directly inside a folder of migrations, or a numbered SQL file anywhere.
    pub fn of(path: &'a str) -> Option<Self> {
        let starts = std::iter::once(0).chain(path.match_indices('/').map(|(at, _)| at + 1));
        starts.filter_map(|at| Self::at(&path[..at], &path[at..])).next_back()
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
        (is_flyways || parents.any(is_home) && !is_document && !is_day).then_some(Self {
            folder,
            number,
            title,
        })
    }

    /// The same for every spelling of one number in one folder.
    pub fn slot(&self) -> String {
        format!("{}{}", self.folder, self.number.trim_start_matches(['V', '0']))
    }

    pub fn clashes_with(&self, other: &Migration<'_>) -> bool {
        self.slot() == other.slot() && self.title != other.title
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
