//! The readers that are fuzzed. Each may refuse any input, but must not panic, hang or take far more
//! memory than the input's size, and what it accepts must be well formed.

use std::fs;
use std::path::Path;

pub struct Reader {
    pub name: &'static str,
    /// Says whether the input was accepted.
    pub read: fn(&[u8]) -> bool,
    /// The folder of the inputs that mutation starts from, from the top of the source tree.
    samples: &'static str,
}

pub const READERS: &[Reader] = &[
    Reader { name: "ptx", read: ptx, samples: "crates/compiler/ptx/tests/lowering/samples" },
    Reader { name: "fatbin", read: fatbin, samples: "crates/application/fatbin/tests/images" },
    Reader { name: "spirv", read: spirv, samples: "crates/compiler/spirv/tests/samples" },
];

impl Reader {
    pub fn samples(&self) -> Vec<Vec<u8>> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(self.samples);
        let mut paths: Vec<_> =
            fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
        paths.sort();
        paths.into_iter().map(|path| fs::read(path).unwrap()).collect()
    }
}

/// A zero byte parts two modules.
fn ptx(input: &[u8]) -> bool {
    let texts = input.splitn(2, |&byte| byte == 0);
    let sources: Vec<_> = texts.map(|text| heddle_ptx::Source { name: "input", text }).collect();
    heddle_ptx::translate(&sources).map(|it| heddle_ir::verify(&it.program.module).unwrap()).is_ok()
}

fn fatbin(input: &[u8]) -> bool {
    heddle_fatbin::ptx_of(input).is_ok()
}

/// The samples are modules of `tests/suite/spirv`, as its tests translate them.
fn spirv(input: &[u8]) -> bool {
    heddle_spirv::specialization_constants(input).is_ok()
        && heddle_spirv::lower(input, &Default::default()).is_ok()
}
