//! Whether a connection on this machine comes from a process of the user who runs the server.

use std::net::{SocketAddr, TcpListener, TcpStream};

/// Whether this system says who owns a connection, as a trial on `loopback` shows.
pub fn can_tell(loopback: SocketAddr) -> bool {
    let trial = || {
        let server = TcpListener::bind((loopback.ip(), 0))?;
        let client = TcpStream::connect(server.local_addr()?)?;
        std::io::Result::Ok(is_own_user(client.local_addr()?, server.local_addr()?))
    };
    trial().unwrap_or(false)
}

/// Whether the client's end of a connection belongs to this process's user. In doubt it does not.
pub fn is_own_user(client: SocketAddr, server: SocketAddr) -> bool {
    // SAFETY: geteuid takes nothing and cannot fail.
    owner(client, server) == Some(unsafe { libc::geteuid() })
}

#[cfg(not(target_os = "linux"))]
fn owner(_client: SocketAddr, _server: SocketAddr) -> Option<libc::uid_t> {
    None
}

/// Asks the kernel about one socket, by sock_diag(7). Reading `/proc/net/tcp` would take milliseconds for each request.
#[cfg(target_os = "linux")]
fn owner(client: SocketAddr, server: SocketAddr) -> Option<libc::uid_t> {
    use std::{
        fs::File,
        io::{Read, Write},
        net::IpAddr,
        os::fd::FromRawFd,
    };
    const SOCK_DIAG_BY_FAMILY: u16 = 20;
    const REQUEST_BYTES: u32 = 72;
    const LISTENING: u8 = 10;
    // Offsets in the reply: a `struct nlmsghdr`, and then a `struct inet_diag_msg`.
    const KIND: usize = 4;
    const STATE: usize = 17;
    const USER: usize = 80;
    const INODE: usize = 84;

    let padded = |address: SocketAddr| match address.ip() {
        IpAddr::V4(ip) => [&ip.octets()[..], &[0; 12]].concat(),
        IpAddr::V6(ip) => ip.octets().to_vec(),
    };
    let family = if client.is_ipv4() { libc::AF_INET } else { libc::AF_INET6 };
    let request = [
        // `struct nlmsghdr`: length, kind, flags, and no sequence or sender.
        &REQUEST_BYTES.to_ne_bytes()[..],
        &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
        &(libc::NLM_F_REQUEST as u16).to_ne_bytes(),
        &[0; 8],
        // `struct inet_diag_req_v2`: family, protocol, any state, the two ends, any interface and no cookie.
        &[family as u8, libc::IPPROTO_TCP as u8, 0, 0],
        &[0xff; 4],
        &client.port().to_be_bytes(),
        &server.port().to_be_bytes(),
        &padded(client),
        &padded(server),
        &[0; 4],
        &[0xff; 8],
    ]
    .concat();
    // SAFETY: the descriptor is new and checked, so the file is its only owner.
    let mut kernel = unsafe {
        let socket = libc::socket(libc::AF_NETLINK, libc::SOCK_DGRAM | libc::SOCK_CLOEXEC, libc::NETLINK_SOCK_DIAG);
        (socket >= 0).then(|| File::from_raw_fd(socket))?
    };
    let mut reply = [0; 1024];
    kernel.write_all(&request).ok()?;
    let length = kernel.read(&mut reply).ok()?;
    let number = |at: usize| Some(u32::from_ne_bytes(*reply[..length].get(at..)?.first_chunk()?));
    let is_found = reply[KIND..].starts_with(&SOCK_DIAG_BY_FAMILY.to_ne_bytes()) && reply[STATE] != LISTENING;
    // A socket that its process has closed has no inode, and is reported as root's.
    (is_found && number(INODE)? != 0).then(|| number(USER))?
}
