//! Reads cues to the purpose of an element from its tag, role and class names, and finds stock
//! phrases in text.

use std::{collections::HashMap, sync::LazyLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::fast::RandomState;

use crate::html::dom::tree::Node;

/// How many parts of an address are examined for the mark of a profile.
const MAX_ADDRESS_PARTS: usize = 12;

/// A sign of what an element is for. The model names its signals after these variants, so a variant
/// cannot be renamed without `model.json`.
#[rustfmt::skip]
#[derive(Debug, Clone, Copy)]
pub enum Cue {
    NavRole, HeaderRole, FooterRole, AsideRole, MainRole, ArticleRole, FormRole, FigureRole, QuoteRole, ListRole,
    Navigation, Header, Footer, Sidebar, Content, Prose, Post, Thread, Comment, Author, Meta, Related, Share, Promotion,
    Advert, Consent, Overlay, Caption, Breadcrumb, Card, Product, Review, Faq, Signature, Action, Variant, Contents, Title,
    Lead, Filter, Notice, Callout,
}

/// The words that give each cue in a class, an id or an itemprop. A word of up to four letters must
/// stand alone, and one of five letters must start a word.
#[rustfmt::skip]
pub const NAMES: [(Cue, &str); 42] = [
    (Cue::NavRole, ""), (Cue::HeaderRole, ""), (Cue::FooterRole, ""), (Cue::AsideRole, ""), (Cue::MainRole, ""),
    (Cue::ArticleRole, ""), (Cue::FormRole, ""), (Cue::FigureRole, ""), (Cue::QuoteRole, ""), (Cue::ListRole, ""),
    (Cue::Navigation, "nav navbar navigation menu submenu megamenu dropdown navbox topnav subnav navlinks skip"),
    (Cue::Header, "header masthead topbar top-bar head logo"),
    (Cue::Footer, "footer foot copyright colophon legal disclaimer disclosure"),
    (Cue::Sidebar, "sidebar side-bar aside rail widget-area sider"),
    (Cue::Content, "content main article story entry detail primary"),
    (Cue::Prose, "articlebody article-body article_body article__body article-content article_content \
         article__content articlecontent article-text entry-content entry-body post-content \
         post_content postcontent post-body post_body postbody post-text story-body markdown \
         prose richtext rich-text rich_text rte wysiwyg text-editor body-text bodytext \
         parser-output cooked bbwrapper usertext post_message postmessage posttext post__content \
         news_content news-content topic_content reply_content trs_editor artibody zhengwen t_f \
         rich_media_content rst-content md-content vp-doc doc-content docs-content"),
    (Cue::Post, "post message"),
    (Cue::Thread, "thread topic forum discussion answer question postlist postbit floor"),
    (Cue::Comment, "comment reply replies respond disqus cmt pinglun"),
    (Cue::Author, "author byline username user-name user_name nickname poster user creator authi bio \
         profile member"),
    (Cue::Meta, "meta date time timestamp published posted info stats"),
    (Cue::Related, "related recommend similar popular trending more-from read-next also latest recent \
         upsell cross-sell suggestion outbrain taboola hot rank xgyd xgxw xgwz xiangguan tuijian \
         paihang remen ranking relate relevant breaking ticker guess"),
    (Cue::Share, "share sharing social follow fenxiang qrcode erweima ewm"),
    (Cue::Promotion, "newsletter subscri signup sign-up promo cta banner donat paywall login register optin \
         contact"),
    (Cue::Advert, "ad ads advert sponsor adsbygoogle dfp"),
    (Cue::Consent, "cookie consent gdpr onetrust cmplz"),
    (Cue::Overlay, "modal popup popover dialog overlay tooltip offcanvas flyout lightbox"),
    (Cue::Caption, "caption credit gallery slide carousel swiper video player photo"),
    (Cue::Breadcrumb, "breadcrumb crumb mianbao weizhi pager pagination paging prev next tags tag categories"),
    (Cue::Card, "card item teaser tile excerpt preview grid ellipsis"),
    (Cue::Product, "product price spec specs specification feature"),
    (Cue::Review, "review testimonial rating"),
    (Cue::Faq, "faq accordion collaps tabs tab-pane"),
    (Cue::Signature, "signature sig sign"),
    (Cue::Action, "button btn action toolbar tools controls vote reaction like feedback"),
    (Cue::Variant, "mobile hidden hide nocontent noprint no-print invisible"),
    (Cue::Contents, "toc table-of-contents tableofcontents"),
    (Cue::Title, "title headline heading subject"),
    (Cue::Lead, "description summary intro lead subtitle standfirst dek abstract hero"),
    (Cue::Filter, "filter facet sort search cart"),
    (Cue::Notice, "notice alert announcement"),
    (Cue::Callout, "note tip warning caution admonition callout footnote endnote quote"),
];

/// A kind of wording that many sites use. The model names signals after these variants too.
#[derive(Debug, Clone, Copy)]
pub enum StockPhrase {
    Legal,
    Account,
    Appeal,
    Related,
    Discussion,
    Credit,
    Shop,
    Posted,
}

pub const PHRASES: [(StockPhrase, &str); 8] = [
    (
        StockPhrase::Legal,
        "cookie|privacy|copyright|©|all rights|terms of|affiliate|disclaimer|javascript|your \
         browser|datenschutz|版权|隐私|免责|声明|icp|转载|公网安备|许可证|版權|轉載",
    ),
    (
        StockPhrase::Account,
        "log in|login|sign in|sign up|register|password|an account|登录|注册|登入|註冊|ログイン",
    ),
    (
        StockPhrase::Appeal,
        "subscribe|newsletter|follow us|share this|share on|click here|contact us|your \
         inbox|facebook|twitter|advertisement|sponsored|was \
         this|分享|关注|扫码|扫一扫|二维码|广告|下载|收藏|点赞|打赏|客户端|打印|字号|字体：|返回顶部|无障碍|纠错|關注|廣告|訂閱",
    ),
    (
        StockPhrase::Related,
        "related|read more|read also|also read|also like|more from|more \
         stories|recommended|popular|trending|latest|recent|similar|previous|next post|next \
         article|learn more|view all|see \
         all|相关|推荐|热门|上一篇|下一篇|更多|最新|排行|猜你|热点|热榜|精选|往期|延伸阅读|相關|推薦|熱門|延伸閱讀|関連|おすすめ|관련|인기|lesen \
         sie|mehr zum|lire aussi|leia também|leia mais|pode gostar|lee también|puede \
         interesar|leggi anche|baca juga|читайте|по теме",
    ),
    (
        StockPhrase::Discussion,
        "comment|reply|replies|responses|thoughts on|评论|回复|跟帖|举报|留言|評論|回覆|댓글|コメント",
    ),
    (
        StockPhrase::Credit,
        "photo|image:|getty|credit|source:|about the author|written by|来源|编辑|责编|作者|记者",
    ),
    (
        StockPhrase::Shop,
        "add to|in stock|shipping|price|$|£|€|¥|购物车",
    ),
    (
        StockPhrase::Posted,
        " ago|posted|joined|posts:|wrote:|said:|says:|edited|updated|published|min \
         read|发表于|发布|积分|楼主|分钟前|小时前|天前|月前|年前|發表於",
    ),
];

/// The cues of parts that are seldom content.
#[rustfmt::skip]
pub const CLUTTER: CueSet = CueSet::of(&[
    Cue::NavRole, Cue::FooterRole, Cue::AsideRole, Cue::Navigation, Cue::Footer, Cue::Sidebar, Cue::Related,
    Cue::Share, Cue::Promotion, Cue::Advert, Cue::Consent, Cue::Overlay, Cue::Breadcrumb, Cue::Contents,
    Cue::Signature, Cue::Action,
]);
/// The cues of parts that are always small. On an element with most of the page's prose, such a
/// name only describes a layout.
#[rustfmt::skip]
pub const SMALL_PARTS: CueSet = CueSet::of(&[
    Cue::Navigation, Cue::Sidebar, Cue::Share, Cue::Promotion, Cue::Advert, Cue::Breadcrumb, Cue::Contents,
    Cue::Action,
]);
/// The cues of parts that a site puts on every page.
pub const SITE_WIDE: CueSet = CueSet::of(&[
    Cue::NavRole,
    Cue::FooterRole,
    Cue::Footer,
    Cue::Consent,
    Cue::Overlay,
]);

/// A set of cues or of stock phrases.
#[derive(Default, Clone, Copy, PartialEq)]
pub struct CueSet(u64);

impl CueSet {
    pub const fn of(cues: &[Cue]) -> Self {
        match cues {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u64 | Self::of(rest).0),
        }
    }

    pub fn has(self, cue: Cue) -> bool {
        self.0 >> cue as u64 & 1 == 1
    }

    pub fn has_phrase(self, phrase: StockPhrase) -> bool {
        self.0 >> phrase as u64 & 1 == 1
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

struct KeywordMatcher {
    words: AhoCorasick,
    bits: Vec<u64>,
}

impl KeywordMatcher {
    fn new(entries: impl Iterator<Item = (&'static str, u64)>) -> Self {
        let (words, bits): (Vec<_>, _) = entries.map(|(word, place)| (word, 1 << place)).unzip();
        let words = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .kind(Some(AhoCorasickKind::DFA))
            .build(words);
        Self {
            words: words.expect("the lists are small"),
            bits,
        }
    }
}

static NAME_MATCHER: LazyLock<KeywordMatcher> = LazyLock::new(|| {
    KeywordMatcher::new(
        NAMES
            .iter()
            .flat_map(|&(cue, words)| words.split_whitespace().map(move |word| (word, cue as u64))),
    )
});
static PHRASE_MATCHER: LazyLock<KeywordMatcher> = LazyLock::new(|| {
    KeywordMatcher::new(
        PHRASES
            .iter()
            .flat_map(|&(phrase, words)| words.split('|').map(move |word| (word, phrase as u64))),
    )
});

/// Classes with these prefixes give an article's topics, a state or a style. They do not say what
/// the element is.
const NOT_NAMES: [&str; 9] = [
    "tag-",
    "category-",
    "product_tag-",
    "is-",
    "justify-",
    "align-",
    "items-",
    "bg-",
    "border-",
];
/// After one of these words, the rest of a class is about something else, as in
/// `article--with-sidebar`.
const QUALIFIERS: [&str; 9] = [
    "with", "without", "has", "no", "and", "hide", "show", "above", "below",
];

pub fn of_element(node: &Node) -> CueSet {
    read(node, has_named_id(node), named)
}

/// Reads the cues of many elements of one page, which repeat the same few classes.
#[derive(Default)]
pub struct CueCache<'a>(HashMap<&'a str, u64, RandomState>);

impl<'a> CueCache<'a> {
    pub fn of_element(&mut self, node: &'a Node) -> CueSet {
        read(node, has_named_id(node), |names| {
            *self.0.entry(names).or_insert_with(|| named(names))
        })
    }
}

fn has_named_id(node: &Node) -> bool {
    // The id of a heading or a section is made from its words, which may well be "cookies".
    let has_slug = node.heading_level().is_some()
        || node.class() == "section"
        || node.tag() == "section" && node.class().is_empty();
    !has_slug
        || node
            .attribute("id")
            .is_some_and(|id| id.starts_with("comments"))
}

pub fn without_id(node: &Node) -> CueSet {
    read(node, false, named)
}

fn read<'a>(node: &'a Node, is_id_a_name: bool, mut named: impl FnMut(&'a str) -> u64) -> CueSet {
    let mut set = role(node.tag());
    for (name, value) in node.attributes() {
        match name {
            "role" => set = set.union(role(value)),
            "id" if !is_id_a_name => {}
            "class" | "id" | "itemprop" | "data-testid" | "data-component" | "slot" => {
                set.0 |= named(value);
            }
            "rel" if value == "author" => set = set.union(CueSet::of(&[Cue::Author])),
            "aria-hidden" if value == "true" => set = set.union(CueSet::of(&[Cue::Variant])),
            _ => {}
        }
    }
    if set.has(Cue::Callout) {
        // A note or a quote is often an `aside`, yet belongs to the text.
        set = set.without(CueSet::of(&[Cue::AsideRole, Cue::Sidebar]));
    }
    if [Cue::Thread, Cue::Post, Cue::Author]
        .into_iter()
        .all(|cue| set.has(cue))
    {
        // A post's classes may give its author's rank, which is no ranking of other pages.
        set = set.without(CueSet::of(&[Cue::Related]));
    }
    if set.has(Cue::Prose) {
        set = set.without(SMALL_PARTS.union(CueSet::of(&[Cue::Footer])));
    }
    // A custom element's tag is its name.
    if node.tag().contains('-') {
        CueSet(set.0 | named(node.tag()))
    } else {
        set
    }
}

/// Returns the class that gives an element this cue.
pub fn class_with(node: &Node, cue: Cue) -> Option<&str> {
    node.classes().find(|class| CueSet(named(class)).has(cue))
}

fn role(name: &str) -> CueSet {
    CueSet::of(match name {
        "nav" | "navigation" | "menubar" | "search" => &[Cue::NavRole],
        "header" | "banner" => &[Cue::HeaderRole],
        "footer" | "contentinfo" => &[Cue::FooterRole],
        "aside" | "complementary" => &[Cue::AsideRole],
        "main" => &[Cue::MainRole],
        "article" => &[Cue::ArticleRole],
        "form" => &[Cue::FormRole],
        "figure" | "figcaption" => &[Cue::FigureRole],
        "blockquote" => &[Cue::QuoteRole],
        "ul" | "ol" | "dl" => &[Cue::ListRole],
        "dialog" | "alertdialog" => &[Cue::Overlay],
        "details" | "tabpanel" => &[Cue::Faq],
        "time" => &[Cue::Meta],
        _ => &[],
    })
}

fn named(names: &str) -> u64 {
    let names = &names[..names.floor_char_boundary(400)];
    let is_edge = |at: usize| {
        let (Some(before), Some(after)) = (
            names.as_bytes().get(at.wrapping_sub(1)),
            names.as_bytes().get(at),
        ) else {
            return true;
        };
        !before.is_ascii_alphanumeric()
            || !after.is_ascii_alphanumeric()
            || before.is_ascii_lowercase() && after.is_ascii_uppercase()
    };
    let is_name = |at: usize| {
        let start = names.as_bytes()[..at]
            .iter()
            .rposition(u8::is_ascii_whitespace)
            .map_or(0, |space| space + 1);
        let lead = &names[start..at];
        !NOT_NAMES
            .iter()
            .any(|prefix| names[start..].starts_with(prefix))
            && (lead.is_empty()
                || !lead.contains([':', '['])
                    && !lead.contains("--")
                    && !lead
                        .split(['-', '_'])
                        .any(|word| QUALIFIERS.contains(&word)))
    };
    let found = NAME_MATCHER.words.find_overlapping_iter(names);
    found
        .filter(|word| {
            (word.len() > 5 || is_edge(word.start()))
                && (word.len() > 4 || is_edge(word.end()))
                && is_name(word.start())
        })
        .fold(0, |bits, word| bits | NAME_MATCHER.bits[word.pattern()])
}

/// Finds the stock phrases near the start of a text.
pub fn phrases_in(text: &str) -> CueSet {
    let found = PHRASE_MATCHER
        .words
        .find_overlapping_iter(&text.as_bytes()[..text.len().min(240)]);
    CueSet(found.fold(0, |bits, phrase| {
        bits | PHRASE_MATCHER.bits[phrase.pattern()]
    }))
}

/// Whether a link leads to a person's page, as forum software spells it.
pub fn is_profile_link(href: &str) -> bool {
    let mut parts = href
        .split(['/', '?', '.', '-', '='])
        .take(MAX_ADDRESS_PARTS);
    parts.any(|part| {
        matches!(
            part,
            "u" | "user"
                | "users"
                | "member"
                | "members"
                | "memberlist"
                | "profile"
                | "people"
                | "uid"
        )
    })
}
