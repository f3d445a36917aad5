//! Interprets Word's fields. Most have a saved result, which is what Word shows. The others are
//! drawn from their instruction each time.

use std::rc::Rc;

use super::{
    equation_field,
    numerals::{LOWER_LETTERS, Numerals, UPPER_LETTERS},
};
use crate::{
    office::model::{Inline, Mark, Script, Style},
    symbols::{self, SymbolFont},
};

/// Stands for a page number in a text that is on many pages.
pub const ANY_PAGE: &str = "#";

pub struct Field {
    pub instruction: String,
    pub form_value: Option<String>,
    pub style: Style,
    /// This is `None` until the instruction has ended.
    pub kind: Option<FieldKind>,
}

#[derive(PartialEq)]
pub enum FieldKind {
    /// The saved result is shown.
    Saved,
    Link(Rc<str>),
    /// Something else is shown in place of any saved result.
    Replaced,
}

impl Field {
    pub fn new(style: Style) -> Self {
        Self {
            instruction: String::new(),
            form_value: None,
            style,
            kind: None,
        }
    }

    pub fn push_instruction(&mut self, text: &str, style: Style) {
        if style.has(Mark::Deleted) && !self.style.has(Mark::Deleted) {
            return;
        }
        if !self.is_equation() {
            return self.instruction.push_str(text);
        }
        // An equation is typeset with the formatting of its instruction.
        let translate = |c| style.font.map_or(c, |font| font.translate(c));
        let text: String = text.chars().map(translate).collect();
        match style.script {
            Script::Super => self.instruction.extend(["^{", &text, "}"]),
            Script::Sub => self.instruction.extend(["_{", &text, "}"]),
            _ => self.instruction.push_str(&text),
        }
    }

    fn is_equation(&self) -> bool {
        let start = self.instruction.trim_start().get(..3);
        start.is_some_and(|start| start.eq_ignore_ascii_case("eq "))
    }
}

/// Returns the kind of a field, and what it shows in place of a saved result.
pub fn interpret(field: &Field, is_running: bool, count: &mut u32) -> (FieldKind, Option<Inline>) {
    let words = words(&field.instruction);
    let name = words.first().map(|name| name.to_uppercase());
    let after = |switch: &str| {
        let at = words
            .iter()
            .position(|word| word.eq_ignore_ascii_case(switch))?;
        words.get(at + 1).map(String::as_str)
    };
    let text = match name.as_deref().unwrap_or("") {
        "HYPERLINK" => return (link(&words[1..], after("\\l")), None),
        "EQ" => {
            let equation = field.instruction.trim().get(2..).unwrap_or("");
            return (FieldKind::Replaced, Some(equation_field::read(equation)));
        }
        "FORMCHECKBOX" => field
            .form_value
            .clone()
            .or_else(|| Some(symbols::check_box(false).into())),
        "FORMDROPDOWN" => field.form_value.clone(),
        "PAGE" | "NUMPAGES" | "SECTIONPAGES" if is_running => Some(ANY_PAGE.into()),
        "SYMBOL" => words.get(1).and_then(|code| {
            let code = match code.to_lowercase().strip_prefix("0x") {
                Some(hex) => u32::from_str_radix(hex, 16).ok()?,
                None => code.parse().ok()?,
            };
            Some(symbols::character(
                after("\\f").and_then(SymbolFont::named),
                code,
            ))
        }),
        "MACROBUTTON" | "GOTOBUTTON" => words.get(2..).map(|label| label.join(" ")),
        "AUTONUM" | "AUTONUMLGL" | "AUTONUMOUT" => {
            *count += 1;
            let numerals = match after("\\*") {
                Some("roman") => Numerals::LowerRoman,
                Some("ROMAN") => Numerals::UpperRoman,
                Some("alphabetic") => LOWER_LETTERS,
                Some("ALPHABETIC") => UPPER_LETTERS,
                _ => Numerals::Decimal,
            };
            Some(numerals.write(*count) + ".")
        }
        _ => None,
    };
    match text {
        Some(text) => (FieldKind::Replaced, Some(Inline::plain(text))),
        None => (FieldKind::Saved, None),
    }
}

/// A link to a place in the same document is only text.
fn link(arguments: &[String], fragment: Option<&str>) -> FieldKind {
    let mut arguments = arguments.iter();
    while let Some(argument) = arguments.next() {
        match argument.to_lowercase().as_str() {
            "\\l" | "\\o" | "\\t" => drop(arguments.next()),
            "\\h" | "\\m" | "\\n" | "" => {}
            _ if argument.starts_with('#') => break,
            _ => return FieldKind::Link(with_fragment(argument, fragment)),
        }
    }
    FieldKind::Saved
}

pub fn with_fragment(url: &str, fragment: Option<&str>) -> Rc<str> {
    match fragment {
        Some(fragment) if !fragment.is_empty() => format!("{url}#{fragment}").into(),
        _ => url.into(),
    }
}

/// Splits an instruction at the spaces outside its quotes.
fn words(instruction: &str) -> Vec<String> {
    let mut words = Vec::new();
    for (index, piece) in instruction.split('"').enumerate() {
        if index % 2 == 1 {
            words.push(piece.replace("\\\\", "\\"));
        } else {
            words.extend(piece.split_whitespace().map(str::to_owned));
        }
    }
    words
}
