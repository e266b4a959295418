//! Generated OpenCL C gives the same results at each stage of the compiler: imported, lowered and
//! as native code. So a failure names the first stage that went wrong.

mod isolate;
mod native;

use heddle_abi::{KERNEL_STACK_BYTES, ProgramKind};
use heddle_compiler::{Error, Generation, Report, Source, compile};
use heddle_kernelgen::{Campaign, KERNEL_NAME, Mismatch, Trial};

#[test]
fn native_code_agrees_with_the_interpreter() {
    let run = || {
        let campaign = Campaign { seeds: 0..44, lowerings: 2, targets: &native::targets() };
        campaign.run(|trial| isolate::in_child(|| check(trial)))
    };
    let thread = std::thread::Builder::new().stack_size(2 * KERNEL_STACK_BYTES).spawn(run);
    thread.unwrap().join().unwrap().unwrap_or_else(|report| panic!("{report}"));
}

fn check(trial: &Trial) -> Result<(), Mismatch> {
    let (source, mut report) = (trial.case.opencl(), Report::default());
    let program =
        compile(Source::new(source.as_bytes()), &[], ProgramKind::Executable, &mut report)
            .map_err(|error| format!("the source is refused: {}{}", report.log, error.log))?;
    let description = &program.kernels[0];
    let plan = trial.configuration.plan(trial.case, description);
    let generation =
        Generation::new(&program.portable, KERNEL_NAME, &plan.variant, trial.configuration.target);
    let failed = |error: Error| format!("the compiler fails: {}", error.log);

    let scalar = generation.scalar().map_err(failed)?;
    trial.check_kernel(&scalar.module, scalar.kernel)?;

    let lowered = generation.lowered().map_err(failed)?;
    let with_input = |mismatch: Mismatch| Mismatch {
        listing: format!("{}\n{}", scalar.module, mismatch.listing),
        ..mismatch
    };
    let code = (&lowered.module, lowered.entry, lowered.needs);
    trial.check_entry(code, description, &plan).map_err(with_input)?;

    let image = generation.image_of(&lowered).map_err(failed)?;
    trial.compare(&native::run(&image, trial, description, &plan)).map_err(|difference| Mismatch {
        summary: format!("the native code {difference}"),
        listing: lowered.module.to_string(),
    })
}
