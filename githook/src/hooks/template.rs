//! A hook's script, some of whose variables are filled in when it is installed.

use super::chain::Chain;

/// The variables that say how the person's own hook is run, which every template has.
const CHAIN_BLANKS: [&str; 2] = ["agentmash_shell=", "agentmash_first_line="];

pub struct Template<const N: usize> {
    pub text: &'static str,
    /// The starts of the other lines that are filled in.
    pub blanks: [&'static str; N],
}

impl<const N: usize> Template<N> {
    fn all_blanks(&self) -> impl Iterator<Item = &'static str> {
        self.blanks.into_iter().chain(CHAIN_BLANKS)
    }

    pub fn fill(&self, values: [&str; N], chain: &Chain) -> String {
        let chained = match chain {
            Chain::Direct => ["", ""],
            Chain::Sourced { shell, first_line } => [shell.as_str(), first_line.as_str()],
        };
        let fill = |line: &str| {
            let mut filled = self.all_blanks().zip(values.into_iter().chain(chained));
            match filled.find(|(blank, _)| line.starts_with(blank)) {
                Some((blank, value)) => format!("{blank}'{}'\n", value.replace('\'', r"'\''")),
                None => format!("{line}\n"),
            }
        };
        self.text.lines().map(fill).collect()
    }

    /// A hook that someone edited holds their work, so it is no longer ours to replace or delete.
    pub fn wrote(&self, text: &str) -> bool {
        let is_fixed = |line: &&str| !self.all_blanks().any(|blank| line.starts_with(blank));
        text.lines().filter(is_fixed).eq(self.text.lines().filter(is_fixed))
    }
}
