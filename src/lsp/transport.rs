//! Message framing. A malformed message is reported and skipped, where lsp-server's reader would stop.

use std::io::{self, BufRead, Read, Write};

use crossbeam_channel::Receiver;
use lsp_server::{ErrorCode, Message, RequestId, ResponseError};
use serde::Serialize;
use serde_json::Value;

const MAX_BODY_LENGTH: u32 = 1 << 30;

/// The response to a malformed message. Unlike lsp-server's responses, its `id` can be null.
#[derive(Serialize)]
pub struct Rejection {
    id: Option<RequestId>,
    error: ResponseError,
}

pub type Incoming = Result<Message, Rejection>;

/// Reads standard input on a thread. The channel closes at the end of the input.
pub fn start_reader() -> Receiver<Incoming> {
    let (sender, receiver) = crossbeam_channel::unbounded();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(body) = read_body(&mut input) {
            let _ = sender.send(serde_json::from_slice(&body).map_err(|error| reject_body(&body, &error)));
        }
    });
    receiver
}

/// Skips to the next `Content-Length` header, and returns its body.
fn read_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut body_length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            body_length = value.trim().parse::<u32>().ok().filter(|&length| length < MAX_BODY_LENGTH);
        } else if let (Some(body_length), "") = (body_length, line.trim()) {
            let mut body = Vec::new();
            input.take(body_length.into()).read_to_end(&mut body).ok()?;
            return Some(body);
        }
    }
}

fn reject_body(body: &[u8], error: &serde_json::Error) -> Rejection {
    let (id, code) = match serde_json::from_slice::<Value>(body) {
        Ok(value) => (serde_json::from_value(value["id"].clone()).ok(), ErrorCode::InvalidRequest),
        Err(_) => (None, ErrorCode::ParseError),
    };
    Rejection { id, error: ResponseError { code: code as i32, message: error.to_string(), data: None } }
}

pub fn write_message(output: &mut dyn Write, message: impl Serialize) -> io::Result<()> {
    #[derive(Serialize)]
    struct Envelope<T> {
        jsonrpc: &'static str,
        #[serde(flatten)]
        message: T,
    }
    let body = serde_json::to_string(&Envelope { jsonrpc: "2.0", message })?;
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}
