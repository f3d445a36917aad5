/** Pages behind a login, from `dsh-uplink login` to `dsh-uplink logout`. */
import assert from 'node:assert/strict'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { openBrowser, startRemote } from '../support/browser.js'
import { prose } from '../support/pages.js'
import { processesWith } from '../support/processes.js'
import { redirect, serve } from '../support/servers.js'
import { cli, SESSION, startDisplay, startMembersSite, TOKEN } from '../support/sign-in.js'
import { FACT, link, manual, question } from '../support/site.js'

const SIGNED_IN = /read signed in/
const WALL = /login wall.*dsh-uplink login/
const folder = join(process.env.DSH_HOME, 'uplink/sign-in')
const hasCookie = ({ headers }) => Boolean(headers.cookie?.includes(SESSION))

test('with no display, login says what to do', async () => {
  const { code, stderr } = await cli(['login', '127.0.0.1:1'], { DISPLAY: '', WAYLAND_DISPLAY: '' })
  assert.equal(code, 1)
  assert.match(stderr, /no display.*ssh -X.*copy the folder/)
})

test('a sign-in', async (t) => {
  const site = await startMembersSite(t, { '/wiki': '<h1>Members only</h1>' })
  const { signIn } = await startDisplay(t)
  // Cookies know no ports, so a browser would send them to this one too.
  const otherRoutes = {}
  const other = await serve(t, otherRoutes)
  const listed = openBrowser(t, { signedInHosts: [site.host] })
  const unlisted = openBrowser(t)
  const read = (path, more) => listed.fetch({ url: site.url + path, fresh: true, ...more })
  const requestsFor = (path) => site.requests.filter(({ url }) => url.startsWith(path))

  await t.test('is missing at first, and a window that is just closed saves none', async () => {
    assert.match((await read('/wiki')).notes.join(), /login wall.*No sign-in is saved/)
    const { code, stderr } = await signIn(site, { password: '' })
    assert.deepEqual([code, /nothing was saved/.test(stderr)], [1, true], stderr)
  })

  await t.test('is made in a visible browser, and only its owner can read it', async () => {
    const { code, stdout, stderr } = await signIn(site, { url: ` ${site.host}/wiki ` })
    assert.equal(code, 0, stderr)
    assert.match(
      stdout,
      new RegExp(`add ${site.host} to fetch.signedInHosts[^]*fetch.allowHosts too`),
    )
    assert.deepEqual(
      [readdirSync(folder).toSorted(), processesWith(folder)],
      [['lock', 'logins.json'], []],
    )
    assert.deepEqual(
      [folder, join(folder, 'logins.json')].map((path) => statSync(path).mode & 0o077),
      [0, 0],
    )
  })

  await t.test('has nothing pressed in its name, unless the caller gives the step', async () => {
    site.members['/pressed'] = '<p>Pressed'
    site.members['/feed'] =
      `<main><h1>Feed</h1><p>${prose(1, 6)}</p><button id=more>Load more</button></main><button>Key ${TOKEN}</button><script>more.onclick = () => fetch('/pressed')</script>`
    for (const source of ['auto', 'cdp'])
      assert.match((await read('/feed', { source })).notes.join(), /more behind the page's control/)
    assert.equal(requestsFor('/pressed').length, 0)
    await read('/feed', { actions: [{ click: 'Load more' }] })
    assert.deepEqual(requestsFor('/pressed').map(hasCookie), [true])
    await assert.rejects(read('/feed', { actions: [{ click: 'Leave' }] }), {
      message: /"Key \[redacted\]"/,
    })
  })

  await t.test(
    'serves an instance that was running, and another process, on listed hosts only',
    async () => {
      for (const source of ['auto', 'http', 'cdp']) {
        const { markdown, notes } = await read('/wiki', { source, fresh: false })
        assert.deepEqual(
          [markdown, notes.length, SIGNED_IN.test(notes[0])],
          ['# Members only', 1, true],
          source + notes,
        )
        assert.match((await unlisted.fetch({ url: `${site.url}/wiki`, source })).notes.join(), WALL)
      }
      assert.equal(
        (
          await cli([
            'fetch',
            `${site.url}/wiki`,
            '--allow-host',
            site.host,
            '--signed-in',
            site.host,
          ])
        ).stdout,
        '# Members only\n',
      )
    },
  )

  await t.test('reaches an app that keeps its token in storage', async () => {
    site.members['/api'] = ({ headers }, response) =>
      response.end(headers.authorization === TOKEN ? 'Private data' : 'Refused')
    site.members['/app'] =
      "<body><div id=root></div><script>fetch('/api', { headers: { authorization: localStorage.token } }).then((reply) => reply.text()).then((text) => root.append(text))</script>"
    assert.equal((await read('/app')).markdown, 'Private data')
  })

  await t.test('is not sent for another page, its redirects or its subrequests', async () => {
    const target = `${site.url}/wiki?lured`
    Object.assign(otherRoutes, {
      '/http': redirect(target),
      '/meta': `<meta http-equiv=refresh content="0;url=${target}">`,
      '/script': `<script>location = '${target}'</script>`,
      '/parts': `<p>${prose(1)}<img src="${target}"><iframe src="${target}"></iframe><script>fetch('${target}', { credentials: 'include', mode: 'no-cors' })</script>`,
    })
    for (const path of Object.keys(otherRoutes)) {
      for (const source of ['http', 'cdp'])
        assert.doesNotMatch(
          (await listed.fetch({ url: other.url + path, source })).markdown,
          /Members only/,
        )
    }
    assert.ok(requestsFor('/wiki?lured').length >= 8)
    assert.deepEqual(requestsFor('/wiki?lured').filter(hasCookie), [])
  })

  await t.test('goes to no other host from a listed page, nor back by way of one', async () => {
    const back = `${site.url}/wiki?steered`
    Object.assign(otherRoutes, {
      '/back': redirect(back),
      '/framed': `<img src="${back}">`,
      '/worker': '',
    })
    const reach = `fetch('${other.url}/back', { credentials: 'include', mode: 'no-cors' }); new WebSocket('ws://127.0.0.1:${other.port}'); new Worker('/worker.js'); new SharedWorker('/worker.js')`
    site.everyone['/worker.js'] = {
      headers: { 'content-type': 'text/javascript' },
      body: `fetch('${other.url}/worker', { credentials: 'include', mode: 'no-cors' })`,
    }
    Object.assign(site.members, {
      '/away': (_, response) => response.writeHead(302, { location: `${other.url}/back` }).end(),
      '/moves': `<script>location = '${other.url}/back'</script>`,
      '/embeds': `<p>${prose(1)}<img src="${other.url}/back"><iframe src="${other.url}/framed"></iframe><iframe src="http://localhost:${other.port}/framed"></iframe><script>${reach}</script>`,
    })
    for (const [path, source] of [
      ['/away', 'http'],
      ['/away', 'cdp'],
      ['/moves', 'cdp'],
      ['/embeds', 'cdp'],
    ]) {
      assert.doesNotMatch((await read(path, { source })).markdown, /Members only/)
    }
    assert.ok(requestsFor('/wiki?steered').length >= 5)
    assert.deepEqual(
      [...other.requests, ...requestsFor('/wiki?steered')].filter(hasCookie).map(({ url }) => url),
      [],
    )
  })

  await t.test('appears in no result, even where the page repeats it', async () => {
    site.members['/echo'] = ({ headers }, response) =>
      response
        .setHeader('content-type', 'text/html')
        .end(
          `<title>${headers.cookie}</title><p>You sent ${headers.cookie}<script>document.write(localStorage.token)</script>`,
        )
    for (const more of [{ source: 'http' }, { source: 'cdp' }, { mode: 'raw' }]) {
      const result = await read('/echo', more)
      assert.doesNotMatch(JSON.stringify(result), new RegExp(`${SESSION}|${TOKEN}`))
      assert.match(result.notes.join(), /\[redacted\] stands where/)
    }
  })

  await t.test(
    'keeps every cookie that the site renews, with several processes at work',
    async () => {
      site.members['/renew'] = ({ url }, response) =>
        response
          .writeHead(200, {
            'content-type': 'text/html',
            'set-cookie': `${url.split('?')[1]}=1; Path=/`,
          })
          .end('<p>Renewed')
      const inProcess = (name) =>
        cli([
          'fetch',
          `${site.url}/renew?${name}`,
          '--allow-host',
          site.host,
          '--signed-in',
          site.host,
        ])
      await Promise.all([
        inProcess('a'),
        inProcess('b'),
        read('/renew?c'),
        read('/renew?d', { source: 'cdp' }),
      ])
      await read('/wiki')
      assert.deepEqual(
        site.requests
          .findLast(({ url }) => url === '/wiki')
          .headers.cookie.split('; ')
          .toSorted(),
        ['a=1', 'b=1', 'c=1', 'd=1', `sid=${SESSION}`],
      )
    },
  )

  await t.test("is never handed to someone else's browser", async (t) => {
    const remote = openBrowser(t, {
      signedInHosts: [site.host],
      cdpEndpoint: (await startRemote(t)).url,
    })
    await assert.rejects(remote.fetch({ url: `${site.url}/wiki`, source: 'cdp' }), {
      message: /never handed to the browser at fetch\.cdpEndpoint/,
    })
  })

  await t.test('reads a whole site, which stays off the disk and from a guest', async () => {
    Object.assign(site.members, manual(3, { folder: '/team/' }))
    site.members['/team/'] += link('/team/logout') + link('/team/p0/delete')
    const request = { question, site: `${site.url}/team/` }
    const { passages, notes } = await listed.research(request)
    assert.equal(passages[0].markdown, FACT)
    assert.match(notes.join(), /read signed in.*might change something: 2/)
    assert.deepEqual([...requestsFor('/team/logout'), ...requestsFor('/team/p0/delete')], [])
    assert.deepEqual(readdirSync(join(process.env.DSH_HOME, 'uplink')), ['sign-in'])
    await listed.research(request)
    assert.equal(requestsFor('/team/p2').length, 1)
    const guest = await unlisted.research(request)
    assert.deepEqual([guest.passages, WALL.test(guest.pages[0].error)], [[], true])
  })

  await t.test('is forgotten by logout, with the copies that were read with it', async () => {
    await read('/wiki')
    assert.match(
      (await cli(['logout', 'elsewhere.example'])).stdout,
      new RegExp(`No such sign-in[^]*Still saved: ${site.host}`),
    )
    assert.equal(
      (await cli(['logout', ` HTTP://${site.host}/wiki `])).stdout,
      `Forgotten: ${site.host}.\n`,
    )
    assert.match((await read('/wiki', { fresh: false })).notes.join(), WALL)
    assert.doesNotMatch(
      readFileSync(join(folder, 'logins.json'), 'utf8'),
      new RegExp(`${SESSION}|${TOKEN}`),
    )
  })
})
