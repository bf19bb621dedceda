//! What a service's own recorder gets.

use metrics_exporter_prometheus::PrometheusBuilder;

use super::*;

#[tokio::test]
async fn each_event_is_counted_once_and_strangers_add_no_label() {
    let recorder = PrometheusBuilder::new().build_recorder();
    // The test's runtime has only this thread.
    let _guard = metrics::set_default_local_recorder(&recorder);
    let figure = |parts: &[&str]| {
        let page = recorder.handle().render();
        let lines = page
            .lines()
            .filter(|line| !line.starts_with('#') && parts.iter().all(|it| line.contains(it)));
        lines
            .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
            .sum::<f64>()
    };
    let mut listener = listen_with(patient()).await;
    let (control, address) = (listener.control(), listener.local_addr());
    let (mut near, mut far) = open(&mut listener, &connector(&client(), &server())).await;
    pass(&mut near, &mut far).await;
    pass(&mut far, &mut near).await;
    let reached = name(&server()).to_string();
    assert_eq!(figure(&["connections_open", "server", &reached]), 1.0);
    // A record adds 19 bytes, and messages 3 and 4 have 36 each.
    assert_eq!(figure(&["bytes_total", "server", "received"]), 23.0);
    assert_eq!(figure(&["bytes_total", "server", "sent"]), 59.0);
    assert_eq!(figure(&["bytes_total", "client", "received"]), 59.0);
    assert_eq!(control.close(|_| true), 1);
    assert_eq!(figure(&["connections_open", "server"]), 0.0);
    assert_eq!(figure(&["resets_total", "server", "closed"]), 1.0);
    drop(near);
    assert_eq!(figure(&["connections_open"]), 0.0);
    assert_eq!(figure(&["connections_total"]), 2.0);

    let mut sizes = Vec::new();
    for seed in 10..13u8 {
        let elsewhere = metrics::set_default_local_recorder(&metrics::NoopRecorder);
        let stranger = connector(&party(seed.into()), &server());
        drop(elsewhere);
        stranger.connect(address).await.unwrap_err();
        for junk in [&[0, 0, 0, 3, 1, 1, b'a' + seed][..], &[seed + 100; 8]] {
            let mut socket = TcpStream::connect(address).await.unwrap();
            socket.write_all(junk).await.unwrap();
            let _ = rest(&mut socket).await;
        }
        until(|| control.counters().refused == 2 * u64::from(seed - 9)).await;
        sizes.push(recorder.handle().render().lines().count());
    }
    assert_eq!(sizes, [sizes[0]; 3]);
    for cause in ["unknown_peer", "wrong_suite", "malformed"] {
        assert_eq!(
            figure(&["handshakes_total", "server", "failed", cause]),
            3.0,
            "{cause}"
        );
    }
    assert_eq!(figure(&["handshakes_total", "client", "hung_up"]), 3.0);
    assert_eq!(figure(&["handshakes_total", "\"ok\""]), 2.0);
    assert_eq!(figure(&["duration_seconds_count"]), 2.0);
}
