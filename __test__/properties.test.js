/** Rules that hold for any page. The inputs are random, from a fixed seed. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { open, openLocal } from './support/index.js'
import { prose, site, times } from './support/pages.js'
import { escapeHtml, random } from './support/random.js'
import { serve } from './support/servers.js'

const { below, pick } = random(8)

test('code survives any highlighter, in both modes', async (t) => {
  const uplink = open(t)
  const TOKENS = [
    'x',
    ' ',
    '  ',
    '\t',
    '```',
    '`',
    '<b>',
    '&amp;',
    '*a*',
    '_',
    '|',
    '\\',
    '# ',
    '[a](b)',
    '李',
    '😀',
    '1',
    '~~~',
    '$',
  ]
  const coloured = (tokens) =>
    tokens
      .map((token) =>
        below(2) ? `<span class="tok">${escapeHtml(token)}</span>` : escapeHtml(token),
      )
      .join('')
  const LAYOUTS = [
    (lines) => `<pre><code>${lines.join('\n')}</code></pre>`,
    (lines) => `<pre>${lines.join('<br>')}</pre>`,
    (lines) =>
      `<pre><button>Copy</button><code>${lines.map((line) => `<div class="line">${line}</div>`).join('')}</code></pre>`,
    (lines) =>
      `<pre>${lines.map((line, n) => `<span class="line"><span class="ln">${n + 1}</span>${line}\n</span>`).join('')}</pre>`,
    (lines) => `<pre>${lines.map((line) => `<code>${line || '<br>'}</code>`).join('')}</pre>`,
    (lines) =>
      `<pre>${lines.map((line, n) => `<div class="flex"><span class="w-6">${n + 7}</span><span>${line}</span></div>`).join('')}</pre>`,
    (lines) =>
      `<div><div>${times(lines.length, (n) => `<div>${n + 1}</div>`)}</div><pre>${lines.join('\n')}</pre></div>`,
    (lines) =>
      `<code style="white-space: pre">${lines.map((line) => `<span>${line}</span>`).join('\n')}</code>`,
    (lines) =>
      `<table><tr><td class="gutter"><pre>${times(lines.length, (n) => `${n + 1}\n`)}</pre><td class="code"><pre>${lines.join('\n')}</pre></table>`,
  ]
  for (let round = 0; round < 300; round++) {
    const middle = Array.from({ length: below(6) }, () =>
      Array.from({ length: below(6) }, () => pick(TOKENS)),
    )
    const lines = [['first'], ...middle, ['last']]
    const html = site(
      'Guide',
      `<article><h1>Guide</h1><p>${prose(1)}</p>${pick(LAYOUTS)(lines.map(coloured))}<p>${prose(2)}</p></article>`,
    )
    const { markdown } = await uplink.convert(html, { mode: pick(['main', 'full']) })
    const [, fence, code] = /^(`{3,})\n([^]*?)\n\1$/m.exec(markdown) ?? []
    const exact = lines.map((tokens) => tokens.join('')).join('\n')
    assert.equal(code, exact, html)
    assert.ok(!code.includes(fence))
  }
})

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
