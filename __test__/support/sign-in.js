/** A site with a login, and a person who signs in to it on a virtual display. */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { root } from '../../scripts/lib/run.js'
import { installDisplay } from '../../scripts/lib/setup.js'
import { executable } from './browser.js'
import { exec, until } from './index.js'
import { serve } from './servers.js'

export const SESSION = 'session-7f3a9c1e5b'
export const TOKEN = 'token-4d8e2a6c0f'
const PASSWORD = 'sesame'
const HTML = { 'content-type': 'text/html; charset=utf-8' }

/**
 * `login` copies the cookies and the storage again and again. By its third reading of this page's
 * storage it has the sign-in, and the page then says that the window may be closed.
 */
const REPORT_WHEN_READ = `
  const { entries } = Object
  let readings = 0
  Object.entries = (object) => {
    if (object === localStorage && ++readings === 3) fetch('/ready?welcomed')
    return entries(object)
  }`

export const cli = (args, env) =>
  exec(process.execPath, [join(root, 'lib/cli/index.js'), ...args], {
    env: { ...process.env, LC_ALL: 'en_US.UTF-8', CHROME_PATH: executable, ...env },
  })

/** Each of `members` is shown only with the session's cookie. Both tables may be added to later. */
export async function startMembersSite(t, members) {
  const form =
    '<h1>Sign in</h1><form method=post><input type=password name=password id=field></form><script>const wait = setInterval(() => { field.focus(); if (document.hasFocus()) clearInterval(wait), fetch(`/ready`) }, 100)</script>'
  const everyone = {
    '/ready': { status: 204 },
    async '/login'(request, response) {
      if ((await text(request)) !== `password=${PASSWORD}`)
        return response.writeHead(200, HTML).end(form)
      response
        .writeHead(303, { 'set-cookie': `sid=${SESSION}; HttpOnly; Path=/`, location: '/welcome' })
        .end()
    },
    '/welcome': `<p>Welcome<script>localStorage.token = '${TOKEN}'; ${REPORT_WHEN_READ}</script>`,
  }
  const guarded = (path) => (request, response) => {
    if (!request.headers.cookie?.includes(`sid=${SESSION}`))
      return response.writeHead(302, { location: '/login' }).end()
    return typeof members[path] === 'function'
      ? members[path](request, response)
      : response.writeHead(200, HTML).end(members[path])
  }
  const site = await serve(
    t,
    new Proxy(everyone, {
      get: (_, path) => everyone[path] ?? (path in members ? guarded(path) : undefined),
    }),
  )
  return { ...site, everyone, members, host: `127.0.0.1:${site.port}` }
}

export async function startDisplay(t) {
  const { xvfb, xdotool } = installDisplay()
  const server = spawn(
    xvfb,
    ['-displayfd', '1', '-screen', '0', '1280x900x24', '-nolisten', 'tcp'],
    { stdio: ['ignore', 'pipe', 'ignore'] },
  )
  t.after(() => server.kill())
  const DISPLAY = `:${String((await once(server.stdout, 'data'))[0]).trim()}`
  const act = (...args) => exec(xdotool, args, { env: { DISPLAY } })

  /** Runs the command, types the password if there is one, and closes the window. */
  async function signIn(site, { password = PASSWORD, url = `${site.url}/login`, env } = {}) {
    const before = site.requests.length
    let ended
    const command = cli(['login', url], { DISPLAY, ...env }).then((result) => (ended = result))
    const reached = async (path) => {
      await until(
        () => ended || site.requests.slice(before).some((request) => request.url === path),
        path,
      )
      if (ended) throw new Error(`login ended early: ${ended.stderr}`)
    }
    // With no window manager, the keys go to the window under the pointer.
    const focus = setInterval(
      () =>
        act(
          'mousemove',
          '600',
          '600',
          'search',
          '--onlyvisible',
          '--class',
          'chrom',
          'windowfocus',
        ),
      300,
    )
    await reached('/ready').finally(() => clearInterval(focus))
    if (password) {
      await act('sleep', '0.5', 'type', `${password}\n`)
      await reached('/ready?welcomed')
    }
    await act('key', 'ctrl+w')
    return command
  }
  return { signIn }
}
