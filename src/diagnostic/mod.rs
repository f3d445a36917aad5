//! Puts notes and errors into words.
//!
//! A note or an error is a typed fact with its values. Its [`Diagnostic`] implementation gives a
//! [`Description`], which holds the fact as a sentence and, apart from it, a typed [`Remedy`]. The
//! [`FrontEnd`] decides how both name what the caller can do: a model is told of tools and their
//! arguments, and a person at the command line is told of flags.
//!
//! The Web UI uses none of these words. It gets the code and the values of a fact, and words them
//! from the catalogues in `locale/`.

mod description;
mod document;
mod front_end;
mod remedy;

pub(crate) use self::description::fact;
pub use self::{
    description::{Description, Diagnostic, messages},
    front_end::FrontEnd,
    remedy::{Remedy, SignInStep, name_for_shell},
};
