//! One request to a compiler process, and its answer.
//!
//! The compiler's standard streams are sockets. Unlike a pipe, a socket can be written without the
//! risk of SIGPIPE, and can be ended even if the host has forked and copied its descriptor.

use std::io::{self, Read};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::thread;

use rustix::io::{fcntl_dupfd_cloexec, retry_on_intr};
use rustix::net::{SendFlags, send};

use crate::Client;
use crate::supervisor::{self, Ending};

/// How much of the compiler's standard error goes into a log.
const COMPLAINT_BYTES: u64 = 16 << 10;

/// Each message continues "the compiler ...".
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("could not be run: {0}")]
    Io(#[from] io::Error),
    #[error("passed its time limit of {0} seconds")]
    TimeLimit(u64),
    #[error("{how} (its memory limit is {megabytes} MiB)\n{complaint}")]
    Died { how: String, megabytes: u64, complaint: String },
    #[error("gave an answer that cannot be read; it may belong to another release")]
    Unreadable,
}

pub(crate) fn run(client: &Client, request: &[u8]) -> Result<Vec<u8>, Error> {
    let (data, their_data) = socket_pair()?;
    let (errors, their_errors) = socket_pair()?;
    let supervise = || {
        let ending = supervisor::run(client, their_data.as_fd(), their_errors.as_fd());
        their_data.shutdown(Shutdown::Both).and(their_errors.shutdown(Shutdown::Both)).and(ending)
    };
    let (ending, answer, complaint) = thread::scope(|scope| {
        let builder = || thread::Builder::new().name("heddle-build".into());
        let complaint = builder().spawn_scoped(scope, || read_complaint(&errors))?;
        let ending = builder().spawn_scoped(scope, supervise).inspect_err(|_| {
            // Lets the first thread end.
            let _ = their_errors.shutdown(Shutdown::Both);
        })?;
        let answer = converse(&data, request);
        let ending = ending.join().expect("supervising does not panic")?;
        io::Result::Ok((ending, answer, complaint.join().expect("reading does not panic")?))
    })?;
    let how = match ending {
        Ending::Exited(0) => return Ok(answer?),
        Ending::Exited(status) => format!("ended with status {status}"),
        Ending::Killed(libc::SIGALRM) => return Err(Error::TimeLimit(client.time_limit.as_secs())),
        Ending::Killed(signal) => format!("crashed with signal {signal}"),
    };
    Err(Error::Died { how, megabytes: client.memory_limit >> 20, complaint })
}

/// Keeps clear of descriptors 0 to 2, which a host may have closed and still write to.
fn socket_pair() -> io::Result<(UnixStream, UnixStream)> {
    let raise = |socket| fcntl_dupfd_cloexec(socket, 3).map(UnixStream::from);
    let (ours, theirs) = UnixStream::pair()?;
    Ok((raise(ours)?, raise(theirs)?))
}

fn converse(mut socket: &UnixStream, mut request: &[u8]) -> io::Result<Vec<u8>> {
    while !request.is_empty() {
        request = &request[retry_on_intr(|| send(socket, request, SendFlags::NOSIGNAL))?..];
    }
    socket.shutdown(Shutdown::Write)?;
    let mut answer = Vec::new();
    socket.read_to_end(&mut answer)?;
    Ok(answer)
}

fn read_complaint(mut socket: &UnixStream) -> io::Result<String> {
    let mut start = Vec::new();
    socket.take(COMPLAINT_BYTES).read_to_end(&mut start)?;
    io::copy(&mut socket, &mut io::sink())?;
    Ok(String::from_utf8_lossy(&start).into_owned())
}
