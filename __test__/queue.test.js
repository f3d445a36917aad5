/** Small work never waits behind big work. The order of the answers is tested, not their times. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Engine } from '../lib/engine.js'
import { until } from './support/index.js'
import { prose, times } from './support/pages.js'
import { pdf, textAt } from './support/pdf.js'
import { serve } from './support/servers.js'

test('a small page, and find on a kept one, overtake thirty large PDFs', async (t) => {
  const asPdf = (pages) => ({ headers: { 'content-type': 'application/pdf' }, body: pdf(pages) })
  const page = times(50, (line) => textAt(40, 750 - 14 * line, prose(line, 1)))
  const site = await serve(t, {
    '/large': asPdf(Array(600).fill(page)),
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
      () => {},
    )
  await until(() => finished > 0)
  const [small, found] = await Promise.all([read('/small'), read('/kept', { find: 'tide' })])
  assert.deepEqual([small.markdown, /tide table/.test(found.markdown)], ['Small', true])
  assert.ok(finished < 15, `${finished} PDFs came first`)
})
