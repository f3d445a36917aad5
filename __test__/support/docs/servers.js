/**
 * The servers that the examples name. A page shows a fixed port, such as `localhost:8000`. The test
 * puts a free port in its place, and the fixed one back into the output.
 */
import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import net from 'node:net'
import { startMockGateway } from '../../../scripts/lib/mock-gateway.js'
import { startEngine } from '../engines.js'
import { listen, serveFolder } from '../servers.js'

export const PORTS = {
  app: 3000,
  python: 8000,
  postgresql: 8001,
  proxy: 7890,
  searxng: 8888,
  gateway: 19_000,
}

/**
 * Passes connections on from a free port with as many digits as the shown one. Offsets count the
 * characters of links, so they are then the ones that a reader gets.
 */
async function standIn(t, shown, target) {
  if (String(shown).length === String(target).length) return target
  const sockets = new Set()
  const server = net.createServer((client) => {
    const onward = net.connect(target, '127.0.0.1').on('error', () => client.destroy())
    sockets.add(client.on('error', () => {}).on('close', () => onward.destroy()))
    client.setNoDelay().pipe(onward.setNoDelay()).pipe(client)
  })
  t.after(() => {
    for (const socket of sockets) socket.destroy()
    server.close()
  })
  for (;;) {
    // No port in this range is shown in a page, refused by Chromium or taken for https.
    const port = randomInt(9500, 10_000)
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening')
      return port
    } catch (error) {
      if (error.code !== 'EADDRINUSE') throw error
    }
  }
}

/** What the stand-in for SearXNG finds for any query. */
const searchHits = (python) =>
  [
    ['asyncio-task', 'Coroutines and Tasks', 'Tasks can easily and safely be cancelled.'],
    ['asyncio-exceptions', 'Exceptions', 'The operation has been cancelled.'],
  ].map(([name, title, snippet]) => ({
    url: `http://localhost:${python}/library/${name}.html`,
    title,
    snippet,
  }))

/** @param app The web application, which only the tests with a browser have. */
export async function startServers(t, manuals, app) {
  const ports = new Map()
  const add = async (name, target) => ports.set(PORTS[name], await standIn(t, PORTS[name], target))
  const portOf = (url) => Number(new URL(url).port)
  if (app) await add('app', app.port)
  await add('python', (await serveFolder(t, manuals.python)).port)
  await add('postgresql', (await serveFolder(t, manuals.postgresql)).port)
  const { settings } = await startEngine(t, 'searxng', {
    hits: searchHits(ports.get(PORTS.python)),
  })
  await add('searxng', portOf(settings.searxng.baseURL))
  const gateway = await startMockGateway()
  t.after(gateway.close)
  await add('gateway', portOf(gateway.url))

  // Whatever an example sends to another machine ends here, and fails.
  const { port: deadEnd } = await listen(
    t,
    net.createServer((socket) => socket.destroy()),
  )
  ports.set(PORTS.proxy, deadEnd)
  const replacing = (table) => (text) =>
    text.replace(/(?<=(?:localhost|127\.0\.0\.1):)\d+/g, (port) => table.get(Number(port)) ?? port)
  return {
    proxy: `http://127.0.0.1:${deadEnd}`,
    gatewayURL: gateway.url,
    toReal: replacing(ports),
    toShown: replacing(new Map([...ports].map(([shown, real]) => [real, shown]))),
  }
}
