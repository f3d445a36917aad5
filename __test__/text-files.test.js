/** Source, logs, JSON and CSV over HTTP: lines, pointers, headers and charsets. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openLocal, openTools } from './support/index.js'
import { xls } from './support/packages.js'
import { redirect, serve } from './support/servers.js'

const typed = (type, body) => ({ headers: { 'content-type': type }, body })
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n))

test('a log loses its codes and redraws with a note, keeps its line numbers, and is whole in raw', async (t) => {
  const log = [
    '\x1b]0;title\x07\x1b[1;32mPASS\x1b[0m fails politely\r\n',
    'Fetching 10%\rFetching 60%\r\x1b[KFetched\n',
    'error: 1/2 lost\rRetrying 5%\rRetrying 100%\n',
    '\x1b[41mFAIL\x1b[49m moor|\b/\b-\b \n',
  ].join('')
  const site = await serve(t, { '/log': typed('text/plain', log) })
  const read = (more) => openLocal(t).fetch({ url: `${site.url}/log`, ...more })
  const { markdown, notes } = await read()
  assert.equal(
    markdown,
    'PASS fails politely\r\nFetched\nerror: 1/2 lost Retrying 100%\nFAIL moor \n',
  )
  assert.deepEqual(notes, [
    'Terminal escape codes and progress redraws are removed. Mode "raw" has them.',
  ])
  assert.deepEqual(
    (await read({ find: 'FAIL' })).passages.map(({ line, markdown: own }) => [line, own]),
    [[4, 'FAIL moor']],
  )
  assert.equal((await read({ mode: 'raw' })).markdown, log)
  const end = await read({ offset: -11 })
  assert.deepEqual([end.markdown, end.lines], ['FAIL moor \n', { first: 4, last: 4, total: 4 }])
  assert.equal((await read({ offset: -1e6 })).markdown, markdown)
})

test('repeated calls of find give every matching line', async (t) => {
  const site = await serve(t, {
    '/a.log': typed('text/plain', times(900, (n) => `${n % 9 ? 'ok' : 'FAIL'} ${n}\n`).join('')),
  })
  const uplink = openLocal(t)
  const lines = new Set()
  for (let offset = 0; offset >= 0;) {
    const { passages, notes } = await uplink.fetch({
      url: `${site.url}/a.log`,
      find: 'FAIL',
      offset,
      maxChars: 900,
    })
    for (const { line } of passages) lines.add(line)
    offset = Number(/this find with offset (\d+)/.exec(notes.join())?.[1])
  }
  assert.deepEqual(
    [...lines].toSorted((a, b) => a - b),
    times(100, (n) => 9 * n + 1),
  )
})

test('each passage of JSON is the value at its pointer, and all pointers share one download', async (t) => {
  const data = {
    'a/b': times(3000, (id) => ({ id, name: `boat${id}`, port: id === 77 ? '上海' : 'Ayr' })),
    readme: `${'Long text. '.repeat(900)}Needle. ${'More text. '.repeat(900)}`,
  }
  const site = await serve(t, {
    '/api': typed('text/html', JSON.stringify(data).replace('上海', '\\u4e0a\\u6d77')),
  })
  const uplink = openLocal(t)
  const read = (fragment, more) => uplink.fetch({ url: `${site.url}/api${fragment}`, ...more })
  assert.equal((await read('#/a~1b/5/name')).markdown, '"boat5"')
  for (const [find, id] of [
    ['boat2345', 2345],
    ['上海', 77],
  ]) {
    const [{ pointer, markdown }] = (await read('', { find })).passages
    assert.deepEqual([pointer, JSON.parse(markdown)], [`/a~1b/${id}`, data['a/b'][id]])
    assert.equal((await read(`#${pointer}`)).markdown, markdown)
  }
  const [piece] = (await read('', { find: 'Needle' })).passages
  assert.ok(
    piece.pointer === '/readme' && piece.markdown.includes('Needle') && piece.markdown.length < 500,
  )
  assert.match((await read('#/a~1b')).notes[0], /goes on to offset/)
  assert.equal(site.requests.length, 1)
  await read('#/readme', { fresh: true })
  await read('#/a~1b/0')
  assert.equal(site.requests.length, 2)
})

test('each window of a table has its header, and the windows still join to the whole', async (t) => {
  const rows = times(40, (n) => [`boat${n}`, `at\nberth ${n}`])
  const site = await serve(t, {
    '/a.csv': typed(
      'text/csv',
      `Boats\r\n\r\nName,Place\r\n${rows.map(([name, place]) => `${name},"${place}"\r\n`).join('')}`,
    ),
    '/a.xls': typed('application/vnd.ms-excel', xls('Boats', [['Name', 'Place'], ...rows])),
    '/a.html': `<table><tr><th>Name<th>Place${rows.map((row) => `<tr><td>${row.join('<td>')}`).join('')}</table>`,
  })
  const uplink = openLocal(t)
  const tools = openTools(t, { fetch: { allowHosts: ['127.0.0.1'] } })
  for (const url of ['csv', 'xls', 'html'].map((kind) => `${site.url}/a.${kind}`)) {
    const windows = [await uplink.fetch({ url, maxChars: 200 })]
    while (windows.at(-1).nextOffset)
      windows.push(await uplink.fetch({ url, maxChars: 200, offset: windows.at(-1).nextOffset }))
    assert.equal(
      windows.map(({ markdown }) => markdown).join(''),
      (await uplink.fetch({ url })).markdown,
    )
    assert.equal(windows[0].header, undefined)
    for (const { header, markdown } of windows.slice(1))
      assert.match(header + markdown, /^\W*Name\W+Place\W+boat\d/)
    const text = await tools.call('web_read', { url, offset: windows[2].offset, maxChars: 200 })
    assert.match(text, /header is repeated[^]*>\n\W*Name\W+Place\W+boat\d[^]*"maxChars":200/)
    assert.match(
      (await uplink.fetch({ url, find: 'boat33' })).passages[0].markdown,
      /^\W*Name\W+Place[^]*boat33/,
    )
  }
})

test('text that is not UTF-8 gets the call with charset, which also overrides a wrong one', async (t) => {
  const gbk = Buffer.from('c3fbb3c62cbcdbb8f10a', 'hex')
  const site = await serve(t, {
    '/a.csv': typed('text/csv', gbk),
    '/wrong': typed('text/html; charset=iso-8859-1', Buffer.concat([Buffer.from('<p>'), gbk])),
    '/wide.txt': typed('text/plain', Buffer.from('name,price\n', 'utf16le')),
  })
  const uplink = openLocal(t)
  const read = (path, more) => uplink.fetch({ url: site.url + path, ...more })
  assert.match(
    (await read('/a.csv')).notes[0],
    /not valid UTF-8.*call web_read with charset "gbk".*big5, shift_jis/,
  )
  for (const charset of ['gbk', 'GB2312', 'cp936']) {
    const { markdown, notes } = await read('/a.csv', { charset })
    assert.deepEqual([markdown, notes], ['名称,价格\n', []])
  }
  assert.equal((await read('/wrong', { charset: 'gbk' })).markdown, '名称,价格')
  assert.equal((await read('/wide.txt', { charset: 'UTF-16LE' })).markdown, 'name,price\n')
  await assert.rejects(
    read('/a.csv', { charset: 'gbk', source: 'cdp' }),
    /source must be auto or http/,
  )
})

test("a code host's page of a file gives the file, and any other page with such a path itself", async (t) => {
  const site = await serve(t, {
    '/group/r/-/raw/main/a.py': redirect('/storage/a.py?token=secret'),
    '/storage/a.py': typed('text/plain', 'one\ntwo\nthree\n'),
    '/o/r/raw/main/a.py': '<h1>Sign in</h1>',
    '/o/r/blob/main/a.py': '<h1>The page</h1>',
  })
  const uplink = openLocal(t)
  const { markdown, url } = await uplink.fetch({ url: `${site.url}/group/r/-/blob/main/a.py#L2-3` })
  assert.deepEqual([markdown, url], ['two\nthree\n', `${site.url}/group/r/-/blob/main/a.py`])
  assert.equal(
    (await uplink.fetch({ url: `${site.url}/o/r/blob/main/a.py` })).markdown,
    '# The page',
  )
})

test('UTF-8 under a single-byte label is read as UTF-8, unless the caller names that charset', async (t) => {
  const text = 'Café 价格 5 €'
  const site = await serve(t, {
    '/page': typed('text/html; charset=iso-8859-1', `<p>${text}`),
    '/meta': typed('text/html', `<meta charset=windows-1251><p>${text}`),
    '/text': typed('text/plain; charset=us-ascii', text),
    '/latin': typed('text/plain; charset=iso-8859-1', Buffer.from('Café', 'latin1')),
  })
  const read = (path, more) => openLocal(t).fetch({ url: site.url + path, ...more })
  for (const path of ['/page', '/meta', '/text']) {
    const { markdown, notes } = await read(path)
    assert.deepEqual([markdown, notes], [text, []], path)
  }
  assert.equal((await read('/latin')).markdown, 'Café')
  assert.match((await read('/text', { charset: 'latin1' })).markdown, /^CafÃ©/)
})

test('a header that is too long to go with a row is pointed to', async (t) => {
  const names = times(120, (n) => `column_number_${n}`)
  const rows = times(30, (row) => times(120, (n) => (row === 20 && n === 5 ? 'needle' : n + row)))
  const body = rows.map((row, n) => `<tr id=r${n}><td>${row.join('<td>')}`).join('')
  const site = await serve(t, {
    '/a.csv': typed('text/csv', [names, ...rows].join('\n')),
    '/a.html': `<h1>Tides</h1><table><tr><th>${names.join('<th>')}${body}</table>`,
  })
  const uplink = openLocal(t)
  const [csv, html] = ['csv', 'html'].map((kind) => `${site.url}/a.${kind}`)
  for (const [url, { markdown, notes }] of [
    [csv, await uplink.fetch({ url: csv, find: 'needle' })],
    [html, await uplink.fetch({ url: html, find: 'needle' })],
    [html, await uplink.fetch({ url: `${html}#r20` })],
    [html, await uplink.research({ question: 'needle', urls: [html] })],
  ]) {
    assert.match(markdown, /needle/)
    const [, offset] = /header is too long to repeat. It is at offset (\d+)/.exec(notes.join())
    assert.match((await uplink.fetch({ url, offset: +offset })).markdown, /^\W*column\W?_number/)
  }
})
