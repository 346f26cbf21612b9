//! Messages over a pair of pipes, one to a line.

use std::io;

use rmcp::RoleClient;
use rmcp::model::ServerJsonRpcMessage;
use rmcp::service::TxJsonRpcMessage;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, BufReader, Empty};

use super::message;
use super::process::Process;

/// Room for the largest value of any level, sent both as structured content and as text.
const MAX_MESSAGE_BYTES: usize = 128 << 20;

pub(super) struct Pipes<R, W: AsyncWrite> {
    reader: BufReader<R>,
    /// The line so far, as rmcp drops `receive` whenever it has something else to do.
    line: Vec<u8>,
    writer: AsyncRwTransport<RoleClient, Empty, W>,
    process: Option<Process>,
}

impl<R: AsyncRead, W: AsyncWrite + Send + Unpin + 'static> Pipes<R, W> {
    pub fn new(reader: R, writer: W, process: Option<Process>) -> Self {
        let writer = AsyncRwTransport::new(tokio::io::empty(), writer);
        Self { reader: BufReader::new(reader), line: Vec::new(), writer, process }
    }
}

impl<R, W> Transport<RoleClient> for Pipes<R, W>
where
    R: AsyncRead + Send + Unpin,
    W: AsyncWrite + Send + Unpin + 'static,
{
    type Error = io::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleClient>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.writer.send(message)
    }

    /// A line that is too long ends the connection.
    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let room = (MAX_MESSAGE_BYTES - self.line.len()) as u64;
            (&mut self.reader).take(room).read_until(b'\n', &mut self.line).await.ok()?;
            let line = std::mem::take(&mut self.line);
            let line = String::from_utf8_lossy(line.strip_suffix(b"\n")?);
            if let Some(message) = message::read(&line) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.writer.close().await?;
        if let Some(process) = self.process.take() {
            process.end().await;
        }
        Ok(())
    }
}
