import { once } from 'node:events'
import { readFileSync, statSync, writeFileSync } from 'node:fs'
import http from 'node:http'
import http2 from 'node:http2'
import net from 'node:net'
import { extname, join } from 'node:path'
import { constants, gzipSync } from 'node:zlib'
import { createCA, createCert } from 'mkcert'
import { tempFolder } from './index.js'

export async function listen(t, server) {
  const sockets = new Set()
  server.on('connection', (socket) =>
    sockets.add(socket.on('close', () => sockets.delete(socket)).on('error', () => {})),
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  // An address that is typed with such a port and no scheme is taken for https.
  while (server.address().port % 1000 === 443) {
    await once(server.close(), 'close')
    await once(server.listen(0, '127.0.0.1'), 'listening')
  }
  t.after(() => {
    for (const socket of sockets) socket.destroy()
    server.close()
  })
  return { port: server.address().port, sockets }
}

/** A route is HTML, `{ status, headers, body }`, or a handler. */
export async function serve(t, routes, tls) {
  const requests = []
  const handle = (request, response) => {
    requests.push(request)
    const route = routes[new URL(request.url, 'http://x').pathname] ?? {
      status: 404,
      body: '<h1>Not here</h1>',
    }
    if (typeof route === 'function') return route(request, response)
    const {
      status = 200,
      headers,
      body,
    } = typeof route === 'string'
      ? { body: route, headers: { 'content-type': 'text/html; charset=utf-8' } }
      : route
    response.writeHead(status, headers ?? { 'content-type': 'text/html' }).end(body)
  }
  const { port, sockets } = await listen(
    t,
    tls
      ? http2.createSecureServer({ ...tls, allowHTTP1: true }, handle)
      : http.createServer(handle),
  )
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, port, requests, sockets }
}

/** Serves the files of a folder, as a plain web server does. `pathOf` may change a path, and `rewrite` a page. */
export function serveFolder(t, folder, { pathOf = (path) => path, rewrite = (body) => body } = {}) {
  const get = (_, path) => {
    const candidates = ['', 'index.html'].map((name) =>
      join(folder, decodeURIComponent(pathOf(path)), name),
    )
    const file = candidates.find((one) => statSync(one, { throwIfNoEntry: false })?.isFile())
    const type = extname(file ?? '') === '.html' ? 'text/html' : 'text/plain'
    return (
      file && {
        headers: { 'content-type': `${type}; charset=utf-8` },
        body: rewrite(readFileSync(file), path),
      }
    )
  }
  return serve(t, new Proxy({}, { get }))
}

export const redirect = (location, status = 302) => ({ status, headers: { location } })

/** A handler whose transfer is whole, but whose compressed data ends after `start`. */
export const breakingOff = (start) => (_, response) =>
  response
    .writeHead(200, { 'content-encoding': 'gzip' })
    .end(gzipSync(start, { finishFlush: constants.Z_SYNC_FLUSH }))

/** A port that was ours a moment ago, and on which nothing listens. */
export async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

let authority
/** A test CA's file, and a certificate from it. */
export function testCertificate() {
  return (authority ??= (async () => {
    const ca = await createCA({
      organization: 'Test CA',
      countryCode: 'CN',
      state: 'T',
      locality: 'T',
      validity: 2,
    })
    const tls = await createCert({ ca, domains: ['127.0.0.1', 'site.example'], validity: 2 })
    const caFile = join(tempFolder(), 'ca.pem')
    writeFileSync(caFile, ca.cert)
    return { caFile, tls }
  })())
}

/** A proxy that sends every name to the same port on loopback. */
export async function startProxy(t) {
  const seen = []
  const server = http.createServer((request, response) => {
    seen.push({ target: request.url, authorization: request.headers['proxy-authorization'] })
    const { port, pathname, search } = new URL(request.url)
    const onward = http.request({
      host: '127.0.0.1',
      port,
      path: pathname + search,
      method: request.method,
      headers: request.headers,
      agent: false,
    })
    onward
      .on('response', (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)))
      .on('error', () => response.writeHead(502).end())
    request.pipe(onward)
  })
  server.on('connect', (request, socket) => {
    seen.push({ target: request.url, authorization: request.headers['proxy-authorization'] })
    const onward = net.connect(request.url.split(':').at(-1), '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n')
      socket.pipe(onward).pipe(socket)
    })
    onward.on('error', () => socket.destroy())
    socket.on('close', () => onward.destroy())
  })
  const { port } = await listen(t, server)
  return { url: `http://127.0.0.1:${port}`, port, seen }
}

/** Passes connections on to a port, as a tunnel does. */
export async function startRelay(t, target) {
  const links = new Set()
  const server = net.createServer((client) => {
    const onward = net.connect(target, '127.0.0.1').on('error', () => client.destroy())
    client.pipe(onward).pipe(client)
    links.add([client, onward])
    client.on('close', () => onward.destroy())
  })
  const { port } = await listen(t, server)
  return { port, links }
}

/** A SOCKS5 proxy that wants a password, and sends every name to the same port on loopback. */
export async function startSocks(t) {
  const seen = []
  async function serveClient(client) {
    const next = async () => (await once(client, 'data'))[0]
    await next()
    client.write(Buffer.from([5, 2]))
    const login = await next()
    const user = `${login.subarray(2, 2 + login[1])}:${login.subarray(3 + login[1])}`
    client.write(Buffer.from([1, 0]))
    const request = await next()
    const name = request[3] === 3 ? String(request.subarray(5, -2)) : 'an address'
    const port = request.readUInt16BE(request.length - 2)
    seen.push({ target: `${name}:${port}`, user })
    const onward = net.connect(port, '127.0.0.1', () => {
      client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]))
      client.pipe(onward).pipe(client)
    })
    onward.on('error', () => client.destroy())
    client.on('close', () => onward.destroy())
  }
  const { port } = await listen(
    t,
    net.createServer((client) => serveClient(client).catch(() => client.destroy())),
  )
  return { port, seen }
}
