//! Memory, copies and fills on the real device, against a byte-by-byte model.

use std::collections::HashSet;
use std::sync::mpsc;

use fastrand::Rng;
use heddle_runtime::*;

fn device() -> &'static dyn Device {
    heddle_cpu::device().unwrap()
}

fn bytes_of(memory: &Memory) -> &[u8] {
    // SAFETY: the tests look only at memory that is initialized and that no command is using.
    unsafe { std::slice::from_raw_parts(memory.host_pointer().unwrap().as_ptr(), memory.size()) }
}

/// Random memory that holds a box of `size` at a random offset, often with gaps between its rows.
fn random_region(random: &mut Rng, size: [usize; 3]) -> (Memory, Region) {
    let mut gap = || if random.bool() { 0 } else { random.usize(1..70) };
    let (offset, row_pitch) = (gap(), size[0] + gap());
    let slice_pitch = row_pitch * size[1] + gap();
    let mut contents = vec![0; offset + slice_pitch * size[2] + 70];
    random.fill(&mut contents);
    let memory = Memory::allocate(device(), contents.len()).unwrap();
    // SAFETY: the memory is new, and this long.
    unsafe { memory.host_pointer().unwrap().as_ptr().copy_from(contents.as_ptr(), contents.len()) };
    (memory.clone(), Region { place: Place::Memory(memory), offset, row_pitch, slice_pitch })
}

fn row_starts(region: &Region, [_, rows, slices]: [usize; 3]) -> Vec<usize> {
    let start = |n| region.offset + n % rows * region.row_pitch + n / rows * region.slice_pitch;
    (0..rows * slices).map(start).collect()
}

/// Boxes that run on one thread, on several, and past the cache.
fn sizes(random: &mut Rng) -> Vec<[usize; 3]> {
    let cache = device().description().cache_bytes.min(64 << 20) as usize;
    let limits = [[40, 5, 4], [3000, 60, 6], [900_000, 3, 2]].into_iter().cycle().take(150);
    let sizes = limits.map(|limits| limits.map(|limit| random.usize(1..limit)));
    sizes.chain([[cache + 77, 1, 1], [1000, cache / 1000, 2]]).collect()
}

#[test]
fn a_copy_moves_its_box_and_nothing_else() {
    let mut random = Rng::with_seed(1);
    for size in sizes(&mut random) {
        let [(source, from), (target, to)] = [(); 2].map(|()| random_region(&mut random, size));
        let mut expected = bytes_of(&target).to_vec();
        for (from, to) in row_starts(&from, size).into_iter().zip(row_starts(&to, size)) {
            expected[to..][..size[0]].copy_from_slice(&bytes_of(&source)[from..][..size[0]]);
        }
        execute_now(device(), Command::Copy { from, to, size }).unwrap();
        assert!(bytes_of(&target) == expected, "{size:?}");
    }
}

#[test]
fn a_fill_repeats_its_pattern_in_each_row() {
    let mut random = Rng::with_seed(2);
    for mut size in sizes(&mut random) {
        let length = random.choice([1, 2, 3, 4, 12, 16, 127, 128]).unwrap();
        let pattern: Vec<_> = (0..length).map(|_| random.u8(..)).collect();
        size[0] = size[0].next_multiple_of(length);
        let (target, to) = random_region(&mut random, size);
        let (mut expected, row) = (bytes_of(&target).to_vec(), pattern.repeat(size[0] / length));
        for start in row_starts(&to, size) {
            expected[start..][..size[0]].copy_from_slice(&row);
        }
        execute_now(device(), Command::Fill { to, size, pattern: Pattern::new(&pattern) }).unwrap();
        assert!(bytes_of(&target) == expected, "{size:?} with {length}");
    }
}

#[test]
#[should_panic = "outside its memory"]
fn a_box_that_wraps_around_is_stopped() {
    let place = Place::Memory(Memory::allocate(device(), 64).unwrap());
    let to = Region { place, offset: 8, row_pitch: usize::MAX, slice_pitch: 0 };
    let _ =
        execute_now(device(), Command::Fill { to, size: [4, 2, 1], pattern: Pattern::new(&[0]) });
}

#[test]
fn buffers_are_aligned_and_large_ones_start_at_different_places_in_a_page() {
    let allocate = |size| Memory::allocate(device(), size).unwrap();
    assert!(
        [1, 100, 70_000, 3 << 20].map(allocate).iter().all(|memory| memory.address() % 128 == 0)
    );
    let places: HashSet<_> =
        [4 << 20; 8].map(allocate).iter().map(|m| m.address() % 4096).collect();
    assert!(places.len() > 4);
    assert!(matches!(Memory::allocate(device(), 1 << 60), Err(Error::OutOfMemory { .. })));
}

#[test]
fn destructors_wait_for_views_and_commands_and_run_newest_first() {
    let (sender, destroyed) = mpsc::channel();
    let memory = Memory::allocate(device(), 256).unwrap();
    let view = memory.view(128, 64);
    for (memory, name) in [(&memory, "old"), (&memory, "new"), (&view, "view")] {
        let sender = sender.clone();
        memory.on_destroy(move || sender.send(name).unwrap());
    }
    let (queue, gate) = (Queue::new(device(), Order::InOrder, false), Event::user());
    let to = Region::linear(Place::Memory(view), 0);
    let fill = Command::Fill { to, size: [64, 1, 1], pattern: Pattern::new(&[1]) };
    queue.enqueue(fill, std::slice::from_ref(&gate), Mode::default()).unwrap();
    drop(memory);
    assert_eq!(destroyed.try_iter().count(), 0);
    gate.resolve(Ok(()));
    queue.finish().unwrap();
    assert_eq!(destroyed.try_iter().collect::<Vec<_>>(), ["view", "new", "old"]);
}
