//! Hands libFuzzer's inputs to the target that `FUZZ_TARGET` names. With none named, it lists them.

#![no_main]

mod targets;

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs, io, process};

use targets::{ALL, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let names = ALL.map(|target| target.name).join(" ");
    let Ok(name) = env::var("FUZZ_TARGET") else {
        println!("{names}");
        process::exit(0);
    };
    targets::named(&name).unwrap_or_else(|| {
        eprintln!("There is no target `{name}`. The targets are: {names}");
        process::exit(2)
    })
});

/// Writes the target's seeds and dictionary into `FUZZ_FOLDER`, before libFuzzer looks for them there.
fn lay_out(target: &Target) -> io::Result<()> {
    let Some(folder) = env::var_os("FUZZ_FOLDER") else { return Ok(()) };
    let corpus = Path::new(&folder).join("corpus");
    fs::create_dir_all(&corpus)?;
    for (number, seed) in
        target.seeds(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")).iter().enumerate()
    {
        fs::write(corpus.join(format!("seed-{number}")), seed)?;
    }
    let entry =
        |word: &str| format!("\"{}\"\n", word.bytes().map(|b| format!("\\x{b:02x}")).collect::<String>());
    fs::write(corpus.with_file_name("words"), target.words().map(entry).collect::<String>())
}

libfuzzer_sys::fuzz_target!(
    init: lay_out(&TARGET).expect("could not write the seeds"),
    |input: &[u8]| (TARGET.check)(input)
);
