/** Finding, starting, losing and ending a browser. */
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, writeFileSync } from 'node:fs'
import http from 'node:http'
import { join } from 'node:path'
import { test } from 'node:test'
import { WebSocket, WebSocketServer } from 'ws'
import { executable, openBrowser, startRemote } from '../support/browser.js'
import { openTools, setEnv, tempFolder, until, withTimeScale } from '../support/index.js'
import { prose } from '../support/pages.js'
import { processesWith } from '../support/processes.js'
import {
  freePort,
  listen,
  serve,
  startProxy,
  startRelay,
  testCertificate,
} from '../support/servers.js'

const ROUTES = { '/': '<p>Words<img src=/shown width=1>' }
const read = async (uplink, url) =>
  (await uplink.fetch({ url, source: 'cdp', fresh: true })).markdown

/**
 * The folder in which this test's browsers keep their profiles, and by which their processes are
 * known.
 */
function ownTemp(t) {
  const folder = tempFolder()
  setEnv(t, { TMPDIR: folder })
  const processes = () => processesWith(`${folder}/dsh-uplink-browser-`)
  return {
    folder,
    processes,
    isClean: () =>
      processes().length === 0 &&
      !readdirSync(folder).some((name) => name.startsWith('dsh-uplink')),
  }
}

test('an ordinary page, a short page and a 404 start no browser', async (t) => {
  const temp = ownTemp(t)
  const uplink = openBrowser(t)
  const script = '<script src=/stats.js></script>'
  const site = await serve(t, {
    '/': `<div id=root></div><p>${prose(1, 9)}${script}`,
    '/short': `<p>OK${script}`,
    '/gone': { status: 404, body: script },
  })
  for (const path of ['/', '/short', '/gone'])
    assert.equal((await uplink.fetch({ url: site.url + path })).source, 'http')
  assert.ok(temp.isClean())
})

test('the browser is kept warm, goes when idle, comes back, and goes on close', async (t) => {
  await withTimeScale(t, async (scale) => {
    const temp = ownTemp(t)
    const site = await serve(t, ROUTES)
    const uplink = openBrowser(t, { cdpIdleMs: 2000 * scale })
    await read(uplink, site.url)
    const [first] = temp.processes()
    assert.equal(first.command.includes('--no-sandbox'), process.getuid() === 0)
    await read(uplink, site.url)
    assert.equal(temp.processes()[0].pid, first.pid)
    await until(temp.isClean)
    assert.equal(await read(uplink, site.url), 'Words')
    await uplink.close()
    assert.ok(temp.isClean())
  })
})

test('neither the browser nor its profile outlives a host that is killed, or that just ends', async (t) => {
  const temp = ownTemp(t)
  const site = await serve(t, ROUTES)
  for (const isKilled of [true, false]) {
    const code = `
      const { Uplink } = await import(${JSON.stringify(import.meta.resolve('../../lib/core.js'))})
      const uplink = new Uplink({ fetch: { allowHosts: ['127.0.0.1'], cdpExecutable: ${JSON.stringify(executable)} } })
      console.log((await uplink.fetch({ url: '${site.url}', source: 'cdp' })).markdown)
      process.stdin.resume()`
    const host = spawn(process.execPath, ['--input-type=module', '-e', code], {
      stdio: ['pipe', 'pipe', 'inherit'],
    })
    await once(host.stdout, 'data')
    assert.ok(!temp.isClean())
    if (isKilled) host.kill('SIGKILL')
    else host.stdin.end()
    await once(host, 'exit')
    await until(temp.isClean)
  }
})

test('a crashed tab or a killed browser gives the true reason, and the next fetch works', async (t) => {
  const temp = ownTemp(t)
  const site = await serve(t, ROUTES)
  const uplink = openBrowser(t)
  const kill = (which) =>
    temp
      .processes()
      .filter(({ command }) => which.test(command))
      .forEach(({ pid }) => process.kill(pid, 'SIGKILL'))
  const renderers = /--type=renderer/
  const browser = /^(?!.*(--type=|\/bin\/sh ))/
  for (const [which, message] of [
    [renderers, /crashed/],
    [browser, /exited/],
  ]) {
    const before = site.requests.length
    const failing = assert.rejects(uplink.fetch({ url: site.url, waitFor: '#never' }), {
      code: 'WEB_FETCH_BROWSER_FAILED',
      message,
    })
    await until(
      () => site.requests.slice(before).some(({ url }) => url === '/shown'),
      'the page to load',
    )
    kill(which)
    await failing
    assert.equal(await read(uplink, site.url), 'Words')
    kill(which)
    assert.equal(await read(uplink, site.url), 'Words', 'after a death between fetches')
  }
})

test('a browser that cannot start says why', async (t) => {
  const broken = join(tempFolder(), 'my browser; false')
  writeFileSync(broken, '#!/bin/sh\necho "libnss3.so is missing" >&2\nexit 1\n', { mode: 0o755 })
  const url = `127.0.0.1:${await freePort()}`
  await assert.rejects(read(openBrowser(t, { cdpExecutable: broken }), url), {
    code: 'WEB_FETCH_BROWSER_FAILED',
    message: /libnss3\.so is missing/,
  })
  await assert.rejects(read(openBrowser(t, { cdpExecutable: `${broken}x` }), url), {
    code: 'WEB_PROVIDER_UNAVAILABLE',
    message: /cdpExecutable/,
  })
})

test("a launched browser goes through the user's proxy with its password, and sends nothing else", async (t) => {
  const proxy = await startProxy(t)
  const secure = await serve(t, {}, (await testCertificate()).tls)
  const site = await serve(t, {
    '/': `<body><script>fetch('https://site.example:${secure.port}').catch(() => fetch('/echo', { method: 'POST', body: 'Echoed' })).then((reply) => reply.text()).then((text) => document.body.append(text))</script>`,
    '/echo': (request, response) => request.pipe(response),
  })
  setEnv(t, { HTTP_PROXY: `http://me:secret@127.0.0.1:${proxy.port}` })
  assert.equal(await read(openBrowser(t), `http://site.example:${site.port}`), 'Echoed')
  assert.ok(proxy.seen.some(({ target }) => target === `site.example:${secure.port}`))
  assert.deepEqual(
    proxy.seen.filter(
      ({ target, authorization }) =>
        !target.includes('site.example') || authorization !== `Basic ${btoa('me:secret')}`,
    ),
    [],
  )
})

test('web_fetch_cdp takes the old name for its URL, and names itself to read on', async (t) => {
  const site = await serve(t, {
    '/': `<body><script>document.write('<p>${prose(1)}<p>The end')</script>`,
  })
  const tools = openTools(t, {
    fetch: { allowHosts: ['127.0.0.1'], cdpExecutable: executable, maxChars: prose(1).length + 4 },
  })
  const next = /Source: cdp[^]*call web_fetch_cdp (.*)$/.exec(
    await tools.call('web_fetch_cdp', { query: site.url }),
  )[1]
  assert.match(await tools.call('web_fetch_cdp', JSON.parse(next)), />\nThe end\n</)
})

test('a remote browser', async (t) => {
  let remote = await startRemote(t)
  const site = await serve(t, ROUTES)
  const readAt = (cdpEndpoint) => read(openBrowser(t, { cdpEndpoint }), site.url)

  /**
   * A hosted pool: no discovery, and a socket at one address only. `edit` may answer a command
   * itself.
   */
  async function startPool(address, edit) {
    const server = http.createServer((_, response) => response.writeHead(404).end())
    new WebSocketServer({ server, verifyClient: ({ req }) => req.url === address }).on(
      'connection',
      async (client) => {
        const browser = new WebSocket(remote.socket)
          .on('message', (data) => client.send(String(data)))
          .on('error', () => {})
        const opened = once(browser, 'open')
        client
          .on('close', () => browser.terminate())
          .on('message', async (data) => {
            const answer = edit?.(JSON.parse(data))
            if (answer) client.send(JSON.stringify(answer))
            else await opened.then(() => browser.send(String(data)))
          })
      },
    )
    return (await listen(t, server)).port
  }

  await t.test('is reached however its address is typed', async () => {
    for (const typed of [
      remote.socket,
      ` 127.0.0.1:${remote.port}/ `,
      `ws://localhost:${remote.port}`,
      `${remote.url}/json/version`,
    ])
      assert.equal(await readAt(typed), 'Words', typed)
  })

  await t.test('is reached by a name that Chrome refuses, through a mapped port', async (t) => {
    // With a proxy, the name is never looked up.
    setEnv(t, { HTTP_PROXY: (await startProxy(t)).url })
    assert.equal(await readAt(`http://chrome:${(await startRelay(t, remote.port)).port}`), 'Words')
  })

  await t.test('is dialled as given, with its token kept out of errors', async () => {
    assert.equal(await readAt(`http://127.0.0.1:${await startPool('/devtools/browser')}`), 'Words')
    const port = await startPool('/launch?token=right')
    assert.equal(await readAt(`ws://127.0.0.1:${port}/launch?token=right`), 'Words')
    await assert.rejects(
      readAt(`ws://127.0.0.1:${port}/MARKER?token=MARKER`),
      ({ message }) => /HTTP 401/.test(message) && !message.includes('MARKER'),
    )
  })

  await t.test('that has no separate contexts is used all the same, with a note', async () => {
    const port = await startPool(
      '/',
      ({ id, method }) =>
        method === 'Target.createBrowserContext' && { id, error: { message: 'Not allowed' } },
    )
    const { markdown, notes } = await openBrowser(t, {
      cdpEndpoint: `ws://127.0.0.1:${port}`,
    }).fetch({ url: site.url, source: 'cdp' })
    assert.equal(markdown, 'Words')
    assert.match(notes[0], /no separate context/)
    await until(async () => (await remote.tabs()) === 1)
  })

  await t.test('is found again after it restarts', async () => {
    const clients = [remote.url, remote.socket].map((cdpEndpoint) =>
      openBrowser(t, { cdpEndpoint }),
    )
    for (const uplink of clients) await read(uplink, site.url)
    await remote.kill()
    await assert.rejects(read(clients[0], site.url), {
      code: 'WEB_FETCH_BROWSER_FAILED',
      message: /refused.*cdpEndpoint/,
    })
    remote = await startRemote(t, remote.port)
    for (const uplink of clients) assert.equal(await read(uplink, site.url), 'Words')
  })
})
