//! The main loop with every message queued in advance, which makes cancellation deterministic.

use std::sync::atomic::{AtomicBool, Ordering};

use lsp_server::Message;
use serde_json::{Value, json};

use super::main_loop::run_server;
use crate::support::*;
use crate::{Depth, ImportError, Importer, Media, Options, Source};

/// Initializes a server for `game`, sends it `messages`, and returns its output.
fn exchange_messages(game: &Game, options: Options, messages: &[Value]) -> Vec<Value> {
    let params = json!({"processId": null, "rootUri": format!("file://{}", game.root), "capabilities": {}});
    let (sender, receiver) = crossbeam_channel::unbounded();
    for message in [&json!({"id": 0, "method": "initialize", "params": params})].into_iter().chain(messages) {
        assert!(sender.send(Ok(serde_json::from_value(message.clone()).unwrap())).is_ok());
    }
    drop(sender);
    let mut output = Vec::new();
    run_server(&receiver, &mut output, options);
    let mut unread_output = &output[..];
    std::iter::from_fn(|| Message::read(&mut unread_output).unwrap()).map(|message| json!(message)).collect()
}

fn create_hover_request(game: &Game, id: u32, line: u32) -> Value {
    let document = json!({"uri": format!("file://{}/a.py", game.root)});
    let params = json!({"textDocument": document, "position": {"line": line, "character": 3}});
    json!({"id": id, "method": "textDocument/hover", "params": params})
}

fn list_error_codes(output: &[Value], id: u32) -> Vec<Option<i64>> {
    output.iter().filter(|message| message["id"] == id).map(|response| response["error"]["code"].as_i64()).collect()
}

#[test]
fn cancelled_request_gets_one_error_response() {
    let game = Game::new();
    let cancellation = json!({"method": "$/cancelRequest", "params": {"id": 1}});
    let messages = [create_hover_request(&game, 1, 0), create_hover_request(&game, 2, 0), cancellation];
    let output = exchange_messages(&game, Options::default(), &messages);
    assert_eq!([1, 2].map(|id| list_error_codes(&output, id)), [[Some(-32800)], [None]]);
}

/// Panics in its first import.
#[derive(Default)]
struct PanickingImporter {
    has_panicked: AtomicBool,
}

impl Importer for PanickingImporter {
    fn match_ext(&self, extension: &str) -> bool {
        extension == "bin"
    }

    fn import(&self, _: &mut dyn Source, _: Depth) -> Result<Media, ImportError> {
        assert!(self.has_panicked.swap(true, Ordering::Relaxed), "importer failed");
        Ok(Media::Image { width: 1, height: 1 })
    }
}

#[test]
fn panic_in_request_becomes_error_response() {
    let game = Game::new();
    game.write("a.bin", "x").write_assets(&["a.png"]).write("a.py", "('res://a.bin',\n'res://a.png')");
    let options = Options::default().lazy_assets(true).importer(PanickingImporter::default());
    let output =
        exchange_messages(&game, options, &[create_hover_request(&game, 1, 0), create_hover_request(&game, 2, 1)]);
    assert_eq!([1, 2].map(|id| list_error_codes(&output, id)), [[Some(-32603)], [None]]);
    assert!(output.iter().any(|message| message["params"]["message"] == "internal error: importer failed"));
}
