//! Runs cases in the interpreter: as kernels, and lowered to entry points.

use heddle_abi::{Kernel, MEMORY_ALIGN, MEMORY_SLACK, Needs};
use heddle_ir::interpret::{Argument, Fault, Machine, Memory, Settings};
use heddle_ir::{FunctionId, Module};

use crate::case::Input;
use crate::configuration::range_bytes;
use crate::syntax::{Array, Number, encode_float};
use crate::{Buffer, Case, Direct, Mismatch, Plan, Trial};

/// Keeps kernels quick, and ends those that shrinking has made endless.
const MAX_KERNEL_STEPS: u64 = 600_000;
/// Other code counts as endless once it takes this many times the kernel's steps. One work-item may
/// have 64 lanes to itself, and each may be served on its own.
const MAX_SLOWDOWN: u64 = 400;

/// What the kernel leaves in each buffer that it may write.
pub struct Expected {
    contents: Vec<Vec<u8>>,
    written: Vec<Vec<bool>>,
    /// For every buffer, the offset past the last byte that the kernel touches.
    reaches: Vec<u64>,
    steps: u64,
}

impl Case {
    /// The one right outcome, or a fault if the kernel is undefined, races or runs too long.
    pub(crate) fn expected(&self) -> Result<Expected, Fault> {
        self.outcome(false)
    }

    /// Atomics never race, yet an edit can make their outcome depend on who comes first.
    pub(crate) fn ignores_order(&self, expected: &Expected) -> bool {
        self.outcome(true).is_ok_and(|backwards| backwards.contents == expected.contents)
    }

    fn outcome(&self, runs_backwards: bool) -> Result<Expected, Fault> {
        let Direct { module, kernel, .. } = self.ir();
        if let Err(error) = heddle_ir::verify(&module) {
            panic!("the generator's IR is malformed {error}\n{self}\n{module}");
        }
        let settings = Settings {
            is_strict: true,
            max_steps: MAX_KERNEL_STEPS,
            runs_backwards,
            ..Settings::default()
        };
        let mut machine = Machine::new(&module, settings);
        let addresses = self.allocate(&mut machine.memory, true);
        machine.run_kernel(kernel, &self.arguments(&addresses), self.range)?;
        Ok(Expected {
            steps: machine.steps(),
            contents: self.read_back(&machine.memory, &addresses)?,
            written: addresses.iter().map(|&address| machine.memory.written(address)).collect(),
            reaches: addresses.iter().map(|&address| machine.memory.reach(address)).collect(),
        })
    }

    /// The case with each buffer ending at its last byte in use, so that any overrun faults.
    pub(crate) fn trimmed(&self, expected: &Expected) -> Self {
        let mut case = self.clone();
        for (buffer, &reach) in case.buffers.iter_mut().zip(&expected.reaches) {
            if buffer.gap == 0 {
                buffer
                    .bytes
                    .truncate(reach.next_multiple_of(buffer.element.bytes().into()) as usize);
            }
        }
        case
    }

    fn allocate(&self, memory: &mut Memory, watches: bool) -> Vec<u64> {
        let allocate = |buffer: &Buffer| {
            let address = memory.allocate(&buffer.bytes, buffer.align);
            memory.insert_gap(address, buffer.halves().0.len() as u64, buffer.gap);
            if !buffer.is_written {
                memory.protect(address);
            } else if watches {
                memory.watch(address);
            }
            address
        };
        self.buffers.iter().map(allocate).collect()
    }

    fn arguments(&self, addresses: &[u64]) -> Vec<Argument> {
        let arguments = self.params.iter().map(|&(var, input)| match input {
            Input::Number(value) => {
                Argument::Value(vec![var.ty.encode(value).into(); var.ty.lanes as usize])
            }
            Input::Buffer { index, offset } => {
                Argument::Value(vec![(addresses[index] + offset).into()])
            }
            Input::Local { bytes } => Argument::Local { size: bytes, align: Array::ALIGN },
        });
        arguments.collect()
    }

    fn read_back(&self, memory: &Memory, addresses: &[u64]) -> Result<Vec<Vec<u8>>, Fault> {
        let read = |(buffer, &address): (&Buffer, _)| {
            memory.read(address, if buffer.is_written { buffer.size() } else { 0 })
        };
        Ok(self.buffers.iter().zip(addresses).map(read).collect::<Result<_, _>>()?)
    }
}

impl Trial<'_> {
    /// Interprets another form of the kernel.
    pub fn check_kernel(&self, module: &Module, kernel: FunctionId) -> Result<(), Mismatch> {
        self.check_interpreted(module, "the kernel", |machine| {
            // An optimizer may load early what it then ignores, which would look like a race.
            let addresses = self.case.allocate(&mut machine.memory, false);
            machine.run_kernel(kernel, &self.case.arguments(&addresses), self.case.range)?;
            Ok(addresses)
        })
    }

    /// Interprets a lowered kernel, calling its `entry` for each of the plan's boxes.
    pub fn check_entry(
        &self,
        (module, entry, needs): (&Module, FunctionId, Needs),
        kernel: &Kernel,
        plan: &Plan,
    ) -> Result<(), Mismatch> {
        self.check_interpreted(module, "the lowered code", |machine| {
            let memory = &mut machine.memory;
            let addresses = self.case.allocate(memory, true);
            let (block, local_bytes) = self.case.argument_block(kernel, &addresses);
            let [local, scratch] =
                [local_bytes, needs.scratch_bytes(plan.group_items())].map(|size| {
                    let slack = MEMORY_SLACK as u64;
                    memory.reserve(size + 2 * slack, MEMORY_ALIGN as u32) + slack
                });
            let launch = read_only(memory, &plan.launch_bytes(), 8);
            let arguments = read_only(memory, &block, MEMORY_ALIGN as u32);
            for &range in &plan.boxes {
                let range = read_only(&mut machine.memory, &range_bytes(range), 8);
                let pointers = [launch, arguments, range, local, scratch];
                machine.call(entry, &pointers.map(|pointer| vec![pointer.into()]))?;
            }
            Ok(addresses)
        })
    }

    fn check_interpreted(
        &self,
        module: &Module,
        what: &str,
        run: impl FnOnce(&mut Machine) -> Result<Vec<u64>, Fault>,
    ) -> Result<(), Mismatch> {
        let check = || {
            heddle_ir::verify(module).map_err(|error| format!("is malformed {error}"))?;
            let max_steps = (self.expected.steps + 100) * MAX_SLOWDOWN;
            let settings = Settings { max_steps, ..Settings::default() };
            let mut machine = Machine::new(module, settings);
            let faults = |fault| format!("faults: {fault}");
            let addresses = run(&mut machine).map_err(faults)?;
            self.compare(&self.case.read_back(&machine.memory, &addresses).map_err(faults)?)?;
            // Even a store of the old value would race with the thread that owns the byte.
            for (buffer, (&address, owned)) in
                addresses.iter().zip(&self.expected.written).enumerate()
            {
                let written = machine.memory.written(address);
                if let Some(byte) = written.iter().zip(owned).position(|(it, owned)| it > owned) {
                    return Err(format!("rewrites byte {byte} of buffer {buffer}"));
                }
            }
            Ok(())
        };
        let mismatch =
            |text| Mismatch { summary: format!("{what} {text}"), listing: module.to_string() };
        check().map_err(mismatch)
    }

    /// Compares the buffers that the kernel may write. All NaNs count as one.
    pub fn compare(&self, contents: &[impl AsRef<[u8]>]) -> Result<(), String> {
        let pairs = contents.iter().zip(&self.expected.contents);
        for (index, (buffer, (found, expected))) in self.case.buffers.iter().zip(pairs).enumerate()
        {
            let found = elements(buffer, found.as_ref());
            let pairs = found.zip(elements(buffer, expected)).enumerate();
            let mut wrong = pairs.filter(|(_, (found, expected))| found != expected);
            if let Some((element, (found, expected))) = wrong.next() {
                let (ty, others) = (buffer.element, wrong.count());
                return Err(format!(
                    "leaves {found:#x} for {expected:#x} in {ty} {element} of buffer {index}, \
                     and {others} more that differ"
                ));
            }
        }
        Ok(())
    }
}

fn read_only(memory: &mut Memory, bytes: &[u8], align: u32) -> u64 {
    let address = memory.allocate(bytes, align);
    memory.protect(address);
    address
}

fn elements(buffer: &Buffer, bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.chunks(buffer.element.bytes() as usize).map(|bytes| {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match buffer.element.number {
            Number::Float(width)
                if bits & !(1 << (width - 1)) > encode_float(f64::INFINITY, width) =>
            {
                encode_float(f64::NAN, width)
            }
            _ => bits,
        }
    })
}
