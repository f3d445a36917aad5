//! Checks the request that each engine builds, and how it reads a response. Nothing is sent.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::{Value, json};
use tokio::time::Instant;
use url::Url;

use super::{
    SearchContext, bocha, brave, deepseek, engine::unapplied_filter, exa, searxng, tavily,
};
use crate::{
    api::{ApiResponse, Key, RetryPolicy},
    call::Call,
    deadline::Deadline,
    error::{Result, ServiceFault},
    note::SearchNote,
    search::{SearchHit, SearchRequest, domains::DomainFilter},
};

const KEY: &str = "the-key-of-the-test";
const PAGE: &str = "https://a.example/";
const DATE: &str = "2026-03-01T00:00:00.000Z";

/// Owns what a [`SearchContext`] borrows.
struct Fixture {
    call: Call,
    request: SearchRequest,
    domains: DomainFilter,
    key: Option<Key>,
}

impl Fixture {
    fn new(request: Value) -> Self {
        let settings = json!({ "search": { "maxResults": 4, "searxng": { "baseURL": "http://127.0.0.1:8888/" } } });
        let request = serde_json::from_value(request).unwrap();
        Self {
            call: Call::for_test(&settings, &[("EXA_API_KEY", KEY)]),
            domains: DomainFilter::read(&request).unwrap(),
            request,
            key: Some(Key::new("Fake", KEY, "the test".into()).unwrap()),
        }
    }

    fn plain() -> Self {
        Self::new(json!({ "query": "rust" }))
    }

    fn filtered() -> Self {
        Self::new(json!({
            "query": "rust",
            "maxResults": 3,
            "depth": "advanced",
            "topic": "news",
            "timeRange": "week",
            "includeDomains": ["a.example/docs", "b.example"],
            "excludeDomains": ["c.example", "b.example/old"],
        }))
    }

    fn context(&self) -> SearchContext<'_> {
        SearchContext {
            call: &self.call,
            request: &self.request,
            domains: &self.domains,
            key: self.key.as_ref(),
            retry_policy: RetryPolicy::until(Deadline::never()),
        }
    }
}

fn response(status: u16, headers: &[(&'static str, &str)], body: &Value) -> ApiResponse {
    let headers = headers
        .iter()
        .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
    ApiResponse {
        status: StatusCode::from_u16(status).unwrap(),
        headers: headers.collect(),
        bytes: body.to_string().into_bytes(),
    }
}

fn parameters(url: &Url) -> Value {
    url.query_pairs()
        .map(|(name, value)| (name.into_owned(), value.into_owned()))
        .collect()
}

fn fault<T>(outcome: Result<T>) -> Option<ServiceFault> {
    outcome.err()?.service_fault()
}

fn many_domains() -> Vec<String> {
    (0..21).map(|n| format!("site{n}.example")).collect()
}

/// Reads a response from SearXNG in the same form as the other engines read theirs.
fn read_searxng(context: &SearchContext, response: &ApiResponse) -> Result<Vec<SearchHit>> {
    let reply = searxng::read_response(context, &searxng::address(context)?, response)?;
    Ok(searxng::read_reply(context, &reply)?.sources)
}

type ReadResponse = fn(&SearchContext, &ApiResponse) -> Result<Vec<SearchHit>>;

#[test]
fn tavily_gets_every_filter_and_no_empty_field() {
    assert_eq!(
        tavily::body(&Fixture::filtered().context(), &mut Vec::new()),
        json!({
            "query": "rust",
            "max_results": 3,
            "search_depth": "advanced",
            "include_answer": true,
            "include_published_date": true,
            "topic": "news",
            "time_range": "week",
            "include_domains": ["a.example/docs", "b.example"],
            "exclude_domains": ["c.example"],
        })
    );
    let keyless = Fixture {
        key: None,
        ..Fixture::plain()
    };
    assert_eq!(
        tavily::body(&keyless.context(), &mut Vec::new()),
        json!({ "query": "rust", "max_results": 4, "search_depth": "basic", "include_answer": true })
    );
}

#[test]
fn tavily_gives_an_answer_with_snippets_and_dates() {
    let body = json!({ "answer": " Yes. ", "results": [{ "url": PAGE, "content": "Text", "published_date": DATE }] });
    let reply = tavily::read_reply(&body, Vec::new()).unwrap();
    assert_eq!(reply.answer.as_deref(), Some("Yes."));
    assert_eq!(reply.sources[0].snippet.as_deref(), Some("Text"));
    assert_eq!(reply.sources[0].published_at.as_deref(), Some(DATE));
}

#[test]
fn bocha_gets_hosts_or_is_asked_for_more_results_if_they_are_too_many() {
    assert_eq!(
        bocha::body(&Fixture::filtered().context()),
        json!({
            "query": "rust",
            "count": 3,
            "summary": true,
            "freshness": "oneWeek",
            "include": "a.example,b.example",
            "exclude": "c.example",
        })
    );
    let many = Fixture::new(json!({ "query": "rust", "includeDomains": many_domains() }));
    assert_eq!(
        bocha::body(&many.context()),
        json!({ "query": "rust", "count": 50, "summary": true })
    );
}

#[test]
fn brave_gets_domains_as_goggles() {
    let url = brave::address(&Fixture::filtered().context(), &mut Vec::new());
    assert_eq!(url.path(), "/res/v1/web/search");
    assert_eq!(
        parameters(&url),
        json!({
            "q": "rust",
            "count": "3",
            "result_filter": "web",
            "text_decorations": "false",
            "freshness": "pw",
            "goggles": "$discard\n$site=a.example\n$site=b.example\n$discard,site=c.example",
        })
    );
}

#[test]
fn brave_is_told_of_chinese_and_gets_at_most_fifty_words() {
    let sent = |query: &str| {
        let mut notes = Vec::new();
        let url = brave::address(
            &Fixture::new(json!({ "query": query })).context(),
            &mut notes,
        );
        (parameters(&url), notes)
    };
    assert_eq!(sent("异步运行时").0["search_lang"], "zh-hans");
    assert_eq!(sent("非同期ランタイム").0["search_lang"], Value::Null);
    let (parameters, notes) = sent(&["ab"; 51].join(" "));
    assert_eq!(parameters["q"], ["ab"; 50].join(" "));
    assert_eq!(
        notes,
        [SearchNote::QueryShortened {
            engine: "Brave",
            limit: 149
        }
        .into()]
    );
}

#[test]
fn deepseek_gets_filters_as_operators_while_the_query_has_room() {
    let mut notes = Vec::new();
    let body = deepseek::body(&Fixture::filtered().context(), &mut notes);
    let (date, sites) = body["query"]
        .as_str()
        .unwrap()
        .strip_prefix("rust after:")
        .unwrap()
        .split_once(' ')
        .unwrap();
    assert!(date.parse::<jiff::civil::Date>().is_ok(), "{date}");
    assert_eq!(sites, "site:a.example OR site:b.example -site:c.example");
    assert_eq!((&body["count"], notes.len()), (&json!(3), 0));

    let query = "长".repeat(125);
    let long = Fixture::new(
        json!({ "query": query, "timeRange": "day", "includeDomains": ["a.example"] }),
    );
    assert_eq!(
        deepseek::body(&long.context(), &mut notes),
        json!({ "query": query, "count": 50, "need_content": false })
    );
    assert_eq!(notes, [unapplied_filter("DeepSeek", "timeRange")]);
}

#[test]
fn exa_gets_a_category_a_start_date_and_paths() {
    let mut body = exa::body(&Fixture::filtered().context());
    let start = body
        .as_object_mut()
        .unwrap()
        .remove("startPublishedDate")
        .unwrap();
    let start: jiff::Timestamp = start.as_str().unwrap().parse().unwrap();
    assert_eq!(
        jiff::Timestamp::now().duration_since(start).as_hours() / 24,
        7
    );
    assert_eq!(
        body,
        json!({
            "query": "rust",
            "numResults": 3,
            "contents": { "highlights": true },
            "category": "news",
            "includeDomains": ["a.example/docs", "b.example"],
            "excludeDomains": ["c.example"],
        })
    );
}

#[test]
fn searxng_gets_operators_and_no_word_that_it_would_take_as_a_command() {
    let sent = |fixture: Fixture| parameters(&searxng::address(&fixture.context()).unwrap());
    assert_eq!(
        sent(Fixture::filtered()),
        json!({
            "q": "rust site:a.example OR site:b.example -site:c.example",
            "format": "json",
            "time_range": "week",
            "categories": "news",
        })
    );
    let commands = Fixture::new(json!({ "query": "css !important :hover" }));
    assert_eq!(sent(commands)["q"], r#"css "!important" ":hover""#);
}

#[test]
fn searxng_reports_the_engines_behind_it_that_failed() {
    let read = |fixture: Fixture, results| {
        let reply = json!({ "results": results, "unresponsive_engines": [["bing", "timeout"], ["qwant", "denied"]] });
        searxng::read_reply(&fixture.context(), &reply)
    };
    let engines = "bing, qwant".into();
    assert_eq!(
        read(Fixture::filtered(), json!([{ "url": PAGE }]))
            .unwrap()
            .notes,
        [
            unapplied_filter("SearXNG", "depth"),
            SearchNote::UpstreamsDown { engines }.into()
        ]
    );
    assert_eq!(
        fault(read(Fixture::plain(), json!([]))),
        Some(ServiceFault::Server(None))
    );
}

#[test]
fn each_engine_finds_its_hits_and_refuses_a_reply_of_another_shape() {
    let cases: [(ReadResponse, Value); 5] = [
        (
            bocha::read_response,
            json!({ "code": 200, "data": { "webPages": { "value": [
            { "url": PAGE, "name": "Title", "summary": "One … two", "snippet": "One", "datePublished": DATE },
        ] } } }),
        ),
        (
            brave::read_response,
            json!({ "web": { "results": [
            { "url": PAGE, "title": "Title", "description": "One … two", "page_age": DATE },
        ] } }),
        ),
        (
            deepseek::read_response,
            json!({ "results": [
            { "url": PAGE, "title": "Title", "snippet": "One … two", "date": DATE },
        ] }),
        ),
        (
            exa::read_response,
            json!({ "results": [
            { "url": PAGE, "title": "Title", "highlights": ["One", "two"], "publishedDate": DATE },
        ] }),
        ),
        (
            read_searxng,
            json!({ "results": [
            { "url": PAGE, "title": "Title", "content": "One … two", "publishedDate": DATE },
        ] }),
        ),
    ];
    let fixture = Fixture::plain();
    for (read, body) in cases {
        let hits = read(&fixture.context(), &response(200, &[], &body)).unwrap();
        let hits: Vec<_> = hits
            .iter()
            .map(|hit| json!([hit.url.as_str(), hit.title, hit.snippet, hit.published_at]))
            .collect();
        assert_eq!(hits, [json!([PAGE, "Title", "One … two", DATE])], "{body}");
        let other = read(
            &fixture.context(),
            &response(200, &[], &json!({ "ok": true })),
        );
        assert_eq!(fault(other), Some(ServiceFault::Misconfigured), "{body}");
    }
}

#[test]
fn each_engine_classifies_its_own_refusals() {
    use ServiceFault::{BadKey, Misconfigured, NoCredit, RateLimit, Server};

    let code = |code| json!({ "error": { "code": code } });
    let wait = Some(Duration::from_secs(9));
    let cases: [(ReadResponse, u16, Value, ServiceFault); 9] = [
        (
            bocha::read_response,
            200,
            json!({ "code": "403" }),
            NoCredit,
        ),
        (bocha::read_response, 200, json!({ "code": 401 }), BadKey),
        (
            brave::read_response,
            422,
            code("SUBSCRIPTION_TOKEN_INVALID"),
            BadKey,
        ),
        (brave::read_response, 429, code("QUOTA_LIMITED"), NoCredit),
        (
            brave::read_response,
            429,
            code("RATE_LIMITED"),
            RateLimit(wait),
        ),
        (deepseek::read_response, 402, json!({}), NoCredit),
        (exa::read_response, 503, json!({}), Server(wait)),
        (read_searxng, 403, json!({}), Misconfigured),
        (read_searxng, 429, json!({}), RateLimit(wait)),
    ];
    let fixture = Fixture::plain();
    for (read, status, body, expected) in cases {
        let outcome = read(
            &fixture.context(),
            &response(status, &[("retry-after", "9")], &body),
        );
        assert_eq!(fault(outcome), Some(expected), "{status} {body}");
    }
}

#[test]
fn a_refusal_is_quoted_without_the_key() {
    let refusal = response(401, &[], &json!({ "error": format!("{KEY} has expired") }));
    let error = exa::read_response(&Fixture::plain().context(), &refusal)
        .err()
        .unwrap();
    assert!(
        error
            .to_string()
            .contains("HTTP 401: [redacted] has expired."),
        "{error}"
    );
}

#[tokio::test(start_paused = true)]
async fn the_rate_in_the_headers_of_brave_replaces_the_default() {
    let fixture = Fixture::plain();
    let headers = [("x-ratelimit-limit", "10, 15000")];
    brave::read_response(
        &fixture.context(),
        &response(200, &headers, &json!({ "type": "search" })),
    )
    .unwrap();
    let limiter = fixture.call.network.rate_limiters.get("Brave");
    let started = Instant::now();
    for _ in 0..3 {
        limiter.acquire(Duration::from_secs(1)).await;
    }
    assert_eq!(started.elapsed(), Duration::from_millis(230));
}
