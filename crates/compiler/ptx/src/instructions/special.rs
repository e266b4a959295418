//! The special registers.

use heddle_abi::WARP_SIZE;
use heddle_ir::{Binary, Cast, Op, Query, Type, Value};

use super::host;
use crate::error::Result;
use crate::function::Register;
use crate::operand::lane_named;
use crate::step::Step;
use crate::syntax::Name;

/// As on a GPU of compute capability 8.0.
const WARPS_PER_PROCESSOR: i64 = 64;

impl Step<'_, '_> {
    pub fn special_register(&mut self, Name { text, selector, .. }: Name) -> Result<Value> {
        let query = match text {
            "%tid" => Some(Query::LocalId),
            "%ntid" => Some(Query::LocalSize),
            "%ctaid" => Some(Query::GroupId),
            "%nctaid" => Some(Query::GroupCount),
            _ => None,
        };
        match (query, selector.map(lane_named)) {
            (Some(_), Some(Some(3))) => Ok(self.b.int(Type::I32, 0)),
            (Some(query), Some(Some(axis))) => Ok(self.query(query, axis as u8)),
            (None, None) => self.scalar_register(text),
            _ if text.contains("cluster") => Err(self.unsupported(format_args!("'{text}'"))),
            _ => Err(self.invalid(format_args!("'{text}' is not declared, or lacks a selector"))),
        }
    }

    fn scalar_register(&mut self, name: &str) -> Result<Value> {
        let numbered = name.trim_end_matches("_64").trim_end_matches(|c: char| c.is_ascii_digit());
        Ok(match name {
            "%laneid" => self.lane(),
            "%warpid" => {
                let thread = self.linear_thread();
                self.b.binary_with(Binary::UDiv, thread, WARP_SIZE.into())
            }
            "%lanemask_eq" => self.shifted_by_lane(1),
            "%lanemask_ge" => self.shifted_by_lane(-1),
            "%lanemask_gt" => self.shifted_by_lane(-2),
            "%lanemask_lt" | "%lanemask_le" => {
                let others = self.shifted_by_lane(if name.ends_with("lt") { -1 } else { -2 });
                self.b.not(others)
            }
            "%nwarpid" => self.b.int(Type::I32, WARPS_PER_PROCESSOR),
            // Blocks may share a processor, so all may say that they run on the only one.
            "%smid" => self.b.int(Type::I32, 0),
            "%nsmid" => self.b.int(Type::I32, 1),
            "%reserved_smem_offset_1" => {
                let reserved = self.linked.shared.reserved();
                self.shared_offset(reserved)
            }
            "%dynamic_smem_size" => self.frame.dynamic_bytes,
            "%total_smem_size" => {
                let start = self.get(Register::DYNAMIC_START);
                self.b.binary(Binary::Add, start, self.frame.dynamic_bytes)
            }
            "%clock64" | "%globaltimer" => host::clock(self),
            "%clock" | "%globaltimer_lo" | "%clock_hi" | "%globaltimer_hi" => {
                let time = host::clock(self);
                let half = self.b.binary_with(
                    Binary::LShr,
                    time,
                    if name.ends_with("hi") { 32 } else { 0 },
                );
                self.b.cast(Cast::Trunc, half, Type::I32)
            }
            // The manual leaves what these hold to the driver.
            _ if matches!(numbered, "%envreg" | "%pm") => self.b.int(Type::I64, 0),
            _ if matches!(name, "%gridid" | "%current_graph_exec")
                || name.contains("cluster")
                || name.contains("_smem_") =>
            {
                return Err(self.unsupported(format_args!("'{name}'")));
            }
            _ => return Err(self.invalid(format_args!("'{name}' is not declared"))),
        })
    }

    fn query(&mut self, query: Query, axis: u8) -> Value {
        let answer = self.b.value(Op::Query(query, axis), &[], Type::I64);
        self.b.cast(Cast::Trunc, answer, Type::I32)
    }

    pub(super) fn block_threads(&mut self) -> Value {
        let [x, y, z] = [0, 1, 2].map(|axis| self.query(Query::LocalSize, axis));
        let layer = self.b.binary(Binary::Mul, x, y);
        self.b.binary(Binary::Mul, layer, z)
    }

    fn linear_thread(&mut self) -> Value {
        let layer = self.query(Query::LocalId, 2);
        [1, 0].into_iter().fold(layer, |outer, axis| {
            let (size, id) = (self.query(Query::LocalSize, axis), self.query(Query::LocalId, axis));
            let before = self.b.binary(Binary::Mul, outer, size);
            self.b.binary(Binary::Add, before, id)
        })
    }

    /// Asking the sub-group would tie the kernel to rows of one warp, even if it needs none.
    fn lane(&mut self) -> Value {
        let thread = self.linear_thread();
        self.b.binary_with(Binary::And, thread, i64::from(WARP_SIZE) - 1)
    }

    fn shifted_by_lane(&mut self, bits: i64) -> Value {
        let (bits, lane) = (self.b.int(Type::I32, bits), self.lane());
        self.b.binary(Binary::Shl, bits, lane)
    }
}
