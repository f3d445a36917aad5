//! Downloads a page with plain HTTP. Redirects are followed here and not by the client, so that each
//! hop passes the address guard and gets its own route.

use futures_util::future::BoxFuture;
use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use reqwest::{
    Method, Response,
    cookie::CookieStore,
    header::{self, HeaderValue},
};

use crate::{
    call::Call,
    deadline::Deadline,
    error::{Error, RedirectFault, Result},
    fetch::{
        download::{Download, HeaderFacts},
        job::Job,
        site,
        sources::source::Source,
    },
    net::{Route, Trust, body},
    note::FetchNote,
};

const ACCEPT: &str = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8";
const UNPRINTABLE: &AsciiSet = &CONTROLS.remove(b'\t');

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
            let download = Deadline::after(time)
                .run(follow_redirects(job.clone()))
                .await;
            download.unwrap_or_else(|| Err(job.timed_out(time)))
        })
    }
}

async fn follow_redirects(mut job: Job<'_>) -> Result<Download> {
    loop {
        let route = job.call.network.route(&job.url, Trust::Fetched)?;
        let response = send(&job, &route).await?;
        let Some(location) = location(&response) else {
            return receive(job, &route, response).await;
        };
        let malformed = |_| Error::Redirect(RedirectFault::Malformed);
        let target = job.url.join(&location).map_err(malformed)?;
        if job.stays_on_page && !site::is_same_page(&job.url, &target) {
            return receive(job, &route, response).await;
        }
        job.redirect_to(target)?;
    }
}

async fn send(job: &Job<'_>, route: &Route) -> Result<Response> {
    let mut request = route.request(Method::GET).header(header::ACCEPT, ACCEPT);
    request = request.header(
        header::USER_AGENT,
        job.call.settings.fetch.user_agent.as_str(),
    );
    if let Some((_, validators)) = job.known_copy.as_ref().filter(|(url, _)| *url == job.url) {
        let conditions = [
            (header::IF_NONE_MATCH, &validators.etag),
            (header::IF_MODIFIED_SINCE, &validators.last_modified),
        ];
        for (name, value) in conditions {
            if let Some(value) = value {
                request = request.header(name, value);
            }
        }
    }
    let jar: &dyn CookieStore = match &job.sign_in {
        Some(sign_in) => &**sign_in,
        None => &*job.cookies,
    };
    if let Some(cookies) = jar.cookies(&job.url) {
        request = request.header(header::COOKIE, cookies);
    }
    let response = route.send(request).await?;
    jar.set_cookies(
        &mut response.headers().get_all(header::SET_COOKIE).iter(),
        &job.url,
    );
    Ok(response)
}

async fn receive(job: Job<'_>, route: &Route, response: Response) -> Result<Download> {
    // If a header is repeated, browsers take the last value.
    let header = |name: &str| {
        response
            .headers()
            .get_all(name)
            .iter()
            .next_back()
            .map(escaped)
    };
    let status = response.status().as_u16();
    let content_type = header("content-type");
    let headers = HeaderFacts::read(header);
    let body = body::read_within(route, response, job.body_limit).await?;
    let is_partial = body.is_cut || status == 206;
    let cut = FetchNote::AnswerCut.into();
    Ok(Download {
        source: Http.name(),
        url: job.url,
        path: None,
        status,
        content_type,
        bytes: body.bytes,
        is_rendered: false,
        is_partial,
        is_signed_in: job.sign_in.is_some(),
        redirects: job.redirects,
        headers,
        title: None,
        notes: is_partial.then_some(cut).into_iter().collect(),
        screenshot: None,
    })
}

fn location(response: &Response) -> Option<String> {
    let is_redirect = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
    response
        .headers()
        .get(header::LOCATION)
        .filter(|_| is_redirect)
        .map(escaped)
}

/// Percent-encodes a header's value. Servers send paths in raw UTF-8 or GBK, and this way they get
/// the same bytes back.
fn escaped(value: &HeaderValue) -> String {
    percent_encode(value.as_bytes(), UNPRINTABLE).to_string()
}
