//! Words the question by which a person approves steps on a site where they are signed in.

use url::Url;

use crate::{fetch::Action, net::address};

/// The question in both languages of DSH, each with the label of the answer that approves.
pub struct ApprovalRequest {
    pub reason_en: String,
    pub reason_zh: String,
    /// A question has one text for every language, so its labels have both.
    pub allow_label: &'static str,
    pub refuse_label: &'static str,
}

impl ApprovalRequest {
    /// The steps are given whole and as JSON, so that no text in one can pass for our own words.
    pub fn for_actions(url: &Url, actions: &[Action]) -> Self {
        let steps: Vec<_> = actions
            .iter()
            .map(|action| action.to_json().to_string())
            .collect();
        let steps = steps.join(", ");
        let host = address::authority(url);
        Self {
            reason_en: format!(
                "The agent wants to use a page on {host} as you, with your sign-in. That can change or send \
                 things in your name. The page is {url} and the steps are {steps}"
            ),
            reason_zh: format!(
                "智能体想以你的登录身份操作 {host} 上的网页，这可能会以你的名义修改或发送内容。网页是 {url}，步骤是 {steps}"
            ),
            allow_label: "Allow once / 允许一次",
            refuse_label: "Reject / 拒绝",
        }
    }
}
