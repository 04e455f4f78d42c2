//! Why a request has no result.

use lsp_server::ErrorCode;

#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("the first request must be initialize")]
    NotInitialized,
    #[error("the server is already initialized")]
    AlreadyInitialized,
    #[error("the server is shut down")]
    ShutDown,
    #[error("the request was cancelled")]
    Cancelled,
    #[error("unknown method {0}")]
    UnknownMethod(String),
    #[error("unknown command {0}")]
    UnknownCommand(String),
    #[error("invalid parameters: {0}")]
    InvalidParams(#[from] serde_json::Error),
    #[error("this name does not belong to exactly one atlas; rename it in the sidecar")]
    AmbiguousName,
    #[error(transparent)]
    Rejected(#[from] crate::base::Error),
    #[error("internal error: {0}")]
    Panic(String),
}

impl RequestError {
    pub fn get_code(&self) -> ErrorCode {
        match self {
            Self::NotInitialized => ErrorCode::ServerNotInitialized,
            Self::AlreadyInitialized | Self::ShutDown => ErrorCode::InvalidRequest,
            Self::Cancelled => ErrorCode::RequestCanceled,
            Self::UnknownMethod(_) => ErrorCode::MethodNotFound,
            Self::UnknownCommand(_) | Self::InvalidParams(_) => ErrorCode::InvalidParams,
            Self::AmbiguousName | Self::Rejected(_) => ErrorCode::RequestFailed,
            Self::Panic(_) => ErrorCode::InternalError,
        }
    }
}
