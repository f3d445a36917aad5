//! The everyday English words that people ask with, and the words that manuals have for them.

use std::{collections::HashMap, sync::LazyLock};

use rust_stemmers::{Algorithm, Stemmer};

use super::term::Term;

/// Each word before a colon also finds the words after it. A group with no colon works in every
/// direction.
const GROUPS: &str = "
    maximum max limit quota | most upper largest highest: maximum limit | minimum min | least lowest smallest: minimum
    many: number maximum limit | much: amount size | long: length maximum timeout duration | big large huge: size maximum large
    fast faster quick slow slower speed: performance speed fast slow | wait: timeout block | often: interval frequency
    delete remove drop erase | rid clean: remove delete | add create: add create insert | new: create
    change modify alter edit update | rename: name move | replace: overwrite substitute | undo: revert reverse rollback
    kill terminate abort cancel | stop: prevent disable terminate | quit: exit abort | start launch: start run
    run execute | restart reload | off: disable | turn: enable disable | enable activate | disable deactivate
    see show display view: show display list view | find: search determine | get fetch: obtain retrieve return
    check verify validate test | ask: prompt | tell: specify report | give: grant | let allow permit | block deny forbid: block deny lock
    keep preserve retain | remember: store cache | save store | load import | export dump | copy duplicate | hide: suppress omit
    skip ignore bypass | join combine concatenate merge | split divide | sort order | round truncate | count: number
    error mistake failure fail | damaged broken corrupt | problem bug issue | stuck hang: hung blocked
    folder directory | path location | setting option parameter | config configuration configure
    password credential | login logged: authentication authenticated | access permission privilege | user: role account
    ram memory | disk storage | id identifier | picture image | link url | function method | row record | column field
    now: current | latest last newest recent | automatically auto | same: equal identical | several many: multiple
    simultaneous concurrent parallel | empty blank | own: custom | terminal console | structure schema definition
    upgrade update | install setup | connection session | difference compare versus vs | price cost charge";

pub fn synonyms(term: &Term) -> &'static [Term] {
    static SYNONYMS: LazyLock<HashMap<Term, Vec<Term>>> = LazyLock::new(|| {
        let stemmer = Stemmer::create(Algorithm::English);
        let terms = |words: &'static str| {
            words
                .split_whitespace()
                .map(|word| Term::of_word(word, &stemmer))
        };
        let mut synonyms: HashMap<_, Vec<_>> = HashMap::new();
        for group in GROUPS.split(['|', '\n']) {
            let (asked, written) = group.split_once(':').unwrap_or((group, group));
            for term in terms(asked) {
                synonyms.entry(term).or_default().extend(terms(written));
            }
        }
        synonyms
    });
    SYNONYMS.get(term).map_or(&[], Vec::as_slice)
}
