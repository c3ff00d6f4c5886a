//! What any part may need: the clock, ids, errors, the home folder, the platform and the settings.

pub mod background;
pub mod checkout_ids;
pub mod clock;
pub mod disk;
pub mod failure;
pub mod faults;
pub mod home;
pub mod ids;
pub mod machine;
pub mod once;
pub mod platform;
pub mod program;
pub mod refusal;
pub mod settings;
pub mod trouble;
