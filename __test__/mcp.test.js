/** `dsh-uplink mcp`. What needs a browser is in browser/mcp.test.js. */
import assert from 'node:assert/strict'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { startEngine } from './support/engines.js'
import { exec, latch, openTools, tempFolder, until } from './support/index.js'
import { COMMAND, connect, LOCAL, REVISIONS, startBare, withBrowser } from './support/mcp.js'
import { prose } from './support/pages.js'
import { pdf, textAt } from './support/pdf.js'
import { png, readPng } from './support/pictures.js'
import { redirect, serve } from './support/servers.js'
import { FACT, manual, page, plain, question } from './support/site.js'
import { KEY, startTavily } from './support/tavily.js'

const uri = (path) => pathToFileURL(path).href
const run = (flags, env) =>
  exec(process.execPath, [...COMMAND, ...flags], { env: { ...process.env, ...env } })

function folderWith(files) {
  const folder = tempFolder()
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), content)
  }
  return folder
}

test("the tools have DSH's schemas, their hints, and no word of a tool that is not there", async (t) => {
  // Any file passes for a browser, as long as none is started.
  const { client } = await connect(t, [], { env: withBrowser(process.execPath) })
  const { tools } = await client.listTools()
  const reads = { readOnlyHint: true, destructiveHint: false, openWorldHint: true }
  assert.deepEqual(Object.fromEntries(tools.map((tool) => [tool.name, tool.annotations])), {
    web_read: reads,
    web_search: reads,
    web_research: reads,
    read_document: { ...reads, openWorldHint: false },
    web_fetch_cdp: { readOnlyHint: false, destructiveHint: true, openWorldHint: true },
  })
  const inDsh = openTools(t, { fetch: { cdpExecutable: process.execPath } }).schemas()
  for (const name of ['web_read', 'web_research', 'web_fetch_cdp']) {
    const named = (tool) => tool.name === name
    assert.deepEqual(tools.find(named).inputSchema, inDsh.find(named).parameters)
  }
  assert.doesNotMatch(JSON.stringify([tools, client.getInstructions()]), /web_fetch\b|DSH/)
  assert.equal(client.getServerVersion().name, 'dsh-uplink')
})

test('a page is read in windows of --max-chars, and a wrong call is told why', async (t) => {
  const site = await serve(t, { '/': page('Tides', `${prose(1, 40)}</p><p>${FACT}`) })
  const { text, refusal, call } = await connect(t, [...LOCAL, '--max-chars', '500'])
  let window = await text('web_read', { url: site.url })
  assert.ok(!window.includes(FACT))
  for (let next; (next = /To read on, call web_read (.*)$/.exec(window));)
    window = await text('web_read', JSON.parse(next[1]))
  assert.ok(window.includes(FACT))
  assert.match(await refusal('web_read', { url: site.url, ofset: 1 }), /Did you mean offset\?/)
  await assert.rejects(call('web_fetch', { url: site.url }), { code: -32602, message: /web_fetch/ })
})

test('a search takes its engine from the flags and its key from the environment', async (t) => {
  const tavily = await startTavily(t)
  const flags = ['--base-url', tavily.url, '--max-results', '2']
  const keyed = await connect(t, flags, { env: { TAVILY_API_KEY: KEY } })
  const found = await keyed.text('web_search', { query: 'tides' })
  assert.deepEqual(found.match(/^\d+\. /gm), ['1. ', '2. '])

  const searxng = await startEngine(t, 'searxng')
  const own = await connect(t, ['--searxng-url', searxng.settings.searxng.baseURL])
  assert.match(await own.text('web_search', { query: 'tides' }), /^1\. .*\n {3}https:/m)

  const keyless = await connect(t, ['--engine', 'brave'])
  assert.equal(
    await keyless.refusal('web_search', { query: 'tides' }),
    'There is no Brave key. The user can set the environment variable BRAVE_API_KEY to one. ' +
      'To have another engine answer then, the user can pass --engine once for each engine.',
  )
})

test('a picture and a page of a PDF come as images', async (t) => {
  const picture = { headers: { 'content-type': 'image/png' }, body: png(40, 30) }
  const site = await serve(t, { '/a.png': picture })
  const folder = folderWith({ 'a.pdf': pdf([textAt(72, 700, 'Tides')]) })
  const { call } = await connect(t, [...LOCAL, '--root', folder])
  const [words, image] = (await call('web_read', { url: `${site.url}/a.png`, mode: 'image' }))
    .content
  assert.match(words.text, /The image follows/)
  assert.deepEqual([image.type, image.mimeType, readPng(image).width], ['image', 'image/png', 40])
  const drawn = readPng((await call('read_document', { path: 'a.pdf', mode: 'image' })).content[1])
  assert.ok(drawn.height > drawn.width)
})

test('the guard refuses loopback unless a flag allows it, after a redirect too', async (t) => {
  const hidden = await serve(t, { '/': page('Hidden', FACT) })
  const allowed = await serve(t, { '/': page('Open', FACT), '/away': redirect(hidden.url) })
  const { text, refusal, call } = await connect(t, ['--allow-host', `127.0.0.1:${allowed.port}`])
  const advice = new RegExp(`add --allow-host 127.0.0.1:${hidden.port} to this server's arguments`)
  assert.ok((await text('web_read', { url: allowed.url })).includes(FACT))
  assert.match(await refusal('web_read', { url: hidden.url }), advice)
  assert.match(await refusal('web_read', { url: `${allowed.url}/away` }), advice)
  for (const where of [{ urls: [hidden.url] }, { site: hidden.url }])
    assert.match((await call('web_research', { question, ...where })).content[0].text, advice)
  const unflagged = await connect(t)
  assert.match(await unflagged.refusal('web_read', { url: hidden.url }), advice)
  assert.equal(hidden.requests.length, 0)
})

for (const [revision, mode] of Object.entries(REVISIONS)) {
  test(`${revision}: research reports its pages, and goes on reporting while one is slow`, async (t) => {
    const slow = latch()
    const routes = manual(4)
    const last = routes['/p3']
    routes['/p3'] = (_, response) =>
      slow.wait().then(() => response.writeHead(200, { 'content-type': 'text/html' }).end(last))
    const site = await serve(t, routes)
    const { call } = await connect(t, LOCAL, { mode })
    const reports = []
    const urls = [0, 1, 2, 3].map((n) => `${site.url}/p${n}`)
    const onprogress = (report) => reports.push(report)
    const result = call('web_research', { question, urls }, { onprogress })
    const { total, message } = await until(() => reports.find(({ progress }) => progress > 3))
    slow.open()
    assert.deepEqual([total, message], [4, 'Reading pages: 3 of 4'])
    assert.ok((await result).content[0].text.includes(FACT))
    assert.ok(reports.slice(1).every(({ progress }, index) => progress > reports[index].progress))
  })

  test(`${revision}: cancelling a call ends its request, and no other call`, async (t) => {
    const held = {}
    const hold = (request, response) => (held[request.url] = response)
    const site = await serve(t, { '/cancelled': hold, '/kept': hold })
    const { call, text } = await connect(t, LOCAL, { mode })
    const controller = new AbortController()
    const { signal } = controller
    const cancelled = call('web_read', { url: `${site.url}/cancelled` }, { signal })
    const kept = text('web_read', { url: `${site.url}/kept` })
    await until(() => held['/kept'] && held['/cancelled'])
    controller.abort()
    await assert.rejects(cancelled)
    await until(() => held['/cancelled'].closed)
    // Had the first request only timed out, this one would have too.
    held['/kept'].writeHead(200, { 'content-type': 'text/plain' }).end(FACT)
    assert.ok((await kept).includes(FACT))
  })

  test(`${revision}: read_document follows the client's roots as they change`, async (t) => {
    const folder = folderWith({ '年度 报告#1/潮汐.txt': 'First', 'other/b.txt': 'Second' })
    const [first, second] = [join(folder, '年度 报告#1'), join(folder, 'other')]
    const flagged = folderWith({ 'c.txt': 'Third' })
    let roots = ['https://example.org/', uri(join(folder, 'gone')), uri(first)]
    const options = { mode, roots: () => roots }
    const { client, text, refusal } = await connect(t, ['--root', flagged], options)
    const file = join(first, '潮汐.txt')
    for (const path of [file, '潮汐.txt', uri(file), `"${file}"`, `${file}#L1`])
      assert.match(await text('read_document', { path }), /First/)
    assert.match(await text('read_document', { path: 'c.txt' }), /Third/)
    assert.match(await refusal('read_document', { path: join(second, 'b.txt') }), /is outside/)

    roots = [uri(second)]
    if (mode === 'legacy') await client.sendRootsListChanged()
    assert.match(await text('read_document', { path: 'b.txt' }), /Second/)
    assert.equal(
      await refusal('read_document', { path: file }),
      `${file} is outside the allowed folders, or is a link that does not lead into them. They ` +
        `are: ${flagged}, ${second}. The user can add --root FOLDER to this server's arguments.`,
    )
  })
}

test('without a usable root, no file is read, and the refusal names the flag', async (t) => {
  const path = join(folderWith({ 'a.txt': FACT }), 'a.txt')
  const failing = () => assert.fail('The client cannot list its roots.')
  for (const roots of [undefined, () => [], () => ['file://'], failing]) {
    const { refusal } = await connect(t, [], { roots })
    assert.match(await refusal('read_document', { path }), /^No file may be read.*--root FOLDER/)
  }
})

test('no path leads out of a root, or tells whether a file outside exists', async (t) => {
  const folder = folderWith({ 'root/in.txt': 'Inside', 'root-2/there.txt': FACT })
  const [root, outside] = [join(folder, 'root'), join(folder, 'root-2')]
  symlinkSync(outside, join(root, 'folder-link'), 'junction')
  symlinkSync(root, join(folder, 'root-link'), 'junction')
  symlinkSync(join(root, 'in.txt'), join(root, 'inner-link.txt'))
  for (const name of ['there.txt', 'absent.txt']) symlinkSync(join(outside, name), join(root, name))
  const env = { HOME: folder, USERPROFILE: folder }
  const { text, refusal, call } = await connect(t, ['--root', '~/root-link'], { env })

  for (const path of [join(root, 'in.txt'), 'inner-link.txt', 'none/../in.txt', '~/root/in.txt'])
    assert.match(await text('read_document', { path }), /Inside/)
  assert.match(await refusal('read_document', { path: 'none.txt' }), /^There is no file .*none/)
  assert.match(await refusal('read_document', { path: root }), /is a folder/)

  for (const pathTo of [
    (name) => join(outside, name),
    (name) => `${join(outside, name)}#L1`,
    (name) => `${join(outside, name)}/below`,
    (name) => `../root-2/${name}`,
    (name) => `..\\root-2\\${name}`,
    (name) => `${uri(root)}/%2e%2e/root-2/${name}`,
    (name) => `~/root-2/${name}`,
    (name) => `folder-link/${name}`,
    (name) => name,
  ]) {
    const about = async (name) =>
      (await refusal('read_document', { path: pathTo(name) })).replace(name, 'NAME')
    assert.match(await about('there.txt'), /is outside the allowed folders/)
    assert.equal(await about('there.txt'), await about('absent.txt'))
  }

  const file = uri(join(outside, 'there.txt'))
  const site = await serve(t, { '/': redirect(file) })
  const web = await connect(t, [...LOCAL, '--root', root])
  assert.match(await web.refusal('web_read', { url: site.url }), /redirect/i)
  for (const [name, input] of [
    ['web_read', { url: file }],
    ['web_fetch_cdp', { url: file }],
    ['web_research', { question, urls: [file] }],
    ['web_research', { question, site: file }],
  ])
    assert.match((await call(name, input)).content[0].text, /call read_document/)
})

test('standard output has only the protocol, with the log on and after a bad line', async (t) => {
  const site = await serve(t, { '/': plain('潮汐表。\n'.repeat(20_000)) })
  const folder = folderWith({ 'a.pdf': pdf([textAt(72, 700, 'Tides')]) })
  const server = await startBare(t, [...LOCAL, '--root', folder], { UPLINK_LOG: 'trace' })
  server.child.stdin.write('not JSON\n')
  // These answers are more than a pipe holds.
  const ids = [1, 2, 3, 4, 5, 6]
  for (const id of ids)
    server.send(id, 'tools/call', { name: 'web_read', arguments: { url: site.url } })
  server.send(7, 'tools/call', { name: 'read_document', arguments: { path: 'a.pdf' } })
  for (const id of ids)
    assert.match((await server.answerTo(id)).result.content[0].text, /\n(潮汐表。\n){5000,}<\//)
  assert.match((await server.answerTo(7)).result.content[0].text, /Tides/)
  server.child.stdin.end()
  assert.deepEqual(await server.closed, [0, null])
  assert.ok(server.lines.every((line) => JSON.parse(line).jsonrpc === '2.0'))
  assert.match(server.stderr, /DEBUG .*fetch/)
})

test('the process ends in the middle of a call, and when nobody reads its output', async (t) => {
  const site = await serve(t, { '/': () => {} })
  const endings = [
    ({ child }) => child.stdin.end(),
    ({ child, send }) => (child.stdout.destroy(), send(2, 'ping')),
  ]
  for (const [index, end] of endings.entries()) {
    const server = await startBare(t, LOCAL)
    server.send(1, 'tools/call', { name: 'web_read', arguments: { url: site.url } })
    await until(() => site.requests.length > index)
    end(server)
    assert.deepEqual([await server.closed, server.stderr], [[0, null], ''])
    assert.ok(!server.lines.some((line) => line.includes('could not be reached')))
  }
  assert.deepEqual(await run([]), { code: 0, stdout: '', stderr: '' })
})

test('a wrong flag stops the server from starting, with its cause on standard error', async () => {
  const missing = join(tempFolder(), 'missing')
  for (const [flags, code, cause, env] of [
    [['--root', missing], 1, /--root names no folder that exists: ".*missing"/],
    [['--root', ''], 1, /--root names no folder/],
    [['--root', missing], 1, /--root 指定的文件夹不存在/, { LC_ALL: 'zh_CN.UTF-8' }],
    [['--engine', 'exa', '--engine', 'altavista'], 2, /--engine has a value.*searxng/],
    [['--max-chars', 'many'], 2, /--max-chars has a value.*whole number/],
    [['--roots', '.'], 2, /Did you mean --root\?/],
    [['--json'], 2, /mcp has no flag --json/],
    [['docs'], 2, /pass --root docs/],
  ]) {
    const result = await run(flags, env)
    assert.deepEqual([result.code, result.stdout], [code, ''], result.stderr)
    assert.match(result.stderr, cause)
  }
})
