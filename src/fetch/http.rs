//! Plain HTTP. Redirects are followed here, so that each hop gets its own verdict and route.

use futures_util::future::BoxFuture;
use reqwest::{Method, Response, cookie::CookieStore, header};
use url::Url;

use super::source::{self, Download, Job, Source};
use crate::{
    call::Call,
    error::{Error, Result},
    net::{Route, Trust, address, body},
};

const MAX_REDIRECTS: usize = 10;
const ACCEPT: &str = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8";

pub struct Http;

impl Source for Http {
    fn name(&self) -> &'static str {
        "http"
    }

    fn available(&self, _: &Call) -> Result<()> {
        Ok(())
    }

    fn fetch<'a>(&'a self, job: &'a Job) -> BoxFuture<'a, Result<Download>> {
        let time = job.time_left(job.call.settings.fetch.timeout_ms);
        Box::pin(async move {
            let timed_out = || Err(Error::timed_out(address::authority(&job.url), time));
            tokio::time::timeout(time, follow(job)).await.unwrap_or_else(|_| timed_out())
        })
    }
}

async fn follow(job: &Job<'_>) -> Result<Download> {
    let mut url = job.url.clone();
    for redirects in job.redirects..=MAX_REDIRECTS {
        url = address::web_page(url)
            .map_err(|error| Error::Redirect(format!("The page redirects to an address that is refused. {error}")))?;
        let route = job.call.network.route(&url, Trust::Fetched)?;
        let response = send(job, &route, &url).await?;
        if let Some(location) = location(&response) {
            url = url
                .join(&location)
                .map_err(|_| Error::Redirect("The page redirects to a malformed address.".into()))?;
            continue;
        }
        let header = |name: &str| response.headers().get(name)?.to_str().ok();
        let limit = job.call.settings.fetch.max_bytes;
        return Ok(Download {
            source: Http.name(),
            url,
            status: response.status().as_u16(),
            content_type: header("content-type").map(str::to_owned),
            challenger: source::challenger(header),
            bytes: body::read(&route, response, limit).await?.ok_or_else(|| Error::over_max_bytes(limit))?,
            is_rendered: false,
            redirects,
            title: None,
            notes: Vec::new(),
            screenshot: None,
        });
    }
    Err(Error::Redirect(format!("The page redirects more than {MAX_REDIRECTS} times.")))
}

async fn send(job: &Job<'_>, route: &Route, url: &Url) -> Result<Response> {
    let mut request = route.request(Method::GET).header(header::ACCEPT, ACCEPT);
    request = request.header(header::USER_AGENT, job.call.settings.fetch.user_agent.as_str());
    if let Some(cookies) = job.cookies.cookies(url) {
        request = request.header(header::COOKIE, cookies);
    }
    let response = request.send().await.map_err(|error| route.explain(&error))?;
    job.cookies.set_cookies(&mut response.headers().get_all(header::SET_COOKIE).iter(), url);
    Ok(response)
}

fn location(response: &Response) -> Option<String> {
    let is_redirect = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
    let value = response.headers().get(header::LOCATION).filter(|_| is_redirect)?;
    // Servers send paths in raw UTF-8 or GBK. Escaping the bytes returns them as they came.
    Some(percent_encoding::percent_encode(value.as_bytes(), percent_encoding::CONTROLS).to_string())
}
