//! Starts `passlens lsp`, and exchanges messages with it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::Value;

/// Only a test that has failed waits this long.
pub const HUNG: Duration = Duration::from_secs(240);

/// Dropping it kills the server.
pub struct Connection {
    pub process: Child,
    /// Taking this closes the server's standard input.
    pub input: Option<ChildStdin>,
    messages: Receiver<Value>,
}

impl Connection {
    pub fn start(mut passlens: Command) -> Self {
        let piped = passlens
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut process = piped.spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output)).try_for_each(|it| sender.send(it))
        });
        Self {
            input: process.stdin.take(),
            process,
            messages,
        }
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_body(&message.to_string());
    }

    pub fn send_body(&mut self, body: &str) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.input.as_ref().unwrap().write_all(bytes).unwrap();
    }

    #[track_caller]
    pub fn receive(&mut self) -> Value {
        self.messages
            .recv_timeout(HUNG)
            .expect("the server should say more")
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn read(output: &mut impl BufRead) -> Option<Value> {
    let mut lines = output.lines().map_while(Result::ok);
    let header = lines.next()?;
    let length = header
        .strip_prefix("Content-Length: ")
        .expect(&header)
        .parse()
        .unwrap();
    assert_eq!(lines.next()?, "");
    let mut body = vec![0; length];
    output.read_exact(&mut body).ok()?;
    // `parse` is not generic, so it is optimised along with serde_json.
    Some(String::from_utf8(body).unwrap().parse().unwrap())
}
