/** Rules that hold for any page. The inputs are random, from a fixed seed. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openLocal } from './support/index.js'
import { prose } from './support/pages.js'
import { random } from './support/random.js'
import { serve } from './support/servers.js'

const { below, pick } = random(8)

test('any bytes give valid Unicode, in every window', async (t) => {
  const PIECES = [
    '<p>',
    '<pre>',
    '</pre>',
    '<td>',
    '<table>',
    '<a href=',
    '>',
    '<title>',
    '</title>',
    '&#xD800;',
    '&#xDFFF;',
    '&#x110000;',
    '&#0;',
    '😀',
    '𠮷',
    '李',
    'é',
    'word ',
    '\n',
  ]
  const BROKEN = ['eda080', 'f09f98', 'c0af', 'ff', '8f', '81'].map((hex) =>
    Buffer.from(hex, 'hex'),
  )
  const page = () =>
    Buffer.concat([
      Buffer.from(`<p>${prose(1, 1)}`),
      ...Array.from({ length: 60 }, () => (below(8) ? Buffer.from(pick(PIECES)) : pick(BROKEN))),
    ])
  const routes = Object.fromEntries(
    Array.from({ length: 80 }, (_, n) => [
      `/${n}`,
      {
        headers: {
          'content-type': `text/html; charset=${pick(['utf-8', 'gbk', 'shift_jis', 'utf-16le'])}`,
        },
        body: page(),
      },
    ]),
  )
  const { url } = await serve(t, routes)
  const uplink = openLocal(t)
  for (const path of Object.keys(routes)) {
    const request = { url: url + path, mode: pick(['main', 'full', 'raw']) }
    const whole = await uplink.fetch(request)
    let joined = ''
    for (let offset = 0; offset !== undefined;) {
      const { markdown, nextOffset } = await uplink.fetch({
        ...request,
        offset,
        maxChars: 20 + below(20),
      })
      assert.ok(markdown.isWellFormed(), path)
      ;[joined, offset] = [joined + markdown, nextOffset]
    }
    assert.deepEqual([joined, joined.length], [whole.markdown, whole.totalChars])
  }
})
