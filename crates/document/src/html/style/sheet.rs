//! Reads the rules of a page's `<style>` elements.

use std::{borrow::Cow, ops::Range};

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState,
    QualifiedRuleParser, RuleBodyItemParser, RuleBodyParser, StyleSheetParser,
    match_ignore_ascii_case,
};

use super::{media, values::Declaration};
use crate::html::dom::tree::Tree;

/// A nested rule repeats the selectors around it, so their length is limited.
const MAX_NESTED_SELECTOR_BYTES: usize = 2000;
const MAX_LAYERS: usize = 64;
/// The parser recurses into each block.
const MAX_BLOCK_DEPTH: u8 = 12;
const NO_LAYER: u8 = u8::MAX;

/// The circumstances that a rule takes over from its sheet and from the at-rules around it.
#[derive(Clone, Copy)]
pub struct RuleContext {
    /// A later layer beats an earlier one.
    pub layer: u8,
    /// The rule depends on something that we cannot evaluate, so it may show a text but hide none.
    pub is_uncertain: bool,
    /// The shadow tree that the rule is for.
    pub scope: u32,
}

pub struct Rule<'a> {
    pub selectors: Cow<'a, str>,
    /// The rule's part of [`Rules::declarations`].
    pub declarations: Range<usize>,
    pub context: RuleContext,
}

#[derive(Default)]
pub struct Rules<'a> {
    pub list: Vec<Rule<'a>>,
    pub declarations: Vec<Declaration<'a>>,
    layers: Vec<String>,
}

impl<'a> Rules<'a> {
    /// Reads all sheets. A rule whose selectors fail `may_match` is skipped, since most rules of a
    /// site are for its other pages.
    pub fn read(tree: &'a Tree, sheets: &[usize], may_match: &dyn Fn(&str) -> bool) -> Self {
        let mut rules = Self::default();
        for &id in sheets {
            let node = &tree[id];
            let holder = tree[node.parent].tag();
            let is_css = node.attribute("type").is_none_or(str::is_empty)
                || node.attribute_is("type", "text/css");
            let holds = media::matches(&mut Parser::new(node.attribute("media").unwrap_or("")));
            if !is_css || holds == Some(false) || holder == "template" {
                continue;
            }
            let mut input = Parser::new(tree[id + 1].text());
            input.set_nested_block_limit(MAX_BLOCK_DEPTH);
            let mut parser = RuleParser {
                found: &mut rules,
                may_match,
                context: RuleContext {
                    layer: NO_LAYER,
                    is_uncertain: holds.is_none() || holder == "noscript",
                    scope: node.scope,
                },
                selectors: None,
            };
            parser.read_rules(&mut input);
        }
        rules
    }

    fn layer(&mut self, name: &str) -> u8 {
        let known = self.layers.iter().position(|other| other == name);
        if known.is_none() && self.layers.len() < MAX_LAYERS {
            self.layers.push(name.into());
        }
        u8::try_from(known.unwrap_or(self.layers.len() - 1)).unwrap_or(NO_LAYER)
    }
}

struct RuleParser<'a, 'p> {
    found: &'p mut Rules<'a>,
    may_match: &'p dyn Fn(&str) -> bool,
    context: RuleContext,
    /// The selectors of the style rule whose block is being read.
    selectors: Option<Cow<'a, str>>,
}

impl<'a> RuleParser<'a, '_> {
    fn read_rules(&mut self, input: &mut Parser<'a>) {
        if self.selectors.is_none() {
            return StyleSheetParser::new(input, self).for_each(drop);
        }
        let own: Vec<_> = RuleBodyParser::new(input, self)
            .flatten()
            .flatten()
            .collect();
        if let Some(selectors) = self.selectors.take().filter(|_| !own.is_empty()) {
            let start = self.found.declarations.len();
            self.found.declarations.extend(own);
            self.found.list.push(Rule {
                selectors,
                declarations: start..self.found.declarations.len(),
                context: self.context,
            });
        }
    }

    fn read_block(
        &mut self,
        input: &mut Parser<'a>,
        context: RuleContext,
        selectors: Option<Cow<'a, str>>,
    ) {
        let first_nested = self.found.list.len();
        let is_style_rule = selectors.is_some();
        let mut parser = RuleParser {
            found: self.found,
            may_match: self.may_match,
            context,
            selectors,
        };
        parser.read_rules(input);
        // A rule is complete only after those that are nested in it, yet it comes before them.
        if is_style_rule && self.found.list.len() > first_nested + 1 {
            self.found.list[first_nested..].rotate_right(1);
        }
    }
}

fn rest_of<'a>(input: &mut Parser<'a>) -> &'a str {
    let start = input.position();
    while input.next().is_ok() {}
    input.slice_from(start)
}

impl<'a> QualifiedRuleParser<'a> for RuleParser<'a, '_> {
    type Prelude = Cow<'a, str>;
    type QualifiedRule = Option<Declaration<'a>>;
    type Error = ();

    fn parse_prelude(&mut self, input: &mut Parser<'a>) -> Result<Cow<'a, str>, ParseError<()>> {
        let own = rest_of(input);
        let selectors = match &self.selectors {
            None => own.into(),
            Some(outer) if outer.len() * own.len() > MAX_NESTED_SELECTOR_BYTES.pow(2) / 16 => {
                return Err(ParseError::unexpected_token());
            }
            Some(outer) => Cow::Owned(nested(outer, own)),
        };
        let is_bounded = self.selectors.is_none() || selectors.len() <= MAX_NESTED_SELECTOR_BYTES;
        (is_bounded && (self.may_match)(&selectors))
            .then_some(selectors)
            .ok_or_else(ParseError::unexpected_token)
    }

    fn parse_block(
        &mut self,
        selectors: Cow<'a, str>,
        _: &ParserState,
        input: &mut Parser<'a>,
    ) -> Result<Self::QualifiedRule, ParseError<()>> {
        self.read_block(input, self.context, Some(selectors));
        Ok(None)
    }
}

/// Writes out the selectors of a nested rule.
fn nested(outer: &str, own: &str) -> String {
    let outer = if outer.contains(',') || !own.trim_start().starts_with('&') && own.contains('&') {
        format!(":is({outer})")
    } else {
        outer.trim().into()
    };
    match (own.contains('&'), own.contains(',')) {
        (true, _) => own.replace('&', &outer),
        (false, true) => format!("{outer} :is({own})"),
        (false, false) => format!("{outer} {own}"),
    }
}

impl<'a> AtRuleParser<'a> for RuleParser<'a, '_> {
    type Prelude = RuleContext;
    type AtRule = Option<Declaration<'a>>;
    type Error = ();

    fn parse_prelude(
        &mut self,
        name: CowRcStr<'a>,
        input: &mut Parser<'a>,
    ) -> Result<RuleContext, ParseError<()>> {
        let mut context = self.context;
        let holds = match_ignore_ascii_case! { &name,
            "media" => media::matches(input),
            "supports" => Some(!rest_of(input).trim_start().starts_with("not")),
            "layer" => {
                for layer in rest_of(input).split(',') {
                    context.layer = self.found.layer(layer.trim());
                }
                Some(true)
            },
            "container" | "scope" => {
                rest_of(input);
                None
            },
            _ => Some(false),
        };
        context.is_uncertain |= holds.is_none();
        (holds != Some(false))
            .then_some(context)
            .ok_or_else(ParseError::unexpected_token)
    }

    fn parse_block(
        &mut self,
        context: RuleContext,
        _: &ParserState,
        input: &mut Parser<'a>,
    ) -> Result<Self::AtRule, ParseError<()>> {
        self.read_block(input, context, self.selectors.clone());
        Ok(None)
    }
}

impl<'a> DeclarationParser<'a> for RuleParser<'a, '_> {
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

impl<'a> RuleBodyItemParser<'a, Option<Declaration<'a>>, ()> for RuleParser<'a, '_> {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        true
    }
}
