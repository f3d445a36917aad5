/** Small sites for the tests of research on a whole site. */
import { createHash } from 'node:crypto'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { openLocal, tempFolder } from './index.js'
import { prose, times } from './pages.js'
import { serve } from './servers.js'

export const FACT =
  'The sluice of Eastport opens 40 minutes before high water, on every day of the year.'
export const question = 'When does the sluice open?'

export const plain = (body) => ({ headers: { 'content-type': 'text/plain; charset=utf-8' }, body })
export const link = (href, text = 'More') => `<li><a href="${href}">${text}</a></li>`
export const urlset = (...places) =>
  plain(`<urlset>${places.map((place) => `<url><loc>${place}</loc></url>`).join('')}</urlset>`)

export const page = (title, text, links = '') =>
  `<!doctype html><title>${title}</title><main><h1>${title}</h1><p>${text}</p></main><nav><ul>${links}</ul></nav>`

/** A root that links to `count` pages. The last has the fact, and no title or link hints at it. */
export function manual(count, { folder = '/', sentences = 3 } = {}) {
  const routes = {
    [folder]: page(
      'Manual',
      prose(0),
      times(count, (n) => link(`p${n}`, `Part ${n}`)),
    ),
  }
  for (let n = 0; n < count; n++)
    routes[`${folder}p${n}`] = page(`Part ${n}`, n === count - 1 ? FACT : prose(n + 1, sentences))
  return routes
}

/** Serves the routes, with an ETag on each page. A test may change `routes` between calls. */
export async function serveSite(t, routes) {
  const sent = []
  const withEtag = (body) => (request, response) => {
    const etag = `"${createHash('sha1').update(body).digest('hex')}"`
    if (request.headers['if-none-match'] === etag) return response.writeHead(304).end()
    sent.push(request.url)
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', etag }).end(body)
  }
  const get = (_, path) =>
    typeof routes[path] === 'string' ? withEtag(routes[path]) : routes[path]
  const server = await serve(t, new Proxy(routes, { get }))
  const isFile = (path) => /robots|llms|sitemap|search_?index|_sidebar|_navbar/.test(path)
  return {
    ...server,
    routes,
    /** The pages that were sent whole. */
    sent,
    /** The pages that were asked for since the last call of this. */
    takePages: () => server.requests.splice(0).flatMap(({ url }) => (isFile(url) ? [] : [url])),
  }
}

/** Gives the test a DSH home of its own, since another test's server may have had the same port. */
export function newHome() {
  const home = (process.env.DSH_HOME = tempFolder())
  const folder = join(home, 'uplink', 'sites')
  const files = () =>
    existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []
  return { home, folder, files, indexes: () => files().filter((file) => file.endsWith('.sqlite')) }
}

/** A site, an empty home, and a function that asks the site the usual question. */
export async function siteWorld(t, routes, { root = '/', fetch, research } = {}) {
  const home = newHome()
  const site = await serveSite(t, routes)
  const restart = (others = research) => {
    const uplink = openLocal(t, fetch, { research: others })
    const ask = (request, options) =>
      uplink.research({ question, site: site.url + root, ...request }, options)
    return { uplink, ask }
  }
  return { site, home, restart, ...restart() }
}
