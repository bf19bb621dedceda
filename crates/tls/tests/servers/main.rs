//! `client::prefer` beside plain rustls, against the servers that `.ci/tls-servers` starts. That
//! leaves their list and their certificate in the current folder.

#![allow(
    deprecated,
    reason = "rustls deprecates the ring provider for its lack of ML-KEM"
)]

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, iter};

use latkex_tls::groups::*;
use latkex_tls::{Group, client};
use rustls::NamedGroup::{self, X25519MLKEM768};
use rustls::crypto::{CryptoProvider, aws_lc_rs, ring};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use rustls::{
    ClientConfig, ClientConnection, ConfigBuilder, HandshakeKind, RootCertStore, StreamOwned,
    WantsVerifier,
};

/// Botan has no salted FrodoKEM, so it must take the last of each list.
static LISTS: [&[&Group]; 3] = [
    &[&P384_FRODOKEM_976_AES, &P384_EFRODOKEM_976_AES],
    &[&P521_EFRODOKEM_1344_AES],
    &[&X25519_EFRODOKEM_640_AES],
];

/// So many more protocols of 255 bytes leave plain rustls just room for a ticket at BoringSSL.
const MOST_FILLERS: u8 = 56;

struct Server {
    port: u16,
    name: String,
}

fn servers() -> Vec<Server> {
    let list = fs::read_to_string("servers").expect("run this through .ci/tls-servers");
    let parse = |line: &str| {
        let (port, name) = line.split_once(' ').unwrap();
        Server {
            port: port.parse().unwrap(),
            name: name.trim().into(),
        }
    };
    list.lines().map(parse).collect()
}

fn finish(builder: ConfigBuilder<ClientConfig, WantsVerifier>, fillers: u8) -> ClientConfig {
    let mut roots = RootCertStore::empty();
    let certificate = CertificateDer::from_pem_file("cert.pem").unwrap();
    roots.add(certificate).unwrap();
    let mut config = builder.with_root_certificates(roots).with_no_client_auth();
    // gRPC insists on the first, and Botan on the second.
    config.alpn_protocols = vec![b"h2".into(), b"echo/0.1".into()];
    (config.alpn_protocols).extend((0..fillers).map(|index| vec![b'A' + index; 255]));
    config
}

/// Reads the start of a reply too, as the tickets come before it.
fn visit(client: &Arc<ClientConfig>, server: &Server) -> io::Result<(NamedGroup, HandshakeKind)> {
    let socket = TcpStream::connect(("127.0.0.1", server.port))?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(Duration::from_secs(20)))?;
    let connection = ClientConnection::new(client.clone(), "localhost".try_into().unwrap());
    let mut stream = StreamOwned::new(connection.unwrap(), socket);
    stream.conn.complete_io(&mut stream.sock)?;
    stream.write_all(match stream.conn.alpn_protocol() {
        Some(b"h2") => b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
        _ => b"GET / HTTP/1.0\r\n\r\n",
    })?;
    stream.read_exact(&mut [0])?;
    stream.conn.send_close_notify();
    // The server may have closed already.
    let _ = stream.flush();
    // A resumed TLS 1.2 session has no group.
    let group = stream.conn.negotiated_key_exchange_group();
    let group = group.map_or(NamedGroup::Unknown(0), |group| group.name());
    Ok((group, stream.conn.handshake_kind().unwrap()))
}

/// Takes a preferring client and a plain one along `route`. Every server there has the same name.
fn compare(
    provider: &CryptoProvider,
    groups: &[&'static Group],
    fillers: u8,
    route: &[&Server],
    findings: &mut Findings,
) {
    let plain = || {
        let builder = ClientConfig::builder_with_provider(provider.clone().into());
        let builder = builder.with_safe_default_protocol_versions().unwrap();
        Arc::new(finish(builder, fillers))
    };
    let ours = client::prefer(provider.clone(), groups, |it| Ok(finish(it, fillers)));
    let (ours, seasoned) = (Arc::new(ours.unwrap()), plain());
    let frodo = NamedGroup::from(groups[groups.len() - 1].code_point());
    let has_ml_kem = (provider.kx_groups.iter()).any(|group| group.name() == X25519MLKEM768);

    for server in route {
        let name = &server.name;
        let theirs = [&seasoned, &plain()].map(|client| visit(client, server).ok());
        // Botan takes the ML-KEM share, without which an OpenSSL here would give X25519.
        let wanted = if name.contains("Frodo") && !(has_ml_kem && name.contains("ML-KEM")) {
            Some(frodo)
        } else {
            let mut groups = theirs.iter().flatten().map(|&(group, _)| group);
            groups.find(NamedGroup::post_quantum_secure)
        };
        assert!(
            wanted.is_some() || theirs.iter().all(Option::is_some),
            "plain rustls cannot reach {name}"
        );

        let fault = match visit(&ours, server) {
            Ok((group, kind)) => {
                findings.outcomes.insert(format!("{name}: {group:?}"));
                if kind == HandshakeKind::Resumed {
                    findings.resumed.insert(server.port);
                }
                match wanted {
                    Some(wanted) if group != wanted && group != frodo => {
                        format!("{group:?} in place of {wanted:?}")
                    }
                    _ => continue,
                }
            }
            Err(error) => error.to_string(),
        };
        let first = groups[0];
        (findings.faults).insert(format!("{name}, {first}, {fillers} fillers: {fault}"));
    }
}

#[derive(Default)]
struct Findings {
    outcomes: BTreeSet<String>,
    resumed: BTreeSet<u16>,
    faults: BTreeSet<String>,
}

fn check(provider: &CryptoProvider) {
    let servers = servers();
    let mut findings = Findings::default();
    for groups in LISTS {
        for first in &servers {
            // Each other server comes right after the first, and each is visited again with a ticket.
            let others = servers.iter().flat_map(|other| [other, first]);
            let route: Vec<_> = iter::once(first).chain(others).collect();
            compare(provider, groups, 0, &route, &mut findings);
            compare(provider, groups, MOST_FILLERS, &[first; 2], &mut findings);
        }
    }
    println!("{:#?}", findings.outcomes);
    assert!(findings.faults.is_empty(), "{:#?}", findings.faults);
    for server in servers {
        let name = server.name;
        assert!(
            findings.resumed.contains(&server.port),
            "{name} never resumed"
        );
    }
}

#[test]
fn on_aws_lc_rs() {
    check(&aws_lc_rs::default_provider());
}

#[test]
fn on_ring() {
    check(&ring::default_provider());
}
