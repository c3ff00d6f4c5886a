//! Connections to PostgreSQL: those that run statements, and the one that hears the other servers.

use std::collections::HashMap;
use std::sync::Weak;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use futures_util::future::try_join;
use serde_json::json;
use tokio::runtime::Runtime;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_postgres::error::Severity;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{AsyncMessage, Client, Statement};

use super::sql::{Bulk, Cell, Param, Row, Sql};
use super::tls::Target;
use super::{Listener, Signal};
use crate::frontends::server::journal;

const CONNECT_WITHIN: Duration = Duration::from_secs(3);
const ANSWER_WITHIN: Duration = Duration::from_secs(30);
/// PostgreSQL refuses a notification of 8,000 bytes.
const MAX_NOTIFIED: usize = 7900;
/// "MASH", as the key of an advisory lock.
const SCHEMA_LOCK: i64 = 0x4D41_5348;

struct Link {
    client: Client,
    statements: HashMap<String, Statement>,
    notifications: mpsc::UnboundedReceiver<String>,
}

impl Link {
    async fn open(target: &Target) -> Result<Self> {
        let connecting = timeout(CONNECT_WITHIN, target.config.connect(target.tls.clone()));
        let (client, mut connection) =
            connecting.await.context("PostgreSQL did not answer")?.map_err(super::tls::explained)?;
        let (sender, notifications) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            while let Some(Ok(message)) = std::future::poll_fn(|cx| connection.poll_message(cx)).await {
                if let AsyncMessage::Notification(notification) = message {
                    let _ = sender.send(notification.payload().to_owned());
                }
            }
        });
        Ok(Self { client, statements: HashMap::new(), notifications })
    }

    async fn prepared(&mut self, sql: &str) -> Result<Statement, tokio_postgres::Error> {
        if let Some(statement) = self.statements.get(sql) {
            return Ok(statement.clone());
        }
        let statement = self.client.prepare(sql).await?;
        self.statements.insert(sql.to_owned(), statement.clone());
        Ok(statement)
    }
}

/// Each connection has a runtime of its own, so the thread that waits for an answer also reads it.
pub struct Postgres {
    target: Target,
    /// Marks this server's notifications, which it has no need to hear.
    sender: String,
    link: Option<Link>,
    in_transaction: bool,
    runtime: Runtime,
}

fn runtime() -> std::io::Result<Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}

impl Postgres {
    pub fn new(target: Target, sender: String) -> Result<Self> {
        Ok(Self { target, sender, link: None, in_transaction: false, runtime: runtime()? })
    }

    fn rows(&mut self, sql: &str, values: &[&(dyn ToSql + Sync)]) -> Result<Vec<Row>> {
        self.call(async |link| {
            let statement = link.prepared(sql).await?;
            link.client.query(&statement, values).await?.iter().map(row).collect()
        })
    }

    /// A connection that died while idle, as when PostgreSQL restarted, is replaced and the call repeated.
    /// That is safe because only reads run outside a transaction.
    fn call<T>(&mut self, work: impl AsyncFn(&mut Link) -> Result<T, tokio_postgres::Error>) -> Result<T> {
        self.runtime.block_on(async {
            loop {
                let was_idle = self.link.is_some() && !self.in_transaction;
                let link = match &mut self.link {
                    Some(link) => link,
                    None if self.in_transaction => return Err(anyhow!("the connection was lost")),
                    none => none.insert(Link::open(&self.target).await?),
                };
                let error = match timeout(ANSWER_WITHIN, work(link)).await {
                    Ok(Ok(answer)) => return Ok(answer),
                    Ok(Err(error)) => error,
                    Err(_) => {
                        self.link = None;
                        return Err(anyhow!("PostgreSQL did not answer in {ANSWER_WITHIN:?}"));
                    }
                };
                // The message goes without its detail, which may quote a row.
                let refused = error.as_db_error().map(|error| (error.parsed_severity(), error.message()));
                if let Some((Some(Severity::Error), message)) = refused {
                    return Err(anyhow!("{message}"));
                }
                self.link = None;
                if !was_idle {
                    return Err(error.into());
                }
            }
        })
    }
}

fn values<'a>(params: &'a [Param<'_>]) -> Vec<&'a (dyn ToSql + Sync)> {
    let value = |param: &'a Param<'_>| match param {
        Param::Int(number) => number as &(dyn ToSql + Sync),
        Param::Text(text) => text,
    };
    params.iter().map(value).collect()
}

/// A column's values are all of one type.
fn array<'a>(column: &[Param<'a>]) -> Box<dyn ToSql + Sync + 'a> {
    let (mut numbers, mut texts) = (Vec::new(), Vec::new());
    for param in column {
        match *param {
            Param::Int(number) => numbers.push(number),
            Param::Text(text) => texts.push(text),
        }
    }
    if texts.is_empty() { Box::new(numbers) } else { Box::new(texts) }
}

fn row(row: &tokio_postgres::Row) -> Result<Row, tokio_postgres::Error> {
    let cell = |(index, column): (usize, &tokio_postgres::Column)| match *column.type_() {
        Type::INT8 => row.try_get::<_, Option<i64>>(index).map(|number| number.map_or(Cell::Null, Cell::Int)),
        Type::TEXT => row.try_get::<_, Option<String>>(index).map(|text| text.map_or(Cell::Null, Cell::Text)),
        _ => Ok(Cell::Null),
    };
    row.columns().iter().enumerate().map(cell).collect::<Result<_, _>>().map(Row::new)
}

/// Records travel in the notification where they fit. Otherwise it only says that there are some.
fn payloads(sender: &str, signals: &[Signal]) -> Vec<String> {
    let mut payloads: Vec<String> = Vec::new();
    for signal in signals {
        let mut line = json!(signal).to_string();
        if let (true, Signal::Records(batch)) = (sender.len() + line.len() > MAX_NOTIFIED, signal) {
            line = json!(Signal::Grew(batch.room)).to_string();
        }
        match payloads.last_mut().filter(|last| last.len() + line.len() < MAX_NOTIFIED) {
            Some(last) => last.extend(["\n", &line]),
            None => payloads.push(format!("{sender}\n{line}")),
        }
    }
    payloads
}

impl Sql for Postgres {
    fn query(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Row>> {
        self.rows(sql, &values(params))
    }

    fn bulk(&mut self, sql: &Bulk, rows: &[Vec<Param<'_>>]) -> Result<Vec<Row>> {
        let Some(first) = rows.first() else { return Ok(Vec::new()) };
        let columns: Vec<Vec<Param<'_>>> =
            (0..first.len()).map(|column| rows.iter().map(|row| row[column]).collect()).collect();
        let arrays: Vec<_> = columns.iter().map(|column| array(column)).collect();
        self.rows(sql.arrays, &arrays.iter().map(|array| &**array).collect::<Vec<_>>())
    }

    fn run(&mut self, sql: &str, params: Vec<Param<'_>>) -> Result<u64> {
        self.call(async |link| {
            let statement = link.prepared(sql).await?;
            link.client.execute(&statement, &values(&params)).await
        })
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        self.call(async |link| link.client.batch_execute(sql).await)
    }

    fn begin(&mut self) -> Result<()> {
        // A server that vanishes in mid-transaction must not keep its rooms locked for the others.
        self.script(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '15s'",
        )?;
        self.in_transaction = true;
        Ok(())
    }

    fn commit(&mut self, signals: &[Signal]) -> Result<()> {
        let payloads = payloads(&self.sender, signals);
        // One round trip. Requests go out in the order in which they are first polled, and if the first fails
        // the second rolls back.
        self.call(async |link| {
            let statement = link.prepared("SELECT pg_notify('agentmash', unnest($1::TEXT[]))").await?;
            try_join(link.client.execute(&statement, &[&payloads]), link.client.batch_execute("COMMIT")).await
        })?;
        self.in_transaction = false;
        Ok(())
    }

    fn roll_back(&mut self) {
        if self.script("ROLLBACK").is_err() {
            self.link = None;
        }
        self.in_transaction = false;
    }

    fn lock_schema(&mut self) -> Result<()> {
        self.script(&format!("SELECT pg_advisory_xact_lock({SCHEMA_LOCK})"))
    }
}

/// Passes on what the other servers commit, for as long as `listener` lives.
pub fn listen(target: Target, sender: String, listener: Weak<Listener>) -> Result<()> {
    let runtime = runtime()?;
    let listening = async move {
        let mut complained = false;
        while listener.strong_count() > 0 {
            if let Err(error) = hear(&target, &sender, &listener, &mut complained).await
                && !std::mem::replace(&mut complained, true)
            {
                journal::error("lost the connection that hears other servers", &error);
            }
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    };
    std::thread::Builder::new().name("listener".into()).spawn(move || runtime.block_on(listening))?;
    Ok(())
}

async fn hear(target: &Target, sender: &str, listener: &Weak<Listener>, complained: &mut bool) -> Result<()> {
    let mut link = Link::open(target).await?;
    timeout(CONNECT_WITHIN, link.client.batch_execute("LISTEN agentmash")).await??;
    *complained = false;
    let mut signals = vec![Signal::Missed];
    while let Some(listener) = listener.upgrade() {
        signals.drain(..).for_each(&*listener);
        drop(listener);
        match timeout(Duration::from_secs(5), link.notifications.recv()).await {
            Ok(payload) => {
                let payload = payload.context("PostgreSQL closed the connection")?;
                let mut lines = payload.lines();
                if lines.next() != Some(sender) {
                    // A newer server may say things that this one can only learn by looking.
                    signals.extend(lines.map(|line| serde_json::from_str(line).unwrap_or(Signal::Missed)));
                }
            }
            Err(_) => timeout(CONNECT_WITHIN, link.client.batch_execute("SELECT 1")).await??,
        }
    }
    Ok(())
}
