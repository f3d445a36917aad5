//! Reads the declarations that bear on a page's text, and holds the value that wins for each.

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState,
    QualifiedRuleParser, RuleBodyItemParser, RuleBodyParser, Token, match_ignore_ascii_case,
};

/// An offset of at least this many pixels moves a box off any screen.
const OFF_SCREEN_PIXELS: f32 = 999.0;
const PIXELS_PER_EM: f32 = 16.0;

/// A property, with the shorthands and the synonyms that set it.
#[rustfmt::skip]
#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    Display, Visibility, Opacity, Color, BackgroundClip, FontSize, FontFamily, Decoration, WhiteSpace,
    Position, Left, Top, TextIndent, Clip, Width, Height, MaxHeight, Overflow, LineClamp, Padding,
    SpaceBefore, SpaceAfter, Motion, Cursor, ListStyle, Content, CounterReset, CounterSet, CounterIncrement,
}

const PROPERTIES: usize = Property::CounterIncrement as usize + 1;

#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub property: Property,
    pub value: &'a str,
    pub is_important: bool,
}

impl Property {
    fn named(name: &str) -> Option<Self> {
        Some(match_ignore_ascii_case! { name,
            "display" => Self::Display,
            "visibility" => Self::Visibility,
            "opacity" => Self::Opacity,
            "color" => Self::Color,
            "background-clip" | "-webkit-background-clip" | "text-shadow" | "-webkit-text-stroke" => Self::BackgroundClip,
            "font-size" => Self::FontSize,
            "font-family" | "font" => Self::FontFamily,
            "text-decoration" | "text-decoration-line" => Self::Decoration,
            "white-space" => Self::WhiteSpace,
            "position" => Self::Position,
            "left" => Self::Left,
            "top" => Self::Top,
            "text-indent" => Self::TextIndent,
            "clip" | "clip-path" => Self::Clip,
            "width" => Self::Width,
            "height" => Self::Height,
            "max-height" => Self::MaxHeight,
            "overflow" | "overflow-y" => Self::Overflow,
            "line-clamp" | "-webkit-line-clamp" => Self::LineClamp,
            "padding" | "padding-top" | "padding-bottom" => Self::Padding,
            "margin-left" | "padding-left" => Self::SpaceBefore,
            "margin-right" | "padding-right" => Self::SpaceAfter,
            "transition" | "transition-duration" | "animation" | "animation-name" | "transform" => Self::Motion,
            "cursor" => Self::Cursor,
            "list-style" | "list-style-type" => Self::ListStyle,
            "content" => Self::Content,
            "counter-reset" => Self::CounterReset,
            "counter-set" => Self::CounterSet,
            "counter-increment" => Self::CounterIncrement,
            _ => return None,
        })
    }
}

impl<'a> Declaration<'a> {
    /// Reads the value of a declaration. The result is `None` for a property of no interest.
    pub fn parse(name: &str, input: &mut Parser<'a>) -> Result<Option<Self>, ParseError<()>> {
        let property = Property::named(name);
        let start = input.position();
        let mut end = None;
        loop {
            let before = input.position();
            match input.next() {
                Ok(Token::Delim('!')) => end = Some(before),
                // This is a nested rule such as `a:hover { … }`.
                Ok(Token::CurlyBracketBlock) if !name.starts_with("--") => {
                    return Err(ParseError::unexpected_token());
                }
                Ok(_) => {}
                Err(_) => break,
            }
        }
        Ok(property.map(|property| Self {
            property,
            value: without_comments(input.slice(start..end.unwrap_or(input.position()))),
            is_important: end.is_some(),
        }))
    }

    /// Whether the declaration can change a text by itself. Any other one only qualifies or
    /// overrides such a declaration, so it need not be matched against the whole page.
    pub fn stands_alone(&self) -> bool {
        let value = self.value;
        let pixels = || length(value);
        match self.property {
            Property::Display
            | Property::Visibility
            | Property::Clip
            | Property::LineClamp
            | Property::ListStyle
            | Property::CounterReset
            | Property::CounterSet
            | Property::CounterIncrement => true,
            Property::Content => value.len() > 2 && value != "none",
            Property::Opacity | Property::FontSize => pixels() == Some(0.0),
            Property::Color => value.eq_ignore_ascii_case("transparent"),
            Property::Left | Property::Top | Property::TextIndent => is_off_screen(value),
            Property::Width | Property::Height => pixels().is_some_and(|pixels| pixels <= 1.0),
            Property::MaxHeight => pixels().is_some(),
            Property::Decoration => has_word(value, "line-through"),
            Property::WhiteSpace => value != "nowrap",
            Property::FontFamily => is_monospaced(value),
            _ => false,
        }
    }
}

fn without_comments(value: &str) -> &str {
    let mut value = value.trim_ascii();
    while let Some((_, rest)) = value
        .strip_prefix("/*")
        .and_then(|rest| rest.split_once("*/"))
    {
        value = rest.trim_ascii();
    }
    while let Some((rest, _)) = value
        .strip_suffix("*/")
        .and_then(|rest| rest.rsplit_once("/*"))
    {
        value = rest.trim_ascii();
    }
    value
}

/// Reads the declarations of a `style` attribute.
pub fn parse_block(block: &str) -> Vec<Declaration<'_>> {
    RuleBodyParser::new(&mut Parser::new(block), &mut BlockParser)
        .flatten()
        .flatten()
        .collect()
}

struct BlockParser;

impl<'a> DeclarationParser<'a> for BlockParser {
    type Declaration = Option<Declaration<'a>>;
    type Error = ();

    fn parse_value(
        &mut self,
        name: CowRcStr<'a>,
        input: &mut Parser<'a>,
        _: &ParserState,
    ) -> Result<Self::Declaration, ParseError<()>> {
        Declaration::parse(&name, input)
    }
}

impl<'a> AtRuleParser<'a> for BlockParser {
    type Prelude = ();
    type AtRule = Option<Declaration<'a>>;
    type Error = ();
}

impl<'a> QualifiedRuleParser<'a> for BlockParser {
    type Prelude = ();
    type QualifiedRule = Option<Declaration<'a>>;
    type Error = ();
}

impl<'a> RuleBodyItemParser<'a, Option<Declaration<'a>>, ()> for BlockParser {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        false
    }
}

/// The declarations of one element, from the weakest to the strongest.
#[derive(Default)]
pub struct Values<'a>(Option<Box<[Option<&'a str>; PROPERTIES]>>);

impl<'a> Values<'a> {
    /// `declarations` must be in the order of the cascade, the strongest last.
    pub fn of<'d>(declarations: impl IntoIterator<Item = &'d Declaration<'a>>) -> Self
    where
        'a: 'd,
    {
        let mut values = Self::default();
        for declaration in declarations {
            let all = values.0.get_or_insert_default();
            all[declaration.property as usize] = Some(declaration.value);
        }
        values
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn get(&self, property: Property) -> Option<&'a str> {
        self.0.as_ref()?[property as usize]
    }

    /// Whether the value is one of these keywords.
    pub fn is(&self, property: Property, keywords: &[&str]) -> bool {
        self.get(property)
            .is_some_and(|value| keywords.iter().any(|word| word.eq_ignore_ascii_case(value)))
    }

    pub fn length(&self, property: Property) -> Option<f32> {
        length(self.get(property)?)
    }
}

/// Reads a length in pixels, or a plain number. Of the percentages only 0 is known.
pub fn length(value: &str) -> Option<f32> {
    length_of(Parser::new(value).next().ok()?)
}

pub fn length_of(token: &Token) -> Option<f32> {
    match token {
        Token::Number { value, .. } => Some(*value),
        Token::Percentage { unit_value, .. } => (*unit_value == 0.0).then_some(0.0),
        Token::Dimension { value, unit, .. } => match_ignore_ascii_case! { unit,
            "px" | "pt" => Some(*value),
            "em" | "rem" => Some(*value * PIXELS_PER_EM),
            _ => (*value == 0.0).then_some(0.0),
        },
        _ => None,
    }
}

pub fn is_off_screen(offset: &str) -> bool {
    offset.starts_with('-') && length(offset).is_some_and(|pixels| pixels <= -OFF_SCREEN_PIXELS)
}

pub fn has_word(value: &str, word: &str) -> bool {
    value
        .split_ascii_whitespace()
        .any(|other| other.eq_ignore_ascii_case(word))
}

pub fn is_monospaced(fonts: &str) -> bool {
    ["mono", "Mono", "Consolas", "consolas", "Courier", "courier"]
        .iter()
        .any(|font| fonts.contains(font))
}
