//! OpenCL's compile and link options, and what they become for Clang.

use heddle_abi::{Failure, ProgramKind};

use crate::Error;

/// Clang takes these as they are.
const FOR_CLANG: &[&str] = &[
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-single-precision-constant",
    "-cl-uniform-work-group-size",
    "-cl-unsafe-math-optimizations",
    "-w",
];

/// These ask for what Heddle does anyway, or allow what it has no use for. No result depends on
/// optimization, and the vectorizer needs it.
const WITHOUT_EFFECT: &[&str] = &[
    "-cl-kernel-arg-info",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-g",
    "-O0",
    "-O1",
    "-O2",
    "-O3",
];

/// A linker may apply these, and need not.
const FOR_LINKER: &[&str] = &[
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-no-signed-zeros",
    "-cl-no-subgroup-ifp",
    "-cl-unsafe-math-optimizations",
    // OpenCL 1.2's name for `-cl-no-signed-zeros`.
    "-cl-no-signed-zeroes",
];

/// Clang once only warned about these, and kernels of that time rely on it.
const ONCE_WARNINGS: &[&str] =
    &["implicit-int", "incompatible-pointer-types", "int-conversion", "return-mismatch"];

#[derive(Debug, Default)]
pub struct CompileOptions {
    pub for_clang: Vec<String>,
    pub flush_denormals: bool,
}

impl CompileOptions {
    pub fn has_exact_roots(&self) -> bool {
        self.for_clang.iter().any(|word| word == "-cl-fp32-correctly-rounded-divide-sqrt")
    }

    pub fn parse(words: &[String]) -> Result<Self, Error> {
        let mut options = Self::default();
        let mut version = "CL1.2";
        let mut words_left = words.iter().map(String::as_str);
        while let Some(word) = words_left.next() {
            if let Some((flag @ ("-D" | "-U" | "-I"), attached)) = word.split_at_checked(2) {
                let value = if attached.is_empty() { words_left.next() } else { Some(attached) };
                let value = value.ok_or_else(|| invalid(format!("'{flag}' needs a value")))?;
                options.for_clang.extend([flag.to_owned(), value.to_owned()]);
            } else if let Some(name) = word.strip_prefix("-cl-std=") {
                version = language_version(name)?;
            } else if word == "-cl-denorms-are-zero" {
                options.flush_denormals = true;
            } else if FOR_CLANG.contains(&word) || is_warning_option(word) {
                options.for_clang.push(word.to_owned());
            } else if !WITHOUT_EFFECT.contains(&word) {
                return Err(invalid(format!("'{word}' is not a compile option")));
            }
        }
        // Clang does not know 3.1, which only makes optional parts of 3.0 required.
        if version.eq_ignore_ascii_case("CL3.1") {
            options.for_clang.push("-D__HEDDLE_OPENCL_C_3_1".into());
            version = "CL3.0";
        }
        options.for_clang.push(format!("-cl-std={version}"));
        if !words.iter().any(|word| word == "-Werror") {
            let lenient = ONCE_WARNINGS.iter().map(|warning| format!("-Wno-error={warning}"));
            options.for_clang.splice(0..0, lenient);
        }
        Ok(options)
    }
}

fn language_version(name: &str) -> Result<&str, Error> {
    match name.to_ascii_uppercase().as_str() {
        "CL1.0" | "CL1.1" | "CL1.2" | "CL2.0" | "CL3.0" | "CL3.1" => Ok(name),
        _ => Err(invalid(format!("'{name}' in '-cl-std={name}' is not a version of OpenCL C"))),
    }
}

fn is_warning_option(word: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-=+#".contains(letter);
    word.strip_prefix("-W").is_some_and(|name| name.chars().all(is_plain))
}

pub fn check_link_options(words: &[String], kind: ProgramKind) -> Result<(), Error> {
    for word in words {
        match word.as_str() {
            "-enable-link-options" if kind != ProgramKind::Library => {
                return Err(invalid(format!("'{word}' needs '-create-library'")));
            }
            "-create-library" | "-enable-link-options" => {}
            _ if FOR_LINKER.contains(&word.as_str()) => {}
            _ => return Err(invalid(format!("'{word}' is not a link option"))),
        }
    }
    Ok(())
}

fn invalid(message: String) -> Error {
    Error::new(Failure::InvalidOptions, message)
}
