//! Which rules run in a checkout at this moment.

use analysis::rules::Rule;
use githook::Checkout;
use serde_json::{Value, json};

use super::trust::Trust;
use crate::base::{faults, settings};

/// The trusted ones among the `written` rules. While the config cannot be read, those that fail closed stand as they
/// were last seen: a merge conflict in it must not lift them, and must not bring back one that the team has dropped.
pub fn in_force(trust: &Trust, checkout: &Checkout, written: Option<&Value>) -> Vec<Rule> {
    let Some(last) = trust.last_seen(&checkout.top) else { return Vec::new() };
    let none = json!([]);
    let is_broken = match written {
        Some(written) => !written.is_array(),
        None => last != none && settings::is_config_broken(&checkout.top, checkout.main_top()),
    };
    if is_broken {
        return trust.accepted(&last).into_iter().filter(|rule| rule.fails_closed).collect();
    }
    let written = written.unwrap_or(&none);
    if *written != last {
        trust.note_seen(&checkout.top, written).unwrap_or_else(faults::fault);
    }
    if *written == none { Vec::new() } else { trust.accepted(written) }
}
