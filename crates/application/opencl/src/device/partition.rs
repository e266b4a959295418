//! Sub-devices. Each takes a run of its parent's compute units.

use std::slice;

use heddle_runtime::Domain;
use opencl_sys::*;

use super::Device;
use crate::edge::*;

/// In the order that `CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE` tries them.
const DOMAINS: [(cl_device_affinity_domain, Domain); 5] = [
    (CL_DEVICE_AFFINITY_DOMAIN_NUMA, Domain::Node),
    (CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, Domain::Cache(4)),
    (CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE, Domain::Cache(3)),
    (CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE, Domain::Cache(2)),
    (CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE, Domain::Cache(1)),
];

/// One way to divide a device.
pub enum Scheme<'a> {
    Equally(isize),
    Counts(&'a [isize]),
    Domain(cl_device_affinity_domain),
}

impl FromC for Scheme<'_> {
    type C = *const cl_device_partition_property;

    unsafe fn from_c(raw: Self::C, name: &'static str) -> ClResult<Self> {
        require!(!raw.is_null(), CL_INVALID_VALUE, "{name} is null");
        // SAFETY: the list goes on up to its terminator, and nothing past that is read.
        let entry = |index| unsafe { raw.add(index).read() };
        let scheme = match entry(0) {
            CL_DEVICE_PARTITION_EQUALLY => Self::Equally(entry(1)),
            CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN => Self::Domain(entry(1) as u64),
            CL_DEVICE_PARTITION_BY_COUNTS => {
                let length = (1..).take_while(|&index| entry(index) != 0).count();
                // SAFETY: those entries have just been read.
                return Ok(Self::Counts(unsafe { slice::from_raw_parts(raw.add(1), length) }));
            }
            other => refuse!(CL_INVALID_VALUE, "{name} has the unknown scheme {other:#x}"),
        };
        require!(entry(1) != 0, CL_INVALID_VALUE, "the scheme in {name} has no value");
        require!(entry(2) == 0, CL_INVALID_VALUE, "{name} goes on after its first scheme");
        Ok(scheme)
    }
}

impl Device {
    pub(super) fn is_divisible(&self) -> bool {
        !self.is_gpu() && self.description().compute_units > 1
    }

    /// The answer to `CL_DEVICE_PARTITION_PROPERTIES`.
    pub(super) fn schemes(&self) -> Vec<cl_device_partition_property> {
        if !self.is_divisible() {
            return vec![0];
        }
        let mut schemes = vec![CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS];
        schemes.extend(self.divisions().next().map(|_| CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN));
        schemes
    }

    /// The answer to `CL_DEVICE_PARTITION_AFFINITY_DOMAIN`.
    pub(super) fn affinity_domains(&self) -> cl_device_affinity_domain {
        let next = CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
        self.divisions().fold(0, |all, (domain, _)| all | domain | next)
    }

    /// The domains that divide this device, each with the sizes of its parts.
    fn divisions(&self) -> impl Iterator<Item = (cl_device_affinity_domain, Vec<u32>)> {
        let all = DOMAINS.into_iter().map(|(bit, domain)| (bit, self.inner.runs_sharing(domain)));
        all.filter(|(_, sizes)| sizes.len() > 1)
    }

    /// The sizes of the parts, and the properties that they report.
    fn divide(&self, scheme: Scheme) -> ClResult<(Vec<u32>, Vec<cl_device_partition_property>)> {
        let units = self.description().compute_units;
        let checked = |counts: &[isize]| {
            let total = counts.iter().fold(0, |total: isize, &count| total.saturating_add(count));
            require!(
                counts.iter().all(|&count| count > 0) && (1..=units as isize).contains(&total),
                CL_INVALID_DEVICE_PARTITION_COUNT,
                "properties asks for {counts:?} compute units, and in_device has {units}"
            );
            require!(
                counts != [units as isize],
                CL_DEVICE_PARTITION_FAILED,
                "a sub-device must have fewer compute units than in_device's {units}"
            );
            Ok(Vec::from_iter(counts.iter().map(|&count| count as u32)))
        };
        Ok(match scheme {
            Scheme::Equally(count) => (
                checked(&[count])?.repeat(units as usize / count as usize),
                vec![CL_DEVICE_PARTITION_EQUALLY, count, 0],
            ),
            Scheme::Counts(counts) => {
                (checked(counts)?, [&[CL_DEVICE_PARTITION_BY_COUNTS], counts, &[0, 0]].concat())
            }
            Scheme::Domain(wanted) => {
                let is_any = wanted == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
                let found = self.divisions().find(|&(domain, _)| is_any || domain == wanted);
                let Some((domain, sizes)) = found else {
                    let is_known = is_any || DOMAINS.iter().any(|&(domain, _)| domain == wanted);
                    require!(is_known, CL_INVALID_VALUE, "{wanted:#x} is not an affinity domain");
                    refuse!(
                        CL_DEVICE_PARTITION_FAILED,
                        "the affinity domain does not divide in_device"
                    );
                };
                (sizes, vec![CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain as isize, 0])
            }
        })
    }
}

#[cl_entry(clCreateSubDevices)]
fn create(
    in_device: Handle<Device>,
    properties: Scheme,
    out_devices: ListOut<cl_device_id>,
) -> ClResult<()> {
    let (sizes, partition) = in_device.divide(properties)?;
    require!(
        out_devices.capacity().is_none_or(|capacity| capacity >= sizes.len()),
        CL_INVALID_VALUE,
        "num_devices is less than the partition's {}",
        sizes.len()
    );
    let (mut parts, mut start) = (Vec::new(), 0);
    for size in sizes {
        let Some(inner) = in_device.inner.part(start..start + size) else {
            refuse!(CL_DEVICE_PARTITION_FAILED, "the system does not say where in_device runs");
        };
        let (parent, partition) = (Some(in_device.share()), partition.as_slice().into());
        parts.push(Shared::new(Device { inner, parent, partition }));
        start += size;
    }
    out_devices.put(parts.into_iter().map(Shared::hand_over));
    Ok(())
}
