//! The lasting format of program binaries.

use heddle_runtime::abi::ProgramKind;
use heddle_runtime::{Binary, BinaryError};

/// Where the checksum and the body start.
const CHECKSUM: usize = 12;
const BODY: usize = 44;

fn example() -> Binary {
    let options = vec!["-D".into(), "N=é".into()];
    Binary { kind: ProgramKind::Library, options, portable: b"code".as_slice().into() }
}

fn with_body(body: &[u8]) -> Vec<u8> {
    [b"\x89HEDDLE\n\x01\0\0\0".as_slice(), blake3::hash(body).as_bytes(), body].concat()
}

#[test]
fn the_layout_is_the_documented_one() {
    let body = b"\x01\0\0\0\x02\0\0\0\0\0\0\0\x02\0\0\0\0\0\0\0-D\x04\0\0\0\0\0\0\0N=\xc3\xa9\
        \x04\0\0\0\0\0\0\0code";
    assert_eq!(example().encode(), with_body(body));
    assert_eq!(Binary::decode(&with_body(body)), Ok(example()));
}

#[test]
fn each_cut_and_each_changed_bit_is_noticed() {
    let good = example().encode();
    assert!((0..good.len()).all(|length| Binary::decode(&good[..length]).is_err()));
    for bit in 0..good.len() * 8 {
        let mut bad = good.clone();
        bad[bit / 8] ^= 1 << (bit % 8);
        match (bit / 8, Binary::decode(&bad).unwrap_err()) {
            (..8, BinaryError::Foreign)
            | (8..CHECKSUM, BinaryError::UnknownVersion(_))
            | (CHECKSUM.., BinaryError::Damaged) => {}
            (byte, error) => panic!("byte {byte}: {error}"),
        }
    }
}

#[test]
fn any_body_with_a_right_checksum_is_refused_or_read_exactly() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..50_000 {
        let mut body = example().encode().split_off(BODY);
        for _ in 0..random.u32(1..4) {
            let at = random.usize(..body.len());
            match random.u32(..4) {
                0 => drop(body.remove(at)),
                1 => body.insert(at, random.u8(..)),
                2 => body[at] = random.u8(..6),
                _ => body[at..].iter_mut().take(8).for_each(|byte| *byte = 0xff),
            }
        }
        let bytes = with_body(&body);
        if let Ok(binary) = Binary::decode(&bytes) {
            assert_eq!(binary.encode(), bytes);
            accepted += 1;
        }
    }
    assert!(accepted > 100);
}
