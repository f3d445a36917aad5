//! Detects pages that stand in for the one that was asked for: bot challenges, login walls, and
//! shells that a script must fill.

use crate::{
    document::Obstacle,
    html::dom::{
        tree::{Node, Tree},
        visible_tree::VisibleTree,
    },
};

/// A page with more text than this is no challenge, even if one guards its forms.
const CHALLENGE_SIZE: u32 = 1200;
const LOGIN_WALL_SIZE: u32 = 500;
const SHELL_SIZE: u32 = 250;
const NEARLY_EMPTY: u32 = 40;
/// How many scripts, and how many empty boxes, are examined for signs of a shell.
const MAX_SCRIPTS: usize = 50;
const MAX_EMPTY_BOXES: usize = 50;

/// The strings that each vendor's challenge has in its scripts and attributes, and that ordinary
/// pages behind that vendor lack.
const VENDORS: [(&str, &[&str]); 9] = [
    (
        "Cloudflare",
        &[
            "_cf_chl_opt",
            "cf-browser-verification",
            "/orchestrate/chl_page",
        ],
    ),
    ("DataDome", &["captcha-delivery.com"]),
    ("HUMAN", &["px-captcha"]),
    (
        "Imperva",
        &[
            "_Incapsula_Resource?CWUDNSAI",
            "_Incapsula_Resource?SWUDNSAI",
        ],
    ),
    ("AWS WAF", &["window.gokuProps"]),
    ("Akamai", &["sec-if-cpt-container", "/_sec/cp_challenge/"]),
    ("Anubis", &["anubis_challenge"]),
    ("Alibaba Cloud", &["acw_sc__v2", "aliyun_waf_aa"]),
    ("Jiasule", &["__jsl_clearance"]),
];
#[rustfmt::skip]
const CHALLENGE_TITLES: [&str; 16] = [
    "just a moment", "attention required", "checking your browser", "are you a robot", "robot check",
    "human verification", "verify you are human", "security checkpoint", "pardon our interruption", "ddos-guard",
    "安全验证", "百度安全验证", "人机验证", "访问验证", "滑动验证页面", "请稍候",
];
const WAITING_WORDS: [&str; 8] = [
    "loading",
    "please wait",
    "enable javascript",
    "requires javascript",
    "javascript enabled",
    "加载中",
    "正在加载",
    "启用 javascript",
];
#[rustfmt::skip]
const SIGN_IN_WORDS: [&str; 14] = [
    "sign in to continue", "log in to continue", "sign in to view", "log in to view", "please sign in", "please log in",
    "must be logged in", "login required", "请先登录", "请登录后", "登录后查看", "登录后可见", "扫码登录", "验证码登录",
];
const MOUNT_IDS: [&str; 8] = [
    "root",
    "app",
    "__next",
    "__nuxt",
    "___gatsby",
    "svelte",
    "main",
    "content",
];

pub fn find(visible: &VisibleTree, title: Option<&str>) -> Option<Obstacle> {
    if let Some(by) = challenge(visible, title) {
        return Some(Obstacle::Challenge(by));
    }
    if visible.size(0) > 10 * SHELL_SIZE {
        return None;
    }
    let body = PageBody::of(visible);
    if body.is_login_wall() {
        Some(Obstacle::LoginWall)
    } else {
        is_shell(visible, &body).then_some(Obstacle::Shell)
    }
}

/// The text and the password fields that a small page shows outside its boilerplate.
#[derive(Default)]
struct PageBody {
    /// The text is in lower case.
    lowercase_text: String,
    size: u32,
    password_fields: usize,
}

impl PageBody {
    fn of(visible: &VisibleTree) -> Self {
        let tree = visible.tree;
        let mut body = Self::default();
        let mut id = 0;
        while id < tree.len() {
            let node = &tree[id];
            if node.is_text() && visible.is_shown(id) {
                body.lowercase_text.push_str(&node.text().to_lowercase());
                body.size += visible.size(id);
            }
            body.password_fields +=
                usize::from(visible.is_shown(id) && node.attribute_is("type", "password"));
            id = if is_boilerplate(node) {
                node.end
            } else {
                id + 1
            };
        }
        body
    }

    /// Whether the page asks for a sign-in. A form with two password fields is for signing up, and
    /// does not count.
    fn is_login_wall(&self) -> bool {
        let asks = || {
            SIGN_IN_WORDS
                .iter()
                .any(|words| self.lowercase_text.contains(words))
        };
        self.size <= LOGIN_WALL_SIZE && self.password_fields == 1
            || self.size <= SHELL_SIZE && asks()
    }
}

pub fn is_boilerplate(node: &Node) -> bool {
    matches!(
        node.tag(),
        "nav" | "header" | "footer" | "aside" | "a" | "button"
    )
}

pub fn challenge(visible: &VisibleTree, title: Option<&str>) -> Option<&'static str> {
    if visible.size(0) > CHALLENGE_SIZE {
        return None;
    }
    let tree = visible.tree;
    let code: Vec<_> = scripts(tree)
        .chain(
            tree.nodes()
                .flat_map(Node::attributes)
                .map(|(_, value)| value),
        )
        .collect();
    let vendor = VENDORS.iter().find(|(_, marks)| {
        marks
            .iter()
            .any(|mark| code.iter().any(|text| text.contains(mark)))
    });
    let title = title.unwrap_or("").to_lowercase();
    let title = title
        .split(['|', '.', '…', '!', '?'])
        .next()
        .unwrap_or("")
        .trim();
    vendor
        .map(|(name, _)| *name)
        .or_else(|| CHALLENGE_TITLES.contains(&title).then_some("the site"))
}

fn is_shell(
    visible: &VisibleTree,
    PageBody {
        lowercase_text,
        size,
        ..
    }: &PageBody,
) -> bool {
    let tree = visible.tree;
    let size = *size;
    if !is_scripted(tree) {
        return false;
    }
    let inline: Vec<_> = scripts(tree).take(MAX_SCRIPTS).collect();
    let awaits_content = |id: usize| {
        let node = &tree[id];
        matches!(node.tag(), "main" | "app-root")
            || node
                .attribute("id")
                .is_some_and(|name| MOUNT_IDS.contains(&name))
            || inline.iter().any(|code| names(code, node))
    };
    let mut empty = visible
        .descendants(0)
        .filter(|&id| visible.size(id) == 0 && (tree[id].is_block || tree[id].tag().contains('-')))
        .take(MAX_EMPTY_BOXES);
    let has_picture = || visible.descendants(0).any(|id| tree[id].tag() == "img");
    size <= SHELL_SIZE
        && (visible.size(0) == 0 && !has_picture()
            || WAITING_WORDS
                .iter()
                .any(|word| lowercase_text.contains(word))
                && (size <= NEARLY_EMPTY || lowercase_text.contains("javascript"))
            || empty.any(awaits_content))
}

/// Whether a script mentions an element's id.
pub fn names(code: &str, node: &Node) -> bool {
    let uses = |name| {
        [
            format!("'{name}'"),
            format!("\"{name}\""),
            format!("#{name}"),
            format!("{name}."),
        ]
    };
    node.attribute("id")
        .is_some_and(|name| !name.is_empty() && uses(name).iter().any(|use_| code.contains(use_)))
}

pub fn is_scripted(tree: &Tree) -> bool {
    tree.nodes().any(is_program)
}

fn is_program(node: &Node) -> bool {
    node.tag() == "script"
        && node
            .attribute("type")
            .is_none_or(|kind| kind.is_empty() || kind == "module" || kind.contains("javascript"))
}

pub fn scripts(tree: &Tree) -> impl Iterator<Item = &str> {
    tree.nodes()
        .filter(|node| node.is_text() && tree[node.parent].tag() == "script")
        .map(Node::text)
}

/// Returns the scripts that a browser runs, and not those that hold data or a template.
pub fn programs(tree: &Tree) -> impl Iterator<Item = &str> {
    let runs = |script: &Node| {
        is_program(script) && !matches!(tree[script.parent].tag(), "noscript" | "template")
    };
    tree.nodes()
        .filter(move |node| node.is_text() && runs(&tree[node.parent]))
        .map(Node::text)
}
