//! A sentence in both languages of DSH, for a dialog that chooses between them itself.

use napi_derive::napi;

use crate::locale::{Language, Locale, Phrase};

#[napi(object, object_from_js = false)]
pub struct Translations {
    pub en: String,
    pub zh: String,
}

impl From<Phrase> for Translations {
    fn from(phrase: Phrase) -> Self {
        let say = |language| {
            Locale {
                language,
                has_card: true,
            }
            .say(&phrase)
        };
        Self {
            en: say(Language::English),
            zh: say(Language::Chinese),
        }
    }
}
