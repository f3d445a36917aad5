/** What Node's own `fetch` and a browser reach, we reach. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { gzipSync } from 'node:zlib'
import { startMockGateway } from '../scripts/lib/mock-gateway.js'
import { collect, exec, open, openLocal, setEnv } from './support/index.js'
import { readWithNode, startOddServers, WORDS } from './support/odd-servers.js'
import { prose, times } from './support/pages.js'
import { freePort, redirect, serve, startSocks, testCertificate } from './support/servers.js'
import { KEY, startTavily } from './support/tavily.js'

test("odd servers are read as by Node's fetch", async (t) => {
  const { caFile, rows } = await startOddServers(t)
  setEnv(t, { NODE_EXTRA_CA_CERTS: caFile })
  const script = `(${readWithNode})(process.argv.slice(1)).then((texts) => console.log(JSON.stringify(texts)))`
  const byNode = JSON.parse(
    (await exec(process.execPath, ['-e', script, ...rows.map(({ url }) => url)])).stdout,
  )
  const uplink = openLocal(t, { allowHosts: ['127.0.0.1', 'localhost'] })
  for (const [n, { name, url, refusal, isBeyondNode }] of rows.entries()) {
    await t.test(name, async () => {
      if (!isBeyondNode) assert.equal(byNode[n].includes(WORDS), !refusal, "Node's fetch")
      if (refusal) return assert.rejects(uplink.fetch({ url }), { message: refusal })
      const { markdown, notes } = await uplink.fetch({ url })
      assert.deepEqual([markdown, notes], [WORDS, []])
    })
  }
})

test('compressed data that breaks off gives its start and a note, and is asked for again', async (t) => {
  const whole = gzipSync(times(400, (n) => `<p>${prose(n)}`))
  const site = await serve(t, {
    '/': {
      headers: { 'content-type': 'text/html', 'content-encoding': 'gzip' },
      body: whole.subarray(0, whole.length / 2),
    },
  })
  const uplink = openLocal(t)
  for (const _ of [1, 2]) {
    const { markdown, notes } = await uplink.fetch({ url: site.url })
    assert.ok(markdown.startsWith(prose(0)))
    assert.match(notes.join(), /cut short/)
  }
  assert.equal(site.requests.length, 2)
})

test('a Refresh header that waits long, or only reloads, is not followed', async (t) => {
  const site = await serve(t, {
    '/slow': {
      headers: { 'content-type': 'text/html', refresh: '900; url=/logout' },
      body: '<p>Stay',
    },
    '/self': { headers: { 'content-type': 'text/html', refresh: '0' }, body: '<p>Stay' },
  })
  for (const path of ['/slow', '/self'])
    assert.equal((await openLocal(t).fetch({ url: site.url + path })).markdown, 'Stay')
  assert.equal(site.requests.length, 2)
})

for (const scheme of ['socks5h', 'socks5', 'SOCKS']) {
  test(`a ${scheme}:// proxy carries HTTP, HTTPS, search and chat, and looks up the names`, async (t) => {
    const { caFile, tls } = await testCertificate()
    const [socks, secure, tavily, gateway] = await Promise.all([
      startSocks(t),
      serve(t, { '/': '<p>Secure' }, tls),
      startTavily(t),
      startMockGateway(),
    ])
    t.after(gateway.close)
    const plain = await serve(t, { '/': redirect(`https://site.example:${secure.port}`) })
    setEnv(t, {
      all_proxy: `${scheme}://me:p%40ss@127.0.0.1:${socks.port}`,
      NODE_EXTRA_CA_CERTS: caFile,
    })
    const gatewayURL = gateway.url.replace('127.0.0.1', 'gateway.example')
    const uplink = open(t, {
      search: { baseURL: `http://api.example:${tavily.port}`, apiKey: KEY },
      jiuwen: { gatewayURL },
    })
    assert.equal(
      (await uplink.fetch({ url: `http://site.example:${plain.port}` })).markdown,
      'Secure',
    )
    assert.equal((await uplink.search({ query: 'tide', maxResults: 1 })).sources.length, 1)
    assert.match((await collect(uplink.chat({ text: 'Hello' }))).text, /You said: Hello$/)
    const targets = [
      `site.example:${plain.port}`,
      `site.example:${secure.port}`,
      `api.example:${tavily.port}`,
      new URL(gatewayURL).host,
    ]
    assert.deepEqual(
      [...new Set(socks.seen.map(({ target, user }) => `${user} ${target}`))],
      targets.map((target) => `me:p@ss ${target}`),
    )
  })
}

test('a SOCKS proxy that is dead, or is none, is the error', async (t) => {
  const notSocks = await serve(t, {})
  for (const port of [await freePort(), notSocks.port]) {
    setEnv(t, { ALL_PROXY: `socks5://me:hunter2@127.0.0.1:${port}` })
    for (const url of ['http://site.example', 'https://site.example']) {
      const error = await open(t)
        .fetch({ url })
        .catch((thrown) => thrown)
      assert.equal(error.code, 'WEB_FETCH_PROXY_FAILED', error.message)
      assert.ok(
        error.message.includes(`proxy 127.0.0.1:${port}`) && !error.message.includes('hunter2'),
        error.message,
      )
    }
    delete process.env.ALL_PROXY
  }
})
