/** The manual's examples and links. support/docs/examples.js says how each kind of block is run. */
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { root } from '../scripts/lib/run.js'
import { NOT_RUN, testExamples } from './support/docs/examples.js'
import { anchorsOf, blocksOf, linksOf, MANUAL } from './support/docs/markdown.js'
import { matches, updated } from './support/docs/output.js'

test('each example prints what its page shows', { concurrency: 3 }, (t) => testExamples(t))

test('each block that is not run still exists, and has a reason', () => {
  for (const { page, contains, reason } of NOT_RUN) {
    const found = blocksOf(page).filter(({ value }) => value.includes(contains))
    assert.equal(found.length, 1, `${page}: ${contains}`)
    assert.ok(reason)
  }
})

test('each relative link leads to a file, and to a heading in it', () => {
  const anchors = {}
  const isBroken = (page, link) => {
    const [path, anchor] = link.split('#').map(decodeURIComponent)
    const target = path ? join(dirname(page), path) : page
    if (!existsSync(join(root, target))) return true
    if (!anchor || !target.endsWith('.md')) return false
    return !(anchors[target] ??= anchorsOf(target)).includes(anchor)
  }
  const broken = [...MANUAL, 'CONTRIBUTING.md', 'CHANGELOG.md'].flatMap((page) =>
    linksOf(page)
      .filter((link) => !/^[a-z]+:/i.test(link) && isBroken(page, link))
      .map((link) => `${page}: ${link}`),
  )
  assert.deepEqual(broken, [])
})

test('only an ellipsis stands for lines that a page leaves out', () => {
  const actual = ['a', 'b', 'c', 'd']
  assert.ok(matches(['a', '...', 'd'], actual))
  assert.ok(matches(['...', 'b', '...'], actual))
  for (const shown of [[], ['a', 'b', 'c'], ['b', '...'], ['a', '...', 'c'], ['.', '...']])
    assert.ok(!matches(shown, actual), String(shown))
  assert.deepEqual(updated(['x', 'y', '...', 'z'], actual), ['a', 'b', '...', 'd'])
})
