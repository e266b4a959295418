//! Coverage-guided fuzzing with libFuzzer. The first argument is the folder of inputs to keep, and
//! its name is the reader's.

#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use heddle_fuzz::{READERS, Reader};

static READER: LazyLock<&Reader> = LazyLock::new(|| {
    let corpus = PathBuf::from(env::args_os().nth(1).expect("a folder is named"));
    let Some(reader) = READERS.iter().find(|reader| corpus.ends_with(reader.name)) else {
        let names: Vec<_> = READERS.iter().map(|reader| reader.name).collect();
        eprintln!("error: the readers are {}", names.join(", "));
        std::process::exit(2);
    };
    fs::create_dir_all(&corpus).unwrap();
    for (index, sample) in reader.samples().into_iter().enumerate() {
        fs::write(corpus.join(format!("sample-{index}")), sample).unwrap();
    }
    reader
});

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&READER), |input: &[u8]| {
    (READER.read)(input);
});
