//! Tells an API key or a token from the name of a variable, by the shape of the text.

/// The prefixes of the keys of well-known services.
const PREFIXES: [&str; 12] = [
    "BSA",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "hf_",
    "sk-",
    "sk_",
    "tvly-",
];
const SHORTEST_SECRET: usize = 20;
/// A word that is longer than this and contains a digit is taken for a secret. Variable names have
/// an underscore before they grow this long.
const LONGEST_WORD_WITH_DIGIT: usize = 30;

pub fn is_secret(text: &str) -> bool {
    let text = text.trim();
    let is_in_capitals = !text.bytes().any(|byte| byte.is_ascii_lowercase());
    let has_prefix = !is_in_capitals && PREFIXES.iter().any(|prefix| text.starts_with(prefix));
    let is_uuid = uuid::Uuid::try_parse(text).is_ok();
    text.len() >= SHORTEST_SECRET && (has_prefix || is_uuid || text.split('_').any(is_random))
}

/// Checks whether a word looks random. In a name such as `myCompanyKey2`, a new word starts every
/// few letters. In random text, about every other character would start one.
fn is_random(word: &str) -> bool {
    let bytes = word.as_bytes();
    let starts_word = |pair: &&[u8]| {
        pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
            || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
    };
    let word_starts = bytes.windows(2).filter(starts_word).count();
    let has_digit = bytes.iter().any(u8::is_ascii_digit);
    bytes.len() >= SHORTEST_SECRET && word_starts * 4 > bytes.len()
        || bytes.len() > LONGEST_WORD_WITH_DIGIT && has_digit
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_not_secrets() {
        for name in [
            "GITHUB_TOKEN",
            "github_pat",
            "hf_token",
            "BSA_SEARCH_KEY_FOR_WORK",
            "GITHUB_PAT_FOR_THE_WORK_ACCOUNT_2026",
            "myCompanyTavilyApiKeyProd2",
            "TAVILYAPIKEY20261230",
            "my_very_long_lower_case_name_for_a_key",
        ] {
            assert!(!is_secret(name), "{name}");
        }
    }

    #[test]
    fn keys_of_the_usual_shapes_are() {
        let mut random = fastrand::Rng::with_seed(21);
        for _ in 0..200 {
            let letters: String = (0..82).map(|_| random.alphanumeric()).collect();
            let hex: String = (0..40).map(|_| random.digit(16)).collect();
            for key in [
                format!("ghp_{}", &letters[..36]),
                format!("github_pat_{}_{}", &letters[..22], &letters[23..]),
                format!("tvly-dev-{}", &letters[..32]),
                format!("BSA{}", &letters[..28]),
                uuid::Uuid::from_u128(random.u128(..)).to_string(),
                hex[..32].into(),
                hex,
            ] {
                assert!(is_secret(&key), "{key}");
            }
        }
    }
}
