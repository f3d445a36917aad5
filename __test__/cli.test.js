import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { exec, tempFolder } from './support/index.js'
import { serve } from './support/servers.js'
import { startTavily } from './support/tavily.js'

const cli = (...args) =>
  exec(process.execPath, [fileURLToPath(new URL('../lib/cli/index.js', import.meta.url)), ...args])

test('fetch prints Markdown or JSON, and then exits', async (t) => {
  const site = await serve(t, { '/': '<h1>Hi</h1><pre>\x1b[2Jclear</pre>' })
  const plain = await cli('fetch', site.url, '--allow-host', '127.0.0.1')
  assert.deepEqual(plain, {
    code: 0,
    stdout: '# Hi\n\n```\nclear\n```\n',
    stderr: `${site.url}/ (HTTP 200, http)\n`,
  })
  const { stdout } = await cli(
    'fetch',
    site.url,
    '--allow-host=127.0.0.1',
    '--json',
    '--max-chars',
    '6',
  )
  assert.equal(JSON.parse(stdout).nextOffset, 6)
})

test('search joins its words', async (t) => {
  const tavily = await startTavily(t)
  const { stdout } = await cli(
    'search',
    '北京',
    'weather',
    '--max-results',
    '1',
    '--base-url',
    tavily.url,
  )
  assert.equal(
    stdout,
    'About 北京 weather.\n\n1. Result 0\n   https://site.example/0\n   Snippet 0\n',
  )
})

test('help, misuse and failure have their own exit codes', async (t) => {
  const site = await serve(t, {})
  const [help, bare, unknown, blocked, json] = await Promise.all([
    cli('--help'),
    cli(),
    cli('fetch', '--nope'),
    cli('fetch', site.url),
    cli('fetch', site.url, '--json'),
  ])
  assert.deepEqual(
    [help, bare, unknown, blocked, json].map(({ code }) => code),
    [0, 2, 2, 1, 1],
  )
  assert.match(help.stdout, /dsh-uplink search WORDS/)
  assert.match(blocked.stderr, /--allow-host/)
  assert.equal(JSON.parse(json.stdout).error.code, 'WEB_BLOCKED_URL')
})

test("notes and errors name the command's own flags, and never a tool", async (t) => {
  const prose = (topic) => `<p>${`A sentence about the ${topic} of the harbour. `.repeat(20)}</p>`
  const site = await serve(t, {
    '/': `<title>Harbour</title><article><h1>Harbour</h1>${prose('tides')}</article>
      <footer id="legal"><p>Moorings are let by the year.</p></footer>`,
    '/chart.png': (request, response) =>
      response.writeHead(200, { 'content-type': 'image/png' }).end('\x89PNG\r\n\x1a\n', 'latin1'),
    '/members': (request, response) =>
      response.writeHead(401, { 'content-type': 'text/html' }).end('<p>Please sign in.</p>'),
  })
  const allowed = ['--allow-host', '127.0.0.1']
  for (const [args, expected] of [
    [['fetch', `${site.url}/#legal`], /To get it, pass --mode full\./],
    [['fetch', site.url, '--find', 'lighthouse'], /or read without --find\./],
    [['fetch', site.url, '--find', 'tides', '--max-chars', '90'], /cut to fit --max-chars\./],
    [['fetch', site.url, '--max-chars', '0'], /--max-chars must be /],
    [['fetch', site.url, '--source', 'http', '--wait-for', 'p'], /--wait-for needs the browser/],
    [['fetch', `${site.url}/chart.png`], /run `dsh-uplink fetch --mode image --json`/],
    [['fetch', `${site.url}/members`], /You can run `dsh-uplink login \S+`, .* as --signed-in/],
    [['research', 'tides', '--url', site.url], /More: dsh-uplink fetch URL --offset \d+ /],
    [['search', 'tides', '--engine', 'searxng'], /You can set --searxng-url\. .* --engine /],
  ]) {
    const { stdout, stderr } = await cli(...args, ...(args[0] === 'search' ? [] : allowed))
    assert.match(stdout + stderr, expected)
    assert.doesNotMatch(stdout + stderr, /web_(read|fetch)|maxChars|mode "|[Tt]he user/)
  }
})

test('read prints a file, its end, or a window whose header goes with the notes', async () => {
  const path = join(tempFolder(), '船 只.csv')
  writeFileSync(path, 'name,depth\nAda,4\nBo,5\nCy,6\n')
  assert.equal((await cli('read', path, '--offset', '-5')).stdout, 'Cy,6\n\n')
  const { stdout, stderr } = await cli('read', path, '--offset', '11', '--max-chars', '9')
  assert.equal(stdout, 'Ada,4\n\n')
  assert.match(
    stderr,
    /Lines 2 to 2 of 4\.\n.*header is:\nname,depth\nTo read on: --offset 17 --max-chars 9\n$/,
  )
  assert.match((await cli('fetch', path)).stderr, /run `dsh-uplink read`/)
  assert.match((await cli('read', path, '--source', 'cdp')).stderr, /read has no flag --source/)
  writeFileSync(path, Buffer.from('c3fbb3c6', 'hex'))
  assert.match((await cli('read', path)).stderr, /run `dsh-uplink read --charset gbk`/)
  assert.equal((await cli('read', path, '--charset', 'GBK')).stdout, '名称\n')
})

test('the command that research prints reads the passage, in each style of links', async (t) => {
  const links = '<p>The <a href="/dues/by/the/year">dues</a> are paid at the office.</p>'.repeat(40)
  const fact = 'The sluice opens at noon.'
  const site = await serve(t, { '/': `<main><h1>Port</h1>${links}<h2>Gates</h2><p>${fact}</main>` })
  for (const style of ['absolute', 'short', 'none']) {
    const flags = ['--url', site.url, '--link-style', style, '--allow-host', '127.0.0.1']
    const { stdout } = await cli('research', 'sluice', ...flags)
    const [, more] = /^More: dsh-uplink fetch URL (.*)/m.exec(stdout)
    assert.equal((await cli('fetch', site.url, ...more.split(' '))).stdout, `${fact}\n`, style)
  }
})
