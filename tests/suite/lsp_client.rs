//! An LSP client that drives the server as a real process.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::Message;
use serde_json::{Value, json};

use crate::support::*;

pub struct Client<'a> {
    game: &'a Game,
    pub server: Child,
    messages: Receiver<Value>,
    /// The last diagnostics of each URI, among the messages that were read.
    diagnostics_by_uri: RefCell<HashMap<String, Value>>,
}

pub fn build_full_capabilities() -> Value {
    json!({
        "workspace": {"workspaceEdit": {"documentChanges": true, "resourceOperations": ["rename"]}},
        "textDocument": {
            "hover": {"contentFormat": ["markdown", "plaintext"]},
            "publishDiagnostics": {"relatedInformation": true, "tagSupport": {"valueSet": [1, 2]}},
            "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}, "isPreferredSupport": true},
        },
    })
}

impl<'a> Client<'a> {
    /// Starts the server without initializing it.
    pub fn spawn(game: &'a Game) -> Self {
        let mut server = crate::pite(game, &["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        // lsp-server cannot parse a response whose id is null.
        let read_message = move || {
            Message::read(&mut output).map_or(Some(Value::Null), |message| message.map(|message| json!(message)))
        };
        std::thread::spawn(move || std::iter::from_fn(read_message).try_for_each(|message| sender.send(message)));
        Self { game, server, messages, diagnostics_by_uri: RefCell::default() }
    }

    pub fn start(game: &'a Game) -> Self {
        Self::start_with(game, &format!("file://{}", game.root), build_full_capabilities())
    }

    pub fn start_with(game: &'a Game, root_uri: &str, capabilities: Value) -> Self {
        let mut client = Self::spawn(game);
        let result = client.send_request("initialize", json!({"rootUri": root_uri, "capabilities": capabilities}));
        assert!(result["capabilities"].is_object(), "{result}");
        client.send_notification("initialized", json!({}));
        client
    }

    /// A leading `../` in `path` is resolved.
    pub fn get_uri(&self, path: &str) -> String {
        match path.strip_prefix("../") {
            Some(path) => format!("file://{}", self.game.root.with_file_name(path)),
            None => format!("file://{}", self.game.root.join(path)),
        }
    }

    pub fn send_text(&mut self, text: &str) {
        self.server.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    pub fn send_message(&mut self, message: Value) {
        self.send_text(&format!("Content-Length: {}\r\n\r\n{message}", message.to_string().len()));
    }

    pub fn send_notification(&mut self, method: &str, params: Value) {
        self.send_message(json!({"method": method, "params": params}));
    }

    /// Returns the result or the error.
    pub fn send_request(&mut self, method: &str, params: Value) -> Value {
        self.send_message(json!({"id": "test", "method": method, "params": params}));
        let response = self.wait_for_message(|message| message["id"] == "test");
        response.get("error").unwrap_or(&response["result"]).clone()
    }

    #[track_caller]
    pub fn wait_for_message(&self, is_expected: impl Fn(&Value) -> bool) -> Value {
        loop {
            let Ok(message) = self.messages.recv_timeout(Duration::from_secs(60)) else {
                panic!("timed out with diagnostics {:#?}", self.diagnostics_by_uri.borrow())
            };
            if let Some(uri) = message["params"]["uri"].as_str() {
                self.diagnostics_by_uri.borrow_mut().insert(uri.to_owned(), message["params"]["diagnostics"].clone());
            }
            if is_expected(&message) {
                return message;
            }
        }
    }

    /// Waits until the diagnostics of `path` have `expected_codes`, and returns them.
    #[track_caller]
    pub fn wait_for_diagnostics(&self, path: &str, expected_codes: &[&str]) -> Vec<Value> {
        loop {
            let published = self.diagnostics_by_uri.borrow().get(&self.get_uri(path)).cloned();
            if let Some(Value::Array(diagnostics)) = published
                && diagnostics.iter().map(|diagnostic| &diagnostic["code"]).eq(expected_codes)
            {
                return diagnostics;
            }
            self.wait_for_message(|_| true);
        }
    }

    pub fn open_document(&mut self, path: &str, text: &str) {
        let document = json!({"uri": self.get_uri(path), "languageId": "", "version": 7, "text": text});
        self.send_notification("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn close_document(&mut self, path: &str) {
        self.send_notification("textDocument/didClose", json!({"textDocument": {"uri": self.get_uri(path)}}));
    }

    /// Opens `text` without its `|`, and sends a request about that position.
    pub fn request_at_cursor(&mut self, method: &str, path: &str, text: &str, context: Value) -> Value {
        let prefix = text.split('|').next().unwrap();
        let character = prefix.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": prefix.matches('\n').count(), "character": character});
        self.open_document(path, &text.replace('|', ""));
        let mut params = json!({
            "textDocument": {"uri": self.get_uri(path)}, "position": position,
            "range": {"start": position, "end": position},
        });
        if !context.is_null() {
            params["context"] = context;
        }
        self.send_request(&format!("textDocument/{method}"), params)
    }

    pub fn request_code_actions(&mut self, path: &str, text: &str) -> Value {
        self.request_at_cursor("codeAction", path, text, json!({"diagnostics": []}))
    }

    pub fn request_completions(&mut self, path: &str, text: &str) -> Vec<String> {
        let list = self.request_at_cursor("completion", path, text, Value::Null);
        assert!(list.get("code").is_none(), "{list}");
        let items = list["items"].as_array().into_iter().flatten();
        items.map(|item| item["label"].as_str().unwrap().to_owned()).collect()
    }

    pub fn build_rename_params(&self, renames: &[(&str, &str)]) -> Value {
        let files = renames.iter().map(|(old, new)| json!({"oldUri": self.get_uri(old), "newUri": self.get_uri(new)}));
        json!({"files": files.collect::<Vec<_>>()})
    }

    pub fn request_rename(&mut self, renames: &[(&str, &str)]) -> Value {
        self.send_request("workspace/willRenameFiles", self.build_rename_params(renames))
    }

    /// Returns the unread messages, up to the end of the server's output.
    pub fn read_remaining_messages(&self) -> Vec<Value> {
        self.messages.iter().collect()
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
