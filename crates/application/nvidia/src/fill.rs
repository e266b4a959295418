//! Fills of the GPU's memory. The driver has them only for runs of short patterns, so others start
//! from one block, which is then doubled along each axis.

use heddle_runtime::{Error, Region, Size, join_rows};

use crate::driver::call;
use crate::stream::Open;
use crate::transfer::{INLINE_BYTES, copy_box, side};

pub(crate) fn issue(stream: &Open, to: &Region, size: Size, pattern: &[u8]) -> Result<(), Error> {
    let mut sides = [side(stream, to)?];
    let size =
        if size[0].is_multiple_of(pattern.len()) { join_rows(size, &mut sides) } else { size };
    let [to] = sides;
    if size.contains(&0) {
        return Ok(());
    }
    let address = to.address as u64;
    let repeats_after = |bytes: usize| {
        (0..pattern.len()).all(|at| pattern[at] == pattern[(at + bytes) % pattern.len()])
    };
    let mut filled = [size[0], 1, 1];
    // SAFETY: the runtime has checked that the region holds the box, and keeps it alive.
    unsafe {
        if repeats_after(1) {
            call!(stream, cuMemsetD8Async(address, pattern[0], size[0], stream.handle))?;
        } else if repeats_after(4) && (to.address | size[0]).is_multiple_of(4) {
            let word = u32::from_ne_bytes([0, 1, 2, 3].map(|at| pattern[at % pattern.len()]));
            call!(stream, cuMemsetD32Async(address, word, size[0] / 4, stream.handle))?;
        } else {
            let block =
                pattern.repeat(size[0].div_ceil(pattern.len()).min(INLINE_BYTES / pattern.len()));
            filled[0] = block.len().min(size[0]);
            stream.send(&block[..filled[0]], address)?;
        }
        for axis in 0..3 {
            while filled[axis] < size[axis] {
                let (mut origin, mut more) = ([0; 3], filled);
                (origin[axis], more[axis]) =
                    (filled[axis], filled[axis].min(size[axis] - filled[axis]));
                copy_box(stream, to, to.moved(origin), more)?;
                filled[axis] += more[axis];
            }
        }
    }
    Ok(())
}
