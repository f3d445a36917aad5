//! What authors and generators call the parts of a page, in tags, roles, class names and stock
//! phrases.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::html::tree::Node;

/// How many parts of an address are examined for the mark of a profile.
const MAX_ADDRESS_PARTS: usize = 12;

#[rustfmt::skip]
#[derive(Debug, Clone, Copy)]
pub enum Hint {
    NavRole, HeaderRole, FooterRole, AsideRole, MainRole, ArticleRole, FormRole, FigureRole, QuoteRole, ListRole,
    Navigation, Header, Footer, Sidebar, Content, Prose, Post, Thread, Comment, Author, Meta, Related, Share, Promotion,
    Advert, Consent, Overlay, Caption, Trail, Card, Product, Review, Faq, Signature, Action, Variant, Contents, Title,
    Lead, Filter, Notice, Callout,
}

/// Words in a class, id or itemprop. One of up to four letters must stand alone, and one of five
/// must start a word.
#[rustfmt::skip]
pub const NAMES: [(Hint, &str); 42] = [
    (Hint::NavRole, ""), (Hint::HeaderRole, ""), (Hint::FooterRole, ""), (Hint::AsideRole, ""), (Hint::MainRole, ""),
    (Hint::ArticleRole, ""), (Hint::FormRole, ""), (Hint::FigureRole, ""), (Hint::QuoteRole, ""), (Hint::ListRole, ""),
    (Hint::Navigation, "nav navbar navigation menu submenu megamenu dropdown navbox topnav subnav navlinks skip"),
    (Hint::Header, "header masthead topbar top-bar head logo"),
    (Hint::Footer, "footer foot copyright colophon legal disclaimer disclosure"),
    (Hint::Sidebar, "sidebar side-bar aside rail widget-area sider"),
    (Hint::Content, "content main article story entry detail primary"),
    (Hint::Prose, "articlebody article-body article_body article__body article-content article_content \
         article__content articlecontent article-text entry-content entry-body post-content \
         post_content postcontent post-body post_body postbody post-text story-body markdown \
         prose richtext rich-text rich_text rte wysiwyg text-editor body-text bodytext \
         parser-output cooked bbwrapper usertext post_message postmessage posttext post__content \
         news_content news-content topic_content reply_content trs_editor artibody zhengwen t_f \
         rich_media_content rst-content md-content vp-doc doc-content docs-content"),
    (Hint::Post, "post message"),
    (Hint::Thread, "thread topic forum discussion answer question postlist postbit floor"),
    (Hint::Comment, "comment reply replies respond disqus cmt pinglun"),
    (Hint::Author, "author byline username user-name user_name nickname poster user creator authi bio \
         profile member"),
    (Hint::Meta, "meta date time timestamp published posted info stats"),
    (Hint::Related, "related recommend similar popular trending more-from read-next also latest recent \
         upsell cross-sell suggestion outbrain taboola hot rank xgyd xgxw xgwz xiangguan tuijian \
         paihang remen ranking relate relevant breaking ticker guess"),
    (Hint::Share, "share sharing social follow fenxiang qrcode erweima ewm"),
    (Hint::Promotion, "newsletter subscri signup sign-up promo cta banner donat paywall login register optin \
         contact"),
    (Hint::Advert, "ad ads advert sponsor adsbygoogle dfp"),
    (Hint::Consent, "cookie consent gdpr onetrust cmplz"),
    (Hint::Overlay, "modal popup popover dialog overlay tooltip offcanvas flyout lightbox"),
    (Hint::Caption, "caption credit gallery slide carousel swiper video player photo"),
    (Hint::Trail, "breadcrumb crumb mianbao weizhi pager pagination paging prev next tags tag categories"),
    (Hint::Card, "card item teaser tile excerpt preview grid ellipsis"),
    (Hint::Product, "product price spec specs specification feature"),
    (Hint::Review, "review testimonial rating"),
    (Hint::Faq, "faq accordion collaps tabs tab-pane"),
    (Hint::Signature, "signature sig sign"),
    (Hint::Action, "button btn action toolbar tools controls vote reaction like feedback"),
    (Hint::Variant, "mobile hidden hide nocontent noprint no-print invisible"),
    (Hint::Contents, "toc table-of-contents tableofcontents"),
    (Hint::Title, "title headline heading subject"),
    (Hint::Lead, "description summary intro lead subtitle standfirst dek abstract hero"),
    (Hint::Filter, "filter facet sort search cart"),
    (Hint::Notice, "notice alert announcement"),
    (Hint::Callout, "note tip warning caution admonition callout footnote endnote quote"),
];

#[derive(Debug, Clone, Copy)]
pub enum Phrase {
    Legal,
    Account,
    Appeal,
    Onward,
    Discussion,
    Credit,
    Shop,
    Posted,
}

pub const PHRASES: [(Phrase, &str); 8] = [
    (
        Phrase::Legal,
        "cookie|privacy|copyright|©|all rights|terms of|affiliate|disclaimer|javascript|your \
         browser|datenschutz|版权|隐私|免责|声明|icp|转载|公网安备|许可证|版權|轉載",
    ),
    (
        Phrase::Account,
        "log in|login|sign in|sign up|register|password|an account|登录|注册|登入|註冊|ログイン",
    ),
    (
        Phrase::Appeal,
        "subscribe|newsletter|follow us|share this|share on|click here|contact us|your \
         inbox|facebook|twitter|advertisement|sponsored|was \
         this|分享|关注|扫码|扫一扫|二维码|广告|下载|收藏|点赞|打赏|客户端|打印|字号|字体：|返回顶部|无障碍|纠错|關注|廣告|訂閱",
    ),
    (
        Phrase::Onward,
        "related|read more|read also|also read|also like|more from|more \
         stories|recommended|popular|trending|latest|recent|similar|previous|next post|next \
         article|learn more|view all|see \
         all|相关|推荐|热门|上一篇|下一篇|更多|最新|排行|猜你|热点|热榜|精选|往期|延伸阅读|相關|推薦|熱門|延伸閱讀|関連|おすすめ|관련|인기|lesen \
         sie|mehr zum|lire aussi|leia também|leia mais|pode gostar|lee también|puede \
         interesar|leggi anche|baca juga|читайте|по теме",
    ),
    (
        Phrase::Discussion,
        "comment|reply|replies|responses|thoughts on|评论|回复|跟帖|举报|留言|評論|回覆|댓글|コメント",
    ),
    (
        Phrase::Credit,
        "photo|image:|getty|credit|source:|about the author|written by|来源|编辑|责编|作者|记者",
    ),
    (
        Phrase::Shop,
        "add to|in stock|shipping|price|$|£|€|¥|购物车",
    ),
    (
        Phrase::Posted,
        " ago|posted|joined|posts:|wrote:|said:|says:|edited|updated|published|min \
         read|发表于|发布|积分|楼主|分钟前|小时前|天前|月前|年前|發表於",
    ),
];

/// Parts that are seldom content.
#[rustfmt::skip]
pub const CLUTTER: Set = Set::of(&[
    Hint::NavRole, Hint::FooterRole, Hint::AsideRole, Hint::Navigation, Hint::Footer, Hint::Sidebar, Hint::Related,
    Hint::Share, Hint::Promotion, Hint::Advert, Hint::Consent, Hint::Overlay, Hint::Trail, Hint::Contents,
    Hint::Signature, Hint::Action,
]);
/// Parts that are small. On an element with most of the page's prose, such a name describes a
/// layout.
#[rustfmt::skip]
pub const TRIMMINGS: Set = Set::of(&[
    Hint::Navigation, Hint::Sidebar, Hint::Share, Hint::Promotion, Hint::Advert, Hint::Trail, Hint::Contents,
    Hint::Action,
]);
/// Parts that a site puts on every page.
pub const MARGIN: Set = Set::of(&[
    Hint::NavRole,
    Hint::FooterRole,
    Hint::Footer,
    Hint::Consent,
    Hint::Overlay,
]);

/// A set of hints or of phrases.
#[derive(Default, Clone, Copy, PartialEq)]
pub struct Set(u64);

impl Set {
    pub const fn of(hints: &[Hint]) -> Self {
        match hints {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u64 | Self::of(rest).0),
        }
    }

    pub fn has(self, hint: Hint) -> bool {
        self.0 >> hint as u64 & 1 == 1
    }

    pub fn says(self, phrase: Phrase) -> bool {
        self.0 >> phrase as u64 & 1 == 1
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn common(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

struct Lexicon {
    words: AhoCorasick,
    bits: Vec<u64>,
}

impl Lexicon {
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

static NAME_LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    Lexicon::new(NAMES.iter().flat_map(|&(hint, words)| {
        words
            .split_whitespace()
            .map(move |word| (word, hint as u64))
    }))
});
static PHRASE_LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    Lexicon::new(
        PHRASES
            .iter()
            .flat_map(|&(phrase, words)| words.split('|').map(move |word| (word, phrase as u64))),
    )
});

/// Classes that list an article's topics, a state or a style. They do not say what the element is.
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
/// After one of these, the rest of a class is about something else, as in `article--with-sidebar`.
const QUALIFIERS: [&str; 9] = [
    "with", "without", "has", "no", "and", "hide", "show", "above", "below",
];

pub fn of_element(node: &Node) -> Set {
    // The id of a heading or a section is made from its words, which may well be "cookies".
    let has_slug = node.heading_level().is_some()
        || node.class() == "section"
        || node.tag() == "section" && node.class().is_empty();
    read(
        node,
        !has_slug
            || node
                .attribute("id")
                .is_some_and(|id| id.starts_with("comments")),
    )
}

pub fn without_id(node: &Node) -> Set {
    read(node, false)
}

fn read(node: &Node, is_id_a_name: bool) -> Set {
    let mut set = role(node.tag());
    for (name, value) in node.attributes() {
        match name {
            "role" => set = set.with(role(value)),
            "id" if !is_id_a_name => {}
            "class" | "id" | "itemprop" | "data-testid" | "data-component" | "slot" => {
                set.0 |= named(value);
            }
            "rel" if value == "author" => set = set.with(Set::of(&[Hint::Author])),
            "aria-hidden" if value == "true" => set = set.with(Set::of(&[Hint::Variant])),
            _ => {}
        }
    }
    if set.has(Hint::Callout) {
        // A note or a quote is often an `aside`, yet belongs to the text.
        set = set.without(Set::of(&[Hint::AsideRole, Hint::Sidebar]));
    }
    if [Hint::Thread, Hint::Post, Hint::Author]
        .into_iter()
        .all(|hint| set.has(hint))
    {
        // A post's classes may give its author's rank, which is no ranking of other pages.
        set = set.without(Set::of(&[Hint::Related]));
    }
    if set.has(Hint::Prose) {
        set = set.without(TRIMMINGS.with(Set::of(&[Hint::Footer])));
    }
    // A custom element's tag is its name.
    if node.tag().contains('-') {
        Set(set.0 | named(node.tag()))
    } else {
        set
    }
}

/// The class that gives an element this hint.
pub fn class_with(node: &Node, hint: Hint) -> Option<&str> {
    node.classes().find(|class| Set(named(class)).has(hint))
}

fn role(name: &str) -> Set {
    Set::of(match name {
        "nav" | "navigation" | "menubar" | "search" => &[Hint::NavRole],
        "header" | "banner" => &[Hint::HeaderRole],
        "footer" | "contentinfo" => &[Hint::FooterRole],
        "aside" | "complementary" => &[Hint::AsideRole],
        "main" => &[Hint::MainRole],
        "article" => &[Hint::ArticleRole],
        "form" => &[Hint::FormRole],
        "figure" | "figcaption" => &[Hint::FigureRole],
        "blockquote" => &[Hint::QuoteRole],
        "ul" | "ol" | "dl" => &[Hint::ListRole],
        "dialog" | "alertdialog" => &[Hint::Overlay],
        "details" | "tabpanel" => &[Hint::Faq],
        "time" => &[Hint::Meta],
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
    let found = NAME_LEXICON.words.find_overlapping_iter(names);
    found
        .filter(|word| {
            (word.len() > 5 || is_edge(word.start()))
                && (word.len() > 4 || is_edge(word.end()))
                && is_name(word.start())
        })
        .fold(0, |bits, word| bits | NAME_LEXICON.bits[word.pattern()])
}

/// The stock phrases near the start of a text.
pub fn phrases_in(text: &str) -> Set {
    let found = PHRASE_LEXICON
        .words
        .find_overlapping_iter(&text.as_bytes()[..text.len().min(240)]);
    Set(found.fold(0, |bits, phrase| {
        bits | PHRASE_LEXICON.bits[phrase.pattern()]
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
