//! Observes and reads the page in a tab.
//!
//! [`activity::Activity`] follows the page's navigations and requests from the tab's events. An
//! [`world::IsolatedWorld`] runs our scripts in the page: `probe.js` measures it, `scroll.js`
//! scrolls it, and others get its HTML. [`settle::SettleDetector`] decides from the activity and
//! the probes when the page is ready to read. `screenshot` takes its picture.

pub mod activity;
pub mod screenshot;
pub mod settle;
pub mod world;
