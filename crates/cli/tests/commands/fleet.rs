//! What an operator sees of the tunnel, and how it is set up. `.ci/operating` adds HAProxy and promtool.

use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::symlink;
use std::{fs, io};

use rustix::process::Signal;

use super::pipe::{Listener, parties};
use super::tunnel::{SUITE, Tunnel, assert_reset, dial, forward};
use super::*;

/// With more options for `serve`.
fn tunnel_with(options: &str) -> Tunnel {
    let (folder, backend) = (parties(SUITE), TcpListener::bind("127.0.0.1:0").unwrap());
    let to = backend.local_addr().unwrap();
    let serve = format!(
        "serve 127.0.0.1:0 --to {to} --secret server.key --peer client.pub --context db {options}"
    );
    let serve = Listener::of(&mut folder.command(&serve));
    let forward = forward(&folder, &serve, "--secret client.key --peer server.pub");
    Tunnel {
        folder,
        backend,
        serve,
        forward,
    }
}

fn get(serve: &Listener, path: &str) -> String {
    let status = serve
        .greeting
        .iter()
        .find_map(|it| it.strip_prefix("status on "));
    let mut socket = TcpStream::connect(status.unwrap()).unwrap();
    write!(socket, "GET {path} HTTP/1.1\r\nhost: x\r\n\r\n").unwrap();
    io::read_to_string(socket).unwrap()
}

#[test]
fn the_status_port_shows_health_figures_and_connections_past_idle_clients() {
    let mut tunnel = tunnel_with("--status 127.0.0.1:0");
    let status = &tunnel.serve.greeting[0]["status on ".len()..];
    let _idle = [(); 300].map(|()| TcpStream::connect(status).unwrap());
    let _open = tunnel.open();
    assert!(get(&tunnel.serve, "/healthz").starts_with("HTTP/1.1 200"));
    assert!(get(&tunnel.serve, "/other").starts_with("HTTP/1.1 404"));
    let listed = get(&tunnel.serve, "/connections");
    let listed: Value = serde_json::from_str(listed.split_once("\r\n\r\n").unwrap().1).unwrap();
    assert_eq!(
        (listed.as_array().unwrap().len(), &listed[0]["name"]),
        (1, &json!("client"))
    );

    tunnel.folder.write("server.key", "half a file");
    tunnel.serve.signal(Signal::HUP);
    tunnel.serve.note_after("partly reloaded");
    let figures = get(&tunnel.serve, "/metrics");
    let identity = listed[0]["identity"].as_str().unwrap();
    for line in [
        &*format!(
            r#"latkex_connections_open{{side="server",identity="{identity}",suite="{SUITE}"}} 1"#
        ),
        r#"latkex_reloads_total{keys="own",result="failed"} 1"#,
        r#"latkex_reloads_total{keys="peers",result="ok"} 1"#,
        r#"latkex_handshake_duration_seconds_bucket{side="server",le="+Inf"} 1"#,
    ] {
        assert!(
            figures.lines().any(|it| it == line),
            "{line} is not in {figures}"
        );
    }
    tunnel.serve.signal(Signal::TERM);
    tunnel.serve.note_after("draining");
    assert!(get(&tunnel.serve, "/healthz").starts_with("HTTP/1.1 503"));
}

#[test]
fn json_logs_have_fields_and_heed_the_level() {
    let folder = parties(SUITE);
    let stranger = folder.keygen(SUITE, "stranger").out;
    let name = "a\"b\nc";
    fs::create_dir(folder.path("peers")).unwrap();
    fs::copy(
        folder.path("client.pub"),
        folder.path(&format!("peers/{name}.pub")),
    )
    .unwrap();
    let arguments = "serve 127.0.0.1:0 --to 127.0.0.1:1 --secret server.key --log json --peer";
    let mut serve = folder.spawn(&format!("{arguments} peers"));
    let mut lines = BufReader::new(serve.stderr.take().unwrap()).lines();
    let mut next = |text: &str| loop {
        let line: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        assert!(line["timestamp"].is_string());
        if line["message"].as_str().unwrap().contains(text) {
            return line;
        }
    };
    let address = next("listening on ")["message"]
        .as_str()
        .unwrap()
        .replace("listening on ", "");
    for party in ["stranger", "client"] {
        end(
            folder.spawn(&format!(
                "connect {address} --secret {party}.key --peer server.pub"
            )),
            "",
        );
    }
    let [refused, connected, reset] = ["refused", "connected", "reset"].map(next);
    serve.kill().and_then(|()| serve.wait()).unwrap();
    assert_eq!(
        json!([refused["level"], refused["peer"]]),
        json!(["WARN", stranger.trim()])
    );
    assert!(
        refused["cause"]
            .as_str()
            .unwrap()
            .starts_with("unknown peer")
    );
    assert_eq!(
        json!([connected["level"], connected["name"], reset["name"]]),
        json!(["INFO", name, name])
    );
    assert!(
        reset["cause"]
            .as_str()
            .unwrap()
            .starts_with("cannot connect")
    );

    let failed: Value =
        serde_json::from_str(&end(folder.spawn(&format!("{arguments} none.pub")), "").err).unwrap();
    assert_eq!(failed["level"], "ERROR");
    fs::create_dir(folder.path("empty")).unwrap();
    let warnings = |level| {
        folder
            .run(&format!("{arguments} empty --check --log-level {level}"))
            .err
    };
    assert!(warnings("warn").contains("there is no peer") && warnings("error").is_empty());
}

#[test]
fn a_check_prints_the_keys_and_refuses_what_a_start_would() {
    let folder = parties(SUITE);
    let (taken, own) = (
        TcpListener::bind("127.0.0.1:0").unwrap(),
        "--check --secret server.key --peer client.pub",
    );
    let at = taken.local_addr().unwrap();
    let printed = folder
        .run(&format!(
            "serve {at} --to unix:app --status 127.0.0.1:0 {own}"
        ))
        .out;
    let lines = Vec::from_iter(printed.lines());
    assert!(
        lines.len() == 2
            && lines[0].starts_with("identity ")
            && lines[1].starts_with("peer \"client\" ")
    );
    folder.run(&format!("forward unix:new.sock --to {at} {own}"));
    assert!(!folder.path("new.sock").exists());
    for (arguments, cause) in [
        (format!("serve {at} --to {at}"), "this program listens on"),
        (format!("serve {at} --to db:1 --peer none.pub"), "none.pub"),
        (
            format!("serve {at} --to db:1 --status 9000"),
            "cannot listen on 9000",
        ),
        (
            format!("serve {at} --to db:1 --status {at}"),
            "the tunnel's own address",
        ),
        (
            format!("serve 127.0.0.1:0 --to {at} --status {at}"),
            "this program listens on",
        ),
        ("serve unix:a --to db:1".into(), "only its --to"),
        ("forward 0.0.0.0:1 --to db:1".into(), "--allow-remote"),
        (
            "forward unix:client.key --to db:1".into(),
            "is not overwritten",
        ),
        (
            "forward unix:none/a --to db:1".into(),
            "its folder does not exist",
        ),
        ("forward unix:a --to unix:b".into(), "only its own address"),
    ] {
        folder.refuses(&format!("{arguments} {own}"), cause);
    }
    for option in [
        "--idle 0",
        "--max-age=-1",
        "--reload-every nan",
        "--workers 0",
        "--log xml",
    ] {
        assert_fails(
            &format!("serve {at} --to db:1 {own} {option}"),
            "",
            2,
            "invalid value",
        );
    }
}

#[test]
fn options_come_from_the_environment_and_a_key_there_is_not_printed() {
    let folder = parties(SUITE);
    folder.keygen(SUITE, "a:b");
    let run = |arguments: &str, secret: &str| {
        let mut command = folder.command(arguments);
        command.envs([
            ("LATKEX_ADDRESS", "127.0.0.1:0"),
            ("LATKEX_TO", "db:1"),
            ("LATKEX_CHECK", "1"),
            ("LATKEX_IDLE", ""),
        ]);
        command.envs([
            ("LATKEX_PEER", "client.pub:server.pub"),
            ("LATKEX_SECRET", secret),
        ]);
        end(command.spawn().unwrap(), "")
    };
    assert_eq!(run("serve", "server.key").out.matches("peer ").count(), 2);
    let printed = run("forward --peer a:b.pub", "server.key").out;
    assert!(printed.matches("peer ").count() == 1 && printed.contains("\"a:b\""));
    let pem = String::from_utf8(folder.read("server.key")).unwrap();
    let body = String::from_iter(pem.lines().filter(|it| !it.starts_with('-')));
    let wrapped = Vec::from_iter(pem.lines().filter(|it| !it.starts_with('-'))).join("\n");
    for key in [&pem, &body, &wrapped] {
        let given = |command| end(folder.command(command).arg(key).spawn().unwrap(), "");
        for ended in [
            run("serve", key),
            given("decaps --ciphertext c --secret"),
            given("pubkey"),
            given("pubkey server.key"),
            given("estimate --set"),
            given("demo --suite"),
            given("kat"),
        ] {
            assert!(ended.err.contains("not its contents") && !ended.err.contains(&body[64..128]));
        }
        assert!(!run("serve --help", key).out.contains(&body[64..128]));
    }
}

#[test]
fn a_secret_that_changes_as_in_kubernetes_is_reloaded() {
    let folder = parties(SUITE);
    let fingerprint = folder.keygen(SUITE, "next").out;
    let time = std::time::SystemTime::UNIX_EPOCH;
    for (version, source) in [("v1", "client.pub"), ("v2", "next.pub")] {
        let file = folder.path(&format!("peers/..{version}/app.pub"));
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::copy(folder.path(source), &file).unwrap();
        fs::File::open(file).unwrap().set_modified(time).unwrap();
    }
    symlink("..v1", folder.path("peers/..data")).unwrap();
    symlink("..data/app.pub", folder.path("peers/app.pub")).unwrap();
    let serve =
        "serve 127.0.0.1:0 --to 127.0.0.1:1 --secret server.key --peer peers --reload-every 0.01";
    let mut serve = Listener::of(&mut folder.command(serve));
    symlink("..v2", folder.path("peers/..new")).unwrap();
    fs::rename(folder.path("peers/..new"), folder.path("peers/..data")).unwrap();
    serve.note_after("reloaded; peers: 1");
    end(serve.connect(&folder, "next"), "");
    // Nothing has changed since, so there is no second reload before this line.
    assert!(
        serve
            .note_after("")
            .starts_with(&format!("\"app\" {} connected", fingerprint.trim()))
    );
}

#[test]
fn sigusr1_closes_what_rests_on_a_replaced_key_at_either_end() {
    for (is_server, file) in [
        (true, "server.key"),
        (false, "server.pub"),
        (false, "client.key"),
    ] {
        let mut tunnel = tunnel_with("");
        let (mut near, mut far) = tunnel.open();
        tunnel.folder.keygen(SUITE, "next");
        let next = tunnel.folder.path(&format!("next.{}", &file[7..]));
        fs::rename(next, tunnel.folder.path(file)).unwrap();
        let program = if is_server {
            &mut tunnel.serve
        } else {
            &mut tunnel.forward
        };
        program.signal(Signal::HUP);
        assert_eq!(program.note_after("closed: "), "0");
        super::tunnel::pass(&mut near, &mut far);
        program.signal(Signal::USR1);
        assert_eq!(program.note_after("keys closed: "), "1");
        assert_reset(near);
        assert_reset(far);
    }
}

#[test]
fn forward_resets_its_connections_to_a_server_whose_file_has_gone() {
    let mut tunnel = tunnel_with("");
    let (near, far) = tunnel.open();
    fs::remove_file(tunnel.folder.path("server.pub")).unwrap();
    tunnel.forward.signal(Signal::HUP);
    assert_eq!(tunnel.forward.note_after("peers closed: "), "1");
    assert_reset(near);
    assert_reset(far);
}

#[test]
fn the_limits_on_time_end_in_a_reset_that_is_logged() {
    for (option, cause) in [("--idle", "idle limit"), ("--max-age", "maximum age")] {
        let mut tunnel = tunnel_with(&format!("{option} 0.3"));
        assert_reset(dial(&tunnel.forward));
        assert!(tunnel.serve.note_after("reset ").contains(cause));
    }
}
