//! A few thousand seeded mutations of each reader's samples.

use std::panic;

use fastrand::Rng;
use heddle_fuzz::READERS;

const MUTANTS: u64 = 4000;

#[test]
fn readers_survive_mutated_samples() {
    for reader in READERS {
        let samples = reader.samples();
        let is_accepted = |&seed: &u64| {
            let mutant = mutant(&samples, &mut Rng::with_seed(seed));
            let outcome = panic::catch_unwind(|| (reader.read)(&mutant));
            outcome.unwrap_or_else(|_| panic!("{}: {}", reader.name, mutant.escape_ascii()))
        };
        let accepted = (0..MUTANTS).filter(is_accepted).count() as u64;
        let gets_past_first_checks = (MUTANTS / 100..MUTANTS).contains(&accepted);
        assert!(gets_past_first_checks, "{} accepted {accepted} mutants", reader.name);
    }
}

fn mutant(samples: &[Vec<u8>], random: &mut Rng) -> Vec<u8> {
    let mut bytes = random.choice(samples).unwrap().clone();
    for _ in 0..random.u32(1..4) {
        let at = random.usize(..bytes.len());
        match random.u32(..4) {
            0 => bytes[at] ^= 1 << random.u32(..8),
            1 => bytes[at] = random.choice([0, 1, 0x7f, 0x80, 0xff]).unwrap(),
            // Another word or another line tends to keep text readable.
            kind => {
                let is_inside =
                    [u8::is_ascii_alphanumeric, |byte: &u8| *byte != b'\n'][kind as usize - 2];
                let other = run_around(&bytes, random.usize(..bytes.len()), is_inside);
                let other = bytes[other].to_vec();
                bytes.splice(run_around(&bytes, at, is_inside), other);
            }
        }
    }
    bytes
}

fn run_around(bytes: &[u8], at: usize, is_inside: fn(&u8) -> bool) -> std::ops::Range<usize> {
    let before = bytes[..at].iter().rev().take_while(|byte| is_inside(byte)).count();
    at - before..at + bytes[at..].iter().take_while(|byte| is_inside(byte)).count().max(1)
}
