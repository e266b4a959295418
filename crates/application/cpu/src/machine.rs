//! Describes the machine.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use heddle_abi::{DEFAULT_SUB_GROUP_SIZE, MAX_GROUP_ITEMS, MEMORY_ALIGN, SUB_GROUP_SIZES, Target};
use heddle_runtime::{Description, Kind, uuid_of};

use crate::arch;
use crate::settings::Settings;

/// A group's local memory should stay in the core's second-level cache.
const LOCAL_BYTES: u64 = 256 << 10;
/// For a system that does not say.
const USUAL_CACHE_BYTES: u64 = 8 << 20;

pub(crate) fn describe(settings: &Settings) -> Description {
    let processor = first_processor();
    let field = |name: &str| {
        let mut fields = processor.iter().filter_map(|line| line.split_once(':'));
        fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
    };
    let vendor = field("vendor_id").unwrap_or("Unknown");
    let name = field("model name").unwrap_or("CPU");
    let memory_bytes = memory_bytes();
    Description {
        kind: Kind::Cpu,
        name: name.into(),
        vendor: vendor.into(),
        vendor_id: arch::pci_vendor(vendor),
        uuid: uuid_of(name),
        compute_units: settings.threads as u32,
        clock_mhz: field("cpu MHz").and_then(|mhz| mhz.parse::<f64>().ok()).unwrap_or(0.0) as u32,
        memory_bytes,
        max_allocation_bytes: (memory_bytes / 2) & !(MEMORY_ALIGN as u64 - 1),
        cache_bytes: arch::last_cache_bytes().unwrap_or(USUAL_CACHE_BYTES),
        cache_line_bytes: arch::CACHE_LINE as u32,
        local_bytes: LOCAL_BYTES,
        max_group_items: MAX_GROUP_ITEMS,
        max_group_sides: [MAX_GROUP_ITEMS; 3],
        sub_group_size: DEFAULT_SUB_GROUP_SIZE,
        sub_group_sizes: &SUB_GROUP_SIZES,
        can_share_memory: true,
        memory_align: MEMORY_ALIGN,
        vector_bytes: settings.target.vector_bytes(),
        has_fma: settings.target >= Target::Avx2,
        instruction_set: settings.target.name().into(),
    }
}

/// Reading the other processors' sections too would take milliseconds on a large machine.
fn first_processor() -> Vec<String> {
    let Ok(file) = File::open("/proc/cpuinfo") else { return Vec::new() };
    let lines = BufReader::with_capacity(512, file).lines().map_while(Result::ok);
    lines.take_while(|line| !line.is_empty()).collect()
}

/// The machine's memory, or the least that a cgroup above this process allows.
fn memory_bytes() -> u64 {
    let system = rustix::system::sysinfo();
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let group = groups.lines().find_map(|line| line.strip_prefix("0::/")).unwrap_or("");
    let limit = |group: &Path| {
        let file = Path::new("/sys/fs/cgroup").join(group).join("memory.max");
        fs::read_to_string(file).ok()?.trim().parse::<u64>().ok()
    };
    let installed = system.totalram * u64::from(system.mem_unit);
    Path::new(group).ancestors().filter_map(limit).fold(installed, u64::min)
}
