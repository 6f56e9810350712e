//! A worker process, from the supervisor's side.

use std::ffi::OsString;
use std::io::{self, BufReader, ErrorKind};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::protocol::{self, Reply, Request};

/// For a worker that was told to end. A profiler may be saving its trace.
const LEAVING: Duration = Duration::from_secs(20);
/// Tells a worker its card. It is unset for one that runs CPU variants alone.
pub const DEVICE_VARIABLE: &str = "WARPSWEEP_WORKER_DEVICE";

pub struct Process {
    child: Child,
    socket: BufReader<UnixStream>,
}

pub enum Silence {
    TimedOut,
    /// With how the process ended.
    Died(String),
}

/// `words` is the program and its arguments.
pub fn command(words: &[OsString], device: Option<usize>) -> Command {
    let mut command = Command::new(&words[0]);
    command
        .args(&words[1..])
        .env_remove(DEVICE_VARIABLE)
        .envs(device.map(|device| (DEVICE_VARIABLE, device.to_string())));
    command
}

impl Process {
    pub fn spawn(words: &[OsString], device: Option<usize>) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        // Its own group keeps Ctrl-C from looking like a crash; it ends when the socket does. What kernels print is
        // dropped, since they run hundreds of times.
        let child =
            command(words, device).stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).process_group(0).spawn()?;
        Ok(Self { child, socket: BufReader::new(ours) })
    }

    /// If the worker is gone, the next `receive` says so.
    pub fn send(&mut self, request: &Request) {
        protocol::send(self.socket.get_ref(), request).ok();
    }

    /// A worker that stays silent is killed.
    pub fn receive(&mut self, patience: Duration) -> Result<Reply, Silence> {
        let received =
            self.socket.get_ref().set_read_timeout(Some(patience)).and_then(|()| protocol::receive(&mut self.socket));
        let timed_out = match received {
            Ok(Some(reply)) => return Ok(reply),
            Ok(None) => false,
            Err(error) => matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut),
        };
        let ending = self.end(if timed_out { Duration::ZERO } else { LEAVING });
        Err(if timed_out { Silence::TimedOut } else { Silence::Died(ending) })
    }

    /// Tells the worker to end, without waiting for it.
    pub fn hang_up(&self) {
        self.socket.get_ref().shutdown(Shutdown::Both).ok();
    }

    /// Waits until it is gone, so that nothing of it can disturb the next.
    fn end(&mut self, grace: Duration) -> String {
        self.hang_up();
        let start = Instant::now();
        while start.elapsed() < grace && matches!(self.child.try_wait(), Ok(None)) {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.child.kill().ok();
        self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end(LEAVING);
    }
}
