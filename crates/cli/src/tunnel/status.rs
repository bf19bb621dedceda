//! `--status`: health, metrics and the open connections, in plain HTTP.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use anyhow::{Context, Result};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, header};
use hyper_util::rt::TokioIo;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tokio::time::{Instant, interval, sleep, timeout, timeout_at};

use super::reload::End;
use crate::endpoint;
use crate::stderr::note;

/// How long a client may keep its place when all are taken. An honest one needs only a moment.
const GRACE: Duration = Duration::from_millis(10);
const TIME_LIMIT: Duration = Duration::from_secs(10);
const REQUEST_LIMIT: usize = 16 << 10;
/// The recorder keeps each handshake's time until then.
const UPKEEP: Duration = Duration::from_secs(5);
/// In seconds.
const BUCKETS: [f64; 12] = [
    0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0,
];

pub static IS_DRAINING: AtomicBool = AtomicBool::new(false);

pub struct Status {
    port: TcpListener,
    recorder: PrometheusHandle,
}

impl Status {
    /// Call it before anything is counted.
    pub async fn bind(name: &str) -> Result<Self> {
        let port = TcpListener::bind(&endpoint::addresses(name)?[..]).await;
        Ok(Self {
            port: port.with_context(|| format!("cannot listen on {name}"))?,
            recorder: (PrometheusBuilder::new().set_buckets(&BUCKETS)?).install_recorder()?,
        })
    }

    pub fn start(self, end: End) -> Result<()> {
        note(format_args!("status on {}", self.port.local_addr()?));
        tokio::spawn(self.run(end));
        Ok(())
    }

    async fn run(self, end: End) {
        let (mut clients, mut upkeep) = (VecDeque::<(_, JoinHandle<_>)>::new(), interval(UPKEEP));
        // Under half of the descriptors that the tunnel leaves free.
        let limit = (latkex_net::tunnel::capacity() / 8).clamp(8, 256);
        loop {
            let accepted = tokio::select! {
                accepted = self.port.accept() => accepted,
                _ = upkeep.tick() => {
                    self.recorder.run_upkeep();
                    continue;
                }
            };
            let Ok((socket, from)) = accepted else {
                sleep(Duration::from_millis(100)).await;
                continue;
            };
            clients.retain(|(_, client)| !client.is_finished());
            if clients.len() >= limit
                && let Some((deadline, mut oldest)) = clients.pop_front()
                && timeout_at(deadline, &mut oldest).await.is_err()
            {
                oldest.abort();
            }
            let (recorder, end) = (self.recorder.clone(), end.clone());
            let service = service_fn(move |request| {
                std::future::ready(Ok::<_, Infallible>(answer(&request, from, &recorder, &end)))
            });
            let mut server = http1::Builder::new();
            server
                .keep_alive(false)
                .half_close(true)
                .max_buf_size(REQUEST_LIMIT);
            let serving = server.serve_connection(TokioIo::new(socket), service);
            let client = tokio::spawn(timeout(TIME_LIMIT, serving));
            clients.push_back((Instant::now() + GRACE, client));
        }
    }
}

fn answer<B>(
    request: &Request<B>,
    from: SocketAddr,
    recorder: &PrometheusHandle,
    end: &End,
) -> Response<String> {
    const TEXT: &str = "text/plain; charset=utf-8";
    let (status, form, body) = match request.uri().path() {
        _ if ![Method::GET, Method::HEAD].contains(request.method()) => {
            (405, TEXT, "use GET\n".into())
        }
        "/healthz" if IS_DRAINING.load(SeqCst) => (503, TEXT, "draining\n".into()),
        "/healthz" => (200, TEXT, "ok\n".into()),
        "/metrics" => (
            200,
            "text/plain; version=0.0.4; charset=utf-8",
            recorder.render(),
        ),
        // The port may be open to a whole network for the other two, which name no peer.
        "/connections" if !from.ip().to_canonical().is_loopback() => {
            (403, TEXT, "ask from loopback\n".into())
        }
        "/connections" => (200, "application/json", format!("{:#}\n", connections(end))),
        _ => (
            404,
            TEXT,
            "there are /healthz, /metrics and /connections\n".into(),
        ),
    };
    let response = Response::builder()
        .status(status)
        .header(header::CONTENT_TYPE, form);
    response.body(body).expect("its parts are valid")
}

fn connections(end: &End) -> Value {
    Value::from_iter(end.connections().iter().map(|peer| {
        json!({
            "name": peer.name.as_deref(),
            "peer": peer.fingerprint.to_string(),
            "address": peer.address.to_string(),
            "identity": peer.own_identity.to_string(),
            "suite": peer.suite,
        })
    }))
}
