//! Answers one request, even if the compiler itself goes wrong on the way.

use std::io::{self, Read, Write};
use std::panic;

use anyhow::Context;
use heddle_abi::{Failure, Request, Response};

pub fn one_request() -> anyhow::Result<()> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).context("cannot read the request")?;
    let request: Request = heddle_abi::decode(&bytes).context("cannot decode the request")?;

    panic::set_hook(Box::new(|panic| give_up(&panic.to_string())));
    heddle_llvm::on_fatal_error(give_up);
    send_and_exit(&heddle_compiler::respond(&request))
}

fn give_up(reason: &str) -> ! {
    send_and_exit(&Response {
        outcome: Err(Failure::Compiler),
        log: format!("error: Heddle's compiler failed: {reason}\n"),
        consulted: Vec::new(),
        repeatable: false,
    })
}

fn send_and_exit(response: &Response) -> ! {
    let mut output = io::stdout().lock();
    let sent = output.write_all(&heddle_abi::encode(response)).and_then(|()| output.flush());
    // SAFETY: this only ends the process, sparing the application the wait for LLVM's destructors.
    unsafe { libc::_exit(sent.is_err().into()) }
}
