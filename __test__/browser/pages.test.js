/** What a launched and a remote browser must both get right. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openBrowser, startRemote } from '../support/browser.js'
import { until, withTimeScale } from '../support/index.js'
import { chinese, prose, times } from '../support/pages.js'
import { pdf, textAt } from '../support/pdf.js'
import { freePort, redirect, serve, testCertificate } from '../support/servers.js'

// These delays are the subject: the pages must be read whole although their text comes late.
const later = (ms, body) => (_, response) => setTimeout(() => response.end(body), ms)
const app = (script, body = '') => `<body>${body}<div id=out></div><script>${script}</script>`
const fillFrom = (path) =>
  `fetch('${path}').then((reply) => reply.text()).then((text) => { out.textContent = text })`
const TEXT = `<p>${prose(1, 6)}</p>`

/** For each page: its source, and what must be read from it. */
const PAGES = {
  'a late request': [app(fillFrom('/late'), TEXT), /Late words/],
  'a request slower than our patience, on an empty page': [app(fillFrom('/slow')), /Slow words/],
  'a timer that fills an empty page': [
    app("setTimeout(() => { out.textContent = 'Timed words' }, 1200)"),
    /Timed words/,
  ],
  'a timer that replaces a loading notice': [
    app("setTimeout(() => { document.body.innerHTML = 'Timed words' }, 1200)", 'Loading…'),
    /^Timed words$/,
  ],
  'endless polling': [
    app(
      "const poll = () => fetch('/tick?' + Math.random()).then(() => { out.append('.'); poll() }); poll()",
      TEXT,
    ),
    /number 1/,
    /never settled/,
  ],
  'a poll that never answers': [app("fetch('/hang')", TEXT), /number 1/, /requests unanswered: 1/],
  'a hanging image': ['<p>Before the image<img src=/hang>', /Before the image/],
  dialogs: [
    app(
      "alert(1); out.textContent = `Confirmed ${confirm('?')} ${prompt('?')}`; onbeforeunload = () => 'stay'",
    ),
    /Confirmed false null/,
  ],
  'shadow DOM, open and closed': [
    app(
      "out.attachShadow({ mode: 'open' }).innerHTML = '<p>Open</p>'; x.attachShadow({ mode: 'closed' }).innerHTML = '<p>Closed <slot></slot></p>'",
      '<div id=x>slotted</div>',
    ),
    /^Closed slotted\n\nOpen$/,
  ],
  'lone surrogates': [app("out.textContent = document.title = 'a\\ud800b'"), /a\ufffd+b/],
  'replaced built-ins': [
    app(
      "out.textContent = 'Intact'; JSON.stringify = document.querySelector = Array.prototype.some = null",
    ),
    /Intact/,
  ],
  'a GBK page': [
    { body: Buffer.from('<meta charset=gbk><p>\xd6\xd0\xce\xc4', 'latin1') },
    /^中文$/,
  ],
  'a frameset': [
    '<frameset cols="50%,50%"><frame src="/sub/inner"><frame src=/text></frameset>',
    /Inner[^]*Target/,
  ],
  'an endless script after load': [
    app('onload = () => setTimeout(() => { for (;;); })', TEXT),
    /number 1/,
    /never ended/,
  ],
  'an endless script while parsing': [app('for (;;);', TEXT), /number 1/, /never ended/],
}

for (const kind of ['launched', 'remote']) {
  test(`a ${kind} browser`, async (t) => {
    const remote = kind === 'remote' ? await startRemote(t) : undefined
    const routes = {
      ...Object.fromEntries(Object.values(PAGES).map(([page], n) => [`/${n}`, page])),
      '/late': later(600, 'Late words'),
      '/slow': later(3500, 'Slow words'),
      '/tick': later(20, ''),
      '/hang': () => {},
      '/text': '<p>Target',
      '/sub/inner': '<p>Inner <a href=next>link</a>',
    }
    const site = await serve(t, routes)
    const settings = { cdpEndpoint: remote?.url }
    const uplink = openBrowser(t, settings)
    const read = (path, more, options) =>
      uplink.fetch({ url: site.url + path, source: 'cdp', fresh: true, ...more }, options)

    for (const [n, [name, [, markdown, note = /^$/]]] of Object.entries(PAGES).entries()) {
      await t.test(`reads ${name}`, async () => {
        const result = await read(`/${n}`)
        assert.match(result.markdown, markdown)
        assert.match(result.notes.join(), note)
      })
    }

    await t.test(
      'reads frames of the same and of other sites in their places, and skips hidden ones',
      async () => {
        routes['/outer'] = `<p>Outer</p><iframe src="${site.url}/sub/inner"></iframe>`
        routes['/frames'] =
          `<p>One</p><iframe src=/text></iframe><p>Two</p><iframe src="http://localhost:${site.port}/outer"></iframe><iframe hidden src=/text></iframe><p>End`
        assert.equal(
          (await read('/frames')).markdown,
          `One\n\nTarget\n\nTwo\n\nOuter\n\nInner [link](${site.url}/sub/next)\n\nEnd`,
        )
      },
    )

    await t.test('reads a 5 MB Chinese page, in windows, on one visit', async () => {
      routes['/big'] = `${times(25_000, (n) => `<p>${chinese(n)}</p>`)}<p>最后一行`
      const { totalChars } = await read('/big')
      assert.match(
        (await read('/big', { offset: totalChars - 50, fresh: false })).markdown,
        /最后一行$/,
      )
      assert.equal(site.requests.filter(({ url }) => url === '/big').length, 1)
      await assert.rejects(
        openBrowser(t, { ...settings, maxBytes: 1e6 }).fetch({
          url: `${site.url}/big`,
          source: 'cdp',
        }),
        { code: 'WEB_FETCH_TOO_LARGE' },
      )
    })

    await t.test('gives the true status and final URL', async () => {
      Object.assign(routes, {
        '/hop': redirect('/jump'),
        '/jump': "<p>Leaving<script>location = '/missing'</script>",
        '/bare': { status: 500, body: '' },
      })
      const { url, status, markdown } = await read('/hop')
      assert.deepEqual([url, status, markdown], [`${site.url}/missing`, 404, '# Not here'])
      assert.equal((await read('/bare')).status, 500)
    })

    await t.test("reports a network error, not Chrome's page about it", async () => {
      const closed = `http://127.0.0.1:${await freePort()}`
      routes['/astray'] = `<script>location = '${closed}'</script>`
      for (const url of [closed, `${site.url}/astray`])
        await assert.rejects(read('', { url }), { code: 'WEB_FETCH_CONNECTION_REFUSED' })
      await assert.rejects(
        read('', { url: (await serve(t, {}, (await testCertificate()).tls)).url }),
        { code: 'WEB_FETCH_TLS_FAILED' },
      )
      await assert.rejects(
        openBrowser(t, { ...settings, cdpTimeoutMs: 1500 }).fetch({
          url: `${site.url}/hang`,
          source: 'cdp',
        }),
        { code: 'WEB_FETCH_TIMEOUT' },
      )
    })

    await t.test('hands downloads, PDFs and text to HTTP', async () => {
      Object.assign(routes, {
        '/get': redirect('/file'),
        '/file': {
          headers: { 'content-disposition': 'attachment; filename=a.txt' },
          body: 'File text',
        },
        '/pdf': {
          headers: { 'content-type': 'application/pdf' },
          body: pdf([textAt(72, 700, 'The words of a small PDF file.')]),
        },
        '/json': { headers: { 'content-type': 'application/json' }, body: '{"a": 1}' },
      })
      for (const [path, text] of [
        ['/get', /^File text$/],
        ['/pdf', /small PDF/],
        ['/json', /^{"a": 1}$/],
      ]) {
        const { markdown, source } = await read(path)
        assert.match(markdown, text)
        assert.equal(source, 'http')
      }
    })

    await t.test('waits for a selector, which stays text', async () => {
      routes['/wait'] = app(
        'setTimeout(() => { out.innerHTML = \'<b title="a`b">Awaited</b>\' }, 1000)',
        TEXT,
      )
      assert.match(
        (await read('/wait', { source: 'auto', waitFor: '#out [title="a`b"]' })).markdown,
        /Awaited/,
      )
      await assert.rejects(read('/wait', { waitFor: "'); throw 1; ('" }), {
        code: 'WEB_INVALID_ARGUMENT',
        message: /CSS selector/,
      })
      await withTimeScale(t, async (scale) => {
        const impatient = openBrowser(t, { ...settings, cdpTimeoutMs: 8000 * scale })
        const { notes } = await impatient.fetch({ url: `${site.url}/text`, waitFor: '#never' })
        assert.match(notes[0], /Nothing matched waitFor/)
      })
    })

    await t.test('shares no cookie or storage between fetches', async () => {
      routes['/state'] = app(
        "out.textContent = `Had: ${document.cookie}${localStorage.a ?? ''}.`; document.cookie = 'a=1'; localStorage.a = 1",
      )
      for (let visit = 0; visit < 2; visit++)
        assert.equal((await read('/state')).markdown, 'Had: .')
    })

    await t.test('reads 20 pages at once, each its own', async () => {
      for (let n = 0; n < 20; n++)
        Object.assign(routes, {
          [`/many${n}`]: app(fillFrom(`/data${n}`)),
          [`/data${n}`]: { body: `Page ${n}` },
        })
      const results = await Promise.all(Array.from({ length: 20 }, (_, n) => read(`/many${n}`)))
      assert.deepEqual(
        results.map(({ markdown }) => markdown),
        results.map((_, n) => `Page ${n}`),
      )
    })

    await t.test('closes the tab on abort, whenever it comes', async () => {
      for (const ms of [0, 5, 20, 60, 150, 600])
        await assert.rejects(read('/hang', {}, { signal: AbortSignal.timeout(ms) }), {
          code: 'WEB_ABORTED',
        })
      await until(
        () => site.requests.every(({ url, socket }) => url !== '/hang' || socket.destroyed),
        'the hang-ups',
      )
      if (remote) await until(async () => (await remote.tabs()) === 1, "only the user's own tab")
    })

    await t.test(
      'lets neither a redirect nor a subrequest reach a host that is not allowed',
      async () => {
        const inner = await serve(t, {})
        let connections = 0
        inner.sockets.add = () => connections++
        const probe = `fetch('${inner.url}/x', { mode: 'no-cors' })`
        // A remote browser's shared workers and WebSockets are beyond reach.
        const more = remote
          ? ''
          : `new WebSocket('ws://127.0.0.1:${inner.port}'); new SharedWorker('/worker.js'); navigator.serviceWorker.register('/worker.js'); fetch('https://127.0.0.1:${inner.port}')`
        const haveWorkersRun = () =>
          site.requests.filter(({ url }) => url === '/worked').length >= (remote ? 1 : 3)
        Object.assign(routes, {
          '/worker.js': {
            headers: { 'content-type': 'text/javascript' },
            body: `${probe}.finally(() => fetch('/worked'))`,
          },
          '/other': `<img src="${inner.url}/y">`,
          '/all-worked': (_, response) => until(haveWorkersRun).then(() => response.end()),
          '/out': redirect(inner.url),
          '/probe': app(
            `${probe}; navigator.sendBeacon('${inner.url}'); new Worker('/worker.js'); ${more}; fetch('/all-worked').then(() => { out.id = 'worked' })`,
            `${TEXT}<img src=/out><iframe src="http://localhost:${inner.port}"></iframe><iframe src="http://localhost:${site.port}/other"></iframe>`,
          ),
        })
        const narrow = openBrowser(t, {
          ...settings,
          allowHosts: [`127.0.0.1:${site.port}`, `localhost:${site.port}`],
          cdpWaitMs: 1500,
        })
        assert.match(
          (await narrow.fetch({ url: `${site.url}/probe`, waitFor: '#worked' })).notes[0],
          new RegExp(`127.0.0.1:${inner.port}.* refused`),
        )
        assert.ok(haveWorkersRun(), 'the workers ran')
        for (const url of [inner.url, `${site.url}/out`])
          await assert.rejects(narrow.fetch({ url, source: 'cdp' }), {
            code: 'WEB_BLOCKED_URL',
            message: /allowHosts/,
          })
        // A remote browser may connect ahead of a request, but sends none.
        assert.equal(remote ? inner.requests.length : connections, 0)
        await read('/probe')
        assert.ok(
          inner.requests.some(({ url }) => url === '/x'),
          'the same page does reach an allowed host',
        )
      },
    )

    await t.test(
      'is chosen by auto for a shell, and for a challenge that it can pass',
      async () => {
        routes['/gate'] = (request, response) => {
          if (request.headers.cookie)
            return response.writeHead(200, { 'content-type': 'text/html' }).end('<p>Admitted')
          response
            .writeHead(403, { 'cf-mitigated': 'challenge', 'content-type': 'text/html' })
            .end(
              "<p>Checking<script>setTimeout(() => { document.cookie = 'ok=1'; location.reload() }, 800)</script>",
            )
        }
        routes['/shell'] = app(fillFrom('/late'))
        for (const [path, markdown, why] of [
          ['/shell', 'Late words', /nearly empty/],
          ['/gate', 'Admitted', /challenge from Cloudflare/],
        ]) {
          const result = await read(path, { source: 'auto' })
          assert.deepEqual([result.source, result.status, result.markdown], ['cdp', 200, markdown])
          assert.match(result.notes[0], why)
        }
      },
    )
  })
}
