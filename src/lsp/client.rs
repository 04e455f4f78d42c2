//! Sends messages to the editor.

use std::fmt::Display;
use std::io::Write;

use gen_lsp_types::{
    LogMessageNotification, LogMessageParams, MessageType, Notification, Request, ShowMessageNotification,
    ShowMessageParams,
};
use serde::Serialize;

use super::capabilities::ClientSupport;
use super::transport::write_message;

#[derive(Serialize)]
struct Call<P> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<i32>,
    method: &'static str,
    params: P,
}

pub struct Client<'a> {
    output: &'a mut dyn Write,
    last_request_id: i32,
    pub support: ClientSupport,
}

impl<'a> Client<'a> {
    pub fn new(output: &'a mut dyn Write) -> Self {
        Self { output, last_request_id: 0, support: ClientSupport::default() }
    }

    /// A write error is ignored: a client that stops reading also closes the input, which ends the server.
    pub fn send_message(&mut self, message: impl Serialize) {
        let _ = write_message(self.output, message);
    }

    pub fn send_notification<N: Notification>(&mut self, params: N::Params) {
        self.send_message(Call { id: None, method: N::METHOD.as_str(), params });
    }

    /// The server needs no result of any request. The main loop logs an error response.
    pub fn send_request<R: Request>(&mut self, params: R::Params) {
        self.last_request_id += 1;
        self.send_message(Call { id: Some(self.last_request_id), method: R::METHOD.as_str(), params });
    }

    pub fn log_message(&mut self, kind: MessageType, message: impl Display) {
        self.send_notification::<LogMessageNotification>(LogMessageParams { kind, message: message.to_string() });
    }

    pub fn show_warning(&mut self, message: impl Display) {
        let params = ShowMessageParams { kind: MessageType::Warning, message: format!("pite: {message}") };
        self.send_notification::<ShowMessageNotification>(params);
    }
}
