//! The native code that one kernel has so far.
//!
//! The first launches get code for exactly their facts. As the list grows, new code assumes less,
//! and in the end nothing, so its length is bounded. Finding code takes no lock.

use std::iter;
use std::sync::{Arc, OnceLock};

use heddle_abi::Variant;

/// After this many local sizes, new ones share code that reads the size at run time.
const MAX_LOCAL_SIZES: usize = 4;
/// After this many variants, any code that is right will do, and at most one more is made.
const MAX_SPECIALIZED: usize = 24;

/// A list that only grows.
pub(super) struct Variants<C>(OnceLock<Box<Node<C>>>);

struct Node<C> {
    variant: Variant,
    code: Arc<C>,
    rest: Variants<C>,
}

impl<C> Variants<C> {
    pub(super) fn new() -> Self {
        Self(OnceLock::new())
    }

    fn nodes(&self) -> impl Iterator<Item = &Node<C>> {
        iter::successors(self.0.get(), |node| node.rest.0.get()).map(|node| &**node)
    }

    /// Threads that miss at once each make the code, so that none waits for a lock held by a build.
    pub(super) fn find_or_make<E>(
        &self,
        exact: &Variant,
        sees_groups: bool,
        make: impl FnOnce(&Variant) -> Result<C, E>,
    ) -> Result<Arc<C>, E> {
        let find = |wanted: &Variant| self.nodes().find(|node| node.variant == *wanted);
        if let Some(node) = find(exact) {
            return Ok(node.code.clone());
        }
        let wanted = if self.nodes().count() >= MAX_SPECIALIZED {
            if let Some(node) = self.nodes().find(|node| is_right_for(&node.variant, exact)) {
                return Ok(node.code.clone());
            }
            let local_size = exact.local_size.filter(|_| !sees_groups);
            Variant { local_size, lowering: exact.lowering, ..Variant::default() }
        } else {
            Variant {
                local_size: exact.local_size.filter(|size| self.admits(size)),
                ..exact.clone()
            }
        };
        match find(&wanted) {
            Some(node) => Ok(node.code.clone()),
            None => Ok(self.insert(&wanted, Arc::new(make(&wanted)?))),
        }
    }

    fn admits(&self, size: &[u32; 3]) -> bool {
        let mut sizes: Vec<_> = self.nodes().filter_map(|node| node.variant.local_size).collect();
        sizes.sort_unstable();
        sizes.dedup();
        sizes.len() < MAX_LOCAL_SIZES || sizes.contains(size)
    }

    fn insert(&self, variant: &Variant, code: Arc<C>) -> Arc<C> {
        let new = || Node { variant: variant.clone(), code: code.clone(), rest: Self::new() };
        let mut list = self;
        loop {
            let node = list.0.get_or_init(|| Box::new(new()));
            if node.variant == *variant {
                return node.code.clone();
            }
            list = &node.rest;
        }
    }
}

/// Whether all that `code` assumes is among the facts of `launch`.
fn is_right_for(code: &Variant, launch: &Variant) -> bool {
    let Variant {
        local_size,
        narrow_ids,
        zero_offset,
        disjoint_buffers,
        small_buffers,
        constants,
        extents: _,
        lowering: _,
    } = code;
    (local_size.is_none() || *local_size == launch.local_size)
        && (!narrow_ids || launch.narrow_ids)
        && (!zero_offset || launch.zero_offset)
        && (!disjoint_buffers || launch.disjoint_buffers)
        && (!small_buffers || launch.small_buffers)
        && constants.iter().all(|constant| launch.constants.contains(constant))
}
