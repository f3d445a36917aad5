import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { open, openLocal } from './support/index.js'
import { prose, times } from './support/pages.js'
import { pdf, ruledTable, SCAN, textAt } from './support/pdf.js'
import { serve } from './support/servers.js'

const typed = (type, body, status, more) => ({
  status,
  headers: { ...(type && { 'content-type': type }), ...more },
  body,
})
const lines = (label) =>
  times(4, (n) =>
    textAt(
      72,
      740 - 14 * n,
      `${label} line ${n} says that the river runs past the old stone harbour.`,
    ),
  )

test('a PDF is read under any label, with page marks and tables', async (t) => {
  const file = pdf([
    lines('First'),
    lines('Second') +
      ruledTable([
        ['City', 'Year', 'People'],
        ['Turin', '2020', '850'],
        ['Lyon', '2021', '520'],
        ['Graz', '2022', '290'],
      ]),
  ])
  const types = ['application/pdf', 'application/octet-stream', 'text/html', '']
  const site = await serve(
    t,
    Object.fromEntries(types.map((type, n) => [`/${n}`, typed(type, file)])),
  )
  for (const n of types.keys()) {
    const { title, markdown, pages } = await openLocal(t).fetch({ url: `${site.url}/${n}` })
    assert.deepEqual([title, pages], ['A report', 2])
    assert.match(
      markdown,
      /^<!-- Page 1 -->\s+First line 0[^]*<!-- Page 2 -->\s+Second line 0[^]*\| ?Lyon ?\| ?2021 ?\| ?520 ?\|/,
    )
  }
  for (const fragment of ['page=2', 'Page=02', 'zoom=100&page=2']) {
    assert.match(
      (await openLocal(t).fetch({ url: `${site.url}/0#${fragment}` })).markdown,
      /^<!-- Page 2 -->/,
    )
  }
})

test('a scanned, encrypted or broken PDF says so', async (t) => {
  for (const [file, message] of [
    [pdf([SCAN, SCAN]), /scanned/],
    [pdf([lines('Secret')], { isLocked: true }), /encrypted/],
    [Buffer.from('%PDF-1.7\nrubbish'), /broken/],
  ]) {
    await assert.rejects(open(t).convert(file), { code: 'WEB_UNSUPPORTED_CONTENT_TYPE', message })
  }
})

test('of a partly scanned PDF, the text is read and the other pages are named', async (t) => {
  const { markdown, notes } = await open(t).convert(
    pdf([lines('Typed'), SCAN, `${SCAN}3 Tr\n${lines('Recognised')}`]),
  )
  assert.match(markdown, /Typed line 3[^]*<!-- Page 3 -->\s+Recognised line 0/)
  assert.match(
    notes[0],
    /scanned: 2\. To see one, call web_read with mode "image" and the URL ending in #page=2\.$/,
  )
})

test('each note about pages of a PDF says how to see the first of them', async (t) => {
  const remedies = []
  for (const name of [
    'pdf-text/each-kind-of-page-whose-content-is-not-in-the-text-has-its-note-and-a-blank-page-has-none.pdf',
    'pdf-tables/a-table-in-doubt-keeps-its-layout-with-a-note.pdf',
  ]) {
    const file = readFileSync(new URL(`../crates/reader/tests/cases/${name}`, import.meta.url))
    const { notes } = await open(t).convert(file)
    const pattern =
      /(scanned|drawings|font|pictures|doubt)[^:]*: ([\d, -]+)\. To see one.*#page=(\d)/
    remedies.push(...notes.map((note) => pattern.exec(note).slice(1)))
  }
  assert.deepEqual(remedies, [
    ['scanned', '3-4', '3'],
    ['drawings', '5', '5'],
    ['font', '6', '6'],
    ['pictures', '7', '7'],
    ['doubt', '1', '1'],
  ])
})

test('text passes through intact, also under a wrong or missing type', async (t) => {
  const files = {
    '/README.md': '# Title\n\n<p align="center">a_b *c*</p>\n\n    code\n',
    '/data': '{\n  "html": "<p>a</p>",\n  "n": 1.50\n}\n',
    '/stock': '<?xml version="1.0"?>\n<stock><item><title>中文</title></item></stock>',
    '/main.rs': 'fn f() -> Vec<u8> {\n\tvec![]  \n}\n',
  }
  for (const type of ['text/plain', 'text/html', 'application/octet-stream', '']) {
    const site = await serve(
      t,
      Object.fromEntries(Object.entries(files).map(([path, body]) => [path, typed(type, body)])),
    )
    for (const [path, body] of Object.entries(files))
      assert.equal(
        (await openLocal(t).fetch({ url: site.url + path })).markdown,
        body,
        `${path} as ${type}`,
      )
    assert.match(site.requests[0].headers.accept, /^text\/markdown,/)
  }
})

test('binary is refused by name, whatever its label', async (t) => {
  for (const [bytes, message] of [
    ['\x89PNG\r\n\x1a\n', /PNG image/],
    ['PK\x03\x04', /ZIP/],
    ['\0\x01\x02\x03'.repeat(50), /binary data/],
  ]) {
    for (const mode of ['main', 'raw'])
      await assert.rejects(open(t).convert(Buffer.from(bytes, 'latin1'), { mode }), {
        code: 'WEB_UNSUPPORTED_CONTENT_TYPE',
        message,
      })
  }
})

test('a bot challenge is named, and a page that only talks of one is read', async (t) => {
  const site = await serve(t, {
    '/header': typed('text/html', '<p>Wait', 403, { 'cf-mitigated': 'challenge' }),
    '/script': '<p>One moment</p><script>window._cf_chl_opt = {}</script>',
    '/title': '<title>安全验证</title><p>请完成验证',
    '/about': `<title>Just a moment of calm</title><p>Cloudflare sets <code>_cf_chl_opt</code>. ${prose(1)}`,
  })
  for (const [path, message] of [
    ['/header', /challenge from Cloudflare \(HTTP 403\)/],
    ['/script', /challenge from Cloudflare/],
    ['/title', /challenge from the site/],
  ]) {
    for (const source of ['auto', 'http'])
      await assert.rejects(openLocal(t).fetch({ url: site.url + path, source }), {
        code: 'WEB_FETCH_CHALLENGED',
        message,
      })
  }
  assert.match(
    (await openLocal(t).fetch({ url: `${site.url}/about` })).markdown,
    /^Cloudflare sets/,
  )
})

test('a document may be larger than a page, unless maxBytes is lowered', async (t) => {
  const size = 40 << 20
  const site = await serve(t, {
    '/report': typed(
      'application/octet-stream',
      pdf([lines('First')], { forms: [' '.repeat(size)] }),
    ),
    '/log': typed('text/plain', Buffer.alloc(size, 'a')),
  })
  const { markdown } = await openLocal(t).fetch({ url: `${site.url}/report` })
  assert.match(markdown, /First line 0/)
  const tooLarge = (limit) => ({
    code: 'WEB_FETCH_TOO_LARGE',
    message: new RegExp(`${limit} bytes`),
  })
  await assert.rejects(openLocal(t).fetch({ url: `${site.url}/log` }), tooLarge(32 << 20))
  const lowered = openLocal(t, { maxBytes: 1e6 })
  await assert.rejects(lowered.fetch({ url: `${site.url}/report` }), tooLarge(1e6))
})

test('a small picture in the body of a PDF gets a note, and a logo or an icon gets none', async (t) => {
  const picture = (x, y, width, height) =>
    `${lines('A')}q ${width / 612} 0 0 ${height / 792} ${x} ${y} cm ${SCAN}Q\n`
  const file = pdf([picture(72, 750, 120, 30), picture(72, 400, 120, 20), picture(72, 400, 16, 16)])
  assert.match(
    (await open(t).convert(file)).notes.join(),
    /^The pictures on these pages [^:]*: 2\./,
  )
})

test('a cell of a PDF that spans rows has a ditto mark in the later ones', async (t) => {
  const spanning = `352 552 140 48 re S\n${textAt(358, 572, '10')}`
  const rows = [
    ['Plan', 'Region', 'Price'],
    ['Alpha', 'Europe'],
    ['Beta', 'Asia'],
    ['Gamma', 'Africa', ''],
  ]
  const { markdown } = await open(t).convert(pdf([ruledTable(rows) + spanning]))
  assert.deepEqual(markdown.split('\n').slice(-3), [
    '| Alpha | Europe | 10 |',
    '| Beta | Asia | 〃 |',
    '| Gamma | Africa |  |',
  ])
})
