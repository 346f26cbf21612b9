//! A server that is a child process.

use std::collections::VecDeque;
use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use rmcp::transport::child_process::process_wrap::tokio::{
    self as wrap, ChildWrapper, CommandWrap,
};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;

use super::command::command;
use super::pipes::Pipes;
use super::wire::Wire;
use crate::config::Program;
use crate::secrets::Secrets;

/// How long a child may outlive its connection.
const LINGER: Duration = Duration::from_secs(3);
const MAX_LOG_LINE_BYTES: u64 = 64 << 10;
const LAST_LINES: usize = 12;
const LAST_LINE_CHARS: usize = 200;

pub(super) struct Spawned {
    pub transport: Pipes<ChildStdout, ChildStdin>,
    pub group: Option<Group>,
    /// The end of its stderr, to append to a message.
    pub stderr_tail: JoinHandle<String>,
}

pub(super) fn spawn(
    server: &str,
    program: &Program,
    secrets: &Secrets,
    wire: Arc<Wire>,
) -> io::Result<Spawned> {
    let mut command = command(program)?;
    let group = Group::around(&mut command);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut command = CommandWrap::from(command);
    if group.is_none() {
        #[cfg(unix)]
        command.wrap(wrap::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(wrap::JobObject);
    }
    let mut child = command.spawn()?;
    let pipes = child.stdout().take().zip(child.stdin().take()).zip(child.stderr().take());
    let ((stdout, stdin), stderr) = pipes.expect("they are piped");
    let transport = Pipes::new(wire, stdout, stdin, Some(Process(child)));
    let log = relay(server.into(), stderr, secrets.clone());
    Ok(Spawned { transport, group, stderr_tail: tokio::spawn(log) })
}

/// A child process, which is killed when this is dropped.
pub(super) struct Process(Box<dyn ChildWrapper>);

impl Process {
    pub async fn end(mut self) {
        _ = tokio::time::timeout(LINGER, self.0.wait()).await;
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.start_kill();
    }
}

/// Logs the server's stderr with secrets masked, and gives its last lines. The child does not
/// inherit our stderr, because servers print their settings.
async fn relay(server: String, stderr: ChildStderr, secrets: Secrets) -> String {
    let (mut stderr, mut bytes) = (BufReader::new(stderr), Vec::new());
    let mut last = VecDeque::new();
    while let Ok(1..) = (&mut stderr).take(MAX_LOG_LINE_BYTES).read_until(b'\n', &mut bytes).await {
        let line = secrets.mask_diagnostic(&String::from_utf8_lossy(&bytes));
        let line = line.trim().replace(char::is_control, " ");
        bytes.clear();
        // One read can hold thousands of lines, and other tasks must get their turn.
        tokio::task::coop::consume_budget().await;
        if !line.is_empty() {
            tracing::info!(server, "{line}");
            last.push_back(format!(
                "\n  {}",
                line.chars().take(LAST_LINE_CHARS).collect::<String>()
            ));
            last.drain(..last.len().saturating_sub(LAST_LINES));
        }
    }
    last.into_iter().collect()
}

/// A process group, led by a shell that kills it when its input closes.
///
/// The kernel closes that pipe however we die. A parent-death signal would reach only the direct
/// child, which is often a launcher such as `npx`, and only on Linux.
pub(super) struct Group(Child);

impl Group {
    /// Starts a group for `command` to join. Without a shell there is none, and we then kill the
    /// child's tree ourselves, unless we die first.
    #[cfg(unix)]
    fn around(command: &mut Command) -> Option<Self> {
        const WATCH: &str = "trap '' HUP TERM; read _ && kill -TERM 0 && read _; kill -KILL 0";
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", WATCH]).env_clear().process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let leader = shell.spawn().ok()?;
        command.process_group(leader.id()?.try_into().ok()?);
        Some(Self(leader))
    }

    #[cfg(not(unix))]
    fn around(_: &mut Command) -> Option<Self> {
        None
    }

    /// Sends the group SIGTERM.
    pub async fn terminate(&mut self) {
        if let Some(input) = &mut self.0.stdin {
            _ = input.write_all(b"\n").await;
        }
    }

    /// Kills the group as a drop does, but waits until the signal is sent.
    pub async fn kill(mut self) {
        // `wait` closes the shell's input first.
        _ = self.0.wait().await;
    }
}
