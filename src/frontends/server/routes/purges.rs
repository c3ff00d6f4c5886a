//! Purging a room's records, or one's own.

use analysis::claims::Claim;
use analysis::protocol::draft::Draft;
use analysis::protocol::policy::Scope;
use serde_json::json;

use super::facts::Facts;
use super::{Access, Answer, Call, Refusal, reply};
use crate::frontends::server::call::fresh_id;
use crate::frontends::server::store::Outcome;

/// The records that end these claims, or those of them that are one developer's.
pub fn releases(call: &Call, claims: Vec<Claim>, whose: Option<&str>) -> Result<Vec<Draft>, Refusal> {
    let release = |claim: Claim| {
        let fields = json!({"developer": claim.developer, "released": [claim.terms.id]});
        Ok(Draft::new(fresh_id()?, "release", call.now, fields))
    };
    claims.into_iter().filter(|claim| whose.is_none_or(|name| claim.is_by(name))).map(release).collect()
}

pub fn purge(call: &Call, access: &Access) -> Answer {
    let (scope, is_own) = (Scope::of(call.body()?)?, call.body()?.flag("own")? == Some(true));
    let whose = match access.developer() {
        None if is_own => {
            return Err(Refusal::invalid("erasing one's own records takes a personal credential"));
        }
        name if is_own => name,
        _ if access.is_admin() => None,
        _ => {
            return Err(Refusal::new(
                403,
                "purge_forbidden",
                "purging everyone's records takes an admin of the room",
            ));
        }
    };
    let mut drafts = Vec::new();
    if scope == Scope::Events {
        // The ends of sessions go with the events, and the claims that they ended must stay ended.
        drafts = releases(call, Facts::new(call, access)?.view()?.claims_ended_with_sessions(), whose)?;
    }
    drafts.push(match whose {
        Some(developer) => Draft::erasure(fresh_id()?, scope, developer, call.now),
        None => Draft::purge(fresh_id()?, scope, call.now),
    });
    let affected = match access.append(call, drafts)?[..] {
        [.., Outcome::Stored { affected, .. }] => affected,
        _ => 0,
    };
    Ok(reply(200, json!({"ok": true, "scope": scope.name(), "affected": affected})))
}
