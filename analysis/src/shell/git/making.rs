//! The commands that make a checkout. One that does not exist yet would be taken for a folder of the one around it.

use crate::shell::programs::Call;
use crate::shell::word::Word;

impl Call<'_, '_> {
    pub(super) fn init_or_clone(&mut self, subcommand: &str) -> Option<()> {
        let valued = "-b -o -c -j -u --branch --initial-branch --origin --config --jobs --depth --filter \
                      --reference --template --separate-git-dir --object-format --ref-format --shallow-since";
        match (subcommand, &self.arguments(valued).operands[..]) {
            ("init", []) => self.makes_checkout(&Word::literal(".")),
            ("init", [folder]) => self.makes_checkout(folder),
            (_, operands) => self.clones(operands),
        }
    }

    /// `operands` are the source and, unless it is named after that, the folder.
    pub(super) fn clones(&mut self, operands: &[&Word]) -> Option<()> {
        match operands {
            [source] => {
                let source = source.known()?.trim_end_matches('/');
                let source = source.strip_suffix(".git").unwrap_or(source).trim_end_matches('/');
                self.makes_checkout(&Word::literal(source.rsplit(['/', ':']).next()?))
            }
            [_, folder, ..] => self.makes_checkout(folder),
            [] => None,
        }
    }

    pub(super) fn makes_checkout(&mut self, folder: &Word) -> Option<()> {
        let top = self.scope.real_path(folder)?;
        // Where there is one already, the command fails or changes nothing.
        (self.scope.machine.top(&top).as_ref() != Some(&top)).then(|| self.found.new_checkouts.push(top))
    }
}
