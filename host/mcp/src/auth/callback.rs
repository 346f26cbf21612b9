//! The address on this machine to which the browser comes back.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use url::{Host, Url};

use crate::http::is_loopback;

const MAX_REQUEST_BYTES: u64 = 64 << 10;

pub(super) struct Callback {
    listener: TcpListener,
    /// The redirect address exactly as it was given, since issuers compare it letter by letter.
    pub uri: String,
}

/// A request from the browser, which waits for a page.
pub(super) struct Visit {
    pub url: Url,
    stream: TcpStream,
}

impl Callback {
    /// Listens at `uri`, or else on a free port.
    pub async fn listen(uri: Option<&str>) -> Result<Self, String> {
        let url = Url::parse(uri.unwrap_or("http://127.0.0.1:0")).ok();
        let url = url.filter(|url| url.scheme() == "http" && is_loopback(url));
        let url =
            url.ok_or("its redirect address is not of the form http://localhost:PORT/PATH")?;
        let address: IpAddr = match url.host() {
            Some(Host::Ipv6(_)) => Ipv6Addr::LOCALHOST.into(),
            _ => Ipv4Addr::LOCALHOST.into(),
        };
        let port = url.port().unwrap_or(80);
        let cannot_listen = |error| format!("nothing can listen on port {port}: {error}");
        let listener = TcpListener::bind((address, port)).await.map_err(cannot_listen)?;
        let own = format!("http://{}/callback", listener.local_addr().map_err(cannot_listen)?);
        Ok(Self { listener, uri: uri.map_or(own, Into::into) })
    }

    /// Waits for the request that has `state`. Browsers also ask for icons, and open connections
    /// that they never use.
    pub async fn visit(&self, state: &str) -> io::Result<Visit> {
        let mut requests = JoinSet::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => drop(requests.spawn(Visit::read(accepted?.0))),
                Some(read) = requests.join_next() => match read.ok().flatten() {
                    Some(visit) if visit.parameter("state").as_deref() == Some(state) => return Ok(visit),
                    Some(visit) => visit.answer("404 Not Found", "This is no sign-in of fuelcell's.").await,
                    None => {}
                },
            }
        }
    }
}

impl Visit {
    async fn read(mut stream: TcpStream) -> Option<Self> {
        let mut lines = BufReader::new((&mut stream).take(MAX_REQUEST_BYTES)).lines();
        let request = lines.next_line().await.ok()??;
        // Headers that are left unread would reset the connection, and lose the page.
        while !lines.next_line().await.ok()??.is_empty() {}
        let target = request.strip_prefix("GET /")?.split(' ').next()?;
        Some(Self { url: Url::parse(&format!("http://localhost/{target}")).ok()?, stream })
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        parameter(&self.url, name)
    }

    pub async fn answer(mut self, status: &str, text: &str) {
        let page = format!(
            "HTTP/1.1 {status}\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: {}\r\n\
             Cache-Control: no-store\r\nConnection: close\r\n\r\n{text}",
            text.len()
        );
        _ = self.stream.write_all(page.as_bytes()).await;
    }
}

pub(super) fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into())
}
