import assert from 'node:assert/strict'
import { test } from 'node:test'
import { startMockGateway } from '../scripts/lib/mock-gateway.js'
import { meetHostile, runCapped } from './support/hostile.js'
import { collect, open, openLocal, until } from './support/index.js'
import { prose, site, times } from './support/pages.js'
import { endlessPdf, flate, pdf, textAt } from './support/pdf.js'
import { processesWith } from './support/processes.js'
import { serve } from './support/servers.js'

test('under a cap of 1 GiB, each hostile input is refused or gives a bounded result', async (t) => {
  const results = Object.entries(await meetHostile(t))
  assert.deepEqual(
    results.filter(
      ([, { outcome, allowed, chars }]) => !allowed.includes(outcome) || chars > 12_000_000,
    ),
    [],
  )
})

test('a table of 50,000 rows by 10 columns is read whole, under a cap of 1 GiB', async (t) => {
  const row = (n) =>
    `  <tr>\n${times(10, (column) => `    <td class="n"><span>${n}.${column}</span></td>\n`)}  </tr>\n`
  const page = site(
    'Readings',
    `<h1>Readings</h1><table><tr>${times(10, (column) => `<th>C${column}`)}${times(50_000, row)}</table>`,
  )
  for (const mode of ['main', 'full']) {
    const { markdown } = await open(t).convert(page, { mode })
    const rows = markdown
      .split('\n')
      .filter((line) => line.startsWith('|'))
      .slice(2)
    assert.equal(rows.length, 50_000)
    assert.equal(
      rows.findIndex((line, n) => line !== `|${times(10, (column) => ` ${n}.${column} |`)}`),
      -1,
    )
    assert.equal(markdown.includes('CLUTTER menu'), mode === 'full')
  }
  const { url } = await serve(t, { '/': page })
  const { stdout, stderr } = await runCapped('-d 1048576', {
    settings: { fetch: { allowHosts: ['127.0.0.1'] } },
    fetch: { url, source: 'http' },
  })
  assert.match(stdout, /"outcome":"read"/, stderr)
})

test('a PDF that inflates too far says so, whether in one page, over many or in a form', async (t) => {
  const page = (mib) => flate(textAt(72, 700, prose(1, 1)) + ' '.repeat(mib << 20))
  const read = (pages, forms) =>
    open(t).convert(pdf(pages, { filter: '/Filter /FlateDecode', forms }))
  assert.match((await read([page(4), page(4)])).markdown, /Page 1 -->\s+\S[^]*Page 2 -->\s+\S/)
  for (const [pages, forms] of [[[page(16)]], [Array(4).fill(page(4))], [[page(0)], [page(16)]]]) {
    await assert.rejects(read(pages, forms), {
      code: 'WEB_UNSUPPORTED_CONTENT_TYPE',
      message: /inflates/,
    })
  }
})

test('below that limit, a PDF is stopped by its cap on memory or on CPU time, and says which', async (t) => {
  const filter = '/Filter /FlateDecode'
  const crowded = pdf([flate(textAt(72, 700, 'W'.repeat(4_000_000), { size: 0.0001 }))], { filter })
  for (const [file, message] of [
    [crowded, /far more memory/],
    [endlessPdf(0), /takes too long/],
  ]) {
    await assert.rejects(open(t).convert(file), { code: 'WEB_UNSUPPORTED_CONTENT_TYPE', message })
  }
})

test('links that would outweigh their page lose their addresses, not their text, with a note', async (t) => {
  const { markdown, notes } = await openLocal(t).convert(
    `${'<a href=x>y</a> '.repeat(3000)}<a href=x>Last</a>`,
    { url: `https://site.example/${'b'.repeat(1900)}/`, mode: 'full' },
  )
  assert.match(markdown, /^\[y\]\(https:[^]* y Last$/)
  assert.match(notes.join(), /addresses of later links are left out/)
})

test('a gateway that floods in place of an answer is given up, with the reason', async (t) => {
  const flood = JSON.stringify({
    type: 'event',
    event: 'noise',
    payload: { text: 'x'.repeat(1 << 20) },
  })
  const gateway = await startMockGateway()
  t.after(gateway.close)
  const uplink = open(t, { jiuwen: { gatewayURL: gateway.url } })
  await collect(uplink.chat({ sessionId: 's', text: 'one' }))
  gateway.server.on('connection', (socket) => Array.from({ length: 40 }, () => socket.send(flood)))
  await assert.rejects(collect(uplink.chat({ sessionId: 's', text: 'two' })), {
    code: 'JIUWEN_DISCONNECTED',
    message: /sent too much/,
  })
})

test('a body that stalls or drips ends at its deadline', async (t) => {
  const drip = (_, response) => {
    const timer = setInterval(() => response.write('x'), 20)
    response.on('close', () => clearInterval(timer))
  }
  const server = await serve(t, {
    '/stall': (_, response) => response.write('<p>Start'),
    '/drip': drip,
  })
  for (const path of ['/stall', '/drip'])
    await assert.rejects(openLocal(t, { timeoutMs: 400 }).fetch({ url: server.url + path }), {
      code: 'WEB_FETCH_TIMEOUT',
    })
})

test('cancelling ends the reader of a PDF', async (t) => {
  const readers = () =>
    processesWith('dsh-uplink-reader').filter(({ parent }) => parent === process.pid)
  const stop = new AbortController()
  const reading = assert.rejects(
    openLocal(t).convert(endlessPdf(), { contentType: 'application/pdf' }, stop),
    { code: 'WEB_ABORTED' },
  )
  const [{ pid }] = await until(() => readers().length > 0 && readers())
  // A stopped process never ends by itself.
  process.kill(pid, 'SIGSTOP')
  stop.abort()
  await reading
  await until(() => readers().every(({ command }) => command.includes('defunct')))
})
