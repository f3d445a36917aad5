/**
 * A marker in every secret, against peers that fail in every way and repeat what they were sent.
 */
import assert from 'node:assert/strict'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import http from 'node:http'
import net from 'node:net'
import { join } from 'node:path'
import { test } from 'node:test'
import { inspect } from 'node:util'
import { WebSocketServer } from 'ws'
import { Engine } from '../lib/engine.js'
import { collect, tempFolder } from './support/index.js'
import { freePort, listen } from './support/servers.js'

const secret = (name) => `MARKER${name}9z`
const heard = ({ url, headers }) => `${url} ${JSON.stringify(headers)}`

function answering(status, body, headers) {
  const server = http.createServer((request, response) =>
    response
      .writeHead(status, { 'retry-after': '0', ...headers?.(request) })
      .end(body(heard(request))),
  )
  return server.on('connect', (request, socket) =>
    socket.end(`HTTP/1.1 ${status} ${heard(request)}\r\n\r\n`),
  )
}

/** Accepts a socket, and then answers each request with what `reply` makes of it. */
function talking(reply) {
  const server = answering(200, (text) => JSON.stringify({ webSocketDebuggerUrl: text }))
  new WebSocketServer({ server }).on('connection', (socket, request) => {
    socket.send(JSON.stringify({ type: 'event', event: 'connection.ack', payload: {} }))
    socket.on('message', (data) => reply(JSON.parse(data), heard(request), socket))
  })
  return server
}

const PEERS = {
  ...Object.fromEntries(
    [400, 401, 407, 429, 432, 500].map((status) => [
      `HTTP ${status}`,
      () => answering(status, (error) => JSON.stringify({ detail: { error } })),
    ]),
  ),
  'plain text': () => answering(502, (text) => text),
  'the wrong JSON': () => answering(200, (results) => JSON.stringify({ results })),
  'failed results': () =>
    answering(200, (error) =>
      JSON.stringify({ results: [], failed_results: [{ url: 'https://site.example/', error }] }),
    ),
  'a redirect': () =>
    answering(
      307,
      () => '',
      ({ url }) => ({ location: url }),
    ),
  'a hang-up': () => net.createServer((socket) => socket.end('nonsense')),
  'a refusing socket': () =>
    talking(({ id }, message, socket) =>
      socket.send(JSON.stringify({ type: 'res', id, ok: false, error: { message } })),
    ),
  'a closing socket': () => talking((_, text, socket) => socket.close(1011, text.slice(0, 120))),
}

/** Everything that the engine says, when each endpoint is `target`. */
async function everythingSaid(home, target, variables) {
  const at = (scheme, name) =>
    `${scheme}://user:${secret(`${name}Password`)}@${target}/path?token=${secret(name)}`
  const engine = new Engine({ home, variable: (name) => variables[name], key: () => undefined })
  const said = []
  const page = `http://127.0.0.1:${await freePort()}`
  const record = (outcome) =>
    outcome.then(
      (value) => said.push(value),
      (error) => said.push(error.message, error.stack),
    )
  for (const scheme of ['http', 'ws', 'https']) {
    const jiuwen = Object.fromEntries(
      [
        'authToken',
        'accessToken',
        'cookie',
        'xToken',
        ...(scheme === 'ws' ? ['authorization'] : []),
      ].map((name) => [name, secret(name)]),
    )
    const fetch = {
      allowHosts: ['127.0.0.1'],
      cdpEndpoint: at(scheme, 'cdp'),
      tavilyEnabled: true,
      tavilyApiKey: secret('extractKey'),
      tavilyEndpoint: at(scheme === 'ws' ? 'http' : scheme, 'extract'),
      cdpTimeoutMs: 3000,
    }
    const search = { apiKey: secret('key'), baseURL: at(scheme === 'ws' ? 'http' : scheme, 'base') }
    said.push(
      engine.configure({
        fetch,
        search,
        jiuwen: { ...jiuwen, gatewayURL: at(scheme, 'gateway'), recoverWindowMs: 0 },
      }),
    )
    await Promise.all(
      [
        engine.run((call) => call.tool('web_fetch_cdp', { url: page })),
        engine.run((call) => call.tool('web_fetch_tavily', { query: 'https://site.example/' })),
        engine.run((call) => call.search({ query: 'q' })),
        collect(engine.chat({ sessionId: 's', text: 'hi' })),
        ...['fetch', 'search', 'jiuwen'].map((group) =>
          engine.run((call) => call.check({ group })),
        ),
        ...['search', 'jiuwen'].map((group) =>
          engine.run((call) => call.check({ group, test: true })),
        ),
        ...['status', 'sessions'].map((line) =>
          engine.run((call) => call.command({ sessionId: 's', input: line })),
        ),
      ].map(record),
    )
  }
  await engine.close()
  return said
}

const leaks = (said) =>
  inspect(said, {
    depth: null,
    maxStringLength: null,
    breakLength: Infinity,
    compact: false,
  }).match(/.*(MARKER|TUFSS0VS|1BUktFU|NQVJLRV).*/gi) ?? []

for (const [name, make] of [...Object.entries(PEERS), ['a closed port']]) {
  test(`no secret is shown or written after ${name}`, async (t) => {
    const home = tempFolder()
    const target = `127.0.0.1:${make ? (await listen(t, make())).port : await freePort()}`
    // Loopback goes direct, and a name through the proxy, which is the same peer.
    const said = await Promise.all(
      [target, 'peer.example'].map((host) =>
        everythingSaid(home, host, { ALL_PROXY: `http://user:${secret('proxy')}@${target}` }),
      ),
    )
    assert.doesNotMatch(
      inspect(said, { depth: null }),
      /must be|Unknown operation|is required/,
      'every call reached its peer',
    )
    const files = readdirSync(home, { recursive: true })
      .map((path) => join(home, path))
      .filter((path) => statSync(path).isFile())
    assert.deepEqual(leaks([said, files.map((path) => readFileSync(path, 'utf8'))]), [])
  })
}

test('a secret in the wrong field is not repeated', async (t) => {
  const key = `tvly-${secret('key')}`
  const engine = new Engine({
    variable: (name) => (name === 'HTTPS_PROXY' ? `socks5://user:${key}@127.0.0.1:1` : undefined),
    key: () => undefined,
  })
  t.after(() => engine.close())
  const wrong = {
    search: {
      apiKeyEnv: key,
      baseURL: `127.0.0.1:${await freePort()}`,
      searchDepth: key,
      keyless: false,
      apikey_: [key],
    },
    jiuwen: { gatewayURL: `ftp://u:${key}@x`, cookie: { key } },
  }
  const said = [
    engine.configure(wrong),
    await engine.run((call) => call.check({ group: 'search' })),
    await engine.run((call) => call.search({ query: 'q' })).catch(({ message }) => message),
  ]
  assert.match(said[0].join(), /apiKeyEnv/)
  assert.deepEqual(leaks(said), [])
})
