//! One open checkout.

pub mod caller;
pub mod history;
pub mod host;
pub mod lines;
pub mod nested;
pub mod outlines;
pub mod resolve;
pub mod site;
pub mod strict;
pub mod trunk;
