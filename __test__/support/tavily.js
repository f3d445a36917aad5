/**
 * A stand-in for Tavily that rejects what the real API is documented to reject, and any field it
 * does not know.
 */
import { text } from 'node:stream/consumers'
import { serve } from './servers.js'

export const KEY = 'tvly-test-key'
const oneOf = (...choices) => ({
  type: 'string',
  test: (value) => choices.includes(value),
  rule: `must be one of ${choices}`,
})
const between = (least, most) => ({
  type: 'number',
  test: (value) => Number.isInteger(value) && value >= least && value <= most,
  rule: `must be ${least} to ${most}`,
})
const list = (most) => ({
  type: 'object',
  test: (value) => Array.isArray(value) && value.length <= most,
  rule: `takes at most ${most}`,
})
const flag = { type: 'boolean', test: () => true }

const FIELDS = {
  '/search': {
    query: {
      type: 'string',
      required: true,
      test: (value) => value.trim() && [...value].length <= 1500,
      rule: 'must be 1 to 1500 characters',
    },
    search_depth: oneOf('ultra-fast', 'fast', 'basic', 'advanced'),
    max_results: between(0, 20),
    topic: oneOf('general', 'news', 'finance'),
    time_range: oneOf('day', 'week', 'month', 'year', 'd', 'w', 'm', 'y'),
    include_domains: list(300),
    exclude_domains: list(150),
    include_answer: flag,
    include_raw_content: oneOf('markdown', 'text'),
    include_published_date: { ...flag, needsKey: true },
  },
  '/extract': {
    urls: { ...list(20), required: true },
    extract_depth: oneOf('basic', 'advanced'),
    format: oneOf('markdown', 'text'),
    timeout: between(1, 60),
  },
}

export const failure = (status, error, headers) => ({
  status,
  headers,
  body: { detail: { error } },
})

function check(request, body, keys) {
  const { authorization, 'x-tavily-access-mode': mode } = request.headers
  const isKeyless = mode === 'keyless' && !authorization
  if (request.method !== 'POST' || request.headers['content-type'] !== 'application/json')
    return failure(405, 'POST JSON only')
  if (!isKeyless && !keys.some((key) => authorization === `Bearer ${key}`))
    return failure(401, `Unauthorized: ${authorization} is invalid`)
  const fields = FIELDS[new URL(request.url, 'http://x').pathname]
  for (const name of new Set([
    ...Object.keys(body),
    ...Object.keys(fields).filter((key) => fields[key].required),
  ])) {
    const field = fields[name]
    if (!field) return failure(400, `Unknown field ${name}`)
    if (body[name] === null || typeof body[name] !== field.type)
      return {
        status: 422,
        body: { detail: [{ type: 'type', loc: ['body', name], msg: 'Wrong type' }] },
      }
    if (!field.test(body[name])) return failure(400, `${name} ${field.rule}`)
    if (field.needsKey && isKeyless) return failure(401, `${name} needs a key`)
  }
}

const found = ({ query, max_results: count = 10 }) => ({
  body: {
    answer: `About ${query}.`,
    results: Array.from({ length: count }, (_, n) => ({
      title: `Result ${n}`,
      url: `https://site.example/${n}`,
      content: `Snippet ${n}`,
      score: 1,
    })),
  },
})

/**
 * `reply(body, count)` may give `{ status, headers, body }` for a request that passed the checks.
 */
export async function startTavily(t, { reply, keys = [KEY] } = {}) {
  const calls = []
  async function handle(request, response) {
    const body = JSON.parse(await text(request))
    calls.push({ body, headers: request.headers, path: request.url })
    const answer = check(request, body, keys) ?? (await reply?.(body, calls.length)) ?? found(body)
    response
      .writeHead(answer.status ?? 200, { 'content-type': 'application/json', ...answer.headers })
      .end(JSON.stringify(answer.body))
  }
  return { ...(await serve(t, { '/search': handle, '/extract': handle })), calls }
}
