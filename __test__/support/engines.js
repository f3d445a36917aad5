/**
 * Stand-ins for the hosted engines, after their references. Each refuses a wrong key, path or field
 * as the real one is said to.
 */
import { text } from 'node:stream/consumers'
import { setEnv } from './index.js'
import { serve } from './servers.js'

export const DATE = '2026-03-01T00:00:00.000Z'
const bearer = ({ authorization }) => authorization?.replace('Bearer ', '')

/** What SearXNG's limiter answers to these headers, if it takes them for a bot's. */
function limiter({ 'user-agent': agent = 'unknown', accept = '', ...headers }) {
  const isBot =
    /^(unknown|curl|wget|python|java|okhttp|go-http|headlesschrome)/i.test(agent) ||
    !accept.includes('text/html') ||
    !/\b(gzip|deflate)\b/.test(headers['accept-encoding']) ||
    !headers['accept-language']?.trim() ||
    headers.connection === 'close'
  if (isBot) return { status: 429, body: 'Too Many Requests' }
  const isFalseBrowser =
    /chrome\/\d|firefox\/\d/i.test(agent) &&
    !['navigate', 'cors'].includes(headers['sec-fetch-mode'])
  return isFalseBrowser && { status: 302, headers: { location: '/' } }
}

export const ENGINES = {
  searxng: {
    limiter,
    path: 'GET /search',
    fields: ['q', 'format', 'time_range', 'categories'],
    wrap: (hits) => ({
      results: hits.map(({ url, title, snippet }) => ({
        url,
        title,
        content: snippet,
        publishedDate: '2026-03-01T00:00:00',
      })),
      unresponsive_engines: [],
    }),
  },
  deepseek: {
    path: 'POST /v1/tools/search',
    fields: ['query', 'count', 'need_content'],
    keyOf: bearer,
    isValid: ({ query }) => [...query].length <= 128,
    badKey: { status: 401, body: { error: { message: 'Authentication fails' } } },
    noCredit: { status: 402, body: { error: 'Insufficient balance' } },
    wrap: (hits) => ({
      results: hits.map(({ url, title, snippet }) => ({
        url,
        title,
        snippet: 'short',
        summary: snippet,
        date: '2026-03-01',
      })),
    }),
  },
  bocha: {
    path: 'POST /v1/web-search',
    fields: ['query', 'count', 'summary', 'freshness', 'include', 'exclude'],
    keyOf: bearer,
    badKey: { status: 401, body: { code: '401', message: 'Invalid API KEY' } },
    noCredit: { status: 200, body: { code: '403', msg: 'You do not have enough money' } },
    wrap: (hits) => ({
      code: 200,
      data: {
        webPages: {
          value: hits.map(({ url, title, snippet }) => ({
            url,
            name: title,
            summary: snippet,
            datePublished: '2026-03-01T08:00:00+08:00',
          })),
        },
      },
    }),
  },
  brave: {
    path: 'GET /res/v1/web/search',
    fields: [
      'q',
      'count',
      'result_filter',
      'text_decorations',
      'freshness',
      'goggles',
      'search_lang',
    ],
    keyOf: (headers) => headers['x-subscription-token'],
    isValid: ({ q }) => q.length <= 400 && q.split(' ').length <= 50,
    badKey: {
      status: 422,
      body: { error: { code: 'SUBSCRIPTION_TOKEN_INVALID', detail: 'Invalid' } },
    },
    noCredit: { status: 429, body: { error: { code: 'QUOTA_LIMITED', detail: 'Quota' } } },
    headers: { 'x-ratelimit-limit': '50, 0' },
    wrap: (hits) => ({
      type: 'search',
      web: {
        results: hits.map(({ url, title, snippet }) => ({
          url,
          title,
          description: snippet,
          page_age: '2026-03-01T00:00:00',
        })),
      },
    }),
  },
  exa: {
    path: 'POST /search',
    fields: [
      'query',
      'numResults',
      'contents',
      'category',
      'startPublishedDate',
      'includeDomains',
      'excludeDomains',
    ],
    keyOf: (headers) => headers['x-api-key'],
    badKey: { status: 401, body: { error: 'Invalid API key' } },
    noCredit: { status: 402, body: { error: 'Out of credits', tag: 'NO_MORE_CREDITS' } },
    wrap: (hits) => ({
      results: hits.map(({ url, title, snippet }) => ({
        url,
        title,
        highlights: [snippet],
        publishedDate: DATE,
      })),
    }),
  },
}

const HITS = ['a', 'sub.a', 'b'].map((name) => ({
  url: `https://${name}.example/page`,
  title: `Page of ${name}`,
  snippet: '潮汐表',
}))

/** Its key is put in the environment. `reply(count)` may give `{ status, headers, body }`. */
export async function startEngine(t, id, { reply, hits = HITS } = {}) {
  const engine = ENGINES[id]
  const key = `${id}-secret-key`
  const calls = []
  if (engine.keyOf) setEnv(t, { [`${id.toUpperCase()}_API_KEY`]: key })
  async function handle(request, response) {
    const { pathname, searchParams } = new URL(request.url, 'http://x')
    const isPost = request.method === 'POST'
    const given = isPost ? JSON.parse(await text(request)) : Object.fromEntries(searchParams)
    calls.push({ given, headers: request.headers, at: performance.now() })
    const isValid =
      `${request.method} ${pathname}` === engine.path &&
      Object.keys(given).every((name) => engine.fields.includes(name)) &&
      (engine.isValid?.(given) ?? true)
    const refusal =
      engine.keyOf && engine.keyOf(request.headers) !== key
        ? engine.badKey
        : !isValid && { status: 400, body: { error: 'Invalid request' } }
    const answer = engine.limiter?.(request.headers) ||
      refusal ||
      (await reply?.(calls.length)) || { body: engine.wrap(hits) }
    response
      .writeHead(answer.status ?? 200, { ...engine.headers, ...answer.headers })
      .end(JSON.stringify(answer.body))
  }
  const { url } = await serve(t, { [engine.path.split(' ')[1]]: handle })
  return { calls, key, settings: { [id]: { baseURL: url } } }
}
