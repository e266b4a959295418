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
pub struct Variants<C>(OnceLock<Box<Node<C>>>);

struct Node<C> {
    variant: Variant,
    code: Arc<C>,
    rest: Variants<C>,
}

impl<C> Default for Variants<C> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<C> Variants<C> {
    fn nodes(&self) -> impl Iterator<Item = &Node<C>> {
        iter::successors(self.0.get(), |node| node.rest.0.get()).map(|node| &**node)
    }

    /// Threads that miss at once each make the code, so that none waits for a lock held by a build.
    pub fn find_or_make<E>(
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
        let new = || Node { variant: variant.clone(), code: code.clone(), rest: Self::default() };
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
        whole_groups,
        disjoint_buffers,
        small_buffers,
        small_reach,
        constants,
        extents: _,
        lowering: _,
    } = code;
    (local_size.is_none() || *local_size == launch.local_size)
        && (!narrow_ids || launch.narrow_ids)
        && (!zero_offset || launch.zero_offset)
        && (!whole_groups || launch.whole_groups)
        && (!disjoint_buffers || launch.disjoint_buffers)
        && (!small_buffers || launch.small_buffers)
        && (!small_reach || launch.small_reach)
        && constants.iter().all(|constant| launch.constants.contains(constant))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The code for a launch, where code is the variant that it was made for.
    fn code_for(variants: &Variants<Variant>, launch: &Variant) -> Arc<Variant> {
        variants.find_or_make(launch, true, |variant| Ok::<_, ()>(variant.clone())).unwrap()
    }

    #[test]
    fn the_first_local_sizes_get_their_own_code_and_later_ones_share() {
        let variants = Variants::default();
        let sizes = [1, 2, 3, 4, 5, 6, 2].map(|size| {
            let launch = Variant { local_size: Some([size, 1, 1]), ..Variant::default() };
            code_for(&variants, &launch).local_size.map(|size| size[0])
        });
        assert_eq!(sizes, [Some(1), Some(2), Some(3), Some(4), None, None, Some(2)]);
        assert_eq!(variants.nodes().count(), 5);
    }

    #[test]
    fn code_never_assumes_what_is_false_and_there_is_only_so_much() {
        let mut random = fastrand::Rng::with_seed(1);
        let variants = Variants::default();
        for _ in 0..3000 {
            let launch = Variant {
                local_size: Some([random.u32(1..8), 1, 1]),
                narrow_ids: random.bool(),
                zero_offset: random.bool(),
                whole_groups: random.bool(),
                disjoint_buffers: random.bool(),
                small_buffers: random.bool(),
                small_reach: random.bool(),
                constants: vec![(0, random.u32(0..3))],
                ..Variant::default()
            };
            let code = code_for(&variants, &launch);
            let flags = |v: &Variant| {
                [
                    v.narrow_ids,
                    v.zero_offset,
                    v.whole_groups,
                    v.disjoint_buffers,
                    v.small_buffers,
                    v.small_reach,
                ]
            };
            assert!(
                flags(&code)
                    .into_iter()
                    .zip(flags(&launch))
                    .all(|(assumed, holds)| holds || !assumed)
            );
            assert!([None, launch.local_size].contains(&code.local_size));
            assert!(code.constants.is_empty() || code.constants == launch.constants);
        }
        assert_eq!(variants.nodes().count(), MAX_SPECIALIZED + 1);
    }
}
