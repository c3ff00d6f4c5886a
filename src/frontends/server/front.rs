//! What every request goes through: finding its route, reading its body, and the headers, counts and log
//! line of its answer.

use std::cell::{Cell, OnceCell};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{FromRequestParts, Path, Request, WebSocketUpgrade};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::on;
use axum::{Extension, Router};
use http_body_util::BodyExt;
use serde_json::json;
use tokio::sync::SemaphorePermit;

use super::call::{Answer, Call};
use super::limits::{MAX_BODY_BYTES, Spent};
use super::refusal::Refusal;
use super::routes::{Handler, ROUTES, Route, V1};
use super::store::RoomId;
use super::{App, access, journal};
use crate::base::{clock, ids};

const BODY_WITHIN: Duration = Duration::from_secs(15);
/// Up to this much of an oversized body is read and dropped. Otherwise the connection would be reset while the
/// client is still sending, and it would never see the refusal.
const MAX_DISCARDED_BYTES: usize = 8 * MAX_BODY_BYTES;

const ALWAYS: [(&str, &str); 4] = [
    ("access-control-allow-origin", "*"),
    (
        "access-control-expose-headers",
        "x-request-id, retry-after, ratelimit-limit, ratelimit-remaining, ratelimit-reset, idempotent-replayed",
    ),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
];

const PREFLIGHT: [(&str, &str); 3] = [
    ("access-control-allow-methods", "GET, POST, DELETE, OPTIONS"),
    (
        "access-control-allow-headers",
        "content-type, authorization, x-agentmash-room, x-agentmash-token, x-agentmash-user, idempotency-key",
    ),
    ("access-control-max-age", "600"),
];

type Handled = (Answer, Option<Spent>, Option<RoomId>);

/// Every request must carry its peer's `IpAddr` as an extension.
pub fn router(app: &Arc<App>) -> anyhow::Result<Router> {
    let handler = |route| {
        let app = app.clone();
        move |Extension(peer), request| answer(app, route, request, peer)
    };
    let mut router = Router::new();
    for route in ROUTES {
        let method = on(route.method.parse::<Method>()?.try_into()?, handler(Some(route)));
        for path in route.prefixes.iter().map(|prefix| format!("{prefix}{}", route.path)) {
            router = router.route(&path, method.clone()).route(&format!("{path}/"), method.clone());
        }
    }
    // Protocol 1 answers a wrong method with 404, like a wrong path.
    Ok(router.fallback(handler(None)).method_not_allowed_fallback(handler(None)).with_state(()))
}

async fn answer(app: Arc<App>, route: Option<&'static Route>, request: Request, peer: IpAddr) -> Response {
    let began = Instant::now();
    let id = ids::random(16).unwrap_or_default();
    let v1 = request.uri().path().strip_prefix(V1).is_some_and(|rest| rest.starts_with('/'));
    let (method, pattern) = route.map_or(("", "none"), |route| (route.method, route.path));
    let (answer, spent, room) = match route {
        _ if request.method() == Method::OPTIONS => {
            (Ok((StatusCode::NO_CONTENT, PREFLIGHT).into_response()), None, None)
        }
        Some(route) => {
            handle(&app, route, v1, request, peer).await.unwrap_or_else(|refusal| (Err(refusal), None, None))
        }
        None => (Err(Refusal::not_found("there is no such route")), None, None),
    };
    let code = answer.as_ref().err().map(|refusal| refusal.code);
    let response = answer.unwrap_or_else(|refusal| refusal.response(v1.then_some(&id)));
    let budget = spent.map(|spent| {
        let (limit, remaining) = (i64::from(spent.limit), i64::from(spent.remaining()));
        [("ratelimit-limit", limit), ("ratelimit-remaining", remaining), ("ratelimit-reset", spent.reset)]
    });
    let response = (ALWAYS, [("x-request-id", &id)], budget, response).into_response();

    let (status, took) = (response.status().as_u16(), began.elapsed());
    app.metrics.request(method, pattern, status, took);
    // 404 and 429 go only into the metrics, since one busy client could fill the log with them.
    if app.config.log_requests || !matches!(status, ..400 | 404 | 429) {
        let fields = json!({
            "request_id": id, "method": method, "route": pattern, "v1": v1, "status": status, "code": code,
            "room": room.map(|room| room.to_string()), "ms": took.as_micros() as f64 / 1000.0,
        });
        journal::info("request", fields);
    }
    response
}

async fn handle(
    app: &Arc<App>,
    route: &'static Route,
    v1: bool,
    request: Request,
    peer: IpAddr,
) -> Result<Handled, Refusal> {
    let (mut parts, body) = request.into_parts();
    let reading = tokio::time::timeout(BODY_WITHIN, read(app, body));
    let (bytes, _permits) =
        reading.await.map_err(|_| Refusal::new(408, "timeout", "the body came too slowly"))??;
    let upgrade = WebSocketUpgrade::from_request_parts(&mut parts, &()).await.ok();
    let tail = Path::from_request_parts(&mut parts, &()).await.map(|Path(tail)| tail).unwrap_or_default();
    // Open pages ask again whenever the room changes.
    let is_for_a_page =
        route.path == "/r/{key}" && parts.uri.query().is_some_and(|it| it.contains("part=snapshot"));
    let work = move |app: &Arc<App>| {
        let query = parts.uri.query().unwrap_or_default();
        let call = Call {
            app: app.clone(),
            v1,
            query: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            headers: parts.headers,
            tail,
            ends_in_slash: parts.uri.path().ends_with('/'),
            bytes,
            peer,
            now: clock::now(),
            upgrade: Cell::new(upgrade),
            parsed: OnceCell::new(),
            spent: Cell::new(None),
            room: Cell::new(None),
            turn: OnceCell::new(),
        };
        let answer = match route.handler {
            Handler::Open(run) => run(&call),
            Handler::Room(right, run) => access::admit(&call, right).and_then(|access| run(&call, &access)),
        };
        (answer, call.spent.get(), call.room.get())
    };
    let handling = app
        .blocking(move |app| if is_for_a_page { super::turns::at_leisure(|| work(app)) } else { work(app) });
    handling.await.map_err(|error| {
        journal::error("a handler panicked", &error);
        Refusal::new(500, "internal", "the server failed; its log says why")
    })
}

async fn read(app: &App, mut body: Body) -> Result<(Vec<u8>, SemaphorePermit<'_>), Refusal> {
    let reserve = |length: usize| {
        let permit = app.limits.buffered.try_acquire_many(length as u32);
        permit.map_err(|_| Refusal::busy("the server is receiving too much at once; try again"))
    };
    let (mut bytes, mut permits, mut length) = (Vec::new(), reserve(0)?, 0);
    while length <= MAX_DISCARDED_BYTES
        && let Some(frame) = body.frame().await
    {
        let data =
            frame.map_err(|_| Refusal::invalid("the body was cut short"))?.into_data().unwrap_or_default();
        length += data.len();
        if length <= MAX_BODY_BYTES {
            permits.merge(reserve(data.len())?);
            bytes.extend_from_slice(&data);
        }
    }
    if length > MAX_BODY_BYTES {
        return Err(Refusal::new(413, "body_too_large", "the body is longer than 1 MiB"));
    }
    Ok((bytes, permits))
}
