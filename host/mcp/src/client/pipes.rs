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
    /// The messages of the last line that are still to be given.
    messages: std::vec::IntoIter<ServerJsonRpcMessage>,
    writer: Arc<Mutex<Option<W>>>,
    process: Option<Process>,
}

impl<R: AsyncRead + Unpin, W> Pipes<R, W> {
    pub fn new(wire: Arc<Wire>, reader: R, writer: W, process: Option<Process>) -> Self {
        let (lines, writer) = (Lines::new(reader), Arc::new(Some(writer).into()));
        Self { wire, lines, messages: Default::default(), writer, process }
    }
}

impl<R, W> Transport<RoleClient> for Pipes<R, W>
where
    R: AsyncRead + Send + Unpin,
    W: AsyncWrite + Send + Unpin + 'static,
{
    type Error = io::Error;

    /// A message becomes text only once the writer is free, so that a server which does not read
    /// makes us hold no copies of arguments.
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
            if let Err(error) = writer.write_all((outgoing.text + "\n").as_bytes()).await {
                // The server has closed its input before the end of the line.
                wire.unsend(&message);
                wire.is_lost.set(true);
                return Err(error);
            }
            writer.flush().await
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            if let Some(message) = self.messages.next() {
                return Some(message);
            }
            let Some(line) = self.lines.next(|bytes| self.wire.fits(None, bytes)).await else {
                self.wire.is_lost.set(true);
                return None;
            };
            self.messages = self.wire.read(line, None).into_iter();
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
