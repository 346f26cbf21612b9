//! Messages over a pair of pipes, one to a line.
//!
//! rmcp's own reader drops a line that it cannot parse, which leaves the call waiting.

use std::io;

use rmcp::model::{
    ContentBlock, ErrorCode, JsonRpcMessage, RequestId, ServerJsonRpcMessage, ServerResult,
};
use rmcp::service::TxJsonRpcMessage;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleClient};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, BufReader, Empty};

use super::process::Process;
use super::values::may_be_rounded;
use crate::tokens::tokens;

/// Marks the error that takes the place of a reply which cannot be read.
pub(super) const UNREADABLE: ErrorCode = ErrorCode(i32::MIN);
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
            if let Some(message) = read(line.trim_start_matches('\u{feff}')) {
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

/// `None` for what is no message, such as a line of a server's log.
fn read(line: &str) -> Option<ServerJsonRpcMessage> {
    parse(line).or_else(|_| parse(&without_lone_surrogates(line))).ok().or_else(|| {
        let error = ErrorData::new(UNREADABLE, "its reply is not well-formed JSON-RPC", None);
        Some(ServerJsonRpcMessage::error(error, Some(answered_id(line)?)))
    })
}

/// Structured content that parsing may have rounded is also passed on as text.
fn parse(line: &str) -> serde_json::Result<ServerJsonRpcMessage> {
    #[derive(Deserialize)]
    struct Response {
        result: Exact,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Exact {
        structured_content: Box<RawValue>,
    }

    let mut message = serde_json::from_str(line)?;
    if let JsonRpcMessage::Response(response) = &mut message
        && let ServerResult::CallToolResult(result) = &mut response.result
        && result.is_error != Some(true)
        && result.structured_content.as_ref().is_some_and(may_be_rounded)
    {
        let exact = serde_json::from_str::<Response>(line)?.result.structured_content;
        result.content.push(ContentBlock::text(exact.get()));
    }
    Ok(message)
}

/// A server in JavaScript sends half of a pair when it cuts a text in the middle of an emoji.
fn without_lone_surrogates(line: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), line);
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (length, replacement) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, None),
            (Some(0xd800..0xe000), _) => (6, Some("\u{fffd}")),
            _ => (if escape.starts_with(r"\\") { 2 } else { 1 }, None),
        };
        mended.extend([before, replacement.unwrap_or(&escape[..length])]);
        rest = &escape[length..];
    }
    mended + rest
}

/// The id of a response, whatever is wrong with the values in it.
fn answered_id(line: &str) -> Option<RequestId> {
    let mut depth = 0_isize;
    let outermost = tokens(line).filter(|&token| {
        depth += isize::from(matches!(token, "{" | "[")) - isize::from(matches!(token, "}" | "]"));
        depth == 1 && !token.trim().is_empty()
    });
    let outermost: Vec<&str> = outermost.collect();
    let member = |key: &str| outermost.windows(2).position(|pair| pair == [key, ":"]);
    member(r#""jsonrpc""#).and(member(r#""result""#).or(member(r#""error""#)))?;
    serde_json::from_str(outermost.get(member(r#""id""#)? + 2)?).ok()
}
