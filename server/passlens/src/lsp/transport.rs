//! Carries messages between the editor and a tower-lsp service.
//!
//! It replaces `tower_lsp::Server`, which ends at the first malformed message or panic, stays alive
//! after `exit`, and rejects `shutdown` with `params: null`. Here every handler runs up to its
//! first `await` in the order of arrival, so edits keep their order and a request sees the text
//! that it was about. From there on the handler is a separate task. Whatever it sends to the editor
//! arrives before its response.

use std::any::Any;
use std::io::{BufReader, BufWriter, Read, Write};
use std::panic::AssertUnwindSafe;
use std::sync::mpsc as channel;
use std::thread;

use futures::{FutureExt, SinkExt, Stream, StreamExt};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc;
use tower::Service;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_lsp::{ClientSocket, LanguageServer, LspService};

use super::framing;

/// Serves until `exit` or the end of the input. Returns whether `shutdown` came first.
pub async fn serve<S: LanguageServer>(
    mut service: LspService<S>,
    socket: ClientSocket,
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
) -> bool {
    let mut incoming = start_reader(input);
    let (to_editor, mut from_editor) = socket.split();
    let (outgoing, responses) = mpsc::unbounded_channel();
    let (messages, writer) = start_writer(output);
    tokio::spawn(merge(to_editor, responses, messages));

    let mut was_shut_down = false;
    while let Some(message) = incoming.recv().await {
        match message {
            Incoming::Request(request) if request.method() == "exit" => break,
            Incoming::Request(request) => {
                was_shut_down |= request.method() == "shutdown";
                dispatch(&mut service, request, outgoing.clone()).await;
            }
            Incoming::Response(response) => {
                let _ = from_editor.send(response).await;
            }
            Incoming::Malformed(response) => {
                let _ = outgoing.send(Outgoing::Response(response));
            }
        }
    }
    let _ = outgoing.send(Outgoing::End);
    let _ = tokio::task::spawn_blocking(|| writer.join()).await;
    was_shut_down
}

enum Incoming {
    Request(Request),
    Response(Response),
    /// Holds the error to answer with.
    Malformed(Response),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outgoing {
    Request(Request),
    Response(Response),
    End,
}

/// Lets no response overtake a request or a notification that was sent before it.
async fn merge(
    mut requests: impl Stream<Item = Request> + Unpin,
    mut responses: mpsc::UnboundedReceiver<Outgoing>,
    messages: channel::Sender<Outgoing>,
) {
    let send = |message| _ = messages.send(message);
    loop {
        tokio::select! {
            Some(request) = requests.next() => send(Outgoing::Request(request)),
            Some(response) = responses.recv() => {
                while let Some(Some(earlier)) = requests.next().now_or_never() {
                    send(Outgoing::Request(earlier));
                }
                send(response);
            }
            else => return,
        }
    }
}

async fn dispatch<S: LanguageServer>(
    service: &mut LspService<S>,
    request: Request,
    outgoing: mpsc::UnboundedSender<Outgoing>,
) {
    let id = request.id().cloned();
    let method = request.method().to_owned();
    let mut handler = Box::pin(AssertUnwindSafe(service.call(request)).catch_unwind().map(
        move |result| {
            let response = match result {
                Ok(Ok(Some(response))) => Some(response),
                // tower-lsp leaves unknown `$/` requests unanswered.
                Ok(_) => id.map(|id| Response::from_error(id, Error::method_not_found())),
                Err(panic) => id.map(|id| Response::from_error(id, failure(&method, panic))),
            };
            if let Some(response) = response {
                let _ = outgoing.send(Outgoing::Response(response));
            }
        },
    ));
    if std::future::poll_fn(|context| handler.poll_unpin(context).is_pending().into()).await {
        tokio::spawn(handler);
    }
}

fn failure(method: &str, panic: Box<dyn Any + Send>) -> Error {
    let cause = panic.downcast_ref::<String>().map(String::as_str);
    let cause = cause.or(panic.downcast_ref::<&str>().copied());
    let cause = cause.unwrap_or("no message");
    Error {
        message: format!("A bug in passlens stopped {method}: {cause}").into(),
        ..Error::internal_error()
    }
}

/// Reads on a separate thread, since a blocked read in tokio's pool would keep the process alive.
fn start_reader(input: impl Read + Send + 'static) -> mpsc::Receiver<Incoming> {
    let (sender, receiver) = mpsc::channel(64);
    thread::spawn(move || {
        let mut input = BufReader::new(input);
        while let Some(json) = framing::read(&mut input) {
            let unreadable = Response::from_error(Id::Null, Error::parse_error());
            let message = json.map_or(Incoming::Malformed(unreadable), classify);
            if sender.blocking_send(message).is_err() {
                break;
            }
        }
    });
    receiver
}

fn start_writer(
    output: impl Write + Send + 'static,
) -> (channel::Sender<Outgoing>, thread::JoinHandle<()>) {
    let (sender, receiver) = channel::channel();
    let writer = thread::spawn(move || {
        let mut output = BufWriter::new(output);
        for message in receiver {
            if matches!(message, Outgoing::End) || framing::write(&mut output, &message).is_err() {
                break;
            }
        }
    });
    (sender, writer)
}

fn classify(mut json: Value) -> Incoming {
    let id = json.get("id").cloned().map(serde_json::from_value);
    let id = id.and_then(Result::ok).unwrap_or(Id::Null);
    let message = match json.as_object_mut() {
        Some(fields) if fields.contains_key("method") => {
            if fields["method"] == "shutdown" {
                fields.remove("params");
            }
            serde_json::from_value(json).ok().map(Incoming::Request)
        }
        Some(fields) if fields.contains_key("result") || fields.contains_key("error") => {
            serde_json::from_value(json).ok().map(Incoming::Response)
        }
        _ => None,
    };
    let invalid = Response::from_error(id, Error::invalid_request());
    message.unwrap_or(Incoming::Malformed(invalid))
}

#[cfg(test)]
mod tests {
    use lsp_types::{InitializeParams, InitializeResult, MessageType};
    use serde_json::json;
    use tower_lsp::Client;
    use tower_lsp::jsonrpc::Result;

    use super::*;

    struct Faulty(Client);

    impl Faulty {
        async fn divide(&self, by: u32) -> Result<u32> {
            let quotient = 6 / by;
            self.0.show_message(MessageType::INFO, "divided").await;
            Ok(quotient)
        }
    }

    #[tower_lsp::async_trait]
    impl LanguageServer for Faulty {
        async fn initialize(&self, _: InitializeParams) -> Result<InitializeResult> {
            Ok(InitializeResult::default())
        }

        async fn shutdown(&self) -> Result<()> {
            Ok(())
        }
    }

    #[tokio::test]
    async fn a_panic_costs_one_request_and_a_response_overtakes_no_message() {
        let mut input = Vec::new();
        let requests = [
            ("initialize", json!({"capabilities": {}})),
            ("divide", json!(0)),
            ("divide", json!(2)),
        ];
        for (id, (method, params)) in requests.into_iter().enumerate() {
            let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
            framing::write(&mut input, &request).unwrap();
        }
        let (service, socket) = LspService::build(Faulty)
            .custom_method("divide", Faulty::divide)
            .finish();
        let (answers, output) = std::io::pipe().unwrap();
        serve(service, socket, std::io::Cursor::new(input), output).await;

        let mut answers = BufReader::new(answers);
        let answers: Vec<_> = std::iter::from_fn(|| framing::read(&mut answers)?.ok()).collect();
        let position =
            |field: &str, value: Value| answers.iter().position(|it| it[field] == value).unwrap();
        let [failed, divided] = [1, 2].map(|id| position("id", json!(id)));
        assert_eq!(
            answers[failed]["error"]["message"],
            "A bug in passlens stopped divide: attempt to divide by zero"
        );
        assert_eq!(answers[divided]["result"], 3);
        assert!(position("method", json!("window/showMessage")) < divided);
    }
}
