//! What is left of the Node client. A set-up that has nothing of it gets no check.

use agents::ALL;
use agents::install::Setting;
use analysis::text::count;
use githook::Checkout;

use super::Check;
use crate::base::settings::{is_hosted, named_server};
use crate::frontends::commands::connection::Personal;
use crate::services::switching::outbox;
use crate::services::switching::scripts::Scripts;
use crate::workspace::Workspace;

pub fn checks(checkout: Option<&Checkout>, workspace: Option<&Workspace>) -> Vec<Check> {
    let of_project =
        |checkout: &Checkout| ALL.iter().flat_map(|agent| agent.project_settings(&checkout.top)).collect();
    let project: Vec<_> = checkout.map(of_project).unwrap_or_default();
    let of_user = |personal: Personal| -> Vec<_> {
        ALL.iter().flat_map(|agent| personal.machine().possible_settings(agent)).collect()
    };
    let user = Personal::find().map(of_user).unwrap_or_default();
    let files = |settings: &[Setting], is_named: fn(&Setting) -> bool| {
        let name = |setting: &Setting| super::shown(&setting.path, checkout);
        let names: std::collections::BTreeSet<_> =
            settings.iter().filter(|file| is_named(file)).map(name).collect();
        (!names.is_empty()).then(|| Vec::from_iter(names).join(", "))
    };
    let entries = |name, settings: &[Setting], fix: &str| {
        let files = files(settings, Setting::has_node_entries)?;
        Some(Check::warn(name, format!("The Node client still runs from {files}."), fix))
    };
    let wrappers = files(&user, |file| file.node_traces().is_ok_and(|traces| traces.wrappers)).map(|files| {
        let message = format!("A command of your own runs the Node client's scripts, in {files}.");
        Check::warn("node-client-wrappers", message, "Take that part out of the command.")
    });
    let committed =
        entries("node-client-repository", &project, "Run `agentmash init`, and commit what it changes.");
    let committed = committed.or_else(|| scripts(checkout?));
    let personal = entries("node-client-user", &user, "Run `agentmash login`.");
    [committed, personal, wrappers, workspace.and_then(undelivered)].into_iter().flatten().collect()
}

fn scripts(checkout: &Checkout) -> Option<Check> {
    const NAME: &str = "node-client-scripts";
    let scripts = match Scripts::find(&checkout.top) {
        Ok(scripts) => scripts?,
        Err(error) => return Some(Check::of_error(NAME, &error)),
    };
    let unused = || ("The Node client's scripts are still here, unused.".to_owned(), "Run `agentmash init`.");
    let (message, fix) = scripts.obstacle().unwrap_or_else(unused);
    Some(Check::warn(NAME, message, fix))
}

fn undelivered(workspace: &Workspace) -> Option<Check> {
    let waiting = Some(outbox::waiting(workspace)).filter(|waiting| *waiting > 0)?;
    let message = format!("The Node client's outbox has {} from this repository.", count(waiting, "report"));
    let fix = match named_server(&workspace.settings).filter(|url| !is_hosted(url)) {
        Some(_) => "Run `agentmash join`, which sends what was meant for the server.",
        None => "Run `agentmash init`, which moves the outbox into the room.",
    };
    Some(Check::warn("node-client-outbox", message, fix))
}
