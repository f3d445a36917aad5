//! Translates Office's formulas (OMML) into TeX. Symbols stay Unicode characters.

use crate::{
    office::model::Inline,
    symbols::{self, SymbolFont},
    xml::Element,
};

const FUNCTIONS: [&str; 20] = [
    "sin", "cos", "tan", "cot", "sec", "csc", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh",
    "log", "ln", "lg", "exp", "lim", "max", "min", "det",
];
const OPERATORS: [(&str, &str); 8] = [
    ("∑", "\\sum"),
    ("∏", "\\prod"),
    ("∫", "\\int"),
    ("∬", "\\iint"),
    ("∭", "\\iiint"),
    ("∮", "\\oint"),
    ("⋃", "\\bigcup"),
    ("⋂", "\\bigcap"),
];
const ACCENTS: [(&str, &str); 10] = [
    ("\u{302}", "\\hat"),
    ("\u{303}", "\\tilde"),
    ("\u{304}", "\\bar"),
    ("\u{305}", "\\bar"),
    ("\u{307}", "\\dot"),
    ("\u{308}", "\\ddot"),
    ("\u{20d7}", "\\vec"),
    ("\u{20d1}", "\\vec"),
    ("⏞", "\\overbrace"),
    ("⏟", "\\underbrace"),
];

pub fn read(formula: &Element) -> Inline {
    let is_display = formula.name() == "oMathPara" || formula.get("oMathPara").exists();
    Inline::Formula {
        tex: tex(formula).trim().to_owned(),
        is_display,
    }
}

fn command(table: &[(&str, &'static str)], sign: &str) -> Option<&'static str> {
    table
        .iter()
        .find(|(own, _)| *own == sign)
        .map(|(_, command)| *command)
}

fn escaped(text: &str) -> String {
    let mut tex = String::new();
    for c in text.chars() {
        match c {
            '{' | '}' | '%' | '#' | '$' | '_' => tex.extend(['\\', c]),
            '\\' => tex.push_str("\\backslash "),
            '\u{2061}'..='\u{2064}' | '\u{200b}' => {}
            // Slides store a variable as the italic letter of Unicode's block for mathematics.
            '\u{1d434}'..='\u{1d467}' | '\u{1d6e2}'..='\u{1d71b}' | 'ℎ' => {
                unicode_normalization::char::decompose_compatible(c, |plain| tex.push(plain));
            }
            _ => tex.push(c),
        }
    }
    tex
}

fn joined<'a>(elements: impl Iterator<Item = &'a Element>, joint: &str) -> String {
    elements.map(tex).collect::<Vec<_>>().join(joint)
}

fn tex(element: &Element) -> String {
    let name = element.name();
    let part = |name| tex(element.get(name)).trim().to_owned();
    let base = || match part("e") {
        single if single.chars().count() == 1 => single,
        several => format!("{{{several}}}"),
    };
    let script = |sign: &str, name| match part(name) {
        text if text.is_empty() => text,
        text => format!("{sign}{{{text}}}"),
    };
    let properties = element.children().find(|own| own.name().ends_with("Pr"));
    let setting = |name| properties?.get(name).attribute("val");
    match name {
        "t" => escaped(element.text()),
        "sym" => {
            let code =
                u32::from_str_radix(element.attribute("char").unwrap_or(""), 16).unwrap_or(0x20);
            symbols::character(element.attribute("font").and_then(SymbolFont::named), code)
        }
        "r" => match joined(element.children(), "") {
            text if FUNCTIONS.contains(&text.as_str()) => format!("\\{text} "),
            text if properties.is_some_and(|own| own.get("nor").exists()) => {
                format!("\\text{{{text}}}")
            }
            text => text,
        },
        "f" if setting("type") == Some("noBar") => {
            format!("{{{} \\atop {}}}", part("num"), part("den"))
        }
        "f" => format!("\\frac{{{}}}{{{}}}", part("num"), part("den")),
        "sSup" | "sSub" | "sSubSup" => base() + &script("_", "sub") + &script("^", "sup"),
        "sPre" => format!("{{}}{}{}{}", script("_", "sub"), script("^", "sup"), base()),
        "rad" if part("deg").is_empty() => format!("\\sqrt{{{}}}", part("e")),
        "rad" => format!("\\sqrt[{}]{{{}}}", part("deg"), part("e")),
        "nary" => {
            let sign = setting("chr").unwrap_or("∫");
            let sign = command(&OPERATORS, sign).unwrap_or(sign);
            format!(
                "{sign}{}{} {}",
                script("_", "sub"),
                script("^", "sup"),
                part("e")
            )
        }
        "d" => {
            let sign = |name, default| escaped(setting(name).unwrap_or(default));
            sign("begChr", "(")
                + &joined(element.all("e"), &sign("sepChr", "|"))
                + &sign("endChr", ")")
        }
        "func" => format!("{} {}", part("fName"), base()),
        "limLow" => part("e") + &script("_", "lim"),
        "limUpp" => format!("\\overset{{{}}}{{{}}}", part("lim"), part("e")),
        "acc" | "groupChr" => {
            let sign = setting("chr").unwrap_or(if name == "acc" { "\u{302}" } else { "⏟" });
            let command = command(&ACCENTS, sign)
                .map_or_else(|| format!("\\overset{{{sign}}}"), str::to_owned);
            format!("{command}{{{}}}", part("e"))
        }
        "bar" if setting("pos") == Some("top") => format!("\\overline{{{}}}", part("e")),
        "bar" => format!("\\underline{{{}}}", part("e")),
        "m" if element.get("mr").exists() => format!(
            "\\begin{{matrix}} {} \\end{{matrix}}",
            joined(element.all("mr"), " \\\\ ")
        ),
        "mr" => joined(element.all("e"), " & "),
        "eqArr" => format!(
            "\\begin{{aligned}} {} \\end{{aligned}}",
            joined(element.all("e"), " \\\\ ")
        ),
        "oMathPara" => joined(element.all("oMath"), " \\\\ "),
        "del" | "moveFrom" => String::new(),
        _ if name.ends_with("Pr") => String::new(),
        _ => joined(element.children(), ""),
    }
}
