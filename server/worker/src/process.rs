//! Exchanges messages with one worker process, and forks it.

use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::AsFd;
use std::os::unix::net;
use std::sync::Arc;

use passlens_protocol::{Event, FileLookup, Request};
use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;

/// A process that takes requests. Dropping this handle kills it.
pub struct Process {
    socket: BufReader<UnixStream>,
    line: Vec<u8>,
    keep_alive: KeepAlive,
    recorder: Option<Recorder>,
}

type Recorder = Arc<dyn Fn(FileLookup) + Send + Sync>;

/// A process that now only forks. It outlives its forks, since it reports their crashes.
#[derive(Clone)]
pub struct ForkServer {
    connection: Arc<(UnixStream, KeepAlive)>,
    recorder: Option<Recorder>,
}

pub struct Message<T = Event> {
    pub event: T,
    pub payload: Option<Vec<u8>>,
}

/// Keeps a process alive. Dropping it kills the process.
pub(crate) enum KeepAlive {
    Spawned {
        _child: tokio::process::Child,
    },
    Forked {
        _kill_on_close: io::PipeWriter,
        parent: ForkServer,
    },
}

/// This bounds what a process with a corrupt heap can make the server allocate.
const MAX_MESSAGE_SIZE: u64 = 4 << 30;

impl Process {
    /// Calls `recorder` for each file that this process or a fork of it looks for.
    pub fn record_lookups(&mut self, recorder: impl Fn(FileLookup) + Send + Sync + 'static) {
        self.recorder = Some(Arc::new(recorder));
    }

    /// Sends a request. A failure is only logged, since `receive` tells why the process ended.
    pub async fn send(&mut self, request: &Request, payload: Option<&[u8]>) {
        let socket = self.socket.get_mut();
        let sent = async {
            if let Some(payload) = payload {
                let header = format!("#{}\n", payload.len());
                socket.write_all(header.as_bytes()).await?;
                socket.write_all(payload).await?;
            }
            socket.write_all(&encode(request)?).await
        };
        if let Err(error) = sent.await {
            tracing::debug!("a worker process takes no more requests: {error}");
        }
    }

    /// Returns the next message. Fails if the process and its parent are both gone.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<Message<T>> {
        self.read_line().await?;
        while let Some(rest) = self.line.strip_prefix(b"{\"lookup\":") {
            let lookup = serde_json::from_slice(rest.strip_suffix(b"}\n").unwrap_or(rest))?;
            if let Some(recorder) = &self.recorder {
                recorder(lookup);
            }
            self.read_line().await?;
        }
        let mut payload = None;
        if let Some(digits) = self.line.strip_prefix(b"#") {
            let length: u64 = serde_json::from_slice(digits)?;
            let mut bytes = Vec::with_capacity(length.min(1 << 28) as usize);
            let mut limited = (&mut self.socket).take(length.min(MAX_MESSAGE_SIZE));
            limited.read_to_end(&mut bytes).await?;
            payload = Some(bytes);
            self.read_line().await?;
        }
        // Names in IR and what passes print are bytes, and need not be UTF-8.
        let event = serde_json::from_str(&String::from_utf8_lossy(&self.line))?;
        Ok(Message { event, payload })
    }

    /// Returns whether no message is waiting, and the process and all its ancestors are alive.
    pub fn is_idle(&self) -> bool {
        is_open_and_empty(self.socket.get_ref()) && self.keep_alive.ancestors_are_alive()
    }

    pub fn into_fork_server(self) -> ForkServer {
        ForkServer {
            connection: Arc::new((self.socket.into_inner(), self.keep_alive)),
            recorder: self.recorder,
        }
    }

    pub(crate) fn new(socket: net::UnixStream, keep_alive: KeepAlive) -> io::Result<Process> {
        socket.set_nonblocking(true)?;
        Ok(Process::of(UnixStream::from_std(socket)?, keep_alive))
    }

    fn of(socket: UnixStream, keep_alive: KeepAlive) -> Process {
        Process {
            socket: BufReader::with_capacity(1 << 16, socket),
            line: Vec::new(),
            keep_alive,
            recorder: None,
        }
    }

    async fn read_line(&mut self) -> io::Result<()> {
        self.line.clear();
        let mut limited = (&mut self.socket).take(MAX_MESSAGE_SIZE);
        limited.read_until(b'\n', &mut self.line).await?;
        match self.line.last() {
            Some(b'\n') => Ok(()),
            _ => Err(io::Error::new(
                io::ErrorKind::UnexpectedEof,
                "the process exited without an answer",
            )),
        }
    }
}

impl ForkServer {
    /// Forks the process. Requests can be sent at once, even before the fork exists.
    pub fn fork(&self) -> io::Result<Process> {
        let (ours, theirs) = net::UnixStream::pair()?;
        let (read_end, write_end) = io::pipe()?;
        let descriptors = [theirs.as_fd(), read_end.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&descriptors));
        // One short message is written whole or not at all, so forks need no lock.
        let request = encode(&Request::Fork {})?;
        let (socket, _) = &*self.connection;
        let request = [IoSlice::new(&request)];
        sendmsg(socket, &request, &mut control, SendFlags::NOSIGNAL)?;
        let keep_alive = KeepAlive::Forked {
            _kill_on_close: write_end,
            parent: self.clone(),
        };
        let mut fork = Process::new(ours, keep_alive)?;
        fork.recorder = self.recorder.clone();
        Ok(fork)
    }

    /// Lets the process take other requests again. Returns None while it has a fork or a clone.
    pub fn into_process(self) -> Option<Process> {
        let (socket, keep_alive) = Arc::into_inner(self.connection)?;
        Some(Process {
            recorder: self.recorder,
            ..Process::of(socket, keep_alive)
        })
    }

    /// Returns whether the process and all its ancestors are alive. A live parent sends nothing.
    pub fn is_alive(&self) -> bool {
        let (socket, keep_alive) = &*self.connection;
        is_open_and_empty(socket) && keep_alive.ancestors_are_alive()
    }
}

impl KeepAlive {
    /// A fork needs its parent, since nothing else would report its crash.
    fn ancestors_are_alive(&self) -> bool {
        match self {
            KeepAlive::Spawned { .. } => true,
            KeepAlive::Forked { parent, .. } => parent.is_alive(),
        }
    }
}

fn is_open_and_empty(socket: &UnixStream) -> bool {
    let peeked = rustix::net::recv(socket, &mut [0; 1], rustix::net::RecvFlags::PEEK);
    peeked == Err(rustix::io::Errno::AGAIN)
}

fn encode(request: &Request) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(request)?;
    line.push(b'\n');
    Ok(line)
}
