//! Making a response.

use axum::body::Body;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Serialize;

pub const JSON: &str = "application/json; charset=utf-8";

pub fn reply_with(status: u16, content_type: &'static str, body: impl Into<Body>) -> Response {
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    (status, [("content-type", content_type)], body.into()).into_response()
}

pub fn reply(status: u16, body: impl Serialize) -> Response {
    reply_with(status, JSON, serde_json::to_vec(&body).expect("an answer has only strings for keys"))
}
