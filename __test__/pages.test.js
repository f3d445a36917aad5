/**
 * Whole pages beside their Markdown, so that a change of behaviour shows as a diff.
 * `UPDATE_PAGES=1` rewrites the Markdown.
 */
import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { test } from 'node:test'
import { open } from './support/index.js'

for (const kind of ['article', 'thread', 'reference', 'contents', 'catalogue', 'chinese-blog']) {
  test(`the whole of ${kind}.html`, async (t) => {
    const file = (ending) => new URL(`pages/${kind}.${ending}`, import.meta.url)
    const html = readFileSync(file('html'), 'utf8')
    const [, url] = /rel="canonical" href="(.+?)"/.exec(html)
    const { markdown, notes = [] } = await open(t).convert(html, { url })
    const written = `${[...notes.map((note) => `<!-- Note: ${note} -->`), markdown].join('\n\n')}\n`
    if (process.env.UPDATE_PAGES) writeFileSync(file('md'), written)
    assert.equal(written, readFileSync(file('md'), 'utf8').replaceAll('\r\n', '\n'))
  })
}
