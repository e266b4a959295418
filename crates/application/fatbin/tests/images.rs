//! The images were made from `images/answer.ptx` by NVIDIA's `fatbinary` 12.4 and 13.0.

use std::fs;
use std::path::Path;

use heddle_fatbin::{Error, HEADER_BYTES, bundle, fat_binary_bytes, ptx_of};

const WITH_PTX: [&str; 4] =
    ["plain.fatbin", "nvcc-12.fatbin", "nvcc-13.fatbin", "nvcc-13-speed.fatbin"];

fn image(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/images").join(name)).unwrap()
}

#[test]
fn every_kind_of_compression_gives_the_text() {
    for name in WITH_PTX {
        let bytes = image(name);
        assert_eq!(fat_binary_bytes(&bytes[..HEADER_BYTES]), Ok(bytes.len()), "{name}");
        assert_eq!(ptx_of(&bytes).unwrap(), [image("answer.ptx")], "{name}");
    }
}

#[test]
fn the_nearest_architecture_is_chosen() {
    for (name, target) in [("for-75-80-90.fatbin", "sm_80"), ("for-86-90.fatbin", "sm_86")] {
        let text = ptx_of(&image(name)).unwrap().concat();
        assert!(String::from_utf8(text).unwrap().contains(target), "{name}");
    }
}

#[test]
fn machine_code_is_told_apart() {
    for name in ["machine-code.cubin", "machine-code.fatbin"] {
        assert_eq!(ptx_of(&image(name)), Err(Error::OnlyMachineCode), "{name}");
    }
}

#[test]
fn text_ends_at_a_zero() {
    assert_eq!(ptx_of(b".version 7.0\0rest").unwrap(), [&b".version 7.0"[..]]);
}

#[test]
fn a_bundle_keeps_its_texts_and_its_format() {
    let texts = [&b"first"[..], b"a second"];
    assert_eq!(ptx_of(&bundle(&texts)).unwrap(), texts);
    assert_eq!(bundle(&texts), image("bundle.fatbin"));
}

#[test]
fn an_entry_cannot_claim_more_than_the_limit() {
    let mut bytes = image("nvcc-13-speed.fatbin");
    bytes[HEADER_BYTES + 56..][..8].copy_from_slice(&(1u64 << 40).to_le_bytes());
    assert_eq!(ptx_of(&bytes), Err(Error::TooLarge));
}

#[test]
fn a_cut_image_is_refused_and_a_changed_one_does_no_harm() {
    let mut random = fastrand::Rng::with_seed(1);
    for name in WITH_PTX {
        let bytes = image(name);
        for end in 4..bytes.len() {
            assert!(matches!(ptx_of(&bytes[..end]), Err(Error::Damaged(_))), "{name} to {end}");
        }
        for _ in 0..2000 {
            let mut changed = bytes.clone();
            changed[random.usize(..bytes.len())] = random.u8(..);
            let texts = ptx_of(&changed).unwrap_or_default();
            assert!(texts.iter().all(|text| !text.contains(&0)), "{name}");
        }
    }
}
