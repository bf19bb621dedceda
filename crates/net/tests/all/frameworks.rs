//! axum, hyper and tonic. `.ci/channel` runs the examples.

use axum::{Router, extract::ConnectInfo, routing::get};
use http_body_util::BodyExt;
use hyper_util::{client::legacy::Client, rt::TokioExecutor};

use super::*;

const LARGE: usize = 3_000_000;

async fn serve() -> (Control, SocketAddr) {
    let listener = listen_with(patient()).await;
    let handles = (listener.control(), listener.local_addr());
    let whoami = async |ConnectInfo(peer): ConnectInfo<Peer>| peer.fingerprint.to_string();
    let app = Router::new()
        .route("/", get(whoami))
        .route("/large", get(async || noise(LARGE)));
    tokio::spawn(
        axum::serve(listener, app.into_make_service_with_connect_info::<Peer>()).into_future(),
    );
    handles
}

#[tokio::test]
async fn the_pooled_client_keeps_its_connection_and_each_end_learns_the_other() {
    let (control, address) = serve().await;
    let pool =
        Client::builder(TokioExecutor::new()).build::<_, String>(connector(&client(), &server()));
    for _ in 0..3 {
        let response = pool
            .get(format!("http://{address}/").parse().unwrap())
            .await
            .unwrap();
        assert_eq!(
            response.extensions().get::<Peer>().unwrap().fingerprint,
            name(&server())
        );
        assert_eq!(
            response.collect().await.unwrap().to_bytes(),
            name(&client()).to_string()
        );
    }
    assert_eq!(control.counters().accepted, 1);
    let https = pool
        .get(format!("https://{address}/").parse().unwrap())
        .await;
    assert!(format!("{:?}", https.unwrap_err()).contains("must start with http://"));
}

/// hyper has dropped the stream by the time that the client's close arrives.
#[tokio::test]
async fn a_response_arrives_whole_when_the_client_closes_late() {
    let (control, address) = serve().await;
    let mut stream = connector(&client(), &server())
        .connect(address)
        .await
        .unwrap();
    stream
        .write_all(b"GET /large HTTP/1.1\r\nhost: x\r\nconnection: close\r\n\r\n")
        .await
        .unwrap();
    stream.read_u8().await.unwrap();
    sleep(Duration::from_millis(200)).await;
    stream.shutdown().await.unwrap();
    sleep(Duration::from_millis(50)).await;
    assert!(rest(&mut stream).await.unwrap().ends_with(&noise(LARGE)));
    until(|| control.counters().open == 0).await;
}

#[tokio::test]
async fn a_stream_that_is_dropped_after_its_close_delivers_but_does_not_pretend_to_have_read() {
    let (mut near, mut far) = pair().await;
    let sending = tokio::spawn(async move {
        far.write_all(&noise(300_000)).await?;
        far.shutdown().await
    });
    sleep(Duration::from_millis(100)).await;
    near.write_all(b"never read").await.unwrap();
    sleep(Duration::from_millis(50)).await;
    assert!(rest(&mut near).await.unwrap() == noise(300_000));
    sending.await.unwrap().unwrap();
    assert_eq!(cause(near.finish(PATIENCE).await), Error::Undelivered);
}

#[tokio::test]
async fn a_shutdown_lets_axum_finish_a_request_and_holds_its_limit_against_one_that_never_ends() {
    for (path, limit, reset) in [
        ("/slow", PATIENCE, 0),
        ("/endless", Duration::from_millis(500), 1),
    ] {
        let listener = listen_with(patient()).await;
        let (control, address) = (listener.control(), listener.local_addr());
        let (began, mut has_begun) = tokio::sync::mpsc::unbounded_channel();
        let answer = move |uri: axum::http::Uri| async move {
            began.send(()).unwrap();
            sleep(if uri == "/slow" {
                Duration::from_millis(200)
            } else {
                9 * PATIENCE
            })
            .await;
            "done"
        };
        let server = axum::serve(listener, Router::new().fallback(answer));
        tokio::spawn(
            server
                .with_graceful_shutdown(control.stopping())
                .into_future(),
        );
        let pool = Client::builder(TokioExecutor::new())
            .build::<_, String>(connector(&client(), &super::server()));
        let response = tokio::spawn(pool.get(format!("http://{address}{path}").parse().unwrap()));
        has_begun.recv().await.unwrap();
        assert_eq!(soon(control.shutdown(limit)).await, reset);
        assert_eq!(response.await.unwrap().is_ok(), reset == 0);
    }
}

#[tokio::test]
async fn a_shutdown_drains_tonic_and_holds_its_limit_against_a_streaming_response() {
    use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

    for (is_streaming, limit) in [(false, PATIENCE), (true, Duration::from_millis(500))] {
        let listener = listen_with(patient()).await;
        let (control, address) = (listener.control(), listener.local_addr());
        let (_reporter, health) = tonic_health::server::health_reporter();
        let router = tonic::transport::Server::builder().add_service(health);
        tokio::spawn(router.serve_with_incoming_shutdown(listener, control.stopping()));
        let endpoint = tonic::transport::Endpoint::new(format!("http://{address}")).unwrap();
        let channel = endpoint
            .connect_with_connector(connector(&client(), &server()))
            .await;
        let mut client = HealthClient::new(channel.unwrap());
        let watch = client.watch(HealthCheckRequest::default()).await.unwrap();
        let watch = is_streaming.then_some(watch);
        assert_eq!(
            soon(control.shutdown(limit)).await,
            usize::from(is_streaming)
        );
        drop(watch);
    }
}
