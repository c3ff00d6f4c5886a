//! The rules of agentmash, as pure functions.
//!
//! Nothing here touches git, the disk or the network, reads a clock, or knows an agent's name. Hooks,
//! commands and servers gather facts and pass them in, so all of them give the same answer.

pub mod activity;
pub mod advisory;
pub mod blame;
pub mod claims;
pub mod collision;
pub mod content;
pub mod credit;
pub mod declaration;
pub mod diff;
pub mod digest;
pub mod edit;
pub mod effort;
pub mod fingerprint;
pub mod footprint;
pub mod gate;
pub mod generated;
pub mod group;
pub mod hazard;
pub mod heads_up;
pub mod ignore;
pub mod interest;
pub mod ledger;
pub mod loss;
pub mod merge;
pub mod notice;
pub mod part;
pub mod patch;
pub mod path;
pub mod picture;
pub mod presence;
pub mod protocol;
pub mod reckoning;
pub mod record;
pub mod rules;
pub mod same_change;
pub mod scan;
pub mod share;
pub mod shell;
pub mod strict;
pub mod symbols;
pub mod text;
pub mod ticket;
pub mod time;
pub mod unmerged;
pub mod view;
pub mod withheld;
