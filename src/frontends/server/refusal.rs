//! An error as the client is told it: a status, a code and a message.

use analysis::protocol::body::Invalid;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::journal;
use super::reply::reply;
use super::store::Denied;

#[derive(Debug)]
pub struct Refusal {
    pub status: u16,
    pub code: &'static str,
    message: String,
    retry_after: Option<i64>,
}

impl Refusal {
    pub fn new(status: u16, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into(), retry_after: None }
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(400, "invalid_request", message.to_string())
    }

    pub fn not_found(message: impl ToString) -> Self {
        Self::new(404, "not_found", message.to_string())
    }

    pub fn deleted() -> Self {
        Self::new(410, "room_deleted", "this room was deleted")
    }

    pub fn busy(message: &str) -> Self {
        Self::new(503, "unavailable", message).retry_after(1)
    }

    pub fn retry_after(self, seconds: i64) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }

    /// `/api/v1` gives the request's id and always a code. Protocol 1 has no code for plain mistakes.
    pub fn response(self, v1_request: Option<&str>) -> Response {
        let mut body = json!({"error": self.message});
        if v1_request.is_some() || !matches!(self.code, "invalid_request" | "not_found" | "body_too_large") {
            body["code"] = self.code.into();
        }
        if let Some(id) = v1_request {
            body["request_id"] = id.into();
        }
        if let Some(flag @ ("rotated" | "deleted")) = self.code.strip_prefix("room_") {
            body[flag] = true.into();
        }
        let retry_after = self.retry_after.map(|seconds| [("retry-after", seconds)]);
        let challenge = (self.status == 401).then_some([("www-authenticate", "Bearer")]);
        (retry_after, challenge, reply(self.status, body)).into_response()
    }
}

impl From<Invalid> for Refusal {
    fn from(invalid: Invalid) -> Self {
        match invalid {
            Invalid::Path => Self::new(400, "file_path_not_relative", invalid.to_string()),
            Invalid::Request(message) => Self::invalid(message),
        }
    }
}

/// The cause goes to the log. The client only needs to know that it should send the request again.
impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        if let Some(denied) = error.downcast_ref::<Denied>() {
            let (status, code) = match denied {
                Denied::Lapsed => (409, "credential_changed"),
                Denied::NameTaken => (409, "name_taken"),
                Denied::Removed => (403, "member_removed"),
                Denied::NoSuchMember => (404, "member_unknown"),
                Denied::NoSuchCredential => (404, "credential_unknown"),
                Denied::LastAdmin => (409, "last_admin"),
                Denied::TooMany => (409, "token_limit"),
            };
            return Self::new(status, code, denied.to_string());
        }
        journal::error("a request failed", &error);
        Self::busy("the server cannot use its database just now; try again")
    }
}
