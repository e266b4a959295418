//! Each lowering of a generated kernel does what the kernel does, as the interpreter runs both.

use heddle_abi::Target;
use heddle_kernelgen::{Campaign, Direct};
use heddle_spmd::{Job, lower};

#[test]
fn lowered_code_agrees_with_the_interpreter() {
    let targets = &Target::ALL;
    let outcome = Campaign { seeds: 0..200, lowerings: 11, targets }.run(|trial| {
        let Direct { module, kernel, description } = trial.case.ir();
        let plan = trial.configuration.plan(trial.case, &description);
        let (variant, target) = (&plan.variant, trial.configuration.target);
        let job =
            Job { kernel, description: &description, variant, target, crosses_objects: false };
        let lowered = lower(module, &job).map_err(|error| error.to_string())?;
        trial.check_entry((&lowered.module, lowered.entry, lowered.needs), &description, &plan)
    });
    outcome.unwrap_or_else(|report| panic!("{report}"));
}
