/** What the release workflow must agree on with the scripts. actionlint checks its syntax. */
import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { TARGETS } from '../scripts/lib/packages.js'
import { RUST } from '../scripts/lib/release-build.js'
import { root } from '../scripts/lib/run.js'

const workflow = readFileSync(join(root, '.github/workflows/ci.yml'), 'utf8')
const every = (pattern) => [...workflow.matchAll(pattern)].map(([, found]) => found)

test('it builds each target that the main package depends on', () => {
  assert.deepEqual(every(/\{ target: ([\w-]+),/g), TARGETS)
})

test('it tests with the compiler that builds the release', () => {
  assert.deepEqual(every(/image: rust:([\d.]+)-/g), [RUST])
})

test('the files that it runs exist', () => {
  const files = every(/ ((?:__test__|scripts)\/\S+\.js)/g)
  assert.ok(files.includes('scripts/publish.js'))
  assert.deepEqual(
    files.filter((file) => !existsSync(join(root, file))),
    [],
  )
})
