//! Links ELF objects into a flat image that imports nothing.

use std::collections::HashMap;

use heddle_abi::{Failure, Image, KERNEL_STACK_BYTES, Needs};
use object::{
    Object, ObjectSection, ObjectSymbol, RelocationKind, RelocationTarget, SectionFlags, elf,
};

use crate::error::{Error, FailAs};

/// The stack that is left for the caller's frames, and for `printf`.
const STACK_RESERVE: u64 = 256 << 10;

/// Code reaches its constants by 32-bit distances.
const IMAGE_LIMIT: u64 = 1 << 30;

#[derive(Default)]
pub struct Linker {
    bytes: Vec<u8>,
    exported: HashMap<String, u64>,
    fixups: Vec<Fixup>,
    /// The sum of all frames. Without recursion, no chain of calls needs more.
    stack_bytes: u64,
}

/// A place that is to hold a target's position plus an addend.
struct Fixup {
    place: usize,
    form: Form,
    target: Target,
    addend: i64,
}

enum Form {
    /// 32 bits, counted from the place itself.
    Distance,
    /// 64 bits, which the host completes.
    Address,
}

enum Target {
    Placed(u64),
    Named(String),
}

impl Linker {
    pub fn add(&mut self, object: &[u8]) -> Result<(), Error> {
        let object = object::File::parse(object).fail_as(Failure::Compiler)?;
        let mut starts = HashMap::new();
        for section in object.sections() {
            if let Some(start) = self.place(&section)? {
                starts.insert(section.index(), start);
            }
        }
        let position = |symbol: &object::Symbol| {
            Some(starts.get(&symbol.section_index()?)? + symbol.address())
        };
        let name =
            |symbol: &object::Symbol| symbol.name().map(str::to_owned).fail_as(Failure::Compiler);

        for symbol in object.symbols().filter(ObjectSymbol::is_global) {
            if let Some(position) = position(&symbol) {
                self.exported.insert(name(&symbol)?, position);
            }
        }
        for section in object.sections() {
            let Some(start) = starts.get(&section.index()) else { continue };
            for (offset, relocation) in section.relocations() {
                let unsupported = || internal(format!("cannot apply {relocation:?}"));
                let form = match (relocation.kind(), relocation.size()) {
                    (RelocationKind::Relative | RelocationKind::PltRelative, 32) => Form::Distance,
                    (RelocationKind::Absolute, 64) => Form::Address,
                    _ => return Err(unsupported()),
                };
                let RelocationTarget::Symbol(symbol) = relocation.target() else {
                    return Err(unsupported());
                };
                let symbol = object.symbol_by_index(symbol).fail_as(Failure::Compiler)?;
                let target = match position(&symbol) {
                    Some(position) => Target::Placed(position),
                    None => Target::Named(name(&symbol)?),
                };
                let place = (start + offset) as usize;
                self.fixups.push(Fixup { place, form, target, addend: relocation.addend() });
            }
        }
        Ok(())
    }

    /// Appends a section that the code needs, and says where it starts.
    fn place(&mut self, section: &object::Section) -> Result<Option<u64>, Error> {
        let name = section.name().fail_as(Failure::Compiler)?;
        let data = section.data().fail_as(Failure::Compiler)?;
        let has = |flag: u32| matches!(section.flags(), SectionFlags::Elf { sh_flags } if sh_flags & u64::from(flag) != 0);
        if name == ".stack_sizes" {
            self.stack_bytes = frame_sizes(data).fold(self.stack_bytes, u64::saturating_add);
        }
        if !has(elf::SHF_ALLOC) || name == ".eh_frame" {
            return Ok(None);
        }
        // Only relocation writes to `.data.rel.ro`.
        if has(elf::SHF_WRITE) && section.size() > 0 && !name.starts_with(".data.rel.ro") {
            let message = "variables at program scope must be in the constant address space";
            return Err(Error::new(Failure::InvalidProgram, message));
        }
        let start = (self.bytes.len() as u64).next_multiple_of(section.align().max(1));
        if start + section.size() > IMAGE_LIMIT {
            let message = format!("the kernel's code and constants pass {} GiB", IMAGE_LIMIT >> 30);
            return Err(Error::new(Failure::OutOfResources, message));
        }
        self.bytes.resize(start as usize, 0);
        self.bytes.extend(data);
        self.bytes.resize((start + section.size()) as usize, 0);
        Ok(Some(start))
    }

    /// A symbol that some object names and none defines.
    pub fn undefined_symbol(&self) -> Option<String> {
        self.fixups.iter().find_map(|fixup| match &fixup.target {
            Target::Named(name) if !self.exported.contains_key(name) => Some(name.clone()),
            _ => None,
        })
    }

    pub fn finish(mut self, entry: &str, needs: Needs) -> Result<Image, Error> {
        let available = KERNEL_STACK_BYTES as u64 - STACK_RESERVE;
        if self.stack_bytes > available {
            let message = format!(
                "the kernel needs {} bytes of stack for private memory, and there are {available}",
                self.stack_bytes
            );
            return Err(Error::new(Failure::OutOfResources, message));
        }

        let exported = |name: &str| {
            self.exported.get(name).copied().ok_or_else(|| internal(format!("no symbol '{name}'")))
        };
        let mut relocations = Vec::new();
        for Fixup { place, form, target, addend } in &self.fixups {
            let position = match target {
                Target::Placed(position) => *position,
                Target::Named(name) => exported(name)?,
            };
            let value = position as i64 + addend;
            let at_place = &mut self.bytes[*place..];
            match form {
                Form::Distance => {
                    let distance =
                        i32::try_from(value - *place as i64).fail_as(Failure::Compiler)?;
                    at_place[..4].copy_from_slice(&distance.to_le_bytes());
                }
                Form::Address => {
                    at_place[..8].copy_from_slice(&value.to_le_bytes());
                    relocations.push(*place as u32);
                }
            }
        }
        Ok(Image {
            entry: exported(entry)? as u32,
            bytes: self.bytes.into(),
            relocations,
            needs,
            checks: None,
            rivals: Default::default(),
        })
    }
}

/// Each record is a function's address and then its frame's size, as a LEB128 number.
fn frame_sizes(section: &[u8]) -> impl Iterator<Item = u64> {
    let mut rest = object::Bytes(section);
    std::iter::from_fn(move || rest.skip(8).and_then(|()| rest.read_uleb128()).ok())
}

fn internal(message: String) -> Error {
    Error::new(Failure::Compiler, format!("linking native code: {message}"))
}
