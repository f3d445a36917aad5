//! Assembles the current system prompt from DSH's system messages.
//!
//! DSH 0.2.1 has one such message. Later versions append a message for each change, which holds
//! only the sections that changed.

use std::collections::BTreeMap;

use crate::jiuwen::{
    dsh::Message,
    tolerant::{decode, tolerant_structs},
};

tolerant_structs! {
    pub struct SystemMessageSource {
        /// The changed sections, or `None` if the message is a whole prompt.
        pub sections: Option<Vec<SectionChange>>,
        pub reset: bool,
    }

    #[serde(rename_all = "camelCase")]
    pub struct SectionChange {
        pub name: String,
        pub order: f64,
        pub state: String,
        pub content_index: Option<usize>,
    }
}

struct OrderedSection {
    order: f64,
    text: String,
}

pub fn current_prompt(messages: &[Message]) -> String {
    let mut by_name = BTreeMap::new();
    for message in messages.iter().filter(|message| message.is_system()) {
        apply(&mut by_name, message);
    }
    let mut sections: Vec<OrderedSection> = by_name.into_values().collect();
    sections.retain(|section| !section.text.is_empty());
    sections.sort_by(|one, other| one.order.total_cmp(&other.order));
    let texts: Vec<_> = sections.into_iter().map(|section| section.text).collect();
    texts.join("\n\n")
}

fn apply(by_name: &mut BTreeMap<String, OrderedSection>, message: &Message) {
    let SystemMessageSource { sections, reset } = decode(&message.source);
    let Some(changes) = sections else {
        let whole = OrderedSection {
            order: f64::NEG_INFINITY,
            text: message.text(),
        };
        *by_name = BTreeMap::from([(String::new(), whole)]);
        return;
    };
    if reset {
        by_name.clear();
    }
    for change in changes {
        let index = change.content_index.filter(|_| change.state == "active");
        match index.and_then(|index| message.content[index]["text"].as_str()) {
            Some(text) => {
                let section = OrderedSection {
                    order: change.order,
                    text: text.into(),
                };
                by_name.insert(change.name, section)
            }
            None => by_name.remove(&change.name),
        };
    }
}
