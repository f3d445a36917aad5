/** `mode: 'site'`. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { gzipSync } from 'node:zlib'
import { openLocal } from './support/index.js'
import { times } from './support/pages.js'
import { breakingOff, serve } from './support/servers.js'

const plain = (body) => ({ headers: { 'content-type': 'text/plain' }, body })
const urlset = (...places) =>
  `<?xml version="1.0"?><urlset>${places.map((place) => `<url><loc>${place}</loc></url>`).join('')}</urlset>`
const index = (places) =>
  `<sitemapindex>${places.map((place) => `<sitemap><loc>${place}</loc></sitemap>`).join('')}</sitemapindex>`

async function list(t, routes, path = '', request = {}, settings = {}) {
  const site = await serve(t, routes)
  const result = await openLocal(t, settings).fetch({
    url: site.url + path,
    mode: 'site',
    linkStyle: 'short',
    maxChars: 1e8,
    ...request,
  })
  const paths = [...result.markdown.matchAll(/\]\((.*?)\)/g)].map(([, link]) =>
    new URL(link, result.url).href.replace(site.url, ''),
  )
  return {
    ...result,
    paths,
    requests: site.requests,
    notes: result.notes.filter((note) => !note.startsWith('Links')),
  }
}

const DOCS = {
  '/docs/llms.txt': plain(
    '# Docs\n\n> About\n\n## Guides\n- [Mooring](moor.md): Tying up\n- [Blog](/blog/x)\n- [Away](https://other.example/docs/a)',
  ),
  '/robots.txt': plain('User-agent: *\r\nSITEMAP: /index.xml # all\r\n'),
  '/index.xml': plain(index(['/one.xml.gz', '/two.txt', '/index.xml'])),
  '/one.xml.gz': {
    body: gzipSync(
      urlset(
        '/docs/moor',
        '\n /docs/a?x=1&amp;y=2 ',
        '<![CDATA[/docs/潮汐]]>',
        '/docsx/no',
        '/docs/',
      ).replace('</url>', '<image:loc>/docs/p.png</image:loc></url>'),
    ),
  },
  '/two.txt': (request, response) => response.end(`http://${request.headers.host}/docs/tides\n`),
}

test('llms.txt and the sitemaps give each page under the URL once', async (t) => {
  for (const path of ['/docs', '/docs/', '/docs/index.html']) {
    const { paths, markdown, notes } = await list(t, DOCS, path)
    assert.deepEqual(paths.toSorted(), [
      '/docs/',
      '/docs/%E6%BD%AE%E6%B1%90',
      '/docs/a?x=1&y=2',
      '/docs/moor.md',
      '/docs/tides',
    ])
    assert.match(markdown, /^- \[Mooring\]\(.*moor\.md\): Tying up\n/)
    assert.deepEqual(notes, [])
  }
})

test('find filters by title, summary and address', async (t) => {
  for (const [find, path] of [
    ['tying', '/docs/moor.md'],
    ['tide', '/docs/tides'],
    ['潮汐', '/docs/%E6%BD%AE%E6%B1%90'],
  ])
    assert.deepEqual((await list(t, DOCS, '/docs/', { find })).paths, [path])
})

test("with neither, the page's own links serve, and a note says so", async (t) => {
  const page =
    '<h1>Home</h1><a href="/a#x">A</a><a href="/a">A</a><a href="https://other.example/">B</a>'
  const { paths, notes } = await list(t, { '/': page, '/llms.txt': page, '/sitemap.xml': page })
  assert.deepEqual(paths, ['/a'])
  assert.match(notes[0], /only the ones that it links to/)
})

test('a sitemap that fails, inflates or is refused is named, and costs only itself', async (t) => {
  const refused = await serve(t, {})
  const routes = {
    '/sitemap.xml': plain(
      index([
        '/good.xml',
        '/missing.xml',
        '/bomb.xml.gz',
        `http://localhost:${refused.port}/x.xml`,
      ]),
    ),
    '/good.xml': plain(urlset('/a')),
    '/bomb.xml.gz': { body: gzipSync(Buffer.alloc(2 << 20)) },
  }
  const site = await serve(t, routes)
  const uplink = openLocal(t, { allowHosts: [site.url], maxBytes: 1 << 20 })
  const { markdown, notes } = await uplink.fetch({ url: site.url, mode: 'site' })
  assert.equal(markdown, `- [](${site.url}/a)\n`)
  assert.match(notes.join('\n'), /missing\.xml.*\n.*bomb.*maxBytes.*\n.*allowHosts/)
  assert.equal(refused.requests.length, 0)
})

test('each bound says that it cut the list', async (t) => {
  const many = await list(t, {
    '/sitemap.xml': plain(`<urlset>${times(50_001, (n) => `<loc>/p${n}</loc>`)}`),
  })
  assert.deepEqual([many.paths.length, /cut at 50000/.test(many.notes[0])], [50_000, true])
  const parts = Array.from({ length: 60 }, (_, n) => `/part.xml?n=${n}`)
  const deep = await list(t, {
    '/sitemap.xml': plain(index(parts)),
    '/part.xml': (request, response) => response.end(urlset(`/p${request.url.split('=')[1]}`)),
  })
  assert.deepEqual([deep.paths.length, /unread.*: 11\./.test(deep.notes[0])], [49, true])
})

test('a file that fails or breaks off gets a note, and the list is not kept as whole', async (t) => {
  const whole = {
    '/llms.txt': plain('- [A](/a)\n- [B](/b_(c))\n'),
    '/robots.txt': plain('Sitemap: /map\n'),
    '/map': plain(urlset('/d', '/e-long')),
  }
  const host = (make) => (request, response) =>
    make(`http://${request.headers.host}`)(request, response)
  const challenge = { status: 403, headers: { 'cf-mitigated': 'challenge' } }
  const all = ['/a', '/b_%28c%29', '/d', '/e-long']
  for (const [path, fault, cause, kept] of [
    ['/llms.txt', { status: 503 }, /503/, all.slice(2)],
    ['/llms.txt', challenge, /challenge/, all.slice(2)],
    ['/llms.txt', breakingOff('- [A](/a)\n- [B](/b_'), /breaks off/, all.toSpliced(1, 1)],
    ['/robots.txt', { status: 503 }, /503/, all.slice(0, 2)],
    ['/robots.txt', breakingOff('Sitemap: /ma'), /breaks off/, all.slice(0, 2)],
    ['/map', plain(urlset('/d', '/e-long').split('-long')[0]), /breaks off/, all.slice(0, 3)],
    ['/map', plain('<urlset><loc>/d</loc><loc><![CDATA[/e'), /breaks off/, all.slice(0, 3)],
    ['/map', host((at) => breakingOff(`${at}/d\n${at}/e`)), /breaks off/, all.slice(0, 3)],
  ]) {
    const routes = { ...whole, [path]: fault }
    const { url } = await serve(t, routes)
    const uplink = openLocal(t)
    const read = async () => {
      const { markdown, notes } = await uplink.fetch({ url, mode: 'site' })
      return { paths: markdown.replaceAll(url, '').match(/(?<=\]\().*(?=\))/g), notes }
    }
    const { paths, notes } = await read()
    assert.deepEqual([paths, notes.length], [kept, 1], `${path} ${cause}`)
    assert.ok(notes[0].startsWith(`Pages that ${url}${path} leads to may be missing`))
    assert.match(notes[0], cause)
    routes[path] = whole[path]
    assert.deepEqual(await read(), { paths: all, notes: [] })
  }
})

test('a sitemap is known after a long comment, and an empty one is whole', async (t) => {
  const { paths, notes } = await list(t, {
    '/sitemap.xml': plain(`<!-- ${'Licence. '.repeat(600)} -->${index(['/one', '/none'])}`),
    '/one': plain(urlset('/a')),
    '/none': plain('<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"/>'),
  })
  assert.deepEqual([paths, notes], [['/a'], []])
})
