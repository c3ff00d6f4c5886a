//! Counts in Prometheus's text format. No label names a room or a person.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use super::store::Outcome;
use super::{App, lock};

const BUCKETS: [f64; 9] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.25, 1.0, 5.0];

#[derive(Default)]
struct Counts {
    requests: BTreeMap<(&'static str, &'static str, u16), u64>,
    within: [u64; BUCKETS.len()],
    seconds: f64,
    records: BTreeMap<&'static str, u64>,
    turned_away: u64,
}

#[derive(Default)]
pub struct Metrics(Mutex<Counts>);

impl Metrics {
    pub fn request(&self, method: &'static str, route: &'static str, status: u16, took: Duration) {
        let (mut counts, seconds) = (lock(&self.0), took.as_secs_f64());
        *counts.requests.entry((method, route, status)).or_default() += 1;
        counts.seconds += seconds;
        for (count, limit) in counts.within.iter_mut().zip(BUCKETS) {
            *count += u64::from(seconds <= limit);
        }
    }

    pub fn records(&self, outcomes: &[Outcome]) {
        let mut counts = lock(&self.0);
        outcomes.iter().for_each(|outcome| *counts.records.entry(outcome.name()).or_default() += 1);
    }

    pub fn turned_away(&self) {
        lock(&self.0).turned_away += 1;
    }
}

pub fn text(app: &App) -> String {
    let counts = lock(&app.metrics.0);
    let mut text = String::new();
    let mut family = |name: &str, kind: &str, help: &str, samples: Vec<String>| {
        text += &format!("# HELP agentmash_{name} {help}\n# TYPE agentmash_{name} {kind}\n");
        text.extend(samples.iter().map(|sample| format!("agentmash_{name}{sample}\n")));
    };
    let requests = counts.requests.iter().map(|((method, route, status), count)| {
        format!("{{method=\"{method}\",route=\"{route}\",status=\"{status}\"}} {count}")
    });
    family("requests_total", "counter", "Requests answered.", requests.collect());
    let total: u64 = counts.requests.values().sum();
    let buckets =
        BUCKETS.iter().zip(counts.within).map(|(limit, count)| format!("_bucket{{le=\"{limit}\"}} {count}"));
    let ends = [
        format!("_bucket{{le=\"+Inf\"}} {total}"),
        format!("_sum {}", counts.seconds),
        format!("_count {total}"),
    ];
    family("request_seconds", "histogram", "Time until the answer starts.", buckets.chain(ends).collect());
    let records = counts.records.iter().map(|(outcome, count)| format!("{{outcome=\"{outcome}\"}} {count}"));
    family("records_total", "counter", "Records offered to a log.", records.collect());
    let refused = vec![format!(" {}", counts.turned_away)];
    family("connections_refused_total", "counter", "Connections over the limit.", refused);
    let open = app.config.max_connections as usize - app.limits.connections.available_permits();
    family("connections", "gauge", "Open connections.", vec![format!(" {open}")]);
    family("followers", "gauge", "Open streams of every kind.", vec![format!(" {}", app.hub.followers())]);
    text
}
