//! Where the server listens, and the life of each connection.

use std::io;
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::pin::pin;
use std::time::Duration;

use algal::{Error, ErrorCode};
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::access::Tokens;

/// For a request's head, and so also for an idle connection. It is longer than a proxy usually keeps one.
const HEAD_TIMEOUT: Duration = Duration::from_secs(75);
/// For a client to take the last of its answer.
const FAREWELL: Duration = Duration::from_secs(5);
const PAUSE_WHEN_FULL: Duration = Duration::from_millis(50);
/// Connections that the system holds until they are taken, so that a burst is not turned away.
const BACKLOG: u32 = 4_096;

/// An address that is being listened on, and who may come in.
pub struct Door {
    pub(super) listener: TcpListener,
    pub(super) tokens: Tokens,
    pub(super) hosts: Vec<String>,
}

impl Door {
    /// Listens on `HOST:PORT`. A request may call the server by an IP address, `localhost`, that host, or one of `hosts`.
    pub fn open(address: &str, tokens: Tokens, hosts: &[String]) -> algal::Result<Door> {
        let failed = |error| Error::new(ErrorCode::IoFailed, format!("cannot listen on {address}: {error}"));
        // `localhost` may stand for two addresses, and more clients try this kind.
        let found = address.to_socket_addrs().map_err(failed)?.min_by_key(SocketAddr::is_ipv6);
        let found = found.ok_or_else(|| failed(io::ErrorKind::AddrNotAvailable.into()))?;
        if !found.ip().is_loopback() {
            tokens.check_strong()?;
        }
        let own = address.rsplit_once(':').map(|(host, _)| host);
        let hosts = hosts.iter().map(String::as_str).chain(own).chain(["localhost"]).map(str::to_lowercase);
        Ok(Door { listener: listen(found).map_err(failed)?, tokens, hosts: hosts.collect() })
    }

    /// With the port that the system chose, if it was left to choose.
    pub fn address(&self) -> SocketAddr {
        self.listener.local_addr().expect("it is bound")
    }
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let _inside = runtime.enter();
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)?.into_std()
}

/// Once it is `stopping` and the work is `idle`, no slow client can keep it for long.
pub(super) async fn admit(
    listener: TcpListener,
    router: Router,
    stopping: CancellationToken,
    idle: impl Future<Output = ()>,
) -> io::Result<()> {
    let (listener, mut connections) = (tokio::net::TcpListener::from_std(listener)?, JoinSet::new());
    while let Some(accepted) = stopping.run_until_cancelled(listener.accept()).await {
        while connections.try_join_next().is_some() {}
        match accepted {
            Ok((stream, _)) => _ = connections.spawn(converse(stream, router.clone(), stopping.clone())),
            Err(_) => sleep(PAUSE_WHEN_FULL).await,
        }
    }
    drop(listener);
    idle.await;
    _ = timeout(FAREWELL, async { while connections.join_next().await.is_some() {} }).await;
    Ok(())
}

async fn converse(mut stream: TcpStream, router: Router, stopping: CancellationToken) {
    _ = stream.set_nodelay(true);
    {
        let mut protocol = http1::Builder::new();
        protocol.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT);
        let mut connection =
            pin!(protocol.serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(router)));
        if stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            _ = connection.await;
        }
    }
    // Closing on a body that is still coming would reset the connection, and the client would never see its 413.
    _ = stream.shutdown().await;
    let mut sink = tokio::io::sink();
    stopping.run_until_cancelled(timeout(FAREWELL, tokio::io::copy(&mut stream, &mut sink))).await;
}
