/** What the binding adds to a conversion. The converter's own tests are in crates/document. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { open } from './support/index.js'

test('a string is not decoded again, and bytes are', async (t) => {
  const html = '<meta charset=latin1><title> é </title><p>é'
  for (const body of [html, Buffer.from(html, 'latin1')])
    assert.deepEqual(await open(t).convert(body), { title: 'é', markdown: 'é' })
  await assert.rejects(open(t).convert(7), { code: 'WEB_INVALID_ARGUMENT' })
})

test('4,096 nested elements convert, and more are refused by name', async (t) => {
  for (const tag of ['div', 'blockquote', 'span']) {
    assert.match((await open(t).convert(`${`<${tag}>`.repeat(4094)}deep`)).markdown, /deep$/)
    for (const count of [4095, 100_000]) {
      await assert.rejects(open(t).convert(`<${tag}>`.repeat(count)), {
        code: 'WEB_FETCH_TOO_LARGE',
        message: /4096 nested/,
      })
    }
  }
})

test('the event loop runs while a page converts', async (t) => {
  let turns = 0
  const timer = setInterval(() => turns++, 0)
  await open(t).convert('<p>word <b>bold</b></p>'.repeat(200_000))
  clearInterval(timer)
  assert.ok(turns > 1)
})
