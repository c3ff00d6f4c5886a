//! Programs other than git that delete or empty files, and the files that their operands stand for.

use std::path::{Path, PathBuf};

use super::among;
use super::arguments::Arguments;
use super::expand::{is_wild, unescaped};
use super::findings::{Findings, Scope};
use super::programs::Call;
use super::walk::{Stream, run_words};
use super::word::{Many, Word};
use crate::hazard::{Action, Files, Glob, Hazard, State};

/// The most hazards of one line that are kept.
const MAX_HAZARDS: usize = 256;

impl Scope<'_> {
    /// The files and folders that a word names, without what is inside those folders.
    pub fn named_by(&self, word: &Word) -> Option<Files> {
        match &word.many {
            Some(Many::Listed(files)) => Some(Files::clone(files)),
            Some(Many::Glob(pattern)) => {
                let matching = self.matching(pattern, word.tilde, Glob::Shell)?;
                // The shell hands over a pattern that matches nothing as it is, as for `[id].tsx`.
                let literal = self.named_by(&Word { tilde: word.tilde, ..Word::literal(&word.text) });
                let all = Files::Any([matching].into_iter().chain(literal).collect());
                Some(if pattern.ends_with('/') { all.and(Files::That(State::Folder)) } else { all })
            }
            None => {
                let path = self.resolve(word)?;
                // A link is itself what is named, unless a slash leads through it.
                Some(Files::Exactly(match path.parent().zip(path.file_name()) {
                    Some((folder, name)) if !word.text.ends_with(['/', '.']) => self.real(folder).join(name),
                    _ => self.real(&path),
                }))
            }
        }
    }

    /// What a glob matches, which starts from the folder before its first wildcard.
    pub fn matching(&self, pattern: &str, tilde: bool, glob: Glob) -> Option<Files> {
        let parts: Vec<&str> = pattern.trim_end_matches('/').split('/').collect();
        let plain = parts.iter().position(|part| is_wild(part)).unwrap_or(parts.len() - 1);
        let folder = if plain == 0 { ".".to_owned() } else { unescaped(&parts[..plain].join("/")) + "/" };
        let folder = self.real_path(&Word { tilde, ..Word::literal(&folder) })?;
        Some(Files::Matching(folder, parts[plain..].join("/"), glob))
    }

    pub fn real(&self, path: &Path) -> PathBuf {
        self.machine.real(path)
    }

    /// The path that a word stands for, with its links followed.
    pub fn real_path(&self, word: &Word) -> Option<PathBuf> {
        Some(self.real(&self.resolve(word)?))
    }

    pub fn real_cwd(&self) -> Option<PathBuf> {
        Some(self.real(self.cwd.as_deref()?))
    }

    pub fn named_by_all(&self, words: &[&Word]) -> Files {
        Files::Any(words.iter().filter_map(|word| self.named_by(word)).collect())
    }
}

impl Findings {
    pub fn hazard(&mut self, dir: PathBuf, command: &str, action: Action) {
        if self.hazards.len() < MAX_HAZARDS {
            self.hazards.push(Hazard { command: crate::text::cut(command, 200), dir, action });
        }
    }

    /// Notes an action on files that needs no folder to run in, unless none of them is known.
    fn on_files(&mut self, command: &str, files: Files, action: fn(Files) -> Action) {
        if let Some(root) = files.roots().first().map(|root| root.to_path_buf()) {
            self.hazard(root, command, action(files));
        }
    }

    pub fn delete(&mut self, command: &str, files: Files) {
        self.on_files(command, files, Action::Delete);
    }

    pub fn overwrite(&mut self, scope: &Scope, command: &str, targets: &[&Word]) {
        self.on_files(command, scope.named_by_all(targets), Action::Overwrite);
    }
}

impl Call<'_, '_> {
    pub fn note_deletions(&mut self, input: &Stream) {
        let (operands, recursive) = match self.name {
            "rm" | "unlink" | "shred" => {
                let flags = "--recursive --force --dir --verbose --interactive --help --version";
                let arguments = Arguments::abbreviated(self.words, "-n -s", "", flags);
                let recursive = arguments.has("-r -R --recursive");
                (arguments.operands, recursive)
            }
            "rimraf" | "trash" | "trash-put" => (self.arguments("").operands, true),
            "npx" | "pnpx" | "bunx" | "npm" | "pnpm" | "yarn" => {
                let operands = self.arguments("").operands;
                let mut words = operands.into_iter().skip_while(|word| among("exec dlx", &word.text));
                if words.next().is_none_or(|program| program.text != "rimraf") {
                    return;
                }
                (words.collect(), true)
            }
            "tee" | "sponge" if input.wipes() && !self.arguments("").has("-a --append") => {
                return self.found.overwrite(&self.scope, self.text, &self.arguments("").operands);
            }
            "truncate" => {
                let operands = self.arguments("-s -r --size --reference").operands;
                return self.found.overwrite(&self.scope, self.text, &operands);
            }
            "find" => return self.find_and_act(),
            "xargs" => return self.xargs(input),
            "rsync" => return self.rsync(),
            name if among("remove-item ri del erase rd", &name.to_ascii_lowercase()) => {
                return self.remove_item();
            }
            _ => return,
        };
        let files = self.scope.named_by_all(&operands);
        self.found.delete(self.text, if recursive { files.within() } else { files });
    }

    /// A file that is moved out of its checkout is as gone from it as one that is deleted.
    pub fn note_wiping_transfer(&mut self, sources: &[&Word], destination: &Word, moves: bool) {
        if !moves {
            if matches!(sources, [only] if only.text == "/dev/null") {
                self.found.overwrite(&self.scope, self.text, &[destination]);
            }
            return;
        }
        let (machine, Some(to)) = (self.scope.machine, self.scope.resolve(destination)) else { return };
        let to = machine.top(&to);
        // A checkout that moves as a whole takes its work along.
        let leaves = |files: &Files| {
            let is_whole = |top: &Path| matches!(files, Files::Exactly(path) if path == top);
            let top = files.roots().first().and_then(|root| machine.top(root));
            top.is_some_and(|top| Some(&top) != to.as_ref() && !is_whole(&top))
        };
        let leaving = sources.iter().filter_map(|source| self.scope.named_by(source)).filter(leaves);
        self.found.delete(self.text, Files::Any(leaving.collect()).within());
    }

    /// With `--delete`, whatever the source lacks goes, and the rest is written over.
    fn rsync(&mut self) {
        let arguments = self.arguments("-e --exclude --include --filter");
        let deletes = arguments.has("--delete --delete-before --delete-during --delete-after --del");
        if let [.., source, destination] = arguments.operands[..]
            && deletes
            && source.text.ends_with('/')
            && !arguments.has("-n --dry-run")
            && let Some(files) = self.scope.named_by(destination)
        {
            let spared = arguments.values("--exclude").map(|it| it.text.trim_matches('/').to_owned());
            let spared = Files::Any(spared.map(|name| Files::Named(name, Glob::Parts)).collect()).within();
            self.found.on_files(self.text, files.within().except(spared), Action::Overwrite);
        }
    }

    /// PowerShell's paths have backslashes, so its words are taken from the command as it is spelled.
    fn remove_item(&mut self) {
        let words = self.text.split([' ', ',']).skip(1).map(|word| word.trim_matches(['"', '\'']));
        let known = words.filter(|word| !word.is_empty() && !word.contains('$'));
        let (options, paths): (Vec<&str>, Vec<&str>) = known.partition(|word| word.starts_with('-'));
        let has = |start: &str| options.iter().any(|option| option.to_ascii_lowercase().starts_with(start));
        let named = |path: &str| match path.replace('\\', "/") {
            path if is_wild(&path) => self.scope.matching(&path, false, Glob::Parts),
            path => self.scope.named_by(&Word::literal(&path)),
        };
        let files = Files::Any(paths.into_iter().filter_map(named).collect());
        if !has("-whatif") {
            self.found.delete(self.text, if has("-r") { files.within() } else { files });
        }
    }

    fn xargs(&mut self, input: &Stream) {
        let Some(items) = input.items() else { return };
        let (mut words, mut placeholder) = (self.words, None);
        while let Some((option, rest)) = words.split_first().filter(|(word, _)| word.text.starts_with('-')) {
            let has_value = among("-I -n -P -d -L -s -a -E", &option.text);
            if let Some(attached) = option.text.strip_prefix("-I") {
                placeholder =
                    if has_value { rest.first().map(|word| word.text.as_str()) } else { Some(attached) };
            } else if among("-i --replace", &option.text) {
                placeholder = Some("{}");
            }
            words = rest.get(usize::from(has_value)..).unwrap_or_default();
        }
        // Unless it is told to take whole lines, it splits them at spaces.
        let split = |item: Word| match item.known().filter(|_| placeholder.is_none()) {
            Some(text) => text.split_whitespace().map(Word::literal).collect(),
            None => vec![item],
        };
        self.run_for(words, placeholder, items.into_iter().flat_map(split).collect());
    }

    /// Follows a command that is run for some `items`, which stand in for `placeholder` or else come last.
    pub fn run_for(&mut self, command: &[Word], placeholder: Option<&str>, items: Vec<Word>) {
        const ITEM: &str = "agentmash_item";
        let mut words = Vec::new();
        for word in command {
            match placeholder.filter(|it| !it.is_empty() && word.text.contains(it)) {
                Some(placeholder) if word.text == placeholder => words.extend(items.iter().cloned()),
                // As in `sh -c 'rm {}'`, where the inner shell reads it as a variable.
                Some(placeholder) if word.text.contains(' ') => {
                    words.push(Word::literal(&word.text.replace(placeholder, &format!("${{{ITEM}}}"))));
                }
                Some(_) => words.push(Word::unknown("$")),
                None => words.push(word.clone()),
            }
        }
        words.extend(items.iter().filter(|_| placeholder.is_none()).cloned());
        let mut scope = self.scope.clone();
        scope.repeated = true;
        scope.set(ITEM, items);
        if !command.is_empty() {
            run_words(&words, self.text, Stream::default(), &mut scope, self.found);
        }
    }
}
