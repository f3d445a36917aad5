import assert from 'node:assert/strict'
import { getEventListeners } from 'node:events'
import { test } from 'node:test'
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib'
import { open, openLocal, setEnv, until } from './support/index.js'
import { freePort, redirect, serve, startProxy, testCertificate } from './support/servers.js'

const html = (body, headers) => ({ headers: { 'content-type': 'text/html', ...headers }, body })

test('a page comes back as Markdown, with no null or undefined field', async (t) => {
  const site = await serve(t, { '/a/b': '<title>T</title><h1>Hi</h1><p><a href="../c">on</a>' })
  const markdown = `# Hi\n\n[on](${site.url}/c)`
  assert.deepEqual(await openLocal(t).fetch({ url: ` 127.0.0.1:${site.port}/a/b ` }), {
    url: `${site.url}/a/b`,
    status: 200,
    title: 'T',
    markdown,
    source: 'http',
    offset: 0,
    totalChars: markdown.length,
    notes: [],
  })
})

test('a 404 is a result, and is not remembered', async (t) => {
  const routes = {}
  const site = await serve(t, routes)
  const uplink = openLocal(t)
  const { status, markdown } = await uplink.fetch({ url: site.url })
  assert.deepEqual([status, markdown], [404, '# Not here'])
  routes['/'] = '<p>Now it is'
  assert.equal((await uplink.fetch({ url: site.url })).status, 200)
})

test('redirects cross origins, go from http to https and HTTP/2, and follow a meta refresh', async (t) => {
  const { caFile, tls } = await testCertificate()
  setEnv(t, { NODE_EXTRA_CA_CERTS: caFile })
  const secure = await serve(
    t,
    { '/old': `<meta http-equiv=Refresh content="0; URL='/new'">`, '/new': '<p>Arrived' },
    tls,
  )
  const plain = await serve(t, { '/': redirect(`${secure.url}/old`, 301) })
  const { url, markdown } = await openLocal(t).fetch({ url: plain.url })
  assert.deepEqual(
    [url, markdown, secure.requests[0].httpVersion],
    [`${secure.url}/new`, 'Arrived', '2.0'],
  )
})

test('a refresh that only reloads, waits long or sits in noscript is not followed', async (t) => {
  const site = await serve(t, {
    '/self': '<meta http-equiv=refresh content="0;url=/self"><p>Stay',
    '/slow': '<meta http-equiv=refresh content="600;url=/logout"><p>Stay',
    '/noscript': '<noscript><meta http-equiv=refresh content="0;url=/no-js"></noscript><p>Stay',
  })
  for (const path of ['/self', '/slow', '/noscript'])
    assert.equal((await openLocal(t).fetch({ url: site.url + path })).markdown, 'Stay')
  assert.equal(site.requests.length, 3)
})

test('a cookie lasts for the redirects of one fetch only', async (t) => {
  const site = await serve(t, {
    '/': ({ headers }, response) =>
      headers.cookie
        ? response.end('In')
        : response.writeHead(302, { 'set-cookie': 'a=1', location: '/' }).end(),
  })
  const uplink = openLocal(t)
  for (const _ of [1, 2])
    assert.equal((await uplink.fetch({ url: site.url, fresh: true })).markdown, 'In')
  assert.deepEqual(
    site.requests.map(({ headers }) => headers.cookie),
    [undefined, 'a=1', undefined, 'a=1'],
  )
})

test('HTTP and meta redirects share the limit of ten, and none leaves the web', async (t) => {
  const site = await serve(t, {
    '/a': redirect('/b'),
    '/b': '<meta http-equiv=refresh content="0;url=/a">',
    '/file': redirect('file:///x'),
  })
  await assert.rejects(openLocal(t).fetch({ url: `${site.url}/a` }), {
    code: 'WEB_REDIRECT_BLOCKED',
    message: /more than 10 times/,
  })
  assert.equal(site.requests.length, 11)
  await assert.rejects(openLocal(t).fetch({ url: `${site.url}/file` }), {
    code: 'WEB_REDIRECT_BLOCKED',
    message: /not file/,
  })
})

/** One stored block. Node 20 has no zstd encoder. */
const zstd = (bytes) =>
  Buffer.concat([
    Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, bytes.length, (bytes.length << 3) | 1, 0, 0]),
    bytes,
  ])

for (const [coding, compress] of Object.entries({
  gzip: gzipSync,
  br: brotliCompressSync,
  deflate: deflateSync,
  zstd,
})) {
  test(`${coding} is offered and decoded`, async (t) => {
    const site = await serve(t, {
      '/': html(compress(Buffer.from('<p>压缩')), { 'content-encoding': coding }),
    })
    assert.equal((await openLocal(t).fetch({ url: site.url })).markdown, '压缩')
    assert.match(site.requests[0].headers['accept-encoding'], new RegExp(coding))
  })
}

test('the declared charset is used: the header first, else the meta tag', async (t) => {
  const gbk = (before) =>
    Buffer.concat([Buffer.from(`${before}<p>`), Buffer.from([0xd6, 0xd0, 0xce, 0xc4])])
  const routes = {
    '/meta': html(gbk('<meta charset=gbk>')),
    '/late': html(
      gbk(
        `<link charset=utf-8><script charset=utf-8>${' '.repeat(9000)}</script><meta http-equiv=content-type content="text/html; charset=GB2312">`,
      ),
    ),
    '/header': html(gbk('<meta charset=utf-8>'), { 'content-type': 'Text/HTML;Charset="GBK"' }),
    '/bom': html(Buffer.from('\ufeff<meta charset=gbk><p>中文', 'utf16le')),
  }
  const site = await serve(t, routes)
  for (const path of Object.keys(routes)) {
    const { markdown, notes } = await openLocal(t).fetch({ url: site.url + path })
    assert.deepEqual([markdown, notes], ['中文', []], path)
  }
})

test('refusal, TLS and timeout failures each say which they are', async (t) => {
  const uplink = openLocal(t)
  const untrusted = await serve(t, {}, (await testCertificate()).tls)
  const plain = await serve(t, {
    '/silent': () => {},
    '/stalled': (_, response) => response.write('<p>half'),
  })
  await assert.rejects(uplink.fetch({ url: `http://127.0.0.1:${await freePort()}` }), {
    code: 'WEB_FETCH_CONNECTION_REFUSED',
    message: /refused/,
  })
  await assert.rejects(uplink.fetch({ url: untrusted.url }), {
    code: 'WEB_FETCH_TLS_FAILED',
    message: /certificate.*NODE_EXTRA_CA_CERTS/,
  })
  await assert.rejects(uplink.fetch({ url: `https://127.0.0.1:${plain.port}` }), {
    code: 'WEB_FETCH_TLS_FAILED',
  })
  for (const path of ['/silent', '/stalled']) {
    await assert.rejects(openLocal(t, { timeoutMs: 300 }).fetch({ url: plain.url + path }), {
      code: 'WEB_FETCH_TIMEOUT',
      message: /timed out after 300 ms/,
    })
  }
})

test('the guard refuses loopback by literal and by name, before any connection', async (t) => {
  const site = await serve(t, { '/': '<p>Private' })
  for (const host of ['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]']) {
    await assert.rejects(open(t).fetch({ url: `http://${host}:${site.port}` }), {
      code: 'WEB_BLOCKED_URL',
      message: /fetch\.allowHosts/,
    })
  }
  assert.equal(site.sockets.size + site.requests.length, 0)
  for (const rule of ['127.0.0.0/8', 'LocalHost', `localhost:${site.port}`]) {
    assert.equal(
      (await open(t, { fetch: { allowHosts: [rule] } }).fetch({ url: `localhost:${site.port}` }))
        .markdown,
      'Private',
    )
  }
})

test('one policy covers the first request and every kind of redirect', async (t) => {
  const inner = await serve(t, { '/': '<p>Inner' })
  const outer = await serve(t, {
    '/http': redirect(inner.url),
    '/meta': `<meta http-equiv=refresh content="0;${inner.url}">`,
    '/name': redirect(`http://localhost:${inner.port}`),
  })
  for (const path of ['/http', '/meta', '/name']) {
    const narrow = open(t, { fetch: { allowHosts: [`127.0.0.1:${outer.port}`] } })
    await assert.rejects(narrow.fetch({ url: outer.url + path }), {
      code: 'WEB_BLOCKED_URL',
      message: new RegExp(`:${inner.port}`),
    })
  }
  assert.equal(inner.requests.length, 0)
  for (const path of ['/http', '/meta', '/name']) {
    assert.equal(
      (await open(t, { fetch: { allowHosts: ['127.0.0.0/8'] } }).fetch({ url: outer.url + path }))
        .markdown,
      'Inner',
    )
  }
})

test('http and https go through the proxy with its password, and loopback does not', async (t) => {
  const { caFile, tls } = await testCertificate()
  const proxy = await startProxy(t)
  const secure = await serve(t, { '/': '<p>Secure' }, tls)
  const plain = await serve(t, {
    '/': redirect(`https://site.example:${secure.port}`),
    '/direct': '<p>Direct',
  })
  setEnv(t, { HTTP_PROXY: `http://me:p%40ss@127.0.0.1:${proxy.port}`, NODE_EXTRA_CA_CERTS: caFile })
  assert.equal(
    (await open(t).fetch({ url: `http://site.example:${plain.port}` })).markdown,
    'Secure',
  )
  assert.equal((await openLocal(t).fetch({ url: `${plain.url}/direct` })).markdown, 'Direct')
  const authorization = `Basic ${btoa('me:p@ss')}`
  assert.deepEqual(proxy.seen, [
    { target: `http://site.example:${plain.port}/`, authorization },
    { target: `site.example:${secure.port}`, authorization },
  ])
})

test('a dead proxy is named as the cause, without its password', async (t) => {
  const port = await freePort()
  setEnv(t, { ALL_PROXY: `http://me:hunter2@127.0.0.1:${port}` })
  for (const url of ['http://site.example', 'https://site.example']) {
    const error = await open(t)
      .fetch({ url })
      .catch((thrown) => thrown)
    assert.equal(error.code, 'WEB_FETCH_PROXY_FAILED')
    assert.ok(
      error.message.includes(`proxy 127.0.0.1:${port}`) && !error.message.includes('hunter2'),
      error.message,
    )
  }
})

test('a body over the limit is refused, declared, compressed or endless', async (t) => {
  const site = await serve(t, {
    '/declared': (_, response) => response.writeHead(200, { 'content-length': 1e9 }).flushHeaders(),
    '/bomb': html(gzipSync(Buffer.alloc(2e6, 'a')), { 'content-encoding': 'gzip' }),
    '/endless': (_, response) =>
      response.on('drain', () => response.write('a'.repeat(1e5))).emit('drain'),
  })
  for (const path of ['/declared', '/bomb', '/endless']) {
    await assert.rejects(openLocal(t, { maxBytes: 1e6 }).fetch({ url: site.url + path }), {
      code: 'WEB_FETCH_TOO_LARGE',
      message: /fetch\.maxBytes/,
    })
  }
})

test('abort and close hang up on the server, and leave no listener', async (t) => {
  const site = await serve(t, { '/': () => {} })
  for (const how of ['abort', 'close']) {
    const uplink = openLocal(t)
    const controller = new AbortController()
    const before = site.requests.length
    const rejected = assert.rejects(
      uplink.fetch({ url: site.url }, { signal: controller.signal }),
      { code: 'WEB_ABORTED' },
    )
    await until(() => site.requests.length > before)
    await (how === 'abort' ? controller.abort() : uplink.close())
    await rejected
    await until(() => site.sockets.size === 0, 'the hang-up', 10_000)
    assert.deepEqual(getEventListeners(controller.signal, 'abort'), [])
  }
  await assert.rejects(openLocal(t).fetch({ url: site.url }, { signal: AbortSignal.abort() }), {
    code: 'WEB_ABORTED',
  })
  assert.equal(site.requests.length, 2)
})

test('bad arguments are named', async (t) => {
  const uplink = open(t)
  const url = `http://127.0.0.1:${await freePort()}`
  for (const [request, message] of [
    [undefined, /url is required/],
    [{ url, mode: 'short' }, /one of main, full, raw/],
    [{ url, offset: 1.5 }, /offset must be/],
    [{ url, ofset: 5 }, /Did you mean offset/],
  ]) {
    await assert.rejects(uplink.fetch(request), { code: 'WEB_INVALID_ARGUMENT', message })
  }
  await assert.rejects(uplink.fetch({ url: 'file:///x' }), { code: 'WEB_INVALID_URL' })
})
