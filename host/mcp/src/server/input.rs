use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use fuelcell::CancellationToken;
use tokio::io::{AsyncRead, ReadBuf};

/// The client's input, which tells of its end. rmcp would let requests go on for five seconds more.
pub(super) struct Input<R> {
    pub reader: R,
    pub ended: CancellationToken,
}

impl<R: AsyncRead + Unpin> AsyncRead for Input<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let room = buffer.remaining();
        let read = ready!(Pin::new(&mut self.reader).poll_read(cx, buffer));
        if room > 0 && buffer.remaining() == room {
            self.ended.cancel();
        }
        Poll::Ready(read)
    }
}
