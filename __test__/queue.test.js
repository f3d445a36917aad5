/** Small work never waits behind big work. The order of the answers is tested, not their times. */
import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { test } from 'node:test'
import { Engine } from '../lib/engine.js'
import { openLocal, until } from './support/index.js'
import { docxParts, zip } from './support/packages.js'
import { prose } from './support/pages.js'
import { endlessPdf } from './support/pdf.js'
import { processesWith } from './support/processes.js'
import { serve } from './support/servers.js'

const readers = () =>
  processesWith('dsh-uplink-reader').filter(({ parent }) => parent === process.pid)

/**
 * Waits for the readers of a queue and of its express slot, and pauses them. A paused reader never
 * ends, so no other job can be next in that queue.
 */
async function pauseReaders() {
  for (const { pid } of await until(() => readers().length >= 3 && readers()))
    process.kill(pid, 'SIGSTOP')
}

test('a small page, and find on a kept one, overtake thirty large PDFs', async (t) => {
  const site = await serve(t, {
    '/large': { headers: { 'content-type': 'application/pdf' }, body: endlessPdf() },
    '/small': '<p>Small',
    '/kept': `<p>${prose(1)}<p>The tide table`,
  })
  const engine = new Engine()
  engine.configure({ fetch: { allowHosts: ['127.0.0.1'] } })
  t.after(() => engine.close())
  const read = (path, more) => engine.run((call) => call.fetch({ url: site.url + path, ...more }))
  await read('/kept')
  let finished = 0
  for (let n = 0; n < 30; n++)
    read(`/large?${n}`).then(
      () => finished++,
      () => finished++,
    )
  await pauseReaders()
  await until(() => site.requests.length === 31)
  const [small, found] = await Promise.all([read('/small'), read('/kept', { find: 'tide' })])
  assert.deepEqual([small.markdown, /tide table/.test(found.markdown)], ['Small', true])
  assert.equal(finished, 0, 'no PDF came first')
})

test('a DOCX of 110 KB overtakes long PDFs that fill every place in its queue', async (t) => {
  const long = endlessPdf()
  const docx = zip({
    ...docxParts('<w:p><w:r><w:t>Tide table</w:t></w:r></w:p>'),
    'docProps/padding.bin': randomBytes(110_000),
  })
  const uplink = openLocal(t)
  const stop = new AbortController()
  t.after(() => stop.abort())
  for (let n = 0; n < 8; n++)
    uplink.convert(long, { contentType: 'application/pdf' }, stop).catch(() => {})
  await pauseReaders()
  const converting = uplink.convert(
    docx,
    { contentType: 'application/octet-stream' },
    { signal: AbortSignal.timeout(60_000) },
  )
  assert.equal((await converting).markdown, 'Tide table')
})
