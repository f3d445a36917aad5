import assert from 'node:assert/strict'
import { test } from 'node:test'
import { open, openLocal } from './support/index.js'
import { serve } from './support/servers.js'

const RSS = `<?xml version="1.0"?><rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>Harbour news</title>
  <item><title>Wall &amp; quay</title><link>https://port.example/news/wall</link><pubDate>Thu, 09 Jan 2025 08:30:00 +0100</pubDate>
    <description>The wall is too low…</description><content:encoded><![CDATA[<p>The wall is too low, says the <a href="survey.pdf">survey</a>. <b>Unclosed]]></content:encoded></item>
  <item><title>Dues</title><description>&lt;p&gt;They rise by 3%.&lt;/p&gt;</description></item></channel></rss>`
const ATOM = `<feed xmlns="http://www.w3.org/2005/Atom"><title>潮汐</title><entry><id>1</id><title>a &lt;b&gt; c</title><link href="https://port.example/1"/>
  <updated>2025-01-09T07:30:00Z</updated><author><name>Ada</name></author><summary>In short.</summary><content type="html">&lt;ul&gt;&lt;li&gt;At length&lt;/li&gt;&lt;/ul&gt;</content></entry></feed>`

test('a feed has a heading, date, link and text for each entry, under any label', async (t) => {
  const expected = {
    [RSS]:
      '# Harbour news\n\n## Wall & quay\n\n2025-01-09 07:30 UTC\n\n[https://port.example/news/wall](https://port.example/news/wall)\n\nThe wall is too low, says the [survey](https://port.example/news/survey.pdf). **Unclosed**\n\n## Dues\n\nThey rise by 3%.',
    [ATOM]:
      '# 潮汐\n\n## a \\<b> c\n\n2025-01-09 07:30 UTC, Ada\n\n[https://port.example/1](https://port.example/1)\n\nIn short.\n\n- At length',
  }
  for (const [feed, markdown] of Object.entries(expected)) {
    for (const contentType of [
      'application/rss+xml',
      'text/xml',
      'text/html',
      'application/octet-stream',
    ]) {
      assert.equal((await open(t).convert(Buffer.from(feed), { contentType })).markdown, markdown)
    }
    assert.equal((await open(t).convert(feed, { mode: 'raw' })).markdown, feed)
  }
})

test('a feed is read in the charset that it declares, and as it is once decoded', async (t) => {
  const feed = (title) =>
    `<?xml version="1.0" encoding="GBK"?><rss version="2.0"><channel><title>${title}</title></channel></rss>`
  const site = await serve(t, {
    '/': {
      headers: { 'content-type': 'text/xml' },
      body: Buffer.from(feed('\xd6\xd0\xce\xc4'), 'latin1'),
    },
  })
  assert.equal((await openLocal(t).fetch({ url: site.url })).title, '中文')
  assert.equal((await open(t).convert(feed('中文'))).title, '中文')
})

test('a feed that is cut short is given as its source', async (t) => {
  const start = RSS.slice(0, RSS.indexOf('They rise') + 4)
  assert.equal((await open(t).convert(start)).markdown, start)
})

test('a notebook has its prose, its code and the text of its outputs, and no base64', async (t) => {
  const picture = 'iVBORw0KGgo'.repeat(40)
  const notebook = JSON.stringify({
    cells: [
      {
        cell_type: 'markdown',
        source: ['# Tides\n', `![Moon](data:image/png;base64,${picture})\n`, '```\n', 'left open'],
      },
      {
        cell_type: 'code',
        source: 'print("```")',
        outputs: [
          { output_type: 'stream', text: ['4.1\n', '5.2\n'] },
          {
            output_type: 'display_data',
            data: { 'image/png': picture, 'text/plain': ['<Figure>'] },
          },
          {
            output_type: 'execute_result',
            data: {
              'text/plain': '...',
              'text/html': '<table><tr><th>Port<th>Height<tr><td>Eastport<td>4.1</table>',
            },
          },
          {
            output_type: 'error',
            ename: 'KeyError',
            evalue: 'x',
            traceback: ['\x1b[0;31mKeyError\x1b[0m: x'],
          },
        ],
      },
    ],
    metadata: { language_info: { name: 'python' } },
    nbformat: 4,
  })
  for (const contentType of [
    'application/x-ipynb+json',
    'text/plain',
    'text/html',
    'application/octet-stream',
  ]) {
    assert.deepEqual(await open(t).convert(Buffer.from(notebook), { contentType }), {
      markdown:
        '# Tides\n![Moon]()\n```\nleft open\n```\n\n````python\nprint("```")\n````\n\n```output\n4.1\n5.2\n```\n\n```output\n<Figure>\n```\n\n![picture]()\n\n| Port | Height |\n| --- | --- |\n| Eastport | 4.1 |\n\n```output\nKeyError: x\n```',
      notes: ['Outputs that are pictures, and are left out: 1. Mode "raw" has them in base64.'],
    })
  }
  assert.equal((await open(t).convert(notebook, { mode: 'raw' })).markdown, notebook)
})
