//! The lifecycle of the server: message order, cancellation and recovery from panics.

use std::collections::{BTreeSet, VecDeque};
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crossbeam_channel::{Receiver, Select, TryRecvError};
use gen_lsp_types::{LspNotificationMethod, LspRequestMethod, MessageType};
use lsp_server::{Message, Notification, Request, RequestId, Response};
use serde::Deserialize;
use serde_json::Value;

use super::client::Client;
use super::notifications::handle_notification;
use super::requests::{RequestError, dispatch_request};
use super::session::Session;
use super::transport::{Incoming, start_reader};
use crate::project::Options;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Uninitialized,
    Running,
    ShutDown,
}

struct Server<'a> {
    state: State,
    session: Session<'a>,
    /// The messages that were received and not yet handled.
    queue: VecDeque<Message>,
}

/// Serves standard input and output. Returns whether the client sent `shutdown` before it ended the session.
pub fn serve(options: Options) -> bool {
    run_server(&start_reader(), &mut io::stdout().lock(), options)
}

pub fn run_server(input: &Receiver<Incoming>, output: &mut dyn Write, options: Options) -> bool {
    let session = Session::new(Client::new(output), options);
    let mut server = Server { state: State::Uninitialized, session, queue: VecDeque::new() };
    loop {
        let is_input_open = server.receive_messages(input);
        match server.queue.pop_front() {
            Some(Message::Notification(notification))
                if notification.method == LspNotificationMethod::Exit.as_str() =>
            {
                break;
            }
            Some(message) => server.handle_message(message),
            None if !is_input_open => break,
            // While the user types faster than the server checks, only the last text is checked.
            None => server.update_and_wait(input),
        }
    }
    server.state == State::ShutDown
}

impl<'a> Server<'a> {
    /// Queues the available messages, and returns whether more can arrive.
    fn receive_messages(&mut self, input: &Receiver<Incoming>) -> bool {
        loop {
            match input.try_recv() {
                Ok(Ok(Message::Notification(notification)))
                    if notification.method == LspNotificationMethod::CancelRequest.as_str() =>
                {
                    self.cancel_request(&notification.params);
                }
                Ok(Ok(message)) => self.queue.push_back(message),
                Ok(Err(rejection)) => self.session.client.send_message(rejection),
                Err(error) => return error == TryRecvError::Empty,
            }
        }
    }

    /// A request that is no longer queued already has its response.
    fn cancel_request(&mut self, params: &Value) {
        let Ok(id) = RequestId::deserialize(&params["id"]) else { return };
        let is_cancelled = |message: &Message| matches!(message, Message::Request(request) if request.id == id);
        if let Some(index) = self.queue.iter().position(is_cancelled) {
            self.queue.remove(index);
            self.send_response(id, Err(RequestError::Cancelled));
        }
    }

    fn update_and_wait(&mut self, input: &Receiver<Incoming>) {
        let is_updated = self.state == State::Running && self.catch_panic(Session::update).is_ok();
        let mut select = Select::new();
        select.recv(input);
        // After a panic, only a message triggers the next attempt, so a persistent one does not loop.
        if is_updated {
            select.recv(&self.session.discovery.results);
            for project in self.session.projects.values() {
                select.recv(project.workspace.watcher.pending_changes());
            }
        }
        select.ready();
    }

    fn handle_message(&mut self, message: Message) {
        match message {
            Message::Request(request) => {
                let id = request.id.clone();
                let result = self.handle_request(request);
                self.send_response(id, result);
            }
            Message::Notification(notification) if self.state == State::Running => {
                self.apply_notification(notification)
            }
            Message::Response(Response { id, response_result: Err(error) }) => {
                let message = format!("the client rejected request {id}: {}", error.message);
                self.session.client.log_message(MessageType::Warning, message);
            }
            Message::Notification(_) | Message::Response(_) => {}
        }
    }

    fn handle_request(&mut self, request: Request) -> Result<Value, RequestError> {
        match (self.state, LspRequestMethod::from(request.method.as_str())) {
            (State::Uninitialized, LspRequestMethod::Initialize) => {
                let result = self.catch_panic(|session| dispatch_request(session, request))??;
                self.state = State::Running;
                Ok(result)
            }
            (State::Uninitialized, _) => Err(RequestError::NotInitialized),
            (State::Running, LspRequestMethod::Initialize) => Err(RequestError::AlreadyInitialized),
            (State::Running, LspRequestMethod::Shutdown) => {
                self.state = State::ShutDown;
                Ok(Value::Null)
            }
            (State::Running, _) => self.catch_panic(|session| {
                session.update();
                dispatch_request(session, request)
            })?,
            (State::ShutDown, _) => Err(RequestError::ShutDown),
        }
    }

    fn apply_notification(&mut self, notification: Notification) {
        let method = notification.method.clone();
        if let Ok(Err(error)) = self.catch_panic(|session| handle_notification(session, notification)) {
            self.session.client.log_message(MessageType::Warning, format_args!("invalid {method} parameters: {error}"));
        }
    }

    /// A panic may leave a project inconsistent, so all are closed. The next update opens them again.
    fn catch_panic<T>(&mut self, task: impl FnOnce(&mut Session<'a>) -> T) -> Result<T, RequestError> {
        catch_unwind(AssertUnwindSafe(|| task(&mut self.session))).map_err(|payload| {
            let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
            let error = RequestError::Panic(message.unwrap_or("unknown cause").to_owned());
            self.session.client.log_message(MessageType::Error, &error);
            self.session.close_projects_except(&BTreeSet::new());
            self.session.are_projects_stale = true;
            error
        })
    }

    fn send_response(&mut self, id: RequestId, result: Result<Value, RequestError>) {
        self.session.client.send_message(match result {
            Ok(value) => Response::new_ok(id, value),
            Err(error) => Response::new_err(id, error.get_code() as i32, error.to_string()),
        });
    }
}
