/** GitHub through a stand-in for its API. */
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { openLocal, setEnv } from './support/index.js'
import { prose } from './support/pages.js'
import { breakingOff, serve } from './support/servers.js'

const day = (n) => new Date(Date.UTC(2026, 0, 1, n)).toISOString().replace('.000', '')
const post = (id, body, more) => ({
  id,
  body,
  user: { login: `user${id}` },
  created_at: day(id),
  ...more,
})
const ISSUE = post(0, 'It leaks.', {
  title: 'Leak',
  state: 'open',
  comments: 230,
  labels: [{ name: 'bug' }],
})
const COMMENTS = Array.from({ length: 230 }, (_, n) => post(n + 1, `Comment ${n + 1}.`))

/** Each value is JSON, a text for the raw and diff types, or a handler. Lists come in pages. */
async function github(t, resources, settings) {
  const requests = []
  const answer = (resource) => (request, response) => {
    requests.push(request)
    if (typeof resource === 'function') return resource(request, response)
    if (typeof resource === 'string') return response.end(resource)
    const url = new URL(request.url, `http://${request.headers.host}`)
    const size = Number(url.searchParams.get('per_page'))
    if (!size) return response.end(JSON.stringify(resource))
    const page = Number(url.searchParams.get('page') ?? 1)
    url.searchParams.set('page', page + 1)
    if (page * size < resource.length)
      response.setHeader('link', `<${url}>; rel="next", <${url}>; rel="last"`)
    response.end(JSON.stringify(resource.slice((page - 1) * size, page * size)))
  }
  const routes = Object.entries(resources).map(([path, resource]) => [
    `/v3/repos/o/r/${path}`,
    answer(resource),
  ])
  const api = await serve(t, Object.fromEntries(routes))
  const web = await serve(t, {
    '/o/r/issues/1': `<h1>Leak</h1><p>The page itself. ${prose(1, 5)}`,
    '/o/r/raw/main/a.py': { headers: { 'content-type': 'text/plain' }, body: 'one = 1\ntwo = 2\n' },
  })
  const uplink = openLocal(t, {
    github: { webURL: web.url, apiURL: `${api.url}/v3/`, ...settings },
  })
  const read = (path, more) =>
    uplink.fetch({ url: `${web.url}/o/r${path}`, maxChars: 1e6, ...more })
  return { read, requests, web }
}

test('an issue has every comment, with its author, date and anchor', async (t) => {
  const { read, web } = await github(t, { 'issues/1': ISSUE, 'issues/1/comments': COMMENTS })
  const { markdown, source, notes, title } = await read('/issues/1/')
  assert.deepEqual([source, notes, title, web.requests.length], ['github', [], 'Leak · o/r#1', 0])
  assert.match(
    markdown,
    /Opened by user0 on 2026-01-01T00:00:00Z\n- State: open\n- Labels: bug\n\nIt leaks\./,
  )
  assert.equal(markdown.match(/^## user\d+ commented on 2026-.*\n\nComment \d+\.$/gm).length, 230)
  assert.match(
    (await read('/issues/1#issuecomment-150')).markdown,
    /^## user150 .*\n\nComment 150\.\n\n$/,
  )
  for (const more of [{ mode: 'full' }, { source: 'http' }])
    assert.match((await read('/issues/1', more)).markdown, /The page itself/)
})

test('a pull request has its reviews and comments on lines, in order, and no post can pose as another', async (t) => {
  const { read } = await github(t, {
    'issues/2': { ...ISSUE, body: null, pull_request: {} },
    'issues/2/comments': [
      post(1, '## owner commented on Monday\r\n```\nopen', { user: null }),
      post(9, 'Last.'),
    ],
    'pulls/2': { merged: true, head: { ref: 'fix' }, base: { ref: 'main' }, changed_files: 3 },
    'pulls/2/reviews': [post(4, '', { state: 'APPROVED', submitted_at: day(4) })],
    'pulls/2/comments': [
      post(2, 'Why?', { path: 'a.rs', line: 7, diff_hunk: '@@ -1 +1 @@\n+let a;' }),
      post(3, 'Because.', { path: 'a.rs', line: 7, diff_hunk: '', in_reply_to_id: 2 }),
    ],
  })
  const { markdown } = await read('/pull/2')
  assert.match(
    markdown,
    /from fix into main, merged[^]*```diff\n@@ -1 \+1 @@\n\+let a;\n```\n\nWhy\?/,
  )
  assert.deepEqual(markdown.match(/(?<=^## ).*(?= on )/gm), [
    'ghost commented',
    'user2 commented at a.rs:7',
    'user3 replied to user2 at a.rs:7',
    'user4 reviewed (APPROVED)',
    'user9 commented',
  ])
  assert.match((await read('/pull/2#issuecomment-9')).markdown, /^## user9/)
})

test('files, folders, changes and releases', async (t) => {
  const release = {
    tag_name: 'v1',
    name: 'First',
    body: 'Fixes.',
    author: { login: 'ann' },
    prerelease: false,
    published_at: day(1),
    assets: [{ name: 'a.zip', size: 5, browser_download_url: 'https://x.example/a.zip' }],
  }
  const onBranch = (request, response) =>
    response
      .writeHead(request.url.endsWith('?ref=fix/one') ? 200 : 404)
      .end('<html><p>Source</p></html>')
  const { read } = await github(t, {
    contents: [
      { name: 'src', path: 'src', type: 'dir', size: 0 },
      { name: 'a b.md', path: 'a b.md', type: 'file', size: 9 },
    ],
    readme: 'Read me.',
    'contents/src/page.html': onBranch,
    'pulls/2': 'diff --git a/a.rs b/a.rs\n+let a;\n',
    releases: [release],
    'releases/tags/v1': release,
  })
  assert.match(
    (await read('')).markdown,
    /\[src\]\(.*\/tree\/HEAD\/src\)\/\n.*a%20b\.md\) \(9 bytes\)[^]*Read me\./,
  )
  assert.equal((await read('/blob/fix/one/src/page.html')).markdown, '<html><p>Source</p></html>')
  assert.match((await read('/pull/2/files')).markdown, /## a\.rs\n\n```diff\n[^]*\+let a;/)
  assert.match(
    (await read('/releases')).markdown,
    /## v1: First\n\nReleased by ann on 2026[^]*Fixes\./,
  )
  assert.match((await read('/releases/tag/v1')).markdown, /\[a\.zip\]\(https:.*\(5 bytes\)/)
})

test('a reply that lacks a required field is refused, and the page is read with a note', async (t) => {
  const { title, ...untitled } = ISSUE
  for (const [path, resources] of [
    ['/issues/1', { 'issues/1': untitled, 'issues/1/comments': COMMENTS }],
    ['/issues/1', { 'issues/1': ISSUE, 'issues/1/comments': [post(1, 'Hi', { user: {} })] }],
    ['/tree/main/src', { 'contents/src': [{ name: 'a.rs', type: 'file', size: 1 }] }],
    ['/commit/abc', { 'commits/abc': { commit: { author: null } } }],
    ['/releases', { releases: [{ name: title, prerelease: false, assets: [] }] }],
  ]) {
    const { source, notes } = await (await github(t, resources)).read(path)
    assert.equal(source, 'http', path)
    assert.match(notes[0], /GitHub's page.*fetch\.github\.apiURL/, path)
  }
})

test('a field that the API may leave out costs nothing else', async (t) => {
  const commit = (request, response) =>
    response.end(
      request.headers.accept.endsWith('diff')
        ? 'diff --git a/a.rs b/a.rs\n+let a;\n'
        : JSON.stringify({ commit: { message: 'Fix it', author: null } }),
    )
  const unset = { user: null, body: null, assignees: null, state_reason: null, closed_at: null }
  const draft = { name: null, author: null, published_at: null }
  const { read } = await github(t, {
    'issues/2': { ...ISSUE, ...unset, comments: 0, labels: ['bug', {}], pull_request: {} },
    'pulls/2': { merged: false, head: { ref: 'fix' }, base: { ref: 'main' }, changed_files: 1 },
    'pulls/2/reviews': [{ id: 4, user: null, body: '', state: 'PENDING' }],
    'pulls/2/comments': [
      post(2, 'Why?', { path: 'a.rs', line: null, original_line: 5, diff_hunk: '' }),
    ],
    'commits/abc': commit,
    'contents/lib': { type: 'submodule', download_url: null },
    releases: [
      { tag_name: 'v3', draft: true, prerelease: false, assets: [], ...draft },
      { tag_name: 'v2', prerelease: true, assets: [], ...draft },
    ],
  })
  for (const [path, expected] of [
    ['/pull/2', /Opened by ghost .*\n- State: open\n- Labels: bug\n- Pull request/],
    ['/pull/2', /## ghost reviewed \(PENDING\) \{#.*\n\n## user2 commented at a\.rs:5 on 2026/],
    ['/commit/abc', /abc\n\n```\nFix it\n```\n\n## a\.rs/],
    ['/tree/main/lib', /submodule/],
    ['/releases', /## v3\n\nUnpublished draft by ghost\n/],
    ['/releases', /## v2\n\nPre-release by ghost$/],
  ]) {
    const { source, markdown, notes } = await read(path)
    assert.deepEqual([source, notes], ['github', []], path)
    assert.match(markdown, expected)
  }
})

test('a token is used only if it is named, and goes only to the API', async (t) => {
  setEnv(t, { GITHUB_TOKEN: 'ghp_a-token-of-the-user' })
  const unnamed = await github(t, { 'issues/1': { ...ISSUE, comments: 0 } })
  await unnamed.read('/issues/1')
  assert.equal(unnamed.requests[0].headers.authorization, undefined)

  const elsewhere = await serve(t, {})
  const away = (_, response) => response.writeHead(301, { location: elsewhere.url }).end()
  const named = await github(t, { 'issues/1': away }, { tokenEnv: 'GITHUB_TOKEN' })
  const result = await named.read('/issues/1')
  assert.equal(named.requests[0].headers.authorization, 'Bearer ghp_a-token-of-the-user')
  assert.deepEqual(
    [elsewhere.requests.length, named.web.requests[0].headers.authorization],
    [0, undefined],
  )
  assert.match(result.notes[0], /GitHub's page.*led away/)
})

test('at its limit the API is left alone, and the page is read with a note', async (t) => {
  const headers = {
    'x-ratelimit-remaining': '0',
    'x-ratelimit-reset': Math.round(Date.now() / 1000) + 600,
  }
  const { read, requests } = await github(t, {
    'issues/1': (_, response) => response.writeHead(403, headers).end('{}'),
  })
  for (const fresh of [false, true]) {
    const { markdown, notes } = await read('/issues/1', { fresh })
    assert.match(`${notes[0]} ${markdown}`, /may hide part.*tokenEnv[^]*The page itself/)
  }
  assert.equal(requests.length, 1)
})

test('comments that break off are kept with a note, and enabled turns it all off', async (t) => {
  const breaking = (request, response) =>
    request.url.includes('page=2')
      ? response.writeHead(502).end()
      : response
          .setHeader('link', '<?page=2>; rel="next"')
          .end(JSON.stringify(COMMENTS.slice(0, 100)))
  const { read } = await github(t, { 'issues/1': ISSUE, 'issues/1/comments': breaking })
  assert.match((await read('/issues/1')).notes[0], /Only the first 100 comments.*502/)
  const off = await github(t, { 'issues/1': ISSUE }, { enabled: false })
  assert.deepEqual([(await off.read('/issues/1')).source, off.requests.length], ['http', 0])
})

test('a template or a feed in a repository is given as it is, also by a raw file host', async (t) => {
  const page =
    '<!DOCTYPE html>\n<html><body><?php echo $title; ?><%= name %><p>Hi</p></body></html>\n'
  const feed = '<rss version="2.0"><channel><title>{{ title }}</title></channel></rss>\n'
  const templates = { 'index.php': page, 'a.html.erb': page, 'a.ejs': page, 'feed.xml.j2': feed }
  const files = Object.entries({ ...templates, layout: page, 'feed.xml': feed })
  const { read } = await github(
    t,
    Object.fromEntries(files.map(([name, text]) => [`contents/${name}`, text])),
  )
  for (const [name, text] of files) assert.equal((await read(`/blob/main/${name}`)).markdown, text)

  const uplink = openLocal(t)
  for (const [name, text] of Object.entries(templates)) {
    for (const contentType of ['text/plain; charset=utf-8', 'application/octet-stream']) {
      const url = `https://raw.example/${name}`
      assert.equal((await uplink.convert(text, { url, contentType })).markdown, text)
    }
  }
  const served = await uplink.convert(page, { url: 'https://site.example/index.php' })
  assert.match(served.markdown, /^(?!.*DOCTYPE)[^]*Hi$/)
})

test('a reply whose compressed body breaks off is never shown as whole', async (t) => {
  const { read, requests } = await github(t, {
    'contents/a.rs': breakingOff('fn half'),
    'pulls/2': breakingOff('diff --git a/a.rs b/a.rs\n+half'),
    contents: [],
    readme: breakingOff('half'),
    'issues/1': breakingOff('{"title": "half'),
  })
  for (const path of ['/blob/main/a.rs', '/pull/2/files', '', '/issues/1']) {
    const { markdown, source, notes } = await read(path)
    assert.deepEqual([source, markdown.includes('half')], ['http', false], path)
    assert.match(notes[0], /GitHub's page.*reply broke off/)
  }
  const before = requests.length
  await read('/issues/1')
  assert.equal(requests.length, before + 1)
})

const reply = (status, body) => (_, response) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
const DIFF = 'diff --git a/a.rs b/a.rs\n+let a;\n'
/** The API gives one path as a diff or as JSON, by the `Accept` header. */
const byAccept = (diff, json) => (request, response) =>
  (request.headers.accept.endsWith('diff') ? diff : json)(request, response)
const withDiff = (json) => byAccept((_, response) => response.end(DIFF), reply(200, json))

test('each address of a diff gives the diff', async (t) => {
  const commit = { message: 'Mend it', author: { name: 'Ann', date: day(1) } }
  const { read, web } = await github(t, {
    'pulls/9': DIFF,
    'pulls/9/commits': [{ sha: 'abc123', commit }],
    'commits/abc123': withDiff({ commit }),
    'compare/abc123...def456': DIFF,
    'compare/v1.0...ann:fix/one': DIFF,
    'compare/HEAD...fix': DIFF,
  })
  for (const path of [
    '/pull/9/changes',
    '/pull/9/files?diff=split',
    '/pull/9/commits/abc123',
    '/pull/9/changes/abc123',
    '/pull/9/changes/abc123..def456',
    '/compare/v1.0...ann:fix/one',
    '/compare/fix?expand=1',
  ])
    assert.match((await read(path)).markdown, /## a\.rs\n\n```diff\n[^]*\+let a;/, path)
  assert.match(
    (await read('/pull/9/commits')).markdown,
    /\[abc123\]\(.*\/commit\/abc123\)\n\nBy Ann[^]*Mend it/,
  )
  assert.equal(web.requests.length, 0)
})

test('a diff that is too large comes from the list of files, and a note names what that lacks', async (t) => {
  const tooLarge = reply(406, {
    message: 'The diff is too large.',
    errors: [{ code: 'too_large' }],
  })
  const file = (n) => ({
    filename: `f${n}.rs`,
    status: 'modified',
    additions: 1,
    deletions: 0,
    patch: `+line ${n}`,
  })
  const files = Array.from({ length: 350 }, (_, n) => file(n))
  delete files[7].patch
  const { read } = await github(t, {
    'pulls/9': tooLarge,
    'pulls/9/files': files,
    'commits/abc': byAccept(
      reply(500, {}),
      reply(200, { commit: { message: 'All' }, files: [file(1)] }),
    ),
    'compare/a...b': byAccept(tooLarge, reply(200, { files: files.slice(50) })),
  })
  const { markdown, notes, source } = await read('/pull/9/changes')
  assert.deepEqual(
    [source, markdown.match(/^## /gm).length, markdown.match(/^\+line/gm).length],
    ['github', 350, 349],
  )
  assert.match(notes.join(), /^GitHub gives no diff of these files, as it is too large: "f7\.rs"\./)
  assert.match((await read('/commit/abc')).markdown, /All[^]*\+line 1/)
  assert.match((await read('/compare/a...b')).notes.join(), /Only the first 300 files/)
})

test('a secondary rate limit gives a minute of rest, and a file still comes from its raw address', async (t) => {
  const limited = reply(403, { message: 'You have exceeded a secondary rate limit.' })
  const { read, requests } = await github(t, { 'issues/1': limited })
  for (const fresh of [false, true]) {
    const [note] = (await read('/issues/1', { fresh })).notes
    assert.match(note, /secondary rate limit.*Try again in 60 s\./)
    assert.doesNotMatch(note, /token|key/)
  }
  const { markdown, lines } = await read('/blob/main/a.py#L2')
  assert.deepEqual([markdown, lines.first, requests.length], ['two = 2\n', 2, 1])
})

test('a submodule is named as one, in its folder and at its own address', async (t) => {
  const sha = 'abc123'
  const { read } = await github(t, {
    contents: [
      {
        name: 'dep',
        path: 'dep',
        type: 'file',
        size: 0,
        sha,
        download_url: null,
        html_url: 'https://git.example/x/dep',
      },
      {
        name: 'empty',
        path: 'empty',
        type: 'file',
        size: 0,
        sha,
        download_url: 'https://raw.example/empty',
      },
    ],
    'contents/dep': reply(200, {
      type: 'submodule',
      sha,
      submodule_git_url: 'https://git.example/x/dep.git',
    }),
  })
  assert.match(
    (await read('')).markdown,
    /\[dep\]\(https:\/\/git\.example\/x\/dep\) \(a submodule, at the commit abc123\)\n.*empty.*\(0 bytes\)/,
  )
  for (const path of ['/tree/main/dep', '/blob/main/dep'])
    assert.match((await read(path)).markdown, /submodule.*dep\.git at the commit abc123/)
})

test("a file's page has the file's lines and definitions", async (t) => {
  const { read } = await github(t, { 'contents/a.py': '# One\ndef moor():\n    pass\n' })
  assert.equal((await read('/blob/main/a.py#L2-L3')).markdown, 'def moor():\n    pass\n')
  assert.equal((await read('/blob/main/a.py#L1', { mode: 'raw' })).markdown, '# One\n')
  assert.equal(
    (await read('/blob/main/a.py', { mode: 'outline' })).markdown,
    '- def moor() (#L2-L3, 21)\n',
  )
})
