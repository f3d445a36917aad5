/** What changes after DSH 0.2.1, on a stand-in with the documented shapes. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import React from 'react'
import { create } from 'react-test-renderer'
import { setUp } from './support/chat.js'
import { collect, until } from './support/index.js'
import { mountInLaterDsh } from './support/later-dsh.js'
import { freePort, serve } from './support/servers.js'
import { KEY, startTavily } from './support/tavily.js'

const text = (said) => ({ type: 'text', text: said })
const active = (name, order, contentIndex) => ({ name, order, state: 'active', contentIndex })
const system = (texts, source) => ({
  role: 'system',
  content: texts.map(text),
  source: { kind: 'system-prompt', ...source },
})
const user = (said) => ({ id: said, role: 'user', content: [text(said)], source: { kind: 'user' } })

test('system messages that hold only changes add up to the prompt', async (t) => {
  const { settings, sent } = await setUp(t)
  const { adapter } = await mountInLaterDsh(t, settings)
  const messages = []
  for (const [update, prompt] of [
    [system(['An old prompt.']), 'An old prompt.'],
    [
      system(['Search well.', 'Be calm.', ''], {
        reset: true,
        sections: [active('tool:find', 50, 0), active('persona', 0, 1), active('blank', 9, 2)],
      }),
      'Be calm.\n\nSearch well.',
    ],
    [
      system(['A notice.', 'Be bold.'], {
        sections: [{ ...active('persona', 0, 1), noticeIndex: [0] }],
      }),
      'Be bold.\n\nSearch well.',
    ],
    [
      system(['It is gone.'], {
        sections: [{ name: 'tool:find', state: 'retired', noticeIndex: [0] }],
      }),
      'Be bold.',
    ],
    [
      system(['A notice.', 'Only count.'], {
        reset: true,
        complete: true,
        sections: [active('override', 0, 1)],
      }),
      'Only count.',
    ],
  ]) {
    // A context message has sections too, of another shape.
    const context = { ...user('now'), source: { kind: 'time-context', sections: [{ name: 'x' }] } }
    messages.push(context, update)
    const request = {
      sessionId: prompt,
      model: 'jiuwen-default',
      messages: [...messages, user('Hi')],
    }
    await collect(adapter.stream(request))
    assert.equal(
      /<host-instructions>\n([^]*)\n<\/host-instructions>\n\nHi$/.exec(sent().at(-1).content)[1],
      prompt,
    )
  }
})

test('run_code is passed on, from a registry that lists nothing', async (t) => {
  const methods = { 'command.goal': () => ({}), 'mcp.register_custom': () => ({}) }
  methods['mcp.connect'] = () => ({})
  const { settings, sent } = await setUp(t, { methods }, { toolAllowlist: 'core' })
  const { adapter } = await mountInLaterDsh(t, settings)
  const tools = [{ name: 'run_code', description: '', parameters: {} }]
  await collect(adapter.stream({ sessionId: 'ptc', messages: [user('Hi')], tools }))
  assert.match(sent()[0].content, /each named mcp_\S+: run_code\./)
})

test('an error keeps its code', async (t) => {
  const jiuwen = { gatewayURL: `127.0.0.1:${await freePort()}` }
  const { adapter } = await mountInLaterDsh(t, { jiuwen })
  const error = await collect(adapter.stream({ messages: [user('Hi')] })).catch((thrown) => thrown)
  assert.equal(error.failure.code, 'JIUWEN_UNREACHABLE')
})

test('providers describe themselves, and ten queries at once each get summaries', async (t) => {
  const reply = ({ query }) => ({
    body: { results: [{ url: 'https://site.example/', content: `${query} `.repeat(400) }] },
  })
  const tavily = await startTavily(t, { reply })
  const host = await mountInLaterDsh(t, { search: { baseURL: tavily.url, apiKey: KEY } })
  for (const provider of [host.fetch, host.search]) {
    assert.match(provider.title, /Uplink/)
    assert.match(provider.description.zh, /网页/)
    assert.equal(await provider.ready('jiuwen'), true)
  }
  const queries = Array.from({ length: 10 }, (_, n) => `q${n}`)
  const ask = (query) => host.search.search({ query, maxResults: 8, llmProvider: 'jiuwen' })
  for (const [n, { sources }] of (await Promise.all(queries.map(ask))).entries()) {
    assert.match(sources[0].summary, new RegExp(`^(q${n} )+\\S*…$`))
    assert.ok(sources[0].summary.length <= 800)
  }
})

test('an image that the store refuses is explained, whatever its limits are called', async (t) => {
  const body = Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64')
  const site = await serve(t, { '/dot.gif': { headers: { 'content-type': 'image/gif' }, body } })
  const refusal = Object.assign(new Error('too large'), { code: 'IMAGE_TOO_LARGE' })
  const attachments = {
    imageLimits: { maxImageBytes: 1, imageTargetBytes: 1 },
    saveImage: () => Promise.reject(refusal),
  }
  const { tools } = await mountInLaterDsh(
    t,
    { fetch: { allowHosts: ['127.0.0.1'] } },
    { attachments },
  )
  const read = (await until(() => tools.get('web_read'))).execute
  await assert.rejects(read({ url: `${site.url}/dot.gif`, mode: 'image' }, {}), {
    message: /refused the image \(too large\)/,
  })
})

test('the card and the rows render on React 19', async (t) => {
  assert.match(React.version, /^19\./)
  const { routes } = await mountInLaterDsh(t, {})
  t.mock.method(globalThis, 'fetch', (path, init) =>
    routes.get(`/${path}`)(new Request('http://127.0.0.1/', init)),
  )
  const complaints = t.mock.method(console, 'error', () => {})
  const factories = new Map()
  globalThis.window = {
    addEventListener() {},
    __ModuleLoader__: { load: ({ chunk = 'index.js', factory }) => factories.set(chunk, factory) },
  }
  const require = () => React
  require.async = async (path) => {
    await import(`../lib/client/${path}`)
    return factories.get(path.replace('./', ''))(require)
  }
  const slots = new Map()
  const snapshot = { status: 'ready', value: {}, base: {}, revision: 1, writable: true }
  const client = await require.async('./index.js')
  client.apply({
    effect: (start) => start(),
    on: () => () => {},
    locale: { register() {}, getLocale: () => ({ active: 'en' }) },
    slots: { inject: (_, fill) => fill(), register: ({ key }, view) => slots.set(key, view) },
    configForms: { get: () => ({ subscribe: () => () => {}, getSnapshot: () => snapshot }) },
    remote: { credentials: { describe: async () => ({ ok: true, value: {} }) } },
  })
  const row = (toolName, meta) => ({
    toolName,
    phase: 'result',
    block: { callId: 'c', content: [text('Fetched\n\nUntrusted\n\nTide')], meta },
  })
  const noted = (values) => [
    'web_read',
    row('web_read', {
      notes: [{ level: 'note', key: 'note', values: { text: 'Stored.', ...values } }],
    }),
  ]
  for (const [key, props, expected] of [
    ['dsh-uplink', {}, /gatewayURL/],
    [
      ...noted({
        code: 'githubPage',
        about: 'a.example',
        cause: 'serviceRefused',
        service: 'GitHub',
      }),
      /"ⓘ a\.example: GitHub's API could not be used.*incomplete\. GitHub refused the request\."/,
    ],
    // A note of an earlier session may lack a value, or have a code that is no longer made.
    [...noted({ code: 'githubCut', count: 3 }), /"ⓘ Stored\."/],
    [...noted({ code: 'retired' }), /"ⓘ Stored\."/],
    // No summary is stored for this call.
    [
      'web_read',
      row('web_fetch', { url: 'https://a.example/', statusCode: 404 }),
      /"href":"https:\/\/a\.example\/".*Status 404.*Tide/,
    ],
    [
      'web_read',
      {
        toolName: 'web_read',
        phase: 'result',
        block: { content: [text('<web-content-1>\nTide\n</web-content-1>')] },
      },
      /Tide/,
    ],
    ['jiuwen', { node: { outcome: { kind: 'success', text: 'Ready' } } }, /Ready/],
  ]) {
    const view = create(React.createElement(slots.get(key), { t: () => 'en', ...props }))
    await until(() => expected.test(JSON.stringify(view.toJSON())), `${key} to render`, 20_000)
    view.unmount()
  }
  const said = complaints.mock.calls.map((call) => String(call.arguments[0]))
  assert.deepEqual(
    said.filter((line) => !line.startsWith('react-test-renderer is deprecated')),
    [],
  )
})
