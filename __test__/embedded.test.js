/** Pages whose content is somewhere else: in a file that they embed, or where a script leads. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openLocal } from './support/index.js'
import { prose, times } from './support/pages.js'
import { pdf, textAt } from './support/pdf.js'
import { serve } from './support/servers.js'

const notice = (file, text = '') =>
  `<h1>Notice of new dues</h1><p>2024-05-20</p>${text}<embed src="${file}">`
const PDF = {
  headers: { 'content-type': 'application/pdf' },
  body: pdf([
    textAt(72, 700, 'The dues rise in June.'),
    textAt(72, 600, 'A berth costs 45 euros.'),
  ]),
}

test('an embedded file', async (t) => {
  const other = await serve(t, { '/dues.pdf': PDF })
  const site = await serve(t, {
    '/dues.pdf': PDF,
    '/notice': notice('dues.pdf'),
    '/article': notice(
      'dues.pdf',
      times(6, (n) => `<p>${prose(n, 6)}</p>`),
    ),
    '/lost': notice('lost.pdf'),
    '/private': notice(`${other.url}/dues.pdf`),
    '/moved': '<p>This page has moved.<script>location.href = "/notice"</script>',
  })
  const uplink = openLocal(t, { allowHosts: [`127.0.0.1:${site.port}`] })
  const read = (path) => uplink.fetch({ url: site.url + path })

  await t.test('follows the text of a page that only presents it, with its pages', async () => {
    const { markdown, notes } = await read('/notice')
    assert.match(
      markdown,
      /^# Notice[^]*\[Embedded file\]\(.*dues\.pdf\)[^]*rise in June[^]*45 euros/,
    )
    assert.match(notes.join(), /followed by that of the file.*dues\.pdf$/)
    assert.match(
      (await read('/notice#page=2')).markdown,
      /^<!-- Page 2 -->\s+A berth costs 45 euros\.\s*$/,
    )
  })

  await t.test('is only a link in an article', async () => {
    const { markdown, notes } = await read('/article')
    assert.deepEqual([markdown.endsWith('dues.pdf)'), notes], [true, []])
  })

  await t.test(
    'that is missing, or that the guard refuses, leaves the page with a note',
    async () => {
      assert.match((await read('/lost')).notes.join(), /only the link is here.*HTTP 404/)
      assert.match((await read('/private')).notes.join(), /only the link is here.*Refused to fetch/)
      assert.equal(other.requests.length, 0)
    },
  )

  await t.test('is reached through a script that only redirects, with no browser', async () => {
    const { url, markdown } = await read('/moved')
    assert.deepEqual([url, /45 euros/.test(markdown)], [`${site.url}/notice`, true])
  })
})
