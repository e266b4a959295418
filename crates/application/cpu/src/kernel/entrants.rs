//! The builds of one variant: the cost model's choice, and the rivals that have been tried since.
//!
//! The first rival takes the steady arguments as constants. Those after it are the champion in the
//! lowerings that the cost model could not rule out.

use std::sync::OnceLock;

use heddle_abi::{Image, Kernel, Lowering, Variant};
use heddle_runtime::{Error, log};

use super::contest::{Contest, Heat, MAX_ENTRANTS};
use super::native::Native;
use super::steady::{Steady, Values};

struct Entrant {
    native: Native,
    variant: Variant,
    assumed: Values,
    other_lowerings: Vec<Lowering>,
}

impl Entrant {
    fn load(image: &Image, variant: Variant, assumed: Values) -> Result<Self, Error> {
        let other_lowerings = image.rivals.lowerings.clone();
        Ok(Self { native: Native::load(image)?, variant, assumed, other_lowerings })
    }
}

pub(super) struct Entrants {
    kernel: String,
    /// The first is always there, and is right for all launches of the variant.
    built: [OnceLock<Entrant>; MAX_ENTRANTS],
    is_open: bool,
    steady: Steady,
    contest: Contest,
}

impl Entrants {
    pub(super) fn new(kernel: &Kernel, variant: &Variant, image: &Image) -> Result<Self, Error> {
        let mut built = <[OnceLock<_>; MAX_ENTRANTS]>::default();
        built[0] = Entrant::load(image, variant.clone(), Values::default())?.into();
        Ok(Self {
            kernel: kernel.name.clone(),
            built,
            is_open: !image.rivals.lowerings.is_empty() || !image.rivals.arguments.is_empty(),
            steady: Steady::new(kernel, &image.rivals.arguments),
            contest: Contest::new(image.bytes.len()),
        })
    }

    #[inline]
    fn entrant(&self, number: usize) -> &Entrant {
        self.built[number].get().expect("only what is built takes part")
    }

    #[inline]
    pub(super) fn first(&self) -> &Native {
        &self.entrant(0).native
    }

    /// Whether there may ever be a rival.
    pub(super) fn is_open(&self) -> bool {
        self.is_open
    }

    /// Has `generate` make the next rival, if one is due. The kernel does without one that fails.
    #[inline]
    pub(super) fn add_due_rival(&self, generate: impl FnOnce(&Variant) -> Result<Image, Error>) {
        if let Some(number) = self.contest.rival_due()
            && let Some((variant, assumed)) = self.next_rival()
        {
            match generate(&variant).and_then(|image| Entrant::load(&image, variant, assumed)) {
                Ok(entrant) => _ = self.built[number].set(entrant),
                Err(error) => log(format_args!("kernel {} lacks a rival: {error}", self.kernel)),
            }
        }
    }

    fn next_rival(&self) -> Option<(Variant, Values)> {
        let find = |variant: &Variant| {
            self.built.iter().filter_map(OnceLock::get).find(|it| it.variant == *variant)
        };
        let (mut special, steady) = (self.entrant(0).variant.clone(), self.steady.values());
        special.constants.extend(steady.constants());
        if find(&special).is_none() {
            return Some((special, steady));
        }
        let champion = &self.entrant(self.contest.champion()).variant;
        let base = find(&Variant { lowering: special.lowering, ..champion.clone() })?;
        let others = base.other_lowerings.iter();
        let mut others = others.map(|&lowering| Variant { lowering, ..base.variant.clone() });
        Some((others.find(|variant| find(variant).is_none())?, base.assumed.clone()))
    }

    /// The number of the best entrant that is right for these arguments.
    #[inline]
    fn champion(&self, block: &[u8]) -> usize {
        let number = self.contest.champion();
        if self.entrant(number).assumed.hold_in(block) {
            return number;
        }
        self.contest.crown(0);
        0
    }

    /// The champion for these arguments, and the challenger of the `heat` or else the champion again.
    #[inline]
    pub(super) fn runners(&self, block: &[u8], heat: Option<&Heat>) -> [&Native; 2] {
        let numbers = heat.map_or_else(|| [self.champion(block); 2], |heat| heat.runners);
        numbers.map(|number| &self.entrant(number).native)
    }

    /// The heat that a launch with these arguments is to be, if any.
    pub(super) fn next_heat(&self, block: &[u8]) -> Option<Heat> {
        self.steady.watch(block);
        let fits =
            |number: usize| self.built[number].get().is_some_and(|it| it.assumed.hold_in(block));
        self.contest.next_heat(self.champion(block), fits)
    }

    /// Takes note of a launch that could have been a heat, or was.
    pub(super) fn ran(&self, wall_ns: u64, heat: Option<&Heat>) {
        self.contest.ran_for(wall_ns);
        if let Some(heat) = heat
            && let Some(ratio) = self.contest.judge(heat)
        {
            let (name, variant) = (&self.kernel, &self.entrant(heat.runners[1]).variant);
            log(format_args!("kernel {name} takes {ratio:.2} of the time with {variant:?}"));
        }
    }
}
