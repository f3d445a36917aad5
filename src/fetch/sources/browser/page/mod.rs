//! Observes, works and reads the page in a tab.
//!
//! [`activity::Activity`] follows the page's navigations and requests from the tab's events. An
//! [`world::IsolatedWorld`] runs our scripts in the page: `probe.js` measures it, `scroll.js`
//! scrolls it, `gather.js` copies the rows of a virtual list, `controls.js` lists the elements among
//! which `targets` chooses, `act.js` works one, and `digest.js` shows whether that had an effect.
//! [`settle::SettleDetector`] decides from the activity and the probes when the page is ready to
//! read. `capture` then gets its HTML, through a `snapshot`, and `screenshot` takes its picture.

pub mod activity;
pub mod capture;
pub mod screenshot;
pub mod settle;
mod snapshot;
pub mod targets;
pub mod world;
