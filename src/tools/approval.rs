//! The questions that a person must answer before a tool goes on: whether it may reach a private
//! host, and whether it may take steps on a site where they are signed in.

use futures_util::future::join_all;
use serde_json::Value;
use url::Url;

use crate::{
    call::Call,
    fetch::Action,
    input,
    locale::{Phrase, phrase},
    net::{HostRule, address, address_list},
    text,
};

/// A call that names more private hosts than this is asked about the first ones only.
const MAX_QUESTIONS: usize = 5;
/// This is above the number of addresses that a tool takes.
const MAX_NAMED_URLS: usize = 40;
const MAX_SHOWN_URL_CHARS: usize = 500;

/// A private host that a call names, and that the person may allow.
pub struct PrivateHost {
    pub rule: HostRule,
    pub question: Phrase,
}

/// Returns the addresses that a call gives in its arguments. Tavily is never sent a private one, so
/// its tools have none.
pub fn named_urls(tool: &str, arguments: &Value) -> Vec<Url> {
    let (names, is_list): (&[&str], _) = match tool {
        "web_fetch" | "web_read" => (&["url"], false),
        "web_fetch_cdp" => (&["url", "query"], false),
        "web_research" => (&["urls", "site"], true),
        _ => return Vec::new(),
    };
    let fields = arguments.as_object().into_iter().flatten();
    let given = fields.filter(|(typed, _)| names.iter().any(|name| input::same_word(name, typed)));
    let texts = given.flat_map(|(_, value)| match value {
        Value::String(list) if is_list => address_list::split(list),
        Value::String(one) => vec![one.clone()],
        other => serde_json::from_value(other.clone()).unwrap_or_default(),
    });
    let urls = texts.filter_map(|typed| address::typed_page(&typed).ok());
    urls.take(MAX_NAMED_URLS).collect()
}

/// Finds the hosts among a call's own addresses that need the person's approval.
pub async fn private_hosts(call: &Call, named: &[Url]) -> Vec<PrivateHost> {
    let rules = join_all(named.iter().map(|url| call.network.rule_to_approve(url))).await;
    let mut hosts: Vec<PrivateHost> = Vec::new();
    for (url, rule) in named.iter().zip(rules) {
        let Some(rule) = rule.filter(|rule| hosts.iter().all(|known| known.rule != *rule)) else {
            continue;
        };
        let url = text::shorten(url.as_str(), MAX_SHOWN_URL_CHARS);
        let question = phrase!(
            "dialogs.privateHost",
            host = String::from(rule.clone()),
            url
        );
        hosts.push(PrivateHost { rule, question });
    }
    hosts.truncate(MAX_QUESTIONS);
    hosts
}

/// The steps are given whole and in quotes, so that no text in one can pass for our own words.
pub fn steps_question(url: &Url, actions: &[Action]) -> Phrase {
    let step = |(number, action): (usize, &Action)| match action {
        Action::Click(target) => phrase!("dialogs.click", number, target = text::quoted(target)),
        Action::Fill { target, value } => phrase!(
            "dialogs.fill",
            number,
            target = text::quoted(target),
            value = text::quoted(value)
        ),
        Action::Press { key, .. } => phrase!("dialogs.press", number, key = *key),
    };
    let steps: Vec<_> = (1..).zip(actions).map(step).collect();
    phrase!(
        "dialogs.signedInSteps",
        host = address::authority(url),
        url = url.as_str(),
        steps
    )
}
