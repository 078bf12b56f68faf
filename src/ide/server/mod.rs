//! The language server: its life cycle, and the order in which it works.
//!
//! It answers requests in the order they came, each on the text as it then stood. A text is
//! compiled only when a request needs it or nothing else is waiting, so a burst of edits costs one
//! compilation.

mod client;
mod diagnostics;
mod document;
mod requests;
mod surrogates;
mod transport;

use client::Client;
use document::Document;
use gen_lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Uri,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde_json::{Value, from_value, json};
use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use transport::Unreadable;

/// How the client left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    AfterShutdown,
    WithoutShutdown,
}

/// How often an idle server looks whether its client is still running.
const WATCH_INTERVAL: Duration = Duration::from_secs(2);

/// Serves one client until it says `exit`, closes the input, or its process ends.
pub fn serve(
    input: impl BufRead + Send + 'static,
    output: impl Write,
    client_process: Option<u64>,
) -> io::Result<Ending> {
    let mut server = Server {
        output,
        client: None,
        process: watched(client_process),
        is_shut_down: false,
        documents: HashMap::new(),
        waiting: VecDeque::new(),
    };
    server.run(&read_ahead(input))?;
    Ok(match server.is_shut_down {
        true => Ending::AfterShutdown,
        false => Ending::WithoutShutdown,
    })
}

/// The folder that Linux has for a process while it runs. A client in another container has none,
/// and is not watched.
fn watched(process: Option<u64>) -> Option<PathBuf> {
    Some(PathBuf::from(format!("/proc/{}", process?))).filter(|folder| folder.exists())
}

/// Reads on a thread of its own, so that later edits and cancellations are seen in time.
fn read_ahead(mut input: impl BufRead + Send + 'static) -> Receiver<Result<Message, Unreadable>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        while let Some(message) = transport::read(&mut input) {
            if sender.send(message).is_err() {
                break;
            }
        }
    });
    receiver
}

struct Server<W> {
    output: W,
    /// Set by `initialize`.
    client: Option<Client>,
    process: Option<PathBuf>,
    is_shut_down: bool,
    documents: HashMap<Uri, Document>,
    waiting: VecDeque<Message>,
}

impl<W: Write> Server<W> {
    fn run(&mut self, inbox: &Receiver<Result<Message, Unreadable>>) -> io::Result<()> {
        loop {
            for message in inbox.try_iter() {
                self.receive(message)?;
            }
            match self.waiting.pop_front() {
                Some(Message::Request(request)) => self.answer(request)?,
                Some(Message::Notification(exit)) if exit.method == "exit" => return Ok(()),
                Some(Message::Notification(notification)) => self.notice(notification)?,
                Some(Message::Response(_)) => {}
                None if self.publish_next()? => {}
                None => match inbox.recv_timeout(WATCH_INTERVAL) {
                    Ok(message) => self.receive(message)?,
                    Err(RecvTimeoutError::Timeout)
                        if self.process.as_ref().is_none_or(|it| it.exists()) => {}
                    Err(_) => return Ok(()),
                },
            }
        }
    }

    fn receive(&mut self, message: Result<Message, Unreadable>) -> io::Result<()> {
        match message {
            Ok(Message::Notification(cancel)) if cancel.method == "$/cancelRequest" => {
                self.cancel(&cancel.params["id"])
            }
            Ok(message) => {
                self.waiting.push_back(message);
                Ok(())
            }
            Err(Unreadable { id, code, reason }) => {
                // The library's responses cannot have the null id that this one may need.
                let error = json!({"code": code as i32, "message": reason});
                let body = json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string();
                write!(self.output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
                self.output.flush()
            }
        }
    }

    /// A request that was answered already cannot be cancelled.
    fn cancel(&mut self, id: &Value) -> io::Result<()> {
        let is_it = |message: &Message| matches!(message, Message::Request(request) if json!(request.id) == *id);
        let place = self.waiting.iter().position(is_it);
        let Some(Message::Request(request)) = place.and_then(|it| self.waiting.remove(it)) else {
            return Ok(());
        };
        let code = ErrorCode::RequestCanceled as i32;
        self.send(Response::new_err(request.id, code, "cancelled".into()))
    }

    fn answer(&mut self, request: Request) -> io::Result<()> {
        use ErrorCode::{InvalidRequest, ServerNotInitialized};
        let refuse = |code, reason: &str| Err((code, reason.to_owned()));
        let outcome = match (&*request.method, &self.client) {
            _ if self.is_shut_down => refuse(InvalidRequest, "the server was shut down"),
            ("initialize", Some(_)) => refuse(InvalidRequest, "the server is initialized already"),
            ("initialize", None) => {
                let process = watched(request.params["processId"].as_u64());
                self.process = self.process.take().or(process);
                let client = Client::new(&request.params["capabilities"]);
                Ok(self.client.insert(client).greeting())
            }
            (_, None) => refuse(ServerNotInitialized, "`initialize` must come first"),
            ("shutdown", _) => {
                self.is_shut_down = true;
                self.documents.clear();
                Ok(Value::Null)
            }
            (method, Some(client)) => {
                requests::answer(method, request.params, client, &self.documents)
            }
        };
        self.send(match outcome {
            Ok(result) => Response::new_ok(request.id, result),
            Err((code, reason)) => Response::new_err(request.id, code as i32, reason),
        })
    }

    /// A notification has no response, so a fault in it goes to the client's log.
    fn notice(&mut self, notification: Notification) -> io::Result<()> {
        let Some(client) = self.client.filter(|_| !self.is_shut_down) else {
            return Ok(());
        };
        let Notification { method, params } = notification;
        let outcome = match &*method {
            "textDocument/didOpen" => from_value(params).map(|params| self.open(params, client)),
            "textDocument/didChange" => from_value(params).map(|params| self.change(params)),
            "textDocument/didClose" => match from_value(params) {
                Ok(params) => return self.close(params),
                Err(error) => Err(error),
            },
            _ => Ok(()),
        };
        outcome.or_else(|error| {
            let log = json!({"type": 1, "message": format!("{method}: {error}")});
            self.notify("window/logMessage", log)
        })
    }

    fn open(&mut self, params: DidOpenTextDocumentParams, client: Client) {
        let item = params.text_document;
        let (uri, version) = (item.uri.clone(), Some(item.version));
        let document = Document::new(uri, version, &item.text, client.encoding);
        self.documents.insert(item.uri, document);
    }

    fn change(&mut self, params: DidChangeTextDocumentParams) {
        let id = params.text_document;
        if let Some(document) = self.documents.get_mut(&id.text_document_identifier.uri) {
            document.change(id.version, params.content_changes);
        }
    }

    fn close(&mut self, params: DidCloseTextDocumentParams) -> io::Result<()> {
        let uri = params.text_document.uri;
        self.documents.remove(&uri);
        self.publish(json!({"uri": uri, "diagnostics": []}))
    }

    /// Publishes the diagnostics of one document that has changed. Returns whether there was one.
    fn publish_next(&mut self) -> io::Result<bool> {
        let changed = self.documents.values_mut().find(|it| !it.is_published);
        let Some((document, client)) = changed.zip(self.client) else {
            return Ok(false);
        };
        document.is_published = true;
        let params = diagnostics::published(document, &client);
        self.publish(params).map(|()| true)
    }

    fn publish(&mut self, params: impl Serialize) -> io::Result<()> {
        self.notify("textDocument/publishDiagnostics", params)
    }

    fn notify(&mut self, method: &str, params: impl Serialize) -> io::Result<()> {
        self.send(Notification::new(method.into(), params))
    }

    fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.output)
    }
}
