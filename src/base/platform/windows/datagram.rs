//! A datagram socket with a path, which Windows lacks, made of one on the loopback address.
//!
//! The file at the path holds the port and a password, so only those who can read the home can send. The listener keeps
//! that file locked, so nothing is sent to whoever takes the port after it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::net::{Ipv4Addr, UdpSocket};
use std::path::Path;
use std::time::Duration;

use super::locks::{is_locked, try_lock_for_child};

const PASSWORD_BYTES: usize = 16;

pub struct Datagram {
    // The lock comes first, so that it is given up before the port is.
    _lock: Option<File>,
    socket: UdpSocket,
    password: [u8; PASSWORD_BYTES],
}

impl Datagram {
    pub fn unbound() -> io::Result<Self> {
        Ok(Self { _lock: None, socket: UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?, password: [0; _] })
    }

    pub fn bind(path: impl AsRef<Path>) -> io::Result<Self> {
        let mut this = Self::unbound()?;
        getrandom::fill(&mut this.password).map_err(io::Error::other)?;
        let mut file = try_lock_for_child(path.as_ref())?.ok_or(ErrorKind::AddrInUse)?;
        file.write_all(&[&this.socket.local_addr()?.port().to_be_bytes()[..], &this.password].concat())?;
        Ok(Self { _lock: Some(file), ..this })
    }

    pub fn set_nonblocking(&self, nonblocking: bool) -> io::Result<()> {
        self.socket.set_nonblocking(nonblocking)
    }

    pub fn set_read_timeout(&self, timeout: Option<Duration>) -> io::Result<()> {
        self.socket.set_read_timeout(timeout)
    }

    pub fn send_to(&self, message: &[u8], path: impl AsRef<Path>) -> io::Result<usize> {
        let address = fs::read(&path)?;
        let found = address.split_first_chunk().filter(|_| is_locked(path.as_ref()));
        let (port, password) = found.ok_or(ErrorKind::ConnectionRefused)?;
        let to = (Ipv4Addr::LOCALHOST, u16::from_be_bytes(*port));
        self.socket.send_to(&[password, message].concat(), to).map(|_| message.len())
    }

    pub fn recv(&self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.socket.recv(buffer)?;
        if !buffer[..length].starts_with(&self.password) {
            return Err(ErrorKind::PermissionDenied.into());
        }
        buffer.copy_within(PASSWORD_BYTES..length, 0);
        Ok(length - PASSWORD_BYTES)
    }
}
