//! Messages over a pair of pipes, one to a line.

use std::io;
use std::sync::Arc;

use rmcp::RoleClient;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::Mutex;

use super::process::Process;
use super::wire::Wire;
use crate::lines::Lines;

pub(super) struct Pipes<R, W> {
    wire: Arc<Wire>,
    lines: Lines<R>,
    writer: Arc<Mutex<Option<W>>>,
    process: Option<Process>,
}

impl<R: AsyncRead + Unpin, W> Pipes<R, W> {
    pub fn new(wire: Arc<Wire>, reader: R, writer: W, process: Option<Process>) -> Self {
        Self { wire, lines: Lines::new(reader), writer: Arc::new(Some(writer).into()), process }
    }
}

impl<R, W> Transport<RoleClient> for Pipes<R, W>
where
    R: AsyncRead + Send + Unpin,
    W: AsyncWrite + Send + Unpin + 'static,
{
    type Error = io::Error;

    /// A message becomes text only at its turn, so a server that does not read holds no arguments.
    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (wire, writer) = (Arc::clone(&self.wire), Arc::clone(&self.writer));
        async move {
            let _share = wire.unanswered.answer(&message);
            let mut writer = writer.lock().await;
            let writer = writer.as_mut().ok_or(io::ErrorKind::NotConnected)?;
            let outgoing = wire.write(&message).ok_or(io::ErrorKind::Interrupted)?;
            writer.write_all((outgoing.text + "\n").as_bytes()).await?;
            writer.flush().await
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let line = self.lines.next(|bytes| self.wire.fits(None, bytes)).await?;
            if let Some(message) = self.wire.read(line) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.writer.lock().await.take();
        if let Some(process) = self.process.take() {
            process.end().await;
        }
        Ok(())
    }
}
