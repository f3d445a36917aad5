//! Plain HTTP. Redirects are followed here, so that each hop gets its own verdict and route.

use std::time::Duration;

use reqwest::{
    Method, Response,
    cookie::{CookieStore, Jar},
    header,
};
use tokio::time::Instant;
use url::Url;

use super::Download;
use crate::{
    call::Call,
    error::{Cause, Error, Result},
    net::{Route, Trust, address, body},
};

const MAX_REDIRECTS: usize = 10;
const ACCEPT: &str = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8";

/// One fetch: a deadline, and cookies that last only for its redirects.
pub struct Visit<'a> {
    call: &'a Call,
    timeout: Duration,
    deadline: Instant,
    cookies: Jar,
}

impl<'a> Visit<'a> {
    pub fn new(call: &'a Call, budget: Option<Duration>) -> Self {
        let timeout = Duration::from_millis(call.settings.fetch.timeout_ms).min(budget.unwrap_or(Duration::MAX));
        Self { call, timeout, deadline: Instant::now() + timeout, cookies: Jar::default() }
    }

    /// `redirects` counts those that led here.
    pub async fn get(&self, url: Url, redirects: usize) -> Result<Download> {
        let timed_out = Error::Unreachable {
            target: address::authority(&url).into(),
            cause: Cause::Timeout(self.timeout.as_millis()),
        };
        tokio::time::timeout_at(self.deadline, self.follow(url, redirects)).await.unwrap_or(Err(timed_out))
    }

    async fn follow(&self, mut url: Url, before: usize) -> Result<Download> {
        for redirects in before..=MAX_REDIRECTS {
            url = address::web_page(url).map_err(|error| {
                Error::Redirect(format!("The page redirects to an address that is refused. {error}"))
            })?;
            let route = self.call.network.route(&url, Trust::Fetched)?;
            let response = self.send(&route, &url).await?;
            if let Some(location) = location(&response) {
                url = url
                    .join(&location)
                    .map_err(|_| Error::Redirect("The page redirects to a malformed address.".into()))?;
                continue;
            }
            let status = response.status().as_u16();
            let content_type =
                response.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).map(str::to_owned);
            let challenger = challenger(&response);
            let limit = self.call.settings.fetch.max_bytes;
            let bytes = body::read(&route, response, limit).await?.ok_or_else(|| Error::over_max_bytes(limit))?;
            return Ok(Download { url, status, content_type, bytes, redirects, challenger });
        }
        Err(Error::Redirect(format!("The page redirects more than {MAX_REDIRECTS} times.")))
    }

    async fn send(&self, route: &Route, url: &Url) -> Result<Response> {
        let mut request = route.request(Method::GET).header(header::ACCEPT, ACCEPT);
        request = request.header(header::USER_AGENT, self.call.settings.fetch.user_agent.as_str());
        if let Some(cookies) = self.cookies.cookies(url) {
            request = request.header(header::COOKIE, cookies);
        }
        let response = request.send().await.map_err(|error| route.explain(&error))?;
        self.cookies.set_cookies(&mut response.headers().get_all(header::SET_COOKIE).iter(), url);
        Ok(response)
    }
}

fn location(response: &Response) -> Option<String> {
    let is_redirect = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
    let value = response.headers().get(header::LOCATION).filter(|_| is_redirect)?;
    // Servers send paths in raw UTF-8 or GBK. Escaping the bytes returns them as they came.
    Some(percent_encoding::percent_encode(value.as_bytes(), percent_encoding::CONTROLS).to_string())
}

fn challenger(response: &Response) -> Option<&'static str> {
    let vendors = [("cf-mitigated", "Cloudflare"), ("x-amzn-waf-action", "AWS WAF"), ("x-vercel-mitigated", "Vercel")];
    let says_so =
        |name: &str| response.headers().get(name).is_some_and(|value| value == "challenge" || value == "captcha");
    vendors.into_iter().find(|(name, _)| says_so(name)).map(|(_, vendor)| vendor)
}
