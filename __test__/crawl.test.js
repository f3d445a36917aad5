/** Research on a whole site: how its pages are found, and how the site is treated. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openLocal, openTools, setEnv } from './support/index.js'
import { prose, times } from './support/pages.js'
import { redirect, startProxy } from './support/servers.js'
import {
  FACT,
  link,
  manual,
  newHome,
  page,
  plain,
  question,
  serveSite,
  siteWorld,
  urlset,
} from './support/site.js'

const json = (value) => plain(JSON.stringify(value))
const gapsOf = (moments) => moments.slice(1).map((moment, place) => moment - moments[place])

test('the text of every page is searched, and the offset leads to the passage', async (t) => {
  const { site, ask, uplink } = await siteWorld(t, manual(30, { folder: '/docs/' }), {
    root: '/docs',
  })
  site.routes['/docs'] = redirect('/docs/')
  const { passages, sites, pages, notes } = await ask()
  const [{ url, offset, markdown }] = passages
  assert.deepEqual([url, markdown, notes], [`${site.url}/docs/p29`, FACT, []])
  assert.deepEqual(sites, [{ url: `${site.url}/docs/`, indexed: 31, known: 31, complete: true }])
  assert.deepEqual(pages, [{ url, title: 'Part 29' }])
  assert.ok((await uplink.fetch({ url, offset })).markdown.startsWith(FACT))
})

test('an operator is found, and no question is taken for the syntax of the index', async (t) => {
  const { ask } = await siteWorld(t, {
    '/': page('Manual', prose(1), link('a') + link('b')),
    '/a': page('A', 'The sign <code>%</code> gives the remainder.'),
    '/b': page('B', 'The sign <code>-&gt;&gt;</code> gives a field as text.'),
  })
  for (const [words, title] of [
    ['%', 'A'],
    ['->>', 'B'],
    ['"remainder OR NEAR(x* ^y tokens:', 'A'],
  ])
    assert.equal((await ask({ question: words })).passages[0].title, title)
})

test('maxPages bounds a call, and the next call goes on where it stopped', async (t) => {
  const { site, ask, restart, uplink } = await siteWorld(t, manual(30))
  const first = await ask({ maxPages: 12 })
  const asked = site.takePages()
  assert.equal(asked.length, 12)
  assert.deepEqual(first.sites, [{ url: `${site.url}/`, indexed: 12, known: 31, complete: false }])
  assert.match(first.notes.join(), /12 of the 31 pages.*Ask again/)
  // A crawl that went on after its call would reach the server before this fetch has ended.
  await uplink.fetch({ url: `${site.url}/robots.txt` })
  assert.deepEqual(site.takePages(), [])
  const second = await restart().ask()
  assert.equal(new Set([...asked, ...site.takePages()]).size, 31)
  assert.deepEqual([site.sent.length, second.passages[0].markdown], [31, FACT])
})

test('the links that fit the question are followed first, and an index is never quoted', async (t) => {
  const routes = manual(60)
  routes['/'] = routes['/'].replace('</ul>', `${link('terms', 'Index')}</ul>`)
  const entry = (term, n) => `<dt>${term}, <a href="p${n}">Part number ${n}</a></dt>`
  routes['/terms'] =
    `<h1>Index</h1><dl>${times(40, (n) => entry('gate', n))}<dt>sluice</dt><dd><dl>${entry('opening', 59)}</dl></dd></dl>`
  const { ask, site } = await siteWorld(t, routes)
  const { passages } = await ask({ maxPages: 3 })
  assert.deepEqual(
    passages.map(({ url }) => url),
    [`${site.url}/p59`],
  )
})

test('keywords lead the crawl to an answer in another language, and a note asks for them', async (t) => {
  const routes = manual(40)
  routes['/'] = routes['/'].replace('Part 39', 'Sluice hours')
  const { ask } = await siteWorld(t, routes)
  const chinese = 'Eastport 的水闸什么时候开启？'
  const found = await ask({ question: chinese, keywords: 'sluice opens, hours', maxPages: 3 })
  assert.equal(found.passages[0].markdown, FACT)
  assert.doesNotMatch(found.notes.join(), /keywords/)
  const lost = await ask({ question: chinese })
  assert.match(lost.notes.join(), /Most of the question's words occur nowhere.*keywords/)
  const weak = await ask({
    question: 'Which lantern has a copper sluice for a dredger?',
    keywords: ['dredger'],
  })
  assert.match(weak.notes.join(), /shares little.*other keywords/)
})

test('lists of pages are found in every folder above, under the final URL of the root', async (t) => {
  const { site, ask, uplink } = await siteWorld(t, {
    '/': redirect('/en/2.1/'),
    '/en/2.1/': page('Manual', prose(1), link('/en/1.0/', 'Old') + link('/fr/2.1/', 'Français')),
    '/en/sitemap.xml': urlset('/en/2.1/a', '/en/1.0/a'),
    '/llms.txt': plain('- [B](/en/2.1/b)\n- [B](/fr/2.1/b)'),
    '/en/2.1/a': page('A', FACT),
    '/en/2.1/b': page('B', prose(2)),
  })
  const paths = async () =>
    (await uplink.fetch({ url: site.url, mode: 'site' })).markdown.replaceAll(site.url, '')
  assert.equal(await paths(), '- [B](/en/2.1/b)\n- [](/en/2.1/a)\n')
  site.takePages()
  const { passages, sites } = await ask()
  assert.deepEqual([passages[0].markdown, sites[0].url], [FACT, `${site.url}/en/2.1/`])
  assert.deepEqual(site.takePages().toSorted(), ['/', '/en/2.1/', '/en/2.1/a', '/en/2.1/b'])
  assert.equal(await paths(), '- [B](/en/2.1/b)\n- [A](/en/2.1/a)\n- [Manual](/en/2.1/)\n')
})

test('a translation below the root is left out, with a note', async (t) => {
  const routes = manual(6)
  const translated = Object.keys(routes).map((path) => `/fr${path}`)
  for (const path of translated) routes[path] = page('Écluse', `La sluice ${path} ouvre.`)
  routes['/sitemap.xml'] = urlset(...translated)
  const { ask, site } = await siteWorld(t, routes)
  const { passages, notes, sites } = await ask()
  assert.deepEqual([passages.length, sites[0].known, site.takePages().length], [1, 7, 7])
  assert.match(notes.join(), /another version or language: 7, such as \S+\/fr\/ /)
})

test('llms-full.txt gives the pages after three samples, and follows its changes', async (t) => {
  const routes = manual(20)
  const part = (n, text) => `# Part ${n}\nSource: /p${n}\n\n## Hours\n\n${text}\n\n`
  routes['/llms-full.txt'] = plain(times(20, (n) => part(n, n === 19 ? FACT : prose(n))))
  const { ask, site } = await siteWorld(t, routes)
  const { passages, markdown, sites, notes } = await ask()
  assert.equal(site.takePages().length, 1 + 3)
  assert.deepEqual(
    [passages[0].url, passages[0].offset, sites[0].indexed],
    [`${site.url}/p19`, 0, 21],
  )
  assert.ok(markdown.includes(`web_read {"url":"${site.url}/p19#hours"}\n\n${FACT}`))
  assert.match(notes.join(), /quoted from \S+llms-full\.txt/)

  routes['/llms-full.txt'] = plain(
    times(19, (n) => part(n, n === 3 ? FACT.replace('40', '25') : prose(n))),
  )
  delete routes['/p19']
  routes['/robots.txt'] = { status: 500 }
  assert.match((await ask({ fresh: true })).notes.join(), /may be out of date: 21\./)
  delete routes['/robots.txt']
  const later = await ask({ fresh: true })
  assert.deepEqual(
    later.passages.map(({ markdown: text }) => /\d+/.exec(text)[0]),
    ['25'],
  )
})

test('an llms-full.txt of summaries only leads the crawl', async (t) => {
  const routes = manual(30, { sentences: 12 })
  const summary = (n) => (n === 29 ? 'Sluice hours.' : 'Some words about a part of the port.')
  routes['/llms-full.txt'] = plain(
    times(30, (n) => `# Part ${n}\nURL: /p${n}\n\n${summary(n)}\n\n`),
  )
  const { ask, site } = await siteWorld(t, routes, { root: '/llms-full.txt' })
  assert.equal((await ask({ maxPages: 4 })).passages[0].markdown, FACT)
  assert.deepEqual([(await ask()).sites[0].complete, new Set(site.sent).size], [true, 31])
})

test('an llms-full.txt that names no pages is quoted itself', async (t) => {
  const { ask, uplink } = await siteWorld(t, {
    '/': page('Home', prose(1)),
    '/llms-full.txt': plain(`# Guide\n\n${prose(2)}\n\n## Hours\n\n${FACT}\n`),
  })
  const [{ url, offset }] = (await ask()).passages
  assert.match(url, /llms-full\.txt$/)
  assert.ok((await uplink.fetch({ url, offset })).markdown.startsWith(FACT))
})

test("a generator's search index finds the page, which is then quoted from itself", async (t) => {
  const names = Array.from({ length: 40 }, (_, n) => `p${n}`)
  const text = (n) => (n === 39 ? 'sluice opens flat copy' : prose(n))
  const indexes = {
    '/search/search_index.json': json({
      docs: names.map((location, n) => ({ location, title: 'Part', text: text(n) })),
    }),
    '/searchindex.json': json({
      doc_urls: names,
      index: {
        documentStore: { docs: { ...names.map((_, n) => ({ title: 'Part', body: text(n) })) } },
      },
    }),
  }
  for (const [path, index] of Object.entries(indexes)) {
    const { ask, site } = await siteWorld(t, { ...manual(40), [path]: index })
    const { passages, sites } = await ask()
    assert.deepEqual([passages[0].markdown, sites[0].complete], [FACT, true], path)
    assert.deepEqual(site.takePages(), ['/', '/p39'])
    await ask()
    assert.equal(site.requests.length, 0)
  }
  const sphinx = { docnames: names, titles: names, terms: { sluic: 39, open: [3, 39] } }
  const { ask } = await siteWorld(t, {
    '/': page('Home', prose(1)),
    '/searchindex.js': plain(`Search.setIndex(${JSON.stringify(sphinx)})`),
    '/p39.html': page('Part', FACT),
  })
  assert.equal((await ask({ maxPages: 2 })).passages[0].markdown, FACT)
})

test('a docsify site is read from its Markdown files, with no browser', async (t) => {
  const { ask, site, uplink } = await siteWorld(
    t,
    {
      '/d/':
        '<div id="app"></div><script>window.$docsify = { loadSidebar: true }</script><script src="d.js"></script>',
      '/d/README.md': plain(`# Home\n\n${prose(1)}`),
      '/d/_sidebar.md': plain('* [Home](/)\n* [Guide](guide/)'),
      '/d/guide/README.md': plain(`# Guide\n\n${prose(2)} See [the gates](guide/gates).`),
      '/d/guide/gates.md': plain(`# Gates\n\n## Opening hours\n\n${FACT}`),
    },
    { root: '/d/#/' },
  )
  const { passages, markdown, sites } = await ask()
  assert.ok(markdown.includes(`\n${site.url}/d/#/guide/gates?id=opening-hours\n`), markdown)
  assert.deepEqual([sites[0].indexed, sites[0].complete], [3, true])
  const [{ url, offset }] = passages
  assert.ok((await uplink.fetch({ url, offset })).markdown.startsWith(FACT))
})

test('an endless address space is left, and the rest of the site is read', async (t) => {
  const answer = (make) => (request, response) =>
    response.setHeader('content-type', 'text/html').end(make(new URL(request.url, 'http://x')))
  let visitor = 0
  const traps = {
    '/calendar': answer(({ searchParams }) => {
      const month = Number(searchParams.get('month'))
      return page(
        `Month ${month}`,
        `No events are planned in month ${month}.`,
        link(`?month=${month + 1}`) + link(`?month=${month - 1}`),
      )
    }),
    '/shop': answer(({ search }) =>
      page(
        'Shop',
        prose(9),
        times(4, (n) => link(`${search || '?a'}&f=${n}`)),
      ),
    ),
    '/visit': answer(() => page('Visit', prose(8), link(`/visit?visitor=${visitor++}`))),
  }
  const routes = { ...manual(5), ...traps }
  routes['/'] += ['/calendar?month=1', '/shop', '/visit', '/loop/']
    .map((href) => link(href))
    .join('')
  for (let depth = 1; depth < 30; depth++)
    routes[`/${'loop/'.repeat(depth)}`] = page('Loop', prose(depth + 20), link('loop/'))
  const { ask, site } = await siteWorld(t, routes)
  const { passages, notes, sites } = await ask()
  assert.deepEqual([passages[0].markdown, sites[0].complete], [FACT, true])
  assert.ok(site.takePages().length < 70)
  assert.match(notes.join(), /series with no end/)
})

test('pages that differ only in a number are all read if a page lists them', async (t) => {
  const routes = {
    '/': page(
      'Tables',
      prose(1),
      times(40, (n) => link(`/table?n=${n}`)),
    ),
    '/table': (request, response) =>
      response
        .setHeader('content-type', 'text/html')
        .end(page('Table', `The depth is ${request.url.slice(9)} m.`)),
  }
  assert.equal((await (await siteWorld(t, routes)).ask()).sites[0].indexed, 41)
})

test('a page that fails or leaves the site is named, and is tried again if that may help', async (t) => {
  const routes = manual(5)
  const fact = routes['/p4']
  Object.assign(routes, {
    '/p0': { status: 403, body: 'No' },
    '/p1': redirect('http://other.example/'),
    '/p2': redirect('/moved'),
    '/moved': page('Moved', prose(7)),
    '/p3': { status: 404 },
    '/p4': { status: 500 },
  })
  const { ask, site } = await siteWorld(t, routes)
  const { pages, notes, sites } = await ask()
  assert.deepEqual(
    pages.map(({ url, error }) => [url.slice(-2), /\d+/.exec(error)[0]]),
    [
      ['p0', '403'],
      ['p4', '500'],
    ],
  )
  assert.deepEqual(sites, [{ url: `${site.url}/`, indexed: 2, known: 4, complete: false }])
  assert.match(notes.join(), /redirect out of the site: 1, such as \S+p1 /)
  site.takePages()
  routes['/p4'] = fact
  assert.equal((await ask()).passages[0].markdown, FACT)
  assert.deepEqual(site.takePages(), ['/p4'])
})

test('a site with no page is an error, and nothing is kept of it', async (t) => {
  for (const [routes, message] of [
    [{}, /HTTP 404/],
    [
      { ...manual(2), '/robots.txt': plain('User-agent: *\nDisallow: /') },
      /robots\.txt does not allow.*urls/,
    ],
    [{ ...manual(2), '/robots.txt': { status: 503 } }, /robots\.txt cannot be read.*503/],
  ]) {
    const { ask, site, home } = await siteWorld(t, routes)
    await assert.rejects(ask(), { message })
    assert.deepEqual([site.sent, home.indexes()], [[], []])
  }
})

test('robots.txt is obeyed, for the target of a redirect too', async (t) => {
  const routes = manual(4)
  routes['/robots.txt'] = plain('User-agent: dsh-uplink\nDisallow: /p3\nDisallow: /private')
  routes['/p0'] = redirect('/private')
  const { ask, site } = await siteWorld(t, routes)
  const { passages, notes } = await ask()
  assert.deepEqual([passages, site.takePages().toSorted()], [[], ['/', '/p0', '/p1', '/p2']])
  assert.match(notes.join(), /robots\.txt forbids it: 2, such as \S+p3 /)
})

test('a crawl delay, and the rate for a public host, space the requests out', async (t) => {
  // Only a lower bound is checked, which a slow machine cannot break.
  async function timeOf(routes, settings, urlOf) {
    newHome()
    const site = await serveSite(t, routes)
    const started = performance.now()
    await openLocal(t, settings).research({ question, site: urlOf(site) })
    return (performance.now() - started) / (site.requests.length - 1)
  }
  const delayed = { ...manual(3), '/robots.txt': plain('User-agent: *\nCrawl-delay: 0.2') }
  assert.ok((await timeOf(delayed, {}, ({ url }) => url)) >= 200)
  setEnv(t, { HTTP_PROXY: (await startProxy(t)).url })
  assert.ok((await timeOf(manual(3), {}, ({ port }) => `http://docs.example:${port}/`)) >= 250)
})

test('a short Retry-After is waited for, and a long one outlasts a restart', async (t) => {
  const routes = manual(1)
  const [fact, moments] = [routes['/p0'], []]
  routes['/p0'] = (_, response) =>
    moments.push(performance.now()) === 1
      ? response.writeHead(429, { 'retry-after': '1' }).end()
      : response.setHeader('content-type', 'text/html').end(fact)
  assert.equal((await (await siteWorld(t, routes)).ask()).passages[0].markdown, FACT)
  assert.ok(gapsOf(moments)[0] >= 990)

  const { ask, restart, site } = await siteWorld(t, {
    ...manual(1),
    '/p0': { status: 503, headers: { 'retry-after': '600' } },
  })
  assert.match(
    (await ask()).notes.join(),
    /1 of the 2 pages.*asks for a pause.*Try again in (59\d|60\d) s/,
  )
  site.takePages()
  assert.match((await restart().ask()).notes.join(), /asks for a pause/)
  assert.match((await restart().ask({ fresh: true })).notes.join(), /from its kept index.*pause/)
  assert.equal(site.requests.length, 0)
})

test('several sites share the result and maxPages, and one that fails costs only itself', async (t) => {
  newHome()
  const wordy = manual(8)
  for (let n = 0; n < 8; n++)
    wordy[`/p${n}`] = page(`Sluice ${n}`, `The sluice ${n} opens. ${prose(n, 5)}`)
  const servers = await Promise.all([wordy, manual(2), {}].map((routes) => serveSite(t, routes)))
  const tools = openTools(t, { fetch: { allowHosts: ['127.0.0.1'], cdpEnabled: false } })
  const site = servers.map(({ url }) => url.replace('http://', '')).join(', ')
  const text = await tools.call('web_research', { question, site, maxPages: 17, maxChars: 1500 })
  assert.match(
    text,
    /^Passages: 2, site by site\. Searched 6 of 9 known pages under \S+ \. Searched all 3 pages under/,
  )
  assert.match(text, /was not read: The site answered HTTP 404/)
  assert.ok(text.includes(FACT) && /The sluice \d opens/.test(text))
})

test('maxPages and site have limits, and a filter with no search is noted', async (t) => {
  const { ask, uplink, site } = await siteWorld(t, manual(1))
  for (const [request, message] of [
    [{ site: undefined, maxPages: 21 }, /1 to 20, or up to 5000 with a site/],
    [{ maxPages: 5001 }, /5000/],
    [{ site: Array.from({ length: 11 }, (_, n) => `${site.url}/${n}/`) }, /at most 10/],
    [{ site: [site.url, `${site.url}/a/`], maxPages: 1 }, /number of sites/],
  ])
    await assert.rejects(ask(request), { code: 'WEB_INVALID_ARGUMENT', message })
  const { notes, sites } = await uplink.research({
    question,
    site: [site.url, `${site.url}/index.html#top`],
    timeRange: 'day',
  })
  assert.deepEqual([sites.length, /filter a web search/.test(notes.join())], [1, true])
})
