/** Files on this machine: `read()` and the tool `read_document`. */
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { statSync, utimesSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { open, openLocal, openTools, setEnv, tempFolder } from './support/index.js'
import { docxParts, zip } from './support/packages.js'
import { pdf, SCAN, textAt } from './support/pdf.js'
import { png } from './support/pictures.js'
import { redirect, serve } from './support/servers.js'

function saved(name, content, folder = tempFolder()) {
  writeFileSync(join(folder, name), content)
  return join(folder, name)
}

test('a document is read, by page and as a picture, and its notes name the tool for files', async (t) => {
  const uplink = open(t)
  const path = saved('report.pdf', pdf([textAt(72, 700, 'First'), textAt(72, 700, 'Second'), SCAN]))
  const page = await uplink.read({ path: `${path}#page=2` })
  assert.deepEqual(
    [page.source, page.path, page.url, page.pages],
    ['file', path, pathToFileURL(path).href, 3],
  )
  assert.match(page.markdown, /^<!-- Page 2 -->\n\nSecond\n\n$/)
  assert.match(page.notes[0], /call read_document with mode "image" and the path ending in #page=3/)
  assert.match(
    (await uplink.read({ path: `${path}#page=3`, mode: 'image' })).notes[0],
    /page 3 of 3/,
  )
  assert.equal(
    (await uplink.read({ path: saved('a.png', png(4, 3)), mode: 'image' })).image.mediaType,
    'image/png',
  )
  const word = saved('no-extension', zip(docxParts('<w:p><w:r><w:t>Tides</w:t></w:r></w:p>')))
  assert.equal((await uplink.read({ path: word })).markdown, 'Tides')
})

test('a path works as people type it, and a name with such marks stays a name', async (t) => {
  const uplink = open(t)
  const folder = tempFolder()
  setEnv(t, { HOME: folder, USERPROFILE: folder })
  const path = saved('年度 报告.txt', 'one\ntwo\n', folder)
  const typed = [
    `"${path}"`,
    ` “${path}” `,
    '~/年度 报告.txt',
    '~\\年度 报告.txt',
    path.replaceAll('/', '\\'),
    pathToFileURL(path).href,
    relative('.', path),
  ]
  for (const one of typed) {
    assert.equal((await uplink.read({ path: one })).markdown, 'one\ntwo\n', one)
    assert.equal((await uplink.read({ path: `${one.trim()}#L2` })).markdown, 'two\n', one)
  }
  assert.equal((await uplink.read({ path: `${path}:2` })).markdown, 'two\n')
  const marked = saved('C# 100%20.txt', 'one\nsharp\n', folder)
  assert.equal((await uplink.read({ path: `${marked}#L2` })).markdown, 'sharp\n')
})

test('a changed file is never answered from the cache, even with its old size and time', async (t) => {
  const uplink = open(t)
  const path = saved('a.txt', 'old text, and more of it')
  const { atime, mtime } = statSync(path)
  const { nextOffset } = await uplink.read({ path, maxChars: 10 })
  writeFileSync(path, 'new text, and less of it')
  utimesSync(path, atime, mtime)
  const { markdown, notes } = await uplink.read({ path, offset: nextOffset })
  assert.equal(markdown, 'and less of it')
  assert.match(notes[0], /has changed/)
})

test('what cannot be read says why', async (t) => {
  const uplink = open(t, { fetch: { maxBytes: 2000 } })
  const folder = tempFolder()
  const cases = [
    [{ path: join(folder, 'none.pdf#page=2') }, 'UPLINK_FILE_NOT_FOUND', /no file .*none\.pdf\. /],
    [{ path: 'a\0b' }, 'UPLINK_FILE_NOT_FOUND', /no file/],
    [{ path: '""' }, 'UPLINK_FILE_NOT_FOUND', /no file/],
    [{ path: folder }, 'UPLINK_FILE_UNREADABLE', /is a folder/],
    [{ path: saved('big.log', 'x'.repeat(2001)) }, 'WEB_FETCH_TOO_LARGE', /over 2000 bytes/],
    [{ path: 'https://example.com/a.pdf' }, 'WEB_INVALID_ARGUMENT', /call web_read/],
    [{ path: `${saved('a.txt', 'one\n')}#L2` }, 'WEB_INVALID_ARGUMENT', /has 1 lines/],
    [{ path: 'a.txt', mode: 'site' }, 'WEB_INVALID_ARGUMENT', /no mode "site"/],
    [{ path: 'a.txt', encoding: 'gbk' }, 'WEB_INVALID_ARGUMENT', /Did you mean charset/],
    [{ path: 'a.txt', charset: 'ansi' }, 'WEB_INVALID_ARGUMENT', /gbk/],
  ]
  if (process.platform !== 'win32') {
    execFileSync('mkfifo', [join(folder, 'pipe')])
    cases.push([{ path: join(folder, 'pipe') }, 'UPLINK_FILE_UNREADABLE', /no regular file/])
  }
  for (const [request, code, message] of cases)
    await assert.rejects(uplink.read(request), { code, message })
})

test('a local page loads nothing, and keeps its links as they are written', async (t) => {
  const site = await serve(t, {})
  const uplink = openLocal(t, { cdpEnabled: true })
  const pages = [
    `<meta http-equiv=refresh content="0;url=${site.url}/next"><a href="other.html">Other</a>`,
    `<embed type=application/pdf src="${site.url}/a.pdf"><link rel=stylesheet href="${site.url}/a.css">`,
    `<div id=root></div><script src="${site.url}/app.js"></script>`,
  ].map((html) => saved('a.html', `<!doctype html><title>Dock</title>${html}`))
  const [refresh, embed, shell] = await Promise.all(pages.map((path) => uplink.read({ path })))
  assert.equal(refresh.markdown, '[Other](other.html)')
  assert.match(refresh.notes.join(), /\/next/)
  assert.match(embed.markdown, /a\.pdf/)
  assert.match(shell.notes.join(), /until its scripts run/)
  await assert.rejects(uplink.read({ path: pages[2], mode: 'image' }), /only a picture or a PDF/)
  assert.equal(site.requests.length, 0)
})

test('nothing that takes a URL reads the disk, and a path is pointed to the tool for files', async (t) => {
  const path = saved('secret.txt', 'SECRET')
  const { href } = pathToFileURL(path)
  const site = await serve(t, {
    '/redirect': redirect(href),
    '/refresh': `<meta http-equiv=refresh content="0;url=${href}"><p>Moving`,
    '/embed': `<embed type=application/pdf src="${href}">`,
  })
  const tools = openTools(t, { fetch: { allowHosts: ['127.0.0.1'], cdpEnabled: false } })
  const outcome = (name, input) => tools.call(name, input).catch(({ message }) => message)
  for (const url of [
    path,
    href,
    `"${path}"`,
    'C:\\Users\\lin\\a.docx',
    '~/a.pdf',
    './a.md',
    'docs\\a.md',
    '报告.docx',
  ]) {
    assert.match(await outcome('web_read', { url }), /cannot be used.*call read_document/, url)
    assert.match(
      await outcome('web_research', { question: 'secret', urls: [url] }),
      /call read_document/,
      url,
    )
  }
  for (const route of ['/redirect', '/refresh', '/embed'])
    assert.doesNotMatch(
      await outcome('web_read', { url: site.url + route }),
      /SECRET|read_document/,
      route,
    )
})

test('the call that reads on keeps maxChars, member and charset', async (t) => {
  const tools = openTools(t)
  const rows = Buffer.from('c3fbb3c62c310a'.repeat(30), 'hex')
  let input = {
    file_path: saved('a.zip', zip({ 'a.log': rows })),
    member: 'a.log',
    charset: 'gbk',
    maxChars: 50,
  }
  const texts = []
  while (input) {
    texts.push(await tools.call('read_document', input))
    input = JSON.parse(/To read on, call read_document (.*)$/.exec(texts.at(-1))?.[1] ?? 'null')
  }
  assert.deepEqual(
    texts.map((text) => text.match(/名称,1/g).length),
    [10, 10, 10],
  )
  assert.match(texts[1], /Lines 11 to 20 of 30\./)
})
