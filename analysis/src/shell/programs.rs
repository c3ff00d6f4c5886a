//! What well-known programs do with their arguments.

use std::path::{Path, PathBuf};

use super::arguments::{Arguments, echoed, printed};
use super::cuts::{MAX_STRETCHES, cuts};
use super::findings::{Findings, Scope};
use super::walk::{Stream, files};
use super::word::Word;
use super::{Effect, among};
use crate::edit::{Change, FileChange, LineEdit, Reach, parse_envelope, parse_unified_stripping};
use crate::hazard::Files;
use crate::part::Part;

/// Programs that write nothing and do not read their operands' content.
const INERT: &str = "ls pwd test [ [[ true false sleep wait exit return break continue which type command \
    whoami id date uname hostname printenv export unset set local read shift stat file du df ps pgrep \
    basename dirname realpath readlink seq expr nproc";

/// Programs that write nothing, and print something other than their input as it is.
const READERS: &str = "grep egrep fgrep rg ag wc cut tr diff cmp comm jq tac rev paste column fold od hexdump \
    strings md5sum sha1sum sha256sum shasum cksum";

/// What a program's text contains when it writes, moves or deletes a file.
const WRITING_CALLS: &str = "write_text write_bytes writeFile appendFile createWriteStream File.write IO.write \
    unlink rename rmSync os.remove os.replace shutil. FileUtils. File.delete inplace copyFile Bun.write";

const WRITING_CMDLETS: &str = "set-content add-content clear-content out-file new-item remove-item move-item \
    copy-item rename-item tee-object export-csv sc ac clc ni ri mi cpi rni del erase move copy ren";

/// Each file gets its own copy of the text, so `tee` is exact for only this many.
const MAX_EXACT_COPIES: usize = 8;

/// One program about to run.
pub(super) struct Call<'a, 'home> {
    pub name: &'a str,
    pub words: &'a [Word],
    /// The command as it is spelled.
    pub text: &'a str,
    pub scope: Scope<'home>,
    pub found: &'a mut Findings,
}

impl<'a> Call<'a, '_> {
    pub fn run(mut self, input: Stream) -> Stream {
        if self.name == "git" {
            return self.git(input);
        }
        if self.name == "gh" {
            self.gh();
        }
        let names = self.listed(&input);
        self.note_deletions(&input);
        let output = self.read_only(input).unwrap_or_else(|input| {
            self.found.raise(Effect::Any);
            let output = self.writer(input);
            self.found.name(&self.scope, self.words);
            output
        });
        Stream { names, ..output }
    }

    pub fn arguments(&self, valued: &str) -> Arguments<'a> {
        Arguments::parse(self.words, valued, "")
    }

    /// The output of a program that is known to write nothing. Any other gets its input back.
    #[expect(clippy::result_large_err, reason = "both sides are the same stream")]
    fn read_only(&mut self, mut input: Stream) -> Result<Stream, Stream> {
        let mentions = |list| self.words.iter().any(|word| among(list, &word.text));
        let mut arguments = match self.name {
            "head" | "tail" => self.arguments("-n -c --lines --bytes"),
            "nl" => self.arguments("-b -n -s -v -w -i"),
            "bat" | "batcat" => self.arguments("-l -r -H --language --line-range --style --color --paging"),
            "sed" | "gsed" => self.sed(),
            "awk" | "gawk" => self.arguments("-F -v"),
            "sort" => self.arguments("-o -k -t"),
            _ => self.arguments(""),
        };
        let shows = match self.name {
            "echo" => return Ok(Stream::of_text(echoed(self.words))),
            "printf" => return Ok(Stream::of_text(printed(self.words))),
            ":" => return Ok(Stream::of_text(Some(String::new()))),
            "cat" if self.words.is_empty() => return Ok(input),
            "tee" if arguments.operands.iter().all(|word| word.text == "/dev/null") => return Ok(input),
            "cat" | "head" | "tail" | "nl" | "less" | "more" | "bat" | "batcat" => true,
            "sed" | "gsed" if !arguments.has("-i -I --in-place -f --file") => {
                let script = arguments.take_script("-e --expression");
                if script.into_iter().chain(arguments.values("-e --expression")).any(sed_may_write) {
                    return Err(input);
                }
                arguments.has("-n --quiet --silent")
            }
            "awk" | "gawk" if arguments.has_only("-F -v") => match arguments.take_script("-f") {
                Some(script) if !awk_may_write(&script.text) => false,
                _ => return Err(input),
            },
            "sort" | "tree" if !arguments.has("-o --output") => false,
            "uniq" if arguments.operands.len() < 2 => false,
            "yq" if !arguments.has("-i --inplace --in-place -s") => false,
            "find" if !mentions("-exec -execdir -ok -okdir -delete -fprint -fprint0 -fprintf -fls") => false,
            "xargs" => {
                let arguments = self.arguments("-I -n -P -d -L -s -a -E");
                let harmless =
                    |word: &&Word| among(READERS, &word.text) || among("cat head tail ls", &word.text);
                return arguments.operands.first().is_none_or(harmless).then(Stream::default).ok_or(input);
            }
            "agentmash" if self.words.first().is_some_and(|word| among("ack claim release", &word.text)) => {
                return Ok(Stream::default());
            }
            name if among(READERS, name) => false,
            name if among(INERT, name) => return Ok(Stream::default()),
            _ => return Err(input),
        };
        let operands = files(&self.scope, &arguments.operands);
        self.found.inputs.extend(operands.iter().cloned());
        let mut read: Vec<_> = operands.into_iter().map(|path| (path, Part::default())).collect();
        if arguments.operands.is_empty() || arguments.operands.iter().any(|word| word.text == "-") {
            input.files.append(&mut read);
            read = input.files;
        }
        let mut cuts = cuts(self.name, self.words, &arguments);
        if read.len() > MAX_STRETCHES {
            cuts.truncate(1);
        }
        if !cuts.is_empty() {
            let cut = |(path, Part(earlier)): &(PathBuf, Part), cut| {
                (path.clone(), Part([&earlier[..], &[cut]].concat()))
            };
            read = read.iter().flat_map(|file| cuts.iter().map(move |next| cut(file, *next))).collect();
        }
        Ok(Stream { files: if shows { read } else { Vec::new() }, ..Stream::default() })
    }

    fn sed(&self) -> Arguments<'a> {
        let mut arguments = Arguments::parse(self.words, "-e -f -l --expression --file", "-i -I");
        // BSD sed takes the backup suffix as a word of its own.
        if let Some(first) = arguments.operands.first()
            && arguments.has("-i -I")
            && (first.text.is_empty() && !first.expands || among(".bak .orig", &first.text))
        {
            arguments.operands.remove(0);
        }
        arguments
    }

    fn writer(&mut self, input: Stream) -> Stream {
        let in_place = Change::Opaque(Reach::InPlace);
        match self.name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "tee" | "sponge" => {
                let arguments = self.arguments("");
                let text = input.text.clone().filter(|_| arguments.operands.len() <= MAX_EXACT_COPIES);
                self.write(&arguments.operands, Stream::of_text(text).written(arguments.has("-a --append")));
                self.found.outputs.extend(arguments.operands.iter().map(|word| word.text.clone()));
                if self.name == "tee" {
                    return Stream { text: None, ..input };
                }
            }
            "sed" | "gsed" => {
                let mut arguments = self.sed();
                let script = arguments.take_script("-e -f --expression --file");
                if arguments.has("-i -I --in-place") {
                    let script = script.filter(|_| arguments.has_only("-i --in-place")).and_then(Word::known);
                    let edit = script.and_then(LineEdit::of_sed);
                    self.write(&arguments.operands, edit.map_or(in_place, Change::Lines));
                }
            }
            "rm" | "unlink" => self.write(&self.arguments("").operands, Change::Delete),
            "truncate" => {
                let operands = self.arguments("-s -r --size --reference").operands;
                self.write(&operands, Change::Opaque(Reach::Whole));
            }
            "mv" | "cp" | "install" => self.transfer(self.name == "mv"),
            "apply_patch" | "applypatch" => {
                let text = self.words.first().map_or(input.text.as_deref(), Word::known);
                self.patched(text.and_then(|text| parse_envelope(text).ok()), true);
            }
            "patch" => self.patch(&input),
            language @ ("python" | "node" | "bun" | "ruby" | "perl") => self.interpreter(language, &input),
            _ => {
                self.powershell();
                self.found.inputs.extend(files(&self.scope, &self.arguments("").operands));
            }
        }
        Stream::default()
    }

    pub fn write(&mut self, targets: &[&Word], change: Change) {
        self.found.write(&self.scope, targets.iter().copied(), &change);
    }

    pub fn transfer(&mut self, moves: bool) {
        let arguments = self.arguments("-t -S -m -o -g --target-directory --suffix --mode --owner --group");
        let operands = arguments.operands.as_slice();
        let split = arguments.value("-t --target-directory").map(|dir| (dir, operands));
        if let Some((destination, sources)) =
            split.or_else(|| operands.split_last().map(|(to, from)| (*to, from)))
            && !sources.is_empty()
            && !(self.name == "install" && arguments.has("-d --directory"))
        {
            self.note_wiping_transfer(sources, destination, moves);
            self.found.transfer(&self.scope, sources, destination, moves);
        }
    }

    /// Records a patch's files. It is not `exact` when an option changes how it applies.
    pub fn patched(&mut self, patch: Option<Vec<FileChange>>, exact: bool) {
        for file in patch.into_iter().flatten() {
            let resolve = |path: &Path| self.scope.file(&Word::literal(path.to_str()?));
            let Some(path) = resolve(&file.path) else { continue };
            let move_to = file.move_to.as_deref().and_then(resolve).filter(|_| exact);
            let change = if exact { file.change } else { Change::Opaque(Reach::InPlace) };
            if change == Change::Delete {
                self.found.delete(self.name, Files::Exactly(self.scope.real(&path)));
            }
            self.found.record(&self.scope, FileChange { path, change, move_to });
        }
    }

    fn patch(&mut self, input: &Stream) {
        let arguments = self.arguments("-p -i -d -o -r -F -z --strip --input --directory --output");
        if arguments.has("--dry-run -C --check") {
            return;
        }
        if let Some(dir) = arguments.value("-d --directory") {
            self.scope.cwd = self.scope.resolve(dir);
        }
        if let Some(output) = arguments.value("-o --output") {
            return self.write(&[output], Change::Opaque(Reach::Whole));
        }
        if arguments.has("-R --reverse") && arguments.operands.is_empty() {
            self.reverse_patch(arguments.value("-i --input"), input);
        }
        let strip = arguments.value("-p --strip").and_then(|word| word.text.parse().ok());
        let mut patch = input.text.as_deref().and_then(|text| parse_unified_stripping(text, strip).ok());
        if let Some(target) = arguments.operands.first() {
            self.found.guess(&self.scope, [*target]);
            let path = self.scope.file(target);
            patch = patch.zip(path).map(|(patch, path)| {
                patch.into_iter().map(|file| FileChange::new(&path, file.change)).collect()
            });
        }
        self.patched(patch, !arguments.has("-R --reverse"));
    }

    fn interpreter(&mut self, language: &str, input: &Stream) {
        let (inline, valued, attached) = match language {
            "python" => ("-c", "-c -m -W -X", ""),
            "perl" => ("-e -E", "-e -E -I", "-i -M -m -F -x"),
            "ruby" => ("-e", "-e -I -r", "-i -F -x"),
            _ => ("-e -p --eval --print", "-e -p -r --eval --print --require", ""),
        };
        let mut arguments = Arguments::parse(self.words, valued, attached);
        let script = arguments.take_script(inline);
        if among("perl ruby", language) && arguments.has("-i") {
            return self.write(&arguments.operands, Change::Opaque(Reach::InPlace));
        }
        self.found.inputs.extend(files(&self.scope, &arguments.operands));
        let from_input = script.is_none_or(|word| word.text == "-") && !arguments.has(inline);
        let inline = arguments.values(inline).map(|word| word.text.as_str());
        let mut writes = false;
        let piped = input.text.as_deref().filter(|_| from_input);
        for code in inline.chain(piped).filter(|code| writes_files(code)) {
            writes = true;
            self.guess_among(code.split(['"', '\'', '`']).map(|piece| piece.trim_start_matches('>').trim()));
        }
        self.found.guess(&self.scope, arguments.operands.into_iter().filter(|_| writes));
    }

    /// PowerShell quotes differently, so its words are taken from the command as it is spelled.
    fn powershell(&mut self) {
        let name = self.name.to_ascii_lowercase();
        let writes = |word: &str| {
            let word = word.to_ascii_lowercase();
            among(WRITING_CMDLETS, &word) || (word.contains("io.file]::") && !word.contains("::read"))
        };
        let words = || self.text.split(|c: char| c.is_whitespace() || "\"'(),;|".contains(c));
        let hosted = among("pwsh powershell", name.trim_end_matches(".exe"));
        if writes(&name) || (hosted && words().any(writes)) {
            let quoted = self.text.split(['"', '\'']).skip(1).step_by(2);
            let pieces = words().skip(1).filter(|word| !writes(word)).chain(quoted);
            let pieces: Vec<String> = pieces.map(|piece| piece.replace('\\', "/")).collect();
            self.guess_among(pieces.iter().map(String::as_str));
        }
    }

    fn guess_among<'t>(&mut self, pieces: impl Iterator<Item = &'t str>) {
        let could_be_path = |piece: &&str| {
            piece.chars().count() > 1
                && !piece.starts_with('-')
                && piece.contains(char::is_alphanumeric)
                && piece.chars().all(|c| c.is_alphanumeric() || "._-/@+[]: ".contains(c))
        };
        let words: Vec<Word> = pieces.filter(could_be_path).map(Word::literal).collect();
        self.found.guess(&self.scope, &words);
    }
}

fn writes_files(code: &str) -> bool {
    let is_mode = |piece: &str| among("w wb wt w+ a ab at a+ r+ rb+ r+b x", piece) || piece.starts_with('>');
    WRITING_CALLS.split(' ').any(|call| code.contains(call))
        || (code.contains("open") && code.split(['"', '\'']).any(is_mode))
}

/// Looks for sed's `w` and `e`, which write a file and run a command, after an address or as a flag.
fn sed_may_write(script: &Word) -> bool {
    let words = script.text.split(|c: char| !c.is_ascii_alphabetic() && c != '\\');
    words.map(|word| word.trim_start_matches(['g', 'p', 'I'])).any(|word| among("w W e", word))
}

fn awk_may_write(script: &str) -> bool {
    let after_print = script.split_once("print").map_or("", |(_, rest)| rest);
    script.contains("system") || script.contains("getline") || after_print.contains(['>', '|'])
}
