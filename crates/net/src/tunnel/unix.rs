//! Unix sockets on the plain side. They are given out as a `TcpStream`, whose reads, writes and
//! half-close work on any stream socket.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use socket2::{Domain, SockAddr, Socket, Type};
use tokio::net::{TcpStream, UnixListener, UnixStream};

use crate::invalid;

pub fn checked(path: &str) -> io::Result<&Path> {
    match std::os::unix::net::SocketAddr::from_pathname(path) {
        Ok(_) if !path.is_empty() => Ok(Path::new(path)),
        _ => Err(invalid(
            "expected unix:PATH, with a path of 1 to about 100 bytes".into(),
        )),
    }
}

/// A full backlog fails the call, where TCP would wait. The caller has a time limit.
pub async fn connect(path: &Path) -> io::Result<TcpStream> {
    let start = tokio::time::Instant::now();
    loop {
        match UnixStream::connect(path).await {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            outcome => return as_plain(outcome?),
        }
        tokio::time::sleep(Duration::from_millis(1) + start.elapsed() / 64).await;
    }
}

fn as_plain(socket: UnixStream) -> io::Result<TcpStream> {
    TcpStream::from_std(OwnedFd::from(socket.into_std()?).into())
}

/// Removes its file when it is dropped, unless another has taken its place.
pub struct Port {
    listener: UnixListener,
    path: PathBuf,
    inode: u64,
}

impl Port {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let new_socket = || {
            let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
            socket.set_nonblocking(true).map(|()| socket)
        };
        let address = SockAddr::unix(path)?;
        if let Ok(found) = fs::symlink_metadata(path) {
            if !found.file_type().is_socket() {
                let cause = "a file that is no socket has that name, and is not overwritten";
                return Err(io::Error::new(ErrorKind::AlreadyExists, cause));
            }
            // A process that was killed has left it.
            let probe = new_socket()?.connect(&address);
            if probe.is_err_and(|it| it.kind() == ErrorKind::ConnectionRefused) {
                fs::remove_file(path)?;
            }
        }
        let socket = new_socket()?;
        socket.bind(&address)?;
        // Nobody can connect before it listens.
        fs::set_permissions(path, Permissions::from_mode(0o600))?;
        socket.listen(crate::port::BACKLOG.cast_signed())?;
        Ok(Self {
            listener: UnixListener::from_std(OwnedFd::from(socket).into())?,
            path: std::path::absolute(path)?,
            inode: fs::symlink_metadata(path)?.ino(),
        })
    }

    /// The next connection, and whose it is.
    pub async fn accept(&self) -> io::Result<(TcpStream, String)> {
        let (socket, _) = self.listener.accept().await?;
        let process = socket.peer_cred().ok().and_then(|it| it.pid());
        let from = process.map_or("a local client".into(), |id| format!("process {id}"));
        Ok((as_plain(socket)?, from))
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        if fs::symlink_metadata(&self.path).is_ok_and(|it| it.ino() == self.inode) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
