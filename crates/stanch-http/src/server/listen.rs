//! Accepts connections, drops stalled ones, and drains the rest at shutdown.

use std::{io::Write, pin::pin, sync::Arc, time::Duration};

use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::{server::graceful::GracefulShutdown, service::TowerToHyperService};
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;

use super::{State, routes};

/// How long a client may take to send a request's head, or leave a reply unread. It also ends
/// idle connections, so it exceeds the minute for which load balancers reuse them.
const STALL_TIMEOUT: Duration = Duration::from_secs(75);

/// Tells whether every connection finished in time.
pub(super) async fn serve(
    listener: TcpListener,
    state: &Arc<State>,
    shutdown: impl Future<Output = ()>,
) -> bool {
    let service = TowerToHyperService::new(routes::router(state));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(STALL_TIMEOUT).max_buf_size(64 << 10);
    let connections = GracefulShutdown::new();
    let mut shutdown = pin!(shutdown);
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut shutdown => break,
        };
        match accepted {
            Ok((socket, _)) if connections.count() >= state.options.max_connections => {
                state.metrics.count_request("none", 503);
                turn_away(socket);
            }
            Ok((socket, _)) => {
                // Without it each small event of a stream waits; failing to set it only costs time.
                let _ = socket.set_nodelay(true);
                let mut socket = TimeoutWriter::new(socket);
                socket.set_timeout(Some(STALL_TIMEOUT));
                let connection =
                    http.serve_connection(TokioIo::new(Box::pin(socket)), service.clone());
                tokio::spawn(connections.watch(connection));
            }
            Err(error) => {
                // Usually the process is out of file descriptors, until a connection ends.
                state.log.warn("accept_failed", json!({"cause": error.to_string()}));
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    state.log.info("draining", json!({"connections": connections.count()}));
    timeout(state.options.drain_timeout, connections.shutdown()).await.is_ok()
}

/// Answers without reading, as far as that is possible without waiting.
fn turn_away(socket: TcpStream) {
    const BUSY: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\n\
        connection: close\r\ncontent-length: 0\r\n\r\n";
    let _ = socket.into_std().and_then(|mut socket| socket.write_all(BUSY));
}
