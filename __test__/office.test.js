/** Office files through the addon. The tests of their conversion are in crates/reader/tests. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { open, openLocal } from './support/index.js'
import { compoundFile, pptxParts, xls, zip } from './support/packages.js'
import { prose } from './support/pages.js'
import { serve } from './support/servers.js'

const shape = (text, type) =>
  `<p:sp><p:nvSpPr><p:nvPr>${type ? `<p:ph type="${type}"/>` : ''}</p:nvPr></p:nvSpPr><p:txBody><a:p><a:r><a:t>${text}</a:t></a:r></a:p></p:txBody></p:sp>`

test('a download is read by its bytes alone', async (t) => {
  const body = xls('潮高', [
    ['Port', 'Height'],
    ['Eastport', 4.1],
  ])
  const headers = { 'content-type': 'application/octet-stream' }
  const site = await serve(t, { '/download': { headers, body } })
  const { markdown, notes } = await openLocal(t).fetch({ url: `${site.url}/download` })
  assert.equal(markdown, '## 潮高\n\n| Port | Height |\n| --- | --- |\n| Eastport | 4.1 |')
  assert.deepEqual(notes, [])
})

test('a long document has windows, find and a fragment for each slide', async (t) => {
  const deck = zip(
    pptxParts(
      Array.from({ length: 40 }, (_, n) => ({
        shapes:
          shape(`Part ${n}`, 'title') + shape(n === 31 ? 'The sluice opens at dawn.' : prose(n)),
      })),
    ),
  )
  const uplink = openLocal(t)
  const { url } = await serve(t, { '/': { body: deck } })
  let joined = ''
  for (let offset = 0; offset !== undefined;) {
    const window = await uplink.fetch({ url, offset, maxChars: 2000 })
    joined += window.markdown
    offset = window.nextOffset
  }
  assert.equal(joined, (await uplink.convert(deck)).markdown)
  assert.match(
    (await uplink.fetch({ url, find: 'sluice' })).markdown,
    /Slide 32: Part 31[^]*opens at dawn/,
  )
  assert.match((await uplink.fetch({ url: `${url}/#slide=12` })).markdown, /^## Slide 12/)
})

test('a file is refused with its code and its cause, and the next is read', async (t) => {
  const uplink = open(t)
  for (const [file, message] of [
    [compoundFile('EncryptedPackage', Buffer.from('locked')), /needs a password/],
    [compoundFile('Drawing', Buffer.from('shapes')), /holds no document/],
    [compoundFile('WordDocument', Buffer.from('rubbish')), /Office document is broken/],
  ]) {
    await assert.rejects(uplink.convert(file), { code: 'WEB_UNSUPPORTED_CONTENT_TYPE', message })
    assert.equal((await uplink.convert('<p>Alive')).markdown, 'Alive')
  }
})
