/**
 * `npm run bench:soak`: a real DSH under long mixed use with random aborts, and then under reloads.
 * Linux only.
 */
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { usageOf } from './lib/process.js'
import { usePublishedBuild } from './lib/published.js'
import { loadSupport, scoped } from './lib/support.js'

const ROUNDS = 10
const RELOADS = 50

usePublishedBuild()
const {
  executable,
  installPlugin,
  pdf,
  processesWith,
  prose,
  redirect,
  serve,
  site,
  startTavily,
  startWeb,
  tempFolder,
  textAt,
  times,
  until,
} = await loadSupport('browser', 'dsh', 'index', 'pages', 'pdf', 'processes', 'servers', 'tavily')

const ROUTES = {
  '/page': site(
    'Page',
    `<article>${times(60, (/** @type {number} */ n) => `<p>${prose(n, 6)}</p>`)}</article>`,
  ),
  '/text': { headers: { 'content-type': 'text/plain' }, body: prose(1, 300) },
  '/pdf': {
    headers: { 'content-type': 'application/pdf' },
    body: pdf([textAt(72, 700, prose(1, 1))]),
  },
  '/moved': redirect('/page'),
  '/app': '<div id=app></div><script>app.append("Rendered")</script>',
}

/**
 * Runs inside DSH. One call in ten is aborted at a random moment.
 * @param {any} ctx
 * @param {unknown} _
 * @param {{ origin: string, paths: string[], count: number, abortWithinMs: number }} job
 */
async function load(ctx, _, { origin, paths, count, abortWithinMs }) {
  let left = count
  let aborted = 0
  async function work() {
    while (left-- > 0) {
      const path = paths[left % paths.length]
      const signal =
        Math.random() < 0.1
          ? AbortSignal.timeout(Math.floor(Math.random() * abortWithinMs))
          : undefined
      const call =
        path === 'search'
          ? ctx.get('web').search({ query: 'plums' }, signal)
          : ctx.get('web').fetch({ url: `${origin}${path}?${Math.random()}` }, signal)
      const result = await call.catch((/** @type {Error} */ error) =>
        signal?.aborted ? void aborted++ : Promise.reject(error),
      )
      if (result && path === '/app' && !result.body.content.includes('Rendered'))
        throw new Error(result.body.content)
    }
  }
  await Promise.all(Array.from({ length: 8 }, work))
  return aborted
}

/** Runs inside DSH. @param {unknown} _ @param {any} helper */
async function collectGarbage(_, helper) {
  ;(await helper.import('node:v8')).setFlagsFromString('--expose-gc')
  // An ordinary collection keeps over 100 MB of spare pages at times, which would hide a leak or
  // feign one.
  ;(await helper.import('node:vm')).runInNewContext('gc')({
    type: 'major',
    execution: 'sync',
    flavor: 'last-resort',
  })
  await new Promise((resolve) => setTimeout(resolve, 1000))
  return Math.round(process.memoryUsage().heapUsed / 1e6)
}

await scoped(async (t) => {
  const gateway = fork(new URL('lib/replaying-gateway.js', import.meta.url))
  t.after(() => gateway.kill())
  const [gatewayURL] = await once(gateway, 'message')
  const tavily = await startTavily(t)
  const { url: origin } = await serve(t, ROUTES)
  const TMPDIR = tempFolder()
  const settings = {
    fetch: { allowHosts: ['127.0.0.1'], cdpExecutable: executable },
    search: { baseURL: tavily.url },
    jiuwen: { gatewayURL },
  }
  const install = await installPlugin('web', { settings })
  const web = await startWeb(t, install, { TMPDIR })
  const sessions = await Promise.all([1, 2, 3, 4].map(() => web.session('jiuwen-default')))
  let aborted = 0

  /** @param {string} id */
  async function turn(id) {
    const from = await web.send(id, JSON.stringify({ count: 50, pauseMs: 4 }))
    const isStopped = Math.random() < 0.1
    if (isStopped) await sleep(Math.random() * 300).then(() => web.cancel(id))
    const { text, end } = await web.turn(id, from)
    if (end.kind === 'aborted' && isStopped) aborted++
    else if (text.match(/\d{9,} /g)?.length !== 50)
      throw new Error(`A turn went wrong: ${JSON.stringify({ end, text })}`)
  }

  /**
   * @param {number} calls
   * @param {number} rendered
   * @param {string[]} chatting
   * @param {number} turns
   */
  async function use(calls, rendered, chatting, turns) {
    const paths = [
      ...Array.from({ length: 4 }, () => [
        '/page',
        '/page',
        '/text',
        '/moved',
        '/missing',
        'search',
      ]).flat(),
      '/pdf',
    ]
    aborted += await web.run(load, { origin, paths, count: calls, abortWithinMs: 20 })
    aborted += await web.run(load, {
      origin,
      paths: ['/app'],
      count: rendered,
      abortWithinMs: 1500,
    })
    for (let done = 0; done < turns; done++) await Promise.all(chatting.map(turn))
  }

  /** @param {string} after */
  async function report(after) {
    // Idle worker threads end after 10 s.
    await sleep(11_000)
    const heapMB = await web.run(collectGarbage)
    const [registrations] = await once((gateway.send('count'), gateway), 'message')
    const renderers = processesWith(`${TMPDIR}/dsh-uplink-browser-`).filter(
      (/** @type {{ command: string }} */ { command }) => command.includes('--type=renderer'),
    ).length
    console.log(
      after.padEnd(12),
      Object.entries({ ...usageOf(web.pid), heapMB, renderers, registrations, aborted })
        .map((pair) => pair.join(' '))
        .join(', '),
    )
  }

  for (let round = 1; round <= ROUNDS; round++) {
    await use(1000, 20, sessions, 5)
    await report(`round ${round}`)
  }
  const switchTo = async (/** @type {boolean} */ isOn) => {
    install.patch(settings, [{ id: 'uplink', disabled: !isOn }])
    await until(
      async () =>
        (await web.tools()).some(
          (/** @type {{ name: string }} */ { name }) => name === 'web_read',
        ) === isOn,
    )
  }
  for (let reload = 1; reload <= RELOADS; reload++) {
    await switchTo(false)
    await switchTo(true)
    await use(25, reload % 5 === 0 ? 1 : 0, sessions.slice(0, 1), 1)
    if (reload % 10 === 0) await report(`reload ${reload}`)
  }
  await switchTo(false)
  await report('unloaded')
})
