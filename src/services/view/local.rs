//! Serves this machine's copy of the room on loopback.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use analysis::text::printable;
use analysis::view::overview;
use anyhow::Result;
use axum::Router;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{Path, Request, State, WebSocketUpgrade};
use axum::http::uri::Authority;
use axum::http::{StatusCode, Uri};
use axum::middleware::map_request;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use futures_util::stream::unfold;
use tokio::sync::watch;

use super::address::{Address, Listening};
use super::survey::Survey;
use super::{About, MAX_HISTORY_RECORDS, Part, comparison, survey};
use crate::base::clock;
use crate::services::repo_arg::RepoArg;

/// How often the log is asked whether it has grown.
const POLL: Duration = Duration::from_millis(200);
const PULSE: Duration = Duration::from_secs(8);
const NOT_FOUND: (StatusCode, &str) =
    (StatusCode::NOT_FOUND, "Open the link that `agentmash view` printed.\n");

#[derive(Clone, Default, PartialEq)]
struct Known {
    last_seq: i64,
    survey: Arc<Survey>,
    /// Why the last survey failed.
    trouble: Option<String>,
}

struct Local {
    repo_arg: RepoArg,
    address: Address,
    /// Each open page holds a receiver. While there is none, the repository is left alone.
    known: watch::Sender<Known>,
}

/// Serves the page until the process is ended.
pub fn serve(repo_arg: RepoArg, listening: Listening, address: Address) -> Result<()> {
    let Listening { listener, _lock } = listening;
    let known = watch::Sender::new(Known::default());
    let local = Arc::new(Local { repo_arg, address, known });
    for work in [Local::follow_log, Local::survey] {
        let local = local.clone();
        thread::spawn(move || {
            loop {
                thread::sleep(if local.known.is_closed() { POLL } else { work(&local) });
            }
        });
    }
    listener.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let routes = Router::new().route("/assets/{name}", get(asset)).fallback(get(part));
        let routes = routes.route("/proof/{challenge}", get(proof)).route("/open/{ticket}", get(open));
        let routes = routes.layer(map_request(from_this_machine)).with_state(local);
        Ok(axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await?)
    })
}

impl Local {
    fn update(&self, change: impl FnOnce(&mut Known)) {
        self.known.send_if_modified(|known| {
            let before = known.clone();
            change(known);
            *known != before
        });
    }

    /// A room that cannot be read fails the page's next snapshot too, which is where that is said.
    fn follow_log(&self) -> Duration {
        let (workspace, began) = (self.repo_arg.workspace(), Instant::now());
        while let Some(Ok(last_seq)) = workspace.as_ref().ok().map(|workspace| workspace.room.last_seq())
            && began.elapsed() < PULSE
        {
            self.update(|known| known.last_seq = last_seq);
            thread::sleep(POLL);
        }
        POLL
    }

    fn survey(&self) -> Duration {
        let began = Instant::now();
        let workspace = self.repo_arg.surveyed_workspace();
        let seen = workspace.as_ref().ok().and_then(|workspace| workspace.room.last_seq().ok());
        let found = workspace.and_then(|workspace| survey::survey(&workspace));
        let trouble =
            found.as_ref().err().map(|it| printable(&format!("Git's side could not be read: {it:#}")));
        self.update(|known| (known.survey, known.trouble) = (Arc::new(found.unwrap_or_default()), trouble));
        // New records cut the rest short, though never to less than the look took.
        let next = Instant::now() + survey::rest_after(began);
        thread::sleep(began.elapsed());
        while Instant::now() < next && seen.is_none_or(|seen| self.known.borrow().last_seq <= seen) {
            thread::sleep(POLL);
        }
        POLL
    }

    fn answer(&self, part: Part, upgrade: Option<WebSocketUpgrade>) -> Result<Response> {
        match part {
            Part::Page => Ok(super::page()),
            Part::Snapshot => {
                let (workspace, known) = (self.repo_arg.workspace()?, self.known.borrow().clone());
                let disabled = "AGENTMASH_DISABLE is on here, so nothing is reported.".to_owned();
                let behind = workspace.freshness()?.filter(|copy| !copy.current || copy.error.is_some());
                let behind = behind.map(|copy| printable(&copy.sentence()));
                let warnings = [
                    known.trouble,
                    behind,
                    crate::team::invitation(&workspace),
                    workspace.settings.disabled.then_some(disabled),
                ];
                let about = About {
                    label: analysis::view::name(&workspace.label()),
                    join_link: None,
                    warnings: known
                        .survey
                        .unseen
                        .iter()
                        .cloned()
                        .chain(warnings.into_iter().flatten())
                        .collect(),
                    diffs: None,
                };
                super::snapshot(&about, &survey::snapshot(&workspace, &known.survey)?)
            }
            Part::Comparison(id) => {
                let survey = self.known.borrow().survey.clone();
                super::comparison(
                    match survey.picture.as_ref().and_then(|picture| overview::find(picture, &id)) {
                        Some((sides, meeting)) => {
                            comparison::of(&self.repo_arg.workspace()?, sides, meeting)?
                        }
                        None => None,
                    },
                )
            }
            Part::History(question) => {
                let workspace = self.repo_arg.workspace()?;
                let records = survey::records(&workspace, question.since, i64::MAX, MAX_HISTORY_RECORDS)?;
                super::history(&question, &records, workspace.settings.memory_days.into())
            }
            Part::Events => {
                let changes = unfold(self.known.subscribe(), |mut known| async {
                    Some((tokio::time::timeout(PULSE, known.changed()).await.is_ok(), known))
                });
                Ok(super::events(changes, upgrade))
            }
        }
    }
}

/// A web page can point a name of its own at loopback, but its requests then carry that name. The port is
/// left free, since a forwarded one may differ.
async fn from_this_machine(request: Request) -> Result<Request, (StatusCode, &'static str)> {
    let host = request.headers().get("host").and_then(|host| Authority::try_from(host.as_bytes()).ok());
    match host.as_ref().map(Authority::host) {
        Some("127.0.0.1" | "localhost" | "[::1]") => Ok(request),
        _ => Err((StatusCode::FORBIDDEN, "This view answers only at 127.0.0.1 and localhost.\n")),
    }
}

async fn asset(Path(name): Path<String>) -> Response {
    super::asset(&name).unwrap_or_else(|| NOT_FOUND.into_response())
}

async fn proof(State(local): State<Arc<Local>>, Path(challenge): Path<String>) -> Response {
    local.address.proof(&challenge).map_err(|_| NOT_FOUND).into_response()
}

async fn open(State(local): State<Arc<Local>>, Path(ticket): Path<String>) -> Response {
    let page = local.address.redeems(&ticket).then(|| Redirect::to(&local.address.path()));
    page.ok_or(NOT_FOUND).into_response()
}

async fn part(
    State(local): State<Arc<Local>>,
    uri: Uri,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    // The secret path is no route, since the time that matching takes would say how much of a guess was right.
    let has_token = local.address.is_at(uri.path());
    let query: Vec<_> =
        form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned().collect();
    let Some(part) = Part::of(&query, clock::now()).filter(|_| has_token) else {
        return NOT_FOUND.into_response();
    };
    let answer = tokio::task::spawn_blocking(move || local.answer(part, upgrade.ok()))
        .await
        .map_err(anyhow::Error::from);
    answer.flatten().unwrap_or_else(|error| {
        (StatusCode::SERVICE_UNAVAILABLE, printable(&format!("{error:#}"))).into_response()
    })
}
